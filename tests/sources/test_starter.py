import pytest
import yaml

from crossward.errors import InputError
from crossward.sources.starter import starting_config
from sources.exports import read_config, write

ROW = "2026-03-14 08:00"


def started(folder, **files):
    paths = [folder / write(folder, f"{name}.csv", content) for name, content in files.items()]
    return starting_config(paths, folder)


def test_two_sites_with_their_own_names_run_as_guessed(tmp_path):
    text = started(
        tmp_path,
        north=f"CSN,MRN,Scored At,Risk: 6h #2,Dept,Race,sepsis_at\n1,9,{ROW},3,ICU,x,",
        south=f"Export\n\nencounter_id;time;score\n7;{ROW};0,5",
        onsets="id,onset_time\n7,2026-03-14 11:00",
    )
    sites = {name: data for name, (data, _) in read_config(text, tmp_path).items()}
    assert sites["north"].admissions.select("unit", "group:Race").row(0) == ("ICU", "x")
    assert sites["south"].admissions["onset"].to_list() == [3]
    assert sites["south"].hours["score:Risk: 6h #2"].drop_nulls().to_list() == [0.5]
    assert yaml.safe_load(text)["boundaries"] == {"move": {"source": "north", "target": ["south"]}}


def test_measurements_labels_and_admissions(tmp_path):
    text = started(
        tmp_path,
        dyn="stay_id,time,hr,spo2\n1,0,80,97\n1,1,82,97",
        outc="stay_id,time,label\n1,0,0\n1,1,1",
        sta="stay_id,age,sex\n1,70,F",
    )
    data, _ = read_config(text, tmp_path)["dyn"]
    assert data.admissions.select("onset", "age").row(0) == (7, 70)
    assert data.hours.columns == ["admission", "hour", "HR", "O2Sat"]
    assert yaml.safe_load(text)["models"] == {"boosted": {"kind": "boosted"}}


def test_the_outcome_is_not_guessed_among_several_types_of_event(tmp_path):
    text = started(
        tmp_path,
        predictions=f"Id,Time,Score\n1,{ROW},3",
        events="Id,Type,EventTime\n1,Admit,2026-03-14 07:00\n1,Sepsis,2026-03-14 10:00",
    )
    with pytest.raises(InputError, match="Admit, Sepsis"):
        read_config(text, tmp_path)
    data, _ = read_config(text.replace("CHOOSE", "Sepsis"), tmp_path)["predictions"]
    assert data.admissions["onset"].to_list() == [2]


def test_what_is_not_found_is_marked(tmp_path):
    text = started(tmp_path, no="a,b,c\n1,2,3")
    assert text.count("CHECK: no such column") == 3
    assert yaml.safe_load(text)["sites"] == {"no": {"path": "no.csv"}}


def guessed(folder, **files):
    text = started(folder, **files)
    return yaml.safe_load(text), [
        line.split(":")[0].strip() for line in text.splitlines()[1:] if "CHECK" in line
    ]


def rows(header, line):
    """Three hours of each of three stays."""
    return "\n".join(
        [header, *(line.format(n=n, h=h, row=3 * n + h) for n in (1, 2, 3) for h in (1, 2, 3))]
    )


@pytest.mark.parametrize("decoy", ["time_in_hospital", "time", "chart_time"])
@pytest.mark.parametrize("cell", ["{n}", "2026-03-0{n} 07:00"])
def test_a_time_varies_within_a_stay(tmp_path, decoy, cell):
    scores = rows(
        f"csn,{decoy},risk,ScoringTime,onset", f"E{{n}},{cell},0.{{h}},2026-03-14 0{{h}}:00,"
    )
    config, marked = guessed(tmp_path, scores=scores)
    assert (config["columns"]["time"], marked) == ("ScoringTime", [])


def test_values_rule_out_columns_with_likely_names(tmp_path):
    header = "id,site_id,case_id,score_date,risk_level,risk,onset_flag,onset_when,taken"
    line = "{row},7,K{n},2026-03-14,high,0.{h},1,2026-03-14 09:00,2026-03-14 0{h}:00"
    config, marked = guessed(tmp_path, scores=rows(header, line))
    assert config["columns"] == {"admission": "case_id", "time": "taken", "onset": "onset_when"}
    assert (list(config["models"]), marked) == (["risk"], ["admission", "time"])


def test_a_tie_is_marked(tmp_path):
    line = "E{n},2026-03-14 0{h}:00,2026-03-14 0{h}:10,0.{h},"
    config, marked = guessed(tmp_path, scores=rows("csn,scored_at,recorded_at,risk,onset", line))
    assert (config["columns"]["time"], marked) == ("scored_at", ["time"])


@pytest.mark.parametrize("name", ["hospitalization_id", "account_number"])
def test_an_id_links_the_files(tmp_path, name):
    stays = "".join(f"\nP{n},{n}0,E{n},{ROW},2026-03-15 0{n}:00," for n in (1, 2, 3))
    config, marked = guessed(
        tmp_path,
        scores=rows("hospitalization_id,recorded_dttm,score", "E{n},2026-03-14 1{h}:00,{h}"),
        stays=f"patient_id,encounter_id,{name},admission_dttm,discharge_dttm,onset_dttm{stays}",
    )
    own = name != "hospitalization_id"
    table = {"path": "stays.csv", "admission": name} if own else "stays.csv"
    assert (config["sites"]["scores"]["admissions"], marked) == (table, ["admission"] * own)


def test_files_that_do_not_link_are_marked(tmp_path):
    scores = rows("csn,time,risk", "E{n},2026-03-14 1{h}:00,{h}")
    assert guessed(tmp_path, scores=scores, onsets=f"csn,onset\nX1,{ROW}")[1] == ["admission"]


def test_a_hospital_in_several_tables(tmp_path):
    text = started(
        tmp_path,
        deaths="mrn,death_time\nP2,2026-03-14 20:30",
        people="mrn,sex\nP1,F\nP2,M\nP3,F",
        labs=rows("csn,result_time,code,value", "E{n},2026-03-14 1{h}:00,Lactate,{h}"),
        scores=rows("csn,date,time,risk", "E{n},2026-03-14,1{h}:00,{h}"),
        moves=rows("csn,in_time,ward", "E{n},2026-03-14 1{h}:00,ward {h}"),
        stays="csn,mrn,admitted_at,discharged_at"
        + "".join(f"\nE{n},P{n},2026-03-14 11:00,2026-03-14 2{n}:00" for n in (1, 2, 3)),
    )
    ((data, _),) = read_config(text, tmp_path).values()
    assert data.admissions.select("onset", "sex", "unit").rows() == [
        (None, "female", "ward 1"),
        (9.5, "male", "ward 1"),
        (None, "female", "ward 1"),
    ]
    assert data.hours.select("Lactate", "score:risk").head(3).rows() == [(1, 1), (2, 2), (3, 3)]


def test_seismometers_entity_is_a_patient_and_a_value_of_0_no_event(tmp_path):
    text = started(
        tmp_path,
        predictions=rows("Id,ContactId,Time,Score", "9,{n},2026-03-1{n} 0{h}:00,{h}"),
        events="Id,ContactId,Type,Time,Value\n9,1,Sepsis,2026-03-11 04:00,0\n"
        "9,2,Sepsis,2026-03-12 05:00,\n9,3,Sepsis,2026-03-13 06:00,1.0",
    )
    ((data, _),) = read_config(text, tmp_path).values()
    assert data.admissions["onset"].to_list() == [None, 4, 5]
    assert yaml.safe_load(text)["columns"]["patient"] == "Id"


def test_stays_numbered_within_each_patient(tmp_path):
    text = started(
        tmp_path,
        predictions=rows("Id,ContextId,Time,Score", "P{n},1,2026-03-11 0{h}:00,{h}")
        + rows("", "P{n},2,2026-03-21 0{h}:00,{h}"),
        events="Id,ContextId,Type,Time\nP1,2,Sepsis,2026-03-21 04:00",
    )
    ((data, _),) = read_config(text, tmp_path).values()
    assert data.admissions["onset"].to_list() == [None, 3, None, None, None, None]
