"""What would stop a run on this machine, said at the start and in plain words."""

import ctypes
import os
import shlex
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from crossward.errors import InputError
from crossward.paths import ROOT


def refuse_unfit() -> None:
    if sys.platform == "win32":
        raise InputError(
            "The workflow runs on Linux and macOS. On Windows, run it inside WSL, or call "
            "`crossward.api.audit` from Python."
        )
    refuse_braces([ROOT, Path.cwd()])
    if not os.access(Path.cwd(), os.W_OK):
        raise InputError(f"{Path.cwd()} cannot be written. Run from a folder of your own.")


def refuse_braces(paths: Iterable[str | Path]) -> None:
    for path in paths:
        if set("{}") & set(str(path)):
            raise InputError(
                f"{path}: Snakemake reads braces in a path as a blank to fill in. "
                "Rename the folder or file, or use one with no braces in its path."
            )


def refuse_broken_trees() -> None:
    """XGBoost's library needs OpenMP, which macOS lacks. Loading it is quicker than importing."""
    spec = find_spec("xgboost")
    for library in (
        Path(spec.origin).parent.glob("lib/libxgboost.*") if spec and spec.origin else ()
    ):
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            raise InputError(
                "Fitting needs XGBoost, whose library cannot be loaded. On macOS, run "
                f"`brew install libomp`. The system said: {str(error).splitlines()[0][:200]}"
            ) from None


def quote_the_interpreter() -> None:
    """Snakemake puts its own Python into shell commands as it is, so a space would split it."""
    sys.executable = shlex.quote(sys.executable)
