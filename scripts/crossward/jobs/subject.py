"""The inputs of the jobs that ask questions of scores."""

import polars as pl

from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing, crossing
from crossward.config.base import Section
from crossward.config.boundaries import Design
from crossward.jobs import tables
from crossward.jobs.entry import Job


class Subject(Section):
    """One model's scores at one boundary."""

    keys: dict[str, str | None]
    design: Design
    resamples: int
    chose_nothing: bool

    def ledger(self) -> Ledger:
        return Ledger(self.keys)

    def crossing(self, job: Job, scores: str | None = None) -> Crossing:
        return crossing(
            self.design,
            tables.admissions(job, self.design),
            pl.read_parquet(scores or job.input.scores),
            self.resamples,
            chose_nothing=self.chose_nothing,
        )
