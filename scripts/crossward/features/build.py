"""From a site's hours to a family's features."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.features.stays import Stays
from crossward.features.transforms import columns
from crossward.storage import whole

SHARD_ROWS = 250_000  # held in memory at once, rounded to whole admissions
GROUP_ROWS = 65_536  # in a Parquet row group, the least that a reader decodes


def build(hours: pl.DataFrame, admissions: pl.DataFrame, family: Family, name: str) -> pl.DataFrame:
    """A leaf family's Float32 columns, row for row with `hours`. Each name starts with `name`."""
    if family.of:
        raise ValueError(f"{name!r} is a union; build each of {family.of}")
    stays = Stays(hours, admissions)
    return pl.DataFrame(
        {
            f"{name}:{column}": stays.evaluate(values.cast(pl.Float32))
            for feature in family.features
            for column, values in columns(stays, feature)
        }
    )


def write(
    hours_path: str | Path,
    admissions_path: str | Path,
    family: Family,
    name: str,
    out_path: str | Path,
    *,
    build: Callable[[pl.DataFrame, pl.DataFrame, Family, str], pl.DataFrame] = build,
) -> None:
    """`build`, from Parquet to Parquet, in bounded memory."""
    admissions = pl.read_parquet(admissions_path, glob=False)
    tables = (
        build(shard, admissions, family, name).to_arrow()
        for shard in _shards(hours_path, family.reads)
    )
    first = next(tables)
    with (
        whole(out_path) as scratch,
        pq.ParquetWriter(
            scratch, first.schema, compression="lz4", use_dictionary=False, write_statistics=False
        ) as writer,
    ):
        writer.write_table(first, GROUP_ROWS)
        for table in tables:
            writer.write_table(table, GROUP_ROWS)


def at_common_precision(
    hours: pl.DataFrame, admissions: pl.DataFrame, channels: dict[str, Channel]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each channel rounded to its `step`, and age in completed years."""
    rounded = [
        ((pl.col(name).cast(pl.Float64) / channel.step).round() * channel.step).cast(pl.Float32)
        for name, channel in channels.items()
        if channel.step and name in hours.columns
    ]
    return hours.with_columns(rounded), admissions.with_columns(pl.col("age").floor())


def _shards(path: str | Path, channels: list[str]) -> Iterator[pl.DataFrame]:
    hours = pl.scan_parquet(path, glob=False)
    held = hours.collect_schema()
    hours = hours.select("admission", "hour", *(name for name in channels if name in held))
    admission = hours.select("admission").collect().to_series()
    starts = sorted({0, *admission.search_sorted(admission.gather_every(SHARD_ROWS), "left")})
    for start, stop in zip(starts, [*starts[1:], len(admission)], strict=True):
        yield hours.slice(start, stop - start).collect()
