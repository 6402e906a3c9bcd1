"""Putting a saved policy to new rows, for `api.apply` and `crossward apply`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from crossward.config.base import nearest
from crossward.config.file import read
from crossward.config.inputs import Columns, Site
from crossward.errors import InputError
from crossward.load import validated
from crossward.models.policy import Policy, Recipe
from crossward.sources.check import refuse_wrong_units
from crossward.sources.site import read_site
from crossward.sources.tabular.files import from_frame, open_sheet
from crossward.sources.tabular.inventory import Inventory
from crossward.storage import FORMULA, whole, write_table

# A site's keys that say which rows the audit read, and not how a file is laid out.
OF_THE_AUDIT = ("path", "outcomes", "since", "until", "follow_up", "treatments", "transfers")
ONLY_AUDITED = ("treated", "unit", "subgroups", "covariates")  # columns that no score reads


def applied(
    policy: str | Path,
    keys: Mapping[str, Any],
    *,
    frame: pl.DataFrame | None = None,
    threshold: float | None = None,
    where: str,
    tell: Callable[[str], object] = str,
) -> pl.DataFrame:
    """`keys` are a config's, with the one site `new`. A `frame` stands in for its `path`."""
    saved = Policy.read(policy)
    if threshold is not None:
        saved = saved.model_copy(update={"threshold": threshold})
    recipe, clock = saved.recipe, {"clock": {"kind": "rule", "rule": "clock"}}
    config = validated({"name": "apply", "models": clock, **keys}, where)
    site = config.sites["new"]
    _refuse_unmapped(recipe, site.columns)
    if site.format == "table":
        _refuse_absent(recipe, site, frame)
    data, summary = read_site(
        "new",
        site,
        config.outcome,
        scores=[recipe.column] if recipe.column else [],
        channels={name: config.all_channels[name] for name in site.columns.channels}
        | recipe.channels,
        frame=frame,
        labelled=False,
    )
    refuse_wrong_units(summary, list(recipe.channels))
    for step in data.flow.filter(~pl.col("action").is_in(["read", "kept"])).to_dicts():
        counts = (f"{step[unit]:,} {unit}" for unit in ("admissions", "rows") if step[unit])
        tell(", ".join([f"{step['action']}: {step['reason']}", *counts]))
    return saved.apply(data)


def same_names(policy: Path, file: Path) -> list[str]:
    """The model's inputs that the file has a column for, under the very same name."""
    recipe = Policy.read(policy).recipe
    inputs = [*recipe.channels, *recipe.needed()]
    header = open_sheet(file, inputs).header
    return [name for name in inputs if name in header]


def keys_for(file: Path, config: Path | None, site: str | None, columns: Sequence[str]) -> dict:
    """For a file laid out as a config's site is, or as `columns` say: each `KEY=COLUMN`."""
    raw = read(config) if config else {}
    sites = raw.get("sites") or {}
    if site and site not in sites:
        raise InputError(f"--site: the config has no site {site!r}; {nearest(site, list(sites))}")
    if not site and len(sites) > 1:
        raise InputError(f"Say whose layout the file has, with --site: {', '.join(sites)}.")
    layout = sites[site or next(iter(sites))] if sites else {}
    own = {key: value for key, value in layout.items() if key not in OF_THE_AUDIT}
    table = layout.get("path")
    path = str(file.resolve())
    own["path"] = table | {"path": path} if isinstance(table, dict) else path
    own["columns"] = _for_scores(own.get("columns"))
    channels = own["columns"].get("channels") or {}
    channels = dict(channels) if isinstance(channels, dict) else {name: name for name in channels}
    for pair in columns:
        key, _, column = pair.partition("=")
        (own["columns"] if key in Columns.model_fields else channels)[key] = column or key
    own["columns"]["channels"] = channels
    data = (config.parent / Path(raw.get("data") or "").expanduser()) if config else Path()
    shared = {"columns": _for_scores(raw.get("columns")), "channels": raw.get("channels") or {}}
    return shared | {"data": str(data), "sites": {"new": own}}


def write(alerts: pl.DataFrame, output: Path | None) -> str:
    """To a file; or with none, as the text to print. An id never runs as a formula."""
    if output and output.suffix == ".parquet":
        write_table(alerts, output)
        return ""
    text = alerts.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}")).write_csv()
    if not output:
        return text
    with whole(output) as scratch:
        scratch.write_bytes(text.encode())
    return ""


def _for_scores(columns: Mapping[str, Any] | None) -> dict[str, Any]:
    return {key: own for key, own in (columns or {}).items() if key not in ONLY_AUDITED}


def _refuse_absent(recipe: Recipe, site: Site, frame: pl.DataFrame | None) -> None:
    """An audit lets a site lack a channel, and reports it. Here nobody would be told."""
    sources = {own.column: name for name in recipe.channels for own in site.columns.sources(name)}
    sheet = None if frame is None else from_frame(frame, "the data frame")
    tables = Inventory(site, list(sources), sheet=sheet, labelled=False).of("path")
    if any(table.long for table in tables):  # there, a code with no row was just not measured
        return
    absent = [own for own in sources if not any(table.has(own) for table in tables)]
    if absent:
        raise InputError(
            f"The model reads {', '.join(sources[own] for own in absent)}, but there is no column "
            f"{', '.join(map(repr, absent))}. Give an empty one for what is never recorded."
        )


def _refuse_unmapped(recipe: Recipe, columns: Columns) -> None:
    if unmapped := [name for name in recipe.channels if name not in columns.channels]:
        raise InputError(
            f"The model reads {', '.join(unmapped)}. Map each under `columns.channels`; "
            "give an empty column for one that is never recorded."
        )
    mapped = {key for key, column in columns if column} | ({"age"} if columns.born else set())
    if unmapped := [key for key in recipe.needed() if key not in mapped]:
        raise InputError(
            f"The model's scores depend on {' and '.join(f'`{key}`' for key in unmapped)}. "
            "Map each under `columns`, as for the audit; give an empty column where it is unknown."
        )
