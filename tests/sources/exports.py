"""Small exports, written and read as a user's would be."""

import textwrap

import yaml
from polars.testing import assert_frame_equal

from crossward.config.channels import dictionary
from crossward.config.inputs import Columns, Outcome, Site
from crossward.config.study import Config
from crossward.sources.site import read_site


def write(folder, name, content):
    (folder / name).write_text(textwrap.dedent(content).lstrip("\n"), encoding="utf-8")
    return name


def read_with_summary(folder, path, *, after_onset="exclude", scores=("risk",), **settings):
    site = Site(path=path, **settings).resolved(str(folder), Columns())
    outcome = Outcome(after_onset=after_onset)
    return read_site("north", site, outcome, scores=list(scores), channels=dictionary())


def read(folder, path, **settings):
    return read_with_summary(folder, path, **settings)[0]


def read_text(folder, content, **settings):
    return read(folder, write(folder, "scores.csv", content), **settings)


def counted(data, words):
    """The admissions and rows of the one step of the flow whose reason has these words."""
    (step,) = [step for step in data.flow.rows() if words in step[2]]
    return step[3:5]


def scores_by_hour(data):
    return dict(data.hours.select("hour", "score:risk").rows())


def assert_same(one, other):
    assert_frame_equal(one.admissions, other.admissions, check_exact=True)
    assert_frame_equal(one.hours, other.hours, check_exact=True)


def read_config(text, folder):
    """Each site of a config, with the summary of its channels."""
    config = Config(**yaml.safe_load(text))
    scores = [model.column for model in config.models.values() if model.column]
    return {
        name: read_site(
            name,
            site.resolved(str(folder), config.columns),
            config.outcome,
            scores=scores,
            channels=dictionary() | config.channels,
        )
        for name, site in config.sites.items()
    }


def read_frame(frame, columns, outcome, *, name, scores):
    site = Site(path=name).resolved(None, columns)
    return read_site(name, site, outcome, scores=scores, channels=dictionary(), frame=frame)[0]
