"""Score one target with a batch of fitted models."""

from crossward.jobs.entry import load_trees, run
from crossward.models.scoring import score

if __name__ == "__main__":
    load_trees()
    run(score)
