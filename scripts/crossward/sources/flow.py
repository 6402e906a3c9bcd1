"""The account of what a reader read, left out and kept."""

from typing import SupportsInt

import polars as pl

from crossward.schemas import FLOW

ONSET_FIRST = "admissions whose onset precedes their first score"
AFTER_ONSET = "rows from onset on"
KEPT = "admissions and their rows"


class Flow:
    """What was read, less what was left out, is what was kept. A note removes nothing."""

    def __init__(self, site: str, earlier: pl.DataFrame | None = None) -> None:
        self._site = site
        self._steps: dict[tuple[str, str], tuple[int, int]] = {}
        for _, action, reason, admissions, rows in [] if earlier is None else earlier.rows():
            self._add(action, reason, admissions, rows)

    def read(self, reason: str, *, admissions: SupportsInt = 0, rows: SupportsInt = 0) -> None:
        self._add("read", reason, admissions, rows)

    def left_out(self, reason: str, *, admissions: SupportsInt = 0, rows: SupportsInt = 0) -> None:
        self._add("left out", reason, admissions, rows)

    def noted(self, reason: str, *, admissions: SupportsInt = 0, rows: SupportsInt = 0) -> None:
        self._add("noted", reason, admissions, rows)

    def kept(self, reason: str, *, admissions: SupportsInt = 0, rows: SupportsInt = 0) -> None:
        self._add("kept", reason, admissions, rows)

    def table(self) -> pl.DataFrame:
        order = ["read", "left out", "noted", "kept"]
        steps = sorted(self._steps.items(), key=lambda step: order.index(step[0][0]))
        return pl.DataFrame([(self._site, *key, *n) for key, n in steps], FLOW, orient="row")

    def _add(self, action: str, reason: str, admissions: SupportsInt, rows: SupportsInt) -> None:
        if admissions or rows:
            before = self._steps.get((action, reason), (0, 0))
            self._steps[action, reason] = (before[0] + int(admissions), before[1] + int(rows))
