"""Uploaded photos: what was found among the files, and the way on to their faces."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from cachetools import LRUCache

from pll_core.data.dataset import Dataset
from pll_core.data.receipt import Receipt
from pll_core.features.encoders import pretrained
from pll_core.features.encoders.download import is_here
from pll_core.features.encoders.embed import NONE, with_features
from pll_core.features.encoders.name_tagger import DEFAULT_TAGGER
from pll_core.features.faces import models
from pll_core.inference.result import Recipe
from pll_core.project import background_jobs, photo_uploads, workspace
from pll_core.project.photo_uploads import (
    ANNOTATIONS,
    BOXES,
    FACES,
    GOLD,
    IGNORE,
    NAMES,
    PHOTOS,
    TRUTH,
)
from pll_core.project.project import Project
from pll_core.project.uploads import Upload
from pll_core.readers import classify_upload
from pll_core.readers.load import read
from pll_core.readers.photos.photo_files import holds_photos
from pll_core.readers.photos.photo_table import CHOSEN_AS
from pll_core.readers.photos.survey import PhotoJob, Survey, survey
from pll_core.readers.records.file_content import ReadOptions
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress, part
from pll_core.ui.data import addition, column_roles, encoders, overview, photo_folder, upload_files
from pll_core.ui.data.corrections import stored
from pll_core.ui.shell.session import open_project
from pll_core.ui.widgets import text
from pll_core.ui.widgets.progress import show_work
from pll_core.ui.widgets.start_run import start_project

_KINDS = {FACES: "Photos, find the faces", BOXES: "Photos with boxes", ANNOTATIONS: "Annotations"}
_PURPOSES = {PHOTOS: "Photos, captions or boxes", NAMES: "Names to look for"} | {
    use: upload_files.PURPOSES[use] for use in (TRUTH, GOLD, IGNORE)
}
_read_in_background: LRUCache[str, Dataset] = LRUCache(4)
_purposes = st.cache_data(max_entries=64, show_spinner=False)(photo_uploads.guessed_purposes)
_preview = st.cache_data(max_entries=64, show_spinner=False)(classify_upload.preview)


@dataclass(frozen=True)
class Destination:
    """`project` is None for a new one, and `existing` is None unless the files add to its data.

    `key` stands for that data. `note` records the folder that the files are sent to.
    """

    project: Project | None
    existing: Dataset | None
    key: str
    note: Callable[[Path], None]


@st.cache_data(max_entries=64, show_spinner="Looking at the files")
def _guess(files: list[Path], folder: str, _existing: Dataset | None, key: str) -> str | None:
    return photo_uploads.guessed_kind(files, folder, _existing)


def kind_of(upload: Upload, to: Destination) -> str:
    """How the files are read. The question is shown only where there are signs of photos."""
    photo_folder.forget_if_shared(upload)
    choices = upload.choices
    guess = _guess(photo_uploads.own_files(upload), choices.folder, to.existing, to.key)
    if to.existing is not None and to.existing.photos is None:
        return ANNOTATIONS
    if guess is None and not choices.kind:
        return ANNOTATIONS

    def change(kind: str) -> None:
        choices.kind, choices.purposes, choices.reading = kind, {}, {}

    kind = choices.kind or guess or ANNOTATIONS
    stored(upload, st.segmented_control, "kind", kind, change)(
        "Read the files as", _KINDS, format_func=_KINDS.__getitem__, required=True
    )
    return kind


@st.cache_resource(max_entries=2, show_spinner="Looking for the photos", scope="session")
def _survey(_job: PhotoJob, key: str) -> Survey | InputError:
    try:
        return survey(_job)
    except InputError as error:
        return error.with_traceback(None)


def check_and_run(upload: Upload, kind: str, to: Destination) -> None:
    guessed = _purposes(photo_uploads.own_files(upload))
    uses = {file: upload.choices.purposes.get(file.name, use) for file, use in guessed.items()}
    found: Survey | InputError
    try:
        keywords = photo_uploads.keywords(upload, uses, kind)
        key = json.dumps([upload.token, keywords, to.key], default=str)
        options = ReadOptions(columns=keywords["columns"] or {})
        files = keywords.get("items") or keywords["boxes"]
        found = _survey(PhotoJob(files, kind == FACES, keywords[NAMES], options, to.existing), key)
    except InputError as error:
        found = error
    with st.container():
        if isinstance(found, InputError):
            text.problem(str(found))
        else:
            _figures(found)
            _offer(upload, keywords, key, found, to)
        if st.button("Back to the project" if to.project else "Start over"):
            upload.discard()
            open_project(to.project.folder if to.project else None, "data")
    st.subheader("Files")
    _files(upload, uses, found.receipt if isinstance(found, Survey) else Receipt())


def _figures(found: Survey) -> None:
    counts = {
        "Photos": (photos := len(found.files.photos.keys() | found.told.keys())),
        "Captions in tables": (captions := sum(bool(t.caption) for t in found.told.values())),
        "Boxes in tables": sum(len(told.boxes) for told in found.told.values()),
        "Names to look for": len(found.names or ()),
    }
    text.figures({title: f"{count:,}" for title, count in counts.items() if count})
    text.notes(found.receipt.notes)
    if captions < photos:
        text.faint(
            "Where no table has a photo's caption, it is read from the photo's IPTC or XMP, or "
            "from a sidecar."
        )


def _offer(
    upload: Upload, keywords: dict[str, Any], key: str, found: Survey, to: Destination
) -> None:
    if to.project and (dataset := _read_in_background.get(key)):
        if to.existing is None:
            overview.counts(dataset)
        note = partial(to.note, to.project.folder)
        addition.offer(to.project, dataset, upload.discard, note, adding=to.existing is not None)
        return
    faces = bool(keywords.get("faces"))
    encoder = NONE if faces or to.project else encoders.choose("image")
    fetches_faces, ready = _face_models() if faces and found.files.photos else (False, True)
    fetches = fetches_faces or encoders.needs_download("image", encoder)
    if found.names is None and _lacks_tagger():
        text.faint(f"Names are found in captions with {DEFAULT_TAGGER}, downloaded once.")
        fetches = True
    action = "find the faces" if faces else "read the photos" if to.project else "name the boxes"
    action = f"Download the models and {action}" if fetches else action.capitalize()

    def load(progress: Progress) -> Dataset:
        if fetches_faces:
            models.download_models(part(progress, 0, 0.02))
        share = 1 if encoder == NONE else 0.3
        dataset = read(existing=to.existing, progress=part(progress, 0.02, share), **keywords)
        return with_features(dataset, encoder, NONE, part(progress, share, 1))

    running = background_jobs.is_running(key)
    if not running and st.button(action, type="primary", disabled=not ready):
        if to.project:
            background_jobs.start(key, lambda p: _read_in_background.__setitem__(key, load(p)))
            st.rerun()
        title = photo_uploads.title(keywords.get("items") or keywords["boxes"])
        to.note(folder := workspace.new_folder(title))
        recipe = Recipe(distinct_groups=True, allow_none=True)
        start_project(title, load, recipe, upload.discard, folder)
        open_project(folder, "disambiguate")
    if to.project:
        show_work(key)
        text.faint("You see what would change in the project before anything does.")
    elif faces:
        text.faint(
            "The photos stay on this machine. The numbers that describe a face are biometric "
            "data, and are kept in the project."
        )


def _lacks_tagger() -> bool:
    return pretrained.installed() and not is_here(DEFAULT_TAGGER)


def _face_models() -> tuple[bool, bool]:
    """Say what is lacking. Returns whether the button agrees to a download, and may be pressed."""
    if not models.has_dlib():
        text.problem(
            "Finding faces needs the library dlib. Stop the app, run “python studio.py faces” "
            "once in a terminal, and start the app again. This page will still be here."
        )
        return False, False
    if models.may_download() and models.lacking_models():
        text.notes([models.OFFER])
        return True, True
    try:
        models.model_folder()
    except InputError as error:
        text.problem(str(error))
        return False, False
    return False, True


def _files(upload: Upload, uses: dict[Path, str], receipt: Receipt) -> None:
    text.notes(upload.choices.notes)
    files = list(uses)
    loose = {f: None for f in files if holds_photos(f, files) and f.suffix.lower() != ".zip"}
    for file in (file for file in files if file not in loose):
        with st.container(border=True, gap="xsmall"):
            upload_files.heading(upload, file, uses[file], _PURPOSES)
            if uses[file] == PHOTOS and file.suffix.lower() not in (".zip", ".json"):
                own = next((own.columns for own in receipt.files if own.name == file.name), {})
                roles = {CHOSEN_AS[role]: own[role] for role in own if role in CHOSEN_AS}
                with suppress(InputError):  # reading the job reports it
                    column_roles.show(upload, file.name, _preview(file), roles)
    if names := [file.name for file in loose]:
        text.faint(f"Photos and sidecars: {', '.join(names[:8])}{' and more' * (len(names) > 8)}")
    photo_folder.offer("A folder of photos", upload)
    upload_files.offer_more(upload)
