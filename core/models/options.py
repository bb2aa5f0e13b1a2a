"""The settings from which a registered model builds its forecaster."""

from dataclasses import dataclass, field

from .preprocessing import Preprocessing


@dataclass(frozen=True)
class ModelOptions:
    """None leaves a choice to the method."""

    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    order: tuple[int, ...] | None = None  # ARIMA's (p, d, q) or (p, d, q, P, D, Q)
    constant: bool | None = None
    is_exhaustive: bool = False
    default_holidays: str = ""  # the data set's country, for methods that use calendar terms by default
