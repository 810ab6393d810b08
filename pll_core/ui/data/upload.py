"""Uploaded files: how they were read, and the way on to the first run."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from pll_core.data.dataset import Dataset
from pll_core.features.encoders.embed import NONE, embedded, kinds_to_embed
from pll_core.inference.result import Recipe
from pll_core.project import workspace
from pll_core.project.photo_uploads import ANNOTATIONS
from pll_core.project.project import Project
from pll_core.project.uploads import Upload
from pll_core.readers.load import read
from pll_core.readers.records.choice_errors import QuestionError, ReadingError
from pll_core.runtime.atomic_files import app_folder
from pll_core.runtime.errors import InputError, quoted
from pll_core.ui.cookies import visitor
from pll_core.ui.data import (
    addition,
    corrections,
    encoders,
    overview,
    photo_check,
    photo_folder,
    rival_cards,
    upload_files,
)
from pll_core.ui.shell.session import current_project, open_project
from pll_core.ui.widgets import text, unfinished_upload
from pll_core.ui.widgets.method_form import offer_none
from pll_core.ui.widgets.start_run import is_busy, start_project

ADD, REPLACE = "add", "replace"
_UPDATES = {ADD: "Add to its data", REPLACE: "Replace all its data"}
_STYLE = Path(__file__).with_name("style.css")


def drop_zone() -> None:
    files = st.file_uploader(
        "**Or drop in your own data:** annotations (CSV, Excel, MATLAB, JSON or a tool's export), "
        "with any features or a zip of pictures; or photos with their captions",
        accept_multiple_files=True,
        key="files",
    )
    if files:
        begin(files)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Templates:", width="content")
        for template in sorted((app_folder() / "sample_data" / "templates").glob("*.csv")):
            title = template.stem.replace("_", " ")
            st.download_button(
                title, template.read_bytes(), template.name, type="tertiary", on_click="ignore"
            )
    photo_folder.offer("**Or name the faces in a folder** of photos with captions")


def offer_addition(project: Project) -> None:
    if not is_busy(project):
        unfinished_upload.offer(project.folder)
    label = "More votes or candidate sets, new items, features, pictures, text or known labels"
    if of_photos := project.dataset.photos is not None:
        label = "More photos or a zip of them, captions, boxes or known labels"
    if files := st.file_uploader(label, accept_multiple_files=True):
        begin(files, ADD)
    if of_photos:
        photo_folder.offer("Or a folder of photos", update=ADD)
    st.caption(
        "You see what would change before anything does, and can also choose to replace all the "
        "data. Decisions, exclusions and earlier runs stay."
    )


def begin(files: Sequence[UploadedFile], update: str = "") -> None:
    """Go on to checking these files. `update` is `ADD` or `REPLACE` for the open project."""
    st.query_params["upload"] = workspace.stage((file.name, file.getvalue()) for file in files)
    if update:
        st.query_params["update"] = update
    st.rerun()


def staged() -> Upload | None:
    return Upload.open(st.query_params.get("upload", ""))


@st.cache_resource(max_entries=2, show_spinner="Reading the files", scope="session")
def _read(
    uses: dict[str, str], reading: dict[str, Any], _existing: Dataset | None, key: str
) -> Dataset | InputError:
    """`key` stands for the data that the files add to, which is too large to hash."""
    files = {use: [file for file in uses if uses[file] == use] for use in upload_files.PURPOSES}
    known: dict[str, Any] = {use: files[use][0] for use in ("truth", "gold") if files[use]}
    if twice := [use for use in known if len(files[use]) > 1]:
        title = upload_files.PURPOSES[twice[0]]
        return InputError(f'Only one file can be used as "{title}". Leave the others out.')
    try:
        return read(
            files["annotations"], items=files["items"], existing=_existing, **known, **reading
        )
    except InputError as error:
        return error.with_traceback(None)


def check_and_run(upload: Upload) -> None:
    st.html(_STYLE)
    st.title("Check what was read")
    project = current_project() if "update" in st.query_params else None
    data = project.store.data() if project and _is_addition(project) else None
    existing = data.dataset if data else None
    noted = partial(_note_destination, upload)
    to = photo_check.Destination(project, existing, data.key if data else "", noted)
    if (kind := photo_check.kind_of(upload, to)) != ANNOTATIONS:
        photo_check.check_and_run(upload, kind, to)
        return
    uses = upload_files.purposes(upload, existing.labels if existing else None)
    named = {str(file): use for file, use in uses.items()}
    outcome = _read(named, upload.choices.reading, existing, data.key if data else "")
    dataset = outcome if isinstance(outcome, Dataset) else None
    shown = dataset and (dataset if existing else _as_it_will_be(dataset))
    with st.container():
        _show_outcome(upload, shown or outcome, counts=not existing)
    with st.container():
        if dataset and project:
            note = partial(_note_destination, upload, project.folder)
            addition.offer(project, dataset, upload.discard, note, adding=bool(existing))
        elif dataset:
            title = next(file.stem for file in uses if uses[file] == "annotations")
            _offer_new_project(dataset, title, upload)
        elif not project:
            st.button("Find the labels", type="primary", disabled=True)
        if st.button("Back to the project" if project else "Start over"):
            upload.discard()
            open_project(project.folder if project else None, "data")
    st.subheader("Files")
    corrections.settings(upload, dataset.receipt if dataset else None)
    upload_files.show(upload, uses, shown)
    if shown is not None:
        overview.receipt(shown.receipt, notes=False)


def _as_it_will_be(dataset: Dataset) -> Dataset:
    """The dataset without the few numeric columns that give way to its pictures or texts."""
    gives_way = dataset.features is not None and kinds_to_embed(dataset)
    return dataset.without_features() if gives_way else dataset


def _show_outcome(upload: Upload, outcome: Dataset | InputError, *, counts: bool) -> None:
    """The counts of what was read, or the question or fault that stops it."""
    if isinstance(outcome, Dataset):
        first = outcome.receipt.files[0]
        if len(first.questions) > 1:
            corrections.question(upload, first.questions, first.question, first.wordings)
        if counts:
            overview.counts(outcome)
            text.notes(outcome.receipt.notes)
    elif isinstance(outcome, QuestionError):
        text.notes([outcome.cause])
        corrections.question(upload, outcome.options, None, outcome.wordings)
    elif isinstance(outcome, ReadingError):
        rival_cards.show(upload, outcome)
    else:
        text.problem(str(outcome))


def _note_destination(upload: Upload, folder: Path) -> None:
    """Record where the files go, so that the page can lead back here if that is cancelled."""
    choices = upload.choices
    choices.project, choices.visitor = folder.name, visitor()
    choices.update = st.query_params.get("update", "")
    upload.save()


def _is_addition(project: Project) -> bool:
    """The choice stands in the URL, where "yes" has always meant replacing the data."""
    st.session_state["update-as"] = ADD if st.query_params["update"] == ADD else REPLACE
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.segmented_control(
            "Use these files to",
            _UPDATES,
            format_func=_UPDATES.__getitem__,
            key="update-as",
            required=True,
            label_visibility="collapsed",
            on_change=lambda: st.query_params.update(update=st.session_state["update-as"]),
        )
        text.faint(f'For the project "{project.name}"')
    return chosen == ADD


def _offer_new_project(dataset: Dataset, title: str, upload: Upload) -> None:
    chosen = {kind: name for kind, name in encoders.choose_all(dataset).items() if name != NONE}
    if dataset.features is not None and kinds_to_embed(dataset):
        use = "are kept as metadata" if chosen else "then become the features"
        text.faint(f"These numeric columns {use}: {quoted(dataset.feature_names)}.")
    question = "Items in one group have different labels, like faces in a photo"
    usual = Recipe().suited_to(dataset)
    distinct = bool(dataset.groups) and st.checkbox(question, usual.distinct_groups)
    recipe = Recipe(distinct_groups=distinct, allow_none=offer_none(dataset, usual.allow_none))
    fetches = any(encoders.needs_download(kind, name) for kind, name in chosen.items())
    action = "Download the model and find the labels" if fetches else "Find the labels"
    if st.button(action, type="primary"):
        load = partial(embedded, dataset, chosen)
        _note_destination(upload, folder := workspace.new_folder(title))
        start_project(title, load, recipe, upload.discard, folder, dataset if chosen else None)
        open_project(folder, "disambiguate")
