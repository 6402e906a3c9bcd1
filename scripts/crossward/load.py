"""From config files to a checked config, or to one message that says what is wrong."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from crossward import own_code
from crossward.catalogue import FullConfig
from crossward.config.file import read
from crossward.config.inputs import introduced
from crossward.config.limits import Limits
from crossward.config.models import Origin
from crossward.config.study import Config
from crossward.errors import InputError
from crossward.paths import DEMO, DOWNLOADS

MOST_PROBLEMS = 5


class Raw(NamedTuple):
    keys: dict[str, Any]
    where: str  # the files, for messages
    folder: Path  # that paths start from


def load(files: Sequence[str | Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Later files and then `overrides` win. With no file, the demo. Paths come out absolute."""
    return checked(merged(files, overrides or {}))


def merged(files: Sequence[str | Path], overrides: Mapping[str, Any]) -> Raw:
    raw: dict[str, Any] = {}
    folder = Path()
    for file in map(Path, files or [DEMO]):
        own = _anchored(read(file), file.parent)
        if "sites" in own:
            folder = file.parent
        if isinstance(own.get("data"), str):
            own["data"] = str(file.parent / Path(own["data"]).expanduser())
        raw = _merged(raw, own)
    where = ", ".join(Path(file).name for file in files or [DEMO])
    return Raw(_merged(raw, overrides), where, folder)


def checked(raw: Raw) -> Config:
    config = validated(*raw)
    for name in config.used_sites:
        for path in config.sites[name].files():
            if not Path(path).exists() and not is_download(path):
                raise InputError(f"{raw.where}: sites.{name}: there is no {path}. Check `data`.")
    return config


def validated(raw: Mapping[str, Any], where: str, folder: Path = Path()) -> Config:
    try:
        config = FullConfig.model_validate(_anchored(raw, folder), context={"references": False})
        data = (Path(config.data).expanduser() if config.data else folder).resolve()
        sites = {}
        for name, site in config.sites.items():
            sites[name] = site.resolved(str(data), config.columns)
            unplaced = site.format == "physionet" and not config.data
            if unplaced and not Path(sites[name].files()[0]).exists():
                archive = DOWNLOADS / f"{site.path}.zip"
                sites[name] = sites[name].model_copy(update={"path": str(archive)})
        keys = dict(config) | {"sites": introduced(sites)}
        if any(model.kind == "saved" for model in config.models.values()):
            from crossward.models.saved import adopted  # slow to import

            keys |= adopted(FullConfig.model_validate(keys, context={"references": False}))
        return FullConfig.model_validate(keys | _with_digests(keys, where))
    except ValidationError as error:
        problems = [_worded(problem) for problem in error.errors()[:MOST_PROBLEMS]]
        raise InputError("\n".join(f"{where}: {problem}" for problem in problems)) from None


def limits_of(pairs: Sequence[str]) -> Limits:
    """From the command line, each as `KEY=VALUE`."""
    try:
        return Limits.model_validate(dict(pair.partition("=")[::2] for pair in pairs))
    except ValidationError as error:
        raise InputError(f"--limit: {_worded(error.errors()[0])}") from None


def is_download(path: str) -> bool:
    return Path(path).parent == DOWNLOADS


def _anchored(raw: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A user's code and saved models are found from the config's folder, wherever `data` is."""

    def placed(key: str, given: Any) -> Any:
        if isinstance(given, Mapping) and key != "params":
            return {name: placed(name, own) for name, own in given.items()}
        if key == "features" and isinstance(given, list):
            return [placed(key, own) for own in given]
        if key in ("estimator", "function") and isinstance(given, str):
            return own_code.anchored(given, folder)
        if key == "path" and isinstance(given, str | Path):
            return str((folder / Path(given).expanduser()).resolve())
        return given

    return {k: placed(k, own) if k in ("models", "families") else own for k, own in raw.items()}


def _with_digests(keys: dict[str, Any], where: str) -> dict[str, Any]:
    """So that an edit to a user's code changes the settings of the jobs that run it."""
    models, families = dict(keys["models"]), dict(keys["families"])
    for name, model in models.items():
        if model.estimator:
            origin = Origin(digest=own_code.digest(model.estimator, f"{where}: models.{name}"))
            models[name] = model.model_copy(update={"origin": origin})
    for name, family in families.items():
        features = list(family.features)
        for index, own in enumerate(features):
            if own.function:
                digest = own_code.digest(own.function, f"{where}: families.{name}")
                features[index] = own.model_copy(update={"digest": digest})
        families[name] = family.model_copy(update={"features": features})
    return {"models": models, "families": families}


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Maps merge by key; a key left blank goes back to its default."""
    merged = dict(base)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if both else value
    return {key: value for key, value in merged.items() if value is not None}


def _worded(problem: Any) -> str:
    place = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        message = "this key is needed"
    elif problem["type"] == "string_pattern_mismatch":
        message = "it names a folder, so use up to 80 letters, digits, spaces, dots and dashes"
    elif problem["type"] == "model_type":
        message = "this should be a map of keys"
    elif problem["type"] != "value_error" and isinstance(problem["input"], str):
        message += f", not {problem['input']!r}"
    return f"{place}: {message}" if place else message
