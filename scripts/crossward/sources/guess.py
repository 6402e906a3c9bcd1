"""What a file's columns probably hold, going by their names."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from crossward.config.channels import dictionary
from crossward.sources.tabular import cells
from crossward.sources.tabular.files import folded, open_sheet, readable

WHEN = "(time|at|on|dttm|dt|datetime|date|timestamp|ts|hour)"
STAY = "(icu)?(admission|encounter|enc|stay|visit|episode|hadm)"
PATIENT = "(patient|pat|subject|person)(id|key)?|mrn"
EVENT = "(sepsis|event|outcome|aki|deterioration|arrest|death)"
# Patterns for a whole folded name, likeliest first. Earlier roles choose first.
ROLES = {
    "admission": [f"{STAY}(id|key|no|number)|.*csn(id)?", f"{STAY}|id", PATIENT, ".*id"],
    "patient": [PATIENT],
    "onset": [".*onset.*", EVENT + WHEN, "timezero"],
    "admitted": [f"(icu)?(admit|admitted|admission|adm|in){WHEN}|admit|admitted"],
    "discharged": [f"(icu)?(discharged?|disch|out){WHEN}|discharged?"],
    "time": [
        f"iculos|(scored?|prediction|chart(ed)?|recorded|observation){WHEN}",
        "time|timestamp|datetime|hours?|t",
        ".*(time|dttm|timestamp).*",
    ],
    "label": [".*label|booleanvalue|y"],
    "unit": ["(care|icu|nursing)?(unit|ward|dept|department)(name)?"],
    "age": ["age(years|atadmission)?"],
    "sex": ["sex|gender"],
}
SCORE = r"(?!predicted(label|booleanvalue)).*(score|risk|prob|predict).*|news2?|mews|edi|esm"
SUBGROUP = "race|ethnicity|language|insurance|payer"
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


@dataclass(frozen=True)
class Guess:
    path: Path
    roles: dict[str, str]
    scores: list[str]
    channels: dict[str, str]
    subgroups: list[str]
    others: list[str]
    ids: pl.Series
    event_types: dict[str, list[str]]  # a column of types, and some of its values

    @property
    def is_site(self) -> bool:
        return "time" in self.roles and bool(self.scores or self.channels)


def guess(path: Path) -> Guess:
    sheet = open_sheet(path, USUAL_NAMES)
    header = [name for name in sheet.header if name]
    spare = list(dict.fromkeys(header))

    def take(pattern: str, most: int | None = None) -> list[str]:
        found = [name for name in spare if re.fullmatch(pattern, folded(name))][:most]
        spare[:] = [name for name in spare if name not in found]
        return found

    def values(name: str) -> pl.Series:
        with readable(sheet.name):
            found = sheet.cells.select(pl.col(str(sheet.header.index(name))).unique()).collect()
        column = cells.Column(found.to_series().alias(name), pl.Series(), sheet)
        return cells.text(column).drop_nulls().sort()

    roles = {}
    for role, patterns in ROLES.items():
        for pattern in patterns:
            if role not in roles and (found := take(pattern, 1)):
                roles[role] = found[0]
    channels = {}
    for name, channel in dictionary().items():
        spellings = [name, channel.label or name, *ALIASES.get(name, "").split()]
        if found := take("|".join(re.escape(folded(spelling)) for spelling in spellings), 1):
            channels[name] = found[0]
    scores, subgroups = take(SCORE), take(SUBGROUP)
    if "admission" not in roles and spare and spare[0] == header[0]:
        roles["admission"] = spare.pop(0)
    ids = values(roles["admission"]) if "admission" in roles else pl.Series(dtype=pl.String)
    types = {name: values(name).head(8).to_list() for name in take(EVENT_TYPE, 1)}
    return Guess(path, roles, scores, channels, subgroups, spare, ids, types)
