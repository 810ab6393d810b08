"""Showing users' text as text. Most Streamlit labels render Markdown, so it never goes in one."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.data.outcomes import OUTCOMES
from pll_core.figures.palette import label_colour
from pll_core.figures.plot_text import for_plot as for_plot
from pll_core.figures.plot_text import percent as percent
from pll_core.runtime.array_types import Indices, Vector
from pll_core.ui.widgets.advice import with_controls


def title_bar(title: str) -> DeltaGenerator:
    """Draw a page's title. Returns its row, which has room for page-wide controls."""
    bar = st.container(horizontal=True, vertical_alignment="center", key="title-bar")
    bar.title(title, anchor=False)
    return bar


def notes(lines: Iterable[str]) -> None:
    worded = map(with_controls, lines)
    if body := "".join(f'<div class="pll-note">{escape(line)}</div>' for line in worded):
        st.html(body)


def problem(message: str) -> None:
    worded = escape(with_controls(message))
    st.html(f'<div class="pll-note pll-problem" role="alert">{worded}</div>')


def caution(line: str) -> None:
    st.html(f'<div class="pll-note pll-caution" role="status">{escape(line)}</div>')


def faint(line: str) -> None:
    st.html(f'<div class="pll-faint">{escape(line)}</div>')


def facts(rows: Mapping[str, object]) -> None:
    cells = (
        f"<tr><td>{escape(name)}</td><td>{escape(str(v))}</td></tr>" for name, v in rows.items()
    )
    st.html(f'<table class="pll-facts">{"".join(cells)}</table>')


def figures(values: Mapping[str, str], meanings: Mapping[str, str] | None = None) -> None:
    """A row of headline figures. These are our own words and numbers, never users' text."""
    for column, (name, value) in zip(st.columns(len(values)), values.items(), strict=True):
        column.metric(name, value, help=(meanings or {}).get(name), border=True)


def chip(name: str, index: int, suffix: str = "") -> str:
    """A label with its colour, as HTML."""
    dot = f'<i style="background:{label_colour(-1 if name in OUTCOMES else index)}"></i>'
    return f'<span class="pll-chip">{dot}{escape(name + suffix)}</span>'


def label_shares(names: Sequence[str], labels: Indices, shares: Vector) -> None:
    """A small bar for each of these labels."""
    rows = (
        f'<span>{escape(names[label])}</span><div><i style="width:{share:.1%};'
        f'background:{label_colour(label)}"></i></div><span>{percent(share)}</span>'
        for label, share in zip(labels, shares, strict=True)
    )
    st.html(f'<div class="pll-shares">{"".join(rows)}</div>')


def in_words(identifier: str) -> str:
    return identifier[0].upper() + identifier[1:].replace("_", " ")
