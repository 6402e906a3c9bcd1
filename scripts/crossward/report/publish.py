"""Writes everything that is safe to share. The page comes last, so it vouches for the rest."""

import json
import shutil
from pathlib import Path

import polars as pl

from crossward.report.blocks import FORMULA
from crossward.report.lookup import Study
from crossward.report.page import compose
from crossward.report.shareable import Shareable
from crossward.storage import whole, write_table, write_text


def publish(shared: Shareable, folder: Path) -> None:
    page, files = compose(Study(shared))
    (folder / "report.html").unlink(missing_ok=True)
    for name in ("tables", "figures"):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
    for name, text in files.items():
        write_text(text, folder / name)

    estimates = shared.estimates.filter(pl.col("x").is_null()).drop("x")
    write_table(estimates, folder / "estimates.parquet")
    write_table(shared.estimates.filter(pl.col("x").is_not_null()), folder / "curves.parquet")
    with whole(folder / "estimates.csv") as scratch:
        estimates.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}")).write_csv(scratch)
    for name, content in (("verdicts", shared.verdicts), ("run", shared.record)):
        text = json.dumps(content, indent=2, ensure_ascii=False)
        write_text(text + "\n", folder / f"{name}.json")
    write_text(page, folder / "report.html")
