"""The report's page, and the files of its tables and figures."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crossward.report import summary, svg
from crossward.report.blocks import Figure, Table
from crossward.report.lookup import Move, Study
from crossward.report.overview import overview
from crossward.report.sections import (
    calibration,
    card,
    data,
    diagnosis,
    methods,
    published,
    subgroups,
    transport,
    utility,
)
from crossward.report.terms import AFTER_ONSET

ASSETS = Path(__file__).parent / "assets"
SECTIONS = (transport, utility, diagnosis, calibration, subgroups, data, published, card, methods)


def compose(study: Study) -> tuple[str, dict[str, str]]:
    """The page, and each other file by its path in the results folder."""
    sections = [found for module in SECTIONS if (found := module.build(study)).blocks]
    verdicts, files, panels = overview(study), {}, {}
    for block in (verdicts, *(block for section in sections for block in section.blocks)):
        if isinstance(block, Table) and block:
            files[f"tables/{block.name}.csv"] = block.csv(_constants(study, block.moves))
            files[f"tables/{block.name}.md"] = block.markdown(_stamp(study, block.moves))
        elif isinstance(block, Figure):
            panels[block.name] = [svg.render(panel) for panel in block.panels if panel]
            files[f"figures/{block.name}.svg"] = svg.sheet(
                block.title, _stamp(study, block.moves), panels[block.name]
            )

    pages = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template("report.html").render(
        study=study,
        simulated=study.is_simulated(study.moves),
        memos=summary.memos(study),
        overview=verdicts,
        findings=transport.findings(study),
        private=not all(map(study.config.is_open, study.config.used_sites)),
        sections=sections,
        panels=panels,
        kind=lambda block: type(block).__name__,
        stamp=lambda block: _stamp(study, block.moves),
        download=lambda table: b64encode(files[f"tables/{table.name}.csv"].encode()).decode(),
    )
    return page, files


def _stamp(study: Study, moves: list[Move]) -> str:
    """What must travel with every table and figure."""
    simulated = "From simulated data. " if study.is_simulated(moves) else ""
    return f"{simulated}Hours from onset on are {_after_onset(study, moves, AFTER_ONSET)}."


def _constants(study: Study, moves: list[Move]) -> dict[str, str]:
    simulated = {"Data": "simulated"} if study.is_simulated(moves) else {}
    return {
        "After onset": _after_onset(study, moves, {key: key for key in AFTER_ONSET})
    } | simulated


def _after_onset(study: Study, moves: list[Move], words: dict[str, str]) -> str:
    choices: dict[str, dict[str, None]] = {}
    for move in moves:
        choices.setdefault(words[study.after_onset(move)], {})[move.name] = None
    if len(choices) == 1:
        return next(iter(choices))
    return "; ".join(f"{choice} ({', '.join(names)})" for choice, names in choices.items())
