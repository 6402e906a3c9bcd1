"""Signals as entries with dates and words, from their rows of the estimates."""

from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from crossward.estimates import Estimates, Value
from crossward.ledger import Row
from crossward.questions.before import SINCE
from crossward.questions.periods import AFTER, BEFORE, DETECTED, END, LASTING, LEFT, SIGNAL, START
from crossward.wording import bare, listed

SIZES = {  # by kind: what is said of each metric, with its format and what follows the figures
    "scores": [
        ("mean_score", "the mean score", ".3g", ""),
        ("alerts_per_100_days", "alerts", ",.0f", " per 100 patients a day"),
    ],
    "event_rate": [("event_share", "the event rate", ".1%", " of admissions")],
    "performance": [
        ("auroc", "AUROC", ".2f", ""),
        ("sensitivity", "cases warned in time", ".0%", ""),
        ("observed_over_baseline", "observed over expected events", ".2f", ""),
    ],
}


def signals(estimates: pl.DataFrame) -> list[Row]:
    """In the order in which they were detected. `site` is the cohort's name."""
    found, keys = [], ("boundary", "cohort", "model", "subgroup", "policy")
    for names, group in estimates.filter(analysis=SIGNAL).group_by(keys, maintain_order=True):
        boundary, cohort, model, subgroup, policy = map(str, names)
        rows, kind = Estimates(group.to_dicts()), policy.split()[0]
        found.append(
            {
                "site": cohort,
                "model": model,
                "kind": kind,
                "start": as_date(rows.one(START.name)),
                "detected": as_date(rows.one(DETECTED.name)),
                "end": as_date(rows.one(END.name)),
                "lasting": bool(rows.one(LASTING.name).estimate),
                "unit": subgroup.partition("=")[2] or None,
                "size": listed(_sizes(rows, kind)) or "its size rests on too few stays to give",
                "boundary": boundary,
                "cohort": cohort,
            }
        )
    return sorted(found, key=lambda signal: str(signal["detected"]))


def judged_since(rows: Estimates) -> str | None:
    """For one cohort's rows; None unless there was a lasting change."""
    return as_date(rows.one(SINCE.name))


def as_date(days: Value) -> str | None:
    return None if days.estimate is None else str(date(1970, 1, 1) + timedelta(days.estimate))


def _sizes(rows: Estimates, kind: str) -> Iterator[str]:
    for name in rows.by("metric"):
        metric, _, feed = name.partition(":")
        if metric == LEFT.name:
            yield f"the hours with {feed} fell to {bare(rows.one(name))} of the usual number"
    for name, subject, form, ending in SIZES.get(kind, ()):
        before, after = (rows.one(name, versus=side) for side in (BEFORE, AFTER))
        if before.number is not None and after.number is not None:
            was, now = bare(before, form), bare(after, form)
            moved = f"{'rose' if after.number > before.number else 'fell'} from {was} to {now}"
            yield f"{subject} {f'stayed at {now}' if was == now else moved}{ending}"
