"""After any fault, the next run gives the estimates of a clean one."""

import os
import shutil
import signal
import subprocess
import time
import zipfile

import pytest
from polars.testing import assert_frame_equal

from crossward.config.channels import dictionary
from runs import SMALL, command, edited, estimates, export, pending, run

pytestmark = pytest.mark.slow
FITTED = edited(SMALL, {"boundaries": {"move": SMALL["boundaries"]["move"] | {"models": ["own"]}}})
GIVEN = {
    "name": "small",
    "resamples": 50,
    "sites": {"north": {"path": "north.csv", "public": True}},
    "columns": {"admission": "csn", "time": "scored_at", "onset": "sepsis_at"},
    "models": {"vendor": {"kind": "given", "column": "risk", "threshold": 0.03}},
    "replay": False,
}


def started(folder, config):
    return subprocess.Popen(
        command(folder, config, "--cores", "2"),
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def until(process, rule):
    assert any(f"rule {rule}:" in line for line in process.stdout), f"{rule} never started"


def test_kills_in_every_stage_and_the_number_of_cores_change_nothing(tmp_path):
    clean, killed = tmp_path / "clean", tmp_path / "killed"
    clean.mkdir(), killed.mkdir()
    run(clean, FITTED, cores=1)
    for rule in ("ingest", "features", "fit", "remedies", "compare", "report"):
        with started(killed, FITTED) as process:
            until(process, rule)
            time.sleep(0.3)
            os.killpg(process.pid, signal.SIGKILL)
    run(killed, FITTED)
    assert_frame_equal(estimates(killed), estimates(clean), check_exact=True)
    assert not list(killed.rglob(".*part"))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    export(admissions=400).write_csv(folder / "north.csv")
    run(folder, GIVEN)
    return folder


@pytest.fixture
def folder(clean, tmp_path):
    """A finished run, on an input that is shared with the clean one."""
    run(tmp_path, GIVEN | {"data": str(clean)})
    return tmp_path


@pytest.mark.parametrize(
    "name",
    ["estimates.parquet", "private/sites/north/hours.parquet", "private/answers/alerts/*/*/v*.npz"],
)
def test_truncated_tables_are_made_again(clean, folder, name):
    (file,) = (folder / "results/small").glob(name)
    times, config = file.stat(), GIVEN | {"data": str(clean)}
    os.truncate(file, times.st_size // 2)
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    before = snapshot(folder)
    assert "disclose" in pending(folder, config)
    assert snapshot(folder) == before  # a dry run changes nothing
    run(folder, config)
    assert file.stat().st_size == times.st_size
    assert_frame_equal(estimates(folder), estimates(clean))


def snapshot(folder):
    return {file: file.read_bytes() for file in (folder / "results").rglob("*") if file.is_file()}


def test_lost_records_and_a_changed_config(clean, tmp_path):
    config = GIVEN | {"data": str(clean)}
    run(tmp_path, edited(config, {"models.vendor.threshold": 0.2, "replay": True}))
    shutil.rmtree(tmp_path / ".snakemake")
    run(tmp_path, config)
    assert_frame_equal(estimates(tmp_path), estimates(clean))
    assert not (tmp_path / "results/small/private/replay.html").exists()


def test_an_input_edited_in_place(clean, tmp_path):
    file, right = tmp_path / "north.csv", (clean / "north.csv").read_bytes()
    file.write_bytes(right.replace(b",0.0", b",0.9"))
    times = file.stat()
    run(tmp_path, GIVEN)
    file.write_bytes(right)
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))  # the same size and time
    run(tmp_path, GIVEN)
    assert_frame_equal(estimates(tmp_path), estimates(clean))


def test_two_configs_in_one_folder_stay_apart(clean, folder):
    config = GIVEN | {"data": str(clean)}
    run(folder, edited(config, {"name": "other", "outcome.horizon": 12}))
    assert not estimates(folder, "other").equals(estimates(clean))
    assert_frame_equal(estimates(folder), estimates(clean))
    assert pending(folder, config) == set()


def test_a_second_run_into_the_same_results_is_refused(clean, tmp_path):
    config = GIVEN | {"data": str(clean)}
    with started(tmp_path, config) as first:
        until(first, "ingest")
        os.killpg(first.pid, signal.SIGSTOP)
        shown = run(tmp_path, config, fails=True)
        os.killpg(first.pid, signal.SIGKILL)
    assert "Another run is writing" in shown


def test_a_truncated_zip_is_refused_on_the_terminal_and_then_mended(tmp_path):
    config = {
        "name": "small",
        "sites": {"a": {"format": "physionet", "path": "records.zip"}},
        "models": {"sirs": {"kind": "rule", "rule": "sirs"}},
    }
    header = [
        *dictionary(),
        "Age",
        "Gender",
        "Unit1",
        "Unit2",
        "HospAdmTime",
        "ICULOS",
        "SepsisLabel",
    ]
    with zipfile.ZipFile(tmp_path / "whole.zip", "w") as archive:
        for number in range(30):
            rows = ["|".join(["NaN"] * 34 + f"60 1 1 0 -2 {hour} 0".split()) for hour in (1, 2)]
            archive.writestr(f"p{number}.psv", "\n".join(["|".join(header), *rows]))
    whole = (tmp_path / "whole.zip").read_bytes()
    (tmp_path / "records.zip").write_bytes(whole[: len(whole) // 2])
    shown = run(tmp_path, config, fails=True)
    assert (
        "records.zip" in shown.strip().split("\n\n")[-2] + shown[-400:] and "Traceback" not in shown
    )
    assert not list(tmp_path.rglob("*.parquet"))
    (tmp_path / "records.zip").write_bytes(whole)
    run(tmp_path, config)
    assert estimates(tmp_path).filter(metric="hours_mean")["estimate"].item() == 2
