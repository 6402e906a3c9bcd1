"""Some questions, of one cohort and one batch of scores."""

from typing import Any

from crossward.asking.tasks import Task, ask
from crossward.jobs.entry import load_trees, run
from crossward.store import Store


def main(store: Store, task: Task, settings: dict[str, Any]) -> None:
    no_trees = all(own.learner and own.learner.kind != "boosted" for own in task.batch[:1])
    if any(question.fits for question, _ in task.questions()) and not no_trees:
        load_trees()
    ask(store, task, settings)


if __name__ == "__main__":
    run(main)
