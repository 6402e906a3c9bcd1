"""Fit a model at the source, and score every cohort of the boundary."""

import json

import polars as pl

from crossward.config.boundaries import Design
from crossward.config.learners import Learner
from crossward.jobs import learning
from crossward.jobs.entry import Job, run
from crossward.models.scoring import fit_and_score
from crossward.storage import write_table, write_text


def main(job: Job, design: Design, learner: Learner, cross_fit: bool, repeats: list[int]) -> None:
    sides, matrices = learning.sides(job, design), learning.matrices(job, design)
    fits = [
        fit_and_score(
            design,
            sides,
            matrices,
            learner,
            cross_fit=cross_fit,
            repeat=repeat,
            threads=job.threads,
        )
        for repeat in repeats
    ]
    write_table(pl.concat(scores for scores, _ in fits), job.output.scores)
    write_text(json.dumps([model.to_dict() for _, model in fits if model]), job.output.models)


if __name__ == "__main__":
    run(main)
