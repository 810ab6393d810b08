"""The arguments of the commands that work on a project."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable
from pathlib import Path

from pll_core.cli import arguments


def add_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    """`command(name, module, summary)` adds one, run by the function `name` of `cli.module`."""

    def on_project(name: str, module: str, summary: str) -> ArgumentParser:
        parser = command(name, module, summary)
        parser.add_argument("project", type=Path, metavar="PROJECT")
        return parser

    add = on_project("add", "changes", "add answers or items to a project, and run it again")
    arguments.add_inputs(add, "*")
    arguments.add_encoders(add)
    add.add_argument(
        "--anonymous",
        choices=("add", "replace"),
        help="whether votes without an annotator add to an item's earlier ones or replace them",
    )
    add.add_argument(
        "--again",
        action="store_true",
        help="apply a file that was added before, in place of the values that came since",
    )
    labels = on_project("labels", "changes", "list, merge, rename or strike out labels")
    doing = labels.add_mutually_exclusive_group()
    doing.add_argument("--find", default="", metavar="TEXT", help="list only the labels with it")
    doing.add_argument(
        "--strike-out",
        action="append",
        default=[],
        metavar="LABEL",
        help="take it out of all candidate sets and votes, also in later files",
    )
    doing.add_argument(
        "--merge",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="a merge if NEW is a label, and otherwise a rename",
    )
    history = on_project("history", "changes", "list a project's changes and runs")
    history.add_argument("--revert", type=int, metavar="N", help="take back this change")
    for parser in (add, history):
        parser.add_argument("--dry-run", action="store_true", help="only say what would change")
    for parser in (add, labels, history):
        parser.add_argument("--no-run", action="store_true", help="do not repeat the last run")

    check = on_project("check", "check", "find duplicates, outliers and other faults in the data")
    check.add_argument("--json", action="store_true", help="print one JSON object, with every id")

    _add_rerun(on_project("rerun", "run", "run a project's data, by default as last time"))

    _add_export(
        on_project("export", "export", "write a project's labels, with the reviewers' decisions")
    )

    predict = on_project("predict", "export", "label new items with a project's model")
    predict.add_argument(
        "items", nargs="+", type=Path, metavar="ITEMS", help="tables, arrays, folders or zips"
    )
    arguments.add_output(predict)


def _add_export(export: ArgumentParser) -> None:
    arguments.add_output(
        export,
        "; .json and .xml for Label Studio; .html for a report; a folder or .zip for --format",
    )
    add = export.add_argument
    add("--format", metavar="NAME", help="imagefolder, huggingface, xmp, or a file's ending")
    add("--run", type=int, metavar="N", help="default: the newest on the present data")
    add(
        "--scores",
        action="extend",
        default=[],
        type=lambda names: names.split(","),
        metavar="LIST",
        help="add columns for any of influence, impact and generalized",
    )
    arguments.add_addresses(export)
    add("--originals", type=Path, metavar="PATH", help="where the original pictures have moved to")
    add = export.add_argument_group("which items").add_argument
    add(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="such as label=cat, site!=north or year>=1990",
    )
    add("--min-confidence", type=float, metavar="P", help="from 0 to 1")
    add(
        "--more-votes",
        type=int,
        metavar="N",
        help="the N items where one more vote should remove the most errors",
    )
    add = export.add_argument_group("for Label Studio").add_argument
    add(
        "--picture-url",
        default="",
        metavar="PREFIX",
        help='what comes before a picture\'s name, or "inline" to put it inside its task',
    )
    add("--from-name", default="", metavar="NAME", help="the control's name")
    add("--to-name", default="", metavar="NAME", help="the control's toName")


def _add_rerun(rerun: ArgumentParser) -> None:
    add = rerun.add_argument
    add("--method", metavar="NAME")
    arguments.add_recipe(rerun, seed=None)
    arguments.add_prior_and_weights(rerun)
    add("--no-prior", dest="prior", action="store_false", default=None, help="drop the last prior")
    for flag, meaning in (
        ("--exclude", "also ignore this person"),
        ("--include", "count them again"),
    ):
        add(flag, action="append", default=[], metavar="ANNOTATOR", help=meaning)
    for flag in ("--distinct-groups", "--allow-none"):
        add(flag, action=BooleanOptionalAction, help="as for pll run")
    arguments.add_scheduler(rerun)
    arguments.add_output(rerun)
    arguments.add_addresses(rerun)
