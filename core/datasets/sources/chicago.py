"""Crimes reported in Chicago each day, counted by the City's Socrata service."""

import json
from dataclasses import replace
from datetime import date, timedelta
from urllib.parse import quote, urlencode

from ...base.frequency import Frequency
from ...base.series import Dataset, Series
from .base import DataSource
from .session import DownloadSession

_HOST = "data.cityofchicago.org"
_PATH = "/resource/ijzp-q8t2"
_QUERY = {
    "$select": "date_trunc_ymd(date) AS day, count(*) AS n",
    "$group": "day",
    "$order": "day",
    "$limit": "50000",
}
_FIRST_YEAR = 2001
_INCOMPLETE_DAYS = 7
_TERMS = (
    "This site provides applications using data that has been modified for use from its original source, "
    "www.cityofchicago.org, the official website of the City of Chicago. The City of Chicago makes no "
    "claims as to the content, accuracy, timeliness, or completeness of any of the data provided at this "
    "site. The data provided at this site is subject to change at any time. It is understood that the data "
    "provided at this site is being used at one's own risk."
)


class DailyCrimes(DataSource):
    @property
    def manual_download_url(self) -> str:
        return f"https://{_HOST}{_PATH}.csv?{urlencode(_QUERY, safe='$(),*', quote_via=quote)}"

    def fetch_content(self) -> bytes:
        """Return the complete days as CSV."""
        # The query scans the whole table, which can take minutes, and anonymous calls are throttled.
        session = DownloadSession(_HOST, timeout_multiplier=8, max_retries=7)
        try:
            counts = _fetch_daily_counts(session)
        except (KeyError, TypeError, ValueError) as error:
            raise session.build_error("sent a response that is truncated or is not daily counts") from error
        if not counts or counts[0][0].year > _FIRST_YEAR:
            raise session.build_error(f"sent counts that do not go back to {_FIRST_YEAR}")
        last_day = counts[-1][0] - timedelta(_INCOMPLETE_DAYS)
        return "".join(
            ["date,crimes\n", *(f"{day},{count}\n" for day, count in counts if day <= last_day)]
        ).encode()

    def normalize_series(self, series: tuple[Series, ...]) -> tuple[Series, ...]:
        return tuple(replace(item, key="Chicago", title="", measure="crimes") for item in series)

    def validate_dataset(self, dataset: Dataset) -> str | None:
        if [series.frequency for series in dataset.series] != [Frequency.DAILY]:
            return "it is not a single series of daily totals"
        return None


def _fetch_daily_counts(session: DownloadSession) -> list[tuple[date, int]]:
    counts: list[tuple[date, int]] = []
    offset = 0
    while page := json.loads(session.fetch(f"{_PATH}.json", {**_QUERY, "$offset": str(offset)})):
        # Reports without a date are counted in a row without a day.
        rows = [(date.fromisoformat(row["day"][:10]), int(row["n"])) for row in page if set(row) != {"n"}]
        if counts and (not rows or rows[0][0] <= counts[-1][0]) and len(page) > 1:
            raise session.build_error("sent the same page twice")
        counts += rows
        offset += len(page)
        # The service may cap a page below `$limit`, at a round size. Any other size is the last page.
        if len(page) % 100 or not rows:
            break
    return counts


CRIMES = DailyCrimes(
    Dataset(
        (),
        "Chicago daily crimes",
        source="City of Chicago",
        subject="reported crimes",
        units="Crimes a day",
        notices=(f"Reports reach the City late, so a download omits the last {_INCOMPLETE_DAYS} days.",),
        terms=_TERMS,
        key="chicago",
        is_us=True,
        default_holidays="US",
    )
)
