"""The first screen's sentences follow the numbers."""

from dataclasses import replace

import polars as pl
import pytest

from crossward import api
from crossward.disclosure.shareable import Shareable
from crossward.estimates import Estimates
from crossward.questions.remedies import AT_THRESHOLD, POLICIES
from crossward.report.lookup import Results
from crossward.report.page import compose
from crossward.report.summary import memos
from crossward.wording import cell


def memo(shared):
    return memos(Results(shared))[0]


def forced(shared, changes, **limits):
    """With these metrics' rows set to (estimate, low, high), and the verdicts drawn again."""
    estimates = shared.estimates
    for metric, values in changes.items():
        estimates = estimates.with_columns(
            pl.when(pl.col("metric") == metric).then(value).otherwise(name).alias(name)
            for name, value in zip(("estimate", "low", "high"), values, strict=True)
        )
    config = shared.config.model_copy(update={"limits": type(shared.config.limits)(**limits)})
    verdicts = api.verdicts(estimates, **limits)
    return memo(replace(shared, config=config, estimates=estimates, verdicts=verdicts))


def test_a_planted_shift_is_told_as_it_is(shifted, export):
    found = memo(shifted)
    assert "a loss of" in found.answers["Against home"]
    assert "threshold does not suit" in found.answers["Why"]
    assert found.answers["Cheapest fix"].startswith("Set the threshold for an alert budget")

    rows = export(3000, 2, score_shift=1.5).filter(pl.col("onset").is_null())
    alerted = rows.group_by("admission").agg(pl.col("risk").max() >= 0.05)["risk"].mean()
    assert found.tiles[3].here.text == f"{100 * alerted:.0f}"
    assert "score of 0.05 or more, as given" in found.answers["Judged on"]


def test_the_opposite_move_is_told_as_a_gain(audit, export):
    frames = {"south": export(3000, 2, score_shift=1.5), "north": export(1500, 1)}
    found = memo(Shareable.of(**audit(frames, public=True)))
    assert found.headline == "Better than no alerts"
    assert "a gain of" in found.answers["Against home"]
    assert "Why" not in found.answers


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ((0.3, 0.2, 0.4), "are better than no alerts, and better than alerting on"),
        ((-0.3, -0.4, -0.2), "are worse than no alerts, and worse than alerting on"),
        ((0.1, -0.1, 0.3), "are not shown to be better than no alerts, and not shown to be"),
    ],
)
def test_the_standing_follows_the_intervals(shifted, values, says):
    assert says in forced(shifted, {"utility": values, "utility_difference": values}).standing


def test_a_gap_that_spans_zero_is_called_neither_loss_nor_gain(shifted):
    said = forced(shifted, {"utility_gap": (0.05, -0.02, 0.12)}).answers["Against home"]
    assert "−0.05 (−0.12 to +0.02), could be chance" in said


def test_a_real_gap_with_nothing_to_blame_is_unexplained(shifted):
    parts = dict.fromkeys(["event_rate", "threshold", "separation"], (0.05, -0.1, 0.2))
    found = forced(shifted, parts)
    assert found.cause == "Unexplained" and found.answers["Why"].startswith("Unexplained")


@pytest.mark.parametrize(
    ("least", "headline"),
    [(0.4, "Meets the limits"), (0.55, "Inconclusive against the limits"), (0.7, "Does not meet")],
)
def test_limits_are_stated_with_their_result(shifted, least, headline):
    found = forced(
        shifted,
        {"sensitivity": (0.55, 0.5, 0.6), "utility": (0.3, 0.2, 0.4)},
        min_sensitivity=least,
    )
    assert found.headline.startswith(headline)
    assert f"at least {100 * least:.0f}%" in found.answers["Limits"]
    assert "55.0% (50.0% to 60.0%)" in found.answers["Limits"]


def test_an_unconfirmed_remedy_is_not_advised(shifted):
    verdict = shifted.verdicts[0] | {"remedy": None, "unconfirmed_remedy": "repicked"}
    found = memo(replace(shifted, verdicts=[verdict]))
    assert found.fix == "None confirmed"
    assert found.answers["Cheapest fix"].startswith("None is confirmed")


@pytest.mark.parametrize("policy", [*POLICIES, f"{AT_THRESHOLD}0.2"])
def test_every_policy_can_be_named(shifted, policy):
    found = memo(replace(shifted, verdicts=[shifted.verdicts[0] | {"remedy": policy}]))
    assert "_" not in found.fix + found.answers["Cheapest fix"]
    assert (found.fix == "None needed") == (policy == "frozen")


def test_a_threshold_for_the_limits_is_advised_with_its_figures(audit, export):
    frames = {"north": export(1500, 1), "south": export(3000, 2, score_shift=1.5)}
    shared = Shareable.of(**audit(frames, limits={"max_false_alarm_share": 0.15}))
    policy = shared.verdicts[0]["remedy"]
    assert f"(alert at {policy.removeprefix(AT_THRESHOLD)})" in memo(shared).answers["Cheapest fix"]
    assert {p for p in shared.estimates["policy"] if p and p.startswith(AT_THRESHOLD)} == {policy}
    assert "Advised" in compose(Results(shared))[1]["tables/remedies.csv"]


def test_hours_with_no_score_are_mentioned(audit, export, shifted):
    rows = export(1500, 1).with_columns(risk=pl.when(pl.col("time") % 2 == 1).then("risk"))
    found = memo(Shareable.of(**audit({"north": rows})))
    assert "Only 51% of hours have a score" in found.answers["Left out"]
    assert "have a score" not in memo(shifted).answers["Left out"]


def test_only_groups_that_fare_worse_are_named(shifted):
    worse, better = (-0.2, -0.3, -0.1), (0.2, 0.1, 0.3)
    changes = {"sensitivity_difference": worse, "false_alarm_share_difference": better}
    assert "Fewer cases warned" in forced(shifted, changes).answers["Groups"]
    changes = {"sensitivity_difference": better, "false_alarm_share_difference": worse}
    assert forced(shifted, changes).answers["Groups"].startswith("No group is shown to fare worse")


def test_too_little_data_is_never_a_figure(audit, export):
    frames = {"north": export(1500, 1), "clinic": export(150, 4)}
    shared = Shareable.of(**audit(frames, public=True))
    row = shared.estimates.filter(
        analysis="performance", cohort="clinic", metric="auroc", model="vendor", subgroup="all"
    )
    assert row["estimate"].item() is not None
    assert str(cell(Estimates(row.to_dicts()).one("auroc"))) == "too little data"
    assert memo(shared).headline == "Too little data to judge" and not memo(shared).tiles


def test_the_report_says_where_a_library_is_not_the_one_behind_the_published_figures(shifted):
    def page(**versions):
        return compose(Results(replace(shifted, record={"versions": versions})))[0]

    assert "xgboost 3.4.0 in place of 3.2.0" in page(xgboost="3.4.0")
    assert "in place of 3" not in page(xgboost="3.2.0", altair="9")
