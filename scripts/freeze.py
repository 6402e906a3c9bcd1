"""A batch of models' alert rules, from the source alone."""

from crossward.asking.freezing import freeze
from crossward.jobs.entry import run

if __name__ == "__main__":
    run(freeze)
