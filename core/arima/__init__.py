"""Regression with seasonal ARIMA errors on plain arrays: no dates, transforms or files.

In reading order: `order` specifies a model; `sample` prepares the data; `polynomials` and `filters` compute
innovations, and `missing_values` corrects them; `likelihood` scores them, and `whittle` approximates that on
long series; `optimizer` and `estimation` fit one order; `deterministic` detects series without noise; `stl`,
`differencing` and `stepwise` select the order; `prediction` forecasts; `search` has the entry points.
`budget` bounds the operation count.
"""
