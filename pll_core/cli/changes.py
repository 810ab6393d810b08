"""`pll add`, `pll labels` and `pll history`."""

import shlex
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import pandas as pd

from pll_core.analysis.label_totals import matching, search_texts
from pll_core.cli.console import ProgressLine, emit, printable, say
from pll_core.cli.inputs import read_inputs
from pll_core.cli.output import report_run, tell_unfinished
from pll_core.project import folders
from pll_core.project.changes import NOTHING, RELABELLED, Change
from pll_core.project.failed_runs import attempt
from pll_core.project.new_import import storable
from pll_core.project.project import Project
from pll_core.runtime.errors import InputError, quoted

_MAX_SUGGESTIONS = 30


def add(options: Namespace) -> None:
    project = Project.open(options.project)
    if not (options.inputs or options.items or options.boxes or options.truth or options.gold):
        raise InputError("Name a file of answers, or give --items, --gold or --truth.")
    new = storable(read_inputs(options, project.dataset))
    say(new.receipt.without_notes())
    encoders = {"image_encoder": options.image_encoder, "text_encoder": options.text_encoder}
    choices = {"anonymous": options.anonymous, "again": options.again}
    _show_then_make(project, partial(project.add, new, **choices, **encoders), options)


def _show_then_make(project: Project, change: Callable[..., Change], options: Namespace) -> None:
    preview = change(dry_run=True)
    emit(printable(f"{preview}\n").encode())
    if options.dry_run:
        say("This was a dry run, so nothing was stored.")
    elif preview.summary != NOTHING:
        _make(project, change, options)


def _make(project: Project, change: Callable[..., Change], options: Namespace) -> Change:
    tell_unfinished(project.folder)
    folders.check_writable(project.folder)
    runs, folder = len(project.store.runs), shlex.quote(str(options.project))
    with attempt(project.folder):
        made = change(run=not options.no_run, progress=ProgressLine())
    if made.number is None:
        return made
    if len(project.store.runs) > runs:
        report_run(project.result())
    elif not runs or project.store.is_on_older_data(project.store.default_run()):
        say(f"No run has seen this data yet. Make one with: pll rerun {folder}")
    else:
        run = next(run for run in project.store.runs if not run.older_data)
        without = f", without {quoted(run.recipe.excluded)}" * bool(run.recipe.excluded)
        say(f"Run {run.id} fits this data: {run.recipe.method}{without}.")
    for note in made.notes if options.command != "labels" else ():
        if note.startswith(RELABELLED):
            say(note)
    back = f" To take it back: pll history {folder} --revert {made.number}"
    say(f"Stored as change {made.number}.{back * (options.command != 'history')}")
    return made


def labels(options: Namespace) -> None:
    project = Project.open(options.project)
    if options.merge or options.strike_out:
        edit = (
            partial(project.merge_labels, _names(options.merge, project.dataset.labels))
            if options.merge
            else partial(project.strike_out_labels, options.strike_out)
        )
        emit(printable(f"{_make(project, edit, options)}\n").encode())
        return
    totals, similar = project.labels, project.similar_labels()
    _print(found := totals.iloc[matching(search_texts(totals), options.find)])
    if struck := project.store.history().version.labels.struck_names:
        emit(printable(f"\nStruck out: {quoted(struck.values(), len(struck))}\n").encode())
    similar = similar[similar["label"].isin(found["label"]) | similar["into"].isin(found["label"])]
    if len(similar):
        emit(b"\nThese pairs may be one label:\n")
    for label, into, reason in similar[:_MAX_SUGGESTIONS].to_numpy():
        emit(printable(f"  --merge {shlex.quote(f'{label}={into}')}  # {reason}\n").encode())
    if len(similar) > _MAX_SUGGESTIONS:
        emit(f"  and {len(similar) - _MAX_SUGGESTIONS:,} more\n".encode())


def _names(pairs: list[str], known: tuple[str, ...]) -> dict[str, str]:
    """A label may hold "=" itself, so a pair is split where its start is a label."""
    names, folded = dict[str, str](), {label.casefold() for label in known}
    for pair in pairs:
        splits = [
            (pair[:at].strip(), pair[at + 1 :]) for at, sign in enumerate(pair) if sign == "="
        ]
        fitting = [split for split in splits if split[0].casefold() in folded] or splits[:1]
        if len(fitting) != 1:
            raise InputError(f'--merge "{pair}" does not read as OLD=NEW in exactly one way.')
        old, new = fitting[0]
        if names.setdefault(old, new) != new:
            raise InputError(f'"{old}" is given two new names. Keep one.')
    return names


def history(options: Namespace) -> None:
    project = Project.open(options.project)
    if options.revert is not None:
        _show_then_make(project, partial(project.revert, options.revert), options)
        return
    log, runs = project.store.history(), project.runs
    changes = project.history.assign(status=list(map(log.status, log.changes)))
    _print(changes[["change", "time", *["by"] * bool(changes["by"].any()), "status", "summary"]])
    emit(b"\n")
    _print(runs.assign(excluded=runs["excluded"].map(", ".join)))


def _print(frame: pd.DataFrame) -> None:
    text = frame.map(lambda cell: ("no", "yes")[cell] if isinstance(cell, bool) else str(cell))
    rows = [[name.replace("_", " ") for name in frame.columns], *text.to_numpy().tolist()]
    widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip().replace("\n", " ") for row in rows)
    emit(printable("\n".join(lines) + "\n").encode())
