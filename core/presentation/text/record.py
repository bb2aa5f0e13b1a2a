"""A track record in words."""

from collections.abc import Sequence

import numpy as np

from ...service.analysis import Analysis
from ...service.backtests import MethodRank, TrackRecord
from .context import METHOD_LABELS, get_panel_noun, join_words, shorten_name
from .numbers import format_percent

SIGNIFICANCE_LEVEL = 0.05
NO_RECORD = "There are too few past forecasts to score."
METRICS_NOTE = (
    "Error and bias are those of the median, and quantile loss scores the whole distribution; all three are"
    " shares of the series' level, whatever the transform."
    " Coverage is the share of outcomes inside an interval."
    " The p-value is from a Diebold-Mariano test of quantile loss against the best method, which allows for"
    " overlapping horizons and for series that err together."
)
_TURNING_POINTS = {2006: "the fall that began in 2006", 2020: "the boom that began in 2020"}


def describe_scope(analysis: Analysis, record: TrackRecord) -> str:
    if record.series_count > 1:
        return f"{record.series_count:,} {get_panel_noun(analysis)}"
    return shorten_name(analysis.series.name) if len(analysis.panel_series) == 1 else "one series"


def describe_coverage(analysis: Analysis, record: TrackRecord) -> str:
    frequency = analysis.series.frequency
    first, horizon = frequency.format_label(record.origins.min()), int(record.by_horizon.groups[-1])
    return (
        f"In {len(record.origins):,} past {METHOD_LABELS[record.method]} forecasts for"
        f" {describe_scope(analysis, record)} since {first}, up to {frequency.format_count(horizon)} ahead,"
        f" {_format_coverage(record)}."
    )


def describe_errors(record: TrackRecord) -> str:
    error, bias = (100 * record.by_horizon.compute_overall(f"relative_{name}") for name in ("mae", "bias"))
    direction = f"{format_percent(abs(bias), is_signed=False)} too {'high' if bias > 0 else 'low'}"
    count = record.independent_window_count
    return (
        f"On average the median missed by {format_percent(error, is_signed=False)}, and was"
        f" {direction if abs(bias) >= 0.05 else 'unbiased'}. These figures rest on about {count:,}"
        f" independent window{'s' * (count > 1)}: spans of the horizon that do not overlap."
    )


def summarize_scores(record: TrackRecord) -> str:
    error = format_percent(100 * record.by_horizon.compute_overall("relative_mae"), is_signed=False)
    return f"in {len(record.origins):,} forecasts the median missed by {error}; {_format_coverage(record)}."


def recommend_method(ranks: Sequence[MethodRank]) -> str:
    """Name the best method, and those that the Diebold-Mariano test cannot distinguish from it."""
    best, *others = ranks
    if not others:
        return ""
    opening = f"{METHOD_LABELS[best.record.method]} had the lowest quantile loss in the backtest"
    if all(np.isnan(rank.p_value) for rank in others):
        return f"{opening}, but there are too few independent windows to test whether that is chance."
    ties = [METHOD_LABELS[rank.record.method] for rank in others if not rank.p_value < SIGNIFICANCE_LEVEL]
    if not ties:
        return f"{opening}, so prefer it. Its lead over every other method is significant at the 5% level."
    tied = "every other method" if len(ties) == len(others) else join_words(ties)
    return f"{opening}, which makes it the first choice, though its lead over {tied} could be chance."


def describe_refitting(analysis: Analysis) -> str:
    fitting = "Models are selected and fitted"
    if analysis.settings.order is not None:
        fitting = "The ARIMA order is fixed, and coefficients are estimated"
    return f"{fitting} at each origin from the data up to it, as revised since."


def list_caveats(analysis: Analysis, record: TrackRecord) -> list[str]:
    years = record.by_origin_year.groups
    is_us_housing = analysis.dataset.is_us and analysis.dataset.subject == "house prices"
    events = [
        event for year, event in _TURNING_POINTS.items() if is_us_housing and years[0] <= year < years[-1]
    ]
    return [
        f"No method foresaw {' or '.join(events)}. Expect the next turning point to be missed too."
        * bool(events),
        f"{describe_refitting(analysis)} So this is not a real-time test.",
        "The backtest used the regressors' actual future values."
        " A real forecast does not know them, so expect larger errors." * record.uses_actual_regressors,
        "The data is large, so the origins are a sample." * record.is_sample,
        f"The fit failed at {record.failed_count:,} of the origins." * bool(record.failed_count),
    ]


def _format_coverage(record: TrackRecord) -> str:
    narrow, wide = (record.by_horizon.compute_overall(f"coverage{level}") for level in (80, 95))
    return f"the 80% interval covered {narrow:.0%} of outcomes and the 95% interval {wide:.0%}"
