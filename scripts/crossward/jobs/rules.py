"""What every rule declares: its settings, and what it needs of a machine."""

import json
from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from crossward.jobs.fingerprint import files_under

Wildcards = Any
UNPACKED = 4  # MB in memory for each MB of input, where a rule says nothing else


def reads(**settings: Any) -> Callable[[Wildcards], str]:
    """A rule's settings, each a value or a function of the wildcards, as its script's arguments.

    They become key-sorted JSON, since Snakemake compares text reliably and objects not at all.
    """

    def text(wildcards: Wildcards) -> str:
        values = {name: own(wildcards) if callable(own) else own for name, own in settings.items()}
        return json.dumps(to_jsonable_python(values), sort_keys=True)

    return text


def needs(*, per_mb: float = UNPACKED, most: float = 8000) -> dict[str, Callable[..., int]]:
    """Memory and minutes that grow with the input, and again with each retry."""

    def mem_mb(wildcards: Wildcards, input: Any, attempt: int) -> int:
        return ceil(min(1500 + per_mb * _megabytes(input), most) * attempt)

    def runtime(wildcards: Wildcards, input: Any, attempt: int) -> int:
        return ceil((10 + _megabytes(input) / 50) * attempt)

    return {"mem_mb": mem_mb, "runtime": runtime}


def fit_threads(wildcards: Wildcards, input: Any) -> int:
    """Small fits gain more from running side by side than from threads."""
    return min(4, 1 + int(_megabytes(input) // 1500))


def _megabytes(paths: Any) -> float:
    """Unlike Snakemake's `size_mb`, it looks inside folders, and is a number in a dry run."""
    return (
        sum(Path(file).stat().st_size for path in paths for file in files_under(Path(path))) / 1e6
    )


def drop_default_rate_limit(scheduler: Any) -> None:
    """With a limit, each finished job leaves a timer that wakes the scheduler once a second.

    A few hundred jobs in, that is a third of a core. A limit that the user set is kept.
    """
    limiter = getattr(scheduler, "job_rate_limiter", None)
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        scheduler.job_rate_limiter = None
