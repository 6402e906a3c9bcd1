"""The `crossward` command. Each subcommand imports what it needs, so that all start quickly."""

import argparse
import os
import sys
import warnings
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="crossward",
        description="Will an early-warning model still work at another hospital or unit?",
    )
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

    own = commands.add_parser("score", help="score predictions as the 2019 Challenge does")
    own.add_argument("labels", type=Path, help="a folder or zip of labelled .psv files")
    own.add_argument("predictions", type=Path, help="a folder or zip of .psv predictions")
    own.add_argument("output", nargs="?", type=Path, help="a file to write, not the terminal")
    own.set_defaults(command=score)
    return parser
