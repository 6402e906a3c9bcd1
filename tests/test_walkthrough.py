"""docs/vendor.md, run as written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from crossward.paths import ROOT
from runs import export


@pytest.mark.slow
def test_the_walkthrough(tmp_path):
    north, south = (
        export(admissions=1500, seed=seed).drop("admitted_at").with_columns(pl.col("risk") * 100)
        for seed in (1, 2)
    )
    north.write_csv(tmp_path / "north.csv")
    south.drop("sepsis_at").write_csv(tmp_path / "south.csv")
    south[["csn", "sepsis_at"]].drop_nulls().unique().write_csv(tmp_path / "onsets.csv")
    page = (ROOT / "docs/vendor.md").read_text()
    assert ",".join(north.columns) in page
    (tmp_path / "vendor.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])

    commands = [
        *re.findall(r"`(crossward init .*?)`", page),
        "crossward check crossward.yaml",
        *re.findall(r"```sh\n(.*?)```", page, re.S),
    ]
    folder = os.environ.get("CROSSWARD_BIN", Path(sys.executable).parent)
    for command in commands:
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=tmp_path,
            env=os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-3000:]

    assert set(re.findall(r"rule (\w+):", done.stdout)) == {"verdict", "disclose", "report", "all"}
    results = tmp_path / "results/vendor-check"
    (verdict,) = json.loads((results / "verdicts.json").read_text())
    assert verdict["limits"].keys() == {"min_sensitivity", "max_alerts_per_100_days"}
    assert (verdict["cohort"], verdict["blamed"]) == ("south", [])
    assert "south" in (results / "report.html").read_text()
    assert not (results / "private/replay.html").exists()
