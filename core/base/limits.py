"""Limits on input and computation. Exceeding one raises an error that names it."""

MIN_OBSERVATIONS = 8
MAX_OBSERVATIONS = 100_000
MAX_SERIES = 5_000
MAX_FILE_BYTES = 50_000_000
MAX_HORIZON = 400
MAX_PATHS = 100_000
MAX_PERIOD = 53
MAX_LAGS = 400
MAX_COMPARED = 6
MAX_PATH_STEPS = 2_000_000  # paths times horizon
MAX_BACKTEST_ROWS = 10_000_000
MAX_CELLS = 25_000_000  # in a file: rows times columns, blank cells included
MAX_SHEET_CELLS = 10_000_000
MAX_UNPACKED_BYTES = 400_000_000  # of a workbook
MAX_WORKBOOK_MEMORY_BYTES = 850_000_000  # of the process that parses a workbook
MAX_RAGGED_ROWS = 500_000  # rows with an unusual number of cells are split in Python
MAX_TABLES = 200  # in a sheet
MAX_TOTAL_PERIODS = 20_000_000  # over all series, missing values included
MAX_SERIES_MEASURES = 100_000  # series times measures
