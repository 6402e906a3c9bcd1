"""The tables of a site."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from crossward.config.base import Section
from crossward.config.columns import Joined, Long
from crossward.config.notation import Notation
from crossward.config.where import Where

Role = Literal[
    "path", "predictions", "admissions", "patients", "transfers", "outcomes", "treatments"
]


class File(Notation):
    """One table of a site. A bare path stands for `path`. Its keys override the site's."""

    path: str
    """Its file or folder, relative to `data`, else to the config file."""
    sheet: str | None = None
    """Its sheet, where several in a workbook would fit."""
    where: Where = Field({})
    """Read only rows with these values, as in `{Type: Sepsis}`."""
    admission: Joined | None = None
    """Its column of stays' ids, where that differs from the one in `columns`."""
    patient: str | None = None
    """Its column of patients' ids, to link it by patient. A timed row joins the stay it is in."""
    time: Joined | None = None
    """Its time column, where that differs from the one in `columns`."""
    long: Long | None = None
    """Its code and value columns, where they differ from those in `columns`."""
    delay: float = Field(0, ge=0, le=720)
    """Hours to add to each row's time: 1 where a row is stamped with the start of its hour."""


class Neighbour(File):
    """Another site's rows, which show whose stays a shared table lists."""

    shares: list[str]
    """The paths of the tables that both sites read, with no `where` of their own to part them."""


class Lookup(Section):
    """A table that adds columns to others, such as each hospital's region."""

    path: str
    """Its file, relative to `data`, else to the config file."""
    key: str
    """The column that it shares with them. It has one row for each value."""
    sheet: str | None = None
    """Its sheet, where several in a workbook would fit."""


def _one(given: Any) -> Any:
    return File.model_validate({"path": given} if isinstance(given, str) else given)


def _one_or_several(given: Any) -> Any:
    if given is None:
        return None
    return [_one(entry) for entry in given] or None if isinstance(given, list) else _one(given)


def _path_or_tables(given: Any) -> Any:
    if given is None or isinstance(given, str):
        return given
    return _one_or_several(given if isinstance(given, list) else [given])


Files = Annotated[File | list[File] | None, BeforeValidator(_one_or_several)]
Paths = Annotated[str | list[File] | None, BeforeValidator(_path_or_tables)]
