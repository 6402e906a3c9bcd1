"""One estimate by its keys, or why the run has none."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from crossward.schemas import KEYS

Keys = Mapping[str, str]
NAMING = [key for key in KEYS if key != "repeat"]
DEFAULTS = {"analysis": "performance", "subgroup": "all"}
ONLY_WITH_THOROUGH = {"leakage_from_future"}


@dataclass(frozen=True)
class Found:
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    admissions: int | None = None
    note: str | None = None

    def text(self, digits: int = 3, *, percent: bool = False) -> str:
        """
        >>> Found(0.5, -0.25, 0.75).text(2)
        '0.50 (−0.25 to 0.75)'
        """
        if self.estimate is None:
            return "none"
        estimate = printed(self.estimate, digits, percent=percent)
        if self.low is None or self.high is None:
            return estimate
        low, high = (printed(end, digits, percent=percent) for end in (self.low, self.high))
        return f"{estimate} ({low} to {high})"


def printed(value: float, digits: int, *, percent: bool = False) -> str:
    return f"{value:z,.{digits}{'%' if percent else 'f'}}".replace("-", "−")


def address(keys: Keys) -> tuple[str | None, ...]:
    """All the keys of an estimate: those not given are empty, but for the defaults."""
    if unknown := set(keys) - set(NAMING):
        raise KeyError(f"not keys of the estimates: {sorted(unknown)}")
    return tuple(keys.get(key, DEFAULTS.get(key)) for key in NAMING)


class Lookup:
    def __init__(self, estimates: pl.DataFrame) -> None:
        self._boundaries = set(estimates["boundary"])
        self._rows: dict[tuple, list[Found]] = defaultdict(list)
        values = estimates.select("estimate", "low", "high", "admissions", "note").rows()
        for keys, own in zip(estimates.select(NAMING).rows(), values, strict=True):
            self._rows[keys].append(Found(*own))

    def __call__(self, keys: Keys) -> Found:
        if found := self._rows.get(address(keys)):
            return found[0]
        if keys["boundary"] not in self._boundaries:
            return Found(note=f"this run has no boundary named {keys['boundary']}")
        if keys.get("analysis") in ONLY_WITH_THOROUGH:
            return Found(note="it needs a run with thorough: true")
        return Found(note="this run has no such estimate")

    def repeats(self, keys: Keys) -> list[Found]:
        """The same headline estimate on each further split."""
        if keys.get("analysis", "performance") != "performance":
            return []
        return self._rows.get(address({**keys, "analysis": "repeats"}), [])
