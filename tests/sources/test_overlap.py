"""A source and a target must not be the same admissions. Ids may repeat between hospitals."""

import polars as pl
import pytest

from crossward import inline
from crossward.errors import InputError
from crossward.load import validated
from crossward.plan import Plan
from crossward.store import of_sites
from sources.exports import COLUMNS, hospital, saved

GIVEN = {"kind": "given", "column": "risk", "threshold": 6}
LEARNT = {"kind": "logistic"}


def flat(seed, name):
    stays, rows = hospital(seed, count=40)
    return rows.join(stays, "csn").with_columns(hospital=pl.lit(name))


NORTH, SOUTH = flat(0, "North"), flat(1, "South")


def read_move(folder, source, target, model=GIVEN):
    saved(folder, north=NORTH, copy=NORTH, south=SOUTH, both=pl.concat([NORTH, SOUTH]))
    (folder / "link.csv").symlink_to(folder / "north.csv")
    config = {
        "name": "move",
        "sites": {"a": source, "b": target},
        "boundaries": {"move": {"source": "a", "target": "b"}},
        "columns": COLUMNS | {"channels": {"HR": "pulse"}},
        "models": {"model": model},
    }
    return inline.scored(Plan(validated(config, "the config", folder)), {})


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("north.csv", {}, {}),
        ("link.csv", {}, {}),
        ("north.csv", {}, {"dept": "ICU"}),
        ("north.csv", {"dept": ["ICU", "Ward"]}, {"dept": "icu"}),
        ("north.csv", {"dept": "ICU"}, {"sex": "F"}),
        ("north.csv", {"csn": {"max": 100_010}}, {"csn": {"min": 100_010}}),
        ("north.csv", {"dept": {"other_than": "Ward"}}, {"dept": {"prefix": "I"}}),
    ],
)
def test_the_same_rows_of_one_file_are_refused(tmp_path, path, one, other):
    with pytest.raises(InputError, match="same admissions from one file"):
        read_move(tmp_path, {"path": "north.csv", "where": one}, {"path": path, "where": other})


def test_a_copy_of_what_a_model_learnt_is_refused(tmp_path):
    with pytest.raises(InputError, match="same ids and values"):
        read_move(tmp_path, {"path": "north.csv"}, {"path": "copy.csv"}, LEARNT)


@pytest.mark.parametrize(
    "sites",
    [
        [{"path": "north.csv"}, {"path": "south.csv"}],
        [{"path": "both.csv", "where": {"hospital": name}} for name in ("North", "South")],
        [{"path": "both.csv", "where": {"hospital": {"prefix": name}}} for name in "NS"],
        [{"path": "both.csv", "where": {"hospital": own}} for own in ("North", {"prefix": "S"})],
        [{"path": "north.csv", "where": {"csn": {key: 100_010.5}}} for key in ("min", "max")],
    ],
)
def test_ids_that_only_repeat_between_hospitals_are_read(tmp_path, sites):
    store = read_move(tmp_path, *sites, LEARNT)
    kept = [store.load(path).collect().height for path in of_sites("admissions", ["a", "b"])]
    assert sum(kept) == (40 if "csn" in sites[0].get("where", {}) else 80)
