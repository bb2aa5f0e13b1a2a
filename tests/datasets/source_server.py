"""A loopback server that imitates FHFA, FRED and Chicago's Socrata service, with generated data.

with SourceServer() as server:
    environment = os.environ | server.environment
    server.fhfa_release = "2026Q3"
    server.failure = "403"
"""

import json
import threading
import time
from contextlib import suppress
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from core.datasets.built_in import DIRECTORY

CHICAGO_DAY_COUNT = 2345


def build_monthly_csv(month_count=12, **first_values):
    """Return a table that starts in January 2020, in which each column counts up from its first value."""
    rows = [
        [
            f"{2020 + index // 12}-{index % 12 + 1:02}-01",
            *(str(value + index) for value in first_values.values()),
        ]
        for index in range(month_count)
    ]
    return "".join(",".join(row) + "\n" for row in [["date", *first_values], *rows]).encode()


def build_fhfa_file(release="2026Q2", revision=0, name="hpi_po_state_2026Q2.txt"):
    """Return the built-in file, truncated or extended to `release`, with `revision` added to each value."""
    header, *lines = (DIRECTORY / name).read_text().strip().split("\n")
    last_index, output = 4 * int(release[:4]) + int(release[-1]) - 1, [header]
    for key, year, quarter, nsa, sa, *rest in (line.split("\t") for line in lines):
        first_index = 4 * int(year) + int(quarter) - 1
        stop_index = last_index if (year, quarter) == ("2026", "2") else min(first_index, last_index)
        for index in range(first_index, stop_index + 1):
            values = (f"{float(value) + revision + 2 * (index - first_index):.2f}" for value in (nsa, sa))
            output.append("\t".join([key, str(index // 4), str(index % 4 + 1), *values, *rest]))
    return "\n".join([*output, ""]).encode()


class SourceServer:
    """Attributes can be set at any time, and apply from the next request."""

    def __init__(self):
        self.failure = None  # an HTTP status, or a case of `_RequestHandler.send_reply`
        self.failure_filter = lambda url: True
        self.failure_count = float("inf")  # the number of requests that fail
        self.fhfa_release = "2026Q2"
        self.fhfa_revision = 0
        self.page_size = 50_000  # Chicago's cap on rows
        self.body = None  # overrides every response
        self.requests = []  # URLs, without the host
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _RequestHandler)
        self._server.owner = self
        url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"LOGCAST_MIRROR": url, "LOGCAST_OFFLINE": "0", "no_proxy": "127.0.0.1"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def wait_for_requests(self, count):
        deadline = time.monotonic() + 30
        while len(self.requests) < count:
            assert time.monotonic() < deadline, f"Received {len(self.requests)} of {count} requests."
            time.sleep(0.01)

    def build_body(self, path, query):
        """Return the publisher's response, or None for a 404."""
        if self.body is not None:
            return self.body
        match path.removeprefix("/hpi/download/quarterly_datasets/"):
            case "hpi_po_state.txt":
                return build_fhfa_file(self.fhfa_release, self.fhfa_revision)
            case "hpi_po_us_and_census.txt":
                content = build_fhfa_file(self.fhfa_release, self.fhfa_revision, "hpi_po_usa_2026Q2.txt")
                header, rows = content.split(b"\n", 1)
                return header + b"\n" + rows.replace(b"USA", b"DV_PAC") + rows
            case "/graph/fredgraph.csv":
                return build_monthly_csv(36, **{query["id"]: 100}).replace(b"date", b"observation_date")
            case "/resource/ijzp-q8t2.json" if query["$group"] == "day":
                indices = range(int(query["$offset"]), CHICAGO_DAY_COUNT)[: self.page_size]
                days = ((date(2001, 1, 1) + timedelta(index), 1000 + index) for index in indices)
                rows = (json.dumps({"day": f"{day}T00:00:00.000", "n": str(count)}) for day, count in days)
                return ("[" + "\n,".join(rows) + "]\n").encode()
        return None


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        owner, url = self.server.owner, urlsplit(self.path)
        failure = owner.failure if owner.failure_count > 0 and owner.failure_filter(self.path) else None
        owner.failure_count -= failure is not None
        owner.requests.append(self.path)
        body = owner.build_body(url.path, dict(parse_qsl(url.query)))
        with suppress(ConnectionError):  # the client may time out
            self.send_reply(body, "404" if body is None else failure, owner.closing)

    def send_reply(self, body, failure, closing):
        match failure:
            case None:
                self.send_body(body, len(body))
            case "hang":
                closing.wait()
            case "slow-stream":
                self.send_body(b"", len(body))
                while not closing.wait(0.02):
                    self.wfile.write(b" ")
            case "html":
                page = b"<!DOCTYPE html>\n<html><body><h1>Please enable JavaScript</h1></body></html>\n"
                self.send_body(page, len(page))
            case "truncated":
                self.send_body(body[: len(body) // 2], len(body))
            case "truncated-at-line":  # HTTP cannot detect these two
                self.send_body(body[: body.rfind(b"\n", 0, len(body) - 100) + 1])
            case "truncated-in-line":
                self.send_body(body.rstrip()[:-1])
            case status:
                self.send_body(b"{}", 2, int(status))

    def send_body(self, body, content_length=None, status=200):
        self.send_response(status)
        if content_length is not None:
            self.send_header("Content-Length", str(content_length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
