"""The config, and what follows from it. The catalogue adds each question's own settings."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_serializer, field_validator, model_validator

from crossward.config.alerts import Alerts, Remedies, Ringing, Utility
from crossward.config.base import Names, Section, nearest
from crossward.config.boundaries import STUDIES, Boundary, Cohort, Study
from crossward.config.channels import Channel, dictionary
from crossward.config.families import RULES, Family, Saved, built_in
from crossward.config.inputs import Columns, Outcome, Site
from crossward.config.limits import Limits
from crossward.config.models import CLOCK, Model


class Config(Section):
    """An audit."""

    name: str = Field(pattern=r"^\w[\w. -]{0,79}$")
    """Results go to `results/<name>/`."""
    data: str | None = None
    """The folder that sites' paths start from; by default, the config file's."""
    seed: int = Field(0, ge=0)
    """Sets the splits, the fits and the resamples."""
    resamples: int = Field(1000, ge=20, le=20_000)
    """Bootstrap resamples of admissions, for every interval."""
    thorough: bool = False
    """Add repeated splits, each family's ablation, filling from the future and learning curves."""
    outcome: Outcome = Outcome()
    """The event that the models warn of."""
    sites: dict[str, Site] = Field(min_length=1)
    """Each source of admissions, by name."""
    columns: Columns = Columns()
    """The column names that sites share."""
    channels: dict[str, Channel] = Field(default_factory=dict)
    """Measurements of your own, or changes to built-in ones."""
    families: dict[str, Family] = Field(default_factory=dict)
    """Feature families of your own, beside the built-in ones."""
    models: dict[str, Model] = Field(default_factory=dict)
    """The models to audit, by name. The clock is always added as a baseline."""
    boundaries: dict[str, Boundary] = Field(default_factory=dict)
    """The moves to audit, by name. With none, each site is audited alone."""
    utility: Utility = Field({}, validate_default=True)  # type: ignore[assignment]
    """What alerts are worth."""
    alerts: Alerts = Field({}, validate_default=True)  # type: ignore[assignment]
    """The alert rule of all models, and what counts as in time."""
    remedies: Remedies = Remedies()
    """The local sample and the alert budget."""
    limits: Limits = Limits()
    """What the verdict is judged against."""
    replicate: Names = Field(default_factory=list)
    """Published studies to set the results beside: `provenance`, `alerts`."""
    replay: bool | None = None
    """Write `private/replay.html`; by default, only if every site is public or simulated."""

    @field_validator("utility", "alerts", mode="before")
    @classmethod
    def _times_follow_the_horizon(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict) or "outcome" not in info.data:
            return given
        horizon = info.data["outcome"].horizon
        if info.field_name == "alerts":
            return {"window": 2 * horizon} | given
        return Utility.following(horizon, given)

    @field_serializer("models", "families", mode="wrap", when_used="json")
    def _without_folders(self, given: Any, serialise: Any):  # type: ignore[no-untyped-def]
        """The config is shared in run.json, and a folder's name may be a person's."""
        dumped = serialise(given)
        for own in dumped.values():
            features = own["features"] if isinstance(own.get("features"), list) else []
            for part, key in (
                (own, "estimator"),
                (own, "path"),
                *((f, "function") for f in features),
            ):
                if part.get(key):
                    part[key] = PurePath(part[key]).name
        return dumped

    def ringing(self, name: str) -> Ringing:
        """A model's own keys over those of all models. Shared tiers are not for the baselines."""
        model = self.all_models[name]
        shared = self.alerts.model_dump(include=set(Ringing.model_fields))
        shared |= {"tiers": {}} if model.is_baseline else {}
        own = model.alerts.model_dump(exclude_none=True)
        return Ringing(**shared | own | ({"tiers": model.tiers} if model.tiers else {}))

    @cached_property
    def all_channels(self) -> dict[str, Channel]:
        """The channels that any site holds."""
        built = dictionary()
        own = {
            name: built.get(name, channel).model_copy(
                update={key: getattr(channel, key) for key in channel.model_fields_set}
            )
            for name, channel in self.channels.items()
        }
        sites = self.sites.values()
        held = [
            name for site in sites for name in (built if site.channels is None else site.channels)
        ]
        known = built | own
        return {name: known.get(name, Channel()) for name in [*known, *held] if name in held}

    @cached_property
    def all_families(self) -> dict[str, Family]:
        saved = {
            scores_of(name): Saved(
                path=own.path, digest=own.origin.digest, channels=own.origin.channels
            )
            for name, own in self.models.items()
            if own.path and own.origin
        }
        return built_in(self.all_channels) | RULES | self.families | saved

    @cached_property
    def all_models(self) -> dict[str, Model]:
        clock = Model(kind="rule", rule="clock", label="The clock alone")
        return self.models | {CLOCK: self.models.get(CLOCK, clock)}

    @cached_property
    def all_boundaries(self) -> dict[str, Boundary]:
        moves = (own.moves(name) for name, own in self.boundaries.items())
        return {name: own for each in moves for name, own in each.items()} or {
            name: Boundary(source=Cohort(site=[name])) for name in self.sites
        }

    @cached_property
    def pools(self) -> dict[str, list[tuple[str, str]]]:
        """The boundaries whose targets are pooled, with each target's own boundary and name."""
        return {name: pool for name, own in self.boundaries.items() if (pool := own.pool(name))}

    @property
    def used_sites(self) -> list[str]:
        used = {site for boundary in self.all_boundaries.values() for site in boundary.sites}
        return [name for name in self.sites if name in used]

    @property
    def local_admissions(self) -> int:
        """For fits that must not depend on the rest of `remedies`."""
        return self.remedies.local_admissions

    def is_open(self, site: str) -> bool:
        """Whether a site's small counts and rows may be shown."""
        return self.sites[site].public or self.sites[site].simulate is not None

    def leaves(self, name: str, within: tuple[str, ...] = ()) -> dict[str, Family]:
        """The families with features of their own that a family comes down to."""
        if name in within:
            raise ValueError(f"families.{name}: it is part of itself")
        family = self.all_families[name]
        parts = [self.leaves(part, (*within, name)) for part in family.of] or [{name: family}]
        return {leaf: family for part in parts for leaf, family in part.items()}

    def study(self, boundary: str) -> Study:
        return STUDIES[self.all_boundaries[boundary].study]

    def models_of(self, boundary: str) -> dict[str, Model]:
        """The config's models that a boundary audits, with the clock."""
        names = [*(self.all_boundaries[boundary].models or self.models), CLOCK]
        return {name: self.all_models[name] for name in names if self.study(boundary).audits_models}

    def families_of(self, boundary: str) -> list[str]:
        """The families that a boundary fits alone."""
        if not self.study(boundary).on_each_family:
            return []
        named = self.all_boundaries[boundary].families
        return named or list(self.families or built_in(self.all_channels))

    @model_validator(mode="after")
    def _names_refer_to_something(self, info: ValidationInfo) -> Self:
        if info.context == {"references": False}:  # the sites do not have the shared columns yet
            return self
        treated = any(site.columns.treated for site in self.sites.values())
        if self.limits.min_warned_before_treatment is not None and not treated:
            raise ValueError(
                "limits.min_warned_before_treatment: map `columns.treated`, or remove it"
            )
        _known("replicate", "study", self.replicate, STUDIES)
        if CLOCK in self.models and self.models[CLOCK].rule != "clock":
            raise ValueError(f"models.{CLOCK}: that name is the built-in baseline's; use another")
        for name, family in self.families.items():
            if name == "operational" or name.startswith("without_"):
                raise ValueError(f"families.{name}: the ablations have that name; use another")
            _known(f"families.{name}.of", "family", family.of, self.all_families)
            named = [channel for feature in family.features for channel in feature.channels]
            _known(f"families.{name}", "channel", named, self.all_channels)
        for name in self.families:
            self.leaves(name)
        for name, model in self.models.items():
            _known(f"models.{name}.features", "family", [model.features], self.all_families)
            reads = RULES[model.rule].reads if model.rule in RULES else []
            if reads and not set(reads) & set(self.all_channels):
                raise ValueError(f"models.{name}: map at least one of {', '.join(reads)}")
        for name, boundary in self.boundaries.items():
            _known(f"boundaries.{name}.leave_one_out", "site", boundary.leave_one_out, self.sites)
            if taken := (boundary.moves(name).keys() - {name}) & self.boundaries.keys():
                raise ValueError(f"boundaries.{min(taken)}: {name!r} needs that name; use another")
        for name, boundary in self.all_boundaries.items():
            where, cohorts, study = f"boundaries.{name}", boundary.cohorts, self.study(name)
            _known(where, "site", boundary.sites, self.sites)
            _known(f"{where}.models", "model", boundary.models, self.all_models)
            _known(f"{where}.families", "family", boundary.families, self.all_families)
            if len({cohort.name for cohort in cohorts}) < len(cohorts):
                raise ValueError(f"{where}: two cohorts have one name; give each a `name`")
            if any(len(set(cohort.site)) < len(cohort.site) for cohort in cohorts):
                raise ValueError(f"{where}: a cohort names one site twice; name it once")
            if study.audits_models and not self.models:
                raise ValueError("there is nothing to audit; add `models`")
            if boundary.families if study.audits_models else boundary.models:
                raise ValueError(f"{where}: `models` is for alerts, `families` for provenance")
        return self


def scores_of(model: str) -> str:
    """The name of the family that holds a saved model's scores."""
    return f"scores of {model}"


def _known(where: str, what: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{where}: unknown {what} {name!r}; {nearest(name, list(known))}")
