import re

import pytest
import yaml

from crossward.errors import InputError
from crossward.load import load
from crossward.paths import DOWNLOADS, ROOT
from crossward.plan import Plan
from crossward.store import slug

LEAST = """name: n
sites: {a: {path: a.csv}, b: {path: a.csv}}
models: {m: {kind: given, column: risk}}
"""


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "a.csv").touch()
        (tmp_path / "my.yaml").write_text(text)
        return [tmp_path / "my.yaml"]

    return write


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEAST + "resample: 10", "unknown key 'resample'; did you mean 'resamples'"),
        (LEAST.replace("column", "colum"), "models.m: unknown key 'colum'; did you mean 'column'"),
        (LEAST + "boundaries: {x: {source: a, target: bb}}", "unknown site 'bb'; did you mean 'b'"),
        (LEAST + "name: other", "line 4: 'name' is set twice"),
        (LEAST + "seed: [", "line 4"),
        (LEAST + "outcome: {horizon: soon}", "outcome.horizon: .*number.*not 'soon'"),
        (LEAST.replace("name: n", "name: ../n"), "name: "),
        (LEAST.replace("a.csv", "gone.csv"), "sites.a: there is no .*gone.csv"),
        (LEAST.replace("given, column: risk", "boosted, threshold: 6"), "from 0 to 1"),
        (LEAST.replace("given", "boosted"), "a boosted model takes no `column`"),
        (LEAST + "families: {x: {of: y}, y: {of: x}}", "part of itself"),
        ("- a list", "a config is a map"),
    ],
)
def test_a_bad_config_is_refused_by_name(written, text, message):
    with pytest.raises(InputError, match=message):
        load(written(text))


def test_names_stay_as_typed(written):
    config = load(written(LEAST + "boundaries: {1: {source: {site: a, unit: [NO, 007]}}}"))
    assert config.boundaries["1"].source.unit == ["NO", "007"]


def test_paths_start_from_the_config_or_from_data(written, tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir(), (tmp_path / "sub/a.csv").touch()
    assert load(written(LEAST)).sites["a"].path == str(tmp_path / "a.csv")
    assert load(written(LEAST + "data: sub")).sites["a"].path == str(tmp_path / "sub/a.csv")
    monkeypatch.chdir(tmp_path / "sub")
    assert load(written(LEAST), {"data": "."}).sites["a"].path == str(tmp_path / "sub/a.csv")


def test_physionet_is_downloaded_only_without_data(tmp_path):
    file = [ROOT / "config/physionet2019.yaml"]
    assert load(file).sites["A"].files() == [str(DOWNLOADS / "training_setA.zip")]
    with pytest.raises(InputError, match="there is no"):
        load(file, {"data": str(tmp_path)})


def test_the_demo_is_only_for_runs_without_a_config(written):
    assert load([]).name == "demo" and list(load(written(LEAST)).sites) == ["a", "b"]


def test_any_name_gives_a_safe_path_of_its_own():
    names = ["a", "A", "a b", "a/b", "../a", "<script>", "=SUM(A1)", "é", "è", "x" * 300]
    assert len({slug(name).lower() for name in names}) == len(names)
    assert all(re.fullmatch(r"[\w-]{1,50}", slug(name)) for name in names)


def test_only_the_question_of_leakage_reads_leaky_scores():
    plan = Plan(load([]))
    leaky = {task.kept for task in plan.tasks if task.job == "leaks"}
    readers = {task.job for task in plan.tasks if leaky & set(task.inputs())}
    assert leaky and readers == {"leakage"}


def test_the_conda_environment_has_the_pinned_versions():
    *conda, pip = yaml.safe_load((ROOT / "envs/crossward.yaml").read_text())["dependencies"]
    found = {name.replace("=", "==") for name in conda if not name.startswith(("python=", "pip"))}
    pinned = (ROOT / "envs/requirements.txt").read_text().splitlines()
    assert found | set(pip["pip"]) == {line for line in pinned if not line.startswith("#")}
