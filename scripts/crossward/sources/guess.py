"""What a file's columns probably hold, going by their names and their values."""

import re
from contextlib import suppress
from functools import cached_property
from itertools import product
from pathlib import Path

import polars as pl

from crossward.config.channels import dictionary
from crossward.config.notation import Notation
from crossward.errors import InputError
from crossward.sources.tabular import cells
from crossward.sources.tabular.files import open_sheet
from crossward.sources.tabular.sheet import folded, readable
from crossward.sources.tabular.times import times

WHEN = "(time|at|on|dttm|dt|datetime|date|timestamp|ts|hour|instant)"
STAY = "(icu|unit|patientunit)?(admission|encounter|enc|stay|visit|episode|hadm|contact|context|"
STAY += "hospitali[sz]ation|visitoccurrence)"
PATIENT = "(patient|pat|subject|person|entity)(id|key|nbr|number|no)?|mrn"
EVENT = "(sepsis|event|outcome|aki|deterioration|arrest|death)"
# Patterns for a whole folded name, likeliest first.
IDS = [f"{STAY}(id|key|no|nbr|number)|.*csn(id)?", f"{STAY}|id", PATIENT, ".*(id|key|number|nr)"]
TIMES = [
    f"iculos|(scored?|scoring|predict(ion|ed)|chart(ed)?|recorded|observation|measured){WHEN}",
    "time|timestamp|datetime|hours?|t",
    ".*(time|dttm|offset|hour|minute).*",
]
MOMENTS = {
    "onset": [".*onset.*", EVENT + WHEN, "timezero"],
    "admitted": [f"(icu)?(admit|admitted|admission|adm|in){WHEN}|admit|admitted"],
    "discharged": [f"(icu)?(discharged?|disch|out){WHEN}|discharged?"],
}
FACTS = {
    "unit": "(care|icu|nursing)?(unit|ward|dept|department)(name)?",
    "age": "age(years|atadmission)?",
    "sex": "sex|gender",
}
LABEL = "(?!predicted).*label|booleanvalue|y"
SCORE = r"(?!predicted(label|booleanvalue)).*(score|risk|prob|predict).*|news2?|mews|edi|esm"
SUBGROUP = "race|ethnicity|language|insurance|payer"
CODE = "(lab|vital|test|item|measure)?(code|name|category|item|variable|parameter)"
VALUE = "(lab|vital|test|numeric)?(value|result)(num|numeric)?"
EVENT_TYPE = "(event)?type"
ALIASES = {
    "HR": "pulse",
    "O2Sat": "spo2",
    "Resp": "rr resprate",
    "HCO3": "bicar",
    "PaCO2": "pco2",
    "Creatinine": "crea",
    "Lactate": "lact",
    "Platelets": "plt",
    "Hgb": "hemoglobin",
}
USUAL_NAMES = ["id", "csn", "admission", "stay_id", "encounter_id", "time", "score", "risk"]
SAMPLE_ROWS = 100_000
LINKED = 0.5  # the share of ids that two files must have in common


class Guess:
    """`roles` has the columns chosen, and `doubts` why a choice may be wrong."""

    def __init__(self, path: Path) -> None:
        self.path, self.sheet = path, open_sheet(path, USUAL_NAMES)
        self.names = [name for name in dict.fromkeys(self.sheet.header) if name]
        self.spare = list(self.names)
        self.roles: dict[str, str | list[str]] = {}
        self.doubts: dict[str, str] = {}
        self.channels: dict[str, str] = {}
        self.long: dict[str, str] = {}  # its code and value columns, if it has one value a row
        self.scores: list[str] = []
        self.subgroups: list[str] = []
        self.event_types: dict[str, list[str]] = {}  # a column of types, and some of its values
        self._ids: dict[str, pl.Series] = {}

    def read_names(self) -> "Guess":
        """Everything but the id and the time, which depend on the other files."""
        for role, patterns in MOMENTS.items():
            found = [name for name in self.matching(patterns) if self._is_moment(name)]
            self.choose(role, sorted(found, key=lambda name: self.kind(name) == "date"))
        self.choose("label", [name for name in self.matching([LABEL]) if self._is_flag(name)])
        for role, pattern in FACTS.items():
            self.choose(role, self.matching([pattern]))
        self.channels = _channels_among(self.spare)
        self._taken(list(self.channels.values()))
        for code, value in product(self.matching([CODE]), self.matching([VALUE])):
            if not self.channels and (coded := _channels_among(self.ids(code).sort().to_list())):
                self.channels, self.long = coded, {"code": code, "value": value}
                self._taken([code, value])
        named = [name for name in self.matching([SCORE]) if name not in self.matching(TIMES + IDS)]
        self.scores = self._taken([name for name in named if self.kind(name) == "number"])
        self.subgroups = self._taken(self.matching([SUBGROUP]))
        for name in self._taken(self.matching([EVENT_TYPE])[:1]):
            self.event_types[name] = self.ids(name).sort().head(8).to_list()
        return self

    def matching(self, patterns: list[str]) -> list[str]:
        found = [name for p in patterns for name in self.spare if re.fullmatch(p, folded(name))]
        return list(dict.fromkeys(found))

    def choose(self, role: str, candidates: list[str], doubt: str | None = None) -> None:
        if candidates:
            self.roles[role] = self._taken(candidates[:1])[0]
            if doubt := f"or is it {', '.join(candidates[1:4])}?" if candidates[1:] else doubt:
                self.doubts[role] = doubt

    def choose_stay(self, others: list["Guess"]) -> None:
        """The id of a table of timed rows: it repeats, it tells stays apart, and it links."""

        def merit(name: str) -> tuple[bool, ...]:
            count = self._words(name).n_unique()
            links = any(other.linking(self.ids(name)) for other in others)
            return count < self.sample.height, count > 1, rank(name, IDS) != 2, links

        found = [name for name in self.id_candidates() if self.ids(name).len()]
        found.sort(key=merit, reverse=True)
        if found:
            best = found[0]
            rivals = [name for name in found if merit(name) == merit(best)]
            rivals = [name for name in rivals if rank(name, IDS) == rank(best, IDS)]
            doubts = {2: "this may name a patient, who can have several stays", 3: "a guess"}
            self.choose("admission", rivals, doubts.get(min(rank(best, IDS), 3)))
            # Beside the id of a stay, a plain `Id` that repeats is a patient's, as in seismometer.
            plain = [name for name in self.matching(["id"]) if self.repeats(name)]
            self.choose("patient", self.matching([PATIENT]))
            if "patient" not in self.roles:
                self.choose("patient", plain, "taken for a patient's id")

    def choose_time(self) -> None:
        """A time must read as one and, where stays have several rows, vary within them."""
        kinds = {name: self.kind(name) for name in self.spare}
        named = [name for name in self.matching(TIMES) if kinds[name] in ("moment", "number")]
        found = list(dict.fromkeys(named + [name for name in kinds if kinds[name] == "moment"]))
        found = [name for name in found if self._varies(name)]
        found.sort(key=lambda name: (rank(name, TIMES) > 1, kinds[name] != "moment"))
        days, clocks = ([name for name in kinds if kinds[name] == k] for k in ("date", "clock"))
        if days and clocks and not any(kinds[name] == "moment" for name in found):
            self.roles["time"] = self._taken([days[0], clocks[0]])
            self.doubts["time"] = "a date and a time of day, read as one"
        elif found:
            doubt = "a guess" if rank(found[0], TIMES) > 1 else None
            if kinds[found[0]] == "number":
                doubt = "numbers are taken as hours; for another unit, set the site's `time_unit`"
            self.choose("time", found, doubt)

    def numbers_stays_by_patient(self) -> bool:
        """Several patients have a stay of the same id, as when each one's first is 1."""
        if not {"admission", "patient"} <= self.roles.keys():
            return False
        ids = {role: self._words(str(self.roles[role])) for role in ("admission", "patient")}
        stays = pl.DataFrame(ids).drop_nulls().unique()["admission"]
        return 2 * stays.is_duplicated().sum() > len(stays)

    def id_candidates(self) -> list[str]:
        first = [name for name in self.spare[:3] if self.kind(name) in ("number", "text")]
        return self.matching(IDS) or first

    def linking(self, ids: pl.Series) -> list[str]:
        """Its columns that hold these ids, the best first."""
        shares = {name: share(self.ids(name), ids) for name in self.id_candidates()}
        found = [name for name in shares if shares[name] >= LINKED]
        return sorted(found, key=lambda name: (rank(name, IDS) > 1, -shares[name]))

    def ids(self, name: str) -> pl.Series:
        """Every value of a column, once."""
        if name not in self._ids:
            with readable(self.sheet.name):
                found = self.sheet.cells.select(pl.col(self._key(name)).unique()).collect()
            self._ids[name] = self._text(found.to_series()).drop_nulls().unique()
        return self._ids[name]

    def repeats(self, name: str) -> bool:
        return bool(self._words(name).drop_nulls().is_duplicated().any())

    def kind(self, name: str) -> str:
        """What most of a column holds: moment, date, clock, number, text or blank."""
        words = self._words(name).drop_nulls().head(200)
        if words.is_empty():
            return "blank"
        if words.str.contains(r"^\d\d?:\d\d(:[\d.]+)?( ?[AaPp][Mm])?$").all():
            return "clock"
        words = words.filter(words.str.contains(r"\d"))  # a stray word does not decide
        if words.is_empty():
            return "text"
        column = cells.Column(words, pl.int_range(len(words), eager=True), self.sheet)
        for order in ("day_first", "month_first"):
            with suppress(InputError):
                found = times(column, Notation(timezone="UTC"), order=order)
                if found.kind != "elapsed times":
                    return "date" if found.whole_days else "moment"
                return "number"
        with suppress(InputError):
            cells.numbers(column, Notation(decimal="point"), bounds=True)
            return "number"
        return "text"

    @property
    def has_coded_sex(self) -> bool:
        return "sex" in self.roles and self.kind(str(self.roles["sex"])) == "number"

    @cached_property
    def sample(self) -> pl.DataFrame:
        with readable(self.sheet.name):
            return self.sheet.cells.head(SAMPLE_ROWS).collect()

    def _key(self, name: str) -> str:
        return str(self.sheet.header.index(name))

    def _words(self, name: str) -> pl.Series:
        return self._text(self.sample[self._key(name)])

    def _text(self, values: pl.Series) -> pl.Series:
        if isinstance(values.dtype, pl.Duration):
            values = values.dt.total_seconds() / 3600
        if values.dtype.is_nested() or values.dtype == pl.Binary:
            return pl.repeat(None, len(values), dtype=pl.String, eager=True)
        return cells.trimmed(cells.Column(values, pl.Series(), self.sheet))

    def _taken(self, names: list[str]) -> list[str]:
        self.spare = [name for name in self.spare if name not in names]
        return names

    def _is_flag(self, name: str) -> bool:
        return bool(self._words(name).str.to_lowercase().is_in(cells.YES + cells.NO).all())

    def _is_moment(self, name: str) -> bool:
        flag = self._is_flag(name) and self._words(name).count() > 1
        return self.kind(name) == "blank" or (self.kind(name) != "text" and not flag)

    def _varies(self, name: str) -> bool:
        stay = self.roles.get("admission")
        if not isinstance(stay, str) or not self.repeats(stay):
            return True
        rows = pl.DataFrame({"stay": self._words(stay), "value": self._words(name)}).drop_nulls()
        stays = rows.group_by("stay").agg(rows=pl.len(), values=pl.col("value").n_unique())
        stays = stays.filter(pl.col("rows") > 1)
        return 2 * int((stays["values"] > 1).sum()) >= stays.height


def _channels_among(names: list[str]) -> dict[str, str]:
    known, found = {folded(name): name for name in reversed(names)}, {}
    for channel, entry in dictionary().items():
        spellings = [channel, entry.label or channel, *ALIASES.get(channel, "").split()]
        if fitting := [known[key] for key in map(folded, spellings) if key in known]:
            found[channel] = fitting[0]
    return found


def rank(name: str, patterns: list[str]) -> int:
    """The place of the first pattern that fits."""
    fits = [bool(re.fullmatch(pattern, folded(name))) for pattern in patterns]
    return [*fits, True].index(True)


def share(ids: pl.Series, others: pl.Series) -> float:
    """How many of the fewer ids are among the others."""
    return int(ids.is_in(others.implode()).sum()) / max(min(len(ids), len(others)), 1)
