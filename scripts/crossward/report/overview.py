"""Every verdict on a line of its own."""

from collections import Counter

from crossward import wording
from crossward.report.blocks import Row, Table
from crossward.report.lookup import Results, place
from crossward.report.sections.common import SUBJECT
from crossward.report.summary import Memo, memos
from crossward.wording import Cell, bare, heading

URGENT = ("bad", "warn")  # tones, the worse first
MOST_URGENT = 5


def overview(results: Results) -> Table:
    moves = [audit.move for audit in results.audits]
    rows = _rows(memos(results))
    return Table("verdicts", "Verdicts", "At the frozen threshold.", "verdict", moves, rows, 1)


def attention(results: Results) -> Table:
    """The few worst, for a first screen that has no room for every site."""
    every = memos(results)
    urgent = sorted(
        (memo for memo in every if memo.tone in URGENT),
        key=lambda memo: (URGENT.index(memo.tone), memo.frozen().one("utility").number or 0),
    )
    shown, several = urgent[:MOST_URGENT], len({memo.audit.name for memo in every}) > 1
    rows: list[Row] = [{"Model": memo.audit.label} if several else {} for memo in shown]
    more = f", the worst {len(shown)} of {len(urgent)}" if len(urgent) > len(shown) else ""
    return Table(
        "attention",
        f"Sites that need attention{more}",
        "By verdict, then lowest utility first.",
        "verdict",
        [memo.audit.move for memo in shown],
        [
            model | {column: entry for column, entry in row.items() if column != SUBJECT}
            for model, row in zip(rows, _rows(shown), strict=True)
        ],
    )


def tally(results: Results) -> str:
    counts = Counter(memo.headline for memo in memos(results))
    return "; ".join(f"{wording.in_sentence(name)}, {n}" for name, n in counts.most_common())


def _rows(shown: list[Memo]) -> list[Row]:
    rows: list[Row] = []
    for memo in shown:
        burden = memo.frozen("burden")
        rows.append(
            {
                SUBJECT: memo.audit.title,
                "At": place(memo.cohort),
                "Verdict": memo.headline,
                **{
                    heading(metric): bare(burden.one(metric), form)
                    if memo.judged
                    else Cell(wording.ABSENT, missing=True)
                    for metric, form in (("sensitivity", ".0%"), ("alerts_per_100_days", ",.0f"))
                },
                "To blame": memo.cause,
                "Cheapest fix": memo.fix,
            }
        )
    return rows
