"""The report's page, and the files of its tables and figures."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crossward.report import summary, svg
from crossward.report.blocks import Block, Figure, Table
from crossward.report.contents import SECTIONS
from crossward.report.latex import latex
from crossward.report.lookup import Move, Results
from crossward.report.overview import attention, overview, tally
from crossward.report.sections import pooling, transport
from crossward.report.terms import AFTER_ONSET

ASSETS = Path(__file__).parent / "assets"


def compose(results: Results) -> tuple[str, dict[str, str]]:
    """The page, and each other file by its path in the results folder."""
    shown = [found for module in SECTIONS if (found := module.build(results)).blocks]
    verdicts, memos, networks = overview(results), summary.memos(results), pooling.networks(results)
    urgent = attention(results) if networks else None
    return render(
        "report.html",
        [verdicts, urgent or "", *(block for section in shown for block in section.blocks)],
        stamp=lambda block: _stamp(results, block.moves),
        constants=lambda table: _constants(results, table.moves),
        results=results,
        simulated=results.is_simulated(results.moves),
        memos=memos,
        networks=networks,
        attention=urgent,
        tally=tally(results),
        overview=verdicts,
        findings=transport.findings(results),
        private=not all(map(results.config.is_open, results.config.used_sites)),
        sections=shown,
    )


def render(
    template: str,
    blocks: list[Block],
    *,
    stamp: Callable[[Table | Figure], str],
    constants: Callable[[Table], dict[str, str]],
    **shown: Any,
) -> tuple[str, dict[str, str]]:
    """A page, and the files of its blocks. The other arguments are the template's."""
    files, panels = {}, {}
    for block in blocks:
        if isinstance(block, Table) and block:
            files[f"tables/{block.name}.csv"] = block.csv(constants(block))
            files[f"tables/{block.name}.md"] = block.markdown(stamp(block))
            files[f"tables/{block.name}.tex"] = latex(block, stamp(block))
        elif isinstance(block, Figure):
            panels[block.name] = [svg.render(panel) for panel in block.panels if panel]
            files[f"figures/{block.name}.svg"] = svg.sheet(
                block.title, stamp(block), panels[block.name]
            )

    pages = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template(template).render(
        **shown,
        panels=panels,
        kind=lambda block: type(block).__name__,
        stamp=stamp,
        download=lambda table: b64encode(files[f"tables/{table.name}.csv"].encode()).decode(),
    )
    return page, files


def _stamp(results: Results, moves: list[Move]) -> str:
    """What must travel with every table and figure."""
    simulated = "From simulated data. " if results.is_simulated(moves) else ""
    return f"{simulated}Hours from onset on are {_after_onset(results, moves, AFTER_ONSET)}."


def _constants(results: Results, moves: list[Move]) -> dict[str, str]:
    simulated = {"Data": "simulated"} if results.is_simulated(moves) else {}
    return {
        "After onset": _after_onset(results, moves, {key: key for key in AFTER_ONSET})
    } | simulated


def _after_onset(results: Results, moves: list[Move], words: dict[str, str]) -> str:
    choices: dict[str, dict[str, None]] = {}
    for move in moves:
        choices.setdefault(words[results.after_onset(move)], {})[move.name] = None
    if len(choices) == 1:
        return next(iter(choices))
    return "; ".join(f"{choice} ({', '.join(names)})" for choice, names in choices.items())
