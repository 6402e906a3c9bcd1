"""Fit a model at the source, and score the source out of fold."""

from crossward.cohorts.places import Place
from crossward.config.learners import Estimator, Learner
from crossward.jobs.entry import load_trees, run
from crossward.models.scoring import fit
from crossward.store import Store


def main(
    store: Store,
    threads: int,
    place: Place,
    key: str,
    families: list[str],
    learner: Estimator | Learner,
    cross_fit: bool,
) -> None:
    if learner.kind == "boosted":
        load_trees()
    fit(store, place, key, families, learner, cross_fit, threads)


if __name__ == "__main__":
    run(main)
