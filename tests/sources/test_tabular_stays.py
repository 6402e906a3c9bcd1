"""What a config means: stays, hours, onsets and the facts of an admission."""

import math
import random

import polars as pl
import pytest

from crossward.config.inputs import Columns, Outcome
from crossward.errors import InputError
from crossward.schemas import ADMISSIONS
from sources.exports import assert_same, counted, read, read_frame, read_text, scores_by_hour, write

SPAN = {"admitted": "in", "discharged": "out"}


def random_stays(rng):
    """Times are quarter hours, so that many fall exactly on an hour, an onset or a discharge."""
    for number in range(60):
        admitted = rng.randrange(400) / 4
        discharged = admitted + rng.randrange(1, 60) / 4
        onset = rng.choice([None, admitted + rng.randrange(-4, 100) / 4])
        quarters = rng.sample(range(-4, 64), rng.randrange(1, 25))
        rows = [(admitted + q / 4, rng.choice([None, *range(9)]), 60 + q) for q in quarters]
        yield f"{number:02}", admitted, discharged, onset, rows


def by_hand(admitted, discharged, onset, rows, exclude):
    rows = sorted(row for row in rows if admitted <= row[0] <= discharged)
    onset = math.inf if onset is None or onset > discharged + 6 else onset
    if onset <= admitted:
        return []
    bins = {}
    for at, score, rate in rows:
        if at < onset or not exclude:
            bins.setdefault(math.ceil(at - admitted), []).append((score, rate))
    stay = range(math.ceil(discharged - admitted) + 1)
    followed = max(h for h in stay if admitted + h - (not exclude) < onset)
    first, last = min(bins, default=1), max(bins, default=0)
    if exclude or not rows or onset < rows[0][0]:
        first = min(first, 1)
    if exclude or not rows or rows[-1][0] + 6 < onset < math.inf:
        last = max(last, followed)
    hours = range(min(first, last), last + 1)
    return [
        (
            hour,
            bins[hour][-1][1] if hour in bins else None,
            max((score for score, _ in bins.get(hour, []) if score is not None), default=None),
        )
        for hour in sorted(hours)
    ]


@pytest.mark.parametrize("after_onset", ["exclude", "challenge"])
@pytest.mark.parametrize("seed", range(5))
def test_hours_match_a_plain_loop_and_the_flow_adds_up(seed, after_onset):
    rng = random.Random(seed)
    stays = list(random_stays(rng))
    rows = [(*stay[:4], *row) for stay in stays for row in stay[4]]
    rows += rng.sample(rows, 20)
    rng.shuffle(rows)
    names = ["admission", "in", "out", "onset", "time", "risk", "HR"]
    data = read_frame(
        pl.DataFrame(rows, names, orient="row", infer_schema_length=None),
        Columns(**SPAN, channels=["HR"]),
        Outcome(after_onset=after_onset),
        name="north",
        scores=["risk"],
    )
    ids = data.admissions["id"]
    assert [(ids[number], *rest) for number, *rest in data.hours.rows()] == [
        (stay[0], *hour) for stay in stays for hour in by_hand(*stay[1:], after_onset == "exclude")
    ]
    assert data.admissions.schema == ADMISSIONS
    totals = data.flow.group_by("action").agg(pl.col("admissions", "rows").sum())
    total = {action: counts for action, *counts in totals.rows()}
    assert total["read"] == [len(stays), len(rows)]
    assert [a + b for a, b in zip(total["left out"], total["kept"], strict=True)] == total["read"]
    assert counted(data, "exact duplicate") == (0, 20)


def test_repeating_each_score_within_its_hour_changes_nothing(tmp_path):
    def export(offsets):
        rows = [f"a,{hour - early},{hour},4.1" for hour in range(1, 7) for early in offsets]
        return read_text(tmp_path, "\n".join(["admission,time,risk,onset", *rows]))

    assert scores_by_hour(export([0])) == {1: 1, 2: 2, 3: 3, 4: 4}
    assert_same(export([0, 0.25, 0.5, 0.75]), export([0]))


def test_late_scores_are_counted_and_never_a_warning(tmp_path):
    data = read_text(
        tmp_path,
        """
        admission,time,risk,onset,in,out
        a,2,1,3.5,0,9
        a,3.25,2,3.5,0,9
        a,3.5,9,3.5,0,9
        a,10,9,3.5,0,9
        b,5,9,0,0,9
        """,
        columns=SPAN,
    )
    assert scores_by_hour(data) == {1: None, 2: 1, 3: None, 4: 2}
    assert counted(data, "from onset on") == counted(data, "after discharge") == (0, 1)
    assert counted(data, "present on arrival") == (1, 1)
    assert counted(data, "with no row") == (0, 2)


def test_onsets_after_the_stay(tmp_path):
    content = "admission,time,risk,onset,in,out\na,1,1,8,0,2\nb,1,1,9,0,2\nc,1,1,4,0,"
    data = read_text(tmp_path, content, columns=SPAN)
    assert data.admissions["onset"].to_list() == [8, None, 4]
    assert data.hours["hour"].to_list() == [1, 2, 1, 2, 1, 2, 3]
    assert counted(data, "taken as no event") == (1, 0)
    assert counted(data, "follows the stay") == (1, 0)
    assert data.admissions["open"].to_list() == [False, False, True]


def test_two_scores_at_one_time(tmp_path):
    content = "admission,time,risk,onset\na7,2026-03-14 08:00,1,\na7,2026-03-14 08:00:00,2,"
    with pytest.raises(InputError, match=r"rows 2 and 3: admission a7 .* at 2026-03-14 08:00"):
        read_text(tmp_path, content)


def test_a_label_and_its_lead(tmp_path):
    rows = [f"{stay},{h},{h},{stay == 'a' and h >= 3}" for stay in "ab" for h in range(9)]
    path = write(tmp_path, "all.csv", "\n".join(["admission,time,risk,sick", *rows]))
    label = {"label": {"column": "sick", "lead": 4}}
    data = read(tmp_path, path, columns=label)
    assert data.admissions["onset"].to_list() == [7, None]
    assert_same(read(tmp_path, path, outcomes=path, columns=label), data)


def test_a_label_of_admissions_is_not_taken_for_hours(tmp_path):
    rows = [f"{stay},{h},1,{stay % 2}" for stay in range(30) for h in range(3)]
    content = "\n".join(["admission,time,risk,onset", *rows])
    with pytest.raises(InputError, match="marks admissions, not hours"):
        read_text(tmp_path, content, columns={"label": {"column": "onset", "lead": 6}})
    with pytest.raises(InputError, match="only 0 and 1"):
        read_text(tmp_path, content)


class TestFurtherFiles:
    SCORES = "\n".join(["admission,time,risk,at", *(f"0{n},1,1,{'NS'[n % 2]}" for n in range(9))])

    def read(self, folder, outcomes, **settings):
        path = write(folder, "onsets.csv", outcomes)
        return read_text(folder, self.SCORES, outcomes=path, **settings)

    def test_events_that_were_never_scored_stay_in(self, tmp_path):
        data = self.read(tmp_path, "admission,onset\n01,7\n01,5\n02,6\n03,\n77,3")
        assert data.admissions["onset"].to_list() == [None, 5, 6, *[None] * 6, 3]
        assert counted(data, "no row, counted as") == counted(data, "several onsets") == (1, 0)

    def test_no_events_at_all(self, tmp_path):
        assert self.read(tmp_path, "admission,onset\n").admissions["onset"].count() == 0

    @pytest.mark.parametrize("ids", [["x1", "x2", "03"], ["1", "2", "03", "04", "05", "06"]])
    def test_ids_in_another_format(self, tmp_path, ids):
        with pytest.raises(InputError, match=r"onsets\.csv and .*scores\.csv"):
            self.read(tmp_path, "\n".join(["admission,onset", *(f"{id},5" for id in ids)]))

    def test_one_pair_of_files_serves_two_sites(self, tmp_path):
        data = self.read(tmp_path, "admission,onset\n01,5\n03,5\n02,6", where={"at": "n"})
        assert data.admissions["id"].to_list() == ["00", "02", "04", "06", "08"]
        assert data.admissions["onset"].drop_nulls().to_list() == [6]
        with pytest.raises(InputError, match="include: N, S"):
            self.read(tmp_path, "admission,onset\n", where={"at": "North"})

    def test_a_fact_known_only_for_events(self, tmp_path):
        with pytest.raises(InputError, match="does not list every admission"):
            self.read(tmp_path, "admission,onset,age\n01,5,70", columns={"age": "age"})

    def test_an_admissions_file(self, tmp_path):
        rows = [f"0{n},{'pq'[n % 2] if n < 4 else ''},{n}0" for n in range(8)]
        path = write(tmp_path, "stays.csv", "\n".join(["csn,mrn,age", *rows]))
        data = self.read(
            tmp_path,
            "admission,onset\n01,5",
            admissions={"path": path, "admission": "csn"},
            columns={"patient": "mrn", "age": "age"},
        )
        assert data.admissions["patient"].to_list() == [0, 1, 0, 1, 2, 3, 4, 5, 6]
        assert data.admissions["age"].to_list() == [*range(0, 80, 10), None]
        assert counted(data, "missing from the admissions file") == (1, 0)


FACTS = """
admission,time,risk,onset,dept,sex,age,race,vent,code
a,2,1,,SICU,F,>89,=SUM(A1),yes,0
a,1,1,,MICU,F,>89,=SUM(A1),no,0
b,1,1,,micu ,Male,999,,yes,1
c,1,1,2,MICU,X,,<script>,,1
c,2,1,2,SICU,X,50,<script>,yes,1
"""


def test_facts_are_the_first_recorded_before_onset(tmp_path):
    columns = {"unit": "dept", "sex": "sex", "age": "age"}
    data = read_text(tmp_path, FACTS, columns=columns | {"subgroups": "race", "covariates": "vent"})
    assert data.admissions.select("unit", "sex", "age", "group:race", "covariate:vent").rows() == [
        ("MICU", "female", 89, "=SUM(A1)", 0),
        ("MICU", "male", None, "unrecorded", 1),
        ("MICU", "X", None, "<script>", None),
    ]
    assert counted(data, "moved between units") == (1, 0)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"sex": "code"}, "`sex_codes`"),
        ({"covariates": ["dept"]}, "0/1 column for each"),
        ({"patient": "dept"}, "admission a has two values of dept"),
        ({"scores": {"risk": "theirs"}}, "No column 'theirs'"),
    ],
)
def test_facts_that_are_refused(tmp_path, columns, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, FACTS, columns=columns)


def test_a_sites_columns_override_the_top_levels():
    top = Columns(admission="csn", onset="at", unit="dept", channels=["HR", "Temp"])
    own = Columns(unit=None, label={"column": "y", "lead": 6}, channels={"Temp": None, "pH": "p"})
    merged = top.overridden(own)
    assert (merged.admission, merged.unit, list(merged.channels)) == ("csn", None, ["HR", "pH"])
    assert merged.overridden(Columns(onset="at")).label is None
    assert Columns.model_validate_json(merged.model_dump_json()) == merged


@pytest.mark.parametrize("after_onset", ["exclude", "challenge"])
def test_hourly_scores_carried_forward_read_as_hourly(after_onset):
    def hours(minutes, last_change=0):
        rows = [
            (name, hour + minute / 60, (hour * 7) % 5 + (minute == 45) * last_change, onset)
            for name, onset in (("a", 5.5), ("b", 6.0), ("c", None))
            for hour in range(9)
            for minute in minutes
        ]
        frame = pl.DataFrame(rows, ["admission", "time", "risk", "onset"], orient="row")
        outcome = Outcome(after_onset=after_onset)
        return read_frame(frame, Columns(), outcome, name="n", scores=["risk"]).hours

    assert hours([0, 15, 30, 45]).equals(hours([0]))
    assert hours([0, 45], last_change=10)["score:risk"][1] == 10
