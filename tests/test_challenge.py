import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, average_precision_score, f1_score, roc_auc_score

from crossward.challenge import score
from crossward.errors import InputError
from crossward.sources import archive

CASES = json.loads((Path(__file__).parent / "data" / "challenge_scores.json").read_text())
HEADER = "PredictedProbability|PredictedLabel\n"


def write(folder, files):
    folder.mkdir()
    for stem, text in files.items():
        (folder / f"{stem}.psv").write_text(text)
    return folder


def predictions_text(scores, threshold):
    return HEADER + "".join(f"{value}|{int(value >= threshold)}\n" for value in scores)


def write_case(folder, case):
    labels, predictions = {}, {}
    for number, admission in enumerate(case["admissions"]):
        rows = "".join(f"NaN|{label}\n" for label in admission["label"])
        labels[f"p{number}"] = f"HR|SepsisLabel\n{rows}"
        predictions[f"p{number}"] = predictions_text(admission["score"], case["threshold"])
    return write(folder / "labels", labels), write(folder / "predictions", predictions)


def values(output):
    header, line = output.split("\n")
    assert header == "AUROC|AUPRC|Accuracy|F-measure|Utility"
    return [float(value) for value in line.split("|")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_all_five_equal_the_official_scorer(tmp_path, case):
    names = ["auroc", "auprc", "accuracy", "f_measure", "utility"]
    expected = [case["expected"][name] for name in names]
    assert values(score(*write_case(tmp_path, case))) == pytest.approx(expected, abs=1e-12, rel=0)


def test_zips_score_as_folders_do(tmp_path):
    folders = write_case(tmp_path, CASES[0])
    zips = [Path(shutil.make_archive(folder, "zip", folder)) for folder in folders]
    assert score(*zips) == score(*folders)


@pytest.mark.parametrize(
    ("labels", "predictions", "message"),
    [
        ({"a": "0\n1", "b": "0"}, {"a": "0.1|0\n0.9|1"}, r"b.psv is in \S+labels but not in"),
        ({"a": "0\n1"}, {"a": "0.1|0\n0.9|1", "b": "0|0"}, r"b.psv is in \S+predictions but"),
        ({"a": "0\n1", "b": "0"}, {"a": "0.1|0", "b": "0|0\n1|1"}, "a.psv has 1 rows for 2 labels"),
        ({"a": "0\n2"}, {"a": "0.1|0\n0.9|1"}, "a.psv, row 2: SepsisLabel must be 0 or 1"),
        ({"a": "0\n1"}, {"a": "0.1|0\n0.9|0.9"}, "row 2: PredictedLabel must be 0 or 1"),
        ({"a": "0\n1"}, {"a": "0.1|0\n90|1"}, "row 2: PredictedProbability must be from 0 to 1"),
        ({"a": "0\n1"}, {"a": "NaN|0\n0.9|1"}, "row 1: PredictedProbability must be from 0 to 1"),
        ({"a": "0\n0"}, {"a": "0.1|0\n0.9|1"}, "SepsisLabel is 0 in every row"),
    ],
)
def test_refusals(tmp_path, labels, predictions, message):
    labels = {stem: f"SepsisLabel\n{rows}" for stem, rows in labels.items()}
    predictions = {stem: HEADER + rows for stem, rows in predictions.items()}
    with pytest.raises(InputError, match=message):
        score(write(tmp_path / "labels", labels), write(tmp_path / "predictions", predictions))


def test_swapped_arguments_are_refused(tmp_path):
    with pytest.raises(InputError, match="no column named SepsisLabel"):
        score(*reversed(write_case(tmp_path, CASES[0])))


def test_labels_at_odds_with_probabilities_are_scored_with_a_warning(tmp_path):
    labels = write(tmp_path / "labels", {"a": "SepsisLabel\n0\n1"})
    predictions = write(tmp_path / "predictions", {"a": HEADER + "0.6|0\n0.4|1"})
    with pytest.warns(UserWarning, match="a.psv"):
        assert values(score(labels, predictions))[:4] == [0, 0.5, 1, 1]


def test_hospital_b_equals_scikit_learn(tmp_path, real_data):
    labels = real_data / "physionet2019" / "training_setB.zip"
    rows = archive.read(labels, {"SepsisLabel": pl.Float64})
    label = rows["SepsisLabel"].to_numpy()
    probability = np.random.default_rng(0).beta(1 + label, 3).round(4)
    files = rows.with_columns(score=probability).group_by("id").agg("score").rows()
    folder = write(tmp_path / "out", {stem: predictions_text(each, 0.5) for stem, each in files})
    expected = [metric(label, probability) for metric in (roc_auc_score, average_precision_score)]
    expected += [metric(label, probability >= 0.5) for metric in (accuracy_score, f1_score)]
    assert values(score(labels, folder))[:4] == pytest.approx(expected, abs=1e-12, rel=0)
