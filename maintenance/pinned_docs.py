"""The parts of the docs that a run writes: marked blocks, and the figures that they link.

    <!-- pinned: table table2 -->        the real run's tables/table2.md
    <!-- pinned: findings -->            its findings, in a few lines
    <!-- pinned demo: table table2 -->   the same from another run

Each block ends at `<!-- end -->`. Markers count only at the start of a line.
"""

import json
import re
from pathlib import Path

import polars as pl

from crossward.errors import InputError
from pinned_findings import findings

REAL = "physionet2019"  # the run that a block or a figure comes from, unless it names another
RUNS = (REAL, "demo")
OPENING = re.compile(r"^<!-- *pinned\b.*", re.M)
BLOCK = re.compile(
    rf"(?P<opening>^<!-- pinned(?: (?P<run>{'|'.join(RUNS)}))?: (?P<what>[^\n]+?) -->\n)"
    r"(?:(?!<!-- *pinned\b).*\n)*?(?=<!-- end -->)",
    re.M,
)
LINK = re.compile(r"""(?:\]\(|src=["'])(?:\./)?(?:docs/)?figures/(?:(\w+)/)?([\w-]+\.svg)""")
NUMBER = re.compile(r"([-+−]?\d+(?:,\d{3})*(?:\.\d+%?|%))")  # whole numbers count as words
SVG_TEXT = re.compile(r">([^<]+)<")
# Points, lines and bars. The frames round them have a class, and a size that depends on fonts.
SVG_MARK = re.compile(r"<(?:path|line) (?![^>]*class=)[^>]*>")
SVG_PLACE = re.compile(r' (?:d|transform|[xy][12])="([^"]*)"')
PIXELS = 2  # by which a mark may move


def wanted(name: str, results: Path, estimates: pl.DataFrame, root: Path) -> dict[Path, str]:
    """Each file that this run has a part in, as it should read."""
    files = {}
    for page in [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]:
        text = files[page] = _filled(page, name, results, estimates)
        for folder, file in LINK.findall(text):
            figure, copy = results / "figures" / file, root / "docs" / "figures" / folder / file
            if (folder or REAL) != name:
                continue
            if figure.is_file():
                files[copy] = figure.read_text("utf-8")
            elif not copy.is_file():  # the docs also have figures that no run makes
                raise InputError(f"{page} links {file}, which is not in {figure.parent}.")
    return files


def stale(files: dict[Path, str], root: Path) -> list[str]:
    """One line for each file that differs from how it should read by more than rounding."""
    lines = []
    for file, text in files.items():
        if not file.is_file():
            lines.append(f"missing: {file.relative_to(root)}")
            continue
        has, needs = (_lines(own, file.suffix) for own in (file.read_text("utf-8"), text))
        pairs = zip([*has, "(the end)"], [*needs, "(the end)"], strict=False)
        if first := next((pair for pair in pairs if not alike(*pair)), None):
            lines.append(f"stale: {file.relative_to(root)}: {first[0]!r} should be {first[1]!r}")
        elif file.suffix == ".svg" and _marks_moved(file.read_text("utf-8"), text):
            lines.append(f"stale: {file.relative_to(root)}: its marks have moved")
    return lines


def alike(first: str, second: str) -> bool:
    """Whether the words are the same, and decimals and percentages within one last digit."""
    parts = NUMBER.split(first), NUMBER.split(second)
    if parts[0][::2] != parts[1][::2]:
        return False
    for pair in zip(parts[0][1::2], parts[1][1::2], strict=True):
        one, other = (float(text.rstrip("%").replace(",", "").replace("−", "-")) for text in pair)
        digits = max(len(text.rstrip("%").partition(".")[2]) for text in pair)
        if abs(one - other) > 1.5 * 10.0**-digits:
            return False
    return True


def _lines(text: str, suffix: str) -> list[str]:
    if suffix == ".svg":
        return SVG_TEXT.findall(text)
    return [re.sub(r"([ -])\1+", r"\1", line) for line in text.splitlines()]  # a table's padding


def _marks_moved(first: str, second: str) -> bool:
    def places(svg: str) -> list[float]:
        geometry = " ".join(SVG_PLACE.findall(" ".join(SVG_MARK.findall(svg))))
        return [float(own) for own in re.findall(r"-?\d+(?:\.\d+)?(?:e-?\d+)?", geometry)]

    one, other = places(first), places(second)
    pairs = zip(one, other, strict=False)
    return len(one) != len(other) or any(abs(a - b) > PIXELS for a, b in pairs)


def _filled(page: Path, name: str, results: Path, estimates: pl.DataFrame) -> str:
    text = page.read_text("utf-8")
    for opening in OPENING.finditer(text):
        if not BLOCK.match(text, opening.start()):
            raise InputError(
                f"{page}: {opening[0]} must read like <!-- pinned: table NAME --> or "
                "<!-- pinned demo: table NAME -->, and have an <!-- end --> line after it."
            )

    def fill(block: re.Match[str]) -> str:
        if (block["run"] or REAL) != name:
            return block[0]
        match block["what"].split():
            case ["table", table] if (file := results / "tables" / f"{table}.md").is_file():
                content = file.read_text("utf-8")
            case ["table", table]:
                raise InputError(f"{page} pins {table}.md, which is not in {results / 'tables'}.")
            case ["findings"] if name == REAL:
                content = findings(estimates, json.loads((results / "verdicts.json").read_bytes()))
            case _:
                raise InputError(
                    f"{page}: cannot pin {block['what']!r}. Use `table NAME`, "
                    f"or `findings` of {REAL}."
                )
        return f"{block['opening']}\n{content.strip()}\n\n"

    return BLOCK.sub(fill, text)
