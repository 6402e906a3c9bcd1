"""The files that people open: the page in a browser, the tables and the figures."""

import csv
import re
from contextlib import contextmanager
from dataclasses import replace
from xml.etree import ElementTree

import polars as pl
import pytest

from crossward import api
from crossward.disclosure.shareable import Shareable
from crossward.storage import write_set
from runs import SMALL, edited, publish, shareable

SCRIPT, FORMULA, PIPE = "</script><script>alert(1)</script>", "=SUM(A1)", "a|b *c*"
# A missing value as Python prints it, or a column's raw name.
RAW = r"\b(nan|NaN|null|inf|[a-z]+_[a-z_]+)\b|\bNone\b(?! (is|of|was|confirmed|needed))"
# Labels of a chart that leave its frame or lie on one another.
COLLISIONS = """() => [...document.querySelectorAll('.panels > svg')].flatMap(svg => {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll('text:not([opacity="0"])')]
    .map(text => [text.textContent, text.getBoundingClientRect()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  return texts.filter(([, box], i) => box.left < frame.left - 1 || box.right > frame.right + 1
    || texts.slice(0, i).some(([, other]) => meet(box, other))).map(([text]) => text);
})"""


@pytest.fixture(scope="module")
def folder(shifted, tmp_path_factory):
    path = tmp_path_factory.mktemp("shifted")
    publish(shifted, path)
    return path


@pytest.fixture(scope="module")
def hostile(audit, export, tmp_path_factory):
    levels = (SCRIPT, FORMULA, PIPE)
    models = {
        "+a": {"kind": "given", "column": "risk", "threshold": 0.05, "label": SCRIPT},
        "@b": {"kind": "given", "column": "HR"},
    }
    frames = {FORMULA: export(900, 1, levels), "<b>&": export(900, 2, levels)}
    path = tmp_path_factory.mktemp("hostile")
    raw = audit(frames, public=True, models=models, outcome={"name": "<i>x</i>"})
    publish(Shareable.of(**raw), path)
    return path


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """Every section."""
    path = tmp_path_factory.mktemp("fitted")
    publish(shareable(edited(SMALL, {"sites.north.simulate.admissions": 1500})), path)
    return path


@pytest.fixture
def opened(browser):
    """Opens a report offline, and fails on any message, dialog or request but for the file."""

    @contextmanager
    def open_report(folder, width=1280):
        address, trouble = (folder / "report.html").as_uri(), []
        with browser.new_page(offline=True, viewport={"width": width, "height": 800}) as tab:
            for event in ("console", "pageerror"):
                tab.on(event, lambda message: trouble.append(str(message)))
            tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
            tab.on("request", lambda asked: asked.url == address or trouble.append(asked.url))
            tab.goto(address)
            yield tab
        assert not trouble

    return open_report


def unfolded_text(tab):
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    return tab.inner_text("main").replace("case_mix", "")  # a rule, which tables name


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_explorer_shows_the_stored_curves(opened, folder):
    sweep = pl.read_parquet(folder / "curves.parquet").filter(analysis="sweep")
    grid = sweep["x"].unique().sort()

    def expected(x):
        forms = {"utility": ".3f", "sensitivity": ".1%", "alerts_per_100_days": ",.1f"}
        return [
            format(value, form).replace("-", "−")
            for metric, form in forms.items()
            for value in sweep.filter(x=x, metric=metric)["estimate"]
        ]

    with opened(folder) as tab:
        shown, threshold = tab.locator(".gauges td"), tab.locator(".explorer output")
        assert (threshold.inner_text(), shown.all_inner_texts()) == ("0.05", expected(0.05))
        for step in (3, len(grid) - 5):
            tab.locator(".explorer input").fill(str(step))
            assert float(threshold.inner_text()) == grid[step]
            assert shown.all_inner_texts() == expected(grid[step]) != expected(0.05)
        tab.get_by_text("Back to the frozen threshold").click()
        assert shown.all_inner_texts() == expected(0.05)


def test_a_download_is_the_stored_table(opened, folder):
    with opened(folder) as tab, tab.expect_download() as download:
        tab.locator("#table-utility a").click()
        assert download.value.path().read_bytes() == (folder / "tables/utility.csv").read_bytes()


def test_the_summary_of_one_boundary_prints_on_one_page(opened, folder):
    with opened(folder) as tab:
        tab.add_style_tag(content="section:not(#summary) { display: none }")
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", tab.pdf(format=paper))) == 1


@pytest.mark.parametrize("width", [1280, 375])
def test_nothing_is_clipped_overlapping_or_raw(opened, fitted, width):
    with opened(fitted, width) as tab:
        assert not re.findall(RAW, unfolded_text(tab))
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        assert tab.locator(".panels > svg").count() > 15
        assert tab.evaluate(COLLISIONS) == []


def test_the_papers_tables_hold_the_estimates(fitted):
    estimates = pl.read_parquet(fitted / "estimates.parquet")
    for name, model in (("table2", "logistic"), ("table2b", "boosted")):
        (row,) = table(fitted, name)
        own = estimates.filter(boundary="alone", analysis="performance", model=model)
        for column, cohort in (("Internal AUC", "north"), ("External AUC", "south")):
            stored = own.filter(cohort=cohort, metric="auroc").select("estimate", "low", "high")
            printed = [float(row[column + end]) for end in ("", ", low", ", high")]
            assert printed == pytest.approx(stored.row(0), abs=5.1e-4)
    assert table(fitted, "table1")[0]["south"] == "900"
    assert (fitted / "figures/transport.svg").exists()


def test_every_file_names_the_choice_after_onset_and_says_simulated(fitted, folder):
    for file in [
        *fitted.glob("tables/[!.]*"),
        *fitted.glob("figures/*.svg"),
        fitted / "report.html",
    ]:
        assert "simulated" in file.read_text() and "challenge" in file.read_text().lower(), file
    assert all("exclude" in file.read_text() for file in folder.glob("tables/*"))
    assert "imulated" not in (folder / "figures/headline.svg").read_text()


def test_a_section_that_was_not_asked_for_is_absent(fitted, folder):
    def sections(path):
        return set(re.findall(r'<section id="(\w+)"', (path / "report.html").read_text()))

    assert sections(fitted) - sections(folder) == {"transport", "go_live"}
    assert "replication" not in sections(fitted)
    assert table(folder, "table1") and not (folder / "tables/table2.csv").exists()


def test_names_stay_text_in_the_page(opened, hostile):
    with opened(hostile) as tab:
        text = unfolded_text(tab)
        assert SCRIPT in text and "<i>x</i>" in text and tab.locator("main i").count() == 0
        assert "<b>&" in tab.locator(".gauges").first.inner_text()


def test_names_stay_text_in_files(hostile):
    for file in hostile.glob("figures/*.svg"):
        assert not [node for node in ElementTree.parse(file).iter() if "script" in node.tag]
    for file in hostile.glob("tables/*.md"):
        lines = [line for line in file.read_text().splitlines() if line.startswith("|")]
        assert "<" not in file.read_text()
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in lines}) == 1
    for file in [*hostile.glob("tables/*.csv"), hostile / "estimates.csv"]:
        cells = {cell for line in csv.reader(file.read_text().splitlines()) for cell in line}
        assert not [cell for cell in cells if re.match(r"[=@]|[+-][^\d]", cell)], file
    assert f"'{FORMULA}" in pl.read_csv(hostile / "estimates.csv")["cohort"]
    assert FORMULA in pl.read_parquet(hostile / "estimates.parquet")["cohort"]


def test_given_models_are_compared_in_pairs(hostile):
    pairs = {(row["Model"], row["Less"]) for row in table(hostile, "comparisons")}
    assert (SCRIPT, "'@b") in pairs


def test_one_site_alone_is_not_compared_with_home(opened, audit, export, tmp_path):
    publish(Shareable.of(**audit({"north": export(1500, 1)})), tmp_path)
    with opened(tmp_path) as tab:
        assert "home" not in tab.inner_text("#summary")
        assert not re.findall(RAW, unfolded_text(tab))


def test_empty_estimates_give_a_report_with_no_figure(opened, shifted, tmp_path):
    nothing = [pl.lit(None, pl.Float64).alias(name) for name in ("estimate", "low", "high")]
    estimates = shifted.estimates.with_columns(
        *nothing, note=pl.lit("too little data"), status=pl.lit("too_little")
    )
    publish(replace(shifted, estimates=estimates, verdicts=api.verdicts(estimates)), tmp_path)
    assert not list(tmp_path.glob("figures/*"))
    with opened(tmp_path) as tab:
        assert "Too little data to judge" in tab.inner_text("#summary")
        assert not re.findall(RAW, unfolded_text(tab))


def test_a_model_that_never_alerts_and_a_target_with_no_case(opened, audit, export, tmp_path):
    frames = {"north": export(1500, 1), "quiet": export(300, 5, event_rate=0)}
    frames = {name: rows.with_columns(risk=0.5) for name, rows in frames.items()}
    models = {"flat": {"kind": "given", "column": "risk"}}
    publish(Shareable.of(**audit(frames, models=models)), tmp_path)
    with opened(tmp_path) as tab:
        assert "so it never alerts" in tab.inner_text("#summary")
        assert not re.findall(RAW, unfolded_text(tab))


def test_many_targets_and_groups_stay_legible(opened, audit, export, tmp_path):
    levels = tuple(f"A rather long name of a language, number {index}" for index in range(12))
    frames = {f"Saint Elsewhere General {seed}": export(400, seed, levels) for seed in range(7)}
    publish(Shareable.of(**audit(frames, public=True, resamples=20)), tmp_path)
    assert all(name in (tmp_path / "figures/headline.svg").read_text() for name in list(frames)[1:])
    with opened(tmp_path, 375) as tab:
        assert tab.locator(".memo:not(.network)").count() == len(table(tmp_path, "verdicts")) == 6
        unfolded_text(tab)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375
        assert tab.evaluate(COLLISIONS) == []


def test_the_same_results_give_the_same_bytes(shifted, folder, tmp_path):
    write_set(tmp_path, "report", {"tables/stale.csv": ""})
    publish(shifted, tmp_path)

    def contents(path):
        return {
            file.relative_to(path): file.read_bytes()
            for file in path.rglob("*.*")
            if file.is_file()
        }

    assert contents(tmp_path) == contents(folder)
