"""A commented starting config, guessed from the columns of a user's files."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from crossward.errors import InputError
from crossward.sources.guess import Guess, guess

NOTES = {
    "admission": "the id of a stay",
    "time": "when each row was scored or measured",
    "onset": "when the outcome began; blank for no event",
    "label": "CHECK the lead: the hours before onset at which the label turns on",
    "admitted": "when the stay began",
    "discharged": "when the stay ended",
    "patient": "keeps a patient's stays together",
    "channels": "for another unit, write {column: temp, unit: F}",
}
NOT_FOUND = "CHECK: no such column was found; name yours"


def starting_config(files: list[Path], folder: Path) -> str:
    """The config's text, with paths as seen from `folder`, where it is to be saved."""
    for path in files:
        if path.is_dir() and next(path.rglob("*.psv"), None):
            raise InputError(
                f"{path} holds Challenge records, which have no columns to map. "
                f"Write the site as {{format: physionet, path: {path}}}."
            )
    sites = _sites([guess(path) for path in dict.fromkeys(files)])
    columns = {name: _columns(site) for name, site in sites.items()}
    first, *others = sites
    scores = sites[first]["path"].scores
    lines = [
        "# Guessed from the column names. Read each line, then run `crossward check` on this file.",
        "name: audit  # results go to results/audit/",
        "outcome:",
        "  name: the outcome  # what the report calls it, such as sepsis",
        "  horizon: 6  # an hour is positive if onset falls within this many hours",
        "",
        "sites:",
    ]
    for name, site in sites.items():
        lines += [f"  {_yaml(name)}:", *_file_lines(site, folder)]
        if own := _overrides(columns[name], columns[first], site["path"].scores, scores):
            lines += ["    columns:  # where this site differs"]
            lines += [f"      {key}: {_yaml(value)}" for key, value in own.items()]
    lines += ["", "columns:", *_column_lines(columns[first])]
    if unused := sites[first]["path"].others:
        lines += [f"  # Unused; any can go under subgroups or covariates: {_yaml(unused[:20])}"]
    lines += ["", "models:", *_model_lines(sites[first]["path"])]
    if others:
        lines += ["", "boundaries:", "  move:"]
        lines += [f"    source: {_yaml(first)}  # CHECK: where the model is in use, or was built"]
        lines += [f"    target: {_yaml(others)}"]
    return "\n".join(lines) + "\n"


def _sites(guesses: list[Guess]) -> dict[str, dict[str, Guess]]:
    """Each file of scores or measurements is a site; others join the sites whose ids they share."""
    mains = [found for found in guesses if found.is_site]
    mains = mains or [found for found in guesses if "time" in found.roles][:1] or guesses[:1]
    if not mains:
        raise InputError("Name at least one file of scores or measurements.")
    names = [re.sub(r"[\W_]+", "_", main.path.name.partition(".")[0]).strip("_") for main in mains]
    if len(set(names)) < len(names):
        names = [re.sub(r"\W+", "_", main.path.absolute().parent.name) for main in mains]
    if len(set(names)) < len(names) or not all(names):
        names = [f"site_{number}" for number, _ in enumerate(mains, 1)]
    sites = {name: {"path": main} for name, main in zip(names, mains, strict=True)}
    for found in guesses:
        if any(found is main for main in mains):
            continue
        if "time" in found.roles and not {"onset", "label"} & set(found.roles):
            roles = {"onset" if role == "time" else role: c for role, c in found.roles.items()}
            found = replace(found, roles=roles)
        dated = {"onset", "label"} & set(found.roles)
        role = "outcomes" if dated and "admitted" not in found.roles else "admissions"
        free = [site for site in sites.values() if role not in site]
        if not free:
            raise InputError(f"{found.path} fits no site. Leave it out, or join it to its like.")
        max(free, key=lambda site: _closeness(found, site["path"]))[role] = found
    return sites


def _closeness(further: Guess, main: Guess) -> tuple[float, int]:
    """Shared ids, and then, since ids may repeat between sites, shared words of the path."""
    words = [set(re.findall(r"[^\W_]+", str(found.path).lower())) for found in (further, main)]
    shared = further.ids.is_in(main.ids.implode()).sum()
    return round(float(shared) / max(len(further.ids), 1), 1), len(words[0] & words[1])


def _columns(site: dict[str, Guess]) -> dict[str, Any]:
    main = site["path"]
    described = [found for role, found in site.items() if role != "outcomes"]
    columns: dict[str, Any] = {}
    for found in described:
        columns = found.roles | columns
    if "outcomes" in site:
        columns = {key: name for key, name in columns.items() if key not in ("onset", "label")}
        roles = site["outcomes"].roles
        columns |= {key: roles[key] for key in ("onset", "label") if key in roles}
    label = columns.pop("label", None)
    if label and "onset" not in columns:
        columns["label"] = {"column": label, "lead": 6}
    columns["subgroups"] = {name: name for found in described for name in found.subgroups}
    columns["channels"] = main.channels
    return {key: value for key, value in columns.items() if value}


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


def _file_lines(site: dict[str, Guess], folder: Path) -> list[str]:
    lines = []
    for role, found in site.items():
        path = _yaml(Path(os.path.relpath(found.path, folder)).as_posix())
        details = [
            f"      {key}: {_yaml(found.roles[key])}"
            for key in ("admission", "time")
            if key in found.roles and found.roles[key] != site["path"].roles.get(key)
        ]
        for column, types in found.event_types.items() if role == "outcomes" else ():
            where = _yaml({column: types[0] if len(types) == 1 else "CHOOSE"})
            details += [f"      where: {where}  # CHECK: the outcome, among {_yaml(types)}"]
        if details:
            lines += [f"    {role}:", f"      path: {path}", *details]
        else:
            lines += [f"    {role}: {path}"]
    return lines


def _column_lines(columns: dict[str, Any]) -> list[str]:
    needed = ["admission", "time", "label" if "label" in columns else "onset"]
    lines = []
    for key in dict.fromkeys([*needed, *columns]):
        note = NOTES.get(key) if key in columns else NOT_FOUND
        lines.append(f"  {key}: {_yaml(columns.get(key, key))}" + (f"  # {note}" if note else ""))
    return lines


def _model_lines(main: Guess) -> list[str]:
    if main.channels and not main.scores:
        return ["  boosted: {kind: boosted}  # fitted at the source, on the channels"]
    lines = []
    for column in main.scores or ["score"]:
        name = re.sub(r"\W+", "_", column).strip("_")
        lines += [
            f"  {_yaml(name)}:",
            "    kind: given",
            f"    column: {_yaml(column)}" + ("" if main.scores else f"  # {NOT_FOUND}"),
            "    probability: false  # true if it is the probability of onset within the horizon",
            "    threshold:  # the one in use, on the score's scale; if blank, one is picked",
        ]
    return lines


def _yaml(value: Any) -> str:
    """On one line, and quoted where YAML would read a name as anything else."""
    if isinstance(value, str) and not value.isprintable():
        return yaml.safe_dump(value, default_style='"', width=10**6).strip()
    text = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6
    )
    return " ".join(text.splitlines())[1:-1]
