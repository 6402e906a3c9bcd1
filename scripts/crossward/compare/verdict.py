"""The verdict: stated rules over the estimates. See docs/verdict.md."""

import polars as pl

from crossward.compare.go_live import silent_running, thresholds
from crossward.compare.limits import INCONCLUSIVE, MET, against, ends, judge
from crossward.config.limits import Limits
from crossward.config.models import CLOCK
from crossward.estimates import Estimates, Value
from crossward.ledger import TOO_LITTLE, Row, Status
from crossward.metrics import CHANCE, GAP_PARTS, MATERIAL
from crossward.questions.remedies import AT_THRESHOLD, HALVES, POLICIES

NEARLY_ALWAYS = 0.9  # of scored hours: no alarm is meant to hold so often
TWO_TRIES = 2.241 / 1.960  # stretches a 95% interval to 97.5%, so that two tries risk what one does


def verdicts(estimates: pl.DataFrame, limits: Limits, provenance: dict[str, str]) -> list[Row]:
    """One for each boundary, model and target; for the source itself where it has no target."""
    found, main = [], estimates.filter(pl.col("repeat").is_null())
    cohorts = Estimates(main.filter(analysis="cohort").to_dicts())
    for names, group in main.filter(pl.col("model") != CLOCK).group_by(
        "boundary", "model", maintain_order=True
    ):
        gaps = group.filter(analysis="performance", policy="frozen", metric="utility_gap")
        frozen = group.filter(analysis="performance", policy="frozen", metric="utility")
        for cohort in (gaps if len(gaps) else frozen)["cohort"].unique(maintain_order=True):
            rows = Estimates(group.filter(cohort=cohort).to_dicts())
            named = dict(zip(("boundary", "model", "cohort"), (*names, cohort), strict=True))
            span = cohorts.where(boundary=names[0], cohort=cohort).one("days_spanned")
            weekly = 7 * (span.events or 0) / span.estimate if span.estimate else None
            found.append(named | _verdict(rows, limits, provenance, weekly))
    return found


def _verdict(
    rows: Estimates, limits: Limits, provenance: dict[str, str], events_a_week: float | None
) -> Row:
    main = Estimates([row for row in rows.rows if row["analysis"] in ("performance", "burden")])
    frozen, diagnosis = (
        main.where(policy="frozen").by("subgroup"),
        rows.where(analysis="diagnosis"),
    )
    judged, events = _judge(frozen["all"], limits), frozen["all"].one("utility").events

    def go_live(subgroup: str, verdict: str) -> Row:
        own, more = frozen[subgroup], None
        if verdict in (INCONCLUSIVE, TOO_LITTLE) and own.one("utility").status != Status.NO_SCORES:
            share = (own.one("utility").events or 0) / (events or 1)
            more = silent_running(own, limits, events_a_week and events_a_week * share)
        return {
            "thresholds": thresholds(rows.where(subgroup=subgroup), limits),
            "silent_running": more,
        }

    units = {name: _judge(own, limits) for name, own in frozen.items() if name.startswith("unit=")}
    return {
        **judged,
        **go_live("all", judged["verdict"]),
        "looks_wrong": _looks_wrong(rows.where(analysis="performance", subgroup="all")),
        "blamed": [part.name for part in GAP_PARTS if _material(diagnosis.one(part.name))],
        **_remedy(rows, limits, judged["verdict"]),
        **_families(rows, provenance),
        "units": [
            {"unit": name.removeprefix("unit="), **own, **go_live(name, own["verdict"])}
            for name, own in units.items()
        ],
    }


def _judge(rows: Estimates, limits: Limits) -> Row:
    utility, each = rows.one("utility"), against(limits, rows)
    over_always = rows.one("utility_over_always")
    if utility.low is None:
        verdict = TOO_LITTLE
    elif each:
        verdict = judge(limits, rows)
    elif utility.side_of() < 0:
        verdict = "worse than silence"
    elif utility.low <= 0:
        verdict = "not shown to beat silence"
    elif over_always.side_of(MATERIAL) <= 0:
        verdict = "not shown to beat always alerting"
    elif _above_zero(rows.one("utility_gap")) == "yes":
        verdict = "worse than at home"
    else:
        verdict = "beats silence"
    return {
        "verdict": verdict,
        "limits": each,
        "beats_silence": _above_zero(utility),
        "beats_always": _above_zero(over_always, by=MATERIAL),
        "beats_clock": _above_zero(rows.one("utility_difference", versus=CLOCK)),
        "worse_than_home": _above_zero(rows.one("utility_gap")),
    }


def _looks_wrong(rows: Estimates) -> str | None:
    """Signs that the scores are not what the config takes them for."""
    if rows.one("auroc").side_of(CHANCE) < 0:
        return "direction"
    alerting = rows.one("alerting_hours_share").estimate
    has_threshold = rows.one("threshold", policy="frozen").estimate is not None
    return (
        "scale"
        if has_threshold and alerting is not None and not 0 < alerting < NEARLY_ALWAYS
        else None
    )


def _remedy(rows: Estimates, limits: Limits, verdict: str) -> Row:
    """The cheapest that works on one half of the admissions, if the other half confirms it."""
    choice, confirmation = (rows.where(analysis=half).by("policy") for half in HALVES)
    assessed = all(
        any(own.one("utility").low is not None for own in half.values())
        for half in (choice, confirmation)
    )
    found = {"remedy": None, "unconfirmed_remedy": None, "remedies_assessed": assessed}
    if verdict in ("met", TOO_LITTLE) or not assessed:
        return found | {"remedy": "frozen" if verdict == "met" else None}

    def works(own: Estimates, caution: float) -> bool:
        if judge(limits, own, caution) != MET:
            return False
        gain = own.one("utility_gain")
        gains = min(ends(gain, caution), default=0) > 0 and (gain.estimate or 0) > MATERIAL
        return gains or any(limits.each())

    def utility(policy: str) -> float:
        return choice[policy].one("utility").estimate or 0

    # Among many thresholds the best that passes lies at the very limit, so ask for a margin first.
    on_grid = sorted((p for p in choice if p.startswith(AT_THRESHOLD)), key=utility, reverse=True)
    ladder = [(policy, 1.0) for policy in POLICIES[1:]]
    after = POLICIES.index("repicked")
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


def _families(rows: Estimates, provenance: dict[str, str]) -> Row:
    """Which families lose signal, and which changes to them help on held-out admissions."""
    ablations = rows.where(analysis="ablation")
    own = [name for name in ablations.by("features") if name in provenance]
    remedies = rows.where(analysis="remedy")
    drops = {"operational": remedies.one("utility_added", policy="without_operational")}
    if "source_threshold" not in remedies.by("policy"):  # else the frozen one is no fair match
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


def _material(row: Value) -> bool:
    return row.side_of() > 0 and (row.estimate or 0) > MATERIAL


def _above_zero(row: Value, by: float = 0) -> str | None:
    if row.low is None:
        return None
    return "yes" if row.low > by else "no" if row.side_of() < 0 else "unclear"
