"""The path of a folder of photos, which only the machine's owner may give."""

import streamlit as st

from pll_core.project import photo_uploads
from pll_core.project.uploads import Upload
from pll_core.runtime.errors import InputError
from pll_core.ui.shell.access import is_shared
from pll_core.ui.widgets import text


def offer(label: str, upload: Upload | None = None, update: str = "") -> None:
    """Go on to checking that folder, alone or with the files of `upload`."""
    if is_shared():
        return
    with (
        st.form("photo-folder", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        typed = st.text_input(
            label,
            upload.choices.folder if upload else "",
            placeholder="Its full path on this machine",
            help="The photos are read where they lie, and are never changed.",
            width=560,
        )
        sent = st.form_submit_button("Use this folder")
    if not sent or not (typed.strip() or upload):
        return
    try:
        if upload is None:
            upload = photo_uploads.folder_upload(typed)
        else:
            upload.choices.folder = typed.strip() and photo_uploads.checked_folder(typed)
            upload.save()
    except InputError as error:
        text.problem(str(error))
        return
    st.query_params.update({"upload": upload.token} | ({"update": update} if update else {}))
    st.rerun()


def forget_if_shared(upload: Upload) -> None:
    """An upload may date from before the server was shared."""
    if is_shared():
        upload.choices.folder = ""
