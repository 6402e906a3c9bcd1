"""For each example with given scores, `api.audit` gives every row that the workflow does."""

import numpy as np
import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal

from crossward import api
from crossward.config.channels import dictionary
from crossward.paths import ROOT
from runs import export, run
from sources import published

pytestmark = pytest.mark.slow
GIVEN = sorted(
    file.stem
    for file in (ROOT / "config/examples").glob("*.yaml")
    if "kind: given" in file.read_text()
)


def vendor_scores(folder):
    north, south = (
        export(admissions=500, seed=s).with_columns(pl.col("risk") * 100) for s in (1, 2)
    )
    north.write_csv(folder / "north.csv")
    south.drop("sepsis_at").write_csv(folder / "south.csv")
    south[["csn", "sepsis_at"]].drop_nulls().unique().write_csv(folder / "onsets.csv")


def challenge_predictions(folder):
    rng, hour = np.random.default_rng(0), np.arange(1, 25)
    for name in ("training_setA", "training_setB", "predictions"):
        (folder / name).mkdir()
    for number in range(240):
        label, name = (hour > rng.integers(8, 20)) * int(number % 3 == 0), f"p{number:06}.psv"
        facts = {
            "Age": 30 + number % 50,
            "Gender": number % 2,
            "Unit1": 1,
            "Unit2": 0,
            "HospAdmTime": -2,
        }
        columns = (
            dict.fromkeys(dictionary(), np.nan) | facts | {"ICULOS": hour, "SepsisLabel": label}
        )
        pl.DataFrame(columns).write_csv(
            folder / f"training_set{'AB'[number % 2]}" / name, separator="|"
        )
        risk = (rng.random(24) + label / 2) / 1.5
        entry = pl.DataFrame({"PredictedProbability": risk, "PredictedLabel": (risk > 0.6) * 1})
        entry.write_csv(folder / "predictions" / name, separator="|")


@pytest.mark.parametrize("name", GIVEN)
def test_the_api_equals_the_workflow(tmp_path, name):
    (globals().get(name) or getattr(published, name))(tmp_path)
    config = yaml.safe_load((ROOT / f"config/examples/{name}.yaml").read_text()) | {"resamples": 50}
    run(tmp_path, config, "--until", "compare", cores=1)

    def frame(site):
        if site.get("format") == "physionet":
            return pl.DataFrame()
        file = tmp_path / site["path"]
        return pl.read_csv(file) if file.suffix == ".csv" else pl.read_parquet(file)

    frames = {own: frame(site) for own, site in config["sites"].items()}
    stored = pl.read_parquet(tmp_path / "results" / config["name"] / "private/estimates.parquet")
    assert stored["estimate"].count() > 300
    assert_frame_equal(api.audit(frames, curves=True, **config | {"data": str(tmp_path)}), stored)
