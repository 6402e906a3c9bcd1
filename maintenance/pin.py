"""Check a finished run against the pinned results and the docs, or update them from it."""

import argparse
import sys
from pathlib import Path

import pinned
from crossward.errors import InputError
from crossward.paths import ROOT
from pinned_docs import RUNS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("name", choices=RUNS)
    parser.add_argument("--results", type=Path, metavar="DIR", help="by default, results/NAME")
    given = parser.parse_args()
    name, results = given.name, given.results or Path("results", given.name)
    if given.action == "update":
        for file in pinned.update(name, results, ROOT):
            print(f"wrote {file.relative_to(ROOT)}")
    elif problems := pinned.check(name, results, ROOT):
        advice = f"If that is intended, run: python maintenance/pin.py update {name}"
        sys.exit("\n".join([*problems, advice]))
    else:
        print(f"{name}: the estimates match their baseline, and the docs match the run")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
