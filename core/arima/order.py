"""The specification of an ARIMA model: its orders, its seasonal period and whether it has a constant."""

from typing import NamedTuple

from ..base.errors import LogcastError

MAX_ORDERS = {"p": 24, "d": 3, "q": 24, "P": 4, "D": 2, "Q": 4}


class Order(NamedTuple):
    """φ(B) Φ(Bᵐ) (w − μ) = θ(B) Θ(Bᵐ) e, where w = (1 − B)ᵈ (1 − Bᵐ)ᴰ y and m is the period.

    Coefficients are always listed as AR, MA, seasonal AR, seasonal MA, constant, with R's signs:
    φ(B) = 1 − φ₁B − … and θ(B) = 1 + θ₁B + ….
    """

    p: int
    d: int
    q: int
    P: int = 0
    D: int = 0
    Q: int = 0
    period: int = 1
    constant: bool = False

    @property
    def arma_term_count(self) -> int:
        return self.p + self.q + self.P + self.Q

    @property
    def parameter_count(self) -> int:
        """The number of estimated coefficients, excluding regressors and the innovation variance."""
        return self.arma_term_count + self.constant

    @property
    def constant_name(self) -> str:
        return "drift" if self.d + self.D else "mean"

    @property
    def coefficient_names(self) -> list[str]:
        counts = {"ar": self.p, "ma": self.q, "sar": self.P, "sma": self.Q}
        names = [f"{prefix}{lag + 1}" for prefix, count in counts.items() for lag in range(count)]
        return [*names, self.constant_name] if self.constant else names

    @property
    def is_seasonal(self) -> bool:
        return self.P + self.D + self.Q > 0

    def validate(self, length: int) -> None:
        """Raise `LogcastError` if the order is out of range or undefined for a series of `length` periods."""
        for name, maximum in MAX_ORDERS.items():
            if not 0 <= (value := getattr(self, name)) <= maximum:
                raise LogcastError(f"Invalid order: {name} must be from 0 to {maximum}, not {value}.")
        if self.is_seasonal and self.period < 2:
            raise LogcastError("Seasonal terms and differences need a seasonal period of at least 2.")
        if self.constant and self.d + self.D > 1:
            raise LogcastError(f"A model with d + D = {self.d + self.D} can have neither a mean nor a drift.")
        max_lag = self.d + self.period * (self.D + max(self.P, self.Q))
        if max_lag >= length:
            raise LogcastError(f"{self} uses lag {max_lag}, but the series has only {length} periods.")

    def __str__(self) -> str:
        seasonal = f"({self.P},{self.D},{self.Q})[{self.period}]" if self.is_seasonal else ""
        constant = f" with {self.constant_name}" if self.constant else ""
        return f"ARIMA({self.p},{self.d},{self.q}){seasonal}{constant}"
