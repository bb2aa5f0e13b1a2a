"""A fitted model in words."""

from typing import TYPE_CHECKING

import numpy as np

from ...arima.differencing import KPSS_CRITICAL_VALUE, MAX_DIFFERENCES, SEASONAL_STRENGTH_THRESHOLD
from ...base.series import Series
from ...diagnostics.recommendation import COUNT_WORDS, format_p_value
from ...diagnostics.residuals import SIGNIFICANCE_LEVEL, ResidualCheck
from ...models.registry import MODELS
from ...service.analysis import Analysis
from ...service.explanation import ArimaGrowth, Explanation
from ...service.series_forecast import SeriesForecast
from .context import Card, format_span, join_words
from .numbers import format_fixed, format_number, format_percent

if TYPE_CHECKING:
    from ...models.arima import FittedARIMA

CONTRIBUTIONS_NOTE = (
    "Trend is long-run growth, momentum is how far recent growth departs from it, valuation is the pull"
    " of prices towards incomes, and supply is the effect of homes for sale and building permits."
)


def format_effect(value: float, is_percent: bool) -> str:
    """Format a signed change, with enough digits for a small one."""
    if is_percent and not 0 < abs(value) < 1:
        return format_percent(value)
    return format_number(value, digits=2 if is_percent else 3, is_signed=True) + "%" * is_percent


def describe_contributions(forecast: SeriesForecast, explanation: Explanation) -> str:
    finals = {name: values[-1] for name, values in explanation.contributions.items()}
    decimals = 1 if explanation.is_percent else 2
    unit = " points" * explanation.is_percent
    parts = [
        f"{name} {format_fixed(value, decimals, is_signed=True)}"
        for name, value in finals.items()
        if round(value, decimals)
    ]
    total = format_fixed(sum(finals.values()), decimals, is_signed=True) + "%" * explanation.is_percent
    end = format_span(forecast)[1]
    return (
        f"The median change of {total} by {end} is, before rounding, the sum of {join_words(parts)}{unit}."
        * bool(parts)
    )


def build_fit_cards(model: FittedARIMA) -> list[Card]:
    fit = model.fit
    return [
        ("sigma²", format_number(fit.sigma * fit.sigma), "variance of the shocks"),
        ("Log likelihood", format_fixed(fit.loglik, 2), f"{fit.observation_count:,} observations"),
        ("AIC", format_fixed(fit.aic, 2), "lower is better"),
        ("AICc", format_fixed(fit.aicc, 2), "what the search minimises"),
        ("BIC", format_fixed(fit.bic, 2), "stricter on extra terms"),
    ]


def describe_arima(analysis: Analysis, model: FittedARIMA, growth: ArimaGrowth) -> str:
    """Describe the model's structure, and the growth of its forecast within the horizon."""
    order, entry = model.fit.order, MODELS[analysis.method]
    if model.fit.is_deterministic:
        return "The series has no noise, so it is continued exactly, with intervals of zero width."
    if order.d + order.D == 0:
        mean = "the level that the regressors set" if model.data.regressors else "a fixed mean"
        structure = f"It is not differenced, so shocks fade and the series tends back to {mean}."
    elif order.constant:
        structure = f"Its drift is {format_effect(growth.drift, growth.is_percent)} a year."
    elif order.d + order.D > 1:
        structure = (
            f"With {order.d + order.D} differences it has no fixed long-run growth rate:"
            " each new observation moves it."
        )
    else:
        structure = "It has no drift term."
    if not entry.has_arima_median:
        structure = f"This model is fitted separately from {entry.label}, for its diagnostics. {structure}"
    first, last = (format_effect(value, growth.is_percent) for value in (growth.first_year, growth.last_year))
    if np.isnan(growth.last_year):
        return structure
    if np.isnan(growth.first_year):
        return f"{structure} At the horizon its median is {last} on a year earlier."
    return (
        f"{structure} Its median changes by {first} in the first year"
        f" and by {last} in the last year of the horizon."
    )


def explain_differences(model: FittedARIMA) -> list[str]:
    evidence, reasons = model.selection.differencing, []
    if evidence is None:
        is_exact = model.fit.is_deterministic
        return [
            "These differences leave no noise." if is_exact else "The order was given, so no test chose them."
        ]
    if evidence.seasonal_strength is not None:
        side, article = ("above", "a") if evidence.D else ("not above", "no")
        reasons.append(
            f"Seasonal strength is {evidence.seasonal_strength:.2f}, {side} {SEASONAL_STRENGTH_THRESHOLD},"
            f" so there is {article} seasonal difference."
        )
    elif model.data.period > 1:
        reasons.append("There are too few whole cycles to test for a seasonal difference.")
    for d, statistic in enumerate(evidence.kpss):
        step = f"Differenced {COUNT_WORDS[d]}" if d else "Before any ordinary difference"
        is_above = statistic > KPSS_CRITICAL_VALUE
        side, outcome = ("above", "it is differenced") if is_above else ("within", "that is enough")
        reasons.append(f"{step}, KPSS is {statistic:.2f}: {side} {KPSS_CRITICAL_VALUE}, so {outcome}.")
    if evidence.d == MAX_DIFFERENCES:
        reasons.append("At most two ordinary differences are taken.")
    return reasons


def describe_residuals(check: ResidualCheck, series: Series) -> str:
    if (test := check.ljung_box) is None:
        sentence = "There are too few residuals for a Ljung-Box test."
    else:
        finding = (
            "are still autocorrelated" if test.p_value < SIGNIFICANCE_LEVEL else "show no autocorrelation"
        )
        sentence = (
            f"The residuals {'look like white noise' if check.is_white_noise else finding}"
            f" (Ljung-Box {test.statistic:.2f} at lag {test.lag}, {format_p_value(test.p_value)})."
        )
    if not (count := len(check.outlier_indices)):
        return sentence
    size = format_fixed(check.outlier_scores[0], 1, is_signed=True)
    date = series.frequency.format_with_preposition(series.dates[check.outlier_indices[0]])
    opening = f"{count:,} are outliers, the largest {date}" if count > 1 else f"One is an outlier, {date}"
    return f"{sentence} {opening}: {size} standard deviations of the rest."


def relate_to_correlograms(model: FittedARIMA) -> str:
    """Say why the fitted order can differ from the one that the correlograms suggest."""
    if not model.selection.evaluated:
        return f"The ARIMA in use is {model.fit.order}."
    return (
        "Correlograms only suggest the simplest terms. The automatic search fits"
        f" {len(model.selection.evaluated)} orders, keeps any AR, MA or seasonal term that lowers the AICc,"
        f" and selects {model.fit.order}."
    )
