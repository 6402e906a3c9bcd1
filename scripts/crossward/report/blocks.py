"""What sections are made of, and how a table is written as CSV and as Markdown."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from crossward.report.lookup import Move
from crossward.storage import FORMULA
from crossward.wording import Cell

MARKUP = re.compile(r"[\\`*\[\]|$~]|\b_|_\b")
Row = dict[str, str | Cell]


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    rule: str  # the workflow rules that computed it
    moves: list[Move]
    rows: Sequence[Row]
    groups: int = 0  # this many leading columns become headings within the table
    folded: bool = False

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @property
    def numeric(self) -> set[str]:
        return {column for row in self.rows for column in row if isinstance(row[column], Cell)}

    def parts(self) -> Iterator[tuple[list[str], list[Row]]]:
        """Runs of rows under their headings, the narrowest heading first."""
        keys = self.columns[: self.groups][::-1]
        for headings, rows in groupby(self.rows, lambda row: [str(row[key]) for key in keys]):
            yield list(dict.fromkeys(headings)), list(rows)

    def csv(self, constants: dict[str, str]) -> str:
        """Intervals get columns of their own, and `constants` are repeated on every row."""
        ranged = {c for row in self.rows for c in row if getattr(row[c], "low", "")}
        parts = [
            (column, part)
            for column in self.columns
            for part in (("text", "low", "high") if column in ranged else ("text",))
        ]
        header = [*(c if part == "text" else f"{c}, {part}" for c, part in parts), *constants]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(_plain, header))
        for row in self.rows:
            cells = (_plain(row.get(column, ""), part) for column, part in parts)
            writer.writerow([*cells, *map(_plain, constants.values())])
        return "\N{BYTE ORDER MARK}" + text.getvalue()  # so that Excel reads it as UTF-8

    def markdown(self, footnote: str) -> str:
        columns, numeric = self.columns[self.groups :], self.numeric
        lines = [list(map(_escaped, columns)), ["---:" if c in numeric else "---" for c in columns]]
        for headings, rows in self.parts():
            if headings:
                narrowest, *wider = map(_escaped, headings)
                lines.append([" · ".join([f"**{narrowest}**", *wider]), *[""] * len(columns[1:])])
            lines += ([_escaped(str(row.get(column, ""))) for column in columns] for row in rows)
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"**{_escaped(self.title)}**\n\n{body}\n\n{_escaped(f'{self.caption} {footnote}')}\n"


@dataclass(frozen=True)
class Figure:
    """Panels are separate charts, so that they stack on a narrow screen."""

    name: str
    title: str
    caption: str
    moves: list[Move]
    panels: Sequence[dict[str, Any] | None]  # Vega-Lite; None where there was nothing to draw
    folded: bool = False

    def __bool__(self) -> bool:
        return any(self.panels)


@dataclass(frozen=True)
class Facts:
    """Short answers under their questions."""

    title: str
    entries: dict[str, str]


@dataclass(frozen=True)
class Explorer:
    """One model's measures along a grid of thresholds, all of them already worded."""

    title: str
    moves: list[Move]
    data: dict[str, Any]


Block = Table | Figure | Facts | Explorer | str


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    lead: str
    blocks: list[Block] = field(default_factory=list)


def section(name: str, title: str, lead: str, blocks: Iterable[Block]) -> Section:
    """Tables and figures with nothing in them are left out."""
    return Section(name, title, lead, [block for block in blocks if block])


def _plain(entry: str | Cell, part: str = "text") -> str:
    if isinstance(entry, str):
        return re.sub(FORMULA, r"'\1", entry) if part == "text" else ""
    return re.sub(r"(?<=\d),(?=\d{3})", "", getattr(entry, part)).replace("−", "-")


def _escaped(text: str) -> str:
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;")
    return MARKUP.sub(r"\\\g<0>", text)
