"""The first screen."""

import time
from html import escape
from pathlib import Path

import streamlit as st

from pll_core.inference.result import Recipe
from pll_core.project import listing
from pll_core.readers.samples import SAMPLES
from pll_core.runtime.errors import counted
from pll_core.ui import address
from pll_core.ui.roles import is_lead
from pll_core.ui.routes import page_named
from pll_core.ui.shell.session import open_project
from pll_core.ui.widgets import text
from pll_core.ui.widgets.start_run import start_project

_CARDS = 8


def introduction() -> None:
    with text.title_bar("Find the true label among the candidates"):
        st.page_link(page_named("learn"), label="How it works", icon=":material/school:")
    st.write(
        "Captions, tags and crowds give each item several possible labels. "
        "PLL Studio picks one, says how sure it is, and shows why."
    )


def sample_cards() -> None:
    for column, sample in zip(st.columns(len(SAMPLES)), SAMPLES, strict=True):
        with column.container(border=True, height="stretch", gap="xsmall"):
            st.image((sample.folder / "cover.jpg").read_bytes(), width="stretch", alt=sample.title)
            st.markdown(f"**{sample.title}** :gray-badge[simulated]  \n{sample.blurb}")
            if st.button("Try this sample", key=f"sample-{sample.name}", width="stretch"):
                recipe = Recipe(distinct_groups=sample.boxed, allow_none=sample.boxed)
                open_project(start_project(sample.title, sample.load, recipe), "disambiguate")


def project_cards() -> None:
    """Draw a card for each project, the most recently used first."""
    if not (used := listing.recently_used()):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Your projects", anchor=False)
        page, pages = 1, -(-len(used) // _CARDS)
        if pages > 1:
            page = st.pagination(pages, **address.number("page", 1, pages, 1))
    with st.container(key="project-cards"):
        for folder in list(used)[(page - 1) * _CARDS :][:_CARDS]:
            with st.container(border=True, gap="xsmall", height="stretch"):
                st.html(_card(folder, listing.status(folder), used[folder]))
                if st.button("Open", key=f"open-{folder.name}", width="stretch"):
                    open_project(folder, "disambiguate")
    if is_lead():
        st.subheader("Start a new project", anchor=False)


def _card(folder: Path, status: listing.ProjectStatus, used: float) -> str:
    if status.problem:
        progress = "It needs attention. Open it to see why."
    elif not status.runs:
        progress = "No run yet"
    else:
        facts = [f"{status.reviewed:,} of {counted(status.items, 'item')} reviewed"]
        facts += [f"{status.disputed:,} disputed"] * bool(status.disputed)
        facts += [f"{status.audited.accuracy:.1%} right by audit"] if status.audited else []
        progress = " · ".join([*facts, counted(status.runs, "run")])
    when = f"Used {time.strftime('%d %b %Y, %H:%M', time.localtime(used))} · " * bool(used)
    return (
        f'<div class="pll-project"><b>{escape(status.name)}</b>'
        f'<progress value="{status.reviewed}" max="{max(status.items, 1)}"></progress>'
        f'<div>{progress}</div><div class="pll-faint">{when}{escape(folder.name)}</div></div>'
    )
