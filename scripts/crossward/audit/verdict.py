"""The verdict: stated rules over the estimates. See docs/verdict.md."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from crossward.config.alerts import Limits
from crossward.config.models import CLOCK
from crossward.schemas import AT_THRESHOLD, GAP_PARTS, MATERIAL, REMEDIES, TOO_LITTLE

Row = dict[str, Any]
NOTHING: Row = {"estimate": None, "low": None, "high": None}
TWO_TRIES = 2.241 / 1.960  # stretches a 95% interval to 97.5%, so that two tries risk what one does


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
    judged = estimates.filter(pl.col("repeat").is_null(), pl.col("model") != CLOCK)
    for _, group in judged.group_by("boundary", "model", maintain_order=True):
        gaps = group.filter(analysis="performance", policy="frozen", metric="utility_gap")
        frozen = group.filter(analysis="performance", policy="frozen", metric="utility")
        for cohort in (gaps if len(gaps) else frozen)["cohort"].unique(maintain_order=True):
            found.append(_verdict(Rows(group.filter(cohort=cohort).to_dicts()), limits, provenance))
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
    elif each and not _warns(rows):
        verdict = "not met"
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
    return {
        "verdict": verdict,
        "limits": each,
        "beats_silence": _above_zero(utility),
        "beats_clock": _above_zero(rows.one("utility_difference", versus=CLOCK)),
        "worse_than_home": _above_zero(rows.one("utility_gap")),
    }


def _ends(row: Row, caution: float) -> list[float]:
    """The ends of an interval stretched by `caution`: at 0, both are the estimate."""
    if row["low"] is None:
        return []
    return [row["estimate"] + caution * (row[end] - row["estimate"]) for end in ("low", "high")]


def _against(limits: Limits, rows: Rows, caution: float = 1) -> dict[str, str]:
    """Each limit is met if the whole interval keeps to it, and not met if none of it does."""
    found = {}
    for name, limit in limits.model_dump(exclude_none=True).items():
        side, metric = name.split("_", 1)
        ends = _ends(rows.one(metric), caution)
        keeps = {end >= limit if side == "min" else end <= limit for end in ends}
        found[name] = "inconclusive" if len(keeps) != 1 else "met" if keeps.pop() else "not met"
    return found


def _warns(rows: Rows) -> bool:
    """Silence keeps to any limit on alerts, but is no alarm."""
    return bool(rows.one("sensitivity")["estimate"])


def _remedy(rows: Rows, limits: Limits, verdict: str) -> Row:
    """The cheapest that works on one half of the admissions, if the other half confirms it."""
    choice, confirmation = (
        {policy: half.where(policy=policy) for policy in half.levels("policy")}
        for half in (rows.where(analysis=f"remedy_{name}") for name in ("choice", "confirmation"))
    )
    assessed = all(
        any(own.one("utility")["low"] is not None for own in half.values())
        for half in (choice, confirmation)
    )
    found = {"remedy": None, "unconfirmed_remedy": None, "remedies_assessed": assessed}
    if verdict in ("met", TOO_LITTLE) or not assessed:
        return found | {"remedy": "frozen" if verdict == "met" else None}

    def works(own: Rows, caution: float) -> bool:
        if own.one("utility")["low"] is None or not _warns(own):
            return False
        if each := _against(limits, own, caution):
            return set(each.values()) == {"met"}
        gain = own.one("utility_gain")
        lows = (min(_ends(row, caution), default=0) for row in (gain, own.one("utility")))
        return all(low > 0 for low in lows) and gain["estimate"] > MATERIAL

    def utility(policy: str) -> float:
        return choice[policy].one("utility")["estimate"] or 0

    # Among many thresholds the best that passes lies at the very limit, so ask for a margin first.
    on_grid = sorted((p for p in choice if p.startswith(AT_THRESHOLD)), key=utility, reverse=True)
    ladder = [(policy, 1.0) for policy in REMEDIES[1:]]
    after = REMEDIES.index("repicked")
    ladder[after:after] = [(policy, caution) for caution in (2, 1) for policy in on_grid]
    ladder = [(policy, caution) for policy, caution in ladder if policy in choice]
    passed = [policy for policy, caution in ladder if works(choice[policy], caution)]
    passed = passed or [policy for policy, _ in ladder if works(choice[policy], 0)]
    if not passed:
        return found
    shortlist = dict.fromkeys([passed[0], max(passed, key=utility)])
    caution = TWO_TRIES if len(shortlist) > 1 else 1
    confirmed = next((policy for policy in shortlist if works(confirmation[policy], caution)), None)
    return found | ({"remedy": confirmed} if confirmed else {"unconfirmed_remedy": passed[0]})


def _families(rows: Rows, provenance: dict[str, str]) -> Row:
    """Which families lose signal, and which changes to them help on held-out admissions."""
    ablations = rows.where(analysis="ablation")
    own = [name for name in ablations.levels("features") if name in provenance]
    remedies = rows.where(analysis="remedy")
    drops = {"operational": remedies.one("utility_added", policy="without_operational")}
    if "source_threshold" not in remedies.levels("policy"):  # else the frozen one is no fair match
        drops |= {n: ablations.one("utility_difference", features=f"without_{n}") for n in own}
    # Where the threshold is wrong, any refit can gain by luck of its own; so it must rank better.
    advice = [
        f"drop {name}"
        for name, gain in drops.items()
        if _material(gain)
        and _above_zero(ablations.one("auroc_difference", features=f"without_{name}")) == "yes"
    ]
    if _material(remedies.one("utility_added", policy="reestimated")):
        advice.append("re-estimate operational")
    return {
        "families_losing_signal": [
            {"family": name, "provenance": provenance[name]}
            for name in own
            if _material(ablations.one("auroc_gap", features=name))
        ],
        "family_advice": advice,
    }


def _material(row: Row) -> bool:
    return _above_zero(row) == "yes" and row["estimate"] > MATERIAL


def _above_zero(row: Row) -> str | None:
    if row["low"] is None:
        return None
    return "yes" if row["low"] > 0 else "no" if row["high"] < 0 else "unclear"
