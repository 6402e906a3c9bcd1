"""Keeps a results folder trustworthy across kills, damage and lost records."""

import fcntl
import os
import sys
from pathlib import Path
from typing import TextIO

REFUSAL = "refusal.txt"
_locks: list[TextIO] = []


def records() -> str:
    """A file as old as Snakemake's records. Once they are lost, all that reads it is remade."""
    file = Path(".snakemake/crossward")
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.touch()
    return str(file)


def claim(private: str) -> None:
    """Take the folder for this run. Unlike Snakemake's own lock, this one ends with a kill."""
    folder = Path(private)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _locks.append((folder / "lock").open("w"))
    try:
        fcntl.flock(_locks[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Another run is writing {folder.parent}. Wait for it, or use another `name`.")
    for leftover in (folder / REFUSAL, *folder.parent.rglob(".*.part")):
        leftover.unlink(missing_ok=True)


def discard_damaged(results: str) -> None:
    """Remove stored tables that were cut short, so that they are made again."""
    for file in Path(results).rglob("*.parquet"):
        with file.open("rb") as opened:
            opened.seek(max(opened.seek(0, os.SEEK_END) - 4, 4))
            whole = opened.read() == b"PAR1"
        if not whole:
            file.unlink()


def show_refusal(private: str) -> None:
    """Last on the terminal, also where the job ran on another machine."""
    if (report := Path(private).parent / "report.html").exists():
        print(f"\n{report} is from an earlier run.", file=sys.stderr)
    if (file := Path(private, REFUSAL)).exists():
        print(f"\n{file.read_text(encoding='utf-8')}\n", file=sys.stderr)
