"""Another version of a numeric library can move a fitted model, and so the published figures."""

import re
from collections.abc import Mapping

from crossward.paths import ROOT

NUMERIC = ("numpy", "polars", "scipy", "xgboost")


def differing(used: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Each library's version here, and the one that the published figures were made with."""
    text = (ROOT / "envs" / "crossward.yaml").read_text(encoding="utf-8")
    pinned = dict(re.findall(r"- (\w+)=+([\w.]+)", text))
    return {
        name: (used[name], pinned[name])
        for name in NUMERIC
        if name in used and used[name] != pinned[name]
    }
