"""The jobs that a config asks for, and the files that each reads."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from crossward.config.channels import Channel
from crossward.config.load import is_download
from crossward.config.study import Config
from crossward.jobs.scorers import WITHOUT_OPERATIONAL, Scorer, scorers

Wildcards = Any
SCORER = "{boundary}/{model}/{features}"


def slug(name: str | None) -> str:
    """A user's name as part of a path: safe in any shell and file system, and still unique."""
    safe = re.sub(r"[^A-Za-z0-9_]+", "_", name or "scores")[:40]
    plain = name is None or (safe == name and name.islower())
    return safe if plain else f"{safe}-{zlib.crc32(str(name).encode()):08x}"


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.results = f"results/{config.name}"
        self.private = f"{self.results}/private"
        self.scorers = {self.key(scorer): scorer for scorer in scorers(config)}
        self.designs = {name: config.design(name) for name in config.all_boundaries}

    # From wildcards back to what they name

    def key(self, scorer: Scorer) -> str:
        return "/".join(map(slug, (scorer.boundary, scorer.name, scorer.features)))

    def scorer(self, wildcards: Wildcards) -> Scorer:
        return self.scorers[SCORER.format(**wildcards)]

    def boundary(self, wildcards: Wildcards) -> str:
        return _named(wildcards.boundary, self.designs)

    def site(self, wildcards: Wildcards) -> str:
        return _named(wildcards.site, self.config.sites)

    def family(self, wildcards: Wildcards) -> str:
        return _named(wildcards.family, self.config.all_families)

    def without_operational(self, scorer: Scorer) -> Scorer | None:
        key = "/".join(map(slug, (scorer.boundary, scorer.name, WITHOUT_OPERATIONAL)))
        return self.scorers.get(key)

    def scorers_at(self, site: str) -> list[Scorer]:
        return [own for own in self.scorers.values() if site in self.designs[own.boundary].sites]

    def score_columns(self, site: str) -> list[str]:
        return sorted({own.model.column for own in self.scorers_at(site) if own.model.column})

    def channels_of(self, site: str) -> dict[str, Channel]:
        known, held = self.config.all_channels, self.config.sites[site].channels
        return {name: own for name, own in known.items() if held is None or name in held}

    # Inputs

    def raw_files(self, wildcards: Wildcards) -> list[str]:
        return self.config.sites[self.site(wildcards)].files()

    def own_files(self, site: str) -> list[Path]:
        return [Path(path) for path in self.config.sites[site].files() if not is_download(path)]

    def admissions(self, wildcards: Wildcards) -> list[str]:
        return self.at_sites("admissions.parquet", self.designs[self.boundary(wildcards)].sites)

    def hours(self, wildcards: Wildcards) -> list[str]:
        return self.at_sites("hours.parquet", self.designs[self.boundary(wildcards)].sites)

    def at_sites(self, file: str, sites: Iterable[str] | None = None) -> list[str]:
        sites = self.config.used_sites if sites is None else sites
        return [f"{self.private}/sites/{slug(site)}/{file}" for site in sites]

    def features(self, wildcards: Wildcards) -> list[str]:
        """Site by site, and within a site family by family."""
        scorer = self.scorer(wildcards)
        return [
            f"{self.private}/sites/{slug(site)}/features/{slug(family)}.parquet"
            for site in self.designs[scorer.boundary].sites
            for family in scorer.families
        ]

    def scores_of(self, scorer: Scorer, stage: str = "scores") -> str:
        origin = "fitted" if scorer.model.fitted else "read"
        return f"{self.private}/{stage}/{origin}/{self.key(scorer)}.parquet"

    def scores(self, wildcards: Wildcards) -> str:
        return self.scores_of(self.scorer(wildcards))

    def repeated_scores(self, wildcards: Wildcards) -> str:
        scorer = self.scorer(wildcards)
        return self.scores_of(scorer, "repeats" if scorer.model.fitted else "scores")

    def bases(self, wildcards: Wildcards) -> list[str]:
        """What remedies start from: the model's scores, then those without its operational part."""
        scorer = self.scorer(wildcards)
        return [self.scores_of(own) for own in (scorer, self.without_operational(scorer)) if own]

    def remedy_fits(self, wildcards: Wildcards) -> dict[str, Any]:
        scorer = self.scorer(wildcards)
        if not scorer.model.fitted:
            return {}
        models = [path.removesuffix(".parquet") + ".json" for path in self.bases(wildcards)]
        if not self.designs[scorer.boundary].cohorts[1:]:
            return {"models": models}
        stem = f"{self.private}/updates/{self.key(scorer)}"
        return {
            "models": models,
            "updated": f"{stem}.parquet",
            "corrections": f"{stem}.json",
            "draws": [f"{self.private}/draws/{self.key(scorer)}.parquet"] * self.config.thorough,
        }

    def estimates(self, _: Wildcards = None) -> list[str]:
        """Every table of estimates that the run gathers."""
        stems = [f"cohorts/{slug(name)}" for name in self.designs]
        for key, scorer in self.scorers.items():
            boundary, crosses = slug(scorer.boundary), self.designs[scorer.boundary].cohorts[1:]
            full, fitted = scorer.depth == "full", scorer.model.fitted
            probed = scorer.features in scorer.families or scorer.depth == "areas"
            wanted = {
                f"discrimination/{key}": True,
                f"thresholds/{key}": scorer.has_threshold,
                f"spread/{key}": scorer.repeats,
                f"probe/{boundary}/{slug(scorer.features)}": crosses and fitted and probed,
                f"balance/{boundary}": full and crosses,
                f"case_mix/{key}": full and crosses,
                f"remedies/{key}": full,
                f"threshold_grid/{key}": full,
                f"leakage/by_hour/{key}": full and fitted,
                f"leakage/from_future/{key}": full and fitted and self.config.thorough,
            }
            stems += [stem for stem, needed in wanted.items() if needed]
        return [f"{self.private}/estimates/{stem}.parquet" for stem in dict.fromkeys(stems)]

    @property
    def replayed(self) -> list[Scorer]:
        """The first audited model of each boundary, if the config allows a replay."""
        config, first = self.config, dict[str, Scorer]()
        if all(map(config.is_open, config.used_sites)) if config.replay is None else config.replay:
            for scorer in self.scorers.values():
                if scorer.depth == "full":
                    first.setdefault(scorer.boundary, scorer)
        return list(first.values())


def _named(part: str, names: Iterable[str]) -> str:
    return next(name for name in names if slug(name) == part)
