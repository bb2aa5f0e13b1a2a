"""Settings, analyses, caches and the job queue: the only layer with state."""
