"""HTML, styles and scripts that the pages and the offline report share."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_PLOTLY = distribution("plotly")
PLOTLY_JS_PATH = Path(str(_PLOTLY.locate_file("plotly/package_data/plotly.min.js")))
PLOTLY_JS_URL = f"plotly-{_PLOTLY.version}.js"


@cache
def read_asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def read_chart_scripts() -> str:
    """Return the scripts that define `drawCharts()` and `sortTable(event)`. They need plotly.js."""
    return "".join(map(read_asset, ("axes.js", "layout.js", "chart.js", "sorting.js")))
