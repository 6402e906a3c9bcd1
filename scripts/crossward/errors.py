"""The one error that users see without a traceback."""


class InputError(Exception):
    """Bad config or data. The message names the file, the column or row, and the fix."""
