"""Many sites: what they come to together, and each source against each target."""

from collections.abc import Iterator

from crossward.compare.pooling import POOLED, by_model
from crossward.estimates import Estimates, Value
from crossward.report import forest, network
from crossward.report.blocks import Block, Figure, Row, Section, Table, section
from crossward.report.lookup import Audit, Results, place
from crossward.report.network import Network
from crossward.wording import cell, heading

ORDER = 1
FEWEST_IN_A_GRID = 3
GRIDDED = {"auroc": None, "utility": "frozen"}  # and their policies
OVERLAP = (
    "Each site was scored by a model or threshold from the others. Those share most of their "
    "data, so the sites’ figures are not independent."
)


def build(results: Results) -> Section:
    return section(
        "sites",
        "Many sites",
        "How much do the sites differ, and what should the next one expect?",
        [*network.blocks(networks(results), "compare"), *_grids(results)],
    )


def networks(results: Results) -> list[Network]:
    config, table, found = results.config, results.shared.estimates, []
    for name, members in config.pools.items():
        boundaries = {boundary for boundary, _ in members}
        audits = [audit for audit in results.audits if audit.move.name in boundaries]
        sites = by_model(table, members)
        for audit in {audit.name: audit for audit in audits}.values():
            rows = table.filter(analysis=POOLED, boundary=name, model=audit.name)
            found.append(
                Network(
                    audit.label + (f" ({name})" if len(config.pools) > 1 else ""),
                    sites[audit.name],
                    Estimates(rows.to_dicts()),
                    config.limits,
                    [own.move for own in audits if own.name == audit.name],
                    [OVERLAP] * (len(boundaries) > 1 and not audit.model.chose_nothing),
                )
            )
    return found


def _grids(results: Results) -> Iterator[Block]:
    for index, name in enumerate(dict.fromkeys(audit.name for audit in results.audits), 1):
        audits = [audit for audit in results.audits if audit.name == name]
        targets = {target for audit in audits for target in audit.move.targets}
        audits = [audit for audit in audits if audit.move.source in targets]
        names = list(dict.fromkeys(audit.move.source for audit in audits))
        if len(names) >= FEWEST_IN_A_GRID:
            yield from _grid(f"grid_{index}" if index > 1 else "grid", audits, names)


def _grid(name: str, audits: list[Audit], names: list[str]) -> Iterator[Block]:
    cells: dict[str, dict[tuple[str, str], Value]] = {metric: {} for metric in GRIDDED}
    for metric, policy in GRIDDED.items():
        for audit in audits:
            for cohort in filter(names.__contains__, audit.move.cohorts):
                pair = place(audit.move.source), place(cohort)
                cells[metric].setdefault(pair, audit.at(cohort, policy=policy).one(metric))
    shown, moves = [*map(place, names)], [audit.move for audit in audits]
    title = f"Source against target: {audits[0].label}"
    yield Figure(
        name,
        title,
        "A row is one source’s model and threshold, and the boxed cell is its home. A pale row "
        "is a model that travels badly; a pale column is a site that is hard for every model. "
        "A dash has too little data, is withheld, or was not audited.",
        moves,
        [forest.grid(heading(metric), shown, own) for metric, own in cells.items()],
    )
    rows: list[Row] = [
        {"Figure": heading(metric), "Source": source}
        | {f"At {target}": cell(own.get((source, target), Value())) for target in shown}
        for metric, own in cells.items()
        for source in shown
    ]
    caption = "The grid’s figures, with 95% intervals."
    yield Table(name, f"{title}, in numbers", caption, "ranking, alerts", moves, rows, 1, True)
