"""The largest input. docs/inputs.md states each."""

MAX_FILE_BYTES = 20 * 10**9
MAX_WORKBOOK_BYTES = 2 * 10**9  # unpacked
MAX_ROWS = 100_000_000
MAX_HOURS = 50_000_000
MAX_STAY_DAYS = 1000
MAX_GAP_DAYS = 180  # well under a year, so that a mistyped year is always caught
MAX_LEVELS = 500  # of a unit, sex or subgroup
