"""The comparison of methods, and of ARIMA's formulas with its simulation, in words."""

from collections.abc import Mapping

from ...base.transforms import Transform
from ...service.analysis import Analysis
from ...service.comparison import SimulationCheck
from ...service.figures import Change
from .context import METHOD_LABELS, describe_subject
from .forecast import format_change, format_change_dates
from .numbers import format_fixed, format_number, format_percent

MAX_CHANCE_Z_SCORE = 3.5  # the largest of many standard normal scores rarely exceeds it
AICC_NOTE = "AICc is shown only for models with the same transform and differences as the first."


def build_comparison_headline(analysis: Analysis, changes: Mapping[str, Change]) -> str:
    """Describe the range of the final `changes`, by method."""
    ordered = sorted(changes, key=lambda method: changes[method].median)
    lowest, highest = (
        f"{format_change(changes[method])} ({METHOD_LABELS[method]})" for method in (ordered[0], ordered[-1])
    )
    dates = format_change_dates(analysis.series.frequency, changes[ordered[0]])
    spread = f"is between {lowest} and {highest}" if len(ordered) > 1 else f"is {lowest}"
    return f"{describe_subject(analysis)}: the median change from {dates} {spread}."


def describe_simulation(analysis: Analysis, check: SimulationCheck) -> str:
    verb = "agree with" if check.max_z_score <= MAX_CHANCE_Z_SCORE else "differ from"
    return (
        f"{analysis.settings.paths:,} simulated paths {verb} ARIMA's formulas: the largest difference is"
        f" {format_fixed(check.max_z_score, 1)} Monte Carlo standard errors."
        + " The formulas assume normal shocks, and these paths resample the residuals."
        * (analysis.settings.shocks == "bootstrap")
    )


def describe_mean_correction(analysis: Analysis, check: SimulationCheck, transform: Transform) -> str:
    table = check.analytic
    if transform.power == 1:
        return "On levels the model's distribution is symmetric, so its mean needs no correction."
    if transform.power or not table.median[-1] > 0:
        return "Inverting the transform gives the median, and the mean lies above it."
    end = analysis.series.frequency.format_label(table.dates[-1])
    excess = format_percent(100 * (table.mean[-1] / table.median[-1] - 1), is_signed=False)
    return (
        f"Undoing the log gives the median. By {end} the exact mean, exp(μ + v/2), is {excess} above it; the"
        " second-order mean, median × (1 + v/2),"
        f" falls {format_number(100 * check.taylor_shortfall, digits=2)}% short of that."
    )
