"""The verdicts, from the estimates and the limits."""

from crossward.compare.verdict import verdicts
from crossward.config.limits import Limits
from crossward.jobs.entry import run
from crossward.store import ESTIMATES, VERDICTS, Store


def main(store: Store, limits: Limits, provenance: dict[str, str]) -> None:
    store.save(VERDICTS, verdicts(store.load(ESTIMATES).collect(), limits, provenance))


if __name__ == "__main__":
    run(main)
