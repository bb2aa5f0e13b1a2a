"""Statistical diagnostics of a series or a fitted model. Inputs are arrays; results are frozen data."""
