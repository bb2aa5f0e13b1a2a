"""A map of the states as tiles. Plotly's own map downloads its shapes, and hides the small states."""

from collections.abc import Sequence

import numpy as np

from ...datasets.states import STATES
from ..text.numbers import format_fixed, format_percent
from . import marks
from .chart import Subplot

_GRID = """
AK .. .. .. .. .. .. .. .. .. ME
.. .. .. .. .. WI .. .. .. VT NH
WA ID MT ND MN IL MI .. NY MA ..
OR NV WY SD IA IN OH PA NJ CT RI
CA UT CO NE MO KY WV VA MD DE ..
.. AZ NM KS AR TN NC SC DC .. ..
.. .. .. OK LA MS AL GA .. .. ..
HI .. .. TX .. .. .. .. FL .. ..
"""
TILES = {
    STATES[code]: (code, column, -row)
    for row, codes in enumerate(_GRID.strip().splitlines())
    for column, code in enumerate(codes.split())
    if code in STATES
}
COLOR_KEY = "Red is a fall and blue a rise; deeper is larger."
# The scale jumps at zero, so that even a small fall is distinct from every rise.
_COLOR_SCALE = [
    [0, marks.INARI_DARK],
    [0.2, marks.INARI_DEEP],
    [0.4999, "#ffbf9f"],
    [0.5, "#f1f3f5"],
    [0.8, "#a3c4da"],
    [1, "#5b93b8"],
]


def build_tile_subplot(states: Sequence[tuple[str, float, str, str]]) -> Subplot:
    """Color `states` (name, percent change, interval text, URL to open) on a diverging scale."""
    names, medians, _, urls = zip(*states, strict=True)
    changes = np.array(medians)
    shades = 0.5 + changes / (2 * (np.abs(changes).max() or 1))
    codes, columns, rows = zip(*(TILES[name] for name in names), strict=True)
    figures = [format_fixed(change, int(abs(change) < 0.95), is_signed=True) for change in changes]
    tiles = {
        "type": "bar",
        "x": columns,
        "base": rows,
        "y": [0.93] * len(names),
        "width": 0.94,
        "marker": {
            "color": np.where(changes < 0, shades.clip(max=0.4999), shades),
            "colorscale": _COLOR_SCALE,
            "cmin": 0,
            "cmax": 1,
        },
        "text": list(map("<b>{}</b><br>{}%".format, codes, figures, strict=True)),
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "textfont": {"color": np.where(shades < 0.26, "white", marks.BLACK)},
        "hovertext": [
            f"{name}: {format_percent(change)} ({interval})" for name, change, interval, _ in states
        ],
        "hoverinfo": "text",
        "customdata": list(urls),
        "meta": "links",
        "showlegend": False,
    }
    hidden = {"visible": False, "fixedrange": True}
    return Subplot([tiles], {**hidden, "range": [-0.5, 10.5]}, {**hidden, "range": [-7, 1]})
