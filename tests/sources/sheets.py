"""A file's columns, opened without the rest of a site."""

import polars as pl

from crossward.sources.tabular.cells import Column, text
from crossward.sources.tabular.files import open_sheet
from crossward.sources.tabular.sheet import from_frame


def opened(path, **options):
    return open_sheet(path, ["id", "time", "risk", "onset"], **options)


def column(path, name, **options):
    sheet = opened(path, **options)
    cells = sheet.cells.with_row_index("row", sheet.first_row).collect()
    return Column(cells[str(sheet.header.index(name))].alias(name), cells["row"], sheet)


def words(path, name):
    return text(column(path, name)).to_list()


def holding(values, dtype=None):
    frame = pl.DataFrame(pl.Series("cell", values, dtype))
    return Column(frame["cell"], pl.Series(range(1, len(values) + 1)), from_frame(frame, "a.csv"))
