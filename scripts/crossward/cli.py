"""The `crossward` command. Each subcommand imports what it needs, so that all start quickly."""

import argparse
import os
import sys
import warnings
from functools import partial
from importlib import metadata
from pathlib import Path

from crossward.errors import InputError
from crossward.paths import ROOT


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        if arguments[:1] == ["run"] and not {"-h", "--help"} & set(arguments):
            run(arguments[1:])
        options = vars(_parser().parse_args(arguments))
        options.pop("command")(**options)
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}.")


def run(arguments: list[str]) -> None:
    """Become Snakemake, so that its signals and exit code are the user's."""
    from crossward.config.file import read
    from crossward.jobs.machine import refuse_unfit

    refuse_unfit()
    configs = []
    for argument in arguments:  # anywhere before an option that takes files of its own
        if argument.startswith(("--config", "-C")):
            break
        if argument.lower().endswith((".yaml", ".yml", ".json")) and "=" not in argument:
            read(Path(argument))  # Snakemake's own words for a broken file are a traceback
            configs.append(argument)
    flags = [argument for argument in arguments if argument not in configs]
    for index, flag in enumerate(flags[:-1]):
        if flag == "--profile" and not Path(flags[index + 1]).exists():
            built_in = ROOT / "profiles" / flags[index + 1]
            flags[index + 1] = str(built_in) if built_in.is_dir() else flags[index + 1]
    if not any(flag.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for flag in flags):
        flags += ["--cores", "all"]
    if configs:
        flags += ["--configfile", *configs]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *flags, "-s", f"{ROOT}/Snakefile"])


def init(files: list[Path], output: Path) -> None:
    from crossward.sources.starter import starting_config

    if output.exists():
        raise InputError(f"{output} exists already. Remove it, or name another with --output.")
    output.write_text(starting_config(files, output.parent), encoding="utf-8")
    print(f"Wrote {output}. Read its guesses, then run: crossward check {output}")


def check(configs: list[Path], data: str | None) -> None:
    from crossward.load import load
    from crossward.preflight import preflight

    for line in preflight(load(configs, {"data": data} if data else {})):
        print(line)


def score(labels: Path, predictions: Path, output: Path | None) -> None:
    from crossward import challenge

    text = challenge.score(labels, predictions)
    if output:
        output.write_text(text, encoding="utf-8")
    else:
        print(text)


def apply(
    policy: Path,
    file: Path,
    output: Path | None,
    force: bool,
    config: Path | None,
    site: str | None,
    column: list[str],
    threshold: float | None,
) -> None:
    from crossward import applying

    if output and output.resolve() in (own.resolve() for own in (policy, file, config) if own):
        raise InputError(f"{output} is one of the inputs. Name another --output.")
    if output and output.exists() and not force:
        raise InputError(f"{output} exists already. Name another --output, or add --force.")
    named = [] if config else applying.same_names(policy, file)
    keys = applying.keys_for(file, config, site, [*named, *column])
    alerts = applying.applied(
        policy,
        keys,
        threshold=threshold,
        where=str(config or "--column"),
        tell=partial(print, file=sys.stderr),
    )
    print(applying.write(alerts, output), end="")


def pool(
    folders: list[Path], output: Path, force: bool, boundary: list[str], limit: list[str]
) -> None:
    from crossward import consortium
    from crossward.load import limits_of

    if (output / "run.json").exists():
        raise InputError(f"{output} holds a run's results. Name another --output.")
    if output.exists() and any(output.iterdir()) and not force:
        raise InputError(f"{output} exists already. Name another --output, or add --force.")
    limits = limits_of(limit) if limit else None
    for line in consortium.pool(folders, output, boundaries=boundary, limits=limits):
        print(line)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="crossward",
        description="Will an early-warning model still work at another hospital or unit?",
    )
    version = f"crossward {metadata.version('crossward')}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    own = commands.add_parser("init", help="write a starting config from your files' columns")
    own.add_argument("files", nargs="+", type=Path, metavar="FILE")
    own.add_argument("-o", "--output", type=Path, default=Path("crossward.yaml"))
    own.set_defaults(command=init)

    own = commands.add_parser("check", help="check a config and its data, and fit nothing")
    own.add_argument("configs", nargs="+", type=Path, metavar="CONFIG")
    own.add_argument("--data", help="the folder that the sites' paths start from")
    own.set_defaults(command=check)

    own = commands.add_parser(
        "run",
        help="run an audit into results/ under this folder",
        epilog="Other flags, such as --cores 2 or --profile slurm, go to Snakemake.",
    )
    own.add_argument("config", nargs="?", metavar="CONFIG", help="with none, the simulated demo")

    own = commands.add_parser("apply", help="write each hour's score and alert under a policy")
    own.add_argument("policy", type=Path, metavar="POLICY", help="from a run's private/policies/")
    own.add_argument("file", type=Path, metavar="FILE", help="measurements or scores")
    own.add_argument("-o", "--output", type=Path, help="a .csv or .parquet file, not the terminal")
    own.add_argument("--force", action="store_true", help="replace the output if it exists")
    own.add_argument("--config", type=Path, help="a config whose columns the file has")
    own.add_argument("--site", help="the config's site that the file is laid out like")
    own.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="KEY=COLUMN",
        help="such as admission=csn or HR=pulse; once for each",
    )
    own.add_argument("--threshold", type=float, help="in place of the policy's")
    own.set_defaults(command=apply)

    own = commands.add_parser("pool", help="pool separate runs, from their shareable files")
    own.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="each run's results")
    own.add_argument("-o", "--output", type=Path, default=Path("pooled"), help="a new folder")
    own.add_argument("--force", action="store_true", help="replace an earlier summary")
    own.add_argument("--boundary", action="append", default=[], help="pool only those named")
    own.add_argument(
        "--limit",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="such as min_sensitivity=0.6, in place of the runs' limits",
    )
    own.set_defaults(command=pool)

    own = commands.add_parser("score", help="score predictions as the 2019 Challenge does")
    own.add_argument("labels", type=Path, help="a folder or zip of labelled .psv files")
    own.add_argument("predictions", type=Path, help="a folder or zip of .psv predictions")
    own.add_argument("output", nargs="?", type=Path, help="a file to write, not the terminal")
    own.set_defaults(command=score)
    return parser
