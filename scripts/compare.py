"""All the estimates as one table, with the differences between them."""

from crossward.compare.gather import gather
from crossward.jobs.entry import run

if __name__ == "__main__":
    run(gather)
