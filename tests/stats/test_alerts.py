import numpy as np
import pytest

from crossward.ledger import Ledger
from crossward.questions.burden import measure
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
    assert list(alerts.sounded(alert, admission, hour, mute)) == expected


def test_burden_of_five_known_stays():
    admission, hour = np.repeat(np.arange(5), 24), np.tile(np.arange(24), 5)
    onset = np.array([24, 24, 20, np.nan, np.nan])
    lead = np.where(onset[admission] > hour, onset[admission] - hour, np.nan)
    # Early and then in time; only early; only after onset; a false alarm; nothing.
    heard = np.array([2, 16, 17, 24 + 4, 48 + 21, 72 + 5])
    stay = alerts.stays(heard, admission, lead, ~np.isnan(onset), 12)
    ledger = Ledger()
    measure(ledger, stay.where(np.repeat(np.arange(5), 2)), once(10))  # one case is too few
    assert {row["metric"]: row["estimate"] for row in ledger.rows} == pytest.approx(
        {
            "false_alarm_share": 1 / 2,
            "alerts_per_100_days": 120,
            "sensitivity": 1 / 3,
            "early_share": 2 / 3,
            "only_early_share": 1 / 3,
            "alerted_per_case": 4,
            "lead_time": 8,
            "first_alert_lead_time": 21,
        }
    )
