import json
import subprocess
import sys

import polars as pl
import pytest

import pinned
from crossward.errors import InputError
from crossward.ledger import ESTIMATES
from crossward.paths import ROOT
from pinned_docs import alike
from pinned_findings import findings

REAL = "physionet2019"
README = """# Title
<!-- pinned: findings -->
<!-- end -->
![Transport](docs/figures/transport.svg) ![Rules](docs/figures/rules.svg)
"""
RESULTS = """Write `<!-- pinned: table NAME -->` to pin a table.
<!-- pinned: table table2 -->
typed by hand
<!-- end -->
Between.
<!-- pinned demo: table table2 -->
of the demo
<!-- end -->
![Demo](figures/demo/transport.svg)
"""
TABLE = "| AUC |\n|---|\n| 0.591 (0.550 to 0.641) |\n"
SVG = '<svg width="400"><path transform="translate(120.5,80)"/><text x="3">AUC</text></svg>'


def estimates(sign=1, width=0.01):
    """With `sign` −1, the model does better away, and worse than the clock."""
    rows = []
    for boundary, home, away in (("hospital", "A", "B"), ("unit", "MICU", "SICU")):
        frozen = {"policy": "frozen"}
        for cohort, metric, value, keys in (
            (home, "auroc", 0.8, {}),
            (away, "auroc", 0.8 - sign * 0.05, {}),
            (away, "auroc_gap", sign * 0.05, {"versus": home}),
            (home, "utility", 0.4, frozen),
            (away, "utility", 0.4 - sign * 0.1, frozen),
            (away, "utility_gap", sign * 0.1, frozen | {"versus": home}),
            (away, "utility_early", 0.12, frozen),
            (away, "utility_difference", sign * 0.07, frozen | {"versus": "clock"}),
            (away, "sensitivity", 0.55, frozen | {"analysis": "burden"}),
            (away, "false_alarm_share", 0.25, frozen | {"analysis": "burden"}),
            (
                away,
                "utility_gain",
                0.09,
                {"analysis": "remedy_confirmation", "policy": "updated", "versus": "frozen"},
            ),
        ):
            model = {"analysis": "performance", "model": "boosted", "features": "full"}
            where = {"boundary": boundary, "cohort": cohort, "subgroup": "all", "metric": metric}
            values = {"estimate": value, "low": value - width, "high": value + width}
            rows.append(model | where | keys | values | {"admissions": 5000, "events": 300})
    return pl.DataFrame(rows, ESTIMATES)


def verdicts(blamed=("event_rate",), remedy="updated"):
    found = {"model": "boosted", "blamed": list(blamed), "remedy": remedy}
    return [found | {"boundary": b, "cohort": c} for b, c in (("hospital", "B"), ("unit", "SICU"))]


@pytest.fixture
def root(tmp_path):
    """A checkout whose baseline and docs were just written from the run in `run/`."""
    for name, text in {
        "README.md": README,
        "docs/results.md": RESULTS,
        "docs/figures/rules.svg": "<svg/>",
        "run/tables/table2.md": TABLE,
        "run/figures/transport.svg": SVG,
        "run/verdicts.json": json.dumps(verdicts()),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    estimates().write_parquet(tmp_path / "run/estimates.parquet")
    pinned.update(REAL, tmp_path / "run", tmp_path)
    return tmp_path


def check(root, table=None):
    if table is not None:
        table.write_parquet(root / "run/estimates.parquet")
    return pinned.check(REAL, root / "run", root)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_update_fills_its_own_blocks_and_nothing_else(root):
    assert (root / "docs/results.md").read_text() == RESULTS.replace("typed by hand", f"\n{TABLE}")
    assert "AUROC falls from 0.800 to 0.750" in (root / "README.md").read_text()
    assert (root / "docs/figures/transport.svg").read_text() == SVG
    assert (root / "docs/figures/rules.svg").read_text() == "<svg/>"
    assert not (root / "docs/figures/demo").exists()
    assert check(root) == []
    assert pinned.update(REAL, root / "run", root) == []


def test_the_demo_has_its_own_blocks_figures_and_baseline(root):
    changed = {str(file.relative_to(root)) for file in pinned.update("demo", root / "run", root)}
    assert changed == {
        "resources/pinned/demo.csv",
        "docs/results.md",
        "docs/figures/demo/transport.svg",
    }


@pytest.mark.parametrize(
    ("field", "by"), [("estimate", 0.002), ("low", -0.002), ("events", 1), ("high", None)]
)
def test_a_moved_estimate_is_named_until_the_baseline_moves(root, field, by):
    own = (pl.col("metric") == "auroc_gap") & (pl.col("cohort") == "B")
    moved = pl.when(own).then(pl.col(field) + by).otherwise(field).alias(field)
    first = check(root, estimates().with_columns(moved))[0]
    assert first.startswith("moved:")
    assert "cohort=B" in first
    assert f"metric=auroc_gap: {field} " in first
    pinned.update(REAL, root / "run", root)
    assert check(root) == []


def test_an_estimate_may_neither_appear_nor_disappear(root):
    more = pl.concat([estimates(), estimates()[0].with_columns(model=pl.lit("logistic"))])
    assert [line.split(":")[0] for line in check(root, more)] == ["appeared"]
    pinned.update(REAL, root / "run", root)
    assert [line.split(":")[0] for line in check(root, estimates())] == ["disappeared"]


def test_another_machines_rounding_and_fonts_pass(root):
    edit(root / "run/tables/table2.md", "0.591", "0.592")
    edit(root / "run/figures/transport.svg", '"400"', '"412"')
    edit(root / "run/figures/transport.svg", "120.5", "121.25")
    assert check(root, estimates().with_columns(pl.col("estimate") + 0.0006)) == []


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("docs/results.md", "0.591", "0.593"),
        ("docs/results.md", "| 0.591 (0.550 to 0.641) |\n", ""),
        ("README.md", "falls", "rises"),
        ("docs/figures/transport.svg", "120.5", "125.5"),
        ("docs/figures/transport.svg", ">AUC<", ">Utility<"),
    ],
)
def test_docs_that_differ_from_the_run_fail(root, file, old, new):
    edit(root / file, old, new)
    (problem,) = check(root)
    assert problem.startswith(f"stale: {file}")


def test_a_linked_figure_must_have_been_copied(root):
    (root / "docs/figures/transport.svg").unlink()
    assert check(root) == ["missing: docs/figures/transport.svg"]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("0.999", "1.000", True),
        ("−0.001", "+0.000", True),
        ("999.9 a day", "1,000.0 a day", True),
        ("55%", "56%", True),
        ("55%", "57%", False),
        ("−0.020", "0.020", False),
        ("7 held", "8 held", False),
        ("0.6", "0.640", False),
    ],
)
def test_only_a_last_digit_may_differ(first, second, same):
    assert alike(first, second) == same


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<!-- end -->\nBetween", "Between", "<!-- end --> line"),
        ("pinned demo:", "pinned dmeo:", "must read like"),
        ("pinned: table table2", "pinned: table table9", "table9.md"),
        ("pinned: table table2", "pinned: tabel table2", "cannot pin"),
        ("demo/transport.svg", "transprot.svg", "transprot.svg"),
    ],
)
def test_a_mistyped_block_or_link_is_refused_and_nothing_is_written(root, old, new, message):
    edit(root / "docs/results.md", old, new)
    estimates(-1).write_parquet(root / "run/estimates.parquet")
    before = {file: file.read_bytes() for file in root.rglob("*.*")}
    with pytest.raises(InputError, match=message):
        pinned.update(REAL, root / "run", root)
    assert {file: file.read_bytes() for file in root.rglob("*.*")} == before


def test_the_findings_say_the_opposite_of_opposite_estimates():
    worse = findings(estimates(), verdicts())
    better = findings(estimates(-1), verdicts([], None))
    unclear = findings(estimates(width=0.5), verdicts([], None))
    for words in (
        "utility falls from 0.400 to 0.300",
        "model beats",
        "event rate",
        "update the model",
    ):
        assert (words in worse, words in better, words in unclear) == (True, False, False)
    for words in ("utility rises from 0.400 to 0.500", "does worse than"):
        assert (words in worse, words in better, words in unclear) == (False, True, False)
    assert "does not clearly change" in unclear
    assert "No fix is confirmed" in unclear


def test_the_command_refuses_an_unfinished_run_in_one_line(tmp_path):
    command = [sys.executable, ROOT / "maintenance/pin.py", "update", "demo", "--results", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "estimates.parquet is missing" in done.stderr
