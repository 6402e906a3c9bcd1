"""How a text file ends: with a row, with a footer, or cut off in mid-row."""

import csv
import io
import re
from dataclasses import dataclass

from crossward.errors import InputError

FOOTER = re.compile(
    r"\(\d+ rows?(\(s\))?( affected)?\)|\d+ (rows?|record\(s\)) (selected|in set).*"
    r"|(Completion time|Elapsed): .*|\x1a|",
    re.IGNORECASE,
)
END = "\x03"  # a line added to the text, which a quote left open swallows
ENOUGH_ROWS = 20  # to call a blank or a number unlike the rest of its column
DIGITS_ALIKE = str.maketrans("012345678", "9" * 9)


@dataclass(frozen=True)
class Ending:
    rows: list[list[str]]  # the last of them, without empty lines
    footer: int  # lines after the last row
    closed: bool  # a line break follows the last row
    quote_open: bool

    @classmethod
    def of(cls, text: str, separator: str) -> "Ending":
        lines = text.removesuffix("\n").split("\n") if text else []
        footer = 0
        while lines and FOOTER.fullmatch(lines[-1].strip(f"{separator} \r")):
            lines.pop()
            footer += 1
        marked = "\n".join([*lines, END]).replace("\r", "")
        *rows, end = csv.reader(io.StringIO(marked), delimiter=separator)
        closed = footer > 0 or text.endswith(("\n", "\r"))
        return cls([row for row in rows if row], footer, closed, end != [END])

    def refuse_cut(self, name: str, width: int) -> None:
        if self.quote_open and not self.closed:
            raise InputError(
                f'{name} ends inside quotes, so it was cut short or has a stray quote mark ("). '
                "Copy or export it again."
            )
        if self.rows and (self._too_few_cells(width) or self._last_cell_cut()):
            raise InputError(
                f"{name} stops in the middle of a row, at {self.rows[-1][-1][-40:]!r}, so it was "
                "probably cut short. Copy or export it again. If it is whole, give its last row "
                "every cell, and a line break after it."
            )

    def _too_few_cells(self, width: int) -> bool:
        """Some programs leave out the empty cells at a row's end, but then not only once."""
        *others, last = self.rows
        others = [row for row in others if not _is_remark(row, [])] or others
        if not others or len(last) >= width or _is_remark(last, others):
            return False
        if any(len(row) <= len(last) for row in others):
            return False
        ragged = any(len(row) < width for row in others)
        keeps_empty_cells = any(not row[-1] for row in others)
        return not self.closed or (not ragged and (keeps_empty_cells or len(others) >= ENOUGH_ROWS))

    def _last_cell_cut(self) -> bool:
        """It is spelled like the start of other cells of its column, and like the whole of none."""
        *others, last = self.rows
        if "\0" in last[-1]:
            return True
        if self.closed or _is_remark(last, others):
            return False
        place, shape = len(last) - 1, last[-1].rstrip("\ufffd").translate(DIGITS_ALIKE)
        shapes = [row[place].translate(DIGITS_ALIKE) for row in others if len(row) > place]
        if not shape and any(len(row) == place for row in others):
            return not any(not row[-1] for row in others)  # a separator where others have none
        could_be_whole = re.fullmatch(r"(-?9+([.,]9+)?)?", shape)
        return (
            shape not in shapes
            and any(other.startswith(shape) for other in shapes)
            and (len(shapes) >= ENOUGH_ROWS or not could_be_whole)
        )


def _is_remark(row: list[str], others: list[list[str]]) -> bool:
    """A line such as `Total` or `Printed by ...`, which starts as no row of data does."""
    first = row[0].strip()
    wordy = re.fullmatch(r"\W*[^\W\d]{4,}(\W.*)?|.*[^\W\d]{2} .*|[#*=`].*|-{2,}", first)
    return bool(wordy) and not any(other[0].strip().startswith(first[:4]) for other in others)
