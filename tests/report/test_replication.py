import polars as pl
import pytest

from crossward.ledger import ESTIMATES, TOO_LITTLE
from crossward.load import load
from crossward.paths import ROOT
from crossward.plan import Plan
from crossward.replication import claims as replication_claims
from crossward.replication import figures as replication_figures
from crossward.replication import tables
from crossward.replication.lookup import DEFAULTS

STUDIES = ["provenance", "alerts"]


def beside(estimates, studies):
    found = tables.beside(estimates, studies)
    return pl.DataFrame(found["figures"]), pl.DataFrame(found["claims"])


def row(estimate, low=None, high=None, **keys):
    values = {"estimate": estimate, "low": low, "high": high, "admissions": 1000, "events": 100}
    return DEFAULTS | values | keys


def world(true, width):
    """Estimates as both studies describe them or, if not `true`, the other way about."""
    rows = []

    def add(values, **keys):
        value = values[0] if true else values[1]
        rows.append(row(value, value - width, value + width, **keys))

    for boundary in ("paper", "paper_full"):
        for features, site, home, away, share in (
            ("absolute", (0.99, 0.55), (0.6, 0.6), (0.59, 0.45), (0.9, -0.5)),
            ("trends", (0.89, 0.7), (0.54, 0.54), (0.52, 0.52), (0.4, 0.4)),
            ("frequency", (0.57, 0.99), (0.53, 0.45), (0.49, 0.6), (-0.2, 1.5)),
            ("absolute_trends", (0.99, 0.7), (0.6, 0.6), (0.59, 0.45), (0.9, -0.5)),
            ("all", (0.99, 0.99), (0.61, 0.9), (0.59, 0.9), (0.8, 1)),
        ):
            at = {"boundary": boundary, "features": features}
            moved = at | {"cohort": "B", "versus": "A"}
            add(site, **moved, analysis="probe", metric="site_auc")
            add((0.7, 0.7), **moved, analysis="probe", metric="site_auc_common_precision")
            add(share, **moved, model="logistic", metric="transported_share")
            add(
                [a - b for a, b in zip(home, away, strict=True)],
                **moved,
                model="logistic",
                metric="auroc_gap",
            )
            add(home, **at, model="logistic", cohort="A", metric="auroc")
            add((0.5, 0.6), **at, model="boosted", cohort="A", metric="auroc")
            for model in ("logistic", "boosted"):
                add(away, **at, model=model, cohort="B", metric="auroc")

    frozen, gain = {"policy": "frozen"}, {"policy": "repicked", "versus": "frozen"}
    moved = frozen | {"versus": "A"}
    alone = {"analysis": "ablation", "features": "operational", "versus": "full"}
    without = alone | {"features": "without_operational"}
    burden = frozen | {"analysis": "burden"}
    for cohort, metric, values, keys in (
        ("SICU", "auroc_gap", (0, 0.1), {"versus": "MICU"}),
        ("SICU", "utility_gap", (0.38, -0.1), frozen | {"versus": "MICU"}),
        ("SICU", "utility", (0, 0.5), frozen),
        ("SICU", "utility_gain", (0.32, -0.1), gain),
        ("MICU", "utility_gain", (0, 0.3), gain),
        ("B", "auroc_gap", (0.036, -0.036), {"versus": "A"}),
        ("B", "utility_gap", (0.13, -0.13), moved),
        ("B", "utility_gain", (0.006, 0.12), gain),
        ("B", "separation", (0.1, -0.1), moved | {"analysis": "diagnosis"}),
        *(
            ("B", metric, values, moved | {"analysis": f"case_mix_{covariates}"})
            for metric, values in (("gap_explained", (0, 0.11)), ("gap_remaining", (0.11, 0)))
            for covariates in ("early", "admission")
        ),
        ("A", "false_alarm_share", (0.6, 0.12), burden | {"subgroup": "unit=MICU"}),
        ("A", "false_alarm_share", (0.12, 0.6), burden | {"subgroup": "unit=SICU"}),
        ("A", "auroc_difference", (-0.026, -0.2), alone),
        ("A", "auroc_difference", (-0.006, 0.006), without),
        ("B", "auroc_difference", (0.005, -0.005), without),
        ("B", "auroc_gap_difference", (-0.011, 0.011), without),
        *(
            ("A", metric, (0.03, -0.03), {"analysis": f"leakage_{mistake}", "versus": "honest"})
            for metric in ("auroc_inflation", "utility_inflation")
            for mistake in ("by_hour", "from_future")
        ),
    ):
        boundary = "hospital" if cohort in "AB" else "unit"
        model = {"boundary": boundary, "model": "boosted", "features": "full"}
        add(values, **model | keys, cohort=cohort, metric=metric)
    return pl.DataFrame(rows, ESTIMATES)


def marks(estimates):
    return dict(beside(estimates, STUDIES)[1].select("Claim", "Mark").rows())


@pytest.mark.parametrize(("true", "mark"), [(True, "held"), (False, "not held")])
def test_opposite_estimates_give_opposite_marks(true, mark):
    claims = beside(world(true, width=0.001), STUDIES)[1]
    assert claims.filter(pl.col("Mark") != mark)["Claim"].to_list() == []


@pytest.mark.parametrize("true", [True, False])
def test_wide_intervals_decide_only_that_nothing_was_detected(true):
    claims = beside(world(true, width=5), STUDIES)[1]
    undetected = claims["Rule"].str.ends_with("Otherwise not held.")
    assert set(claims.filter(undetected)["Mark"]) == {"held"}
    assert set(claims.filter(~undetected)["Mark"]) == {"undecided"}


def test_an_estimate_with_no_interval_decides_nothing():
    thin = world(True, 0.001).with_columns(
        low=None, high=None, note=pl.lit(TOO_LITTLE), status=pl.lit("too_little")
    )
    assert set(marks(thin).values()) == {"undecided"}


def test_the_two_cohorts_of_the_paper_are_marked_apart():
    halves = (
        world(True, 0.001).filter(boundary="paper"),
        world(False, 0.001).filter(boundary="paper_full"),
    )
    claims = beside(pl.concat(halves), ["provenance"])[1]
    assert set(claims.select("Cohort", "Mark").rows()) == {
        ("The paper's", "held"),
        ("All admissions", "not held"),
    }


def figure(name, *rows):
    figures = beside(pl.DataFrame(list(rows), ESTIMATES), STUDIES)[0]
    return figures.filter(Figure=name).select("Published", "Ours", "Remark").row(0)


EXTERNAL = {"boundary": "paper", "model": "logistic", "features": "all", "cohort": "B"}


@pytest.mark.parametrize(
    ("ours", "remark"),
    [
        ((0.5904, 0.55, 0.63), "Agrees at the printed precision."),
        ((0.630, 0.62, 0.64), "Agrees: ours is inside the published interval."),
        ((0.650, 0.58, 0.72), "Agrees: the published value is inside our interval."),
        ((0.650, 0.62, 0.68), "Compatible: the intervals overlap."),
        ((0.700, 0.68, 0.72), "Differs: ours is higher by 0.110."),
        ((0.480, 0.46, 0.50), "Differs: ours is lower by 0.110."),
    ],
)
def test_the_remark_follows_the_intervals(ours, remark):
    shown = "{:.3f} ({:.3f} to {:.3f})".format(*ours)
    found = figure("All: external AUC", row(*ours, **EXTERNAL, metric="auroc"))
    assert found == ("0.590 (0.541 to 0.635)", shown, remark)


def test_further_splits_are_a_spread_and_never_the_estimate():
    keys = EXTERNAL | {"metric": "auroc"}
    splits = [row(x, **keys, analysis="repeats", repeat=i) for i, x in enumerate([0.7, 0.4], 1)]
    _, ours, remark = figure("All: external AUC", *splits, row(0.6, 0.5, 0.7, **keys))
    assert ours == "0.600 (0.500 to 0.700)"
    assert remark.endswith("Over 2 further splits: 0.400 to 0.700.")


def test_percentages_counts_and_ratios():
    cohort = row(0.0912, analysis="cohort", boundary="paper", cohort="A", metric="event_share")
    assert figure("Septic at A", cohort)[:2] == ("8.9%", "9.1%")
    assert "higher by 0.2 percentage points" in figure("Septic at A", cohort)[2]
    assert figure("Admissions at A", cohort)[:2] == ("4,978", "1,000")
    share = "Share of the gap that re-picking at B recovers"
    assert figure(share, *world(False, 0.001).to_dicts())[1] == "–"  # there is no gap to share
    assert figure(share, *world(True, 0.001).to_dicts())[1] == "5%"


def test_what_a_run_lacks_is_said():
    honest = world(True, 0.001).filter(
        pl.col("analysis") != "leakage_from_future", pl.col("boundary") != "unit"
    )
    assert (
        "thorough" in figure("AUROC inflation from filling from the future", *honest.to_dicts())[2]
    )
    assert "no boundary named unit" in figure("AUROC in the SICU", *honest.to_dicts())[2]
    assert marks(honest)["Filling from the future inflates AUROC and utility."] == "undecided"
    figures, claims = beside(ESTIMATES.to_frame(), STUDIES)
    assert figures["Remark"].str.starts_with("Not compared").all()
    assert set(claims["Mark"]) == {"undecided"}
    assert [len(table) for table in beside(honest, [])] == [0, 0]


def test_every_key_names_something_that_the_real_config_runs():
    plan = Plan(load([ROOT / "config" / "physionet2019.yaml"]))
    scorers = {(name, s.name, s.features) for name, own in plan.scorers.items() for s in own}
    studies = replication_figures.published().values()
    wanted = [keys for study in studies for _, keys in replication_figures.matched(study)]
    for claims in replication_claims.OF_STUDY.values():
        wanted += [quantity.keys for _, claim in claims for quantity in claim.quantities]
    for keys in wanted:
        assert keys["cohort"] in [place.cohort.name for place in plan.places[keys["boundary"]]]
        assert "model" not in keys or (keys["boundary"], keys["model"], keys["features"]) in scorers
