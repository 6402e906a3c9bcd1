"""Update a model on each target's local sample: as a whole, and in its operational part."""

import json
from itertools import compress

import polars as pl

from crossward.cohorts import local_sample
from crossward.config.boundaries import Design
from crossward.jobs import learning
from crossward.jobs.entry import Job, run
from crossward.models import updating
from crossward.models.matrix import Matrix
from crossward.storage import write_table, write_text


def main(job: Job, design: Design, operational: list[bool], local_admissions: int) -> None:
    files = learning.feature_files(job, design)
    scores, corrections = [updating.UPDATED.to_frame()], {}
    for index, target in list(enumerate(learning.sides(job, design)))[1:]:
        local = local_sample(design, target.admissions, local_admissions)
        reads = {
            "updated": files[target.site],
            "reestimated": [*compress(files[target.site], operational)],
        }
        # A model with no operational part has one base, and so nothing to re-estimate.
        for (policy, own), base in zip(reads.items(), job.input.bases, strict=False):
            score = pl.read_parquet(base).filter(cohort=index)["score"].to_numpy()
            if fitted := updating.update(design, target, Matrix(own), score, local):
                scores.append(updating.variant(index, policy, fitted[0]))
                corrections[f"{index} {policy}"] = fitted[1].to_dict()
    write_table(pl.concat(scores), job.output.scores)
    write_text(json.dumps(corrections), job.output.corrections)


if __name__ == "__main__":
    run(main)
