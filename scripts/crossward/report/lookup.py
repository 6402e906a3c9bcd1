"""The shared results by boundary and model, with the names that readers know things by."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from crossward.config.alerts import Ringing
from crossward.config.models import Model
from crossward.config.study import Config
from crossward.disclosure.shareable import Shareable
from crossward.estimates import Estimates, Value
from crossward.ledger import Row
from crossward.schemas import UNRECORDED

RULES = {"sirs": "SIRS", "qsofa": "qSOFA", "news": "NEWS"}


@dataclass(frozen=True)
class Move:
    """A boundary, with its rows."""

    name: str
    title: str
    cohorts: list[str]
    rows: Estimates

    @property
    def source(self) -> str:
        return self.cohorts[0]

    @property
    def targets(self) -> list[str]:
        return self.cohorts[1:]

    def label(self, cohort: str) -> str:
        return place(cohort) + (" (home)" if cohort == self.source and self.targets else "")


@dataclass(frozen=True)
class Audit:
    """A model at a boundary, with its rows."""

    move: Move
    name: str
    label: str
    model: Model
    ringing: Ringing
    rows: Estimates

    @property
    def title(self) -> str:
        return f"{self.label} · {self.move.title}"

    def at(self, cohort: str, analysis: str = "performance", **keys: Any) -> Estimates:
        return self.rows.where(analysis=analysis, cohort=cohort, **keys)

    def coverage(self, cohort: str) -> Estimates:
        """Of the whole model; its ablations have such rows too."""
        features = self.model.features if self.model.fitted else None
        return self.at(cohort, "coverage", features=features)

    @property
    def threshold(self) -> Value:
        return self.at(self.move.source, policy="frozen").one("threshold")


class Results:
    """The shareable results, arranged by boundary and model."""

    def __init__(self, shared: Shareable) -> None:
        self.shared, self.config = shared, shared.config
        self.outcome = shared.config.outcome.name
        rows = Estimates(shared.estimates.to_dicts())
        self.moves = [
            Move(name, title, cohorts, rows.where(boundary=name))
            for name, title, cohorts in _titled(self.config)
        ]
        self.with_models = [move for move in self.moves if self.config.models_of(move.name)]
        self.with_families = [move for move in self.moves if self.config.families_of(move.name)]

    def models(self, move: Move) -> list[Audit]:
        """With the baselines and the clock."""
        return [
            Audit(
                move,
                name,
                self.model_label(name),
                model,
                self.config.ringing(name),
                move.rows.where(model=name),
            )
            for name, model in self.config.models_of(move.name).items()
        ]

    @cached_property
    def audits(self) -> list[Audit]:
        """The models in question. Baselines stand in only where a boundary has no other."""
        found = []
        for move in self.with_models:
            judged = [audit for audit in self.models(move) if self.verdicts(audit)]
            found += [audit for audit in judged if not audit.model.is_baseline] or judged
        return found

    def verdicts(self, audit: Audit) -> list[Row]:
        own = audit.move.name, audit.name
        return [v for v in self.shared.verdicts if (v["boundary"], v["model"]) == own]

    def model_label(self, name: str) -> str:
        return self.config.all_models[name].label or RULES.get(name, name)

    def family_label(self, name: str) -> str:
        if name == "operational":
            return "Operational features"
        if name not in self.config.all_families:
            label = self.family_label(name.removeprefix("without_"))
            return f"Without {label[0].lower()}{label[1:]}"
        return self.config.all_families[name].label or name

    def provenance(self, family: str) -> str:
        kinds = {str(leaf.provenance) for leaf in self.config.leaves(family).values()}
        return kinds.pop() if len(kinds) == 1 else "mixed"

    def channel_label(self, name: str) -> str:
        channel = self.config.all_channels.get(name)
        return (channel and channel.label) or ("Age" if name == "age" else name)

    def sites(self, move: Move) -> list[str]:
        return self.config.all_boundaries[move.name].sites

    def is_simulated(self, moves: list[Move]) -> bool:
        return any(self.config.sites[site].simulate for m in moves for site in self.sites(m))

    def after_onset(self, move: Move) -> str:
        return self.config.all_boundaries[move.name].after_onset or self.config.outcome.after_onset


def place(cohort: str) -> str:
    return "Unrecorded unit" if cohort == UNRECORDED else cohort


def _titled(config: Config) -> Iterator[tuple[str, str, list[str]]]:
    """A boundary is called by its cohorts, and by its name too where two would read alike."""
    cohorts = {name: [c.name for c in own.cohorts] for name, own in config.all_boundaries.items()}
    titles = {}
    for name, (source, *targets) in cohorts.items():
        away = ", ".join(map(place, targets)) if len(targets) < 4 else f"{len(targets)} targets"
        titles[name] = f"{place(source)} → {away}" if targets else place(source)
    kinds = [(config.all_boundaries[name].study, title) for name, title in titles.items()]
    for (name, title), kind in zip(titles.items(), kinds, strict=True):
        yield name, title if kinds.count(kind) == 1 else f"{title} ({name})", cohorts[name]
