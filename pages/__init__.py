"""`_shell` runs first, then the script of one page. Pages only arrange widgets."""
