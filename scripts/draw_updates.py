"""Update a model on growing local samples, for the learning curve."""

import polars as pl

from crossward.cohorts import learning_samples
from crossward.config.boundaries import Design
from crossward.jobs import learning
from crossward.jobs.entry import Job, run
from crossward.models import updating
from crossward.storage import write_table


def main(job: Job, design: Design) -> None:
    matrices, scores = learning.matrices(job, design), [updating.UPDATED.to_frame()]
    for index, target in list(enumerate(learning.sides(job, design)))[1:]:
        base = pl.read_parquet(job.input.scores).filter(cohort=index)["score"].to_numpy()
        for key, local in learning_samples(design, target.admissions)[1].items():
            if fitted := updating.update(design, target, matrices[target.site], base, local):
                scores.append(updating.variant(index, str(key), fitted[0]))
    write_table(pl.concat(scores), job.output.scores)


if __name__ == "__main__":
    run(main)
