"""The US states, and detection of data sets whose series are states."""

from dataclasses import replace

from ..base.series import Series

STATES = {
    "AL": "Alabama",
    "AK": "Alaska",
    "AZ": "Arizona",
    "AR": "Arkansas",
    "CA": "California",
    "CO": "Colorado",
    "CT": "Connecticut",
    "DE": "Delaware",
    "DC": "District of Columbia",
    "FL": "Florida",
    "GA": "Georgia",
    "HI": "Hawaii",
    "ID": "Idaho",
    "IL": "Illinois",
    "IN": "Indiana",
    "IA": "Iowa",
    "KS": "Kansas",
    "KY": "Kentucky",
    "LA": "Louisiana",
    "ME": "Maine",
    "MD": "Maryland",
    "MA": "Massachusetts",
    "MI": "Michigan",
    "MN": "Minnesota",
    "MS": "Mississippi",
    "MO": "Missouri",
    "MT": "Montana",
    "NE": "Nebraska",
    "NV": "Nevada",
    "NH": "New Hampshire",
    "NJ": "New Jersey",
    "NM": "New Mexico",
    "NY": "New York",
    "NC": "North Carolina",
    "ND": "North Dakota",
    "OH": "Ohio",
    "OK": "Oklahoma",
    "OR": "Oregon",
    "PA": "Pennsylvania",
    "RI": "Rhode Island",
    "SC": "South Carolina",
    "SD": "South Dakota",
    "TN": "Tennessee",
    "TX": "Texas",
    "UT": "Utah",
    "VT": "Vermont",
    "VA": "Virginia",
    "WA": "Washington",
    "WV": "West Virginia",
    "WI": "Wisconsin",
    "WY": "Wyoming",
}

_NAMES = {spelling.upper(): name for code, name in STATES.items() for spelling in (code, name)}
_CODES = {name: code for code, name in STATES.items()}
_COUNTRY_KEYS = "AL AR AZ CA CO DE GA ID IL IN KY LA MA MD ME MN MO MS MT NC NE PA SC SD TN VA GEORGIA"


def has_state_keys(series: tuple[Series, ...]) -> bool:
    """Return whether most keys are US states, at least one of which cannot be a country."""
    keys = {item.key.upper() for item in series}
    state_keys = keys & _NAMES.keys()
    return 2 * len(state_keys) > len(keys) and not state_keys.issubset(_COUNTRY_KEYS.split())


def assign_state_names(series: tuple[Series, ...]) -> tuple[Series, ...]:
    """Set `title` and `code` to each state's name and postal code, if `has_state_keys(series)`."""
    if not has_state_keys(series):
        return series
    titles = (_NAMES.get(item.key.upper(), item.title) for item in series)
    return tuple(
        replace(item, title=title, code=_CODES.get(title, ""))
        for item, title in zip(series, titles, strict=True)
    )
