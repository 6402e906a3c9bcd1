"""Fingerprints of what Snakemake does not watch: imported code, libraries, files in folders."""

import ast
import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from crossward.paths import PACKAGE, RESOURCES, ROOT

LIBRARIES = {  # by import name; a distribution may go by either name
    "altair": ["altair"],
    "fastexcel": ["fastexcel"],
    "jinja2": ["jinja2"],
    "numpy": ["numpy"],
    "polars": ["polars"],
    "pyarrow": ["pyarrow"],
    "scipy": ["scipy"],
    "sklearn": ["scikit-learn"],
    "vl_convert": ["vl-convert-python"],
    "xgboost": ["xgboost-cpu", "xgboost"],
}
DATA = {  # the other files that a package's modules read
    "report": [(PACKAGE, "report/assets/*")],
    "replay": [(PACKAGE, "replay/replay.*"), (PACKAGE, "report/assets/page.css")],
    "replication": [(RESOURCES, "published.yaml")],
}


def code(script: str, modules: Iterable[str] = ()) -> str:
    """Of a script, these modules, and all that they import. Comments and layout do not count."""
    files, libraries = {}, set()
    queue = [ROOT / "scripts" / f"{script}.py", *filter(None, map(_module_file, modules))]
    while queue:
        file = queue.pop()
        if file not in files:
            files[file], imported = _parsed(file)
            libraries |= {name.partition(".")[0] for name in imported} & LIBRARIES.keys()
            queue += filter(None, map(_module_file, imported))
            for name in imported if "pkgutil" in imported else ():  # it imports a whole package
                queue += (
                    PACKAGE.parent.joinpath(*name.split(".")).glob("*.py") if "." in name else ()
                )
    parts = [*sorted(files.values()), *map(version, sorted(libraries))]
    read = {data for file in files for data in DATA.get(file.parent.name, ())}
    data = sorted(file for folder, pattern in read for file in folder.glob(pattern))
    return _digest([*parts, *(_digest([file.read_bytes()]) for file in data)])


def files_fingerprint(paths: Iterable[str]) -> str:
    """Of names, sizes and times, inside folders too."""
    found = ((file, os.stat(file)) for path in paths for file in files_under(Path(path)))  # noqa: PTH116
    return _digest((file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in found)


def files_under(path: Path) -> Iterator[str]:
    """In name order."""
    if path.is_file():
        yield str(path)
    for folder, _, names in sorted(os.walk(path, followlinks=True)):
        yield from (f"{folder}/{name}" for name in sorted(names) if not name.startswith("."))


@cache
def version(library: str) -> str:
    found = (each for name in LIBRARIES[library] for each in metadata.distributions(name=name))
    return next(found).version


@cache
def _parsed(file: Path) -> tuple[str, frozenset[str]]:
    tree, imported = ast.parse(file.read_bytes()), set()
    blocks: list[ast.AST] = [tree]
    while blocks:  # statements only: imports and docstrings are nowhere else
        node = blocks.pop()
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)}
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            if statements := getattr(node, field, None):
                statements[:] = [each for each in statements if not _is_docstring(each)]
                blocks += statements
    return _digest([ast.dump(tree)]), frozenset(imported)


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@cache
def _module_file(module: str) -> Path | None:
    package, *inside = module.split(".")
    file = PACKAGE.joinpath(*inside).with_suffix(".py")
    return file if package == "crossward" and inside and file.is_file() else None


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]
