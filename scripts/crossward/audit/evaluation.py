"""The questions that are asked of one model's scores. Rules and the Python API both ask here."""

from crossward.audit import burden, calibration, diagnosis, discrimination, thresholds
from crossward.audit.ledger import Ledger
from crossward.audit.scored import Crossing
from crossward.config.alerts import Alerts, Sweep, Utility
from crossward.config.models import Depth


def without_threshold(
    ledger: Ledger, crossing: Crossing, depth: Depth, recalibrate_on: int | None
) -> None:
    """`recalibrate_on` is a number of local admissions; None unless scores are probabilities."""
    discrimination.overall(ledger, crossing)
    if depth != "areas":
        discrimination.coverage(ledger, crossing)
        discrimination.without_the_clock(ledger, crossing)
    if depth == "full":
        discrimination.by_subgroup(ledger, crossing)
        calibration.distributions(ledger, crossing)
    if recalibrate_on:
        calibration.assess(ledger, crossing, recalibrate_on)


def at_threshold(
    ledger: Ledger,
    crossing: Crossing,
    depth: Depth,
    given: float | None,
    costs: Utility,
    alerts: Alerts | None,
    sweep: Sweep | None,
) -> None:
    """Burden is measured where `alerts` is given, and the threshold re-picked where `sweep` is."""
    threshold = thresholds.frozen(crossing, given, costs)
    frozen = thresholds.at(ledger, "frozen", threshold)
    thresholds.operating_point(ledger, crossing, threshold, costs)
    if alerts:
        burden.overall(frozen, crossing, threshold, alerts)
    if alerts and depth == "headline":
        thresholds.by_unit(frozen, crossing, threshold, costs)
    if sweep:
        home, *targets = repick(ledger, crossing, threshold, costs, sweep)
        for away in targets:
            diagnosis.diagnose(frozen, home, away)
    if alerts and depth == "full":
        burden.by_subgroup(frozen, crossing, threshold, alerts, costs)
        burden.explore(ledger, crossing, threshold, alerts, costs)


def repick(
    ledger: Ledger, crossing: Crossing, threshold: float, costs: Utility, sweep: Sweep
) -> list[thresholds.Accounts]:
    seed = crossing.design.seed
    sides = [
        thresholds.accounts(side, threshold, costs, sweep, seed) for side in crossing.evaluated
    ]
    for side in sides:
        thresholds.repicking(ledger, side, threshold, costs)
    return sides
