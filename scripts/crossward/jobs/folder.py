"""Keeps a results folder trustworthy across kills, damage, copies and changes of privacy."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

from crossward.jobs.entry import REFUSAL
from crossward.questions.remedies import POLICIES
from crossward.storage import manifest, members_of, write_text
from crossward.store import slug

SHARED = (
    "estimates.csv",
    "estimates.parquet",
    "curves.parquet",
    "verdicts.json",
    "signals.json",
    "details.json",
    "run.json",
)
ENDINGS = {".parquet": (b"PAR1", 4), ".npz": (b"PK\x05\x06", 22)}  # and how far from the end
_locks: list[TextIO] = []


def witness(results: str, of: str = "results") -> str:
    """A file beside Snakemake's records. Once it changes, every job that reads it runs again."""
    return f".snakemake/crossward-{Path(results).name}/{of}"


def inspect(results: str, tables: Iterable[str]) -> None:
    """Renew the witness of whatever cannot be trusted. Nothing under `results` is changed."""
    folder, ours = Path(results), Path(witness(results, "seal"))
    theirs = folder / "private" / "seal"
    # Snakemake's records are by path, so they would vouch for files that were copied or restored.
    sealed = ours.exists() and theirs.exists() and ours.read_bytes() == theirs.read_bytes()
    stored = [*(folder / "private" / path for path in tables), *(folder / name for name in SHARED)]
    sound = {"results": sealed and not any(map(_cut_short, stored))}
    for name in ("report", "policies"):
        sound[name] = all(file.exists() for file in members_of(folder, name))
    for name, trusted in sound.items():
        if not (trusted and Path(witness(results, name)).exists()):
            write_text(uuid4().hex, witness(results, name))


def claim(results: str) -> None:
    """Take the folder for this run. Unlike Snakemake's own lock, this one ends with a kill."""
    import fcntl  # Windows has none, and is refused before this

    folder, private = Path(results), Path(results, "private")
    try:
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
        _locks.append((private / "lock").open("w"))
    except OSError as error:
        sys.exit(f"{folder} cannot be written ({error.strerror}). Run from a folder of your own.")
    try:
        fcntl.flock(_locks[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Another run is writing {folder}. Wait for it, or use another `name`.")
    except OSError:
        sys.exit(
            f"The file system of {folder} cannot lock files, so two runs could spoil each other. "
            "Run from a folder on another disk, or ask for it to be mounted with `flock`."
        )
    (private / REFUSAL).unlink(missing_ok=True)
    for scratch in folder.rglob(".*.crossward-part"):
        scratch.unlink()
    _adopt_unlisted(folder)
    seal = uuid4().hex
    for file in (private / "seal", witness(results, "seal")):
        write_text(seal, file)


def withdraw_if_no_longer_public(config: Mapping[str, Any]) -> None:
    """Move a site's unsuppressed figures under `private/` at once, since the run may yet fail."""
    folder, sites = Path("results", Path(str(config.get("name"))).name), config.get("sites")
    if not (folder / "run.json").is_file():
        return

    def is_open(site: Any) -> bool:
        public = isinstance(site, dict) and str(site.get("public")).lower() in ("true", "yes")
        return public or (isinstance(site, dict) and site.get("simulate") is not None)

    try:
        before = json.loads((folder / "run.json").read_bytes())["config"]["sites"]
    except ValueError:  # damaged, so any site may have been public
        before = {None: {"public": True}}
    now = sites if isinstance(sites, dict) else {}
    if any(is_open(site) and not is_open(now.get(name)) for name, site in before.items()):
        _adopt_unlisted(folder)
        shared = [
            *members_of(folder, "report"),
            *(folder / name for name in ("report.html", *SHARED)),
        ]
        for file in filter(Path.exists, shared):  # run.json last, so that a kill leaves none behind
            os.renames(file, folder / "private" / "withdrawn" / file.relative_to(folder))


def show_refusal(results: str) -> None:
    """Last on the terminal, also where the job ran on another machine."""
    if (report := Path(results, "report.html")).exists():
        print(f"\n{report} is from an earlier run.", file=sys.stderr)
    if (file := Path(results, "private", REFUSAL)).exists():
        print(f"\n{file.read_text(encoding='utf-8')}\n", file=sys.stderr)


def _cut_short(file: Path) -> bool:
    if file.suffix not in ENDINGS or not file.exists():
        return False
    mark, back = ENDINGS[file.suffix]
    with file.open("rb") as opened:
        opened.seek(max(opened.seek(0, os.SEEK_END) - back, 0))
        return opened.read(len(mark)) != mark or file.stat().st_size <= len(mark)


def _adopt_unlisted(folder: Path) -> None:
    """A folder from release 0.1.0 has no manifests: its page and its policies say what is ours."""
    if not manifest(folder, "report").exists() and (page := folder / "report.html").exists():
        blocks = re.findall(r'id="(table|figure)-([\w-]+)"', page.read_text(encoding="utf-8"))
        endings = {"table": ("csv", "md"), "figure": ("svg",)}
        files = [f"{kind}s/{name}.{end}" for kind, name in blocks for end in endings[kind]]
        write_text(json.dumps(files), manifest(folder, "report"))
    if not manifest(folder, "policies").exists():
        saved = (
            f for name in POLICIES for f in folder.glob(f"private/policies/*/*/*/*.{name}.json")
        )
        files = [str(file.relative_to(folder)) for file in saved if _names_itself(file)]
        write_text(json.dumps(files), manifest(folder, "policies"))


def _names_itself(policy: Path) -> bool:
    """A copy that a user made has another name than the cohort inside it."""
    named = re.search(r'"cohort":(".*?"),"policy"', policy.read_text("utf-8", "replace"))
    return named is not None and policy.stem.rpartition(".")[0] == slug(json.loads(named[1]))
