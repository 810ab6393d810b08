"""Everything that a project can be exported as."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pll_core.analysis.annotators.quality import AnnotatorReport
from pll_core.analysis.more_votes import expected_gain
from pll_core.data.dataset import Dataset
from pll_core.export import label_studio
from pll_core.export.file_tree import Files, check_tree_destination, write_tree
from pll_core.export.hugging_face import hugging_face
from pll_core.export.image_folder import image_folder
from pll_core.export.original_pictures import OriginalPictures
from pll_core.export.redact_emails import (
    AddressBook,
    without_addresses,
    without_reviewers_addresses,
)
from pll_core.export.result_table import result_table
from pll_core.export.tables import WRITERS, check_destination, csv_bytes, write_file
from pll_core.export.training_set import TrainingSet
from pll_core.export.xmp import sidecars
from pll_core.inference.result import Result
from pll_core.project.export_request import (
    CONFIGURATION,
    FILES,
    FOLDERS,
    IMAGE_FOLDER,
    REPORT,
    TASKS,
    TREES,
    XMP,
    Chosen,
    Request,
    chosen_items,
)
from pll_core.project.export_scores import score_columns
from pll_core.project.report import html_report
from pll_core.project.shared_review import SharedReview
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress, silent

SUFFIXES = tuple(f".{name}" for name in FILES)


@dataclass(frozen=True)
class Export:
    """One file's bytes, or many files that are made as they are read and then add to `notes`."""

    content: bytes | Files
    chosen: Chosen
    notes: list[str]

    def write(self, path: Path) -> None:
        if isinstance(self.content, bytes):
            write_file(self.content, path)
        else:
            write_tree(self.content, path)


def format_for(path: Path, asked: str | None) -> str:
    """The format to write at a path. Raises `InputError` if it cannot or must not be written."""
    ending = path.suffix.lower()
    if asked is None and ending in ("", ".zip") and not path.is_file():
        raise InputError(
            f"{path}: cannot write this kind of file. End the name in {', '.join(SUFFIXES)}, or "
            f"ask for the format {' or '.join(TREES)}."
        )
    if asked is None:
        check_destination(path, SUFFIXES)
        return ending[1:]
    Request(asked)
    if ending[1:] != asked and (ending in SUFFIXES or (asked in FILES and ending == ".zip")):
        wanted = f"End the name in .{asked}" if asked in FILES else "Name a folder or a .zip file"
        raise InputError(f"{path}: the ending does not fit the format {asked}. {wanted}.")
    if asked in TREES:
        check_tree_destination(path)
    else:  # a file of another kind is not replaced
        check_destination(path, SUFFIXES if path.is_file() else (ending,))
    return asked


def check_possible(dataset: Dataset, request: Request) -> None:
    if request.format == XMP and dataset.photos is None:
        raise InputError(
            "XMP sidecars hold the names of faces on photos, and these items are none. Choose "
            "another format."
        )
    if request.format == IMAGE_FOLDER and not (dataset.pictures or dataset.texts):
        raise InputError(
            "These items have neither pictures nor text to put into folders. Add them with "
            "--items, or choose another format."
        )


def export(review: SharedReview, run: int, request: Request, progress: Progress = silent) -> Export:
    """Unless the request keeps addresses, people who are known by e-mail address get a number."""
    result = review.result(run)
    check_possible(dataset := result.dataset, request)
    chosen = chosen_items(review.store.data(run), result, request)
    if not len(rows := chosen.rows):
        raise InputError(f"No item is left to export ({chosen.why}). Widen the choice.")
    if request.format == REPORT:
        shown = result if request.addresses else without_reviewers_addresses(result)
        page = html_report(review, run, chosen._replace(result=shown), addresses=request.addresses)
        return Export(page, chosen, [])
    if request.format in (TASKS, CONFIGURATION):
        return _for_label_studio(chosen, request)
    if request.format == XMP:
        told = chosen.doubtful_names()
        return Export(sidecars(result, rows, request.originals, told, progress), chosen, told)

    book = None if request.addresses else AddressBook()
    scores, notes = score_columns(review, run, request.scores, progress)
    more: dict[str, Any] = dict(scores)
    if request.more_votes:
        more |= {
            "expected_gain": expected_gain(result),
            "answered_by": _voters(dataset, rows, book),
        }
    suffix = f".{request.format}"
    table = result_table(result, suffix, probabilities=request.probabilities, book=book, more=more)
    if request.format not in FOLDERS:
        return Export(WRITERS[suffix](table.iloc[rows]), chosen, notes)
    pictures = OriginalPictures(dataset, request.originals)
    data = TrainingSet(result, rows, table, pictures, chosen.summary(), progress, notes)
    layout = image_folder if request.format == IMAGE_FOLDER else hugging_face
    return Export(layout(data), chosen, notes)


def _for_label_studio(chosen: Chosen, request: Request) -> Export:
    dataset = chosen.result.dataset
    editor = label_studio.Editor.of(dataset, request.from_name, request.to_name)
    if request.format == CONFIGURATION:
        return Export(label_studio.configuration(dataset, editor), chosen, [])
    content = label_studio.tasks(
        chosen.result,
        chosen.rows,
        editor,
        predictions=not request.more_votes,  # a vote that follows ours would tell nothing
        picture_url=request.picture_url,
        addresses=request.addresses,
    )
    return Export(content, chosen, task_notes(chosen, request))


def task_notes(chosen: Chosen, request: Request) -> list[str]:
    """What would keep Label Studio's editor from showing these tasks."""
    dataset, notes = chosen.result.dataset, []
    editor = label_studio.Editor.of(dataset, request.from_name, request.to_name)
    if not request.picture_url and label_studio.has_bare_names(dataset, chosen.rows):
        notes.append(
            "Label Studio cannot show a picture by its file name alone. Say where it finds them, "
            "or put them inside the tasks, with --picture-url."
        )
    if not (editor.known or request.to_name or request.more_votes):
        notes.append(
            "The loaded export does not say what the tag that shows the item is called, so "
            f'"{editor.to_name}" is assumed. With a wrong name the editor shows no prediction. '
            "Give the control's toName with --to-name."
        )
    return notes


def _voters(dataset: Dataset, rows: Indices, book: AddressBook | None) -> list[str]:
    """Who has answered on each of these items. Their next answer would only replace that one."""
    people: list[list[str]] = [[] for _ in dataset.items]
    if (answers := dataset.answers) is not None:
        names = list(map(book.hide, dataset.annotators)) if book else dataset.annotators
        wanted = np.isin(answers.item, rows) & (answers.annotator >= 0)
        for row, person in zip(answers.item[wanted], answers.annotator[wanted], strict=True):
            people[row].append(names[person])
    return ["|".join(sorted(each)) for each in people]


def annotators_bytes(result: Result, *, addresses: bool = False) -> bytes:
    """Each annotator's record as CSV, the least accurate first."""
    if result.dataset.answers is None:
        raise InputError("This data has candidate sets but no annotators.")
    table = AnnotatorReport(result).table().sort_values("accuracy", kind="stable")
    return csv_bytes(table if addresses else without_addresses(table))
