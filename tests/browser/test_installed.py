"""Logcast as a team runs it: from a directory with a `core.py` of their own, behind a proxy, under a prefix.

CI sets LOGCAST_COMMAND to the script of an installed package. Otherwise the checkout is tested.
"""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.browser.driver import ROOT, Server, find_free_port, wait_for_port
from tests.factories import build_panel_series, format_tidy_csv

SCRIPT = os.environ.get("LOGCAST_COMMAND")
PACKAGE = "logcast" if SCRIPT else "core"
COMMAND = [SCRIPT] if SCRIPT else [sys.executable, "-m", "core"]
ENVIRONMENT = {} if SCRIPT else {"PYTHONPATH": str(ROOT)}


@pytest.fixture
def working_directory(tmp_path):
    if SCRIPT:
        for name in ("core.py", "pages.py", "app.py"):
            (tmp_path / name).write_text(f"raise SystemExit('Imported the user\\'s {name}')")
    return tmp_path


@pytest.mark.slow
def test_command_and_python_api_work_in_another_directory(working_directory):
    def run_command(*arguments):
        return subprocess.check_output(
            arguments, cwd=working_directory, env=os.environ | ENVIRONMENT, text=True
        )

    fit = json.loads(run_command(*COMMAND, "fit", "--series", "ca", "--asof", "2019Q3"))
    assert fit["order"] == [2, 1, 1, 2, 0, 0]  # the article's model
    code = (
        f"import sys, {PACKAGE} as logcast\n"
        "result = logcast.forecast(logcast.load_dataset('fhfa'), series='TX', horizon=8, method='drift')\n"
        "print(len(result.to_frame()), bool(result.plot().data), 'streamlit' in sys.modules)"
    )
    assert run_command(sys.executable, "-c", code).split() == ["8", "True", "False"]


@pytest.fixture
def proxy_url(home, working_directory):
    """Serve through nginx, configured with the block in docs/serving.md."""
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")):
        pytest.skip("nginx is not installed")
    compile_kernels = (
        f"from {PACKAGE}.service.warm_up import warm_up; warm_up()"  # may outlast a page's timeout
    )
    subprocess.run([sys.executable, "-c", compile_kernels], env=os.environ | ENVIRONMENT, check=True)
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/serving.md").read_text("utf-8"), re.S)[1]
    with Server(home, ENVIRONMENT, COMMAND, ["--server.baseUrlPath", "logcast"], working_directory) as server:
        port, kinds = find_free_port(), ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary_paths = " ".join(f"{kind}_temp_path {working_directory};" for kind in kinds)
        (configuration := working_directory / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {working_directory}/pid; error_log stderr; events {{}}"
            f"http {{ access_log off; {temporary_paths}"
            f"server {{ listen 127.0.0.1:{port}; {block.replace('8501', str(server.port))} }} }}"
        )
        with subprocess.Popen([nginx, "-c", str(configuration)]) as proxy:
            try:
                wait_for_port(port, proxy)
                yield f"http://127.0.0.1:{port}/logcast/"
            finally:
                proxy.kill()
        assert "Traceback" not in server.log


@pytest.mark.browser
def test_dashboard_works_behind_a_proxy_under_a_prefix(proxy_url, create_session):
    session = create_session().open_url(f"{proxy_url}data?series=tx")
    assert session.lead.startswith("Texas")

    session.click("California as of 2019 Q3", "link")
    session.main.locator(".lc-lead", has_text="California").wait_for()
    link = session.wait_until_idle().copy_link()
    assert link.startswith(f"{proxy_url}?") and create_session().open_url(link).lead == session.lead
    assert session.download("Download PNG")[1].startswith(b"\x89PNG")

    session.click("Data", "link").upload_file("mine.csv", format_tidy_csv(build_panel_series(2, 30)))
    button = session.wait_for_text("Series found").page.get_by_role("button", name="Use this data")
    assert (
        button.evaluate("(button) => getComputedStyle(button).backgroundColor") == "rgb(229, 58, 0)"
    )  # the theme
    button.click()
    session.page.wait_for_url(f"{proxy_url}?data=upload-*")
    assert all(url.startswith((proxy_url, "blob:", "data:")) for url in session.requests)
