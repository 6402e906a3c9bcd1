"""Open a CSV, TSV, Parquet or Excel file, and find its header."""

import csv
import gzip
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import polars as pl

from crossward.errors import InputError
from crossward.sources.tabular.limits import MAX_FILE_BYTES, MAX_ROWS, MAX_WORKBOOK_BYTES

SEPARATORS = ",\t;|"
HEADER_WITHIN = 50  # lines
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
BLANKS = ["", "NA", "N/A", "#N/A", "NULL", "NaN", "NaT", "<NA>", "\\N", "(null)", "-", "."]
OVERFLOW = "overflow"  # catches a cell beyond the last header


@dataclass(frozen=True)
class Sheet:
    """A file's cells. Columns are named by position, since a header may repeat or be blank."""

    name: str
    header: list[str]
    cells: pl.LazyFrame
    first_row: int = 1  # as an editor or a spreadsheet numbers it

    def place(self, row: int) -> str:
        """The file and row at which a person finds one of these rows."""
        return f"{self.name}, row {row}"


def folded(name: str) -> str:
    """A name without the differences that people do not see as differences."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return (
        "".join(letter for letter in plain if letter not in '_-"\ufeff\u200b')
        .replace(" ", "")
        .strip()
    )


def from_frame(frame: pl.DataFrame | pl.LazyFrame, name: str) -> Sheet:
    header = frame.lazy().collect_schema().names()
    return Sheet(name, header, frame.lazy().rename({c: str(i) for i, c in enumerate(header)}))


def open_sheet(
    path: Path, wanted: Sequence[str] = (), *, sheet: str | None = None, encoding: str = "utf-8"
) -> Sheet:
    """The table in a file, or in a folder of Parquet files. `wanted` names help find its header."""
    with readable(str(path)):
        files = sorted(path.rglob("[!.]*.parquet")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} is a folder with no Parquet files. Name one file in it.")
        size = sum(file.stat().st_size for file in files)
        _refuse_size(path, size, MAX_FILE_BYTES)
        suffix = files[0].suffix.lower()
        if suffix in WORKBOOKS:
            return _workbook(path, wanted, sheet)
        if suffix in (".parquet", ".pq"):
            opened = from_frame(pl.scan_parquet(files, glob=False), str(path))
        elif suffix == ".zip":
            raise InputError(f"{path} is a zip. Unpack it, and name the table inside.")
        else:
            opened = _text(path, wanted, encoding)
        could_be_long = suffix in (".parquet", ".pq", ".gz") or size > 4 * MAX_ROWS
        if could_be_long and opened.cells.select(pl.len()).collect().item() > MAX_ROWS:
            raise InputError(f"{path} has over {MAX_ROWS:,} rows, the limit. Split it by date.")
        return opened


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn a library's complaint about a file into a refusal."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check the path, and `data`.") from None
    except (OSError, EOFError, UnicodeError, csv.Error, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0][:100]
        if isinstance(error, UnicodeError) or "utf-8" in cause:
            raise _other_encoding(name) from None
        if "CSV malformed" in cause or "not properly escaped" in str(error):
            raise InputError(
                f'{name} has a stray quote mark ("). Remove it, or export with quoted fields.'
            ) from None
        raise InputError(f"{name} cannot be read ({cause}). Export it again.") from None


def _other_encoding(name: str) -> InputError:
    return InputError(
        f"{name} is not text in the expected encoding. Save it as CSV UTF-8, "
        "or set the site's `encoding`, such as cp1252 or utf-16."
    )


def _refuse_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path} holds {size / 1e9:,.1f} GB, over the limit of {limit / 1e9:g} GB. "
            "Export fewer columns, or use Parquet."
        )


def _likeness(cells: Sequence[str | None], wanted: Sequence[str]) -> tuple[int, int]:
    """How much a line looks like the header: the wanted names in it, then any words."""
    names = {folded(cell) for cell in cells if cell}
    return len(names & set(map(folded, wanted))), sum(name[:1].isalpha() for name in names)


def _text(path: Path, wanted: Sequence[str], encoding: str) -> Sheet:
    def opened() -> IO[Any]:
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        return opener(path, "rt", encoding=encoding)

    with opened() as file:
        lines = list(islice(iter(lambda: file.readline(100_000), ""), HEADER_WITHIN))
        old_mac = getattr(file, "newlines", None) == "\r"
    if not "".join(lines).strip():
        raise InputError(f"{path} is empty. Export it again, with its header.")
    if "\0" in lines[0]:
        raise _other_encoding(str(path))
    candidates = [
        (number, separator, next(csv.reader([line.lstrip("\ufeff")], delimiter=separator), []))
        for number, line in enumerate(lines)
        for separator in SEPARATORS
    ]
    number, separator, header = max(candidates, key=lambda found: _likeness(found[2], wanted))
    source: Path | bytes = path
    if encoding != "utf-8" or old_mac:
        with opened() as file:
            source = file.read().encode()
    cells = pl.scan_csv(
        source,
        has_header=False,
        separator=separator,
        skip_lines=number + 1,
        schema=dict.fromkeys([*map(str, range(len(header))), OVERFLOW], pl.String),
        null_values=["NA", "NULL"],
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        raise_if_empty=False,
        glob=False,
    )
    return Sheet(str(path), [name.strip() for name in header], cells, number + 2)


def _workbook(path: Path, wanted: Sequence[str], sheet: str | None) -> Sheet:
    import fastexcel

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as packed:
            _refuse_size(path, sum(part.file_size for part in packed.filelist), MAX_WORKBOOK_BYTES)
    try:
        book = fastexcel.read_excel(path)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{path} has no sheet {sheet!r}; it has {book.sheet_names}.")
        found = []
        for name in [sheet] if sheet else book.sheet_names:
            top = book.load_sheet(
                name, header_row=None, skip_rows=0, n_rows=HEADER_WITHIN, dtypes="string"
            )
            lines = list(enumerate(top.to_polars().rows()))
            if lines:
                number, header = max(lines, key=lambda line: _likeness(line[1], wanted))
                found.append((_likeness(header, wanted), name, number, header, top.total_height))
        if not found:
            raise InputError(f"{path} is empty. Export it again, with its header.")
        found.sort(key=lambda entry: entry[0], reverse=True)
        likeness, name, number, header, height = found[0]
        if len(found) > 1 and found[1][0][0] == likeness[0] > 0:
            raise InputError(
                f"{path}: the sheets {name!r} and {found[1][1]!r} both fit. Name one as `sheet`."
            )
        cells = pl.DataFrame(schema={str(place): pl.String for place in range(len(header))})
        if height > number + 1:
            cells = book.load_sheet(
                name, header_row=None, skip_rows=number + 1, schema_sample_rows=None
            ).to_polars()
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"{path} cannot be read ({cause}). Save it again as xlsx.") from None
    names = [(cell or "").strip() for cell in header]
    return Sheet(str(path), names, from_frame(cells, "").cells, number + 2)
