"""Box-Jenkins identification: how often to difference, which terms to expect, and where tests conflict."""

from dataclasses import dataclass

import numpy as np

from ..arima.differencing import MAX_DIFFERENCES, choose_differences
from ..base.arrays import Floats
from .correlation import Correlations
from .stationarity import correlate_differences, run_unit_root_tests

COUNT_WORDS = ("no times", "once", "twice")
MAX_ISOLATED_LAG = 10


@dataclass(frozen=True)
class Recommendation:
    d: int
    D: int
    terms: str  # AR, MA, both or none
    headline: str
    reasons: tuple[str, ...]
    conflicts: tuple[str, ...]


def recommend_differencing(y: Floats, period: int) -> Recommendation:
    """Take the automatic model's D, then increase d until the unit root tests find the series stationary."""
    automatic = choose_differences(y, period)
    D, reasons, conflicts = automatic.D, [], []
    if D:
        strength = automatic.seasonal_strength
        reasons.append(f"The season is strong: it explains {strength:.0%} of the detrended variance.")

    for d in range(MAX_DIFFERENCES + 1):
        tests, subject = run_unit_root_tests(y, d, D, period), _describe_series(d, D)
        if tests is None:
            reasons.append(f"{subject} is constant, or too short to test.")
            break
        state = "is stationary" if tests.is_stationary else "is not stationary"
        reasons.append(f"{subject} {state} (KPSS {tests.kpss:.2f}, ADF {format_p_value(tests.adf_p_value)}).")
        if tests.is_kpss_stationary != tests.is_adf_stationary:
            first, second = ("KPSS", "ADF") if tests.is_kpss_stationary else ("ADF", "KPSS")
            conflicts.append(f"{subject} is borderline: {first} finds it stationary and {second} does not.")
        if tests.is_stationary:
            break
    if automatic.d != d:
        conflicts.append(f"The automatic model uses KPSS alone, as R does, and takes d = {automatic.d}.")

    correlations = correlate_differences(y, d, D, period)
    terms, expectation, reason = _identify_terms(correlations)
    reasons.append(reason)
    sizes = np.abs(correlations.acf)
    if 1 < period <= len(sizes) and sizes[period - 1] > max(sizes[period - 2], correlations.threshold):
        reasons.append(f"The ACF rises at lag {period}, so seasonal terms may help.")
    headline = f"{_describe_differencing(d, D)}, and {expectation}."
    return Recommendation(d, D, terms, headline, tuple(reasons), tuple(conflicts))


def format_p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def _describe_series(d: int, D: int) -> str:
    if D:
        return f"The seasonal difference{f', differenced {COUNT_WORDS[d]} more,' if d else ''}"
    return ("The series", "The first difference", "The second difference")[d]


def _describe_differencing(d: int, D: int) -> str:
    if D:
        return f"Difference seasonally{f' and {COUNT_WORDS[d]} more' if d else ''}"
    return f"Difference {COUNT_WORDS[d]}" if d else "Do not difference"


def _identify_terms(correlations: Correlations) -> tuple[str, str, str]:
    """Return (terms, expectation, reason). AR terms cut off the PACF, and MA terms the ACF."""
    acf, pacf, threshold = correlations.acf, correlations.pacf, correlations.threshold
    q, p = (int(np.logical_and.accumulate(np.abs(values) > threshold).sum()) for values in (acf, pacf))
    if not q:
        return "none", "expect few AR or MA terms", "Its ACF is not significant at lag 1."
    if q == p and acf[0] >= 0:
        return "both", "try both AR and MA terms", f"Its ACF and PACF both cut off after lag {p}."
    if q <= p:
        terms, name, count, values, other = "MA", "ACF", q, acf, ", no later than its PACF"
    else:
        terms, name, count, values, other = "AR", "PACF", p, pacf, f" and its ACF after lag {q}"
    reason = f"Its {name} cuts off after lag {count}{other}, which points to {terms} terms."
    if len(lags := count + 1 + np.flatnonzero(np.abs(values[count:MAX_ISOLATED_LAG]) > threshold)):
        listing = f"lag{'s' * (len(lags) > 1)} {', '.join(map(str, lags))}"
        reason += f" The {name} is significant again at {listing}, so the model may need more terms."
    return terms, f"expect an {terms} term" if count == 1 else f"expect {terms} terms", reason
