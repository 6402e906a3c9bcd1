"""The inputs of the jobs that make scores."""

from crossward.config.boundaries import Design
from crossward.jobs import tables
from crossward.jobs.entry import Job
from crossward.models.matrix import Matrix
from crossward.models.scoring import CohortHours, cohort_hours


def sides(job: Job, design: Design) -> list[CohortHours]:
    hours = tables.hours(job, design)
    index = {site: table.select("admission", "hour").collect() for site, table in hours.items()}
    return cohort_hours(design, tables.admissions(job, design), index)


def feature_files(job: Job, design: Design) -> dict[str, list[str]]:
    files = list(job.input.features)
    each = len(files) // len(design.sites)
    return {site: files[index * each :][:each] for index, site in enumerate(design.sites)}


def matrices(job: Job, design: Design) -> dict[str, Matrix]:
    return {site: Matrix(files) for site, files in feature_files(job, design).items()}
