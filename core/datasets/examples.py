"""Example data sets, which have no releases and need no network."""

from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from ..base.errors import LogcastError
from ..base.frequency import Frequency
from ..base.series import Dataset, Series
from .built_in import load_columns
from .sources.chicago import CRIMES

# key: title, source, units, frequency, first date, library, name in the library
_TEXTBOOK_SERIES = {
    "airline": (
        "Airline passengers", "Box and Jenkins (1976)", "Thousands of international passengers",
        Frequency.MONTHLY, "1949-01-01", "pmdarima", "airpassengers",
    ),
    "beer": (
        "Australian beer production", "R package fpp", "Megalitres",
        Frequency.QUARTERLY, "1956-01-01", "pmdarima", "ausbeer",
    ),
    "co2": (
        "Carbon dioxide at Mauna Loa", "Keeling and Whorf (2004)", "Parts per million",
        Frequency.WEEKLY, "1958-03-29", "statsmodels", "co2",
    ),
    "nile": (
        "Flow of the Nile at Aswan", "Cobb (1978)", "Hundreds of millions of cubic metres",
        Frequency.YEARLY, "1871-01-01", "statsmodels", "nile",
    ),
}  # fmt: skip
EXAMPLE_TITLES = {"chicago-example": "Chicago daily crimes, 2011–12"} | {
    key: fields[0] for key, fields in _TEXTBOOK_SERIES.items()
}


def load_example(key: str) -> Dataset:
    if key == "chicago-example":
        series = CRIMES.normalize_series(load_columns("chicago_example.csv", Frequency.DAILY))
        notice = "A built-in example: daily totals from July 2011 to March 2012. It is never updated."
        return replace(CRIMES.metadata, series=series, key=key, title=EXAMPLE_TITLES[key], notices=(notice,))
    title, source, units, frequency, first_date, library, name = _TEXTBOOK_SERIES[key]
    if find_spec(library) is None:
        raise LogcastError(
            f"Data set '{key}' requires {library}, which is not installed. "
            "It has no build for Python 3.15: install Logcast on Python 3.14 to use this data set."
        )
    module = import_module(f"{library}.datasets")  # slow, so only on demand
    if library == "pmdarima":
        values = getattr(module, f"load_{name}")()
    else:
        values = getattr(module, name).load_pandas().data.iloc[:, -1]
    dates = frequency.shift(np.datetime64(first_date), np.arange(len(values)))
    example = Series(name, "value", frequency, dates, np.array(values, float), title=title)
    notice = f"A textbook example, as {library} ships it. It is never updated."
    return Dataset(
        (example.slice_dates(None, None),), title, source=source, units=units, notices=(notice,), key=key
    )
