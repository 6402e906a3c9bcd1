"""The first screen: one memo for each model and target. Every sentence follows its numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

from crossward import wording
from crossward.estimates import Estimates, Value
from crossward.ledger import ENOUGH_EVENTS, TOO_LITTLE, Status
from crossward.report import terms
from crossward.report.advice import BRIEF, cheapest_fix, why
from crossward.report.contents import SECTIONS
from crossward.report.lookup import Audit, Results, place
from crossward.report.sections import monitoring
from crossward.report.sections.subgroups import flag, group_label
from crossward.wording import PARTS, WITHHELD, Cell, bare, capital, cell, listed

VERDICTS = {  # the headline, and its tone
    "met": ("Meets the limits", "good"),
    "not met": ("Does not meet the limits", "bad"),
    "inconclusive": ("Inconclusive against the limits", "warn"),
    "beats silence": ("Better than no alerts", "plain"),
    "worse than at home": ("Worse than at home", "warn"),
    "not shown to beat silence": ("Not shown to be better than no alerts", "bad"),
    "not shown to beat always alerting": (
        "Not shown to be better than alerting on everyone",
        "bad",
    ),
    "worse than silence": ("Worse than no alerts", "bad"),
    TOO_LITTLE: ("Too little data to judge", "none"),
    WITHHELD: ("Withheld, to protect a small count", "none"),
}
BEATS = {"yes": "better than", "no": "worse than", "unclear": "not shown to be better than"}
BASELINES = ("silence", "always")
NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Tile:
    here: Cell
    says: str
    home: Cell | None


@dataclass(frozen=True)
class Memo:
    results: Results
    audit: Audit
    verdict: dict

    @property
    def cohort(self) -> str:
        return self.verdict["cohort"]

    @property
    def subject(self) -> str:
        source = self.audit.move.source
        origin = f", moved from {place(source)}" if self.moved else ""
        return f"{self.audit.label} at {place(self.cohort)}{origin}"

    @property
    def since(self) -> str:
        """The day from which it is judged, after a lasting change."""
        return monitoring.spoken(self.verdict["since"]) if self.verdict["since"] else ""

    @property
    def lacks_outcomes(self) -> bool:
        baseline = self.audit.at(self.cohort, "monitor")
        counted = baseline.one("baseline_from") if self.since else self.frozen().one("utility")
        whole = self.audit.move.rows.where(analysis="cohort", cohort=self.cohort)
        return counted.events == 0 and whole.one("event_share").events == 0

    @property
    def moved(self) -> bool:
        return self.cohort != self.audit.move.source

    @property
    def headline(self) -> str:
        if self.lacks_outcomes:
            return "Not judged: there are no outcomes"
        said = VERDICTS[self.verdict["verdict"]][0]
        return f"After a change: {wording.in_sentence(said)}" if self.since else said

    @property
    def tone(self) -> str:
        return VERDICTS[self.verdict["verdict"]][1]

    @property
    def judged(self) -> bool:
        return self.tone != "none"

    def frozen(self, analysis: str = "performance", *, home: bool = False) -> Estimates:
        cohort = self.audit.move.source if home else self.cohort
        return self.audit.at(cohort, analysis, policy="frozen")

    @property
    def standing(self) -> str:
        if self.lacks_outcomes:
            return (
                f"No admission at {place(self.cohort)} has {self.results.outcome} on record, so "
                "nothing here is evidence for the model, or against it."
            )
        if not self.since:
            return self._standing()
        return (
            f"Something changed at {place(self.cohort)}, so this judges only the stays that began "
            f"from {self.since} on. {self._standing()}"
        )

    def _standing(self) -> str:
        if self.verdict["verdict"] == WITHHELD:
            return "So few admissions are free of the outcome that any figure could reveal them."
        if not self.judged:
            if self.frozen().one("utility").status == Status.NO_SCORES:
                return f"The model has no score at {place(self.cohort)}."
            if self.audit.threshold.status in wording.SCANT:
                return f"{place(self.audit.move.source)} has too few cases to pick a threshold on."
            return (
                f"A verdict needs at least {ENOUGH_EVENTS} admissions with {self.results.outcome}. "
                "This is no evidence for the model, or against it."
            )
        said = f"Its alerts are {BEATS[self.verdict['beats_silence']]} no alerts"
        if clock := self.verdict["beats_clock"]:
            turns = (clock == "yes") != (self.verdict["beats_silence"] == "yes")
            said += f", {'but' if turns else 'and'} {BEATS[clock]} alerting on length of stay alone"
        if self.verdict["beats_always"] in ("no", "unclear"):
            said += f". They are {BEATS[self.verdict['beats_always']]} alerting on everyone, always"
        if not self.verdict["limits"]:
            said += ". No limits were set, so this does not say whether that is good enough"
        return said + "."

    @property
    def tiles(self) -> list[Tile]:
        outcome, alerts = self.results.outcome, self.results.config.alerts
        muting = terms.muting(self.audit)
        says = {
            "sensitivity": f"of 100 with {outcome} are warned {terms.in_time(self.results)}",
            "lead_time": f"hours’ warning at the median (at most {alerts.window:g} are counted)",
            "alerts_per_100_days": f"alerts per 100 patient-days ({muting})",
            "false_alarm_share": f"of 100 without {outcome} are alerted at least once",
        }
        here, home = self.frozen("burden"), self.frozen("burden", home=True)
        before = self.audit.at(self.cohort, "before")
        for name in says if before else ():
            says[name] += f". Before:\N{NO-BREAK SPACE}{_round(before.one(name)).text}"
        return [
            Tile(_round(here.one(name)), words, _round(home.one(name)) if self.moved else None)
            for name, words in says.items()
            if self.judged
        ]

    @property
    def answers(self) -> dict[str, str]:
        found = {}
        if self.judged:
            found = {
                "Limits": "\n".join(self._limits()),
                "Against home" if self.moved else "Utility": self._against_home(),
                "Why": why(self.results, self.audit, self.verdict) if self.moved else "",
                "Cheapest fix": cheapest_fix(self.audit, self.verdict),
                **self._from_sections(),
                "Units": self._units(),
                "Groups": self._groups(),
            }
        elif self.verdict["silent_running"] and not self.lacks_outcomes:
            found = {"Go-live": self._from_sections()["Go-live"]}
        over_time = monitoring.first_screen(self.results, self.audit, self.verdict)
        if self.verdict["before"] and not self.lacks_outcomes:
            over_time["Before"] = self._before()
        # A signal comes first; that there is none comes last.
        changed = self.since or monitoring.signals(self.results, self.audit, self.cohort)
        first = over_time if changed else {}
        found = {"Check first": "\n".join(self._cautions())} | first | found | over_time
        found |= {"Judged on": self._judged_on(), "Left out": self._left_out()}
        return {question: answer for question, answer in found.items() if answer}

    @property
    def cause(self) -> str:
        unexplained = self.verdict["worse_than_home"] == "yes"
        parts = self.verdict["blamed"] or (self.verdict["before"] or {}).get("blamed", [])
        blamed = listed(PARTS[part].lower() for part in parts)
        return capital(blamed) or ("Unexplained" if unexplained else wording.ABSENT)

    @property
    def fix(self) -> str:
        if remedy := self.verdict["remedy"]:
            return "None needed" if remedy == "frozen" else wording.remedy(remedy)[0]
        tried = self.judged and self.audit.at(self.cohort, "remedy")
        if not tried:
            return wording.ABSENT
        return "None confirmed" if self.verdict["remedies_assessed"] else capital(TOO_LITTLE)

    def _from_sections(self) -> dict[str, str]:
        hooks = (module.answers for module in SECTIONS if hasattr(module, "answers"))
        lines = (hook(self.results, self.audit, self.verdict) for hook in hooks)
        return {question: answer for own in lines for question, answer in own.items()}

    def _cautions(self) -> Iterator[str]:
        if self.verdict["looks_wrong"] == "direction":
            other = "lower" if self.audit.model.sign > 0 else "higher"
            yield (
                "The scores’ direction looks wrong: they rank cases below other patients. "
                f"If a {other} score is riskier, set “direction: {other}”."
            )
        if self.verdict["looks_wrong"] == "scale":
            share = bare(self.frozen().one("alerting_hours_share"), ".0%")
            reached = "" if share.missing else f": {share} of scored hours reach it"
            yield f"The scores’ scale looks wrong for the threshold{reached}."
        for step in self.results.shared.flow:
            if step["action"] == "caution" and step["site"] in self._sites:
                yield f"At {step['site']}: {step['reason'].replace('`', '')}"

    @property
    def _sites(self) -> list[str]:
        cohorts = self.results.config.all_boundaries[self.audit.move.name].cohorts
        shown = [
            cohort for cohort in cohorts if cohort.name in (self.cohort, self.audit.move.source)
        ]
        return list(dict.fromkeys(site for cohort in shown for site in cohort.site))

    def _limits(self) -> Iterator[str]:
        rows = self.audit.rows.where(cohort=self.cohort, policy="frozen", x=None, repeat=None)
        for name, bound, limit in self.results.config.limits.each():
            value = rows.one(bound.metric, analysis=bound.analysis)
            status = self.verdict["limits"][name]
            yield f"{terms.limit(bound, limit)}: {status}, with {cell(value)}."
        if self.verdict["limits"] and self.frozen("burden").one("sensitivity").number == 0:
            yield "It warns no case in time, and so cannot meet the limits, whatever they are."
        elif self.verdict["limits"] and {self.verdict[f"beats_{n}"] for n in BASELINES} != {"yes"}:
            yield "To meet the limits, it must also beat both no alerts and always alerting."

    def _against_home(self) -> str:
        here, home = (self.frozen(home=side).one("utility") for side in (False, True))
        gap = self.frozen().one("utility_gap")
        said = f"Utility is {cell(here, BRIEF)}, where 0 is no alerts and 1 is perfect alerts."
        if not self.moved:
            return said
        if gap.low is None:
            return f"{said} The figure at home cannot be compared ({wording.reason(gap)})."
        said += f" At home it is {bare(home, BRIEF)}"
        if gap.side_of() > 0:
            return f"{said}: a loss of {cell(gap, BRIEF)}."
        if gap.side_of() < 0:
            return f"{said}: a gain of {cell(_negated(gap), BRIEF)}."
        return f"{said}. The change, {cell(_negated(gap), '+.2f')}, could be chance."

    def _before(self) -> str:
        before, rows = self.verdict["before"], self.audit.at(self.cohort, "before")
        said, lost = f"{VERDICTS[before['verdict']][0]}.", rows.one("utility_lost")
        if utility := rows.one("utility"):
            said += f" Utility was {cell(utility, BRIEF)}."
        if lost.low is None:
            return said
        change = {1: "fallen", -1: "risen"}.get(lost.side_of())
        if not change:
            return f"{said} Its change since, {cell(_negated(lost), '+.2f')}, could be chance."
        said += (
            f" It has {change} by {cell(lost if change == 'fallen' else _negated(lost), BRIEF)}."
        )
        unexplained = " No one cause is clearly to blame." * (change == "fallen")
        blamed = [
            f"{PARTS[part].lower()} ({bare(rows.one(f'{part}_lost'), BRIEF)})"
            for part in before["blamed"]
        ]
        return f"{said} To blame: {listed(blamed)}." if blamed else said + unexplained

    def _units(self) -> str:
        units: dict[str, list[str]] = {}
        for unit in self.verdict["units"]:
            units.setdefault(VERDICTS[unit["verdict"]][0], []).append(unit["unit"])
        return " ".join(f"{verdict}: {listed(names)}." for verdict, names in units.items())

    def _groups(self) -> str:
        groups = {k: v for k, v in self.frozen("burden").by("subgroup").items() if k != "all"}
        if not groups:
            return "None was assessed."
        flags: dict[str, list[str]] = {}
        for name, rows in groups.items():
            for words in flag(rows, name) or [""]:
                flags.setdefault(words, []).append(group_label(name))
        said = [f"{words}: {listed(names)}." for words, names in sorted(flags.items()) if words]
        if "" in flags and not any("than the rest" in words for words in flags):
            said.insert(0, "No group is shown to fare worse than the rest.")
        return "\n".join(said)

    def _judged_on(self) -> str:
        rests_on = self.frozen().one("utility")
        part = "" if self.moved or self.audit.model.chose_nothing else " held-out"
        counts = f"{wording.admissions(rests_on)}{part} admissions"
        if (events := wording.events(rests_on)).text != WITHHELD:
            counts += f", {events} with {self.results.outcome}"
        counts += f", from {self.since} on" if self.since else ""
        outcome = terms.outcome(self.results, self.audit.move)
        return f"{counts}. {terms.threshold(self.audit)} {outcome}"

    def _left_out(self) -> str:
        move, config = self.audit.move, self.results.config
        said = []
        for site in self._sites:
            steps = [
                f"{step['reason']} ({step['rows' if step['admissions'] == '0' else 'admissions']})"
                for step in self.results.shared.flow
                if step["site"] == site and step["action"] == "left out"
            ]
            said += [f"At {site}: {listed(steps, 4)}."] if steps else []
        rows = move.rows.where(analysis="cohort", cohort=self.cohort)
        for shared in rows.each("left_out_as_source_patients"):
            said.append(f"Admissions of patients also seen at home ({cell(shared, ',.0f')}).")
        if self.since:
            said.append(f"Stays that began before {self.since}.")
        if skipped := config.all_boundaries[move.name].skip_hours:
            said.append(f"The first {wording.hours(skipped)} of each stay.")
        scored = self.audit.coverage(self.cohort).one("scored_hours_share")
        if scored.number is not None and scored.number < NEARLY_ALL:
            said.append(f"Only {cell(scored, '.0%')} of hours have a score; the rest are silent.")
        if alone := self.frozen("scored_only").one("sensitivity"):
            said.append(f"Of cases in scored stays alone, {bare(alone, '.0%')} are warned in time.")
        return " ".join(said) or "No admission was left out on reading."


def memos(results: Results) -> list[Memo]:
    return [
        Memo(results, audit, entry) for audit in results.audits for entry in results.verdicts(audit)
    ]


def _round(value: Value) -> Cell:
    """Shares as so many of 100. A small figure keeps a decimal."""
    if value.form.endswith("%"):
        whole = cell(value, ".1%" if 0 < (value.number or 0) < 0.01 else ".0%")
        text, low, high = (end.removesuffix("%") for end in (whole.text, whole.low, whole.high))
        return Cell(text, low, high, whole.missing)
    return cell(value, ",.0f" if (value.number or 0) >= 20 else ".1f")


def _negated(value: Value) -> Value:
    estimate, low, high = (end and -end for end in (value.estimate, value.high, value.low))
    return Value(estimate, low, high)
