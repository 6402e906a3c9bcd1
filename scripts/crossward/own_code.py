"""A user's own code: finding it, telling when it has changed, and reporting its failures.

It is named as `file.py:name`, or by an import path such as `package.module.Name`.
"""

import ast
import hashlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import util
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from crossward.errors import InputError
from crossward.paths import PACKAGE


def file_of(reference: str) -> Path | None:
    file = reference.rpartition(":")[0]
    return Path(file) if file.endswith(".py") else None


def anchored(reference: str, folder: Path) -> str:
    if (file := file_of(reference)) is None:
        return reference
    return f"{(folder / file.expanduser()).resolve()}:{reference.rpartition(':')[2]}"


def digest(reference: str, where: str) -> str:
    """Of a file and those beside it that it imports, or of a package. None of it is run."""
    parts: list[object] = []
    if file := file_of(reference):
        if not file.is_file():
            raise InputError(f"{where}: there is no {file}. Its path starts from the config's.")
        files, packages = [file], set()
        for own in files:
            with blamed(where):
                tree = ast.parse(own.read_bytes(), str(own))
            parts.append(ast.dump(tree))
            for name in _imported(tree):
                beside = [*file.parent.glob(f"{name}.py"), *(file.parent / name).rglob("*.py")]
                files += sorted(set(beside) - set(files))
                packages |= set() if beside else {name}
    else:
        packages = {reference.replace(":", ".").partition(".")[0]}
        if reference.endswith(".py") or not all(map(_stamps, packages)):
            raise InputError(
                f"{where}: {reference!r} is in no installed package. "
                "For a file of your own, name it and what is in it, as in `my_model.py:make`."
            )
    parts += [_stamps(name) for name in sorted(packages - sys.stdlib_module_names)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def find(reference: str) -> Any:
    if file := file_of(reference):
        return getattr(_module(file), reference.rpartition(":")[2])
    return resolve_name(reference)


@contextmanager
def blamed(where: str) -> Iterator[None]:
    """Turn a failure into a message with the user's own part of the traceback."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        shown = traceback.TracebackException.from_exception(error)
        ours = (str(PACKAGE), "<frozen")
        shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(ours)]
        raise InputError(f"{where} failed:\n{''.join(shown.format()).rstrip()}") from None


def _module(file: Path) -> ModuleType:
    """Under a name that follows its text, so that a notebook sees each edit."""
    source = file.read_bytes()
    name = f"crossward_own_{hashlib.sha256(ast.dump(ast.parse(source)).encode()).hexdigest()[:16]}"
    if name not in sys.modules or sys.modules[name].__file__ != str(file):
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        try:
            exec(compile(source, file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _stamps(package: str) -> list[tuple[int, int]]:
    """The sizes and times of an installed package's source files."""
    spec = util.find_spec(package) if package.isidentifier() else None
    if spec is None:
        return []
    folders = spec.submodule_search_locations
    files = [f for own in folders for f in Path(own).rglob("*.py")] if folders else [spec.origin]
    found = (Path(file).stat() for file in files if file and Path(file).is_file())
    return sorted((own.st_size, own.st_mtime_ns) for own in found)
