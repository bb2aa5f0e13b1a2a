"""The default forecast: the local ensemble and a pooled regression, combined by their backtest errors."""

from .model import Blend, build_forecaster

__all__ = ["Blend", "build_forecaster"]
