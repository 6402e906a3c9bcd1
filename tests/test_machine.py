"""A machine that cannot run the workflow is told so at the start, in plain words."""

import ctypes
import errno
import fcntl
import os
import sys

import pytest

from crossward.cli import main
from crossward.errors import InputError
from crossward.jobs import folder, machine
from crossward.jobs.rules import needs


def failing(number):
    def call(*_, **__):
        raise OSError(number, os.strerror(number))

    return call


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "execv", failing(errno.EPERM))


def test_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="WSL"):
        main(["run"])


def test_a_read_only_folder(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(SystemExit, match="cannot be written"):
        main(["run"])


def test_a_results_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "results").write_text("a file")
    with pytest.raises(SystemExit, match="results/mine cannot be written"):
        folder.claim("results/mine")


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_with_no_locks(monkeypatch, number):
    monkeypatch.setattr(fcntl, "flock", failing(number))
    with pytest.raises(SystemExit, match="cannot lock files"):
        folder.claim("results/mine")


def test_no_openmp(monkeypatch):
    machine.refuse_broken_trees()
    monkeypatch.setattr(ctypes, "CDLL", failing(errno.ENOENT))
    with pytest.raises(InputError, match="brew install libomp"):
        machine.refuse_broken_trees()


def test_memory_follows_what_is_inside_a_folder(tmp_path):
    (tmp_path / "site/part").mkdir(parents=True)
    with (tmp_path / "site/part/rows.parquet").open("wb") as file:
        file.truncate(50 * 10**6)
    assert needs(per_mb=40)["mem_mb"](None, ["site"], 1) == 1500 + 40 * 50
