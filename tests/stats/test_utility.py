import json
from pathlib import Path

import numpy as np
import pytest

from crossward.config.alerts import Utility
from crossward.stats import utility as u
from crossward.stats.resampling import bootstrap
from crossward.stats.weights import once

REFERENCE = json.loads((Path(__file__).parents[1] / "data/challenge_scores.json").read_text())


def cohort(seed, admissions=80):
    rng = np.random.default_rng(seed)
    event = rng.random(admissions) < 0.3
    admission = np.repeat(np.arange(admissions), 30)
    onset = np.where(event, rng.uniform(8, 30, admissions), np.nan)
    to_onset = onset[admission] - np.tile(np.arange(30), admissions)
    score = (rng.normal(size=len(admission)) + (to_onset < 10)).round(1)
    return rng, score, u.gains(to_onset, Utility()), admission, event


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["case"])
def test_utility_equals_the_challenge_scorer(case):
    labels = [np.array(stay["label"]) for stay in case["admissions"]]
    to_onset = np.concatenate(
        [(on.argmax() + 6 if on.any() else np.nan) - np.arange(len(on)) for on in labels]
    )
    admission = np.repeat(np.arange(len(labels)), [len(on) for on in labels])
    alert = np.concatenate([stay["score"] for stay in case["admissions"]]) >= case["threshold"]
    found = u.utility(alert, u.gains(to_onset * 1.0, Utility()), admission, once(len(labels)))
    assert found[0] == pytest.approx(case["expected"]["utility"], abs=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_the_sweep_equals_a_loop_over_thresholds(seed):
    _, score, gain, _, _ = cohort(seed)
    score[::7] = np.nan
    thresholds, won = u.sweep(score, gain)
    assert list(thresholds) == sorted(set(score[~np.isnan(score)]), reverse=True)
    assert won == pytest.approx([gain[score >= threshold].sum() for threshold in thresholds])
    assert gain[score >= u.best_threshold(score, gain)].sum() == pytest.approx(won.max())


def test_silence_is_picked_where_no_threshold_wins():
    assert u.best_threshold(np.arange(3.0), np.array([1.0, -1, -1])) == np.inf


def test_restating_the_event_rate_equals_reweighting():
    _, score, gain, admission, event = cohort(0)
    restated = u.account(np.array([0.8]), score, gain, admission, event, once(80))
    weight = np.where(event, 0.04 / event.mean(), 0.96 / (~event).mean())[:, None]
    assert restated.utility(np.array([0.04]))[0] == pytest.approx(
        u.utility(score >= 0.8, gain, admission, weight)
    )


def test_held_out_utility_equals_repicking_in_a_loop():
    rng, score, gain, admission, event = cohort(1)
    weights, fold = bootstrap(np.arange(80), 5, rng), np.arange(80) % 4
    thresholds = u.candidates(score, 500)
    accounts = [
        u.account(thresholds, score, gain, admission, event, weights * (fold == k)[:, None])
        for k in range(4)
    ]
    for draw, found in enumerate(u.held_out_utility(accounts)):
        weighted, won = gain * weights[admission, draw], 0
        for k in range(4):
            own = fold[admission] == k
            won += weighted[own & (score >= u.best_threshold(score[~own], weighted[~own]))].sum()
        assert found == pytest.approx(won / weighted.clip(0).sum())
