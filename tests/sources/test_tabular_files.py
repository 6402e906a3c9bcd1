"""A file as people save it reads as the clean one does, or is refused with its cause."""

import gzip
import io
from datetime import datetime

import polars as pl
import pytest
import xlsxwriter

from crossward.config.inputs import Columns, Outcome
from crossward.errors import InputError
from crossward.sources.tabular import files
from sources.exports import assert_same, counted, read, read_frame, read_text, scores_by_hour, write

CLEAN = """admission,time,risk,onset,ward
00123,2026-03-14 08:00,0.25,2026-03-14 10:30,Médecine
00123,2026-03-14 09:00,1250.5,2026-03-14 10:30,Médecine
123,2026-03-04 13:00,0.5,,SICU
123,2026-03-04 15:00,,,SICU
"""
HEADER, *LINES = CLEAN.splitlines()
COLUMNS = {"unit": "ward"}
SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1250.5", '"1,250.5"'),
    "european thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "header case": CLEAN.replace(HEADER, " Admission ,TIME,Risk,On Set,WARD"),
    "padding": CLEAN.replace(",", " , "),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": 'Risk export, by "admission\nsep=,\n\n' + CLEAN,
    "reversed": "\n".join([HEADER, *reversed(LINES)]),
    "header again": "\n".join([HEADER, *LINES[:2], HEADER, *LINES[2:]]),
    "trailing separators": "\n".join([HEADER, *(line + "," for line in LINES)]),
    "nulls": CLEAN.replace(",,,", ",N/A,NULL,"),
    "total": CLEAN + "Total,,1251.25,,\n",
}


@pytest.fixture
def clean(tmp_path):
    return read_text(tmp_path, CLEAN, columns=COLUMNS)


def typed():
    return pl.read_csv(
        io.StringIO(CLEAN), try_parse_dates=True, schema_overrides={"admission": pl.String}
    )


def test_the_clean_file_keeps_ids_as_text(clean):
    assert clean.admissions.select("id", "onset", "unit", "admitted").rows() == [
        ("00123", 2.5, "Médecine", datetime(2026, 3, 14, 8)),
        ("123", None, "SICU", datetime(2026, 3, 4, 13)),
    ]
    assert clean.hours.rows() == [
        (0, 0, 0.25),
        (0, 1, 1250.5),
        (0, 2, None),
        (1, 0, 0.5),
        (1, 1, None),
        (1, 2, None),
    ]


@pytest.mark.parametrize("way", SAVED)
def test_text_saved_another_way(tmp_path, clean, way):
    (tmp_path / "saved.csv").write_bytes(SAVED[way].encode())
    assert_same(read(tmp_path, "saved.csv", columns=COLUMNS), clean)


def test_parquet_gzip_and_frames(tmp_path, clean):
    typed().write_parquet(tmp_path / "a[1].parquet")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    for name in ("a[1].parquet", "a.csv.gz"):
        assert_same(read(tmp_path, name, columns=COLUMNS), clean)
    frame = typed().cast({"ward": pl.Categorical})
    assert_same(read_frame(frame, Columns(**COLUMNS), Outcome(), name="n", scores=["risk"]), clean)


def test_workbooks(tmp_path, clean):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Exported for the committee")
        typed().write_excel(book, "March", position="B3")
    assert_same(read(tmp_path, "a.xlsx", columns=COLUMNS), clean)
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        typed().head(1).write_excel(book, "February")
        typed().write_excel(book, "March")
    with pytest.raises(InputError, match="Name one as `sheet`"):
        read(tmp_path, "b.xlsx")
    assert_same(read(tmp_path, "b.xlsx", sheet="March", columns=COLUMNS), clean)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_declared(tmp_path, clean, encoding):
    (tmp_path / "a.csv").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(InputError, match="`encoding`"):
        read(tmp_path, "a.csv", columns=COLUMNS)
    assert_same(read(tmp_path, "a.csv", columns=COLUMNS, encoding=encoding), clean)


def test_a_number_that_reads_two_ways(tmp_path):
    content = 'admission,time,risk,onset\na,1,"1,234",\n'
    with pytest.raises(InputError, match=r"row 2: risk is '1,234'.*`decimal`"):
        read_text(tmp_path, content)
    assert scores_by_hour(read_text(tmp_path, content, decimal="comma")) == {1: 1.234}
    assert scores_by_hour(read_text(tmp_path, content, decimal="point")) == {1: 1234}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no row with both"),
        (CLEAN.replace("risk", "risks"), "No column 'risk' in .*Did you mean 'risks'"),
        (CLEAN.replace("onset", "x"), "No column 'onset'"),
        (CLEAN.replace("ward", "risk"), "several columns named 'risk'"),
        (CLEAN.replace("0.5,,", "high,,"), "row 4: risk is 'high', not a number"),
        (CLEAN.replace("0.25", "25%"), "row 2: risk is '25%'"),
        (CLEAN.replace("0.25", "inf"), "not a finite number"),
        (CLEAN.replace("0.25", "0,25"), "row 2 has more cells"),
        (CLEAN.replace("SICU", 'bed 5" wide', 1), "stray quote"),
        (CLEAN.replace("00123", "1.23E+11"), "spreadsheet has rounded"),
    ],
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_text(tmp_path, content)
    assert "scores.csv" in str(refusal.value)


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.csv.gz", "a.zip"])
def test_missing_and_damaged_files(tmp_path, name):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path, name)
    with pytest.raises(InputError, match=name):
        read(tmp_path, write(tmp_path, name, CLEAN))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_FILE_BYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(files, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read_text(tmp_path, CLEAN)


def test_rows_without_an_id_or_a_time_are_counted(tmp_path):
    data = read_text(tmp_path, CLEAN + ",2026-03-04 13:00,1,,\n9,,1,,\n\n")
    assert counted(data, "no admission id") == counted(data, "rows with no time") == (0, 1)
    assert counted(data, "rows of scores") == (0, 6)


def test_a_file_cut_short_by_a_spreadsheet(tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + f"\n{LINES[2]}" * (2**20 - 1))
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path, "a.csv")
