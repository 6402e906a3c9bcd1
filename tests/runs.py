"""Running the workflow as a user would, in a scratch folder."""

import os
import re
import shutil
import subprocess
import sys
from copy import deepcopy
from datetime import datetime

import polars as pl
import yaml

from crossward import inline
from crossward.compare.verdict import verdicts
from crossward.config.simulation import Simulation
from crossward.disclosure import sharing
from crossward.disclosure.shareable import Shareable
from crossward.load import validated
from crossward.paths import ROOT
from crossward.plan import Plan
from crossward.report import publish as report
from crossward.sources.simulator import simulate
from crossward.store import of_sites

CHANNELS = ["HR", "Temp", "Lactate"]
FAMILIES = {
    "vitals": {
        "provenance": "physiological",
        "features": [{"transform": "last", "channels": CHANNELS}],
    },
    "orders": {
        "provenance": "operational",
        "features": [{"transform": "since", "channels": CHANNELS}],
    },
    "both": {"of": ["vitals", "orders"]},
}
# The least that reaches every stage: a fitted model, a given one, and a provenance study.
SMALL = {
    "name": "small",
    "resamples": 50,
    "outcome": {"name": "sepsis", "after_onset": "challenge"},
    "sites": {
        "north": {"simulate": {"admissions": 900, "seed": 1, "channels": CHANNELS}},
        "south": {
            "simulate": {"admissions": 900, "seed": 2, "channels": CHANNELS, "score_shift": 1}
        },
    },
    "families": FAMILIES,
    "models": {
        "own": {"kind": "boosted", "features": "both", "fit": {"trees": 20}},
        "vendor": {"kind": "given", "column": "vendor", "threshold": 0.03},
    },
    "boundaries": {
        "move": {"source": "north", "target": "south"},
        "alone": {
            "study": "provenance",
            "source": "north",
            "target": "south",
            "families": ["vitals"],
            "repeats": 2,
        },
    },
}


def edited(config, edits):
    """A copy with `{"models.own.threshold": 0.1}` and the like applied."""
    config = deepcopy(config)
    for path, value in edits.items():
        *parents, key = path.split(".")
        section = config
        for parent in parents:
            section = section.setdefault(parent, {})
        section[key] = value
    return config


def command(folder, config, *flags, root=ROOT):
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    snakemake = [sys.executable, "-m", "snakemake", "-s", root / "Snakefile"]
    return [*snakemake, *flags, "--configfile", "config.yaml"]


def run(folder, config, *flags, cores=2, fails=False, root=ROOT):
    """All that the terminal shows."""
    done = subprocess.run(
        command(folder, config, *flags, "--cores", str(cores), root=root),
        cwd=folder,
        env=_importing(root),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert bool(done.returncode) == fails, done.stdout[-4000:]
    return done.stdout


def pending(folder, config, root=ROOT):
    """The jobs that a run would start, by their logs: `fit/move/own/both`."""
    shown = run(folder, config, "--dry-run", root=root)
    return set(re.findall(r"^    log: .*/private/logs/(.*)\.log$", shown, re.MULTILINE))


def copy_of_the_workflow(folder):
    """So that its code can be edited."""
    for name in ("scripts", "workflow", "profiles", "envs", "resources"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("downloads"))
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def python(code, folder, root=ROOT):
    """What this code prints, with the package under `root`."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=_importing(root),
        capture_output=True,
        text=True,
    )
    assert not done.returncode, done.stderr[-4000:]
    return done.stdout


def _importing(root):
    return os.environ | {"PYTHONPATH": str(root / "scripts")}


def shareable(config, frames=None):
    """A whole run in memory, as far as what may be shared."""
    plan = Plan(validated(config, "test"))
    store, sites = inline.scored(plan, frames or {}), plan.config.used_sites
    table = inline.estimates(plan, store)
    found = verdicts(table, plan.config.limits, plan.provenance)
    flow, channels = (
        pl.concat(map(store.load, of_sites(name, sites))).collect() for name in ("flow", "channels")
    )
    return Shareable.of(plan.config, table, found, flow, channels, [], {})


def publish(shared, folder):
    """As the rules `disclose` and `report` do."""
    sharing.write(shared, folder)
    report.publish(sharing.read(folder, shared.config), folder)


def estimates(folder, name="small"):
    return pl.read_parquet(folder / "results" / name / "estimates.parquet")


def export(**hospital):
    """A simulated hospital as its records department would export a vendor's scores."""
    data = simulate(Simulation(channels=["HR"], **hospital))
    return exported(data.admissions, data.hours.rename({"score:vendor": "score"}))


def exported(admissions, scores):
    def at(hours):
        start = datetime(2026, 1, 1) + pl.duration(minutes=17 * pl.col("admission").cast(pl.Int64))
        return start + pl.duration(hours=hours.cast(pl.Int64))

    return scores.join(admissions, on="admission", maintain_order="left").select(
        csn="id",
        admitted_at=at(pl.lit(0)),
        scored_at=at(pl.col("hour")),
        sepsis_at=at(pl.col("onset")),
        dept="unit",
        risk="score",
    )
