"""The jobs that ask questions: each takes some questions, one cohort and one batch of scores."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from importlib import import_module
from typing import Any

from pydantic import TypeAdapter

from crossward.asking.question import About, Need, Question
from crossward.asking.subject import Subject, kept_file, rule_file, score_files, task_key
from crossward.cohorts import records
from crossward.cohorts.places import Place
from crossward.cohorts.records import Records
from crossward.config.base import Section
from crossward.ledger import Ledger, kept_as
from crossward.scorers import Scorer
from crossward.store import ANSWER, KEPT, Store

SINCE = "since"  # what a watching question keeps: the first day after its last lasting change


class Task(Section):
    job: str
    key: str
    place: Place
    cohorts: list[Place]  # all whose rows it reads
    batch: list[Scorer]
    asked: list[tuple[str, str, list[int]]]  # a module, its question, and of which of the batch
    watched: int  # the models that are watched over time at its place
    changes: dict[str, list[tuple[str, str]]]  # by cohort: each file and array with a `SINCE`

    @property
    def answer(self) -> str:
        return ANSWER.format(job=self.job, task=self.key)

    @property
    def kept(self) -> str:
        return KEPT.format(job=self.job, task=self.key)

    def questions(self) -> Iterator[tuple[Question, list[Scorer]]]:
        """Only their own modules are imported, so that no other question's code counts."""
        for module, name, indices in self.asked:
            question = next(own for own in declared(module) if own.name == name)
            yield question, [self.batch[index] for index in indices]

    def inputs(self) -> list[str]:
        paths = [path for place in self.cohorts for path in records.inputs(place)]
        paths += [file for own in self.changes.values() for file, _ in own]
        for question, scorers in self.questions():
            for place in self.cohorts:
                for scorer in self.batch if question.about == About.MODEL else ():
                    paths += score_files(place, scorer)
                for name, _ in scorers[0].families if Need.FEATURES in question.needs else ():
                    paths += records.features(place, name)
            if Need.RULE in question.needs:
                paths.append(rule_file(self.place, scorers[0]))
            paths += [
                kept_file(earlier, self.place, scorer, self.cohorts[-1])
                for earlier in question.after
                for scorer in scorers
                if earlier.applies(scorer, self.place)
            ]
        return paths

    def settings(self, config: object) -> dict[str, Any]:
        questions = [question for question, _ in self.questions()]
        names = {name for question in questions for name in question.settings}
        names |= {"resamples" for question in questions if not (question.fits or question.watches)}
        return {name: getattr(config, name) for name in sorted(names)}


@cache
def declared(module: str) -> list[Question]:
    found = vars(import_module(module)).values()
    return [own for own in found if isinstance(own, Question) and own.run.__module__ == module]


def tasks(
    questions: Iterable[Question], places: list[Place], scorers: list[Scorer]
) -> Iterator[Task]:
    """For one boundary."""
    jobs: dict[tuple[str, str], tuple[Place, dict[Question, list[Scorer]]]] = {}
    watching: dict[str, list[tuple[str, str]]] = {place.folder: [] for place in places}
    audited = max(scorer.depth for scorer in scorers)  # baselines stand in where there is no other
    for question in questions:
        over_time = any(own.watches for own in (question, *question.after))
        for place in places:
            for scorer in filter(lambda own: question.applies(own, place), scorers):
                if over_time and scorer.depth < audited:
                    continue
                if question.watches:
                    kept = kept_file(question, place, scorer), kept_as(scorer.keys, SINCE)
                    watching[place.folder].append(kept)
                key = task_key(question, place, scorer, places[-1])
                asked = jobs.setdefault((question.job, key), (place, {}))[1]
                asked.setdefault(question, []).append(question.topic(scorer))
    for (job, key), (place, asked) in jobs.items():
        first = next(iter(asked.values()))[0]
        batch = [own for own in scorers if own.batch == first.batch] if first.name else [first]
        cohorts = [place]
        if any(Need.EVERY_COHORT in question.needs for question in asked):
            cohorts = places
        elif not place.is_source and any(Need.SOURCE in question.needs for question in asked):
            cohorts = [places[0], place]
        indices = [
            (question.run.__module__, question.name, sorted(set(map(batch.index, topics))))
            for question, topics in asked.items()
        ]
        follows = not all(own.watches or own.refits_the_source(first, place) for own in asked)
        yield Task(
            job=job,
            key=key,
            place=place,
            cohorts=cohorts,
            batch=batch,
            asked=indices,
            watched=len(watching[place.folder]),
            changes={
                own.folder: watching[own.folder] for own in cohorts if follows and own.is_judged
            },
        )


def ask(store: Store, task: Task, settings: dict[str, Any]) -> None:
    resamples = settings.get("resamples", 0)
    cohorts = [
        store.opened.setdefault(
            (place.folder, resamples, since), Records(store, place, resamples, since)
        )
        for place in task.cohorts
        for since in [_since(store, task.changes.get(place.folder, []))]
    ]
    own, ledger = cohorts[task.cohorts.index(task.place)], Ledger()
    for scorer in task.batch:
        subject = Subject(own, scorer, task.batch, cohorts, task.watched)
        for question in (asked for asked, scorers in task.questions() if scorer in scorers):
            typed = {
                name: TypeAdapter(kind).validate_python(settings[name])
                for name, kind in question.settings.items()
            }
            of = subject
            if own.since and question.refits_the_source(scorer, task.place):
                of = Subject(own.all_along, scorer, task.batch, [own.all_along])
            question.run(ledger.under(**scorer.keys), of, **typed)
    store.save(task.answer, ledger.table())
    store.save(task.kept, ledger.kept)


def _since(store: Store, kept: list[tuple[str, str]]) -> date | None:
    """A cohort's models are all judged from the same day, so that they can be compared."""
    days = (store.load(file).get(name) for file, name in kept)
    return max((day.item() for day in days if day is not None), default=None)
