"""One sheet of a workbook, read as the CSV saved from it would be."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import polars as pl

from crossward.errors import InputError
from crossward.sources.tabular.limits import MAX_WORKBOOK_BYTES
from crossward.sources.tabular.sheet import (
    BLANKS,
    HEADER_WITHIN,
    Sheet,
    likeness,
    refuse_full,
    refuse_size,
)

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
ERRORS = {  # by the library's name for each
    "Div0": "#DIV/0!",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
    "Value": "#VALUE!",
}
OTHER_ERROR = "#ERROR!"
UNCALCULATED = "#FORMULA!"  # stands in for a formula that was saved without its value
FAULTS = [*ERRORS.values(), OTHER_ERROR, UNCALCULATED, "#SPILL!", "#CALC!"]
STAMP = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
DAY_ZERO = r"^(1899-12-3\d|1904-01-01) "  # the date that a time of day is given


@dataclass(frozen=True)
class _Page:
    """A whole sheet as text, from its first row."""

    name: str
    cells: pl.DataFrame
    letters: list[int]  # each column's place in the sheet
    above: int  # the header's row number
    fit: tuple[int, int]


def open_workbook(path: Path, wanted: Sequence[str], sheet: str | None) -> Sheet:
    import fastexcel

    path.stat()  # a missing file is refused as any other is
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                size = sum(part.file_size for part in packed.filelist)
            refuse_size(path, size, MAX_WORKBOOK_BYTES)
        book = fastexcel.read_excel(path)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{path} has no sheet {sheet!r}; it has {book.sheet_names}.")
        names = book.sheet_names[book.sheet_names.index(sheet) :][:2] if sheet else book.sheet_names
        pages = [page for name in names if (page := _page(book, name, wanted))]
        page = _chosen(path, [page for page in pages if sheet in (None, page.name)])
        for other in pages:
            _refuse_continuation(path, page, other)
        refuse_full(f"{path}, sheet {page.name!r},", page.cells.height)
        cells = _body(book, page, list(_uncalculated(path, page.name)))
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        ElementTree.ParseError,
        KeyError,
    ) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"{path} cannot be read ({cause}). Save it again as xlsx.") from None
    header = [(cell or "").strip() for cell in page.cells.row(page.above - 1)]
    return Sheet(str(path), header, cells.lazy(), page.above + 1, cells.height)


def _page(book: Any, name: str, wanted: Sequence[str]) -> _Page | None:
    loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not loaded.height or not loaded.width:
        return None
    batch, errors = loaded.to_arrow_with_errors()
    columns = [pl.Series(str(place), values) for place, values in enumerate(batch.columns)]
    faults: dict[tuple[int, str], list[int]] = {}
    for error in errors.errors if errors else ():
        kind = re.search(r"Error\((\w+)\)", error.detail)
        if not kind or kind[1] != "NA":  # a lookup that found nothing, which is a blank
            row, place = error.offset_position
            shown = ERRORS.get(kind[1] if kind else "", OTHER_ERROR)
            faults.setdefault((place, shown), []).append(row)
    for (place, shown), rows in faults.items():
        columns[place].scatter(rows, shown)
    cells = pl.DataFrame(columns)
    fits = [likeness(line, wanted) for line in cells.head(HEADER_WITHIN).rows()]
    letters = [column.absolute_index for column in loaded.selected_columns]
    return _Page(name, cells, letters, fits.index(max(fits)) + 1, max(fits))


def _chosen(path: Path, pages: list[_Page]) -> _Page:
    if not pages:
        raise InputError(f"{path} is empty. Export it again, with its header.")
    best, *others = sorted(pages, key=lambda page: page.fit, reverse=True)
    if others and others[0].fit[0] == best.fit[0] > 0:
        raise InputError(
            f"{path}: the sheets {best.name!r} and {others[0].name!r} both fit. Name one as "
            "`sheet`. To read both, save each as a file in one folder, and name the folder."
        )
    return best


def _refuse_continuation(path: Path, page: _Page, other: _Page) -> None:
    """Another sheet starts with a row like this one's rows, where its header should be."""

    def shape(cell: str) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"-?\d[\d.]*", "9", cell))

    first = next((row for row in other.cells.head(HEADER_WITHIN).rows() if any(row)), ())
    if other is page or len(first) > page.cells.width:
        return
    body = page.cells.slice(page.above).tail(1000)
    alike = [
        shape(cell) in set(map(shape, column.drop_nulls()))
        for cell, column in zip(first, body, strict=False)
        if cell and re.search(r"\d", cell) and column.count()
    ]
    if sum(alike) >= 2 or (alike == [True] and sum(map(bool, first)) == page.cells.width):
        raise InputError(
            f"{path}: the sheet {other.name!r} has no header, and seems to continue "
            f"{page.name!r}. Put all the rows on one sheet, or export them to CSV."
        )


def _body(book: Any, page: _Page, uncalculated: list[tuple[int, int]]) -> pl.DataFrame:
    """The rows under the header. As text, numbers lose digits and durations look like dates."""
    columns = dict(zip(page.letters, page.cells.slice(page.above), strict=True))
    numeric, durations = [], []
    for letter, values in columns.items():
        filled = values.filter(~values.is_in(BLANKS))
        stamps = filled.filter(filled.str.contains(STAMP))
        if len(filled) and not filled.cast(pl.Float64, strict=False).has_nulls():
            numeric.append(letter)
        elif len(stamps) and stamps.str.ends_with(" 00:00:00").all():
            columns[letter] = values.str.replace(DAY_ZERO, "").str.strip_suffix(" 00:00:00")
        elif len(filled) and filled.str.contains(r"^(1899|190\d)-\d\d-\d\d ").all():
            durations.append(letter)
        elif len(stamps):
            columns[letter] = values.str.replace(DAY_ZERO, "")

    def reloaded(letters: list[int], **options: Any) -> Iterator[tuple[int, pl.Series]]:
        if letters:
            options |= {"header_row": None, "skip_rows": page.above, "use_columns": letters}
            loaded = book.load_sheet(page.name, **options).to_polars()
            for letter, values in zip(letters, loaded, strict=True):
                yield letter, values.alias(columns[letter].name)

    for letter, values in reloaded(numeric, schema_sample_rows=None):
        columns[letter] = values if values.dtype.is_numeric() else columns[letter]
    for letter, values in reloaded(durations, dtypes="duration"):
        columns[letter] = _on_a_clock(values)
    return _marked(columns, [(row - page.above, letter) for row, letter in uncalculated])


def _on_a_clock(durations: pl.Series) -> pl.Series:
    seconds = (pl.lit(durations).dt.total_milliseconds() / 1000).round().cast(pl.Int64)
    parts = (seconds // 3600, seconds // 60 % 60, seconds % 60)
    shown = pl.concat_str([part.cast(pl.String).str.zfill(2) for part in parts], separator=":")
    return pl.select(shown.alias(durations.name)).to_series()


def _marked(columns: dict[int, pl.Series], uncalculated: list[tuple[int, int]]) -> pl.DataFrame:
    inside = [(row, letter) for row, letter in uncalculated if row >= 0 and letter in columns]
    height = max([row + 1 for row, _ in inside] + [len(values) for values in columns.values()])
    for letter, values in columns.items():
        values = values if values.count() else pl.Series(values.name)
        values = values.extend_constant(None, height - len(values))
        rows = [row for row, found in inside if found == letter]
        columns[letter] = values.cast(pl.String).scatter(rows, UNCALCULATED) if rows else values
    return pl.DataFrame(list(columns.values()))


def _uncalculated(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    """The row and column, from 0, of each formula with no value. The library reads it as blank."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return
    with zipfile.ZipFile(path) as packed:
        part = _part(packed, sheet)
        with packed.open(part) as xml:
            chunks = iter(lambda: xml.read(2**24), b"")
            if not any(re.search(rb"[</:]f[ >]", chunk) for chunk in chunks):
                return
        row = 0
        for _, element in ElementTree.iterparse(packed.open(part)):
            if element.tag.endswith("}row"):
                row, letter = int(element.get("r", row + 1)), 0
                for cell in element:
                    letter = _column_number(cell.get("r", "")) or letter + 1
                    value = cell.findtext("{*}v")
                    empty_text = value == "" and cell.get("t") == "str"
                    if cell.find("{*}f") is not None and not value and not empty_text:
                        yield row - 1, letter - 1
                element.clear()


def _part(packed: zipfile.ZipFile, sheet: str) -> str:
    """The file inside the workbook that holds a sheet."""
    book = ElementTree.fromstring(packed.read("xl/workbook.xml"))
    links = ElementTree.fromstring(packed.read("xl/_rels/workbook.xml.rels"))
    entry = next(found for found in book.iterfind(".//{*}sheet") if found.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(found.attrib["Target"] for found in links if found.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column_number(reference: str) -> int:
    letters = reference.rstrip("0123456789")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
