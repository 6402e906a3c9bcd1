"""The verdict: stated rules over the estimates. See docs/verdict.md."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from crossward.config.alerts import Limits
from crossward.config.models import CLOCK
from crossward.schemas import GAP_PARTS, MATERIAL, REMEDIES, TOO_LITTLE

Row = dict[str, Any]
NOTHING: Row = {"estimate": None, "low": None, "high": None}


@dataclass(frozen=True)
class Rows:
    """Estimates, narrowed key by key."""

    rows: list[Row]

    def where(self, **keys: Any) -> "Rows":
        return Rows([row for row in self.rows if all(row[key] == keys[key] for key in keys)])

    def one(self, metric: str, **keys: Any) -> Row:
        return next(iter(self.where(metric=metric, **keys).rows), NOTHING)

    def levels(self, key: str) -> list[str]:
        return list(dict.fromkeys(row[key] for row in self.rows))


def verdicts(estimates: pl.DataFrame, limits: Limits, provenance: dict[str, str]) -> list[Row]:
    """One for each boundary, model and target; for the source itself where it has no target."""
    found = []
    for _, group in estimates.filter(pl.col("repeat").is_null()).group_by(
        "boundary", "model", maintain_order=True
    ):
        rows = Rows(group.to_dicts())
        audited = rows.where(analysis="performance", policy="frozen", metric="threshold")
        cohorts = audited.levels("cohort")
        for cohort in cohorts[1:] or cohorts:
            if group["model"][0] != CLOCK:
                found.append(_verdict(rows.where(cohort=cohort), limits, provenance))
    return found


def _verdict(rows: Rows, limits: Limits, provenance: dict[str, str]) -> Row:
    frozen = Rows([row for row in rows.rows if row["analysis"] in ("performance", "burden")])
    frozen = frozen.where(policy="frozen")
    whole, diagnosis = frozen.where(subgroup="all"), rows.where(analysis="diagnosis")
    judged = _judge(whole, limits)
    units = [name for name in frozen.levels("subgroup") if name.startswith("unit=")]
    return {
        **{key: whole.one("utility")[key] for key in ("boundary", "model", "cohort")},
        **judged,
        "blamed": [part for part in GAP_PARTS if _material(diagnosis.one(part))],
        **_remedy(rows, limits, judged["verdict"]),
        "beats_silence": _above_zero(whole.one("utility")),
        "beats_clock": _above_zero(whole.one("utility_difference", versus=CLOCK)),
        "worse_than_home": _above_zero(whole.one("utility_gap")),
        **_families(rows, provenance),
        "units": [
            {"unit": name.removeprefix("unit="), **_judge(frozen.where(subgroup=name), limits)}
            for name in units
        ],
    }


def _judge(rows: Rows, limits: Limits) -> Row:
    utility, each = rows.one("utility"), _against(limits, rows)
    if utility["low"] is None:
        verdict = TOO_LITTLE
    elif each:
        verdict = next(word for word in ("not met", "inconclusive", "met") if word in each.values())
    elif utility["high"] < 0:
        verdict = "worse than silence"
    elif utility["low"] <= 0:
        verdict = "not shown to beat silence"
    elif _above_zero(rows.one("utility_gap")) == "yes":
        verdict = "worse than at home"
    else:
        verdict = "beats silence"
    return {"verdict": verdict, "limits": each}


def _against(limits: Limits, rows: Rows, ends: tuple[str, str] = ("low", "high")) -> dict[str, str]:
    """Each limit is met if the whole interval keeps to it, and not met if none of it does."""
    found = {}
    for name, limit in limits.model_dump(exclude_none=True).items():
        side, metric = name.split("_", 1)
        values = [rows.one(metric)[end] for end in ends]
        keeps = [
            value >= limit if side == "min" else value <= limit
            for value in values
            if value is not None
        ]
        found[name] = "inconclusive" if len(set(keeps)) != 1 else "met" if keeps[0] else "not met"
    return found


def _remedy(rows: Rows, limits: Limits, verdict: str) -> Row:
    """The cheapest that works on one half of the admissions, if the other half confirms it."""
    if verdict in ("met", TOO_LITTLE):
        return {"remedy": "frozen" if verdict == "met" else None, "unconfirmed_remedy": None}

    def works(analysis: str, policy: str, ends: tuple[str, str]) -> bool:
        own = rows.where(analysis=analysis, policy=policy)
        if own.one("utility")["low"] is None:
            return False
        if each := _against(limits, own, ends):
            return set(each.values()) == {"met"}
        gain = own.one("utility_gain")
        return _material(gain | {"low": gain[ends[0]]}) and own.one("utility")[ends[0]] > 0

    surely, probably = ("low", "high"), ("estimate", "estimate")
    tried = ((policy, ends) for ends in (surely, probably) for policy in REMEDIES[1:])
    chosen = next((policy for policy, ends in tried if works("remedy_choice", policy, ends)), None)
    confirmed = chosen is not None and works("remedy_confirmation", chosen, surely)
    return {
        "remedy": chosen if confirmed else None,
        "unconfirmed_remedy": None if confirmed else chosen,
    }


def _families(rows: Rows, provenance: dict[str, str]) -> Row:
    """Which families lose signal, and which changes to them help on held-out admissions."""
    ablations = rows.where(analysis="ablation")
    own = [name for name in ablations.levels("features") if name in provenance]
    remedies = rows.where(analysis="remedy")
    gains = {
        "drop operational": remedies.one("utility_gain", policy="without_operational"),
        "re-estimate operational": remedies.one("utility_gain", policy="reestimated"),
        **{f"drop {n}": ablations.one("utility_difference", features=f"without_{n}") for n in own},
    }
    return {
        "families_losing_signal": [
            {"family": name, "provenance": provenance[name]}
            for name in own
            if _material(ablations.one("auroc_gap", features=name))
        ],
        "family_advice": [advice for advice, gain in gains.items() if _material(gain)],
    }


def _material(row: Row) -> bool:
    return _above_zero(row) == "yes" and row["estimate"] > MATERIAL


def _above_zero(row: Row) -> str | None:
    if row["low"] is None:
        return None
    return "yes" if row["low"] > 0 else "no" if row["high"] < 0 else "unclear"
