"""Times Crossward and the usual way side by side, and prints the table of docs/performance.md.

    python benchmarks/speed.py [--data DIR]

Each piece of work runs in a process of its own. Without PhysioNet's zips in DIR, only the audits
of given scores are timed.
"""

import argparse
import resource
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    result: Any = None

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))


def cost(work: str, *arguments: Any) -> Cost:
    """`work` names a function that returns its own seconds, and so leaves its set-up out."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, work, *arguments).result()


def _measured(work: str, *arguments: Any) -> Cost:
    module, name = work.split(".")
    function: Callable[..., Any] = getattr(import_module(f"work_{module}"), name)
    seconds, result = function(*arguments)
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return Cost(seconds, max(usage.ru_maxrss for usage in usages) / 1024, result)


def row(work: str, interface: str, ours: Cost, usual: Cost) -> None:
    print(
        f"| {work} | {interface} | {ours.seconds:.1f} | {usual.seconds:,.0f} "
        f"| {usual.seconds / ours.seconds:.1f} | {ours.megabytes:,.0f} | {usual.megabytes:,.0f} |",
        flush=True,
    )


def studies(data: Path, folder: Path) -> None:
    usual = {
        name: cost(f"usual.{name}", data, folder)
        for name in ("ingest", "features", "fit", "ablations", "intervals", "score")
    }
    ours = {
        name: cost(f"ours.{name}", data, folder)
        for name in ("ingest", "features", "fit", "intervals", "score", "workflow")
    }
    row("Ingest of both hospitals", "Python", ours["ingest"], usual["ingest"])
    row("Full features of both, written", "Python", ours["features"], usual["features"])
    areas = f"held-out AUROC {ours['fit'].result:.3f} against {usual['fit'].result:.3f}"
    row(f"One full fit ({areas})", "Python", ours["fit"], usual["fit"])
    row("1,000 resamples of all metrics on B", "Python", ours["intervals"], usual["intervals"])
    row("Challenge scores of B", "Command", ours["score"], usual["score"])
    fits = usual["ingest"] + usual["features"] + usual["fit"] + usual["ablations"]
    whole = "Ingest, features, fit, intervals, leakage and ablations"
    row(
        whole,
        "Workflow",
        ours["workflow"],
        fits + usual["intervals"] + usual["intervals"] + usual["intervals"],
    )
    row("The same, with no intervals in the usual way", "Workflow", ours["workflow"], fits)


def audits(folder: Path) -> None:
    for shape in cost("exports.write", folder).result:
        usual = cost("usual.audit", folder / shape)
        for interface in ("Command", "Python"):
            ours = cost(f"ours.audit_by_{interface.lower()}", folder / shape)
            row(f"Given scores: {shape}", interface, ours, usual)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    print("| Work | Interface | Seconds | Usual way | Times as fast | Peak MB | Usual way |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        if options.data:
            studies(options.data.resolve(), Path(scratch))
        audits(Path(scratch))
