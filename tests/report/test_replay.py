from contextlib import contextmanager

import numpy as np
import polars as pl
import pytest

from crossward import inline
from crossward.asking.subject import Subject
from crossward.cohorts.records import Records
from crossward.config.channels import Channel
from crossward.jobs.run import Run
from crossward.load import validated
from crossward.replay.cases import cases
from crossward.replay.page import page

HOSTILE = '</script><img src="x" onerror="console.error(1)">{{ 7 * 7 }}'
CHANNELS = {
    "HR": Channel(label="Heart rate", unit="/min", panel="vitals"),
    "Lactate": Channel(label="Lactate", unit="mmol/L", panel="blood_gas"),
}
# Onset is at hour 20, and the threshold 50: too early at 3, muted at 4, in time at 12.
CAUGHT = (20, [10, 10, 60, 70, 10, None, *[10] * 5, 50, *[10] * 7])


def audit(stays, *, threshold=50, mute=0, name="north", alone=False, past_onset=False):
    """The plan and the store of a site with these (onset, scores)."""
    rows = [
        (f"{name}-{i:03}", hour, onset, name, score, 80 + hour + 100 * i if hour != 5 else None)
        for i, (onset, own) in enumerate(stays)
        for hour, score in enumerate(own, 1)
    ]
    frame = pl.DataFrame(
        rows,
        ["admission", "time", "onset", "unit", "risk", "HR"],
        orient="row",
        infer_schema_length=None,
    ).with_columns(Lactate=pl.when(pl.col("time") == 12).then(4.1), risk=pl.col("risk").cast(float))
    frames = dict.fromkeys([name] if alone else ["home", name], frame)
    config = {
        "name": "replay",
        "resamples": 20,
        "replay": True,
        "outcome": {"name": name, "after_onset": "challenge" if past_onset else "exclude"},
        "sites": {site: {"path": site} for site in frames},
        "columns": {"unit": "unit", "channels": list(CHANNELS)},
        "models": {name: {"kind": "given", "column": "risk", "threshold": threshold}},
        "boundaries": {} if alone else {"move": {"source": "home", "target": name}},
        "alerts": {"mute": mute},
    }
    plan = Run(validated(config, "test"))
    return plan, inline.scored(plan, frames)


def chosen(plan, store):
    (shown,) = plan.replayed
    return list(cases(Subject(Records(store, shown.place), shown.scorer), plan.config.alerts))


def html(stays, *, channels=CHANNELS, simulated=False, name="north", **options):
    plan, store = audit(stays, name=name, **options)
    config, invented = plan.config, [name] * simulated
    return page(store, plan.replayed, [*channels.items()], invented, config.outcome, config.alerts)


def random_stays(seed):
    rng, stays = np.random.default_rng(seed), []
    for _ in range(300):
        length = int(rng.integers(5, 60))
        onset = length - int(rng.integers(0, 4)) if rng.random() < 0.4 else None
        stays.append((onset, rng.uniform(0, rng.uniform(40, 60), length).tolist()))
    return stays


def by_loop(onset, scores, mute):
    """An admission's kind, what ranks it, and the hours at which an alert sounds."""
    heard = []
    for hour, score in enumerate(scores, 1):
        if score >= 50 and (not heard or hour - heard[-1] > mute):
            heard.append(hour)
    if onset is None:
        return "false_alarm" if heard else "quiet", max(scores), heard
    leads = [onset - hour for hour in heard if hour < onset]
    if timely := [lead for lead in leads if lead <= 12]:
        return "caught", max(timely), heard
    return "too_early" if leads else "missed", max(scores), heard


@pytest.mark.parametrize(("seed", "mute"), [(0, 0), (1, 4), (2, 24)])
def test_cases_are_the_quartiles_of_each_kind(seed, mute):
    stays = random_stays(seed)
    plan, store = audit(stays, mute=mute, past_onset=True)
    found = chosen(plan, store)
    estimates = inline.estimates(plan, store).filter(
        analysis="burden", cohort="north", model="north"
    )
    truth = [by_loop(*stay, mute) for stay in stays]
    assert len(found) == 15
    for case in found:
        kind, measure, heard = truth[case.facts["admission"]]
        peers = [own for other, own, _ in truth if other == kind]
        share = {"lower": 0.25, "median": 0.5, "upper": 0.75}[case.rank.split()[0]]
        assert (case.kind, case.among, case.sounded.tolist()) == (kind, len(peers), heard)
        assert measure in [np.quantile(peers, share, method=side) for side in ("lower", "higher")]
    reported = estimates.row(by_predicate=pl.col("metric") == "sensitivity", named=True)
    assert found[0].among / reported["events"] == pytest.approx(reported["estimate"])


@pytest.mark.parametrize(("threshold", "evaluated"), [(50, 300), (None, 90)])
def test_a_source_alone_shows_the_admissions_that_the_report_evaluates(threshold, evaluated):
    found = chosen(*audit(random_stays(3), threshold=threshold, alone=True))
    assert sum({case.kind: case.among for case in found}.values()) == evaluated


def test_only_the_chosen_admissions_reach_the_page():
    stays = random_stays(4)
    text, found = html(stays), chosen(*audit(stays))
    named = {i for i in range(len(stays)) if f'"north-{i:03}"' in text}
    assert named == {case.facts["admission"] for case in found}


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page offline, and fails on any error, or any request but for the file itself."""

    @contextmanager
    def open_page(text, width=1280):
        file, trouble = tmp_path / "replay.html", []
        file.write_text(text, encoding="utf-8")
        with browser.new_page(offline=True, viewport={"width": width, "height": 800}) as tab:
            tab.on("console", lambda message: trouble.append(message.text))
            tab.on("pageerror", lambda error: trouble.append(str(error)))
            tab.on("request", lambda request: trouble.append(request.url))
            tab.clock.install()
            tab.goto(file.as_uri())
            yield tab
        assert trouble == [file.as_uri()]

    return open_page


def shown(tab):
    texts = [tab.text_content(f"#{name}") for name in ("clock", "onset", "alert")]
    return [*texts, *tab.locator("output").all_text_contents()]


def test_stepping_shows_each_hours_values(opened):
    with opened(html([CAUGHT, (None, [10, 55, 10])], mute=2)) as tab:
        assert "patient-level data" in tab.text_content("#notice")
        assert "simulated" not in tab.inner_text("body")
        assert "Lead time: 8 h. First alert: hour 3." in tab.text_content("#story")
        assert tab.text_content("#threshold") == "threshold 50"
        expected = {
            3: ["17 h before onset", "Alert sounds (1 sounded so far)", "60", "83 /min", ""],
            4: ["16 h before onset", "Alert muted (1 sounded so far)", "70", "84 /min", ""],
            5: [
                "15 h before onset",
                "Below the threshold (1 sounded so far)",
                "10",
                "84 /min, 1 h ago",
                "",
            ],
            6: [
                "14 h before onset",
                "No score (1 sounded so far)",
                "none this hour",
                "86 /min",
                "",
            ],
            12: [
                "8 h before onset",
                "Alert sounds (2 sounded so far)",
                "50",
                "92 /min",
                "1 result",
            ],
        }
        for hour in range(2, 13):
            tab.keyboard.press("ArrowRight")
            if hour in expected:
                assert shown(tab) == [f"Hour {hour}", *expected[hour]]
        assert tab.text_content("#results") == "Tests this hour: Lactate 4.1 mmol/L."
        assert tab.get_attribute(".sounded.past", "d").count("M") == 2
        tab.click("#back")
        assert tab.text_content("#results") == "Tests this hour: none."
        assert tab.get_attribute(".sounded.past", "d").count("M") == 1

        tab.select_option("#case", label="False alarm, median of peak score")
        tab.fill("#hour", "2")
        assert shown(tab) == [
            *("Hour 2", "No onset in this stay", "Alert sounds (1 sounded so far)"),
            *("55", "182 /min"),
        ]


def test_playing_pauses_and_stops_at_the_end(opened):
    with opened(html([CAUGHT])) as tab:
        tab.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 60)
        tab.keyboard.press("Space")
        tab.clock.run_for(1300)
        tab.keyboard.press("Space")
        tab.clock.run_for(5000)
        assert tab.text_content("#clock") == "Hour 4"
        tab.click("#play")
        tab.clock.run_for(60_000)
        assert (tab.text_content("#clock"), tab.text_content("#play")) == ("Hour 19", "Play")
        tab.keyboard.press("Home")
        tab.keyboard.press("ArrowLeft")
        assert tab.text_content("#clock") == "Hour 1"


def test_scores_alone_with_no_threshold_and_no_event(opened):
    stays = [(None, [None, None]), (None, [3]), (None, [7, 9])]
    with opened(html(stays, channels={}, threshold=None, simulated=True), width=360) as tab:
        assert "simulated" in tab.text_content("#notice")
        assert "too little data" in tab.text_content("#story")
        for case, score in enumerate(["3", "9"]):
            tab.select_option("#case", str(case))
            tab.keyboard.press("End")
            assert shown(tab)[1:] == ["No onset in this stay", "No threshold", score]
        assert "NaN" not in tab.inner_html("main")


def test_an_admission_that_was_never_scored_is_a_miss(opened):
    with opened(html([(3, [None, None]), (None, [1])], channels={})) as tab:
        assert tab.text_content("#case option:checked") == "Missed, median of peak score"
        assert shown(tab)[2:] == ["No score (0 sounded so far)", "none this hour"]
        assert "NaN" not in tab.inner_html("main")


def test_users_text_stays_text_and_fits_a_phone(opened):
    channels = {"HR": Channel(label=HOSTILE, unit=HOSTILE, panel="vitals")}
    with opened(html([CAUGHT], name=HOSTILE, channels=channels), width=360) as tab:
        assert tab.text_content("#story").count(HOSTILE) == 3  # id, unit and outcome
        assert tab.text_content("#reel").count(HOSTILE) == 2  # cohort and model
        assert tab.text_content("#lanes").count(HOSTILE) == 2
        assert tab.locator("img").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
