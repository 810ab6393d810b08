"""The arguments of `pll`. Nothing heavy is imported until a command runs."""

import argparse
import os
import sys
from argparse import BooleanOptionalAction
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pll_core import __version__
from pll_core.cli import measuring_arguments, project_arguments
from pll_core.cli.arguments import (
    add_addresses,
    add_encoders,
    add_inputs,
    add_output,
    add_prior_and_weights,
    add_recipe,
    add_scheduler,
)
from pll_core.cli.console import say
from pll_core.runtime.errors import InputError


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

    app = command("app", "app", "open the app in a browser")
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

    inspect = command("inspect", "run", "show what the files hold and how they were read")
    add_inputs(inspect)
    inspect.add_argument("--json", action="store_true", help="print one JSON object")

    run = command("run", "run", "give every item a label, a confidence and a reason")
    add_inputs(run)
    add = run.add_argument
    add(
        "--method",
        default="auto",
        metavar="NAME",
        help="auto (default), pll-if-svm, pll-if-nn, pl-le, majority, dawid-skene, bwa, ebcc, "
        "or a baseline such as pl-knn",
    )
    add_recipe(run)
    add_prior_and_weights(run)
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
        help="give the items of one group different labels (on for boxes on photos)",
    )
    add("--allow-repeats", action="store_true", help="let boxes on one photo have the same label")
    add(
        "--allow-none",
        action=BooleanOptionalAction,
        help="let an item be none of its candidates (on for boxes on photos)",
    )
    add_encoders(run)
    add_scheduler(run)
    add_output(run)
    add_addresses(run)
    add(
        "--project",
        type=Path,
        metavar="DIR",
        help="keep the data and the run in this project folder, in place of any data there",
    )

    faces = command("faces", "faces", "check that faces can be found, and get the models for it")
    faces.add_argument("--yes", action="store_true", help="agree to download the models")

    project_arguments.add_commands(command)
    measuring_arguments.add_commands(command)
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
        say("pll: stopped. Nothing was left half written.")
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("PLL_DEBUG"):
            raise
        say(
            f"pll: failed with {type(error).__name__}: {error}. Nothing was left half written. "
            "Set PLL_DEBUG=1 to see where, and report it."
        )
        return 1
    return 0
