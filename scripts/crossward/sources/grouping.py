"""Which of a user's files make up each site, and what part each plays."""

import re

from crossward.errors import InputError
from crossward.sources.guess import IDS, PATIENT, TIMES, Guess, rank, share
from crossward.sources.tabular.sheet import folded

Tables = dict[str, list[Guess]]  # by the site's key: `path`, `outcomes` and so on
UNLINKED = "few of its ids are among those of the site's other files"


def sites_of(guesses: list[Guess]) -> dict[str, Tables]:
    """Timed scores or measurements make a site. Other files join the one whose ids they share."""
    if not guesses:
        raise InputError("Name at least one file of scores or measurements.")
    valued = [found for found in guesses if found.scores or found.channels]
    timed = [found for found in valued if _has_times(found)]
    mains = timed or [found for found in guesses if _has_times(found)][:1] or guesses[:1]
    further = [found for found in guesses if found not in mains]
    sites: list[Tables] = []
    for found in sorted(mains, key=lambda found: not found.scores):
        if site := next((site for site in sites if _adds_to(found, site["path"])), None):
            _link(found, site["path"][0])
            site["path"].append(found)
        else:
            found.choose_stay(further)
            sites.append({"path": [found]})
        found.choose_time()
    # Tables of stays come first, since a table of patients may link through them.
    for found in sorted(further, key=lambda found: not found.matching(IDS[:1])):
        free = [site for site in sites if not _has_its_like(site, found)]
        if not free:
            raise InputError(f"{found.path} fits no site. Leave it out, or join it to its like.")
        site = max(free, key=lambda site: _closeness(found, site["path"][0]))
        _link(found, site["path"][0], site.get("admissions", []))
        site.setdefault(_part(found), []).append(found)
    for site in sites:
        if site["path"][0].numbers_stays_by_patient():
            for roles in (found.roles for tables in site.values() for found in tables):
                if {"admission", "patient"} <= roles.keys():
                    roles["admission"] = [str(roles["patient"]), str(roles["admission"])]
    return dict(zip(_names([site["path"][0] for site in sites]), sites, strict=True))


def _has_times(found: Guess) -> bool:
    kinds = (found.kind(name) for name in found.spare)
    return bool(found.matching(TIMES)) or any(kind in ("moment", "clock") for kind in kinds)


def _names(mains: list[Guess]) -> list[str]:
    names = [re.sub(r"[\W_]+", "_", main.path.name.partition(".")[0]).strip("_") for main in mains]
    if len(set(names)) < len(names):
        names = [re.sub(r"\W+", "_", main.path.absolute().parent.name) for main in mains]
    if len(set(names)) < len(names) or not all(names):
        names = [f"site_{number}" for number, _ in enumerate(mains, 1)]
    return names


def _holding(found: Guess, main: Guess, role: str) -> list[str]:
    """The columns of `found` that hold the ids which `main` has in this role."""
    name = main.roles.get(role)
    if not isinstance(name, str):
        return []
    linking = found.linking(main.ids(name))
    # Small numbers match by chance, so a column named as the other kind of id does not count.
    if role == "patient":
        linking = [column for column in linking if rank(column, IDS) > 0]
    elif rank(name, IDS) != 2 and "patient" in main.roles:
        patient = folded(str(main.roles["patient"]))
        linking = [c for c in linking if rank(c, IDS) != 2 and folded(c) != patient]
    return sorted(linking, key=lambda column: folded(column) != folded(name))


def _adds_to(found: Guess, mains: list[Guess]) -> bool:
    """It holds other measurements of the same stays."""
    return bool(_holding(found, mains[0], "admission")) and not any(
        (found.scores and main.scores) or found.channels.keys() & main.channels.keys()
        for main in mains
    )


def _has_its_like(site: Tables, found: Guess) -> bool:
    return any(other.names == found.names for tables in site.values() for other in tables)


def _closeness(found: Guess, main: Guess) -> tuple[float, int]:
    """Shared ids, and then, since ids may repeat between sites, shared words of the path."""
    words = [set(re.findall(r"[^\W_]+", str(guess.path).lower())) for guess in (found, main)]
    shares = [
        share(found.ids(column), main.ids(str(main.roles[role])))
        for role in ("admission", "patient")
        for column in _holding(found, main, role)
    ]
    return round(max(shares, default=0), 1), len(words[0] & words[1])


def _link(found: Guess, main: Guess, stays: list[Guess] | None = None) -> None:
    """Choose its id by the values: a stay's if it has one, else a patient's."""
    by_stay = _holding(found, main, "admission")
    by_patient = [
        name for table in [main, *(stays or [])] for name in _holding(found, table, "patient")
    ]
    if by_stay:
        stay = str(main.roles["admission"])
        alike = folded(by_stay[0]) == folded(stay)
        doubt = None if alike else f"its values match those of {stay}"
        found.choose("admission", by_stay[:1], doubt)
    elif not by_patient:
        found.choose("admission", found.id_candidates()[:1], UNLINKED)
    found.choose(
        "patient", [n for n in by_patient if n in found.spare][:1] or found.matching([PATIENT])
    )


def _part(found: Guess) -> str:
    """The site's key for a further table, which also settles what its time is."""
    roles, stay = found.roles, found.roles.get("admission")
    several = isinstance(stay, str) and found.repeats(stay)
    if "onset" not in roles and "admitted" not in roles:
        found.choose_time()
    if several and "unit" in roles and not {"onset", "label"} & roles.keys():
        roles.pop("discharged", None)
        if "admitted" in roles:
            roles["time"] = roles.pop("admitted")
        if "time" in roles:
            return "transfers"
    if "time" in roles and "label" not in roles:
        roles["onset"] = roles.pop("time")
        found.doubts["onset"] = f"the only time in {found.path.name}, so taken for the onset"
    if {"onset", "label"} & roles.keys() and "admitted" not in roles:
        return "outcomes"
    return "admissions" if stay or "patient" not in roles else "patients"
