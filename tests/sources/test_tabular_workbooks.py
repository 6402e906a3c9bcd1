"""A workbook reads as the CSV saved from it does, or is refused with its cause."""

import zipfile
from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter

from crossward.config.notation import Notation
from crossward.errors import InputError
from crossward.sources.tabular.cells import numbers
from crossward.sources.tabular.times import HOUR, times
from sources.sheets import column, opened, words

AT = datetime(2026, 3, 4, 8, 30)
FORMATS = {datetime: "yyyy-mm-dd hh:mm", date: "yyyy-mm-dd", time: "hh:mm", timedelta: "[h]:mm"}


def workbook(folder, **sheets):
    """Each sheet starts at B2. A tuple is a formula, with its stored value."""
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        formats = {kind: book.add_format({"num_format": form}) for kind, form in FORMATS.items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows, 1):
                for place, cell in enumerate(cells, 1):
                    if isinstance(cell, tuple):
                        sheet.write_formula(row, place, "=A1", None, *cell)
                    else:
                        sheet.write(row, place, cell, formats.get(type(cell)))
    return folder / "a.xlsx"


def onsets(folder, *cells, **notation):
    rows = [["id", "onset"], *([f"E{number}", cell] for number, cell in enumerate(cells))]
    return times(column(workbook(folder, Onsets=rows), "onset"), Notation(**notation))


@pytest.mark.parametrize("error", ["#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"])
@pytest.mark.parametrize("first", [AT, 12.5, None])
def test_an_error_is_not_a_blank(tmp_path, error, first):
    with pytest.raises(InputError, match=r"a.xlsx, row 4: onset is .*a spreadsheet's error"):
        onsets(tmp_path, first, (error,))
    assert onsets(tmp_path, first, (error,), missing=error).at[1] is None


def test_a_lookup_that_found_nothing_is_a_blank_as_in_a_csv(tmp_path):
    assert onsets(tmp_path, 2, ("#N/A",), "NULL").at.to_list() == [2 * HOUR, None, None]


@pytest.mark.parametrize("first", [AT, 12.5, None])
def test_a_formula_with_no_stored_value(tmp_path, first):
    with pytest.raises(InputError, match=r"row 4: onset .*saved without its value"):
        onsets(tmp_path, first, ("",))
    assert onsets(tmp_path, 1, (2,)).at.to_list() == [HOUR, 2 * HOUR]


def test_a_formula_whose_value_is_empty_text_is_a_blank(tmp_path):
    path = workbook(tmp_path, Onsets=[["id", "onset"], ["a", 1], ["b", ("erased",)]])
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as edited:
        for name in book.namelist():
            edited.writestr(name, book.read(name).replace(b"erased", b""))
    assert words(tmp_path / "b.xlsx", "onset") == ["1", None]


def test_a_fault_in_an_unused_column_does_no_harm(tmp_path):
    rows = [["id", "risk", "x", "y"], ["007", 1.23456789012e-7, ("#NAME?",), ("",)]]
    path = workbook(tmp_path, Scores=rows)
    assert words(path, "id") == ["007"]
    assert numbers(column(path, "risk"), Notation(decimal="comma"))[0] == 1.23456789012e-7


def test_times_with_no_date(tmp_path):
    with pytest.raises(InputError, match="a time of day"):
        onsets(tmp_path, time(8), time(9, 30))
    with pytest.raises(InputError, match=r"row 5: onset is '09:30:00', not a time"):
        onsets(tmp_path, AT, AT, time(9, 30))


def test_durations(tmp_path):
    found = onsets(tmp_path, timedelta(hours=2), None, timedelta(days=70, minutes=30))
    assert (found.kind, found.at.to_list()) == ("elapsed times", [2 * HOUR, None, 1680.5 * HOUR])


def test_dates_with_no_time(tmp_path):
    assert onsets(tmp_path, date(2026, 3, 4), None, date(2026, 3, 5)).whole_days
    assert not onsets(tmp_path, datetime(2026, 3, 4), AT).whole_days


def test_a_sheet_filled_to_the_last_row_of_an_xls(tmp_path):
    def ending_at(row):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "risk"])
            sheet.write_row(row - 1, 0, [1, 2])
        return tmp_path / "a.xlsx"

    assert opened(ending_at(65_535)).height == 65_534
    with pytest.raises(InputError, match=r"65,536.*cut short"):
        opened(ending_at(65_536))


@pytest.mark.parametrize("sheet", [None, "First"])
@pytest.mark.parametrize("onset", [AT, None])
def test_a_continuation_sheet(tmp_path, sheet, onset):
    first = [["id", "time", "onset"], ["E1", AT, AT], ["E2", AT, None]]
    with pytest.raises(InputError, match="'Second' has no header, and seems to continue 'First'"):
        opened(workbook(tmp_path, First=first, Second=[["E30", AT, onset]]), sheet=sheet)
    for other in (["Exported on", AT], ["ward", "beds_2026", "opened"]):
        assert opened(workbook(tmp_path, First=first, Second=[other]), sheet=sheet).height == 2
