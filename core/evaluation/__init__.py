"""Cutoffs, the backtest and its metrics, written against the forecaster protocol."""
