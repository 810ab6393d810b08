"""Reading the files that a command names."""

import csv
from argparse import Namespace
from pathlib import Path
from typing import Any

from pll_core.cli.console import ProgressLine
from pll_core.data.dataset import Dataset
from pll_core.features.encoders.embed import with_features
from pll_core.readers.load import read
from pll_core.readers.tables.role_names import MANY_COLUMNS


def input_files(options: Namespace) -> list[Path | None]:
    return [
        *options.inputs,
        *options.items,
        *options.boxes,
        options.names,
        options.truth,
        options.gold,
    ]


def read_inputs(options: Namespace, existing: Dataset | None = None) -> Dataset:
    columns: dict[str, Any] = dict(options.column)
    for role in columns.keys() & MANY_COLUMNS:
        columns[role] = next(csv.reader([columns[role]], skipinitialspace=True), [])
    return read(
        options.inputs,
        items=options.items,
        question=options.question,
        truth=options.truth,
        gold=options.gold,
        layout=options.layout,
        columns=columns,
        label_separator=options.label_separator,
        missing=options.missing,
        header=options.header,
        transpose=options.transpose,
        sheet=options.sheet,
        faces=options.faces,
        boxes=options.boxes,
        names=options.names,
        name_tagger=options.name_tagger,
        existing=existing,
        progress=ProgressLine(),
    )


def load_inputs(options: Namespace, image_encoder: str | None, text_encoder: str | None) -> Dataset:
    return with_features(read_inputs(options), image_encoder, text_encoder, ProgressLine())
