"""Groups of arguments that several commands take."""

import argparse
from pathlib import Path


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    return key.strip(), value


def add_inputs(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs=nargs,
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
        help="a table, array, folder or zip of features, pictures, text or metadata",
    )
    add("--question", metavar="NAME", help="which of several questions or label columns to read")
    add("--truth", type=Path, metavar="FILE", help="true labels, used only to score the result")
    add(
        "--gold",
        type=Path,
        metavar="FILE",
        help="labels that you already know; they are held fixed",
    )
    add = parser.add_argument_group("photos with captions").add_argument
    add("--faces", action="store_true", help="find the faces, and name them from the captions")
    add(
        "--boxes",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a table or COCO file of boxes, or photos with XMP regions; named ones are held fixed",
    )
    add("--names", type=Path, metavar="FILE", help="the names to look for, one on each line")
    add("--name-tagger", metavar="MODEL", help="a Hugging Face model or folder that finds names")
    add = parser.add_argument_group("correcting what is detected").add_argument
    add("--layout", choices=("candidates", "long", "wide", "indicator", "lists"))
    add(
        "--column",
        action="append",
        default=[],
        type=_pair,
        metavar="ROLE=NAME",
        help="such as item=photo or features=x,y; an empty name leaves the role unfilled",
    )
    add("--label-separator", metavar="CHAR", help='between the labels in a cell; "" for none')
    add(
        "--missing",
        action="append",
        metavar="MARK",
        help='stands for no answer, such as NA or --missing=-1; "" for none',
    )
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns; without one they are 1, 2, 3",
    )
    add("--transpose", action="store_true", help="a row is an annotator, and a column an item")
    add("--sheet", action="append", metavar="NAME", help="a sheet or zip entry to read")


def add_recipe(parser: argparse.ArgumentParser, seed: int | None = 0) -> None:
    add = parser.add_argument
    add(
        "--set",
        action="append",
        default=[],
        type=_pair,
        metavar="KEY=VALUE",
        help="a setting of the method",
    )
    add("--seed", type=int, default=seed, metavar="N")


def _weight(text: str) -> tuple[str, str]:
    label, equals, weight = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form LABEL=WEIGHT")
    return label.strip(), weight


def add_prior_and_weights(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--prior", type=Path, metavar="FILE", help="another model's probabilities, as evidence")
    add(
        "--label-weight",
        action="append",
        default=[],
        type=_weight,
        metavar="LABEL=WEIGHT",
        help="above 1, more items get this label, at a lower precision",
    )


def add_output(parser: argparse.ArgumentParser, more: str = "") -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help=f".csv, .tsv, .xlsx, .parquet or .jsonl{more} (default: CSV on standard output)",
    )
    add("--probabilities", action="store_true", help="add a column for every label's probability")


def add_addresses(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--addresses", action="store_true", help="keep people's e-mail addresses")


def add_encoders(parser: argparse.ArgumentParser) -> None:
    for kind in ("image", "text"):
        parser.add_argument(
            f"--{kind}-encoder",
            metavar="NAME",
            help="quick (default without a GPU), full, a Hugging Face model, a folder, builtin "
            "or none",
        )


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread the work over this Dask cluster"
    )
