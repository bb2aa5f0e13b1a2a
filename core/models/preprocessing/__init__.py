"""Everything between a series and the array that a local model fits."""

from .pipeline import Preprocessing, mark_periods
from .prepared import PreparedSeries

__all__ = ["PreparedSeries", "Preprocessing", "mark_periods"]
