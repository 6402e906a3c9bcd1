"""The account of what a reader read, left out and kept."""

from typing import SupportsInt as Count

import polars as pl

from crossward.schemas import FLOW

ON_ARRIVAL = "admissions whose event was present on arrival"
AFTER_ONSET = "rows from onset on"
KEPT = "admissions and their rows"
NO_OUTCOMES = (
    "This site has no outcomes, so nothing here says whether its alerts are right. "
    "Rows from after an onset count too."
)
ORDER = ["read", "left out", "noted", "kept", "caution"]


class Flow:
    """What was read, less what was left out, is what was kept. A note removes nothing.

    `cases` marks a step that counts only admissions with an event, or their rows.
    """

    def __init__(self, site: str, earlier: pl.DataFrame | None = None) -> None:
        self._site = site
        self._steps: dict[tuple[str, str], tuple[int, int, bool]] = {}
        for _, action, reason, admissions, rows, cases in [] if earlier is None else earlier.rows():
            self._steps[action, reason] = (admissions, rows, cases)

    def read(self, reason: str, *, admissions: Count = 0, rows: Count = 0) -> None:
        self._add("read", reason, admissions, rows, cases=False)

    def left_out(
        self, reason: str, *, admissions: Count = 0, rows: Count = 0, cases: bool = False
    ) -> None:
        self._add("left out", reason, admissions, rows, cases=cases)

    def noted(
        self, reason: str, *, admissions: Count = 0, rows: Count = 0, cases: bool = False
    ) -> None:
        self._add("noted", reason, admissions, rows, cases=cases)

    def kept(self, reason: str, *, admissions: Count = 0, rows: Count = 0) -> None:
        self._add("kept", reason, admissions, rows, cases=False)

    def caution(self, sentence: str) -> None:
        """What a reader of the first screen must know. It is shared, so it counts no patients."""
        self._steps["caution", sentence] = (0, 0, False)

    def table(self) -> pl.DataFrame:
        steps = sorted(self._steps.items(), key=lambda step: ORDER.index(step[0][0]))
        return pl.DataFrame([(self._site, *key, *n) for key, n in steps], FLOW, orient="row")

    def _add(
        self, action: str, reason: str, admissions: Count, rows: Count, *, cases: bool
    ) -> None:
        if admissions or rows:
            before = self._steps.get((action, reason), (0, 0, cases))
            self._steps[action, reason] = (
                before[0] + int(admissions),
                before[1] + int(rows),
                cases,
            )
