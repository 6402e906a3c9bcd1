"""A plan as the rules see it: from wildcards back to what they name, and on to their inputs."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from crossward import store
from crossward.asking.tasks import Task
from crossward.cohorts.places import Place
from crossward.compare.gather import Comparison
from crossward.errors import InputError
from crossward.jobs import folder, machine
from crossward.jobs.rules import Wildcards
from crossward.load import checked, merged
from crossward.plan import Plan
from crossward.policies import Remedied
from crossward.replay.cases import Shown
from crossward.scorers import Scorer
from crossward.store import slug


def planned(files: Sequence[str | Path], overrides: Mapping[str, Any], *, acts: bool) -> "Run":
    """An invalid config ends the run before any job starts. `acts` is false in a dry run."""
    try:
        machine.refuse_unfit()
        raw = merged(files, overrides)
        if acts:
            folder.withdraw_if_no_longer_public(raw.keys)
        run = Run(checked(raw))
        machine.refuse_braces(file for site in run.config.sites.values() for file in site.files())
        if acts and any(own.learner for scorers in run.scorers.values() for own in scorers):
            machine.refuse_broken_trees()
        return run
    except InputError as error:
        sys.exit(str(error))


class Run(Plan):
    @cached_property
    def results(self) -> str:
        return f"results/{self.config.name}"

    @cached_property
    def private(self) -> str:
        return f"{self.results}/private"

    def stored(self, *paths: Iterable[str]) -> list[str]:
        """A job's inputs, from their paths in the store."""
        each = dict.fromkeys(path for own in paths for path in own)
        return [*(f"{self.private}/{path}" for path in each), folder.witness(self.results)]

    def tables(self) -> set[str]:
        """Every stored file that a later job reads."""
        read: list[Task | Comparison | Remedied] = [*self.tasks, *self.comparisons, *self.remedied]
        paths = {path for own in read for path in own.inputs()} | {store.ESTIMATES}
        for table in ("flow", "channels"):
            paths |= {*store.of_sites(table, self.config.used_sites)}
        for place, scorers in self.by_folder.values():
            families = {name for own in scorers for name, _ in own.families}
            sites = place.cohort.site
            paths |= {
                store.FEATURES.format(site=slug(s), family=slug(f)) for s in sites for f in families
            }
        return paths

    def site(self, wildcards: Wildcards) -> str:
        return next(name for name in self.config.sites if slug(name) == wildcards.site)

    def family(self, wildcards: Wildcards) -> str:
        return next(name for name in self.config.all_families if slug(name) == wildcards.family)

    def place(self, wildcards: Wildcards) -> Place:
        return self.by_folder[wildcards.place][0]

    def scorer(self, wildcards: Wildcards) -> Scorer:
        return next(
            own for own in self.by_folder[wildcards.place][1] if own.key == wildcards.scorer
        )

    def batch(self, wildcards: Wildcards) -> list[Scorer]:
        return [own for own in self.by_folder[wildcards.place][1] if own.batch == wildcards.batch]

    def with_rules(self, wildcards: Wildcards) -> list[Scorer]:
        return [own for own in self.batch(wildcards) if own.has_rule]

    @cached_property
    def jobs(self) -> dict[str, dict[str, Task]]:
        """The tasks of each job, by their key."""
        found: dict[str, dict[str, Task]] = {}
        for task in self.tasks:
            found.setdefault(task.job, {})[task.key] = task
        return found

    @cached_property
    def remedied(self) -> list[Remedied]:
        return [
            Remedied.of(name, place, scorer, self.scorers[name], self.config)
            for name, scorer in self.audited
            for place in self.places[name]
            if place.is_judged
        ]

    @cached_property
    def replayed(self) -> list[Shown]:
        """The first audited model of each boundary, if the config allows a replay."""
        config, first = self.config, dict(reversed(self.audited))
        allowed = all(map(config.is_open, config.used_sites))
        return [
            Shown(boundary=own.boundary, place=own.place, scorer=own.scorer)
            for own in self.remedied
            if own.scorer == first[own.boundary]
            and (allowed if config.replay is None else config.replay)
        ]
