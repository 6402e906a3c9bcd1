"""Every verdict on a line of its own."""

from crossward import wording
from crossward.report.blocks import Row, Table
from crossward.report.lookup import Results, place
from crossward.report.sections.common import SUBJECT
from crossward.report.summary import memos
from crossward.wording import Cell, bare, heading


def overview(results: Results) -> Table:
    rows: list[Row] = []
    for memo in memos(results):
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
    moves = [audit.move for audit in results.audits]
    return Table("verdicts", "Verdicts", "At the frozen threshold.", "verdict", moves, rows, 1)
