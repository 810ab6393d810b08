"""The arguments of `pll`. Nothing heavy is imported until a command runs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pll_core import __version__
from pll_core.cli.console import say
from pll_core.errors import InputError


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    return key.strip(), value


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="files of annotations, read as one job",
    )
    add(
        "--items",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="a table, array, folder or zip of features, pictures or text",
    )
    add("--question", metavar="NAME", help="which of several questions or label columns to read")
    add("--truth", type=Path, metavar="FILE", help="true labels, used only to score the result")
    add(
        "--gold",
        type=Path,
        metavar="FILE",
        help="labels that you already know; they are held fixed",
    )
    add = parser.add_argument_group("correcting what is detected").add_argument
    add("--layout", choices=("candidates", "long", "wide", "indicator"))
    add(
        "--column",
        action="append",
        default=[],
        type=_pair,
        metavar="ROLE=NAME",
        help="such as item=photo or features=x,y; an empty name leaves the role unfilled",
    )
    add("--label-separator", metavar="CHAR", help='between the labels in a cell; "" for none')


def _add_recipe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--set",
        action="append",
        default=[],
        type=_pair,
        metavar="KEY=VALUE",
        help="a setting of the method",
    )
    add("--seed", type=int, default=0, metavar="N")


def _add_output(parser: argparse.ArgumentParser, more: str = "") -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help=f".csv, .tsv, .xlsx, .parquet or .jsonl{more} (default: CSV on standard output)",
    )
    add("--probabilities", action="store_true", help="add a column for every label's probability")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pll",
        description="Find the true label among each item's candidates.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"PLL Studio {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(module=module, command=name)
        return sub

    app = command("app", "server", "open the app in a browser")
    app.add_argument(
        "project", nargs="?", type=Path, metavar="PROJECT", help="a project folder to open"
    )
    app.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    app.add_argument("--no-browser", action="store_true", help="only start the server")
    app.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="listen beyond this machine; needs PLL_PASSWORD or a login",
    )
    app.add_argument(
        "--user-header",
        metavar="NAME",
        help="the header in which your proxy names the signed-in user",
    )

    inspect = command("inspect", "jobs", "show what the files hold and how they were read")
    _add_inputs(inspect)
    inspect.add_argument("--json", action="store_true", help="print one JSON object")

    run = command("run", "jobs", "give every item a label, a confidence and a reason")
    _add_inputs(run)
    add = run.add_argument
    add(
        "--method",
        default="auto",
        metavar="NAME",
        help="auto (default), pll-if-svm, pll-if-nn, pl-le, majority or dawid-skene",
    )
    _add_recipe(run)
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="ANNOTATOR",
        help="ignore this person's answers",
    )
    add(
        "--distinct-groups",
        action="store_true",
        help="give the items of one group different labels",
    )
    for kind in ("image", "text"):
        add(
            f"--{kind}-encoder",
            metavar="NAME",
            help="a Hugging Face model, a folder, builtin or none",
        )
    _add_output(run)
    add(
        "--project",
        type=Path,
        metavar="DIR",
        help="keep the data and the run in this project folder",
    )

    export = command(
        "export", "projects", "write a project's labels, with the reviewers' decisions"
    )
    export.add_argument("project", type=Path, metavar="PROJECT")
    _add_output(export, "; .json for Label Studio; .html for a report")
    export.add_argument("--addresses", action="store_true", help="keep people's e-mail addresses")

    predict = command("predict", "projects", "label new items with a project's model")
    predict.add_argument("project", type=Path, metavar="PROJECT")
    predict.add_argument(
        "items", nargs="+", type=Path, metavar="ITEMS", help="tables, arrays, folders or zips"
    )
    _add_output(predict)

    benchmark = command("benchmark", "benchmark", "measure the methods on sets with true labels")
    add = benchmark.add_argument
    add(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a file, a folder with a truth.csv, or a folder of those",
    )
    add("--suite", choices=("accuracy", "departures", "speed", "review"), default="accuracy")
    add(
        "--method",
        action="append",
        default=[],
        metavar="NAME",
        help="default: those that suit each set",
    )
    _add_recipe(benchmark)
    add("--folds", type=int, metavar="N", help="default: as in each method's paper")
    add("--encoder", metavar="NAME", help="for sets of pictures or text")
    add("--cache", type=Path, metavar="DIR", help="keep finished cells here, and resume from them")
    add("--json", action="store_true", help="print JSON Lines instead of tables")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(argv)
    try:
        getattr(import_module(f"pll_core.cli.{options.module}"), options.command)(options)
    except InputError as error:
        say(f"pll: {error}")
        return 2
    except MemoryError:
        print("pll: out of memory. Split the job, or use the method auto.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
