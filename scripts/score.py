"""Score one target with a batch of fitted models."""

from crossward.cohorts.places import Place
from crossward.jobs.entry import load_trees, run
from crossward.models.scoring import score
from crossward.scorers import Scorer
from crossward.store import Store


def main(store: Store, place: Place, batch: list[Scorer]) -> None:
    if any(own.learner and own.learner.kind == "boosted" for own in batch):
        load_trees()
    score(store, place, batch)


if __name__ == "__main__":
    run(main)
