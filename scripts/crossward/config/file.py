"""A config file as keys and values."""

from pathlib import Path
from typing import Any, ClassVar

import yaml

from crossward.errors import InputError


class _Loader(yaml.SafeLoader):
    """Leaves typing to the schema, so that a unit named `NO` or `007` stays as it was typed."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [entry for entry in entries if entry[0].endswith(("null", "merge"))]
        for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value!r} is set twice", key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read(file: Path) -> dict[str, Any]:
    try:
        # Text pasted from a page or a word processor has non-breaking spaces.
        raw = yaml.load(file.read_bytes().replace("\xa0".encode(), b" "), _Loader)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it is not UTF-8 text"
        raise InputError(
            f"{file}{line}: {problem}. A config is YAML, indented by spaces."
        ) from None
    if not isinstance(raw, dict):
        raise InputError(f"{file}: a config is a map of keys, such as `name` and `sites`.")
    return raw
