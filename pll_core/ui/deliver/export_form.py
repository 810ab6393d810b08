"""Choosing what to export and in which format, and downloading it."""

from dataclasses import replace

import streamlit as st

from pll_core.export.original_pictures import OriginalPictures
from pll_core.export.tables import check_fits
from pll_core.project import downloads
from pll_core.project.export_request import (
    FOLDERS,
    HUGGING_FACE,
    IMAGE_FOLDER,
    REPORT,
    TABLES,
    TASKS,
    XMP,
    Chosen,
    Request,
    chosen_items,
)
from pll_core.project.project import Project
from pll_core.runtime.errors import counted
from pll_core.ui import address, selection
from pll_core.ui.deliver import label_studio, scores
from pll_core.ui.roles import is_lead
from pll_core.ui.widgets import download, item, text

_PURPOSES = {"labels": "The labels", "votes": "Ask for more votes"}
_FORMATS = {
    "csv": "CSV",
    "xlsx": "Excel",
    "parquet": "Parquet",
    "jsonl": "JSON Lines",
    IMAGE_FOLDER: "Image folder, for torchvision",
    HUGGING_FACE: "Hugging Face dataset",
    XMP: "XMP sidecars, for photo tools",
    TASKS: "Label Studio tasks",
    REPORT: "Report (HTML)",
}
_TABLE = "One row for each item: its label, the confidence, who decided, why, and its metadata."
_CONTENTS = {
    IMAGE_FOLDER: "A zip with a folder of pictures or texts for each label, and a file with the "
    "soft labels and metadata.",
    HUGGING_FACE: "A zip of a folder for `load_dataset`, with the items themselves, their labels, "
    "soft labels and metadata.",
    XMP: "A zip with a small file for each photo, which holds its faces and their names. Unpack "
    "it into the photos' folder. The photos themselves are not changed.",
    TASKS: "Tasks to import. Once they are annotated, add Label Studio's export on the Data page, "
    "and the votes land on these same items.",
    REPORT: "One page on the audit, the method, the annotators and what was read.",
}
_USUAL_BUDGET, _SHOWN = 100, 6


def export(project: Project, run: int) -> None:
    st.subheader("Export")
    if not is_lead():
        st.write("Only a lead can export the labels.")
        return
    data, result = project.store.data(run), project.review.result(run)
    request = _which_items(
        Request(selector=selection.wanted_only(data, result)), len(result.labels)
    )
    outcome = st.container()
    request = replace(request, format=_format(request, result.dataset.photos is not None))
    downloads.check_possible(result.dataset, request)
    chosen = chosen_items(data, result, request)
    with outcome:
        _show_outcome(chosen, request)
    if not len(chosen.rows):
        return
    check_fits(f".{request.format}", len(chosen.rows))
    if request.format in FOLDERS and result.dataset.pictures:
        outlook = OriginalPictures(result.dataset).outlook(chosen.rows)
        text.notes([outlook or "The pictures go out as their original files."])
    if request.format == XMP:
        for warning in chosen.doubtful_names():
            text.caution(warning)
    if request.format == TASKS:
        request = label_studio.options(chosen, request)
    request = request if request.format == XMP else _columns(request)
    if request.format in (*TABLES, *FOLDERS):
        wanted, ready = scores.options(project, run)
        if not ready:
            return
        request = replace(request, scores=wanted)
    total = counted(len(result.labels), "item")
    title = f"Download {len(chosen.rows):,} of {total}" if chosen.why else "Download"
    with st.container(horizontal=True):
        download.button(title, "export", project, run, request.parameters(), primary=True)
        if request.format == TASKS:
            label_studio.offer_configuration(project, run, request)
    if request.more_votes:
        st.caption("The first of them:")
        item.gallery(result.dataset, chosen.rows[:_SHOWN], result, small=True)


def _which_items(request: Request, n_items: int) -> Request:
    purpose = st.segmented_control(
        "What to export",
        _PURPOSES,
        format_func=_PURPOSES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **address.choice("for", _PURPOSES, "labels"),
    )
    if purpose == "votes":
        usual = max(min(_USUAL_BUDGET, n_items // 5), 1)
        budget = st.number_input(
            "Votes that you can ask for", 1, n_items, **address.number("votes", 1, n_items, usual)
        )
        return replace(request, more_votes=budget)
    least = st.slider(
        "Lowest confidence", 0, 100, format="%d%%", **address.number("confidence", 0, 100, 0)
    )
    return replace(request, min_confidence=least / 100 or None)


def _format(request: Request, of_photos: bool) -> str:
    offered = [name for name in _FORMATS if name in (*TABLES, TASKS) or not request.more_votes]
    offered = [name for name in offered if name != XMP or of_photos]
    name = st.selectbox(
        "Format",
        offered,
        format_func=_FORMATS.__getitem__,
        **address.choice("format", offered, "csv"),
    )
    st.caption(_CONTENTS.get(name, _TABLE))
    return name


def _show_outcome(chosen: Chosen, request: Request) -> None:
    if not len(chosen.rows):
        text.problem(f"No item is left to export ({chosen.why}).")
        return
    if chosen.why:
        text.caution(chosen.extent)
    if request.more_votes:
        text.faint(chosen.promise())
        return
    accuracy = "None" if chosen.accuracy is None else f"{chosen.accuracy:.1%}"
    meaning = "The mean of their confidences, which " + (
        "gold or audited items have recalibrated."
        if chosen.result.calibrated
        else "are the model's own estimates until an audit checks them."
    )
    text.figures(
        {"Items to export": f"{len(chosen.rows):,}", "Their estimated accuracy": accuracy},
        {"Their estimated accuracy": meaning},
    )


def _columns(request: Request) -> Request:
    probabilities = st.checkbox(
        "Add every label's probability",
        disabled=request.format in (TASKS, REPORT),
        **address.switch("probabilities"),
    )
    addresses = st.checkbox(
        "Include e-mail addresses",
        help="Otherwise, people who are known by an e-mail address get a number instead.",
        **address.switch("addresses"),
    )
    return replace(request, probabilities=probabilities, addresses=addresses)
