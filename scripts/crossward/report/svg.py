"""Charts as SVG: a panel for the page, and a figure's panels as one titled file."""

import re
from html import escape

import vl_convert

from crossward.report.charts import FONT, INK, MUTED, Spec

ACROSS, GAP, HEADER = 2, 20, 56
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def render(panel: Spec) -> str:
    return NOT_XML.sub(" ", vl_convert.vegalite_to_svg(panel, allowed_base_urls=[]))


def sheet(title: str, subtitle: str, panels: list[str]) -> str:
    sizes = [_size(panel) for panel in panels]
    column = max(width for width, _ in sizes) + GAP
    placed, top = [], float(HEADER)
    for start in range(0, len(panels), ACROSS):
        for index, panel in enumerate(panels[start : start + ACROSS]):
            placed.append(f'<g transform="translate({GAP / 2 + index * column},{top})">{panel}</g>')
        top += max(height for _, height in sizes[start : start + ACROSS]) + GAP
    width = max(column * min(len(panels), ACROSS), 8.5 * len(title), 6.2 * len(subtitle) + GAP)
    title, subtitle = (escape(NOT_XML.sub(" ", text)) for text in (title, subtitle))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{top:g}" '
        f'viewBox="0 0 {width:g} {top:g}" font-family="{FONT}" role="img"><title>{title}</title>'
        '<rect width="100%" height="100%" fill="white"/>'
        f'<text x="15" y="24" font-size="15" font-weight="bold" fill="{INK}">{title}</text>'
        f'<text x="15" y="42" font-size="11.5" fill="{MUTED}">{subtitle}</text>'
        f"{''.join(placed)}</svg>\n"
    )


def _size(panel: str) -> tuple[float, float]:
    width, height = panel.partition('viewBox="0 0 ')[2].partition('"')[0].split()
    return float(width), float(height)
