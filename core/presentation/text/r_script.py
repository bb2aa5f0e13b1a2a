"""An R script that reproduces a fitted ARIMA model with the forecast package."""

import textwrap

import numpy as np

from ...base.arrays import Floats
from ...models.arima import FittedARIMA


def format_r_script(model: FittedARIMA) -> str:
    """Return a self-contained script. It holds numbers only, never a user's text, so it is safe to run."""
    data, fit, order = model.data, model.fit, model.fit.order
    series, power, length = data.series, data.transform.power, len(data.values)
    start_index = fit.sample.start_index
    values = data.transform.invert(data.values[start_index:])  # after preprocessing: NA where excluded
    first, last = map(series.frequency.format_code, series.dates[[start_index, -1]])
    lines = [
        "library(forecast)",
        f"# {len(values):,} periods from {first} to {last}",
        f"y <- ts({_format_vector(values)}, start = {_format_start(model)}, frequency = {order.period})",
    ]
    arguments = [f"order = c({order.p}, {order.d}, {order.q})"]
    if order.is_seasonal:
        arguments.append(f"seasonal = c({order.P}, {order.D}, {order.Q})")
    arguments.append(f"include.constant = {str(bool(order.constant)).upper()}")
    if power != 1:
        arguments.append(f"lambda = {power:.12g}")
    if data.regressors:
        columns = [
            f"x{i} = {_format_vector(x[start_index:length])}"
            for i, x in enumerate(data.regressors.values(), 1)
        ]
        lines += [
            "# The regressors, in the order of the coefficient table",
            f"x <- cbind({', '.join(columns)})",
        ]
        arguments.append("xreg = x")
    arguments.append('method = "ML"')
    if len(fit.coefficients):
        lines.append(
            "# The likelihood can have several maxima. Starting from the estimates selects the same one."
        )
        lines.append(f"estimates <- {_format_vector(fit.coefficients, 8)}")
        arguments.append("init = estimates, transform.pars = FALSE")
    lines += [f"fit <- Arima(y, {', '.join(arguments)})", "print(fit)"]
    return "\n".join(
        textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False) for line in lines
    )


def _format_vector(values: Floats, digits: int = 12) -> str:
    return f"c({', '.join('NA' if np.isnan(value) else f'{value:.{digits}g}' for value in values)})"


def _format_start(model: FittedARIMA) -> str:
    """Return R's (year, period) if a seasonal cycle is a year of whole months, else 1."""
    series, period = model.data.series, model.fit.order.period
    if series.frequency.periods_per_year != period or 12 % period:
        return "1"
    date = series.dates[model.fit.sample.start_index].item()
    return f"c({date.year}, {(date.month - 1) * period // 12 + 1})"
