"""The headline figures again, on each further split."""

import polars as pl

from crossward.audit import discrimination, evaluation, thresholds
from crossward.audit.contrasts import contrasts
from crossward.audit.ledger import Ledger
from crossward.audit.scored import crossing
from crossward.config.alerts import Sweep, Utility
from crossward.config.boundaries import Design
from crossward.jobs import tables
from crossward.jobs.entry import Job, run
from crossward.storage import write_table

RESAMPLES = 100  # only to tell whether a split's internal AUC is clear of chance


def main(
    job: Job,
    keys: dict[str, str | None],
    design: Design,
    repeats: int,
    operating: tuple[Utility, Sweep, float | None] | None,
) -> None:
    ledger, admissions = Ledger(keys).under(analysis="repeats"), tables.admissions(job, design)
    for repeat in range(1, repeats + 1):
        # Scores that were not fitted are stored once, as repeat 0, and serve every split.
        scores = pl.scan_parquet(job.input.scores).filter(pl.col("repeat").is_in([0, repeat]))
        split = crossing(design, admissions, scores.collect(), RESAMPLES, repeat=repeat)
        rows = ledger.under(repeat=repeat)
        discrimination.overall(rows, split)
        if operating:
            costs, sweep, given = operating
            evaluation.at_threshold(rows, split, "headline", given, costs, None, None)
            evaluation.repick(rows, split, thresholds.frozen(split, given, costs), costs, sweep)
    table = pl.concat([ledger.table(), contrasts(ledger.table(), design.cohorts[0].name, [])])
    no_interval = (
        pl.lit(None, table.schema[name]).alias(name) for name in ("low", "high", "draws")
    )
    write_table(table.with_columns(no_interval), job.output.estimates)


if __name__ == "__main__":
    run(main)
