"""Monotonic transforms from the data's units to the modeled scale (Box and Cox 1964)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .arrays import Floats

MAX_MAGNITUDE = 1e290  # inverses saturate here, so that sums and ratios of extreme paths stay finite


class Transform(Protocol):
    @property
    def label(self) -> str:
        """The modeled scale, to follow "on": `logs`."""

    @property
    def power(self) -> float:
        """The Box-Cox lambda: 0 for logs, 1 for levels."""

    def apply(self, values: Floats) -> Floats: ...

    def invert(self, values: Floats) -> Floats: ...


@dataclass(frozen=True)
class Identity:
    label = "levels"
    power = 1.0

    def apply(self, values: Floats) -> Floats:
        return values

    def invert(self, values: Floats) -> Floats:
        return values


@dataclass(frozen=True)
class Log:
    label = "logs"
    power = 0.0

    def apply(self, values: Floats) -> Floats:
        """Values that are not positive map to minus infinity, below every quantile."""
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(values, 0))

    def invert(self, values: Floats) -> Floats:
        return np.exp(np.minimum(values, np.log(MAX_MAGNITUDE)))


@dataclass(frozen=True)
class BoxCox:
    """(y ** power - 1) / power, for 0 < power <= 1."""

    power: float

    @property
    def label(self) -> str:
        return f"a Box-Cox scale (λ = {self.power:.2f})"

    def apply(self, values: Floats) -> Floats:
        return np.expm1(self.power * LOG.apply(values)) / self.power

    def invert(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return LOG.invert(np.log1p(np.maximum(self.power * values, -1)) / self.power)


IDENTITY, LOG = Identity(), Log()
