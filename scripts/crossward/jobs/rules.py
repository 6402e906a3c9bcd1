"""What every rule declares: its settings, its code, and what it needs of a machine."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from crossward.config.load import load
from crossward.errors import InputError
from crossward.jobs import settings
from crossward.jobs.fingerprint import code_fingerprint
from crossward.jobs.plan import Plan, Wildcards

UNPACKED = 4  # MB in memory for each MB of input, where a rule says nothing else


def planned(files: Sequence[str | Path], overrides: Mapping[str, Any]) -> Plan:
    """The plan of a valid config. An invalid one ends the run before any job starts."""
    try:
        return Plan(load(files, overrides))
    except InputError as error:
        sys.exit(str(error))


def tracked(plan: Plan, rule: str, script: str | None = None) -> dict[str, Any]:
    """A rule's params. Snakemake compares text reliably, and objects not at all."""

    def own_settings(wildcards: Wildcards) -> str:
        return json.dumps(
            to_jsonable_python(getattr(settings, rule)(plan, wildcards)), sort_keys=True
        )

    return {"settings": own_settings, "code": code_fingerprint(script or rule)}


def needs(*, per_mb: float = UNPACKED, most: float = 8000) -> dict[str, Callable[..., int]]:
    """Memory and minutes that grow with the input, and again with each retry."""

    def mem_mb(wildcards: Wildcards, input: Any, attempt: int) -> int:
        return ceil(min(1500 + per_mb * input.size_mb, most) * attempt)

    def runtime(wildcards: Wildcards, input: Any, attempt: int) -> int:
        return ceil((10 + input.size_mb / 50) * attempt)

    return {"mem_mb": mem_mb, "runtime": runtime}


def fit_threads(wildcards: Wildcards, input: Any) -> int:
    """Small fits gain more from running side by side than from threads."""
    # Not `input.size_mb`, which is no number in a dry run whose inputs are still to be made.
    size = sum(file.stat().st_size for file in map(Path, input) if file.exists())
    return min(4, 1 + size // 1_500_000_000)


def drop_default_rate_limit(scheduler: Any) -> None:
    """With a limit, each finished job leaves a timer that wakes the scheduler once a second.

    A few hundred jobs in, that is a third of a core. A limit that the user set is kept.
    """
    limiter = getattr(scheduler, "job_rate_limiter", None)
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        scheduler.job_rate_limiter = None
