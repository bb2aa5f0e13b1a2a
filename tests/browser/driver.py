"""A real server and a Chromium session, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOGCAST = (sys.executable, "-m", "core")
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PAGES = ("", "all", "scenarios", "data", "stationarity", "model", "comparison", "record")
# Streamlit reports "notRunning" until the server answers a request, which takes any time under load.
TRACK_REQUESTS_SCRIPT = """const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    window.isAwaitingServer = true;
    this.addEventListener('message', () => { window.isAwaitingServer = false; }, {once: true});
    send.call(this, message);
};"""
IS_IDLE_SCRIPT = """() => !window.isAwaitingServer
    && document.querySelector('[data-test-script-state="notRunning"]')
    && document.querySelector('.lc-lead, .lc-error')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"], .lc-figure:empty')
    && !document.querySelector('[data-testid="stProgress"]')
    && !document.getAnimations().some(  // spinners never end
        ({playState, effect}) => playState === 'running' && effect.getTiming().iterations < Infinity)
    && [...document.querySelectorAll('.lc-plot')].every((plot) => plot.querySelector('.main-svg'))"""
# The scroll event is delivered with the next frame.
CENTER_SCRIPT = """async (element) => {
    element.scrollIntoView({block: 'center', behavior: 'instant'});
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
}"""


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def launch_browser(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, home, environment=(), command=LOGCAST, options=(), working_directory=ROOT):
        self.home, self.port, self.working_directory = Path(home), find_free_port(), working_directory
        self.url = f"http://127.0.0.1:{self.port}/"
        self.command = [*command, "--server.port", str(self.port), "--server.headless", "true", *options]
        self.environment = (
            os.environ
            | {"LOGCAST_HOME": str(home), "LOGCAST_OFFLINE": "1", "LOGCAST_PRECOMPUTE": "0"}
            | dict(environment)
        )
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._log.close()

    def start(self):
        """Wait only for the port, so that the caller's request is the first."""
        self.process = subprocess.Popen(
            self.command, cwd=self.working_directory, env=self.environment, stdout=self._log, stderr=self._log
        )
        wait_for_port(self.port, self.process, lambda: self.log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()


def wait_for_port(port, process, read_log=str):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise RuntimeError(f"The server did not start. {read_log()}")


class BrowserSession:
    """One user's browser context, isolated from all others."""

    def __init__(self, browser, width=1400):
        self.context = browser.new_context(viewport={"width": width, "height": 900})
        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.context.set_default_timeout(60_000)
        self.context.add_init_script(TRACK_REQUESTS_SCRIPT)
        self.page = self.context.new_page()
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def open_url(self, url):
        self.page.goto(url)
        return self.wait_until_idle()

    def wait_until_idle(self):
        """Wait for runs, jobs, animations and charts. It checks twice, as one run can trigger another."""
        for _ in range(2):
            self.page.wait_for_timeout(150)
            self.page.wait_for_function(IS_IDLE_SCRIPT)
        return self

    def wait_for_text(self, text):
        self.main.get_by_text(text).first.wait_for()
        return self.wait_until_idle()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def text(self):
        return self.main.inner_text()

    @property
    def lead(self):
        return self.main.locator(".lc-lead").inner_text()

    @property
    def charts(self):
        return self.page.evaluate("[...document.querySelectorAll('.lc-plot')].map((plot) => plot.chart)")

    @property
    def snapshot(self):
        return self.text, [chart["csv"] for chart in self.charts]

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        return self.wait_until_idle()

    def open_dropdown(self, label):
        """Open a dropdown once the layout is still, because any later scroll event closes its list."""
        field = self.wait_until_idle().page.get_by_role("combobox", name=label)
        field.evaluate(CENTER_SCRIPT)
        field.click()
        return field

    def select_option(self, label, option):
        self.open_dropdown(label).fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.wait_until_idle()

    def enter_text(self, label, text):
        field = self.page.get_by_role("textbox", name=label)
        field.fill(text)
        field.press("Enter")
        return self.wait_until_idle()

    def copy_link(self):
        self.page.evaluate("document.querySelector('.lc-toast')?.remove()")
        self.page.get_by_role("button", name="Copy link").click()
        self.page.locator(".lc-toast").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()")

    def download(self, name, index=0):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).nth(index).click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    def download_report(self, format_label):
        self.page.get_by_role("button", name="Download report").click()
        report = self.download(format_label)
        self.page.keyboard.press("Escape")
        return report

    def upload_file(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            self.page.locator("input[type=file]").set_input_files(file)
        return self.wait_until_idle()
