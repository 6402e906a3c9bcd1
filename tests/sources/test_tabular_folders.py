"""A folder of files reads as one table."""

from datetime import UTC, datetime
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

from crossward.config.notation import Notation
from crossward.errors import InputError
from crossward.sources.tabular.cells import numbers, text
from crossward.sources.tabular.times import HOUR, times
from sources.exports import read
from sources.sheets import column, opened, words


def shard(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_a_dataset_reads_as_pyarrow_reads_it(tmp_path):
    shard(tmp_path / "hospital=A/year=y1/part-0.parquet", id=[1, 2], risk=[0.5, None])
    shard(tmp_path / "hospital=St%20B/year=y1/part-0.pq", id=[1], risk=[0.25])
    shard(tmp_path / "hospital=__HIVE_DEFAULT_PARTITION__/year=y2/000000_0", id=[3], risk=[1.5])
    shard(tmp_path / "_temporary/0/part-0.parquet", id=[9], risk=[9.5])
    shard(tmp_path / ".trash/part-0.parquet", id=[9], risk=[9.5])
    (tmp_path / "_SUCCESS").touch()
    theirs = pyarrow.dataset.dataset(tmp_path, partitioning="hive").to_table()
    sheet = opened(tmp_path)
    assert sheet.header == theirs.column_names
    assert set(sheet.cells.collect().rows()) == set(pl.DataFrame(theirs).rows())
    assert sheet.height == 4


def test_equal_ids_of_two_hospitals_do_not_merge(tmp_path):
    for key in ("hospital", "month"):
        for value, time in (("A", 1), ("B", 2)):
            path = tmp_path / key / f"{key}={value}" / "0.parquet"
            shard(path, admission=[7], time=[time], risk=[0.5], onset=[None])
    with pytest.raises(InputError, match="same admission under more than one hospital"):
        read(tmp_path, "hospital")
    assert read(tmp_path, "hospital", where={"hospital": "B"}).hours["score:risk"].count() == 1
    both = read(tmp_path, "hospital", columns={"admission": ["hospital", "admission"]})
    assert (both.admissions.height, read(tmp_path, "month").admissions.height) == (2, 1)


def test_shards_may_differ_in_types_and_add_columns(tmp_path):
    at = datetime(2026, 3, 4, 8, tzinfo=UTC)
    shard(tmp_path / "0.parquet", id=pa.array([1], pa.int32()), time=[at], risk=[None])
    shard(tmp_path / "1.parquet", risk=[2], id=[2**40], time=[at], note=["x"])
    nanoseconds = pa.array([at], pa.timestamp("ns", "Europe/Paris"))
    shard(tmp_path / "2.parquet", id=[Decimal("30.000")], time=nanoseconds, risk=[0.5])
    assert words(tmp_path, "id") == ["1", str(2**40), "30"]
    assert words(tmp_path, "note") == [None, "x", None]
    assert numbers(column(tmp_path, "risk"), Notation()).to_list() == [None, 2, 0.5]
    assert set(times(column(tmp_path, "time"), Notation()).at) == {at.timestamp() * 10**6}


def test_a_shard_without_a_zone_is_not_taken_for_utc(tmp_path):
    shard(tmp_path / "0.parquet", time=[datetime(2026, 3, 4, 8, tzinfo=UTC)])
    shard(tmp_path / "1.parquet", time=[datetime(2026, 3, 4, 8)])
    with pytest.raises(InputError, match=r"1.parquet, row 1: .*no zone"):
        times(column(tmp_path, "time"), Notation())


@pytest.mark.parametrize(("zone", "hours"), [("+05:30", 5.5), ("-03:30", -3.5), ("+00:00", 0)])
def test_a_zone_that_is_an_offset(tmp_path, zone, hours):
    shard(
        tmp_path / "a.parquet", id=[1, 2], time=pa.array([10**15, None], pa.timestamp("us", zone))
    )
    found = times(column(tmp_path / "a.parquet", "time"), Notation())
    assert found.at.to_list() == [10**15, None]
    assert found.local[0] == 10**15 + hours * HOUR


def test_decimal_ids(tmp_path):
    shard(tmp_path / "a.parquet", id=[Decimal(cell) for cell in ("1.000", "100.000", "10.050")])
    assert text(column(tmp_path / "a.parquet", "id")).to_list() == ["1", "100", "10.05"]


def test_monthly_exports(tmp_path):
    (tmp_path / "01.csv").write_text("January\nid,risk\n007,1\n008,2\n\n(2 rows)\n")
    (tmp_path / "02.csv").write_text("id,risk\n")
    (tmp_path / "03.tsv").write_text("Risk\tID\n3\t009")
    pl.DataFrame({"id": ["010"], "risk": [4.5]}).write_excel(tmp_path / "04.xlsx")
    (tmp_path / "~$04.xlsx").write_text("locked")
    (tmp_path / "README.txt").write_text("Exported each month.")
    assert words(tmp_path, "id") == ["007", "008", "009", "010"]
    assert words(tmp_path, "risk") == ["1", "2", "3", "4.5"]
    (tmp_path / "03.tsv").write_text("Risk\tID\n3\t009\nhigh\t009\n")
    with pytest.raises(InputError, match=r"03.tsv, row 3: risk is 'high'"):
        numbers(column(tmp_path, "risk"), Notation())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,onset\n1,2\n", "02.csv and .*01.csv .* only one has the column 'risk'"),
        ("id,risk,ward\n1,2,a\n", "only one has the column 'ward'"),
        ("3,4\n5,6\n", "02.csv and .* only one has"),
        ("id,risk\n1,2\n3", "02.csv stops in the middle of a row"),
    ],
)
def test_an_odd_file_is_named(tmp_path, content, message):
    (tmp_path / "01.csv").write_text("id,risk\n1,2\n")
    (tmp_path / "02.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        opened(tmp_path)


def test_a_folder_of_different_parquet_tables_is_refused(tmp_path):
    shard(tmp_path / "scores.parquet", id=[1], risk=[2])
    shard(tmp_path / "stays.parquet", id=[1], age=[50])
    with pytest.raises(InputError, match="only one has the column"):
        opened(tmp_path)
