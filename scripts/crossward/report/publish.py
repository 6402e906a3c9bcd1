"""Writes the report. The page comes last, so it vouches for its tables and figures."""

from pathlib import Path

from crossward.disclosure.shareable import Shareable
from crossward.report.lookup import Results
from crossward.report.page import compose
from crossward.storage import write_set, write_text


def publish(shared: Shareable, folder: Path) -> None:
    page, files = compose(Results(shared))
    write_set(folder, "report", files)
    write_text(page, folder / "report.html")
