"""A site's tables, opened, and which of them holds each fact of a stay."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from crossward.config.base import as_list
from crossward.config.columns import Coded, Columns, Fact
from crossward.config.inputs import Site
from crossward.config.tables import Role
from crossward.config.where import exclusive
from crossward.errors import InputError
from crossward.sources.tabular import derived, filters
from crossward.sources.tabular.files import open_sheet, refuse_shared_ids
from crossward.sources.tabular.sheet import Sheet, folded
from crossward.sources.tabular.table import Table

ANYWHERE: tuple[Role, ...] = ("admissions", "patients", "path", "predictions", "outcomes")
OF_THE_STAY = ("admitted", "discharged", "patient")  # no table of patients can hold these
TIMES = ("onset", "treated", "admitted", "discharged", "hospital_admitted", "born")
HOSPITAL = re.compile("hosp|^site|facility|cent(er|re)|institution")
EVENTS: dict[str, Role] = {"onset": "outcomes", "label": "outcomes", "treated": "treatments"}


@dataclass(frozen=True)
class Home:
    """The column that holds a fact; in long data, only on the rows with a code."""

    table: Table
    name: str
    coded: Coded | None = None

    def rows(self) -> Table:
        if self.coded is None:
            return self.table
        codes = self.table.frame["code"].drop_nulls().unique()
        own = [code for code in codes if any(filters.under(code, c) for c in self.coded.code)]
        return self.table.view(self.table.frame.filter(pl.col("code").is_in(own)))


class Inventory:
    """`homes` has an entry for each fact that is mapped, under its key in `columns`."""

    def __init__(
        self, site: Site, measures: list[str], *, sheet: Sheet | None, labelled: bool
    ) -> None:
        self.site, self.columns = site, site.columns
        self.cut_by_codes = isinstance(self.columns.admitted, Coded)
        facts = self._facts(labelled=labelled)
        self.tables = self._open(facts, measures, sheet, labelled=labelled)
        self.main = self.tables[0]
        self.picking = [t for t in self.of("admissions", "patients") if t.where]
        self._share_where()
        self.homes = {key: self._homes(key, fact) for key, fact in facts.items()}
        if self.cut_by_codes:
            for table in self.tables:
                table.by_patient = True
        elif not self.columns.patient and (linked := [t for t in self.tables if t.by_patient]):
            raise InputError(
                f"{linked[0].name} is linked by patient. Map each stay's `patient` under `columns`."
            )

    def of(self, *roles: Role) -> list[Table]:
        return [table for table in self.tables if table.role in roles]

    def held_by(self, table: Table) -> list[str]:
        homes = (home for own in self.homes.values() for home in own)
        return [home.name for home in homes if home.table is table]

    def holds(self, table: Table, *keys: str) -> bool:
        return any(home.table is table for key in keys for home in self.homes.get(key, []))

    def is_timed(self, table: Table) -> bool:
        moves = table.role == "admissions" and table.file.time is not None and table.has(table.time)
        return (
            table.holds_values or table.role == "transfers" or moves or self.holds(table, "label")
        )

    def is_shared(self, table: Table) -> bool:
        """Whether another site reads this table, and may read the same rows of it."""
        return any(
            table.file.path in other.shares and not exclusive(table.where, other.where)
            for other in self.site.neighbours
        )

    def neighbours_ids(self) -> list[pl.Series]:
        """The ids of the rows of each site that shares a table with this one."""
        found, own = [], {table.file.path for table in self.of("path")}
        for other in self.site.neighbours if any(map(self.is_shared, self.tables)) else []:
            path, names = Path(other.path), as_list(other.admission)
            if other.patient or not path.exists():
                continue
            sheet = open_sheet(_rows_at(path), names, sheet=other.sheet, encoding=other.encoding)
            # A stay may move between units, so only a hospital's name parts one file's ids.
            places = (name for name in other.where if HOSPITAL.search(folded(name)))
            where = {name: other.where[name] for name in places if derived.has(sheet, name)}
            if (where or other.path not in own) and all(derived.has(sheet, n) for n in names):
                file = other.model_copy(update={"where": where})
                table = Table("admissions", file, sheet, Columns(), [])
                table.load([])
                found.append(table.frame["id"].unique())
        return found

    def _facts(self, *, labelled: bool) -> dict[str, Fact]:
        columns = self.columns
        facts = {key: getattr(columns, key) for key in (*TIMES, "patient", "age", "sex")}
        if columns.label or not labelled:
            facts |= {"onset": None, "label": labelled and columns.label and columns.label.column}
        if isinstance(columns.unit, dict):
            facts |= {f"unit:{label}": name for label, name in columns.unit.items()}
        else:
            facts["unit"] = columns.unit
        facts |= {f"group:{label}": name for label, name in columns.subgroups.items()}
        facts |= {f"covariate:{label}": name for label, name in columns.covariates.items()}
        if self.cut_by_codes:
            facts["patient"] = None
        for role, key in (("treatments", "treated"), ("transfers", "unit")):
            if getattr(self.site, role) and not getattr(columns, key):
                raise InputError(f"The site has `{role}`. Map their `{key}` under `columns`.")
        return {key: fact for key, fact in facts.items() if fact}

    def _open(
        self, facts: dict[str, Fact], measures: list[str], given: Sheet | None, *, labelled: bool
    ) -> list[Table]:
        site, tables = self.site, list[Table]()
        plain = [fact for fact in facts.values() if not isinstance(fact, Coded)]
        lookups = [
            (
                open_sheet(Path(own.path), [own.key], sheet=own.sheet, encoding=site.encoding),
                own.key,
            )
            for own in site.lookups
        ]
        for role, file in site.tables():
            if role == "outcomes" and not labelled:
                continue
            keys = [file.admission or self.columns.admission, file.time or self.columns.time]
            names = [name for own in [*keys, *plain, *measures] for name in as_list(own)]
            sheet = given if given and not tables else None
            sheet = sheet or open_sheet(
                _rows_at(Path(file.path)), names, sheet=file.sheet, encoding=file.encoding
            )
            refuse_shared_ids(sheet, as_list(keys[0]), [*site.where, *file.where])
            for lookup, key in lookups:
                if derived.has(sheet, key):
                    sheet = derived.with_lookup(sheet, lookup, key)
            for fact in plain:
                sheet = derived.with_time(sheet, fact)
            tables.append(Table(role, file, sheet, self.columns, site.trusted))
        for _, key in lookups:
            if not any(table.has(key) for table in tables):
                raise derived.no_column(key, [table.sheet for table in tables])
        for table in tables:
            _read_blank_value_as_yes(table)
        return tables

    def _share_where(self) -> None:
        """The site's `where` applies to the first kind of table that has each column.

        Hospitals may use the same ids, so a column that names one applies wherever it is.
        """
        for name, wanted in self.site.where.items():
            first = self._having(name, ("path", "admissions", "transfers", "patients"))
            every = [table for table in self.tables if table.has(name)]
            for table in every if HOSPITAL.search(folded(name)) else first:
                table.where = {name: wanted} | table.where
                picks = table.role == "admissions" or (table in first and table.role != "path")
                if picks and table not in self.picking:
                    self.picking.append(table)

    def _homes(self, key: str, fact: Fact) -> list[Home]:
        if isinstance(fact, Coded):
            return self._coded(key, fact)
        name, roles = derived.name_of(fact), ANYWHERE
        if key in EVENTS and (own := self.of(EVENTS[key])):
            timed = key != "label"  # a table of events may name its own time column
            return [
                Home(t, t.time if timed and t.file.time and not t.has(name) else name) for t in own
            ]
        if key.partition(":")[0] == "unit":
            roles = ("transfers",) if self.of("transfers") else roles
        if key == "onset" and not any(table.has(name) for table in self.of(*roles)):
            refusal = derived.no_column(name, [table.sheet for table in self.of(*roles)])
            raise InputError(f"{refusal} If the site has no outcomes, map `onset: null`.")
        tables = self._having(name, roles, by_stay=key in OF_THE_STAY)
        return [Home(table, name) for table in tables]

    def _coded(self, key: str, fact: Coded) -> list[Home]:
        homes = [
            Home(t, t.time if key in TIMES else t.long.value if key == "age" else t.long.code, fact)
            for t in self.of("path")
            if t.long
        ]
        if not homes:
            raise InputError(f"`{key}` is given by a code, so map `long` under `columns` too.")
        return homes

    def _having(self, name: str, roles: tuple[Role, ...], *, by_stay: bool = False) -> list[Table]:
        """The tables with this column, of the first role that has any."""
        tables = [table for table in self.of(*roles) if not (by_stay and table.by_patient)]
        for role in roles:
            if found := [table for table in tables if table.role == role and table.has(name)]:
                return found
        if not tables:
            raise InputError(f"No table has {name!r} for each stay. Name one as `admissions`.")
        raise derived.no_column(name, [table.sheet for table in tables])


def _rows_at(path: Path) -> Path:
    """A MEDS dataset keeps its rows in `data`, beside tables of another kind in `metadata`."""
    return path / "data" if all((path / own).is_dir() for own in ("data", "metadata")) else path


def _read_blank_value_as_yes(table: Table) -> None:
    """In seismometer's events, a `Type` with a time and no `Value` is an event."""
    if table.role in EVENTS.values() and table.has("Type"):
        for name, wanted in table.where.items():
            if folded(name) == "value" and wanted in (["1"], ["1.0"], ["true"], ["True"]):
                table.where[name] = ["1", None]
