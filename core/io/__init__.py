"""File input and CSV output."""
