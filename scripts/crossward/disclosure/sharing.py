"""The step that writes all that leaves `private/`. The report is made from these files alone."""

import json
from pathlib import Path

import polars as pl

from crossward.config.study import Config
from crossward.disclosure.shareable import Shareable
from crossward.ledger import Row
from crossward.storage import FORMULA, whole, write_table, write_text
from crossward.store import DIGESTS, ESTIMATES, VERDICTS, Store, of_sites, slug


def inputs(config: Config) -> list[str]:
    tables = (path for name in ("flow", "channels") for path in of_sites(name, config.used_sites))
    digests = (DIGESTS.format(site=slug(site)) for site in config.used_sites)
    return [ESTIMATES, VERDICTS, *tables, *digests]


def disclose(store: Store, folder: Path, config: Config, versions: Row) -> None:
    flow, channels = (
        pl.concat(map(store.load, of_sites(name, config.used_sites))).collect()
        for name in ("flow", "channels")
    )
    digests = [
        own for site in config.used_sites for own in store.load(DIGESTS.format(site=slug(site)))
    ]
    private = store.load(ESTIMATES).collect(), store.load(VERDICTS), flow, channels
    write(Shareable.of(config, *private, digests, versions), folder)


def write(shared: Shareable, folder: Path) -> None:
    (folder / "report.html").unlink(missing_ok=True)  # it would no longer match these files
    estimates = shared.estimates.filter(pl.col("x").is_null()).drop("x")
    details = {name: getattr(shared, name) for name in ("flow", "channels", "replication")}
    for name, content in (
        ("run", shared.record),
        ("verdicts", shared.verdicts),
        ("signals", shared.signals),
        ("details", details),
    ):
        write_text(
            json.dumps(content, indent=2, ensure_ascii=False) + "\n", folder / f"{name}.json"
        )
    write_table(estimates, folder / "estimates.parquet")
    write_table(shared.estimates.filter(pl.col("x").is_not_null()), folder / "curves.parquet")
    with whole(folder / "estimates.csv") as scratch:
        estimates.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}")).write_csv(scratch)


def read(folder: Path, config: Config) -> Shareable:
    tables = (
        pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("estimates", "curves")
    )
    record, verdicts, details = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("run", "verdicts", "details")
    )
    return Shareable(config, pl.concat(tables, how="diagonal"), verdicts, record=record, **details)
