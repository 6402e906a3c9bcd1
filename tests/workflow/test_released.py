"""What release 0.1.0 stored, made here by that release's own code."""

import io
import json
import subprocess
import tarfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward.ledger import KEYS
from crossward.paths import ROOT
from runs import CHANNELS, SMALL, edited, estimates, python, run

pytestmark = pytest.mark.slow
RELEASE = "a025ebe"
CONFIG = edited(SMALL, {"boundaries": {"move": SMALL["boundaries"]["move"]}, "alerts.mute": 3})
APPLY = f"""
import pathlib, polars as pl
from crossward import api
from crossward.config.simulation import Simulation
from crossward.sources.simulator import simulate
hours = simulate(Simulation(admissions=200, seed=9, channels={CHANNELS})).hours
frame = hours.rename({{"hour": "time", "score:vendor": "vendor"}})
for file in sorted(pathlib.Path("results/small/private/policies").rglob("*.json")):
    channels = [] if "vendor" in file.parts else {CHANNELS}
    alerts = api.apply(file, frame, columns={{"channels": channels}}).filter("alert")
    print(file, len(alerts), alerts.select("id", "hour").hash_rows().sum())
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The release's code, and a folder in which it has run."""
    packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if packed.returncode:
        pytest.skip("this copy has no git history")
    root, folder = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("run")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(root, filter="data")
    run(folder, CONFIG, root=root)
    return root, folder


def test_its_policies_give_the_same_alerts(released):
    root, folder = released
    then = python(APPLY, folder, root)
    assert python(APPLY, folder) == then
    assert sum(int(line.split()[1]) > 0 for line in then.splitlines()) > 8


def test_its_results_folder_is_remade_with_nothing_of_the_users_lost(released):
    folder, results = released[1], released[1] / "results/small"
    before, verdicts = estimates(folder), json.loads((results / "verdicts.json").read_text())
    policies = results / "private/policies/move"
    copied = (policies / "vendor/scores/south.frozen.json").read_text()
    theirs = {
        results / "notes.txt": "minutes",
        results / "tables/mine.csv": "a,b",
        results / "figures/slide.svg": "<svg/>",
        results / "private/draft.parquet": "cut short",
        policies / "vendor/scores/approved.frozen.json": copied,
    }
    for file, text in theirs.items():
        file.write_text(text)

    models = {"own": CONFIG["models"]["own"], "renamed": CONFIG["models"]["vendor"]}
    run(folder, CONFIG | {"models": models})
    assert {file: file.read_text() for file in theirs} == theirs
    assert [file.name for file in policies.glob("vendor/*/*.json")] == ["approved.frozen.json"]
    assert (policies / "renamed/scores/south.frozen.json").exists()
    after = estimates(folder).with_columns(pl.col("model", "versus").replace("renamed", "vendor"))
    kept = before.select(*KEYS).join(
        after, list(KEYS), "left", nulls_equal=True, maintain_order="left"
    )
    assert_frame_equal(kept.select(before.columns), before)
    now = json.loads((results / "verdicts.json").read_text())
    assert {key: now[0][key] for key in verdicts[0] if key != "units"}.items() <= verdicts[
        0
    ].items()
