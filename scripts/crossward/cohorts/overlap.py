"""Two sites must not be the same admissions, or a model is judged on those that it has learnt."""

from pathlib import Path

import polars as pl

from crossward.config.inputs import Site
from crossward.config.where import Where, exclusive
from crossward.errors import InputError
from crossward.store import Store, of_sites

TELLING = 20  # recorded values, above which two equal stays are no coincidence


def may_share_rows(first: Site, second: Site) -> bool:
    """Whether both read one table, with no `where` that is sure to part them."""

    def tables(site: Site) -> set[tuple[Path, str | None]]:
        own = (file for role, file in site.tables() if role == "path")
        return {(Path(file.path).resolve(), file.sheet) for file in own}

    def filters(site: Site) -> list[Where]:
        picking = (file.where for role, file in site.tables() if role in ("path", "admissions"))
        return [site.where, *picking]

    parted = any(exclusive(one, other) for one in filters(first) for other in filters(second))
    return bool(tables(first) & tables(second)) and not parted


def refuse_shared_ids(store: Store, site: str, other: str) -> None:
    if shared := len(_same_ids(store, site, other)):
        raise InputError(
            f"The sites {other!r} and {site!r} read {shared:,} of the same admissions from one "
            "file. Give each a `where` that picks its own rows, such as {hospital: North}."
        )


def refuse_copies(store: Store, site: str, other: str) -> None:
    """The same stays in two files: their ids, and all their values, are equal."""
    if (both := _same_ids(store, site, other)).is_empty():
        return
    hours = [store.load(path) for path in of_sites("hours", [site, other])]
    values = [n for n in hours[0].collect_schema().names()[2:] if n in hours[1].collect_schema()]
    if not values:
        return
    for name, table, key in zip(
        (site, other), hours, ("admission", "admission_right"), strict=True
    ):
        if (kept := ("digests", name, *values)) not in store.opened:  # a pool has many pairs
            digest = pl.struct("hour", *values).hash().sum()
            count = pl.sum_horizontal(pl.col(values).count())
            store.opened[kept] = table.group_by("admission").agg(digest=digest, n=count).collect()
        both = both.join(store.opened[kept], left_on=key, right_on="admission")
    same = (pl.col("digest") == pl.col("digest_right")) & (pl.col("n") > TELLING)
    if copies := len(both.filter(same)):
        raise InputError(
            f"The sites {other!r} and {site!r} hold {copies:,} admissions with the same ids and "
            "values, so a model would be judged on what it has learnt. Keep each in one site."
        )


def _same_ids(store: Store, site: str, other: str) -> pl.DataFrame:
    first, second = (
        store.load(p).select("admission", "id") for p in of_sites("admissions", [site, other])
    )
    return pl.DataFrame(first.join(second, on="id").collect())
