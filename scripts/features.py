"""One family's features at one site."""

from importlib import import_module
from typing import Any

from crossward.config.families import Family, Saved
from crossward.features import build
from crossward.jobs.entry import load_trees, run
from crossward.sources.check import refuse_wrong_units
from crossward.store import Folder, of_sites

TABLES = ("hours", "admissions", "channels")


def main(store: Folder, output: Any, site: str, name: str, family: Saved | Family) -> None:
    hours, admissions, channels = (of_sites(own, [site])[0] for own in TABLES)
    refuse_wrong_units(store.load(channels).collect(), family.reads)
    builder = build
    if isinstance(family, Saved):  # by name, so that the models' code counts for no other family
        load_trees()
        builder = import_module("crossward.models.saved")
    tables = store.folder / hours, store.folder / admissions
    build.write(*tables, family, name, output.features, build=builder.build)


if __name__ == "__main__":
    run(main)
