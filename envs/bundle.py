"""Carries the workflow inside a wheel. An editable install runs the checkout's own instead."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WORKFLOW = (
    "Snakefile",
    "workflow/rules/*.smk",
    "scripts/*.py",
    "config/**/*.yaml",
    "envs/crossward.yaml",
    "profiles/*/config.yaml",
    "resources/*.yaml",
)


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for pattern in WORKFLOW if version != "editable" else ():
            for file in Path(self.root).glob(pattern):
                inside = file.relative_to(self.root)
                build_data["force_include"][str(file)] = f"crossward/bundle/{inside}"
