"""Times pages in Chromium beside a bare Streamlit app that draws the same figures from memory.

    python -m benchmarks.pages [start] [DATA SET ...]

A pick is timed in the page, from the click on a series not seen before until every chart about it is drawn.
What all series share, such as the panel's backtests, is computed beforehand.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.inputs import LONG_FILES, TITLES, print_row, time_command, write_dataset
from core.datasets.catalog import open_dataset, open_file
from core.io.reader import ReadOptions
from core.presentation.text.context import shorten_name
from tests.browser.driver import BrowserSession, Server, launch_browser

PAGES = ("", "all", "scenarios", "data", "stationarity", "model", "comparison", "record")
WARM_UP_SHARE = 0.4  # of the picks in both apps, which are not counted
BARE_COMMAND = (sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_app.py")))
READ_FIGURES = (
    "[...document.querySelectorAll('.js-plotly-plot')].map(({ data, layout }) => ({ data, layout }))"
)
START_TIMER = """([previous, name]) => {
    const compact = (text) => text.replace(/\\s/g, "").toLowerCase();
    const countCharts = (...names) => [...document.querySelectorAll(".js-plotly-plot")].filter(
        (plot) => names.some((one) => compact(plot.textContent).includes(compact(one).slice(0, 28)))).length;
    const expectedCount = countCharts(previous, name);
    if (!expectedCount) throw new Error(`No chart names ${previous}.`);
    window.timing = new Promise((resolve) => addEventListener("pointerup", () => {
        const start = performance.now();
        const poll = () => countCharts(name) >= expectedCount || performance.now() - start > 20000
            ? resolve(performance.now() - start) : requestAnimationFrame(poll);
        poll();
    }, { once: true, capture: true }));
}"""


def time_pick(page: Page, name: str) -> float:
    """Select the series `name`. Return the milliseconds until it replaces the previous one in every chart."""
    field = page.get_by_role("combobox", name="State", exact=True).or_(
        page.get_by_role("combobox", name="Series", exact=True)
    )
    previous = field.input_value()
    field.click()
    field.fill(name)
    option = page.get_by_role("option", name=name, exact=True)
    option.wait_for()
    page.wait_for_timeout(200)
    page.evaluate(START_TIMER, [previous, name])
    option.click()
    milliseconds: float = page.evaluate("window.timing")
    page.wait_for_timeout(200)
    return milliseconds


def compute_typical_time(times: list[float]) -> float:
    return statistics.median(times[round(WARM_UP_SHARE * len(times)) :])


def time_pages(browser: Browser, name: str, home: Path) -> list[str]:
    pick_count = 4 if name in LONG_FILES else 10
    data = write_dataset(name, home, pick_count + 1)
    dataset = open_dataset(data) if data == "fhfa" else open_file(home / "datasets" / data, ReadOptions())[0]
    all_series = dataset.select_measure(None)
    first, *others = all_series[:: len(all_series) // (pick_count + 1)][: pick_count + 1]
    labels, cells = [shorten_name(series.name) for series in others], []
    with Server(home) as server, Server(home, {"BARE_FIGURES": str(home)}, BARE_COMMAND) as bare_server:
        for page in PAGES:
            if page == "scenarios" and not dataset.national_data:
                cells.append("")
                continue
            server.restart()  # so that no fit is cached in memory from another page
            session = BrowserSession(browser)
            session.context.set_default_timeout(600_000)
            scenario = "&scenario=fed-2026-severely-adverse" * (page == "scenarios")
            session.open_url(f"{server.url}{page}?data={data}&series={first.key}{scenario}")
            figures, times = {first.name: session.page.evaluate(READ_FIGURES)}, []
            for label in labels:
                times.append(time_pick(session.page, label))
                figures[label] = session.wait_until_idle().page.evaluate(READ_FIGURES)
            (home / f"x{page}.json").write_text(json.dumps(figures))
            session.context.close()
            session = BrowserSession(browser)  # with an equally cold browser cache
            session.page.goto(f"{bare_server.url}?page=x{page}")
            session.page.wait_for_selector(".main-svg")
            baseline = compute_typical_time([time_pick(session.page, label) for label in labels])
            cells.append(f"{compute_typical_time(times):.0f} ({compute_typical_time(times) / baseline:.1f}×)")
            session.context.close()
    return cells


def time_first_chart(browser: Browser, server: Server, query: str = "") -> float:
    """Return the seconds from starting the server to the final chart, in a browser with an empty cache."""
    session, start_time = BrowserSession(browser), time.perf_counter()
    with server:
        session.page.goto(server.url + query)
        session.page.wait_for_selector(".js-plotly-plot:has-text('Median')", timeout=300_000)
        seconds = time.perf_counter() - start_time
        if not query:
            (server.home / "start.json").write_text(
                json.dumps({"California": session.page.evaluate(READ_FIGURES)})
            )
    session.context.close()
    return seconds


def print_start_times(browser: Browser, home: Path) -> None:
    first = time_first_chart(browser, Server(home, {"NUMBA_CACHE_DIR": str(home / "kernels")}))
    time_command(home, "forecast")
    restart = statistics.median(time_first_chart(browser, Server(home)) for _ in range(3))
    bare = statistics.median(
        time_first_chart(browser, Server(home, {"BARE_FIGURES": str(home)}, BARE_COMMAND), "?page=start")
        for _ in range(3)
    )
    print_row("To the first forecast", "Bare app", "Restart", "Very first start", is_heading=True)
    print_row("Seconds", f"{bare:.1f}", f"{restart:.1f} ({restart / bare:.1f}×)", f"{first:.1f}")
    print()


def main() -> None:
    names = sys.argv[1:] or ["start", "states", *LONG_FILES]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = launch_browser(playwright)
        if "start" in names:
            print_start_times(browser, Path(home))
        print_row("Milliseconds a pick", *(f"`/{page}`" for page in PAGES), is_heading=True)
        for name in filter(TITLES.__contains__, names):
            print_row(TITLES[name], *time_pages(browser, name, Path(home)))


if __name__ == "__main__":
    main()
