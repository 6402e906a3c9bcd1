"""Small audits of given scores, taken through the library as far as the shareable results."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from crossward import api
from crossward.config.simulation import Simulation
from crossward.disclosure.shareable import Shareable
from crossward.load import validated
from crossward.sources.simulator import simulate
from crossward.sources.site import read_site

CONFIG = {
    "name": "check",
    "resamples": 60,
    "outcome": {"name": "sepsis"},
    "columns": {"unit": "unit", "age": "age", "sex": "sex", "subgroups": ["language"]},
    "models": {
        "vendor": {"kind": "given", "column": "risk", "threshold": 0.05, "probability": True}
    },
}


@cache
def _export(admissions, seed, levels=("English", "Spanish"), rare=(), **shift):
    """Each of `rare` is a level and how many admissions have it."""
    data = simulate(Simulation(admissions=admissions, seed=seed, channels=["HR"], **shift))
    named = [level for level, count in rare for _ in range(count)]
    common = np.random.default_rng(seed + 100).choice(levels, admissions - len(named)).tolist()
    stays = data.admissions.with_columns(language=pl.Series(named + common))
    return data.hours.join(stays, on="admission", maintain_order="left").select(
        *("onset", "unit", "age", "sex", "language", "HR"),
        admission=pl.format("CSN77{}", "admission"),
        time="hour",
        risk="score:vendor",
    )


def _audit(frames, *, public=False, **settings):
    """The arguments of `Shareable.of`."""
    source, *targets = frames
    raw = CONFIG | {"boundaries": {"move": {"source": source, "target": targets}}} | settings
    raw["sites"] = {name: {"path": f"/secret/{name}.csv", "public": public} for name in frames}
    config = validated(raw, "test", Path())
    estimates = api.audit(frames, curves=True, **raw)
    scores = sorted({model.column for model in config.models.values()})
    read = [
        read_site(
            name,
            site,
            config.outcome,
            scores=scores,
            channels=config.all_channels,
            frame=frames[name],
        )
        for name, site in config.sites.items()
    ]
    return {
        "config": config,
        "estimates": estimates,
        "verdicts": api.verdicts(estimates, **settings.get("limits", {})),
        "flow": pl.concat(data.flow for data, _ in read),
        "channels": pl.concat(summary for _, summary in read),
        "digests": [],
        "versions": {},
    }


@pytest.fixture(scope="session")
def export():
    return _export


@pytest.fixture(scope="session")
def audit():
    return _audit


@pytest.fixture(scope="session")
def shifted():
    """A public audit in which the target's scores have shifted."""
    frames = {"north": _export(1500, 1), "south": _export(3000, 2, score_shift=1.5)}
    return Shareable.of(**_audit(frames, public=True))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as running:
        yield running.chromium.launch(executable_path=chromium)
