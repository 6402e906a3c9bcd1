"""Predictions in the Challenge's layout: a file for each record, and a row for each of its rows."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from crossward.errors import InputError
from crossward.schemas import SiteData
from crossward.sources import archive


def paired(data: SiteData, path: Path, scores: dict[str, str]) -> SiteData:
    """The records with their scores. `scores` maps a stored name to a column of the files."""
    rows = archive.read(path, dict.fromkeys(scores.values(), pl.Float64))
    archive.refuse_rows(
        path,
        rows,
        {f"{name} must be finite.": pl.col(name).is_infinite() for name in scores.values()},
    )
    ids = data.admissions["id"]
    rows = rows.filter(pl.col("id").is_in(ids.implode()))  # one folder may serve several sites
    lengths = (
        data.hours.group_by("admission")
        .len("hours")
        .sort("admission")
        .with_columns(id=ids)
        .join(rows.group_by("id").len("scores"), "id", "left", maintain_order="left")
    )
    if (odd := lengths.filter(pl.col("hours").ne_missing(pl.col("scores")))).height:
        first = odd.row(0, named=True)
        if first["scores"] is None:
            raise InputError(f"{path} has no {first['id']}.psv. Give a file for every record.")
        raise InputError(
            f"{path}: {first['id']}.psv has {first['scores']} rows, but its record has "
            f"{first['hours']}. Give a row for each row of the record."
        )
    columns = (rows[column].alias(name) for name, column in scores.items())
    return replace(data, hours=data.hours.with_columns(columns))
