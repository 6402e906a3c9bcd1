import re
import tomllib

import pytest
from packaging.requirements import Requirement

from crossward.cli import main
from crossward.paths import ROOT


def refusal(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "mine.yaml").write_text("mine")
    assert "exists already" in refusal("init", "a.csv", "-o", tmp_path / "mine.yaml")
    assert (tmp_path / "mine.yaml").read_text() == "mine"


def test_run_refuses_a_broken_config_before_snakemake_starts(tmp_path):
    (tmp_path / "my.yaml").write_text("name: a\n\tsites: b")
    assert "line 2" in refusal("run", tmp_path / "my.yaml")


def test_check_refuses_a_wrong_unit_only_where_a_model_reads_it(tmp_path, capsys):
    rows = "".join(f"{stay},{hour},,98.6,0.1\n" for stay in range(20) for hour in range(5))
    (tmp_path / "a.csv").write_text("admission,time,onset,Temp,risk\n" + rows)
    config = "name: n\nsites: {a: {path: a.csv}}\ncolumns: {channels: [Temp]}\nmodels: {m: %s}"
    (tmp_path / "my.yaml").write_text(config % "{kind: boosted}")
    assert "Site a: most values of Temp" in refusal("check", tmp_path / "my.yaml")
    (tmp_path / "my.yaml").write_text(config % "{kind: given, column: risk}")
    main(["check", str(tmp_path / "my.yaml")])
    assert "20 admissions, 0 events: too little data" in capsys.readouterr().out


def test_score_writes_the_challenge_format(tmp_path):
    for folder, text in (
        ("labels", "SepsisLabel\n0\n1\n"),
        ("predictions", "PredictedProbability|PredictedLabel\n0.1|0\n0.9|1\n"),
    ):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p1.psv").write_text(text)
    main(["score", *(str(tmp_path / name) for name in ("labels", "predictions", "out.psv"))])
    header, values = (tmp_path / "out.psv").read_text().splitlines()
    assert header == "AUROC|AUPRC|Accuracy|F-measure|Utility"
    assert [*map(float, values.split("|"))] == pytest.approx([1, 1, 1, 1, 6 / 11])


def test_version_is_the_projects(capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert refusal("--version") == 0
    assert capsys.readouterr().out == f"crossward {project['version']}\n"


def test_only_the_minor_version_of_xgboost_behind_the_published_figures_is_allowed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = re.findall(r"xgboost\S*==(\d+)\.(\d+)", (ROOT / "envs/requirements.txt").read_text())
    ((major, minor),) = {tuple(map(int, pin)) for pin in pins}
    others = [f"{major}.{minor - 1}.99", f"{major}.{minor + 1}", f"{major}.99", f"{major + 1}.0"]
    asked = [own for own in map(Requirement, project["dependencies"]) if "xgboost" in own.name]
    allowed = [list(own.specifier.filter([f"{major}.{minor}", *others])) for own in asked]
    assert allowed == [[f"{major}.{minor}"]] * 2
