"""The files of an upload: what each is used as, its first rows, and adding more."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.project.uploads import Upload
from pll_core.readers import classify_upload
from pll_core.readers.records.media import is_picture_name
from pll_core.readers.rivals import example_votes
from pll_core.runtime.errors import InputError
from pll_core.ui.data import column_roles, rival_cards
from pll_core.ui.data.corrections import stored
from pll_core.ui.widgets import text

PURPOSES = {
    "annotations": "Annotations",
    "items": "Features, pictures or text",
    "truth": "True labels, only to score",
    "gold": "Known labels, held fixed",
    "ignore": "Leave out",
}
_MAX_PREVIEWS, _EXAMPLES = 6, 5

_purposes = st.cache_data(max_entries=64, show_spinner="Looking at the files")(
    classify_upload.purposes
)
_preview = st.cache_data(max_entries=256, show_spinner=False)(classify_upload.preview)


def purposes(upload: Upload, labels: tuple[str, ...] | None) -> dict[Path, str]:
    """What each file is used as: the user's choice, or else a guess."""
    guessed = _purposes(upload.files, labels)
    return {file: upload.choices.purposes.get(file.name, use) for file, use in guessed.items()}


def show(upload: Upload, uses: dict[Path, str], dataset: Dataset | None) -> None:
    text.notes(upload.choices.notes)
    pictures = [file.name for file in uses if is_picture_name(file.name)]
    others = [file for file in uses if not is_picture_name(file.name)]
    others.sort(key=lambda file: uses[file] != "annotations")
    for number, file in enumerate(others):
        with st.container(border=True, gap="xsmall"):
            heading(upload, file, uses[file], PURPOSES)
            if uses[file] != "ignore" and (number < _MAX_PREVIEWS or uses[file] != "annotations"):
                with suppress(InputError):  # reading the job reports it
                    _first_rows(upload, file, uses[file], dataset)
    if pictures:
        text.faint(f"Pictures: {', '.join(pictures[:8])}{' and more' * (len(pictures) > 8)}")
    offer_more(upload)


def offer_more(upload: Upload) -> None:
    if more := st.file_uploader("Add files", accept_multiple_files=True, key=upload.token):
        larger = upload.with_files((file.name, file.getvalue()) for file in more)
        st.query_params["upload"] = larger.token
        st.rerun()


def heading(upload: Upload, file: Path, use: str, titles: dict[str, str]) -> None:
    change = partial(upload.choices.purposes.__setitem__, file.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(file.name, width="stretch")
        stored(upload, st.selectbox, f"purpose-{file.name}", use, change)(
            "Use as",
            titles,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            width=260,
        )


def _first_rows(upload: Upload, file: Path, use: str, dataset: Dataset | None) -> None:
    files = dataset.receipt.files if dataset else []
    own = next((own for own in files if own.name.partition("/")[0] == file.name), None)
    if not classify_upload.is_tabular(file) and use != "annotations":
        return
    reading = (own.reading if own else upload.choices.reading) if use == "annotations" else {}
    cells = _preview(file, reading.get("header"), tuple(reading.get("sheet", ())))
    if use in ("truth", "gold"):
        st.dataframe(dict(list(cells.items())[:60]), hide_index=True, row_height=28)
        return
    shows_votes = dataset is not None and use == "annotations" and own is files[0]
    rows, outcome = st.columns([5, 2]) if shows_votes else (st.container(), None)
    with rows:
        column_roles.show(upload, file.name, cells, own.columns if own else {})
    if dataset and outcome:
        with outcome.container(gap="xxsmall"):
            st.markdown(f"**The {'votes' if dataset.answers else 'candidates'}, as read**")
            rival_cards.votes(example_votes(dataset, _EXAMPLES))
