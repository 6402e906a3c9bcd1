"""How a rule's script starts: its settings become typed arguments, and a refusal stays short."""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, get_type_hints

from pydantic import TypeAdapter

from crossward.errors import InputError
from crossward.jobs.folder import REFUSAL


class Job(Protocol):
    input: Any
    output: Any
    wildcards: Any
    threads: int


def run(main: Callable[..., None]) -> None:
    """Call a script's `main(job, **settings)` for the job that Snakemake started."""
    job, started = main.__globals__["snakemake"], time.monotonic()
    # XGBoost imports scikit-learn if it finds it: a second a job, for wrappers that we never use.
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]
    log, types = Path(job.log[0]), get_type_hints(main)
    settings = {
        name: TypeAdapter(types[name]).validate_python(value)
        for name, value in json.loads(job.params.settings).items()
        if not name.startswith("_")  # those only trigger reruns
    }
    try:
        main(job, **settings)
    except InputError as error:
        private = Path(*log.parts[:3])  # results/<name>/private
        for file in (log, private / REFUSAL):
            file.write_text(str(error), encoding="utf-8")
        sys.exit(str(error))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    used = {
        "seconds": round(time.monotonic() - started, 2),
        "cpu_seconds": round(time.process_time(), 2),
        "peak_mb": peak // (2**20 if sys.platform == "darwin" else 2**10),
    }
    log.write_text(json.dumps(used) + "\n")
