"""The README's findings on the real data. Both the numbers and the words follow the estimates."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import polars as pl

from crossward import wording
from crossward.cohorts.scored import EARLY_HOURS
from crossward.errors import InputError
from crossward.estimates import Value
from crossward.replication import claims
from crossward.replication.claims import alerting
from crossward.replication.lookup import Lookup, text
from crossward.replication.rules import HELD, NOT_HELD, UNDECIDED, Claim
from crossward.wording import PARTS, bare, listed


class _Facts:
    def __init__(self, estimates: pl.DataFrame) -> None:
        self.lookup = Lookup(estimates)

    def __call__(self, metric: str, cohort: str, **keys: str) -> Value:
        quantity = alerting(f"{metric} at {cohort}", metric, cohort, **keys)
        found = self.lookup(quantity.keys)
        if not found:
            raise InputError(f"The findings need {quantity}, but {found.note}.")
        return found


def findings(estimates: pl.DataFrame, verdicts: list[dict[str, Any]]) -> str:
    """A Markdown list."""
    facts = _Facts(estimates)
    verdict = {
        (own["boundary"], own["cohort"]): own for own in verdicts if own["model"] == "boosted"
    }
    lines = [
        f"**Hospital A to B.** {_move(facts, 'A', 'B', verdict['hospital', 'B'])}",
        f"**Medical to surgical ICU.** {_move(facts, 'MICU', 'SICU', verdict['unit', 'SICU'])}",
        f"**At B's bedside.** {_bedside(facts)}",
        f"**Against the clock.** {_clock(facts)}",
        f"**The published claims.** {_replication(facts.lookup)}",
    ]
    return "\n".join(f"- {line}" for line in lines)


def _move(facts: _Facts, home: str, away: str, verdict: dict[str, Any]) -> str:
    def change(metric: str, **keys: str) -> str:
        gap = facts(f"{metric}_gap", away, versus=home, **keys)
        ends = (bare(facts(metric, cohort, **keys)).text for cohort in (home, away))
        verb = _by_sign(gap, "falls", "rises", "does not clearly change,")
        return f"{verb} from {' to '.join(ends)}"

    words = [f"AUROC {change('auroc')}. Challenge utility {change('utility', policy='frozen')}."]
    if blamed := [PARTS[part].lower() for part in verdict["blamed"]]:
        words.append(f"To blame: {listed(blamed)}.")
    if (remedy := verdict["remedy"]) is None:
        words.append("No fix is confirmed.")
    elif remedy != "frozen":
        gain = facts(  # on admissions that did not choose it
            "utility_gain", away, analysis="remedy_confirmation", policy=remedy, versus="frozen"
        )
        fix = wording.remedy(remedy)[0].lower()
        words.append(f"The cheapest confirmed fix is to {fix}, which gains {text(gain)}.")
    return " ".join(words)


def _bedside(facts: _Facts) -> str:
    warned, falsely = (
        text(facts(metric, "B", analysis="burden", policy="frozen"), ".0%")
        for metric in ("sensitivity", "false_alarm_share")
    )
    return f"{warned} of septic admissions are warned in time; {falsely} of others are alerted."


def _clock(facts: _Facts) -> str:
    def against(cohort: str) -> str:
        over = facts("utility_difference", cohort, policy="frozen", versus="clock")
        verb = _by_sign(over, "beats", "does worse than", "is not shown to beat")
        return f"the model {verb} it, with a difference in utility of {text(over)}"

    early = facts("utility_early", "B", policy="frozen")
    return (
        f"The hour of the stay is a score too. At B {against('B')}. In the SICU {against('SICU')}. "
        f"In the first {EARLY_HOURS} hours at B, the model's utility is {text(early)}."
    )


def _replication(lookup: Lookup) -> str:
    def tally(own: Iterable[Claim]) -> str:
        marks = Counter(claim.mark(lookup) for claim in own)
        return ", ".join(f"{marks[mark]} {mark}" for mark in (HELD, NOT_HELD, UNDECIDED))

    return (
        f"Provenance study: {tally(claims.provenance('paper'))} on its own cohort; "
        f"{tally(claims.provenance('paper_full'))} on all admissions. "
        f"Alerts study: {tally(claim for _, claim in claims.OF_STUDY['alerts'])}."
    )


def _by_sign(found: Value, positive: str, negative: str, unclear: str) -> str:
    return {1: positive, -1: negative, 0: unclear}[found.side_of(0)]
