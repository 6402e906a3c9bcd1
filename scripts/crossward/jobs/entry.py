"""How a rule's script starts: its settings become typed arguments, and a refusal stays short."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from crossward.errors import InputError
from crossward.store import Folder

REFUSAL = "refusal.txt"


def run(step: Callable[..., None]) -> None:
    """Call a step with its rule's settings, and with whichever of these extras it names."""
    job, types = sys.modules["__main__"].snakemake, get_type_hints(step)
    log = Path(job.log[0])
    private = Path(*log.parts[:3])  # results/<name>/private
    extras: dict[str, Any] = {
        "store": Folder(private, job.input),
        "folder": private.parent,
        "threads": job.threads,
        "output": job.output,
    }
    settings = {
        name: TypeAdapter(types[name]).validate_python(value)
        for name, value in json.loads(job.params.settings).items()
        if not name.startswith("_")  # those only trigger reruns
    }
    try:
        step(**settings, **{name: extras[name] for name in extras if name in types})
    except InputError as error:
        for file in (log, private / REFUSAL):
            file.write_text(str(error), encoding="utf-8")
        sys.exit(str(error))


def load_trees() -> None:
    """Import XGBoost without its scikit-learn wrappers, which take a second and are not used."""
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    with suppress(ImportError):  # whoever needs it will meet the error
        import xgboost  # noqa: F401
    del sys.modules["sklearn"]
