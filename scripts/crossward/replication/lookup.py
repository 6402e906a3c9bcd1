"""One estimate by all of its keys, or why the run has none."""

from collections.abc import Mapping

import polars as pl

from crossward.estimates import Estimates, Value
from crossward.ledger import KEYS
from crossward.metrics import PLAIN
from crossward.wording import ABSENT, cell

Keys = Mapping[str, str]
NAMING = [key for key in KEYS if key != "repeat"]
DEFAULTS = {"analysis": "performance", "subgroup": "all"}
ONLY_WITH_THOROUGH = {"leakage_from_future"}


def address(keys: Keys) -> tuple[str | None, ...]:
    """All the keys of an estimate: those not given are empty, but for the defaults."""
    if unknown := set(keys) - set(NAMING):
        raise KeyError(f"not keys of the estimates: {sorted(unknown)}")
    return tuple(keys.get(key, DEFAULTS.get(key)) for key in NAMING)


def text(value: Value, form: str = PLAIN) -> str:
    return str(cell(value, form)) if value else ABSENT


class Lookup:
    def __init__(self, estimates: pl.DataFrame) -> None:
        self._rows = Estimates(estimates.to_dicts())

    def __call__(self, keys: Keys) -> Value:
        if found := self._each(keys):
            return found[0]
        if not self._rows.where(boundary=keys["boundary"]):
            note = f"this run has no boundary named {keys['boundary']}"
        elif keys.get("analysis") in ONLY_WITH_THOROUGH:
            note = "it needs a run with thorough: true"
        else:
            note = "this run has no such estimate"
        return Value(note=note)

    def repeats(self, keys: Keys) -> list[Value]:
        """The same headline estimate on each further split."""
        if keys.get("analysis", "performance") != "performance":
            return []
        return self._each({**keys, "analysis": "repeats"})

    def _each(self, keys: Keys) -> list[Value]:
        named = dict(zip(NAMING, address(keys), strict=True))
        return self._rows.each(str(named.pop("metric")), **named)
