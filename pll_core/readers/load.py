"""From files, DataFrames and arrays to a dataset with features."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from pll_core.data.dataset import Dataset
from pll_core.features.encoders.embed import with_features
from pll_core.readers.assemble import read_job
from pll_core.readers.photos.known_labels import placed_labels
from pll_core.readers.photos.read_photos import read_photos
from pll_core.readers.photos.recognise import adds_photos, advice, checked
from pll_core.readers.photos.survey import PhotoJob
from pll_core.readers.records.file_content import ReadOptions, UndecidedError
from pll_core.readers.rivals import choice_error
from pll_core.readers.tables.inputs import Inputs, input_names, opened
from pll_core.readers.tables.role_names import ITEM_ROLES
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress, silent


def load(
    *inputs: Any,
    items: Any = (),
    question: str | None = None,
    truth: Any = None,
    gold: Any = None,
    layout: str | None = None,
    columns: Mapping[str, str | Iterable[str]] | None = None,
    label_separator: str | None = None,
    image_encoder: str | None = None,
    text_encoder: str | None = None,
    progress: Progress = silent,
    missing: str | Iterable[str] | None = None,
    header: bool | None = None,
    transpose: bool = False,
    sheet: str | Iterable[str] | None = None,
    faces: bool = False,
    boxes: Any = None,
    names: Any = None,
    name_tagger: str | None = None,
) -> Dataset:
    """Read annotations, and what is known about their items, as one dataset.

    Parameters
    ----------
    *inputs : path, DataFrame or array, or a list of them
        Votes or candidate sets, in any layout of docs/formats.md. An array of 0 and 1, dense or
        sparse, is items x labels.
    items : path, DataFrame or array, or a list of them
        Features, pictures, text and metadata, joined by item id, or by position without ids.
    question : str, optional
        Which of several questions or label columns to read.
    truth, gold : path, DataFrame, Series, dict or array, optional
        A label per item. `truth` only scores a result, while `gold` labels are held fixed.
    layout : {"candidates", "long", "wide", "indicator", "lists"}, optional
    columns : dict, optional
        Column names by role, such as ``{"item": "photo", "features": ["x", "y"]}``.
    label_separator : str, optional
        The mark between the labels in a cell.
    image_encoder, text_encoder : str, optional
        For items without given features: "quick" (the default without a GPU), "full", a Hugging
        Face model, a folder, "builtin" or "none".
    progress : callable, optional
        Called with the share done and a description.
    missing : str or list of str, optional
        The marks that stand for no answer, such as "NA"; "" says that there are none.
    header : bool, optional
        Whether the first row names the columns. Without a header they are "1", "2" and so on.
    transpose : bool
        Whether a row is an annotator and a column an item.
    sheet : str or list of str, optional
        The sheets of a workbook, or the entries of a zip, to read.
    faces : bool
        The files are photos and their captions, as in docs/faces.md. Each face becomes an item,
        and the names in its photo's caption are its candidates.
    boxes : path or DataFrame, or a list of them, optional
        A table or COCO file of boxes on the photos, or photos that have XMP regions. Each box
        becomes an item. Without `faces` they may show anything, and no face library is needed.
    names : path or list of str, optional
        The names to look for in the captions, in place of a pretrained tagger.
    name_tagger : str, optional
        A Hugging Face model or a folder, in place of the default tagger, which is for English.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        For anything that cannot be read, with the place, the cause and a remedy. If the files can
        be read in several ways, its `rivals` give each reading's `title` and `keywords`.

    Examples
    --------
    >>> votes = pd.DataFrame({"item": [1, 1, 2], "annotator": list("aba"), "label": list("xyx")})
    >>> dataset = pll_core.load(votes, items=pd.DataFrame({"item": [1, 2], "site": ["n", "s"]}))
    >>> dataset.items, dataset.labels, dataset.metadata["site"].tolist()
    (('1', '2'), ('x', 'y'), ['n', 's'])
    """
    dataset = read(
        *inputs,
        items=items,
        question=question,
        truth=truth,
        gold=gold,
        layout=layout,
        columns=columns,
        label_separator=label_separator,
        missing=missing,
        header=header,
        transpose=transpose,
        sheet=sheet,
        faces=faces,
        boxes=boxes,
        names=names,
        name_tagger=name_tagger,
        progress=progress,
    )
    return with_features(dataset, image_encoder, text_encoder, progress)


def read(
    *inputs: Any,
    items: Any = (),
    question: str | None = None,
    truth: Any = None,
    gold: Any = None,
    layout: str | None = None,
    columns: Mapping[str, str | Iterable[str]] | None = None,
    label_separator: str | None = None,
    missing: str | Iterable[str] | None = None,
    header: bool | None = None,
    transpose: bool = False,
    sheet: str | Iterable[str] | None = None,
    faces: bool = False,
    boxes: Any = None,
    names: Any = None,
    name_tagger: str | None = None,
    existing: Dataset | None = None,
    progress: Progress = silent,
) -> Dataset:
    """`load` without the embedding. With `existing`, the inputs are to be added to that."""
    roles = {
        role: [named] * bool(named) if isinstance(named, str) else list(map(str, named))
        for role, named in (columns or {}).items()
    }
    given = Inputs()
    files = [file for group in inputs for file in given.several(group)]
    about_items = given.several(items)
    truth, gold = (None if file is None else given.one(file) for file in (truth, gold))
    marks = None if missing is None else _texts(missing)
    sheets = () if sheet is None else _texts(sheet)
    options = ReadOptions(
        question, layout, roles, label_separator, marks, header, transpose, sheets
    )
    boxed = given.several(boxes)
    known = {role: f for role, f in (("gold", gold), ("truth", truth)) if f is not None}
    if faces or boxed or adds_photos([*files, *about_items], existing):
        listed = _name_list(names)
        job = PhotoJob(
            [*files, *boxed, *about_items], faces, listed, options, existing, known, name_tagger
        )
        return read_photos(job, progress)
    if existing is not None and existing.photos and not (files or about_items):
        sources = {role: opened(file, input_names([file])) for role, file in known.items()}
        if placed := placed_labels(existing, sources):
            return placed
    if names is not None or name_tagger:
        raise InputError("Names are found in the captions of photos. Use --faces or --boxes too.")
    chosen = layout or question or roles
    try:
        dataset = read_job(files, about_items, truth, gold, options, existing)
    except UndecidedError as undecided:
        if about_photos := advice(files):
            undecided.args = (f"{about_photos} If it holds annotations: {undecided}",)
        # Other files may not fit a wrong reading, and would then hide it as a choice.
        about_votes = {r: names for r, names in roles.items() if r not in ITEM_ROLES}
        raise choice_error(
            undecided,
            replace(options, columns=about_votes),
            lambda tried: read_job(files, [], None, None, tried, existing),
        ) from None
    except InputError as error:
        raise (not chosen and advice(files)) or error from None
    return dataset if chosen else checked(dataset)


def _name_list(names: Any) -> Path | tuple[str, ...] | None:
    if isinstance(names, str | PathLike):
        return Path(names)
    if getattr(names, "ndim", 1) > 1:
        raise InputError("names takes a file or a list of names. Give one column of the table.")
    return None if names is None else tuple(name for name in names if isinstance(name, str))


def _texts(given: Any) -> tuple[str, ...]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return tuple(map(str, [given] if is_one else given))
