"""HTTP requests to a publisher, with retries, a deadline and a size limit."""

import os
import time
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...base.errors import LogcastError
from ...base.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from requests import Response

TIMEOUT_SECONDS = 120.0
BACKOFF_SECONDS = 0.5
_MAX_BACKOFF_SECONDS = 15
_CONNECT_TIMEOUT_SECONDS = 15
_PENDING_STATUS = 202  # the query is still running: retried until the deadline
_TRANSIENT_STATUSES = (429, 500, 502, 503, 504)
_STATUS_MESSAGES = {403: "denied the request", 404: "has no such data", 429: "is limiting the request rate"}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TIMED_OUT = "did not answer in time"
_TRUNCATED = "sent a truncated file"


class DownloadSession:
    """The requests of one download, which share a deadline and `MAX_FILE_BYTES`."""

    def __init__(self, host: str, timeout_multiplier: int = 1, max_retries: int = 2) -> None:
        self._host, self._max_retries = host, max_retries
        self._base_url = os.environ.get("LOGCAST_MIRROR", "").rstrip("/") or f"https://{host}"
        self._deadline = time.monotonic() + TIMEOUT_SECONDS * timeout_multiplier
        self._remaining_bytes = MAX_FILE_BYTES

    def fetch(self, path: str, query: Mapping[str, str] | None = None) -> bytes:
        import requests
        from urllib3 import exceptions

        try:
            with self._send_request(path, query) as response:
                content = self._read_body(response)
        except (requests.Timeout, exceptions.TimeoutError) as error:
            raise self.build_error(_TIMED_OUT) from error
        except requests.RequestException as error:
            raise self.build_error("could not be reached") from error
        except exceptions.HTTPError as error:
            raise self.build_error(_TRUNCATED) from error
        if content.removeprefix(BOM_UTF8).lstrip().startswith(b"<"):
            raise self.build_error("sent a web page instead of data")
        return content

    def build_error(self, predicate: str) -> LogcastError:
        return LogcastError(f"{self._host} {predicate}.")

    def _send_request(self, path: str, query: Mapping[str, str] | None) -> Response:
        """Return a response with status 200. urllib3's Retry is not used because it has no deadline."""
        import requests

        failure_count, backoff = 0, BACKOFF_SECONDS
        while True:
            remaining = self._get_remaining_seconds()
            timeouts = min(remaining, _CONNECT_TIMEOUT_SECONDS), remaining
            delay, backoff = backoff, min(2 * backoff, _MAX_BACKOFF_SECONDS)
            try:
                # The default user agent: FRED is reported to hang on one that imitates a browser.
                response = requests.get(self._base_url + path, query, timeout=timeouts, stream=True)
            except requests.ConnectionError:
                if (failure_count := failure_count + 1) > min(self._max_retries, 2):
                    raise
            else:
                if (status := response.status_code) == 200:
                    return response
                response.close()
                failure_count += status != _PENDING_STATUS
                if (retry_after := response.headers.get("Retry-After", "")).isdecimal():
                    delay = max(delay, float(retry_after))
                is_retryable = status in (_PENDING_STATUS, *_TRANSIENT_STATUSES)
                if not is_retryable or failure_count > self._max_retries or delay >= remaining:
                    default = _TIMED_OUT if status == _PENDING_STATUS else "returned an error"
                    raise self.build_error(f"{_STATUS_MESSAGES.get(status, default)} (HTTP {status})")
            time.sleep(delay)

    def _read_body(self, response: Response) -> bytes:
        content = bytearray()
        # `read1` returns whatever has arrived, so a slow stream cannot outlast the deadline.
        while chunk := response.raw.read1(2**16, decode_content=True):
            self._get_remaining_seconds()
            self._remaining_bytes -= len(chunk)
            if self._remaining_bytes < 0:
                raise self.build_error(f"sent more than the limit of {MAX_FILE_BYTES // 10**6} MB")
            content += chunk
        # urllib3 verifies a stated length. Without one, text that stops in mid-line may have lost digits.
        has_length = "Content-Length" in response.headers or response.raw.chunked
        if not (has_length or content.endswith((b"\n", b"]")) or content.startswith(_WORKBOOK_SIGNATURES)):
            raise self.build_error(_TRUNCATED)
        return bytes(content)

    def _get_remaining_seconds(self) -> float:
        if (remaining := self._deadline - time.monotonic()) <= 0:
            raise self.build_error(_TIMED_OUT)
        return remaining
