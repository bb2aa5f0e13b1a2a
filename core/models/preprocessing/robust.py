"""Robust statistics of small arrays. NumPy's own medians cost several times more per call."""

from math import sqrt

import numpy as np

from ...base.arrays import Floats

MAD_TO_STANDARD_DEVIATION = 1.4826
INLIER_LIMIT = 3.5  # in standard deviations


def compute_median(values: Floats) -> float:
    """Return the median of `values`, which has no NaN."""
    ordered = np.sort(values)
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def compute_row_medians(values: Floats) -> Floats:
    """Return the medians along the last axis, ignoring NaN; 0 where a row has no value.

    Of the range between two middle values it takes the point nearest to 0, so one outlier in two is ignored.
    """
    ordered = np.sort(values).reshape(-1, values.shape[-1])
    rows, counts = np.arange(len(ordered)), (ordered == ordered).sum(axis=1)
    medians: Floats = np.fmin(np.fmax(0, ordered[rows, (counts - 1) // 2]), ordered[rows, counts // 2])
    return medians.reshape(values.shape[:-1])


def compute_robust_scale(deviations: Floats) -> float:
    """Return the root mean square of the `deviations` that are inliers by their median size.

    NaN is ignored, and so is 0, so that a series that moves in rare steps is judged by the size of those.
    """
    sizes = np.abs(deviations)
    sizes = sizes[sizes > 0]
    if not sizes.size:
        return 0.0
    median = compute_median(sizes)
    inliers = sizes[sizes <= INLIER_LIMIT * MAD_TO_STANDARD_DEVIATION * median] / median
    return median * sqrt(inliers @ inliers / len(inliers))
