"""Which admissions one cohort holds."""

from crossward.cohorts.membership import enrol
from crossward.jobs.entry import run

if __name__ == "__main__":
    run(enrol)
