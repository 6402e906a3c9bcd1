"""Writes the config's schema and reference, the metrics and the rule graph. A test checks them."""

import json
import re
import subprocess
import sys
import tempfile
from typing import Any

from crossward.catalogue import METRICS, FullConfig
from crossward.paths import ROOT

GENERATED = "<!-- Below this line, `python maintenance/reference.py` writes the page. -->\n"


def generated() -> dict[str, str]:
    """The text that each file should have."""
    schema = FullConfig.model_json_schema()
    sections = {"Config": schema} | schema["$defs"]
    for field in schema["properties"].values():  # a question's own section describes itself
        field.setdefault(
            "description", sections.get(field.get("$ref", "").split("/")[-1], {}).get("description")
        )
    return {
        "config/schema.json": json.dumps(schema, indent=1) + "\n",
        "docs/config.md": _with("docs/config.md", "".join(map(_section, sections.items()))),
        "docs/metrics.md": _with("docs/metrics.md", _metrics()),
        "docs/architecture.md": _with("docs/architecture.md", _rule_graph()),
    }


def _with(page: str, text: str) -> str:
    return (ROOT / page).read_text().partition(GENERATED)[0] + GENERATED + text


def _metrics() -> str:
    lines = [
        "\n| Metric | Shown as | What it counts | Paired | At a private site |",
        "|---" * 5 + "|",
    ]
    for own in METRICS:
        name = f"`{own.name}`" + (f" in `{own.only_in}`" if own.only_in else "")
        cells = name, own.label, own.counts, "yes" if own.paired else "", own.shown.value
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def _section(named: tuple[str, dict[str, Any]]) -> str:
    name, section = named
    lines = [
        f"\n### {name}\n",
        f"{section['description']}\n",
        "| Key | Takes | Default | Meaning |",
        "|---|---|---|---|",
    ]
    for key, field in section["properties"].items():
        default = field.get("default")
        shown = (
            "" if default in (None, "") or isinstance(default, dict) else f"`{json.dumps(default)}`"
        )
        shown = "needed" if key in section.get("required", ()) else shown
        lines.append(f"| `{key}` | {_takes(field)} | {shown} | {field['description']} |")
    return "\n".join(lines) + "\n"


def _takes(field: dict[str, Any]) -> str:
    if "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in field:
        return " or ".join(_takes(one) for one in field["anyOf"] if one.get("type") != "null")
    if "enum" in field or "const" in field:
        return ", ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    if "prefixItems" in field:
        return f"[{', '.join(map(_takes, field['prefixItems']))}]"
    for key, container in (("items", "list"), ("additionalProperties", "map")):
        if key in field:
            return f"{container} of {_takes(field[key])}"
    return str(field.get("format") or field["type"]).replace("string", "text")


def _rule_graph() -> str:
    """Of the published studies with `thorough`, which use every rule. Nothing is run."""
    command = [sys.executable, "-m", "snakemake", "-s", f"{ROOT}/Snakefile", "--rulegraph"]
    config = ["--configfile", f"{ROOT}/config/physionet2019.yaml", "--config", "thorough=true"]
    with tempfile.TemporaryDirectory() as folder:
        dot = subprocess.run(
            [*command, *config], cwd=folder, capture_output=True, text=True, check=True
        ).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot) if a != b}

    def after(rule: str) -> set[str]:
        return {far for a, near in edges if a == rule for far in {near} | after(near)}

    # Nearly every rule reads the admissions: an edge that a longer path implies is left out.
    direct = [(a, b) for a, b in edges if not any(b in after(near) for c, near in edges if c == a)]
    return (
        "\n```mermaid\nflowchart TD\n"
        + "".join(f"  {a} --> {b}\n" for a, b in sorted(direct))
        + "```\n"
    )


if __name__ == "__main__":
    for file, text in generated().items():
        (ROOT / file).write_text(text)
