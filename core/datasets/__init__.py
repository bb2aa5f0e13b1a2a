"""Data sets: built-in files, publishers' releases, local files and uploads. `catalog` is the entry point."""
