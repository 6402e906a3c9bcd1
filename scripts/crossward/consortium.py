"""`crossward pool`: one summary from the shared files of separate runs. It reads no patient row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import polars as pl

from crossward.compare import pooling
from crossward.config.limits import Limits
from crossward.disclosure.received import Audited, received
from crossward.errors import InputError
from crossward.estimates import Estimates
from crossward.ledger import ESTIMATES
from crossward.report import network, page
from crossward.report.network import Network
from crossward.report.terms import AFTER_ONSET
from crossward.stats.pooling import FEWEST_SITES
from crossward.storage import FORMULA, write_set, write_table, write_text
from crossward.wording import listed

NAME = "pool"  # the boundary of its rows
OWN_RULES = (
    "The sites did not all use one threshold: this pools a way of fitting or picking, and no one "
    "fixed alarm. Where their sources overlap, their figures are not independent."
)


def pool(
    folders: Sequence[Path],
    output: Path,
    *,
    boundaries: Sequence[str] = (),
    limits: Limits | None = None,
) -> Iterator[str]:
    """Write the summary, and give its lines for the terminal."""
    found = [own for folder in folders for own in received(folder, boundaries)]
    by_model = _of_shared_models(found)
    cautions = []
    if limits is None:
        agreed = len({own.limits for own in found}) == 1
        limits = found[0].limits if agreed else Limits()
        cautions += ["The runs set different limits, so none is used."] * (not agreed)
    if others := sorted({own.model for own in found} - by_model.keys()):
        cautions.append(f"Not every run audits {listed(others)}, so it is not pooled.")
    networks, rows = [], []
    for model, audited in by_model.items():
        _refuse_unlike(audited)
        sites = {name: own.rows for name, own in _named(audited).items()}
        keys = {"boundary": NAME, "model": model}
        pooled = [row | keys for row in pooling.summary(sites, limits)]
        rows += pooled
        rows += (row | keys | {"cohort": s} for s, own in sites.items() for row in own.rows)
        one_rule = len({own.threshold for own in audited}) == 1
        said = cautions + [OWN_RULES] * (not one_rule)
        networks.append(Network(audited[0].label, sites, Estimates(pooled), limits, cautions=said))
    _write(output, networks, pl.DataFrame(rows, schema=ESTIMATES), next(iter(by_model.values())))
    for own in networks:
        yield f"{own.subject}. {own.headline}"
        for label, average, ahead in own.tiles:
            yield f"  {label}: {average}" + (f"; next site {ahead.interval}" if ahead.low else "")
        for question, answer in own.answers.items():
            yield f"  {question}: {' '.join(answer.splitlines())}"
    yield f"Wrote {output / 'report.html'}"


def _of_shared_models(found: list[Audited]) -> dict[str, list[Audited]]:
    runs = {own.folder: {o.model for o in found if o.folder == own.folder} for own in found}
    shared = set.intersection(*runs.values())
    if not shared:
        each = "; ".join(f"{run} has {listed(sorted(own))}" for run, own in runs.items())
        raise InputError(f"No model has the same name in every run: {each}.")
    models = dict.fromkeys(own.model for own in found if own.model in shared)
    return {model: [own for own in found if own.model == model] for model in models}


def _refuse_unlike(audited: list[Audited]) -> None:
    first = audited[0]
    differences = dict.fromkeys(
        f"  {key} is {first.settings.get(key)} in {first.folder}, but {value} in {own.folder}"
        for own in audited
        for key in first.settings | own.settings
        if (value := own.settings.get(key)) != first.settings.get(key)
    )
    if differences:
        raise InputError("\n".join(["These runs do not measure the same thing:", *differences]))
    for one, other in combinations(audited, 2):
        if one.repeats(other):
            raise InputError(
                f"{one.cohort.name!r} ({one.folder}, {one.boundary}) and {other.cohort.name!r} "
                f"({other.folder}, {other.boundary}) hold the same admissions, which must count "
                "once. Name each folder once, and choose among its moves with --boundary."
            )
    if len(audited) < FEWEST_SITES:
        raise InputError(f"Pooling needs {FEWEST_SITES} sites, and these runs have {len(audited)}.")


def _named(audited: list[Audited]) -> dict[str, Audited]:
    """Hospitals that fill in one config may all call themselves the same."""
    counts = Counter(own.cohort.name for own in audited)
    for tell in (
        lambda own: own.folder.resolve().name,
        lambda own: f"{own.folder}, {own.boundary}",
    ):
        named = {
            own.cohort.name + f" ({tell(own)})" * (counts[own.cohort.name] > 1): own
            for own in audited
        }
        if len(named) == len(audited):
            break
    return named


def _write(
    output: Path, networks: list[Network], table: pl.DataFrame, sites: list[Audited]
) -> None:
    settings, simulated = sites[0].settings, any(own.simulated for own in sites)
    after_onset = settings["outcome.after_onset"]
    stamp = (
        "From simulated data. " * simulated + f"Hours from onset on are {AFTER_ONSET[after_onset]}."
    )
    blocks = list(network.blocks(networks, "crossward pool"))
    text, files = page.render(
        "pool.html",
        [*blocks],
        stamp=lambda block: stamp,
        constants=lambda table: (
            {"After onset": after_onset} | ({"Data": "simulated"} if simulated else {})
        ),
        networks=networks,
        shown=blocks,
        simulated=simulated,
        settings=settings,
    )
    as_text = table.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}"))
    write_set(output, NAME, files | {"estimates.csv": as_text.write_csv()})
    write_table(table, output / "estimates.parquet")
    write_text(text, output / "report.html")
