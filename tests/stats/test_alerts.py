import numpy as np
import pytest

from crossward.ledger import Ledger
from crossward.questions.measures import MEASURES, measure
from crossward.stats import alerts
from crossward.stats.weights import once


@pytest.mark.parametrize("mute", [0, 1, 4, 50])
def test_muting_equals_a_loop(mute):
    rng = np.random.default_rng(mute)
    admission, hour = np.repeat(np.arange(30), 20), np.tile(np.arange(20), 30)
    alert, last, expected = rng.random(600) < 0.4, {}, []
    for row in np.flatnonzero(alert):
        if hour[row] - last.get(admission[row], -99) > mute:
            last[admission[row]] = hour[row]
            expected.append(row)
    timeline = alerts.Timeline.hourly(admission, hour, alert * 1.0)
    assert list(alerts.sounded(timeline, alert, mute)) == expected


def test_burden_of_five_known_stays():
    onset = np.array([24, 24, 20, np.nan, np.nan])
    # Early and then in time; only early; only after onset; a false alarm; nothing.
    stay, time = np.array([0, 0, 0, 1, 2, 3]), np.array([2.0, 16, 17, 4, 21, 5])
    heard = alerts.Heard(stay, time, np.where(onset[stay] > time, onset[stay] - time, np.nan))
    stays = alerts.stays(heard, hours=np.full(5, 24), onset=onset, treated=onset, window=12)
    ledger, twice = Ledger(), np.repeat(np.arange(5), 2)  # one case is too few for an estimate
    measure([ledger], [stays.where(twice)], once(10), MEASURES)
    assert {row["metric"]: row["estimate"] for row in ledger.rows} == pytest.approx(
        {
            "false_alarm_share": 1 / 2,
            "alerts_per_100_days": 120,
            "sensitivity": 1 / 3,
            "early_share": 2 / 3,
            "only_early_share": 1 / 3,
            "alerted_per_case": 4,
            "alert_ppv": 2 / 5,
            "alerts_per_true_alert": 5 / 2,
            "lead_time": 8,
            "first_alert_lead_time": 21,
        }
    )
