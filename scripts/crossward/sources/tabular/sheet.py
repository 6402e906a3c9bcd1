"""The cells of a table, whatever kind of file they came from."""

import csv
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from crossward.errors import InputError

HEADER_WITHIN = 50  # lines
BLANKS = ["", "NA", "N/A", "#N/A", "NULL", "NaN", "NaT", "<NA>", "\\N", "(null)", "-", "."]
OVERFLOW = "overflow"  # catches a cell beyond the last header
LAST_SPREADSHEET_ROWS = (2**16, 2**20)  # of .xls and of .xlsx


@dataclass(frozen=True)
class Sheet:
    """A file's cells. Columns are named by position, since a header may repeat or be blank."""

    name: str
    header: list[str]
    cells: pl.LazyFrame
    first_row: int = 1  # as an editor or a spreadsheet numbers it
    height: int = 0  # its rows, where it was opened from a file
    parts: tuple["Sheet", ...] = ()  # a folder's files, whose rows follow one another

    def place(self, row: int) -> str:
        """The file and row at which a person finds one of these rows."""
        index = row - self.first_row
        for part in self.parts:
            if index < part.height:
                return part.place(part.first_row + index)
            index -= part.height
        return f"{self.name}, row {row}"


def from_frame(frame: pl.DataFrame | pl.LazyFrame, name: str) -> Sheet:
    header = frame.lazy().collect_schema().names()
    return Sheet(name, header, frame.lazy().rename({c: str(i) for i, c in enumerate(header)}))


def folded(name: str) -> str:
    """A name without the differences that people do not see as differences."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return (
        "".join(letter for letter in plain if letter not in '_-"\ufeff\u200b')
        .replace(" ", "")
        .strip()
    )


def likeness(cells: Sequence[str | None], wanted: Sequence[str]) -> tuple[int, int]:
    """How much a line looks like the header: the wanted names in it, then any words."""
    names = {folded(cell) for cell in cells if cell}
    return len(names & set(map(folded, wanted))), sum(name[:1].isalpha() for name in names)


def as_text(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """A whole number is spelled the same whatever type holds it."""
    words = cells.cast(pl.String)
    if dtype.is_decimal():
        return words.str.replace(r"\.0*$|(\.\d*[1-9])0+$", "${1}")
    return words.str.strip_suffix(".0") if dtype.is_float() else words


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn a library's complaint about a file into a refusal."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check the path, and `data`.") from None
    except EOFError:
        raise InputError(f"{name} was cut short. Copy or export it again.") from None
    except (OSError, UnicodeError, csv.Error, zlib.error, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0][:100]
        if isinstance(error, UnicodeError) or "utf-8" in cause:
            raise other_encoding(name) from None
        if "CSV malformed" in cause or "not properly escaped" in str(error):
            raise InputError(
                f'{name} has a stray quote mark ("). Remove it, or export with quoted fields.'
            ) from None
        raise InputError(f"{name} cannot be read ({cause}). Export it again.") from None


def other_encoding(name: str) -> InputError:
    return InputError(
        f"{name} is not text in the expected encoding. Save it as CSV UTF-8, "
        "or set the site's `encoding`, such as cp1252 or utf-16."
    )


def refuse_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path} holds {size / 1e9:,.1f} GB, over the limit of {limit / 1e9:g} GB. "
            "Export fewer columns, or use Parquet."
        )


def refuse_full(name: str, last_row: int) -> None:
    if last_row in LAST_SPREADSHEET_ROWS:
        raise InputError(
            f"{name} ends at row {last_row:,}, a spreadsheet's last, so it was probably cut short. "
            "Export it straight to CSV or Parquet. If it is whole, add an empty line above it."
        )
