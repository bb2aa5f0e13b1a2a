"""One module per model, the wrappers that combine and calibrate them, and the registry."""
