"""Where a text file's rows start and end, and whether it was cut."""

import gzip
import random

import pytest

from crossward.errors import InputError
from sources.sheets import opened, words

HEADER = ["id", "risk", "time", "onset"]


def export(count=40):
    draw = random.Random(0)
    return [
        [f"E{row // 4:05}", f"{draw.random():.3f}", f"2026-03-04 {row % 24:02}:00:00", onset]
        for row in range(count)
        for onset in ["2026-03-05 07:30:00" if row // 4 % 2 else ""]
    ]


def saved(folder, content, name="a.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def lines(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 2, 1), (2, 3, 1, 0)])
@pytest.mark.parametrize("count", [40, 8000])
def test_a_cut_anywhere_in_the_last_row_is_refused(tmp_path, order, count):
    rows = [[row[place] for place in order] for row in [HEADER, *export(count)]]
    before, last = lines(rows[:-1]), ",".join(rows[-1])
    for kept in range(1, len(last), 1 if count < 100 else 7):
        if last[:kept].endswith(":00,") and order[-1] == 3:
            continue  # a whole row with no onset looks the same
        with pytest.raises(InputError, match=r"a.csv stops in the middle of a row"):
            opened(saved(tmp_path, before + last[:kept]))
    assert opened(saved(tmp_path, before + last)).height == count


def test_other_cuts(tmp_path):
    whole = lines([HEADER, *export()])
    quoted = lines([f'"{cell}"' for cell in row] for row in [HEADER, *export()])
    for name, content in [
        ("a.csv", whole[:-25] + "\n"),
        ("a.csv", whole[:-5] + "\0" * 100),
        ("a.csv", quoted[:-2]),
        ("a.csv.gz", gzip.compress(whole.encode())[:-30]),
        ("a.csv.gz", gzip.compress(whole.encode())[:-4]),
        ("a.csv.gz", gzip.compress(whole[:-4].encode())),
    ]:
        with pytest.raises(InputError, match="cut short"):
            opened(saved(tmp_path, content, name))


@pytest.mark.parametrize("count", [36, 40])
@pytest.mark.parametrize("ending", ["", "\n", "\r\n", "\n\n", "\n\x1a"])
@pytest.mark.parametrize("ragged", [False, True])
def test_whole_files_are_read(tmp_path, count, ending, ragged):
    content = lines([HEADER, *export(count)])
    content = content.replace(",\n", "\n") if ragged else content
    path = saved(tmp_path, content.rstrip("\n") + ending)
    assert words(path, "onset") == [row[3] or None for row in export(count)]


def test_no_ending_loses_a_row(tmp_path):
    draw = random.Random(0)
    for _ in range(150):
        rows, newline = export(draw.choice([1, 5, 60])), draw.choice(["\n", "\r\n", "\r\r\n", "\r"])
        after = draw.choices(
            ["\n", "\r", "\r\n", "\n,,,", "\n ", "\n(5 rows)"], k=draw.randrange(4)
        )
        content = lines([HEADER, *rows]).rstrip("\n").replace("\n", newline) + "".join(after)
        found = words(saved(tmp_path, content), "time")
        assert list(filter(None, found)) == [row[2] for row in rows], repr(content[-60:])


@pytest.mark.parametrize("remark", ["Total,12", "Printed on 4 March", "\nEnd of report\n"])
def test_a_remark_is_not_a_cut(tmp_path, remark):
    assert words(saved(tmp_path, lines([HEADER, *export()]) + remark), "id")[39] == "E00009"


@pytest.mark.parametrize(
    ("separator", "rule", "footer"),
    [
        (",", "--,----,----,-----", "\n(40 rows affected)\n"),
        ("\t", "--\t----\t----\t-----", "\r\n(40 row(s) affected)\r\n\r\nCompletion time: 10:00"),
        (" | ", "---+------+------+------", "(40 rows)\n\n"),
        (";", "== ==== ==== =====", "\n40 rows selected.\n"),
    ],
)
def test_what_a_database_client_prints(tmp_path, separator, rule, footer):
    path = saved(
        tmp_path, f"{lines([HEADER], separator)}{rule}\n{lines(export(), separator)}{footer}"
    )
    assert words(path, "id") == [row[0] for row in export()]
    assert opened(path).first_row == 3


@pytest.mark.parametrize(("separator", "quote"), [("\t", ""), (",", ""), (",", '"'), (" ", '"')])
def test_row_names_from_r(tmp_path, separator, quote):
    rows = [HEADER, *([str(3 * number), *row] for number, row in enumerate(export(), 1))]
    path = saved(tmp_path, lines(([quote + c + quote for c in row] for row in rows), separator))
    assert words(path, "id") == [row[0] for row in export()]


@pytest.mark.parametrize("rows", ["1,12,5\n2,30,25\n3,1,5\n", "1,12,\n2,30,\n3,1,\n"])
def test_other_long_rows_are_not_taken_for_row_names(tmp_path, rows):
    assert words(saved(tmp_path, f"id,onset\n{rows}"), "id") == ["1", "2", "3"]
