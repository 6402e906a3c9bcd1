"""Does it still rank, and do its alerts still help? The two fail apart, so they are shown apart."""

from collections.abc import Iterator
from itertools import product

from crossward import wording
from crossward.config.models import CLOCK
from crossward.metrics import THRESHOLD
from crossward.report import charts, terms
from crossward.report.blocks import Block, Explorer, Figure, Row, Section, Table, section
from crossward.report.charts import Dot
from crossward.report.lookup import Audit, Results
from crossward.report.sections import common
from crossward.report.sections.common import MOVE, counts, measures, spread
from crossward.wording import Cell, bare, cell, heading

ORDER = 20
MOST_UNFOLDED = 12
EXPLORED = ("utility", "sensitivity", "alerts_per_100_days")


def build(results: Results) -> Section:
    return section(
        "utility",
        "Utility and transfer",
        "A model can keep its ranking and lose its alerts. AUROC asks whether the hours before "
        "onset score above the others. Utility asks whether the alerts at one threshold do more "
        "good than harm: 0 is no alerts, 1 is perfect alerts, and below 0 is worse than none.",
        _blocks(results, results.audits) if results.audits else (),
    )


def _blocks(results: Results, audits: list[Audit]) -> Iterator[Block]:
    moves, models, pairs = common.moves(audits), list(_models(results)), list(_pairs(results))
    yield _headline(results, audits)
    yield Table(
        "discrimination",
        "Ranking",
        "The gap is home less away, so a loss is positive. Long stays are often cases, so time "
        "alone can rank well; the last two columns deny the model that help. Hour-matched AUROC "
        "compares only rows from the same hour of a stay.",
        "ranking",
        moves,
        [_ranking(audit, cohort, row) for audit, cohort, row in common.cohorts(audits)],
        groups=1,
    )
    yield Table(
        "utility",
        "Alerting at the frozen threshold, and at a re-picked one",
        "The gap is home less away. A re-picked threshold is scored on admissions that it was not "
        "picked on; the one shown is picked on them all. Re-picking at home is the control: a "
        "gain there means that the threshold did not suit home either.",
        "alerts",
        moves,
        [_alerting(audit, cohort, row) for audit, cohort, row in common.cohorts(audits)],
        groups=1,
    )
    yield from filter(None, map(_explorer, audits))
    yield Table(
        "models",
        "Every model beside the baselines",
        "Each at its own frozen threshold. “The clock alone” alerts on hours since the stay began, "
        "and reads nothing of the patient.",
        "ranking, alerts",
        moves,
        models,
        groups=2,
        folded=len(models) > MOST_UNFOLDED,
    )
    yield Table(
        "comparisons",
        "Models compared in pairs",
        "The first model less the second, on the same admissions. A difference whose interval "
        "excludes 0 is unlikely to be chance.",
        "compare",
        moves,
        pairs,
        groups=2,
        folded=len(pairs) > MOST_UNFOLDED,
    )
    yield Table(
        "repeats",
        "How much one split decides",
        "Further random splits of the source: the median, then the lowest and highest. This is a "
        "spread, not a confidence interval.",
        "spread",
        moves,
        list(_repeats(audits)),
        groups=1,
    )


def _headline(results: Results, audits: list[Audit]) -> Figure:
    ranking, alerting = [], []
    for audit, cohort, _ in common.cohorts(audits):
        own, where = audit.at(cohort), (audit.title, audit.move.label(cohort))
        clock = audit.move.rows.where(analysis="performance", model=CLOCK, cohort=cohort)
        ranking += [
            Dot(*where, "All hours", own.one("auroc")),
            Dot(*where, "Hour-matched", own.one("auroc_hour_matched")),
            Dot(*where, "The clock alone", clock.one("auroc")),
        ]
        alerting += [
            Dot(*where, "Frozen threshold", own.one("utility", policy="frozen")),
            Dot(*where, "Re-picked there", own.one("utility", policy="repicked")),
            Dot(*where, "The clock alone", clock.one("utility", policy="frozen")),
        ]
    return Figure(
        "headline",
        "Ranking and alerting"
        + (", at home and away" if any(a.move.targets for a in audits) else ""),
        "Further right is better. The frozen threshold is the one in use at home. Where "
        "the re-picked point lies well right of the frozen one, a new threshold helps. A model "
        "that is no further right than the clock adds nothing to length of stay.",
        common.moves(audits),
        [
            charts.dots(
                "Does it rank?", "AUROC, with 95% intervals (0.5 is chance)", ranking, 0.5, ".2f"
            ),
            charts.dots(
                "Do its alerts help?",
                "Utility, with 95% intervals (0 is no alerts)",
                alerting,
                0,
                ".2f",
            ),
        ],
    )


def _ranking(audit: Audit, cohort: str, row: Row) -> Row:
    own = audit.at(cohort)
    row |= counts(own, "auroc") | measures(own, "auroc")
    if audit.move.targets:
        row["AUROC gap"] = cell(own.one("auroc_gap"))
    return row | measures(own, "auprc", "auroc_hour_matched", "auroc_early")


def _alerting(audit: Audit, cohort: str, row: Row) -> Row:
    frozen, repicked = (audit.at(cohort, policy=policy) for policy in ("frozen", "repicked"))
    row |= measures(frozen, "threshold", "utility")
    if audit.move.targets:
        row["Utility gap"] = cell(frozen.one("utility_gap"))
    utility = repicked.one("utility")
    return row | {
        **measures(frozen, "utility_early"),
        "Re-picked threshold": cell(repicked.one("threshold") if utility else utility),
        "Utility, re-picked": cell(utility),
        "Gain from re-picking": cell(repicked.one("utility_gain")),
    }


def _models(results: Results) -> Iterator[Row]:
    for move in results.with_models:
        for cohort, audit in product(move.cohorts, results.models(move)):
            own = audit.at(cohort)
            yield {
                MOVE: move.title,
                "At": move.label(cohort),
                "Model": audit.label,
                **measures(own, "auroc", "auroc_hour_matched"),
                **measures(own.where(policy="frozen"), "threshold", "utility", "utility_early"),
                **measures(
                    audit.at(cohort, "burden", policy="frozen"),
                    "sensitivity",
                    "alerts_per_100_days",
                ),
            }


def _pairs(results: Results) -> Iterator[Row]:
    for move in results.with_models:
        models = results.models(move)
        audited = [audit for audit in results.audits if audit.move is move]
        for cohort, audit, other in product(move.cohorts, audited, models):
            rows = audit.at(cohort, versus=other.name)
            burden = audit.at(cohort, "burden", policy="frozen", versus=other.name)
            if "auroc_difference" in rows.by("metric"):
                yield {
                    MOVE: move.title,
                    "At": move.label(cohort),
                    "Model": audit.label,
                    "Less": other.label,
                    **{
                        heading(metric): cell(rows.one(f"{metric}_difference", policy=policy))
                        for metric, policy in (
                            ("auroc", None),
                            ("auroc_hour_matched", None),
                            ("utility", "frozen"),
                            ("utility_early", "frozen"),
                        )
                    },
                    **{
                        heading(name): cell(burden.one(f"{name}_difference"))
                        for name in EXPLORED[1:]
                    },
                }


def _repeats(audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row in common.cohorts(audits):
        if own := audit.at(cohort, "repeats"):
            yield row | {
                "Splits": Cell(str(len(own.by("repeat")))),
                "AUROC": spread(own.each("auroc")),
                "Utility": spread(own.each("utility", policy="frozen")),
                "Utility gap": spread(own.each("utility_gap", policy="frozen")),
                "Utility, re-picked": spread(own.each("utility", policy="repicked")),
            }


def _explorer(audit: Audit) -> Explorer | None:
    sweep = audit.rows.where(analysis="sweep")
    grid = sorted(sweep.by("x"), reverse=audit.model.sign < 0)
    if len(grid) < 2 or not any(sweep.each("utility")):
        return None

    def along(cohort: str, metric: str) -> dict[str, list]:
        values = [sweep.where(cohort=cohort, metric=metric).one(metric, x=x) for x in grid]
        return {
            "values": [value.number and round(value.number, 4) for value in values],
            "texts": [bare(value).text for value in values],
        }

    frozen = audit.threshold.number
    return Explorer(
        audit.title,
        [audit.move],
        {
            "thresholds": [wording.number(x, THRESHOLD.form) for x in grid],
            "frozen": grid.index(frozen) if frozen in grid else None,
            "measures": [
                {"name": heading(metric), "percent": metric == "sensitivity"} for metric in EXPLORED
            ],
            "cohorts": [
                {
                    "name": audit.move.label(cohort),
                    "measures": [along(cohort, metric) for metric in EXPLORED],
                }
                for cohort in audit.move.cohorts
            ],
            "side": terms.side(audit),
            "colours": charts.COLOURS,
        },
    )
