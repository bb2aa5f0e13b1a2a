"""A load test: twenty websocket users and one browser change series or page about every 2 s.

    python -m benchmarks.load [SECONDS] [cold]

Half of the users have an upload, whose series names must reach no one else. The others also open scenarios.
Every 25th action is a report download, and backtests run throughout. Memory is the server's resident set.
The default data set's backtests are cached beforehand, unless `cold` is given.
"""

import asyncio
import os
import random
import re
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.inputs import print_row, time_command, time_python
from benchmarks.pages import PAGES, time_pick
from core.datasets import uploads
from core.datasets.states import STATES
from core.io.reader import ReadOptions
from core.service.parameter_types import SCENARIO_NAMES
from tests.browser.driver import BrowserSession, Server, launch_browser
from tests.factories import build_panel_series, format_tidy_csv

USER_COUNT = 20
EXPORT_PROBABILITY = 0.04
PRECOMPUTE_SCRIPT = "from pages.shared.methods import precompute_default_view; precompute_default_view()"


@dataclass
class Measurements:
    end_time: float
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)

    @property
    def is_running(self) -> bool:
        return time.monotonic() < self.end_time


@dataclass
class Client:
    socket: ClientConnection
    session_id: str = ""
    file_ids: list[str] = field(default_factory=list)  # of the last run's download buttons
    fragment_ids: list[str] = field(default_factory=list)  # of its progress bars

    async def run_page(self, page: str, query: str, fragment_id: str = "") -> bytes:
        """Return all that the server sends for one run of a page, or of one of its fragments."""
        request, response = BackMsg(), b""
        state = request.rerun_script
        state.page_name, state.query_string, state.fragment_id = page, query, fragment_id
        await self.socket.send(request.SerializeToString())
        while True:
            response += (content := await self.socket.recv(decode=False))
            message = ForwardMsg.FromString(content)
            if message.HasField("navigation"):  # the start of a whole page
                self.file_ids, self.fragment_ids = [], []
            self.session_id = message.new_session.initialize.session_id or self.session_id
            self.file_ids += filter(None, [message.delta.new_element.download_button.deferred_file_id])
            self.fragment_ids += filter(None, [message.auto_rerun.fragment_id])
            if (
                message.HasField("script_finished")
                and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
            ):
                return response

    async def wait_for_page(self, page: str, query: str) -> bytes:
        """Poll the progress bars as a browser does, until the page has its lead sentence or an error."""
        response = await self.run_page(page, query)
        while not re.search(rb'class="[^"]*lc-(lead|error)|internal error', response):
            await asyncio.sleep(0.5)
            for fragment_id in set(self.fragment_ids) or [""]:
                if fragment_id in ("", *self.fragment_ids):  # else the previous one reran the page
                    response += await self.run_page(page, query, fragment_id)
        return response

    async def export_file(self, file_id: str) -> str:
        """Have the server build a download, and return its error message."""
        request = BackMsg()
        operation = request.backend_operation_request
        operation.request_id, operation.session_id, operation.deferred_file.file_id = (
            "1",
            self.session_id,
            file_id,
        )
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            if message.HasField("backend_operation_response"):
                return str(message.backend_operation_response.error_msg)


def open_socket(server: Server) -> connect:
    return connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", max_size=None, proxy=None)


async def simulate_user(server: Server, number: int, measurements: Measurements) -> None:
    rng, data, names, pages = random.Random(number), "fhfa", list(STATES.values()), PAGES
    if number % 2:
        own = [
            replace(series, key=f"private{number}-{series.key}")
            for series in build_panel_series(4, 60, seed=number)
        ]
        data, names = (
            uploads.save_upload("mine.csv", format_tidy_csv(own), ReadOptions()),
            [series.key for series in own],
        )
        pages = tuple(page for page in PAGES if page != "scenarios")
    page, name = "", names[0]
    async with open_socket(server) as socket:
        client = Client(socket)
        await asyncio.sleep(2 * rng.random())
        while measurements.is_running:
            start_time, kind = time.monotonic(), "Websocket picks"
            if client.file_ids and rng.random() < EXPORT_PROBABILITY:
                kind = "Exports"
                measurements.failures += filter(None, [await client.export_file(rng.choice(client.file_ids))])
            else:
                page, name = (page, rng.choice(names)) if rng.random() < 0.5 else (rng.choice(pages), name)
                scenario = f"&scenario={rng.choice(SCENARIO_NAMES)}" * (page == "scenarios")
                response = await client.wait_for_page(page, f"data={data}&series={name}{scenario}")
                if name.encode() not in response or re.search(
                    rb'class="[^"]*lc-error|internal error', response
                ):
                    measurements.failures.append(f"/{page} failed for {name}")
                if set(re.findall(rb"private(\d+)-", response)) - {str(number).encode()}:
                    measurements.failures.append(f"user {number} saw another user's data")
            measurements.seconds[kind].append(time.monotonic() - start_time)
            await asyncio.sleep(max(0, rng.uniform(1.5, 2.5) - measurements.seconds[kind][-1]))


async def run_backtests(server: Server, measurements: Measurements) -> None:
    """Keep one uncached backtest running, and sample the server's memory every second."""
    async with open_socket(server) as socket:
        client = Client(socket)
        for quarter in count():
            query = f"measure=sa&start={1991 + quarter // 4}Q{quarter % 4 + 1}"
            while b"Backtesting" in await client.run_page("record", query):
                measurements.megabytes.append(psutil.Process(server.process.pid).memory_info().rss / 1e6)
                if not measurements.is_running:
                    return
                await asyncio.sleep(1)


def simulate_browser(server: Server, measurements: Measurements) -> None:
    with sync_playwright() as playwright:
        session = BrowserSession(launch_browser(playwright)).open_url(server.url)
        seconds = measurements.seconds["Browser picks"]
        while measurements.is_running:
            seconds.append(time_pick(session.page, list(STATES.values())[(5 + 7 * len(seconds)) % 51]) / 1000)
            time.sleep(1)
        measurements.failures += session.errors


async def simulate_users(server: Server, measurements: Measurements) -> None:
    users = (simulate_user(server, number, measurements) for number in range(USER_COUNT))
    await asyncio.gather(run_backtests(server, measurements), *users)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOGCAST_HOME"] = home
        time_command(Path(home), "forecast")
        if "cold" not in sys.argv:
            time_python(Path(home), "-c", PRECOMPUTE_SCRIPT)
        with Server(home, {"LOGCAST_PRECOMPUTE": "1"}) as server, ThreadPoolExecutor() as executor:
            time.sleep(5)
            measurements = Measurements(time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 300))
            browser = executor.submit(simulate_browser, server, measurements)
            asyncio.run(simulate_users(server, measurements))
            browser.result()
            print_row("Seconds", "Count", "Median", "95%", "Slowest", is_heading=True)
            for kind, seconds in measurements.seconds.items():
                print_row(
                    kind,
                    f"{len(seconds):,}",
                    *(f"{value:.2f}" for value in np.quantile(seconds, [0.5, 0.95, 1])),
                )
            peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(measurements.megabytes, 5))
            print(f"\nPeak memory in each fifth of the run: {peaks} MB.")
            failure_count = len(measurements.failures) + server.log.count("Traceback")
            print(f"Failures: {failure_count}", *measurements.failures[:5], sep="\n")


if __name__ == "__main__":
    main()
