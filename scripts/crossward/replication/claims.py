"""What each study claims, and what would bear it out. See docs/replication.md for the bounds."""

from collections.abc import Iterator

from crossward.metrics import CHANCE, MATERIAL
from crossward.replication.rules import Claim, Quantity

MOST = 0.5  # of a share
FINGERPRINT, BARELY = 0.9, 0.6  # of a site AUC
MODEST = 0.7  # of an AUC
NEARLY = -0.05  # of a difference in AUROC

FAMILIES = {
    "absolute": "absolute vitals",
    "trends": "trends",
    "frequency": "measurement frequency",
    "absolute_trends": "absolute plus trends",
    "all": "all families",
}


def provenance(boundary: str) -> Iterator[Claim]:
    def of(family: str, name: str, **keys: str) -> Quantity:
        keys |= {"boundary": boundary, "features": family}
        return Quantity(f"the {name} of {FAMILIES[family]}", keys)

    def auc(family: str, cohort: str, model: str = "logistic") -> Quantity:
        name = f"{'boosted ' * (model == 'boosted')}AUC at {cohort}"
        return of(family, name, model=model, cohort=cohort, metric="auroc")

    def site(family: str, name: str = "site AUC", metric: str = "site_auc") -> Quantity:
        return of(family, name, analysis="probe", cohort="B", versus="A", metric=metric)

    def moved(family: str, name: str = "share", metric: str = "transported_share") -> Quantity:
        return of(family, name, model="logistic", cohort="B", versus="A", metric=metric)

    yield Claim(
        "Physiology travels, and practice patterns do not.",
        auc("absolute_trends", "B").above(CHANCE),
        auc("frequency", "A").above(CHANCE),
        auc("frequency", "B").undetected_above(CHANCE),
    )
    yield Claim(
        "The family that looks most different travels better than the one that looks least so.",
        site("absolute").above(site("frequency")),
        moved("absolute").above(moved("frequency")),
    )
    yield Claim(
        "Absolute vitals identify the hospital almost perfectly.",
        site("absolute").above(FINGERPRINT),
    )
    yield Claim(
        "Rounding is part of that fingerprint.",
        site("absolute").above(
            site("absolute", "common-precision site AUC", "site_auc_common_precision")
        ),
    )
    yield Claim("Absolute vitals beat chance at B.", auc("absolute", "B").above(CHANCE))
    yield Claim("Absolute vitals keep most of their signal.", moved("absolute").above(MOST))
    yield Claim(
        "Measurement frequency barely tells the hospitals apart.", site("frequency").below(BARELY)
    )
    yield Claim(
        "Measurement frequency has reliable signal at A.", auc("frequency", "A").above(CHANCE)
    )
    yield Claim(
        "Measurement frequency has no detectable signal at B.",
        auc("frequency", "B").undetected_above(CHANCE),
    )
    yield Claim(
        "Measurement frequency loses signal in the move.",
        moved("frequency", "AUC gap", "auroc_gap").above(0),
    )
    yield Claim(
        "At B, trends sit between absolute vitals and measurement frequency.",
        auc("trends", "B").below(auc("absolute", "B")),
        auc("trends", "B").above(auc("frequency", "B")),
    )
    yield Claim(
        "Under boosting, measurement frequency is at chance on both sides.",
        *(auc("frequency", cohort, "boosted").undetected_above(CHANCE) for cohort in "AB"),
    )
    yield Claim(
        "Both model classes rank absolute vitals above trends.",
        *(
            auc("absolute", "B", model).above(auc("trends", "B", model))
            for model in ("logistic", "boosted")
        ),
    )
    yield Claim(
        "Hourly vitals alone discriminate only modestly.",
        *(auc("all", cohort).below(MODEST) for cohort in "AB"),
    )


def alerting(name: str, metric: str, cohort: str, **keys: str) -> Quantity:
    """An estimate of the alerts study's model."""
    boundary = "hospital" if cohort in ("A", "B") else "unit"
    model = {"boundary": boundary, "model": "boosted", "features": "full"}
    return Quantity(f"the {name}", model | {"cohort": cohort, "metric": metric} | keys)


def _gain(cohort: str, where: str) -> Quantity:
    name = f"gain from re-picking {where}"
    return alerting(name, "utility_gain", cohort, policy="repicked", versus="frozen")


UNIT_AUROC_GAP = alerting("AUROC gap from MICU to SICU", "auroc_gap", "SICU", versus="MICU")
UNIT_GAP = alerting(
    "utility gap from MICU to SICU", "utility_gap", "SICU", policy="frozen", versus="MICU"
)
UNIT_GAIN = _gain("SICU", "in the SICU")
HOSPITAL_AUROC_GAP = alerting("AUROC gap from A to B", "auroc_gap", "B", versus="A")
HOSPITAL_GAP = alerting("utility gap from A to B", "utility_gap", "B", policy="frozen", versus="A")
HOSPITAL_GAIN = _gain("B", "at B")


def between_units() -> Iterator[Claim]:
    yield Claim("Ranking is not shown to get worse.", UNIT_AUROC_GAP.undetected_above(0))
    yield Claim("Utility falls at the frozen threshold.", UNIT_GAP.above(0))
    yield Claim(
        "At the frozen threshold, the SICU's alerts are not shown to beat silence.",
        alerting("SICU's frozen utility", "utility", "SICU", policy="frozen").undetected_above(0),
    )
    yield Claim("Re-picking the threshold recovers utility, scored held out.", UNIT_GAIN.above(0))
    yield Claim(
        "The same re-picking at home gains nothing.",
        _gain("MICU", "in the MICU").undetected_above(0),
    )


def between_hospitals() -> Iterator[Claim]:
    def frozen(name: str, metric: str, analysis: str) -> Quantity:
        return alerting(name, metric, "B", analysis=analysis, policy="frozen", versus="A")

    def ablated(name: str, metric: str, cohort: str, features: str) -> Quantity:
        return alerting(name, metric, cohort, analysis="ablation", features=features, versus="full")

    def without(name: str, metric: str, cohort: str) -> Quantity:
        return ablated(f"change in {name} without them", metric, cohort, "without_operational")

    def falsely_alerted(unit: str) -> Quantity:
        name = f"share of non-septic admissions alerted in A's {unit}"
        keys = {"analysis": "burden", "policy": "frozen", "subgroup": f"unit={unit}"}
        return alerting(name, "false_alarm_share", "A", **keys)

    yield Claim("The move costs utility.", HOSPITAL_GAP.above(0))
    yield Claim("A's threshold is already nearly right for B.", HOSPITAL_GAIN.below(MATERIAL))
    for covariates, analysis in (
        ("the first six hours", "case_mix_early"),
        ("facts at admission", "case_mix_admission"),
    ):
        yield Claim(
            f"Case mix, judged from {covariates}, leaves most of the gap unexplained.",
            frozen("gap left", "gap_remaining", analysis).above(
                frozen("gap explained", "gap_explained", analysis)
            ),
        )
    yield Claim(
        "The part that case mix explains cannot be told from zero.",
        frozen("gap explained", "gap_explained", "case_mix_early").undetected_above(0),
    )
    yield Claim(
        "The scores themselves get worse.",
        HOSPITAL_AUROC_GAP.above(0),
        frozen("utility lost to separation", "separation", "diagnosis").above(0),
    )
    yield Claim(
        "One threshold raises more false alarms in the MICU than in the SICU.",
        falsely_alerted("MICU").above(falsely_alerted("SICU")),
    )
    yield Claim(
        "Features with no measured value are nearly as predictive as all features.",
        ablated(
            "change in AUROC at A with them alone", "auroc_difference", "A", "operational"
        ).above(NEARLY),
    )
    yield Claim(
        "Without the no-value features, the AUROC gap narrows.",
        without("the AUROC gap", "auroc_gap_difference", "B").below(0),
    )
    yield Claim(
        "Without the no-value features, the model is worse at home and better away.",
        without("AUROC at A", "auroc_difference", "A").below(0),
        without("AUROC at B", "auroc_difference", "B").above(0),
    )
    for mistake, analysis in (
        ("Splitting by hour", "leakage_by_hour"),
        ("Filling from the future", "leakage_from_future"),
    ):
        keys = {"analysis": analysis, "versus": "honest"}
        yield Claim(
            f"{mistake} inflates AUROC and utility.",
            alerting("AUROC inflation", "auroc_inflation", "A", **keys).above(0),
            alerting("utility inflation", "utility_inflation", "A", **keys).above(0),
        )


INDEPENDENTLY = Claim(
    "Ranking and the operating point fail independently: "
    "the threshold between units, and the scores between hospitals.",
    UNIT_AUROC_GAP.undetected_above(0),
    UNIT_GAIN.above(0),
    HOSPITAL_AUROC_GAP.above(0),
    HOSPITAL_GAIN.below(MATERIAL),
)

OF_STUDY = {
    "provenance": [
        *(("The paper's", claim) for claim in provenance("paper")),
        *(("All admissions", claim) for claim in provenance("paper_full")),
    ],
    "alerts": [
        ("Both boundaries", INDEPENDENTLY),
        *(("MICU → SICU", claim) for claim in between_units()),
        *(("A → B", claim) for claim in between_hospitals()),
    ],
}
