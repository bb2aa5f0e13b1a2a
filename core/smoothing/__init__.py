"""Exponential smoothing on arrays, compiled with Numba."""
