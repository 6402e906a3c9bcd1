"""One Parquet file."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from crossward.errors import InputError
from crossward.sources.tabular.sheet import Sheet, from_frame

FIXED_OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)")


def is_parquet(path: Path) -> bool:
    """Hive and Athena write shards with no suffix, so the first bytes count too."""
    if path.suffix.lower() in (".parquet", ".pq", ".parq"):
        return True
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def open_parquet(path: Path) -> Sheet:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            schema, height = file.schema_arrow, file.metadata.num_rows
    except pa.ArrowException:
        raise InputError(f"{path} is not a whole Parquet file. Copy or export it again.") from None
    if any(FIXED_OFFSET.fullmatch(getattr(field.type, "tz", None) or "") for field in schema):
        cells = _with_offsets(path, schema)
    else:
        cells = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    return replace(from_frame(cells, str(path)), height=height)


def _with_offsets(path: Path, schema: Any) -> pl.LazyFrame:
    """Polars has no zone such as +05:30, so these times become text with their offset."""
    import pyarrow as pa
    import pyarrow.dataset

    spelled = []
    for place, field in enumerate(schema):
        if zone := FIXED_OFFSET.fullmatch(getattr(field.type, "tz", None) or ""):
            schema = schema.set(place, field.with_type(pa.timestamp(field.type.unit, "UTC")))
            local = pl.nth(place).dt.offset_by(f"{zone[1].strip('+')}{zone[2]}h{zone[3]}m")
            spelled.append(local.dt.to_string(f"%F %T%.f{zone[0]}"))
    dataset = pyarrow.dataset.dataset(path, schema=schema, format="parquet")
    return pl.scan_pyarrow_dataset(dataset, allow_pyarrow_filter=False).with_columns(spelled)
