"""Every question, metric and setting there is, found in the modules that declare them."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from pydantic import create_model

from crossward import metrics, questions
from crossward.asking.question import Question
from crossward.asking.tasks import declared
from crossward.config.study import Config
from crossward.metrics import Metric

MODULES = [found.name for found in pkgutil.iter_modules(questions.__path__, "crossward.questions.")]


def _after_what_it_needs(question: Question) -> Iterator[Question]:
    for earlier in question.after:
        yield from _after_what_it_needs(earlier)
    yield question


def _metrics() -> Iterator[Metric]:
    for module in (metrics, *map(import_module, MODULES)):
        for found in vars(module).values():
            each = found if isinstance(found, tuple) else [found]
            yield from (own for own in each if isinstance(own, Metric))


QUESTIONS = list(
    dict.fromkeys(
        q for name in MODULES for own in declared(name) for q in _after_what_it_needs(own)
    )
)
METRICS = list(dict.fromkeys(_metrics()))
_OWN_SETTINGS: dict[str, Any] = {
    name: (kind, kind())
    for question in QUESTIONS
    for name, kind in question.settings.items()
    if name not in Config.model_fields and not hasattr(Config, name)
}
FullConfig = create_model("Config", __base__=Config, __doc__=Config.__doc__, **_OWN_SETTINGS)


@cache
def _by_name() -> dict[tuple[str, str | None], Metric]:
    gaps = [own.derived("gap") for own in METRICS if own.paired]
    differences = [own.derived("difference") for own in (*METRICS, *gaps) if own.paired or own.of]
    return {(own.name, own.only_in): own for own in (*gaps, *differences, *METRICS)}


def find(name: str, analysis: str | None = None) -> Metric | None:
    """The declaration behind a row of the estimates."""
    name = name.partition(":")[0]  # see `Metric.about`
    return _by_name().get((name, analysis)) or _by_name().get((name, None))


def metric(name: str, analysis: str | None = None) -> Metric:
    if (found := find(name, analysis)) is None:
        raise LookupError(f"no module declares the metric {name!r}")
    return found
