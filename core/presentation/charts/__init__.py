"""A function a figure. Charts draw what they are given and compute no statistics."""
