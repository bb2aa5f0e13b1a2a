"""Simulated paths, and what is computed from them."""
