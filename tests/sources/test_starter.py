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
    assert sites["south"].hours["score:Risk: 6h #2"].to_list() == [0.5]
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
