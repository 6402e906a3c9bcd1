"""A results folder never passes old figures as new, leaks, or loses what it did not make."""

import json
import shutil
import subprocess
import sys

import pytest

from runs import command, copy_of_the_workflow, edited, estimates, export, pending, run

pytestmark = pytest.mark.slow
CONFIG = {
    "name": "small",
    "resamples": 20,
    "sites": {"north": {"path": "north.csv", "public": True}},
    "columns": {"admission": "csn", "time": "scored_at", "onset": "sepsis_at"},
    "models": {"vendor": {"kind": "given", "column": "risk", "threshold": 0.03}},
}


@pytest.fixture
def folder(tmp_path):
    export(admissions=400).write_csv(tmp_path / "north.csv")
    run(tmp_path, CONFIG)
    return tmp_path


def threshold(folder, name):
    rows = estimates(folder, name).filter(analysis="performance", policy="frozen", model="vendor")
    return rows.filter(metric="threshold")["estimate"].item()


def test_a_copied_or_restored_folder_is_made_again(folder):
    results, changed = folder / "results", edited(CONFIG, {"models.vendor.threshold": 0.1})
    shutil.copytree(results / "small", results / "copy")
    shutil.copytree(results / "small", folder / "backup")
    run(folder, changed | {"name": "copy"})
    assert (threshold(folder, "copy"), threshold(folder, "small")) == (0.1, 0.03)
    assert pending(folder, CONFIG) == set()

    shutil.rmtree(results / "copy")
    shutil.copytree(folder / "backup", results / "copy", copy_function=shutil.copy)
    run(folder, changed | {"name": "copy"})
    assert threshold(folder, "copy") == 0.1


def test_a_renamed_model_leaves_no_policy_and_a_users_files_stay(folder):
    results = folder / "results/small"
    theirs = [
        results / "mine.parquet",
        results / "tables/mine.csv",
        results / "private/policies/note",
    ]
    for file in theirs:
        file.write_text("cut short")
    assert pending(folder, CONFIG) == set()
    (results / "tables/burden.csv").unlink()
    assert pending(folder, CONFIG) == {"report"}
    run(folder, CONFIG | {"models": {"renamed": CONFIG["models"]["vendor"]}})
    assert {file.parts[-3] for file in results.glob("private/policies/*/*/*/*")} == {"renamed"}
    assert [file.read_text() for file in theirs] == ["cut short"] * 3


@pytest.mark.parametrize("fault", ["data", "config"])
def test_a_site_that_is_no_longer_public_is_withdrawn_although_the_run_fails(folder, fault):
    results, private = folder / "results/small", edited(CONFIG, {"sites.north.public": False})
    (results / "minutes.txt").write_text("theirs")
    pending(folder, private)
    assert (results / "report.html").exists()  # a dry run changes nothing
    if fault == "data":
        (folder / "north.csv").write_text("csn,scored_at\n")
    run(folder, private | ({"resample": 1} if fault == "config" else {}), fails=True)
    assert {file.name for file in results.iterdir()} == {"private", "minutes.txt"}
    assert json.loads((results / "private/withdrawn/run.json").read_text())["format"]


def test_results_whose_record_is_damaged_are_taken_to_have_been_public(folder):
    results = folder / "results/small"
    (results / "run.json").write_text('{"format": ')
    shown = run(folder, edited(CONFIG, {"sites.north.public": False, "resample": 1}), fails=True)
    assert "Traceback" not in shown and {file.name for file in results.iterdir()} == {"private"}


def test_spaces_and_parentheses_in_every_path(tmp_path):
    place = tmp_path / "My Files (2)"
    (place / "work dir").mkdir(parents=True)
    root, folder = copy_of_the_workflow(place), place / "work dir"
    (place / "the venv").symlink_to(sys.prefix)
    export(admissions=400).write_csv(folder / "north.csv")
    line = [place / "the venv/bin/python", *command(folder, CONFIG, "--cores", "2", root=root)[1:]]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert threshold(folder, "small") == 0.03


@pytest.mark.parametrize("braced", ["work", "install", "data"])
def test_braces_in_a_path_are_refused_at_the_start(tmp_path, braced):
    work, install, data = (
        tmp_path / (f"{{{name}}}" if name == braced else name)
        for name in ("work", "install", "data")
    )
    for own in (work, install, data):
        own.mkdir()
    export(admissions=400).write_csv(data / "north.csv")
    root, config = copy_of_the_workflow(install), CONFIG | {"data": str(data)}
    shown = run(work, config, "--until", "ingest", root=root, fails=True)
    assert "Traceback" not in shown and "reads braces" in shown
