import zipfile

import polars as pl
import pytest

from crossward.errors import InputError
from crossward.sources import archive

COLUMNS = {"HR": pl.Float32, "Age": pl.Float64}
FIRST, SECOND = b"HR|Age\n80|61.5\nNaN|61.5\n", b"HR|Age\n95|70\n"
EXPECTED = [("p1", 80, 61.5), ("p1", None, 61.5), ("p2", 95, 70)]


def as_folder(parent, files):
    for name, content in files.items():
        file = parent / "site" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return parent / "site"


def as_zip(parent, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(parent / "site.zip", "w", compression) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return parent / "site.zip"


@pytest.fixture(params=[as_folder, as_zip])
def save(request, tmp_path):
    return lambda files: request.param(tmp_path, files)


@pytest.mark.parametrize(
    "first",
    [
        FIRST,
        FIRST.replace(b"\n", b"\r\n"),
        FIRST.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + FIRST,
        FIRST.rstrip(),
        b"\n" + FIRST.replace(b"\n", b"\n\n\n"),
        b"Age|HR\n61.5|80\n61.5|NaN\n",
        b" hr |AGE\n80|61.5\nnan|61.5\n",
        b'"HR"|"Age"\n80|61.5\nNA|61.5\n',
        b'"HR"|"Age"\n"80"|"61.5"\n""|"61.5"\n',
        b"HR | Age\n80 | 61.5\n NA | 61.5 \n",
        b"HR|Age\n8e1|61.50\n|61.5\n",
        b"Note|HR|Age\ncaf\xe9|80|61.5\n|NaN|61.5\n",
    ],
)
def test_files_as_people_save_them_read_alike(save, first):
    table = archive.read(save({"p2.psv": SECOND, "p1.psv": first}), COLUMNS)
    assert table.rows() == EXPECTED
    assert table.schema == {"id": pl.String, **COLUMNS}


def test_other_files_are_passed_over(save):
    junk = ["__MACOSX/a/p1.psv", "a/._p1.psv", ".ipynb_checkpoints/p1.psv", "a/index.html"]
    files = {"a/p1.psv": FIRST, "a/p2.PSV": SECOND, **dict.fromkeys(junk, b"\0\5")}
    assert archive.read(save(files), COLUMNS).rows() == EXPECTED


def test_a_subfolder_is_found_at_any_depth(save):
    path = save(
        {"x/setA/training/p1.psv": FIRST, "setA/p2.psv": SECOND, "x/setAB/p3.psv": SECOND},
    )
    assert archive.read(path, COLUMNS, "setA").rows() == EXPECTED
    with pytest.raises(InputError, match=r"no \.psv files in a folder named setC"):
        archive.read(path, COLUMNS, "setC")


def test_rows_keep_their_file_across_batches(save, monkeypatch):
    monkeypatch.setattr(archive, "FILES_PER_PARSE", 3)
    files = {f"p{n}.psv": b"HR|Age\n" + b"%d|1\n" % n * n for n in range(9, 0, -1)}
    expected = [(f"p{n}", n, 1) for n in range(1, 10) for _ in range(n)]
    assert archive.read(save(files), COLUMNS).rows() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no rows"),
        (b"HR|Age\r\n", "has no rows"),
        (b"HR,Age\n95,70\n", "has no column named HR"),
        (b"95|70\n96|70\n", "has no column named HR"),
        (b"HR|HR|Age\n95|95|70\n", "has more than one column named HR"),
        (b"HR|Age\n95|70\n9", "row 2 has 1 values for 2 columns"),
        (b"HR|Age\n95|70|1\n", "row 1 has 3 values for 2 columns"),
        (b"HR|Age\n95|70\n95|70|1\n95\n", "row 2 has 3 values for 2 columns"),
        (b"HR|Age\n95|70\n95,5|70\n", "row 2: HR is '95,5'"),
        (b"HR|Age\n9 5|70\n", "row 1: HR is '9 5'"),
    ],
)
def test_a_bad_file_is_named(save, content, message):
    with pytest.raises(InputError, match=rf"p2\.psv,? {message}"):
        archive.read(save({"p1.psv": FIRST, "p2.psv": content, "p3.psv": SECOND}), COLUMNS)


def test_two_files_for_one_admission_are_refused(save):
    with pytest.raises(InputError, match=r"a/p1\.psv and b/p1\.psv"):
        archive.read(save({"b/p1.psv": FIRST, "a/p1.psv": FIRST}), COLUMNS)


def test_the_size_limit_is_checked_before_anything_is_parsed(save, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 999)
    with pytest.raises(InputError, match="over the limit"):
        archive.read(save({"p0.psv": b"", "p1.psv": b"x" * 1000}), COLUMNS)


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(InputError, match="absent: No such file"):
        archive.read(tmp_path / "absent", COLUMNS)


def test_a_truncated_zip_is_refused(tmp_path):
    path = as_zip(tmp_path, {"p1.psv": FIRST})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"site\.zip is not a whole zip"):
        archive.read(path, COLUMNS)


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_damaged_byte_in_a_zip_never_changes_a_value(tmp_path, compression):
    path = as_zip(tmp_path, {"p1.psv": FIRST, "p2.psv": SECOND}, compression)
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x81]) + whole[place + 1 :])
        try:
            rows = archive.read(path, COLUMNS).rows()
        except InputError as error:
            assert "site.zip" in str(error)
            refused += 1
        else:
            # A zip's index has no checksum, so damage there can hide a whole file.
            in_index = place >= whole.index(b"PK\1\2")
            assert rows == EXPECTED or (in_index and rows in (EXPECTED[:2], EXPECTED[2:]))
    assert refused > len(SECOND)
