"""Plotly charts for several pages. Labels are tick texts, so Plotly parses none as a date."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.runtime.array_types import Indices, Matrix
from pll_core.runtime.cache import cached_per_owner
from pll_core.ui.widgets.text import for_plot, in_words
from pll_core.ui.widgets.theme import ACCENT, label_colour

_MAX_LABELS, _MAX_LETTERS = 30, 32
_LETTERS_ACROSS, _LETTERS_BELOW, _LETTER_PIXELS = 120, 6, 5  # the room for names under bars
_HISTORY = {"moved": "Share of items whose label moved", "objective": "Objective"}


def draw(figure: go.Figure, **options: Any) -> Any:
    figure.update_layout(margin={"l": 0, "r": 8, "t": 8, "b": 0}, hoverlabel={"namelength": -1})
    config = {"displayModeBar": "on_select" in options, "displaylogo": False}
    return st.plotly_chart(figure, config=config, **options)


def named_axis(names: Sequence[str], **options: Any) -> dict[str, Any]:
    ticks = {
        "tickvals": list(range(len(names))),
        "ticktext": [for_plot(n, _MAX_LETTERS) for n in names],
    }
    return ticks | {"automargin": True, "showgrid": False, "zeroline": False} | options


@cached_per_owner
def _candidate_totals(dataset: Dataset) -> tuple[Indices, Indices]:
    """How many items have each number of candidates, and how many have each label as one."""
    candidates = dataset.candidate_matrix
    return np.bincount(np.diff(candidates.indptr)), candidates.sum(axis=0)


def candidate_counts(dataset: Dataset) -> go.Figure:
    sizes = np.flatnonzero(totals := _candidate_totals(dataset)[0])
    counts = totals[sizes]
    bars = go.Bar(
        x=sizes, y=counts, marker_color=ACCENT, hovertemplate="%{y:,} items<extra></extra>"
    )
    across = {"title": "Candidates", "dtick": 1 if sizes[-1] < 25 else None}
    return go.Figure(bars).update_layout(height=230, xaxis=across, yaxis_title="Items")


def label_counts(dataset: Dataset) -> go.Figure:
    return items_per_label(dataset.labels, _candidate_totals(dataset)[1])


def items_per_label(every_name: Sequence[str], counts: Indices) -> go.Figure:
    labels = np.argsort(-counts, kind="stable")[:_MAX_LABELS]
    names = [every_name[label] for label in labels]
    bars = go.Bar(
        y=counts[labels],
        marker_color=[label_colour(label) for label in labels],
        hovertext=[for_plot(name) for name in names],
        hovertemplate="%{hovertext}: %{y:,} items<extra></extra>",
    )
    title = f"The {_MAX_LABELS} commonest labels" if len(counts) > _MAX_LABELS else "Label"
    across, height = named_axis(names, title=title), 230
    longest = min(max(map(len, names), default=0), _MAX_LETTERS)
    if longest * len(names) > _LETTERS_ACROSS and longest > _LETTERS_BELOW:
        across["tickangle"] = 90
        height += _LETTER_PIXELS * (longest - _LETTERS_BELOW)
    return go.Figure(bars).update_layout(height=height, xaxis=across, yaxis_title="Items")


def convergence(history: list[dict[str, float]]) -> go.Figure:
    key = next(key for key in (*_HISTORY, *history[0]) if key in history[0])
    values = [step[key] for step in history]
    line = go.Scatter(
        x=np.arange(1, len(values) + 1), y=values, mode="lines+markers", line_color=ACCENT
    )
    title = _HISTORY.get(key, in_words(key))
    return go.Figure(line).update_layout(
        height=280,
        xaxis_title="Round",
        yaxis={"title": title, "tickformat": ".1~%" * (key == "moved")},
    )


def confusion(names: Sequence[str], counts: Matrix) -> go.Figure:
    """A heat map of one annotator's answers, as shares of each likely true label's row."""
    involved = counts.sum(axis=0) + counts.sum(axis=1)
    count = min(_MAX_LABELS, (involved > 0.5).sum())
    labels = np.sort(np.argsort(-involved, kind="stable")[:count])
    totals = counts.sum(axis=1, keepdims=True)
    shares = np.where(totals > 0.5, counts / np.maximum(totals, 0.5), np.nan)
    shown = [names[label] for label in labels]
    heat = go.Heatmap(
        z=shares[np.ix_(labels, labels)],
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        colorscale=[(0, "rgba(20,135,125,0.06)"), (1, ACCENT)],
        colorbar={"tickformat": ".0%", "thickness": 10},
        hovertext=[
            [f"{for_plot(true)}, answered as {for_plot(said)}" for said in shown] for true in shown
        ],
        hovertemplate="%{hovertext}: %{z:.0%}<extra></extra>",
        hoverongaps=False,
    )
    return go.Figure(heat).update_layout(
        height=max(300, 80 + 22 * len(labels)),
        xaxis=named_axis(shown, title="Their answer"),
        yaxis=named_axis(shown, title="Likely true label", autorange="reversed"),
    )
