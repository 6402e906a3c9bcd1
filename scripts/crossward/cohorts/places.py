"""A cohort in its role at a boundary, with all that decides which hours count and their split."""

from pydantic import Field

from crossward.cohorts.overlap import may_share_rows
from crossward.config.base import Section
from crossward.config.boundaries import Cohort
from crossward.config.study import Config
from crossward.store import slug


class Design(Section):
    """It names no target, so that adding one changes nothing at the source."""

    source: Cohort
    folder: str  # the source's
    alone: bool
    seed: int
    test_share: float
    folds: int
    horizon: float
    skip_hours: int
    stored_past_onset: bool
    counts_past_onset: bool
    fits_models: bool


class Place(Section):
    design: Design
    cohort: Cohort
    folder: str
    treated: bool = False  # all its sites say when staff acted
    dated: bool = False  # its sites may have a calendar
    rereads: list[tuple[str, str]] = Field([])  # its site and an earlier one, from the same rows

    @property
    def is_source(self) -> bool:
        return self.folder == self.design.folder

    @property
    def is_judged(self) -> bool:
        """Whether it gets a verdict: each target does, and a source that has none."""
        return self.design.alone or not self.is_source


def places(config: Config, name: str) -> list[Place]:
    """The source, then the targets. Boundaries that differ only in targets share their source."""

    def at_source(other: str) -> object:
        own = config.all_boundaries[other]
        return own.model_dump(exclude={"target"}), own.cohorts[0], bool(own.target)

    boundary = config.all_boundaries[name]
    first = next(other for other in config.all_boundaries if at_source(other) == at_source(name))
    source, *targets = boundary.cohorts
    stored = config.outcome.after_onset == "challenge"
    design = Design(
        source=source,
        folder=f"{slug(first)}/{slug(source.name)}",
        alone=not targets,
        seed=config.seed,
        test_share=boundary.test_share,
        folds=boundary.folds,
        horizon=config.outcome.horizon,
        skip_hours=boundary.skip_hours,
        stored_past_onset=stored,
        counts_past_onset=stored and boundary.after_onset is None,
        fits_models=bool(config.families_of(name))
        or any(model.fitted for model in config.models_of(name).values()),
    )
    folders = [design.folder, *(f"{slug(name)}/{slug(target.name)}" for target in targets)]
    return [
        Place(
            design=design,
            cohort=cohort,
            folder=folder,
            treated=all(config.sites[site].columns.treated for site in cohort.site),
            dated=all(
                own.simulate.start if own.simulate else own.format == "table"
                for own in (config.sites[site] for site in cohort.site)
            ),
            rereads=[
                (site, other)
                for site in cohort.site
                for other in dict.fromkeys([*source.site, *cohort.site])
                if site != other and may_share_rows(config.sites[site], config.sites[other])
            ],
        )
        for cohort, folder in zip(boundary.cohorts, folders, strict=True)
    ]
