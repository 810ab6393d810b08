"""A dataset at a glance, with its receipt."""

import numpy as np
import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.data.receipt import Receipt, abridged
from pll_core.project.project import Project
from pll_core.runtime.cache import cached_per_owner
from pll_core.ui.routes import page_named
from pll_core.ui.shell.session import open_project
from pll_core.ui.widgets import charts, item, text


def heading(project: Project) -> None:
    with text.title_bar("Data"):
        if st.button("Open or start another project"):
            open_project(None, "data")
        if st.button("See the results", type="primary"):
            st.switch_page(page_named("disambiguate"))
    text.faint(f"{project.name}, kept in {project.folder}")
    counts(project.dataset)


def show(project: Project) -> None:
    dataset = project.dataset
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("How many candidates an item has")
        charts.draw(charts.candidate_counts(dataset))
    with right:
        st.subheader("How often each label is a candidate")
        charts.draw(charts.label_counts(dataset))
    st.subheader("Some of the items")
    item.gallery(dataset, np.unique(np.linspace(0, len(dataset.items) - 1, 8).astype(int)))
    receipt(dataset.receipt)


def counts(dataset: Dataset) -> None:
    text.figures(_figures(dataset))


@cached_per_owner
def _figures(dataset: Dataset) -> dict[str, str]:
    summary = dataset.summary()
    figures = {"Items": f"{summary['items']:,}", "Labels": f"{len(dataset.labels):,}"}
    if dataset.photos is not None:
        figures = {"Photos": f"{len(dataset.photos):,}"} | figures
    if dataset.answers is not None:
        figures |= {
            "Answers": f"{summary['answers']:,}",
            "Annotators": f"{summary['annotators']:,}",
        }
    figures["With several candidates"] = text.percent(summary["ambiguous_items"] / summary["items"])
    content = "Pictures" if dataset.pictures else "Text" if dataset.texts else "None"
    figures["Features"] = f"{summary['features']:,}" if summary["features"] else content
    return figures


def receipt(account: Receipt, *, notes: bool = True) -> None:
    st.subheader("Receipt")
    dropped = "".join(
        f", {count:,} dropped as {why}" for why, count in sorted(account.dropped.items())
    )
    files: dict[str, str] = {}
    for number, file in enumerate(account.files[:30], start=1):
        roles = [f"{role}: {abridged(names)}" for role, names in file.columns.items()]
        name = f"{file.name} (file {number})" if file.name in files else file.name
        files[name] = "; ".join([file.extent, *roles])
    rows = {account.noun: f"{account.read:,} read, {account.used:,} used{dropped}"}
    text.facts((rows if account.read else {}) | files)
    text.notes(account.notes * notes)
