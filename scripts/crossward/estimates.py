"""Finding numbers in the table of estimates."""

from collections import defaultdict
from dataclasses import dataclass, fields
from typing import Any

from crossward import catalogue
from crossward.ledger import Row, Status
from crossward.metrics import PLAIN


@dataclass(frozen=True)
class Value:
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    admissions: int | None = None
    events: int | None = None
    note: str | None = None
    status: Status | None = None
    bound: float | None = None
    x: float | None = None
    form: str = PLAIN

    @property
    def number(self) -> float | None:
        """The estimate, unless it rests on too little to be read as one."""
        return None if self.status == Status.TOO_LITTLE else self.estimate

    def __bool__(self) -> bool:
        return self.number is not None

    def side_of(self, reference: float = 0) -> int:
        """1 if the whole interval is above the reference, -1 if it is below, else 0."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > reference) - (self.high < reference)


STORED = [field.name for field in fields(Value) if field.name != "form"]


class Estimates:
    """Rows of the estimates, narrowed key by key. Each key is indexed when it is first used."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._indexes: dict[str, dict[Any, Estimates]] = {}

    def __bool__(self) -> bool:
        return bool(self.rows)

    def by(self, key: str) -> dict[Any, "Estimates"]:
        if key not in self._indexes:
            groups = defaultdict(list)
            for row in self.rows:
                groups[row.get(key)].append(row)
            self._indexes[key] = {level: Estimates(rows) for level, rows in groups.items()}
        return self._indexes[key]

    def where(self, **keys: Any) -> "Estimates":
        found = self
        for key, level in keys.items():
            found = found.by(key).get(level) or Estimates([])
        return found

    def each(self, metric: str, **keys: Any) -> list[Value]:
        return [
            Value(
                **{name: row.get(name) for name in STORED},
                form=catalogue.metric(metric, row["analysis"]).form,
            )
            for row in self.where(**keys, metric=metric).rows
        ]

    def one(self, metric: str, **keys: Any) -> Value:
        """Of the whole cohort, unless these rows or the keys name one subgroup."""
        whole = {"subgroup": "all"} if "all" in self.by("subgroup") else {}
        found = self.each(metric, **whole | keys)
        if len(found) > 1:
            raise LookupError(f"{len(found)} rows hold {metric} for {keys}")
        return found[0] if found else Value()
