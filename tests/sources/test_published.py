"""The examples for published layouts, as written and as `init` writes them, on invented files."""

import json
from pathlib import Path

import polars as pl
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from crossward.config.channels import dictionary
from crossward.load import validated
from crossward.sources.layouts import LAYOUTS, example
from crossward.sources.site import read_site
from crossward.sources.starter import starting_config
from runs import estimates, run
from sources import published
from sources.exports import assert_same

STAYS, ROWS = published.hospital()
NAMES = ["clif", "omop", "eicu", "seismometer", "meds", "kaggle"]


def sites(text, folder):
    config = validated(yaml.safe_load(text), "the config", folder)
    scores = [model.column for model in config.models.values() if model.column]
    return [
        read_site(name, site, config.outcome, scores=scores, channels=dictionary())[0]
        for name, site in config.sites.items()
    ]


@pytest.mark.parametrize("layout", ["clif", "omop", "eicu"])
def test_every_layout_gives_the_same_hospital(tmp_path, layout):
    getattr(published, layout)(tmp_path)
    (data,) = sites(example(layout), tmp_path)
    stays = data.admissions.sort("id")
    assert stays["onset"].to_list() == [
        end / 60 if died else None for end, died in STAYS["end", "died"].rows()
    ]
    assert stays["sex"].to_list() == ["male", "male", "female", "female"] * (STAYS.height // 4)
    assert stays["age"].median() == pytest.approx(66, abs=1)
    hours = data.hours.join(stays, on="admission").drop_nulls("HR").sort("id", "hour")
    assert hours["hour"].to_list() == (ROWS["minute"] // 60).to_list()
    for channel in ("HR", "Resp", "Temp", "Lactate"):
        assert hours[channel].to_numpy() == pytest.approx(ROWS[channel.lower()].to_numpy())


@pytest.mark.parametrize("layout", NAMES)
def test_init_recognises_a_folder(tmp_path, layout):
    folder = tmp_path / "my: export, #1"
    folder.mkdir()
    getattr(published, layout)(folder)
    text = starting_config([folder], tmp_path).replace("CHOOSE", "Sepsis")
    assert "no such" not in text and "not used" not in text
    for guessed, given in zip(sites(text, tmp_path), sites(example(layout), folder), strict=True):
        assert_same(guessed, given)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_init_knows_each_path_of_an_example(layout):
    config = validated(yaml.safe_load(example(layout)), layout)
    named = {Path(path).name for site in config.sites.values() for path in site.files()}
    assert named == set(LAYOUTS[layout])


def test_init_takes_scores_beside_a_layout_and_marks_a_missing_table(tmp_path):
    published.clif(tmp_path)
    scored_at = published.at(published.MINUTE).dt.replace_time_zone("UTC")
    ROWS.select(csn="stay", scored_at=scored_at, risk="score").write_csv(tmp_path / "vendor.csv")
    (data,) = sites(starting_config([tmp_path], tmp_path), tmp_path)
    assert data.hours["score:risk"].count() == ROWS.height
    (tmp_path / "clif_adt.parquet").unlink()
    assert "time: in_dttm}  # CHECK: no such table" in starting_config([tmp_path], tmp_path)


def news():
    """The parts of the score that the invented hospital has, by their published bands."""
    bands = {
        "hr": ([40, 50, 90, 110, 130], [3, 1, 0, 1, 2, 3]),
        "resp": ([8, 11, 20, 24], [3, 1, 0, 2, 3]),
        "temp": ([35, 36, 38, 39], [3, 1, 0, 1, 2]),
    }
    return [
        sum(points[sum(row[name] > top for top in tops)] for name, (tops, points) in bands.items())
        for row in ROWS.iter_rows(named=True)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("layout", NAMES)
def test_a_whole_run(tmp_path, layout):
    getattr(published, layout)(tmp_path)
    config = yaml.safe_load(example(layout)) | {"resamples": 50}
    ((name, model),) = config["models"].items()
    # With its threshold given, a score is judged on every stay.
    model |= {"fit": {"trees": 20}} if layout == "kaggle" else {"threshold": 0.5}
    run(tmp_path, config, cores=1)
    assert json.loads((tmp_path / "results" / layout / "verdicts.json").read_text())
    found = estimates(tmp_path, layout).filter(
        analysis="performance", metric="auroc", subgroup="all", model=name
    )
    if layout == "kaggle":
        found, stays = found.filter(cohort="B"), STAYS.filter(pl.col("stay") > 5090)
        assert found["admissions"].to_list() == [stays.height]
        assert found["estimate"].item() > 0.75
        return
    assert found.select("admissions", "events").rows() == [(STAYS.height, STAYS["died"].sum())]
    scores = ROWS["score"] if layout in ("seismometer", "meds") else news()
    near = ROWS["died"] & (ROWS["end"] - ROWS["minute"] <= 60 * config["outcome"]["horizon"])
    assert found["estimate"].item() == pytest.approx(roc_auc_score(near, scores), abs=0.001)
