"""Fit a model with a leak, on purpose."""

from crossward.config.boundaries import Design
from crossward.config.learners import Learner
from crossward.jobs import learning, tables
from crossward.jobs.entry import Job, run
from crossward.models import leaks
from crossward.models.matrix import Matrix
from crossward.storage import write_table


def main(job: Job, design: Design, learner: Learner, mistake: str) -> None:
    source = learning.sides(job, design)[0]
    files = learning.feature_files(job, design)[source.site]
    if mistake == "by_hour":
        scores = leaks.split_by_hour(design, source, Matrix(files), learner)
    else:
        admission = tables.hours(job, design)[source.site].select("admission").collect()
        filled = Matrix([leaks.filled_backwards(file, admission.to_series()) for file in files])
        scores = leaks.fill_from_the_future(design, source, filled, learner)
    write_table(scores, job.output.scores)


if __name__ == "__main__":
    run(main)
