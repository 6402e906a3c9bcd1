"""The download as a rule. Its endpoint is always a closed port on loopback."""

import socket
import zipfile

import pytest

from crossward.paths import DOWNLOADS
from runs import pending, run

CONFIG = {
    "name": "small",
    "sites": {"B": {"format": "physionet", "path": "training_setB"}},
    "models": {"sirs": {"kind": "rule", "rule": "sirs"}},
}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "false")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


def test_offline_the_run_says_how_to_use_a_local_copy(tmp_path):
    shown = run(tmp_path, CONFIG, fails=True)
    assert "--config data=" in shown and "Traceback" not in shown


def test_a_download_that_is_whole_is_packed_and_read_once(tmp_path, real_data):
    with zipfile.ZipFile(real_data / "physionet2019/training_setB.zip") as archive:
        archive.extractall(tmp_path / DOWNLOADS / "unfinished")
    run(tmp_path, CONFIG, "--until", "ingest")
    assert not list(tmp_path.rglob("*.psv"))
    assert not {job.split("/")[0] for job in pending(tmp_path, CONFIG)} & {"download", "ingest"}
