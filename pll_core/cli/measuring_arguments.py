"""The arguments of the commands that measure methods."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pll_core.cli.arguments import add_encoders, add_inputs, add_recipe, add_scheduler

_SUITES = (
    "accuracy",
    "real",
    "sweeps",
    "sensitivity",
    "ranking",
    "departures",
    "speed",
    "scale",
    "review",
    "more-votes",
    "waits",
    "findings",
    "archive",
    "none",
    "what-if",
)
_SCALE_PARTS = ("sets", "votes", "labels", "crowdlab", "published", "reading")
_WAITS_PARTS = ("labels", "cached", "memory", "map")


def _numbers(kind: type, text: str) -> list[float]:
    try:
        return list(dict.fromkeys(kind(piece) for piece in text.split(",")))
    except ValueError:
        whole = "whole " * (kind is int)
        raise ArgumentTypeError(f"{text!r} is not a list of {whole}numbers with commas") from None


def add_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    """`command(name, module, summary)` adds one, run by the function `name` of `cli.module`."""
    _add_compare(command("compare", "compare", "find which method suits your data"))
    _add_benchmark(
        command("benchmark", "benchmark", "measure the methods on sets with true labels")
    )


def _add_compare(compare: ArgumentParser) -> None:
    add_inputs(compare)
    add = compare.add_argument
    add(
        "--method",
        action="append",
        default=[],
        metavar="NAME",
        help="default: a few that suit the data; majority always takes part",
    )
    add("--seed", type=int, default=0, metavar="N")
    add("--folds", type=int, metavar="N", help="parts of the annotations to hide in turn (5)")
    add_encoders(compare)
    add("--curves", action="store_true", help="also simulate the papers' curves over p, r and ε")
    add("--out", type=Path, metavar="FILE", help="write every method's label for every item")
    add("--json", action="store_true", help="print one JSON object")


def _add_benchmark(benchmark: ArgumentParser) -> None:
    add = benchmark.add_argument
    add(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a file, a folder with a truth.csv, or a folder of those; simulated jobs need none",
    )
    add(
        "--suite",
        choices=_SUITES,
        default="accuracy",
        help="real, sweeps and sensitivity are the papers' experiments",
    )
    add(
        "--method",
        action="append",
        default=[],
        metavar="NAME",
        help="default: those that suit each set",
    )
    add_recipe(benchmark)
    add("--folds", type=int, metavar="N", help="default: as in each method's paper")
    add("--encoder", metavar="NAME", help="for sets of pictures or text")
    add("--cache", type=Path, metavar="DIR", help="keep finished cells here, and resume from them")
    add("--from-cache", action="store_true", help="run nothing; report what --cache holds")
    add("--jobs", type=int, default=1, metavar="N", help="processes that run folds side by side")
    add("--json", action="store_true", help="print JSON Lines instead of tables")
    add_scheduler(benchmark)
    add(
        "--part",
        action="append",
        default=[],
        choices=(*_SCALE_PARTS, *_WAITS_PARTS),
        help="what --suite scale (the first five) or --suite waits (the others) measures",
    )
    add = benchmark.add_argument_group("which part of the papers' experiments to run").add_argument
    add(
        "--preset",
        choices=("quick", "full"),
        default="full",
        help="quick: three folds, a few settings, small sets; full (default): as in the papers",
    )
    add("--paper", action="append", default=[], choices=("pll-if", "pl-le"), help="default: both")
    for flag, kind, meaning in (
        ("--p", float, "shares of ambiguous items, such as .1,.4,.7"),
        ("--r", int, "numbers of false candidates, such as 1,2"),
        ("--epsilon", float, "chances that the false candidate is the class's partner"),
    ):
        add(flag, type=partial(_numbers, kind), default=[], metavar="LIST", help=meaning)
    add("--max-items", type=int, metavar="N", help="leave out larger sets")
