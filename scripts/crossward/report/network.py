"""One model at many sites, in words, tables and plots. A run and `crossward pool` share it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from crossward import wording
from crossward.compare import pooling
from crossward.compare.pooling import AVERAGE, NEXT_SITE
from crossward.compare.readings import Figure as Pooled
from crossward.config.limits import Limits
from crossward.estimates import Estimates, Value
from crossward.ledger import Status
from crossward.report import terms
from crossward.report.blocks import Figure, Row, Table
from crossward.report.forest import forest
from crossward.report.lookup import Move, place
from crossward.wording import Cell, bare, cell, listed

REFERENCES = {"auroc": 0.5, "utility": 0, "observed_expected": 1, "calibration_slope": 1}
TILES = {"auroc": ".2f", "utility": ".2f", "sensitivity": ".0%", "alerts_per_100_days": ",.0f"}
SURE = 0.95
FEW_SITES = 10  # with fewer, the range for the next site is itself unsure: see docs/sites.md


@dataclass(frozen=True)
class Network:
    label: str
    sites: dict[str, Estimates]
    pooled: Estimates
    limits: Limits
    moves: list[Move] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return f"{self.label}, at {len(self.sites)} sites"

    @property
    def figures(self) -> list[Pooled]:
        return [own for own in pooling.figures(self.limits) if self.pooled.where(metric=own.name)]

    @property
    def chance(self) -> Value:
        limited = any(self.limits.each())
        return self.next_site("chance_of_meeting_all" if limited else "chance_of_beating_silence")

    @property
    def headline(self) -> str:
        aim = "meets the limits" if any(self.limits.each()) else "gains from its alerts"
        if self.chance.estimate is None:
            return f"Not known whether a new site {aim}"
        return f"Chance that a new site {aim}: {_chance(self.chance)}"

    @property
    def tone(self) -> str:
        if (least := self.chance.estimate) is None:
            return "none"
        return "plain" if least >= SURE else "bad" if (self.chance.high or least) < 0.5 else "warn"

    @property
    def tiles(self) -> Iterator[tuple[str, Cell, Cell]]:
        for name, form in TILES.items():
            yield heading(name), bare(self.average(name), form), cell(self.next_site(name), form)

    @property
    def answers(self) -> dict[str, str]:
        chances = [
            f"{terms.limit(bound, limit)}: chance "
            f"{_chance(self.next_site(f'chance_of_meeting:{bound.metric}'))}."
            for _, bound, limit in self.limits.each()
        ]
        useful = (
            f"Better than no alerts: chance {_chance(self.next_site('chance_of_beating_silence'))}."
        )
        few = f"With under {FEW_SITES} sites, the ranges and chances are rough."
        found = {
            "Limits": "\n".join([*chances, useful])
            if chances
            else "No limits were set, so this says only whether alerts do more good than harm.",
            "Left out": self._left_out(),
            "Bear in mind": " ".join(
                [
                    "A new site is taken to be like these. Even then, about one in ten falls "
                    "outside a range for the next site.",
                    *[few] * (len(self.sites) < FEW_SITES),
                    *self.cautions,
                ]
            ),
        }
        return {question: answer for question, answer in found.items() if answer}

    def average(self, metric: str) -> Value:
        return self.pooled.one(metric, cohort=AVERAGE)

    def next_site(self, metric: str) -> Value:
        return self.pooled.one(metric, cohort=NEXT_SITE)

    def _left_out(self) -> str:
        """Each site that a pooled figure lacks, under the reason."""
        lacking: dict[tuple[bool, tuple[str, ...]], list[str]] = {}
        for site, rows in self.sites.items():
            for hidden in (True, False):
                names = tuple(
                    wording.in_sentence(heading(own.name))
                    for own in self.figures
                    if own.at(rows).estimate is None and _is_withheld(own.at(rows)) == hidden
                )
                if names:
                    lacking.setdefault((hidden, names), []).append(place(site))
        said = [
            f"{'Withheld' if hidden else 'Not available'} at {listed(sites)}: "
            f"{'every figure' if len(names) == len(self.figures) else listed(names)}."
            for (hidden, names), sites in lacking.items()
        ]
        return " ".join([*said, "Those sites may do worse than the rest."]) if said else ""


def heading(metric: str) -> str:
    return "Calibration slope" if metric == "calibration_slope" else wording.heading(metric)


def blocks(networks: list[Network], rule: str) -> Iterator[Table | Figure]:
    moves = [move for own in networks for move in own.moves]
    yield Table(
        "pooled",
        "The average, and what to expect at the next site",
        "By random effects, with 95% ranges. The average’s range is for the typical site. The "
        "next site’s is for the true figure of one new site like these; a small sample there "
        "will scatter more. The spread that is not chance is I².",
        rule,
        moves,
        [row for own in networks for row in _summary(own)],
        groups=1,
    )
    for index, own in enumerate(networks, 1):
        limits = {bound.metric: limit for _, bound, limit in own.limits.each()}
        yield Figure(
            f"forest_{index}" if index > 1 else "forest",
            f"Site by site: {own.label}",
            "Bars are 95% intervals, and the thick one is the range to expect at the next site; "
            "an arrow means that it goes on. A hollow mark has too few cases to be read alone, "
            "but counts in the average. A dashed line is your limit, or else chance, no alerts "
            "or perfect calibration.",
            own.moves,
            [
                forest(
                    heading(figure.name),
                    {place(site): figure.at(rows) for site, rows in own.sites.items()},
                    own.average(figure.name),
                    own.next_site(figure.name),
                    limits.get(figure.name, REFERENCES.get(figure.name)),
                )
                for figure in own.figures
            ],
        )
    yield Table(
        "pooled_sites",
        "The sites behind the average",
        "Each site’s own figures, at the frozen threshold.",
        rule,
        moves,
        [
            {"Model": own.subject, "Site": place(site)}
            | {"Cases": wording.events(own.figures[0].at(rows))}
            | {heading(figure.name): cell(figure.at(rows)) for figure in own.figures}
            for own in networks
            for site, rows in own.sites.items()
        ],
        groups=1,
        folded=True,
    )


def _summary(network: Network) -> Iterator[Row]:
    for name in (figure.name for figure in network.figures):
        average, ahead = network.average(name), cell(network.next_site(name))
        yield {
            "Model": network.subject,
            "Figure": heading(name),
            "Sites": cell(network.average(f"sites:{name}")),
            "Average": cell(average),
            "Next site": ahead,
            heading("heterogeneity"): cell(network.average(f"heterogeneity:{name}")),
            "Note": wording.capital(average.note or ""),
        }


def _chance(value: Value) -> str:
    """Never as a certainty."""
    if value.estimate is None:
        return wording.WITHHELD if value.status == Status.WITHHELD else "not known"
    least, most = (
        min(max(round(100 * end), 0), 100) for end in (value.estimate, value.high or value.estimate)
    )
    if least == most and least in (0, 100):
        return "over 99%" if least else "under 1%"
    least, most = min(least, 99), min(most, 99)
    return f"{least}%" if least == most else f"{least}% to {most}%"


def _is_withheld(value: Value) -> bool:
    """A figure with too little data for an interval keeps its estimate, unless it is withheld."""
    scant = value.status == Status.TOO_LITTLE and (value.events or 0) >= wording.LEAST
    few = (Status.FEW_ADMISSIONS, Status.FEW_EVENTS, Status.AT_LEAST, Status.AT_MOST)
    return scant or value.status in (*wording.HIDDEN, *few)
