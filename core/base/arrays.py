"""Aliases of the array types that all layers use."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Dates = NDArray[np.datetime64]  # always datetime64[D]


def interpolate_missing(y: Floats) -> Floats:
    """Return `y` with NaN replaced by linear interpolation, and by the nearest value at either end."""
    is_missing = np.isnan(y)
    if not is_missing.any():
        return y
    return np.interp(np.arange(len(y)), np.flatnonzero(~is_missing), y[~is_missing])
