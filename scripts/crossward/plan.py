"""The work that a config asks for. The workflow and the Python API both follow it."""

from functools import cached_property
from graphlib import TopologicalSorter

from crossward import catalogue
from crossward.asking.question import Question
from crossward.asking.tasks import Task, tasks
from crossward.cohorts.places import Place, places
from crossward.compare.gather import Comparison
from crossward.config.boundaries import IN_DEPTH
from crossward.config.channels import Channel
from crossward.config.study import Config
from crossward.scorers import Depth, Scorer, scorers


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.places = {name: places(config, name) for name in config.all_boundaries}
        self.scorers = {name: list(scorers(config, name)) for name in config.all_boundaries}

    @cached_property
    def tasks(self) -> list[Task]:
        """Each once, however many boundaries share it, and after those that it reads."""
        by_file = {task.kept: task for own in self._tasks.values() for task in own}
        order = TopologicalSorter({file: task.inputs() for file, task in by_file.items()})
        return [by_file[file] for file in order.static_order() if file in by_file]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        pools = {name: pool for pool, own in self.config.pools.items() for name, _ in own}
        return [
            Comparison(
                boundary=name,
                places=self.places[name],
                scorers=self.scorers[name],
                answers=[task.answer for task in own],
                pool=pools.get(name),
                limits=self.config.limits if name in pools else None,
            )
            for name, own in self._tasks.items()
        ]

    @cached_property
    def by_folder(self) -> dict[str, tuple[Place, list[Scorer]]]:
        """Each cohort once, with what is scored there. A source comes before its targets."""
        return {
            place.folder: (place, self.scorers[name])
            for name, own in self.places.items()
            for place in own
        }

    @property
    def audited(self) -> list[tuple[str, Scorer]]:
        """By boundary."""
        each = ((name, scorer) for name, own in self.scorers.items() for scorer in own)
        return [(name, scorer) for name, scorer in each if scorer.depth == Depth.FULL]

    @property
    def provenance(self) -> dict[str, str]:
        families = (family for own in self.scorers.values() for s in own for family in s.families)
        return {name: str(family.provenance) for name, family in families}

    def questions(self, boundary: str) -> list[Question]:
        listed = self.config.study(boundary).questions
        brief = self.config.all_boundaries[boundary].in_depth is False and listed is None
        asked = (own for own in catalogue.QUESTIONS if listed is None or own.name in listed)
        return [own for own in asked if not (brief and own.name in IN_DEPTH)]

    def scorers_at(self, site: str) -> list[Scorer]:
        boundaries = self.config.all_boundaries
        return [
            s for name, own in self.scorers.items() if site in boundaries[name].sites for s in own
        ]

    def score_columns(self, site: str) -> list[str]:
        return sorted({own.column for own in self.scorers_at(site) if own.column})

    def channels_of(self, site: str) -> dict[str, Channel]:
        known, held = self.config.all_channels, self.config.sites[site].channels
        return {name: own for name, own in known.items() if held is None or name in held}

    @cached_property
    def _tasks(self) -> dict[str, list[Task]]:
        return {
            name: list(tasks(self.questions(name), own, self.scorers[name]))
            for name, own in self.places.items()
        }
