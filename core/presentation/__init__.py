"""Finished results as text, charts, HTML and exported documents. It computes no statistics."""
