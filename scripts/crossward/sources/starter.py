"""A commented starting config, guessed from a user's files."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from crossward.errors import InputError
from crossward.sources import layouts
from crossward.sources.grouping import Tables, sites_of
from crossward.sources.guess import Guess
from crossward.sources.tabular.files import tables_in

NOTES = {
    "admission": "the id of a stay",
    "time": "when each row was scored or measured",
    "onset": "when the outcome began; blank for no event",
    "label": "CHECK the lead: the hours before onset at which the label turns on",
    "admitted": "when the stay began",
    "discharged": "when the stay ended",
    "patient": "keeps a patient's stays together",
    "channels": "CHECK the units; for another, write {column: temp, unit: F}",
}
NOT_FOUND = "CHECK: no such column was found; name yours"
USERS_OWN = r"^outcome:|^  label:|LOINC/|kind: given"  # what a layout does not settle
ADVICE = "Read each line, above all those marked CHECK. Then run `crossward check` on this file."


def starting_config(files: list[Path], folder: Path) -> str:
    """The config's text, with paths as seen from `folder`, where it is to be saved."""
    guesses = [found for path in dict.fromkeys(files) for found in _opened(path)]
    if layout := layouts.recognised(guesses):
        return _from_example(*layout, guesses, folder)
    sites = sites_of([found.read_names() for found in guesses])
    columns = {name: _columns(site) for name, site in sites.items()}
    first, *others = sites
    main = sites[first]["path"][0]
    lines = [
        f"# Guessed from the files. {ADVICE}",
        "name: audit  # results go to results/audit/",
        "outcome:",
        "  name: the outcome  # what the report calls it, such as sepsis",
        "  horizon: 6  # an hour is positive if onset falls within this many hours",
        "",
        "sites:",
    ]
    for name, site in sites.items():
        lines += [f"  {_yaml(name)}:", *_file_lines(site, folder)]
        own = _overrides(columns[name], columns[first], site["path"][0].scores, main.scores)
        if own:
            lines += ["    columns:  # where this site differs"]
            lines += [_line(6, key, value, _doubt(site, key)) for key, value in own.items()]
    lines += ["", "columns:", *_column_lines(columns[first], sites[first])]
    if main.spare:
        lines += [f"  # Unused; any can go under subgroups or covariates: {_yaml(main.spare[:20])}"]
    lines += ["", "models:", *_model_lines(main)]
    if others:
        lines += ["", "boundaries:", "  move:"]
        lines += [f"    source: {_yaml(first)}  # CHECK: where the model is in use, or was built"]
        lines += [f"    target: {_yaml(others)}"]
    return "\n".join(lines) + "\n"


def _opened(path: Path) -> list[Guess]:
    """A folder is one table if its files are alike, and otherwise holds several."""
    if not path.is_dir():
        return [Guess(path)]
    if next(path.rglob("*.psv"), None):
        raise InputError(
            f"{path} holds Challenge records, which have no columns to map. "
            f"Write the site as {{format: physionet, path: {path}}}."
        )
    entries = sorted({path / file.relative_to(path).parts[0] for file in tables_in(path)})
    if len(entries) < 2 and not any(entry.name == "data" for entry in entries):
        return [Guess(entries[0] if entries and entries[0].is_file() else path)]
    if not (path / "data").is_dir():  # as a MEDS dataset has, beside its metadata
        with suppress(InputError):
            return [Guess(path)]
    return [found for entry in entries if entry.name != "metadata" for found in _opened(entry)]


def _from_example(
    layout: str, tables: dict[str, Guess | None], guesses: list[Guess], folder: Path
) -> str:
    """The layout's example, with the user's paths, and any scores that they gave beside it."""

    def own_path(found: re.Match[str]) -> str:
        table = tables[found[0]]
        return _yaml(_relative(table, folder)) if table else found[0]

    paths = re.compile(rf"(?<=[:-] )({'|'.join(map(re.escape, tables))})(?=[,}}\s]|$)")
    spare = [found for found in guesses if found not in tables.values()]
    scored = None
    if "kind: given" not in layouts.example(layout) and layout != "kaggle":
        scored = next((found for found in spare if _holds_scores(found)), None)
    lines = [f"# Started from the example {layout}.yaml. {ADVICE}"]
    if unused := [found.path.name for found in spare if found is not scored]:
        lines += [f"# CHECK: these files are not used: {_yaml(unused)}"]
    for line in layouts.example(layout).splitlines():
        code, mark, comment = line.partition("  # ")
        if any(tables[path] is None for path in paths.findall(code)):
            mark, comment = "  # ", "CHECK: no such table was given; name yours, or remove it"
        elif re.search(USERS_OWN, code) and "CHECK" not in comment:
            mark, comment = "  # ", f"CHECK: {comment or 'this is the example; write yours'}"
        if scored and code == "columns:":
            lines += _table_lines("predictions", [scored], {}, folder)
        lines.append(paths.sub(own_path, code) + mark + comment)
        if scored and code == "models:":
            lines += _model_lines(scored)
    return "\n".join(lines) + "\n"


def _holds_scores(found: Guess) -> bool:
    if found.read_names().scores:
        found.choose_stay([])
        found.choose_time()
    return bool(found.scores) and "time" in found.roles


def _columns(site: Tables) -> dict[str, Any]:
    described = [found for key, tables in site.items() if key != "outcomes" for found in tables]
    columns: dict[str, Any] = {}
    for found in described:
        columns = found.roles | columns
    for found in site.get("transfers", []):
        columns["unit"] = found.roles["unit"]
    for found in site.get("outcomes", [])[:1]:
        columns = {key: name for key, name in columns.items() if key not in ("onset", "label")}
        columns |= {key: found.roles[key] for key in ("onset", "label") if key in found.roles}
    label = columns.pop("label", None)
    if label and "onset" not in columns:
        columns["label"] = {"column": label, "lead": 6}
    columns["subgroups"] = {name: name for found in described for name in found.subgroups}
    columns["channels"] = {c: name for found in site["path"] for c, name in found.channels.items()}
    return {key: value for key, value in columns.items() if value}


def _doubt(site: Tables, key: str) -> str | None:
    """The doubt about a key of `columns`, from the table that it was taken from."""
    tables = [*site.get("outcomes", []), *site["path"]] if key == "onset" else site["path"]
    tables = [*tables, *(found for others in site.values() for found in others)]
    source = next((found for found in tables if key in found.roles), None)
    return f"CHECK: {source.doubts[key]}" if source and key in source.doubts else None


def _overrides(
    own: dict[str, Any], shared: dict[str, Any], own_scores: list[str], scores: list[str]
) -> dict[str, Any]:
    differs = {key: value for key, value in own.items() if shared.get(key) != value}
    for key in [key for key in shared if key not in own]:
        if key not in ("admission", "time", "onset", "label", "subgroups", "channels"):
            differs[key] = None
    for key in ("subgroups", "channels"):
        if lacking := [name for name in shared.get(key, []) if name not in own.get(key, [])]:
            differs[key] = own.get(key, {}) | dict.fromkeys(lacking)
    if len(scores) == len(own_scores) == 1 and scores != own_scores:
        differs["scores"] = {scores[0]: own_scores[0]}
    return differs


def _file_lines(site: Tables, folder: Path) -> list[str]:
    shared = site["path"][0].roles
    lines = [line for key in site for line in _table_lines(key, site[key], shared, folder)]
    if any(found.has_coded_sex for tables in site.values() for found in tables):
        lines += ["    # sex_codes: {female: 0, male: 1}  # CHECK: say how sex is coded"]
    return lines


def _table_lines(key: str, tables: list[Guess], shared: dict[str, Any], folder: Path) -> list[str]:
    entries = []
    for found in tables:
        roles, entry = found.roles, [_line(0, "path", _relative(found, folder))]
        for role in ("admission" if "admission" in roles else "patient", "time"):
            doubt = found.doubts.get(role) if roles is not shared else None
            if role in roles and (roles[role] != shared.get(role) or role == "patient" or doubt):
                entry.append(_line(0, role, roles[role], doubt and f"CHECK: {doubt}"))
        if found.long:
            entry.append(
                _line(0, "long", found.long, "CHECK: only codes named like channels are mapped")
            )
        for column, types in found.event_types.items() if key == "outcomes" else ():
            where: dict[str, Any] = {column: types[0] if len(types) == 1 else "CHOOSE"}
            # seismometer's events: a Value of 0 says that the event did not happen.
            where |= dict.fromkeys(found.matching(["value"]), 1)
            entry.append(_line(0, "where", where, f"CHECK: the outcome, among {_yaml(types)}"))
        entries.append(entry)
    if len(entries) == 1 and len(entries[0]) == 1:
        return [f"    {key}:{entries[0][0].removeprefix('path:')}"]
    first, rest = ("      - ", " " * 8) if len(entries) > 1 else (" " * 6, " " * 6)
    lines = [(rest if n else first) + line for entry in entries for n, line in enumerate(entry)]
    return [f"    {key}:", *lines]


def _column_lines(columns: dict[str, Any], site: Tables) -> list[str]:
    needed = ["admission", "time", "label" if "label" in columns else "onset"]
    lines = []
    for key in dict.fromkeys([*needed, *columns]):
        note = ". ".join(filter(None, [NOTES.get(key), _doubt(site, key)]))
        lines.append(_line(2, key, columns.get(key, key), note if key in columns else NOT_FOUND))
    return lines


def _model_lines(main: Guess) -> list[str]:
    if main.channels and not main.scores:
        return ["  boosted: {kind: boosted}  # fitted at the source, on the channels"]
    note = "CHECK: keep only the scores to audit" if main.scores[1:] else None
    lines = []
    for column in main.scores or ["score"]:
        name = re.sub(r"\W+", "_", column).strip("_")
        lines += [
            f"  {_yaml(name)}:",
            "    kind: given",
            _line(4, "column", column, note if main.scores else NOT_FOUND),
            "    probability: false  # true if it is the probability of onset within the horizon",
            "    threshold:  # the one in use, on the score's scale; if blank, one is picked",
        ]
    return lines


def _relative(found: Guess, folder: Path) -> str:
    return Path(os.path.relpath(found.path, folder)).as_posix()


def _line(indent: int, key: str, value: Any, note: str | None = None) -> str:
    """A note may quote a column's name, so it is kept to printable text."""
    comment = "".join(letter if letter.isprintable() else " " for letter in note or "")
    return f"{' ' * indent}{key}: {_yaml(value)}" + (f"  # {comment}" if comment else "")


def _yaml(value: Any) -> str:
    """On one line, and quoted where YAML would read a name as anything else."""
    if isinstance(value, str) and not value.isprintable():
        return yaml.safe_dump(value, default_style='"', width=10**6).strip()
    text = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6
    )
    return " ".join(text.splitlines())[1:-1]
