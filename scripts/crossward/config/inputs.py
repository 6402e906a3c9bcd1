"""Sites and their files."""

import zipfile
from datetime import date
from itertools import product
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from crossward.config.base import Names, Section, as_list
from crossward.config.columns import Columns
from crossward.config.notation import Notation
from crossward.config.simulation import Simulation
from crossward.config.tables import File, Files, Lookup, Neighbour, Paths, Role
from crossward.config.where import Where, exclusive

__all__ = ["Columns", "File", "Outcome", "Site", "introduced"]

WITHHELD = "withheld"


class Outcome(Section):
    """The event that the model warns of."""

    name: str = "the outcome"
    """What the report calls it."""
    horizon: float = Field(6, gt=0, le=720)
    """An hour is positive if onset falls within this many hours."""
    after_onset: Literal["exclude", "challenge"] = "exclude"
    """`exclude` drops everything from onset on; `challenge` counts it as the Challenge does."""


class Site(Notation):
    """One source of admissions, usually a hospital. Each key for a table also takes a list."""

    format: Literal["table", "physionet", "simulated"] = "table"
    """How to read it. A site with `simulate` needs none."""
    path: Paths = None
    """Its timed scores or measurements: a file or folder, under `data` or beside the config."""
    sheet: str | None = None
    """Its sheet, where several in a workbook would fit."""
    where: Where = Field({})
    """Read only rows with these values: `{hospital: North}`, a list, or `{id: {min: 100001}}`."""
    outcomes: Files = None
    """Onsets or hourly labels, where they are in a table of their own."""
    admissions: Files = None
    """One row a stay: its times, patient, unit, age and so on. Its `where` picks the stays."""
    predictions: Files = None
    """Scores that are not in `path`. For `physionet`, a folder or zip of `.psv` files."""
    patients: Files = None
    """One row a patient, linked by `columns.patient`: sex, birth date and so on."""
    transfers: Files = None
    """One row for each move: the stay, the time, and the unit that the patient came to."""
    treatments: Files = None
    """What staff did, for `columns.treated`. Its `where` picks the rows that count as acting."""
    lookups: Annotated[list[Lookup], BeforeValidator(as_list)] = Field([])
    """Tables that add columns to the others, for `where` or `columns` to name."""
    columns: Columns = Columns()
    """Overrides of the top-level `columns`."""
    since: date | None = None
    """The first day that the data covers in full. Stays that began earlier are left out."""
    until: date | None = None
    """The last day that the data covers in full. Follow-up ends with it."""
    follow_up: float | None = Field(None, gt=0)
    """Follow each stay for at most this many hours, where the data ends there for every stay."""
    trusted: Names = Field([])
    """Columns whose values look implausible but are right, and so are not refused."""
    sex_codes: dict[Literal["female", "male"], str] = Field({})
    """How sex is coded, as in `{female: 0, male: 1}`."""
    public: bool = False
    """Whether the data is public, so that small counts may be shown."""
    simulate: Simulation | None = None
    """The hospital to simulate, in place of a file."""
    neighbours: SkipJsonSchema[list[Neighbour]] = Field([])  # no key to set: see `introduced`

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
            if isinstance(self.path, list) or isinstance(self.predictions, list):
                raise ValueError(f"a {self.format} site takes one path, not a list")
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` is later than `until`")
        return self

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

        def placed(file: File) -> File:
            inherited = Notation.model_fields.keys() - file.model_fields_set
            own = {key: getattr(self, key) for key in inherited}
            return file.model_copy(update=own | {"path": under(file.path)})

        merged = columns.overridden(self.columns)
        if self.format != "table":
            merged = Columns(scores=merged.scores, onset="onset" if merged.has_outcomes else None)
        changes: dict[str, Any] = {
            "columns": merged,
            "lookups": [own.model_copy(update={"path": under(own.path)}) for own in self.lookups],
        }
        for role in get_args(Role):
            given = getattr(self, role)
            if isinstance(given, list):
                changes[role] = list(map(placed, given))
            elif given:
                changes[role] = under(given) if isinstance(given, str) else placed(given)
        return self.model_copy(update=changes)

    def tables(self) -> list[tuple[Role, File]]:
        """Each table of a resolved site, with the key that it is given under."""
        found = []
        for role in get_args(Role):
            for file in as_list(getattr(self, role) or []):
                if isinstance(file, str):
                    notation = {key: getattr(self, key) for key in Notation.model_fields}
                    file = File(path=file, sheet=self.sheet, **notation)
                found.append((role, file))
        return found

    def files(self) -> list[str]:
        """Every file or folder that reading it opens."""
        paths = [file.path for _, file in self.tables()] + [own.path for own in self.lookups]
        paths += [own.path for own in self.neighbours if Path(own.path).exists()]
        if self.format == "physionet":
            paths[0] = str(self.records()[0])
        return list(dict.fromkeys(paths))

    def shareable(self, *, open: bool) -> dict[str, Any]:
        """Its config without folders and, unless it is `open`, without values that may be ids."""
        site = self.model_dump(mode="json", exclude={"neighbours"})
        tables = (as_list(site[key]) for key in (*get_args(Role), "lookups"))
        for file in [site, *(file for own in tables for file in own if isinstance(file, dict))]:
            if isinstance(file["path"], str):
                file["path"] = PurePath(file["path"]).name
            if not open and "where" in file:
                file["where"] = dict.fromkeys(file["where"], WITHHELD)
                file["missing"] = file["missing"] and WITHHELD
        return site

    def records(self) -> tuple[Path, str]:
        """The folder or zip that holds a `physionet` site's files, and their folder inside it."""
        path = Path(str(self.path))
        for candidate in (path, Path(f"{path}.zip")):
            if candidate.exists():
                return candidate, ""
        for archive in (path.parent, *sorted(path.parent.glob("*.zip"))):
            if archive.is_file() and _holds_folder(archive, path.name):
                return archive, path.name
        return path, ""


def introduced(sites: dict[str, Site]) -> dict[str, Site]:
    """Resolved sites, each with the rows of those that share a table of stays with it."""

    def neighbours(site: Site, other: Site) -> list[Neighbour]:
        shares = [
            own.path
            for (role, own), (_, theirs) in product(site.tables(), other.tables())
            if role in ("admissions", "outcomes", "predictions")
            and (Path(own.path).resolve(), own.sheet) == (Path(theirs.path).resolve(), theirs.sheet)
            and not exclusive(own.where, theirs.where)
        ]
        return [
            Neighbour(
                **dict(file)
                | {"admission": file.admission or other.columns.admission}
                | {"where": other.where | file.where, "shares": shares}
            )
            for role, file in other.tables()
            if role == "path" and shares
        ]

    tabular = {name: site for name, site in sites.items() if site.format == "table"}
    return sites | {
        name: site.model_copy(
            update={
                "neighbours": [
                    own for key in tabular if key != name for own in neighbours(site, sites[key])
                ]
            }
        )
        for name, site in tabular.items()
    }


def _holds_folder(archive: Path, name: str) -> bool:
    try:
        with zipfile.ZipFile(archive) as opened:
            return any(f"/{name}/" in f"/{member}" for member in opened.namelist())
    except (zipfile.BadZipFile, OSError):
        return False
