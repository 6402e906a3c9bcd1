"""The provenance study: which families of features keep their signal?"""

from collections.abc import Iterator

from crossward.compare.findings import beats_chance
from crossward.estimates import Estimates, Value
from crossward.ledger import Status
from crossward.metrics import CHANCE
from crossward.report import charts
from crossward.report.blocks import Block, Figure, Row, Section, Table, section
from crossward.report.lookup import Move, Results, place
from crossward.report.sections.cohorts import suffix, table1
from crossward.report.sections.common import spread
from crossward.wording import Cell, cell, heading

ORDER = 10
CLASSES = {"logistic": "Logistic regression", "boosted": "Gradient boosting"}


def build(results: Results) -> Section:
    return section(
        "transport",
        "Transport by family",
        "Each family of features is fitted alone at home, and then scored away. A separate probe "
        "asks how well the family tells the two places apart. A family can look very different "
        "and still travel, or look alike and not.",
        (block for move in results.with_families for block in _blocks(results, move)),
    )


def findings(results: Results) -> dict[str, str]:
    """For the first screen, by boundary and target."""
    return {
        move.title + (f", at {place(cohort)}" if move.targets[1:] else ""): _finding(
            results, move, cohort
        )
        for move in results.with_families
        for cohort in move.targets or [move.source]
    }


def _finding(results: Results, move: Move, cohort: str) -> str:
    """Which families are above chance there, by the logistic model."""
    kinds: dict[str, list[str]] = {}
    for family in results.config.families_of(move.name):
        home, away = (_fit(move, "logistic", family, c).one("auroc") for c in (move.source, cohort))
        if not away:
            kind = "Not assessed"
        elif beats_chance(away):
            kind = f"Above chance at {place(cohort)}"
        elif beats_chance(home):
            kind = f"Above chance at home, but not shown to be at {place(cohort)}"
        else:
            kind = "Not shown to be above chance" + (" on either side" if move.targets else "")
        kinds.setdefault(kind, []).append(results.family_label(family))
    return "\n".join(f"{kind}: {'; '.join(names)}." for kind, names in kinds.items())


def share(value: Value) -> Cell:
    """A transported share, whose interval may be unbounded."""
    if value and value.status == Status.UNBOUNDED:
        return Cell(f"{cell(value)} (unbounded)")
    return Cell("undefined", missing=True) if value.status == Status.NEAR_CHANCE else cell(value)


def _blocks(results: Results, move: Move) -> Iterator[Block]:
    end = suffix(results, move)
    yield table1(results, move, folded=bool(end))
    yield Table(
        f"table2{end}",
        f"Table 2. Transport of signal against site identifiability: {move.title}",
        "Logistic regression, with 95% intervals. Internal AUC is on held-out source admissions. "
        "Site AUC is 0.5 where a family cannot tell the places apart, and 1 where it always can. "
        "The transported share is (external − 0.5) / (internal − 0.5); there is none where the "
        "internal AUC is not clear of chance.",
        "ranking, probe",
        [move],
        _areas(results, move, "logistic"),
        groups=len(move.targets) > 1,
    )
    yield Table(
        f"table2b{end}",
        f"Table 2b. The same with gradient boosting: {move.title}",
        "A second class of model, as a check on Table 2.",
        "ranking",
        [move],
        _areas(results, move, "boosted"),
        groups=len(move.targets) > 1,
        folded=bool(end),
    )
    yield from _figures(results, move, end)
    yield Table(
        f"splits{end}",
        f"How much one split decides: {move.title}",
        "Logistic regression on further random splits of the source: the median, then the lowest "
        "and highest. This is a spread, not a confidence interval. The share is over the splits "
        "whose internal AUC is clear of chance.",
        "spread",
        [move],
        list(_splits(results, move)),
        groups=len(move.targets) > 1,
    )


def _areas(results: Results, move: Move, model: str) -> list[Row]:
    rows = []
    for target in move.targets or [move.source]:
        for family in results.config.families_of(move.name):
            away, probe = _fit(move, model, family, target), _probe(move, family, target)
            row = _named(results, move, target, family) | {"Provenance": results.provenance(family)}
            if probe and model == "logistic":
                row |= {heading(metric): cell(probe.one(metric)) for metric in probe.by("metric")}
            row["Internal AUC"] = cell(_fit(move, model, family, move.source).one("auroc"))
            if move.targets:
                row["External AUC"] = cell(away.one("auroc"))
                row["Internal less external"] = cell(away.one("auroc_gap"))
                row["Transported share"] = share(away.one("transported_share"))
            rows.append(row)
    return rows


def _splits(results: Results, move: Move) -> Iterator[Row]:
    for target in move.targets or [move.source]:
        for family in results.config.families_of(move.name):
            if rows := move.rows.where(analysis="repeats", features=family):
                row = _named(results, move, target, family)
                row["Splits"] = Cell(str(len(rows.by("repeat"))))
                row["Internal AUC"] = spread(rows.each("auroc", cohort=move.source))
                if move.targets:
                    shares = rows.each("transported_share", cohort=target)
                    row["External AUC"] = spread(rows.each("auroc", cohort=target))
                    row["Splits with a share"] = Cell(str(sum(map(bool, shares))))
                    row["Transported share"] = spread(shares) if any(shares) else share(shares[0])
                yield row


def _figures(results: Results, move: Move, end: str) -> Iterator[Figure]:
    labels = {name: results.family_label(name) for name in results.config.families_of(move.name)}
    names = list(labels.values())

    def auroc(model: str, family: str, cohort: str) -> Value:
        return _fit(move, model, family, cohort).one("auroc")

    yield Figure(
        f"transport{end}",
        f"Internal against external AUC: {move.title}",
        "A family on the diagonal keeps all its signal; one on the level line has none left. "
        "Bars are 95% intervals.",
        [move],
        [
            charts.scatter(
                CLASSES[model] + (f", at {place(target)}" if move.targets[1:] else ""),
                (f"Internal AUC ({place(move.source)})", f"External AUC ({place(target)})"),
                [
                    (label, auroc(model, name, move.source), auroc(model, name, target))
                    for name, label in labels.items()
                ],
                names=names,
                level=CHANCE,
                diagonal=True,
            )
            for target in move.targets
            for model in CLASSES
        ],
        folded=bool(end),
    )
    yield Figure(
        f"identifiability{end}",
        f"Site AUC against transported signal: {move.title}",
        "Further right, a family gives the site away; higher up, more of its signal is left at the "
        "target (logistic regression). If looking different meant travelling badly, the points "
        "would fall to the right. The second panel first rounds both sites’ values alike.",
        [move],
        [
            charts.scatter(
                title + (f", at {place(target)}" if move.targets[1:] else ""),
                ("Site AUC", f"External AUC ({place(target)})"),
                [
                    (label, _probe(move, name, target).one(metric), auroc("logistic", name, target))
                    for name, label in labels.items()
                ],
                names=names,
                level=CHANCE,
            )
            for target in move.targets
            for metric, title in (
                ("site_auc", "As recorded"),
                ("site_auc_common_precision", "At a common precision"),
            )
        ],
        folded=bool(end),
    )


def _named(results: Results, move: Move, target: str, family: str) -> Row:
    first: Row = {"Target": place(target)} if move.targets[1:] else {}
    return first | {"Family": results.family_label(family)}


def _fit(move: Move, model: str, family: str, cohort: str) -> Estimates:
    return move.rows.where(analysis="performance", model=model, features=family, cohort=cohort)


def _probe(move: Move, family: str, cohort: str) -> Estimates:
    return move.rows.where(analysis="probe", features=family, cohort=cohort)
