"""Sites and their files."""

import codecs
import zipfile
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, field_validator, model_validator

from crossward.config.base import Section, as_list
from crossward.config.columns import Columns
from crossward.config.simulation import Simulation

__all__ = ["Columns", "File", "Outcome", "Range", "Site"]


class Outcome(Section):
    """The event that the model warns of."""

    name: str = "the outcome"
    """What the report calls it."""
    horizon: float = Field(6, gt=0, le=720)
    """An hour is positive if onset falls within this many hours."""
    after_onset: Literal["exclude", "challenge"] = "exclude"
    """`exclude` drops everything from onset on; `challenge` counts it as the Challenge does."""


class Range(Section):
    """A range of numbers, with both ends included."""

    min: float | None = None
    """The least."""
    max: float | None = None
    """The greatest."""


def _values_or_range(given: Any) -> Any:
    if isinstance(given, dict):
        return Range(**given)
    return given if isinstance(given, Range) else [str(value) for value in as_list(given)]


Where = dict[str, Annotated[list[str] | Range, BeforeValidator(_values_or_range)]]


class File(Section):
    """A further table of a site. A bare path stands for `path`."""

    path: str
    """Its file, relative to `data`, else to the config file."""
    sheet: str | None = None
    """Its sheet, where several in a workbook would fit."""
    where: Where = Field({})
    """Read only rows with these values, as in `{Type: Sepsis}`."""
    admission: str | None = None
    """Its id column, where that differs from the one in `columns`."""
    time: str | None = None
    """Its time column, where that differs from the one in `columns`."""


OptionalFile = Annotated[
    File | None, BeforeValidator(lambda given: {"path": given} if isinstance(given, str) else given)
]


class Site(Section):
    """One source of admissions, usually a hospital."""

    format: Literal["table", "physionet", "simulated"] = "table"
    """How to read it. A site with `simulate` needs none."""
    path: str | None = None
    """Its file or folder, relative to `data`, else to the config file."""
    sheet: str | None = None
    """Its sheet, where several in a workbook would fit."""
    where: Where = Field({})
    """Read only rows with these values: `{hospital: North}`, a list, or `{id: {min: 100001}}`."""
    outcomes: OptionalFile = None
    """Onsets or hourly labels, where they are in a file of their own."""
    admissions: OptionalFile = None
    """A file with one row an admission: its times, patient, unit, age and so on."""
    predictions: OptionalFile = None
    """Scores, where they are not in `path`. For `physionet`, a folder or zip of `.psv` files."""
    columns: Columns = Columns()
    """Overrides of the top-level `columns`."""
    timezone: str | None = None
    """The zone of times without an offset, such as `America/Chicago`."""
    dates: Literal["day_first", "month_first"] | None = None
    """How to read `03/04/2026`, where the file does not settle it."""
    time_unit: Literal["days", "hours", "minutes", "seconds", "excel", "unix"] | None = None
    """What times that are plain numbers count; hours by default. `excel` and `unix` are dates."""
    decimal: Literal["point", "comma"] | None = None
    """How to read `1,234`, where the column does not settle it."""
    encoding: str = "utf-8"
    """The encoding of text files, such as `cp1252` or `utf-16`."""
    sex_codes: dict[Literal["female", "male"], str] = Field({})
    """How sex is coded, as in `{female: 0, male: 1}`."""
    public: bool = False
    """Whether the data is public, so that small counts may be shown."""
    simulate: Simulation | None = None
    """The hospital to simulate, in place of a file."""

    @model_validator(mode="before")
    @classmethod
    def _simulated_needs_no_format(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("simulate") is not None:
            return {"format": "simulated"} | given
        return given

    @model_validator(mode="after")
    def _fits_its_format(self) -> "Site":
        if (self.format == "simulated") != (self.simulate is not None):
            raise ValueError("`simulate` and `format: simulated` go together")
        if (self.path is None) != (self.format == "simulated"):
            raise ValueError("a site needs either `path` or `simulate`")
        if self.format != "table":
            usable = {"format", "path", "public", "simulate", "columns"}
            usable |= {"predictions"} if self.format == "physionet" else set()
            for key, field in type(self).model_fields.items():
                if key not in usable and getattr(self, key) != field.default:
                    raise ValueError(f"`{key}` does not apply to a {self.format} site; remove it")
        return self

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        try:
            return zone and ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"unknown time zone {zone!r}; name one like Europe/Paris") from None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}; name one like cp1252") from None
        return codecs.lookup(encoding).name

    @property
    def channels(self) -> list[str] | None:
        """The channels that it holds; None for all of the dictionary's."""
        if self.simulate:
            return self.simulate.channels
        return list(self.columns.channels) if self.format == "table" else None

    def resolved(self, folder: str | None, columns: Columns) -> "Site":
        """This site with its paths under `folder`, and the top-level columns merged in."""

        def under(path: str) -> str:
            return str(Path(folder or "").expanduser() / Path(path).expanduser())

        merged = columns.overridden(self.columns)
        changes: dict[str, Any] = {
            "columns": merged if self.format == "table" else Columns(scores=merged.scores),
            "path": self.path and under(self.path),
        }
        for key, file in self._further_files().items():
            changes[key] = file.model_copy(update={"path": under(file.path)})
        return self.model_copy(update=changes)

    def files(self) -> list[str]:
        """Every file or folder that reading it opens."""
        first = str(self.records()[0]) if self.format == "physionet" else self.path
        further = [file.path for file in self._further_files().values()]
        return list(dict.fromkeys([first, *further])) if first else []

    def records(self) -> tuple[Path, str]:
        """The folder or zip that holds a `physionet` site's files, and their folder inside it."""
        path = Path(self.path or "")
        for candidate in (path, Path(f"{path}.zip")):
            if candidate.exists():
                return candidate, ""
        for archive in (path.parent, *sorted(path.parent.glob("*.zip"))):
            if archive.is_file() and _holds_folder(archive, path.name):
                return archive, path.name
        return path, ""

    def _further_files(self) -> dict[str, File]:
        keys = ("outcomes", "admissions", "predictions")
        return {key: file for key in keys if (file := getattr(self, key))}


def _holds_folder(archive: Path, name: str) -> bool:
    try:
        with zipfile.ZipFile(archive) as opened:
            return any(f"/{name}/" in f"/{member}" for member in opened.namelist())
    except (zipfile.BadZipFile, OSError):
        return False
