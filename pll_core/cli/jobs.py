"""`pll inspect`, `pll run` and `pll export`."""

import csv
import json
from argparse import Namespace
from pathlib import Path

import numpy as np

from pll_core.cli.console import ProgressLine, emit, printable, say
from pll_core.dataset import Dataset
from pll_core.errors import InputError, counted, quoted
from pll_core.loading import load
from pll_core.methods.registry import build_method
from pll_core.pipeline import run as run_recipe
from pll_core.project.export import check_destination, csv_bytes, write_table
from pll_core.project.store import DATABASE, Project, check_free
from pll_core.result import Recipe, Result

_MANY_COLUMNS = ("features", "labels", "annotators", "candidates")


def _load(options: Namespace, image_encoder: str | None, text_encoder: str | None) -> Dataset:
    columns = {
        role: next(csv.reader([names], skipinitialspace=True), [])
        if role in _MANY_COLUMNS
        else names
        for role, names in options.column
    }
    return load(
        options.inputs,
        items=options.items,
        question=options.question,
        truth=options.truth,
        gold=options.gold,
        layout=options.layout,
        columns=columns,
        label_separator=options.label_separator,
        image_encoder=image_encoder,
        text_encoder=text_encoder,
        progress=ProgressLine(),
    )


def _describe(dataset: Dataset) -> str:
    counts = dataset.summary()
    parts = [
        counted(counts[f"{noun}s"], noun) for noun in ("item", "annotator", "answer", "feature")
    ]
    return (
        f"{dataset.receipt}\n{', '.join(parts)}; "
        f"{counted(counts['ambiguous_items'], 'item')} with several candidates.\n"
        f"{counted(len(dataset.labels), 'label')}: {quoted(dataset.labels, 20)}"
    )


def inspect(options: Namespace) -> None:
    dataset = _load(options, "none", "none")
    text = (
        json.dumps(dataset.summary(), indent=2) if options.json else printable(_describe(dataset))
    )
    emit(f"{text}\n".encode())


def run(options: Namespace) -> None:
    recipe = Recipe(
        options.method,
        dict(options.set),
        options.seed,
        tuple(options.exclude),
        options.distinct_groups,
    )
    build_method(recipe.method, recipe.settings)
    if options.out:
        _check_out(options.out, [*options.inputs, *options.items, options.truth, options.gold])
    project = _existing_project(options.project) if options.project else None
    dataset = _load(options, options.image_encoder, options.text_encoder)
    say(_describe(dataset))
    result = run_recipe(dataset, recipe, ProgressLine())
    if options.project:
        if project is None:
            project = Project.create(
                options.project, options.project.resolve().name, dataset, ProgressLine()
            )
        elif not project.holds(dataset):
            project.add_dataset(dataset, ProgressLine())
        project.add_run(result)
    _write(result, options)
    for note in result.notes:
        say(f"Note: {note}")
    say(
        f"{recipe.method} took {result.seconds:.1f} s. "
        f"Mean confidence (an estimate): {np.nanmean(result.confidence):.3f}."
        + (
            ""
            if result.accuracy is None
            else f" Accuracy against the truth: {result.accuracy:.3f}."
        )
    )


def export(options: Namespace) -> None:
    _write(Project.open(options.project).result(), options)


def _check_out(out: Path, inputs: list[Path | None]) -> None:
    check_destination(out)
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the inputs, and would be lost. Choose another --out.")


def _existing_project(folder: Path) -> Project | None:
    if (folder / DATABASE).exists():
        return Project.open(folder)
    check_free(folder)
    return None


def _write(result: Result, options: Namespace) -> None:
    frame = result.to_frame(probabilities=options.probabilities)
    if options.out:
        write_table(frame, options.out)
    else:
        emit(csv_bytes(frame))
