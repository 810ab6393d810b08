"""The items as points in a plane."""

from functools import lru_cache

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pll_core.arrays import Indices, Matrix
from pll_core.dataset import Dataset
from pll_core.insight.layout import FEWEST_FOR_UMAP, quick_layout, suits_umap, umap_layout
from pll_core.progress import Progress
from pll_core.project import jobs
from pll_core.project.store import Project
from pll_core.result import Result
from pll_core.ui import charts, item, text, theme
from pll_core.ui.session import stop_with_next_step
from pll_core.ui.work import show_work

_MOST_POINTS = 30_000


@lru_cache(maxsize=4)
def _first_view(dataset: Dataset) -> tuple[Matrix, bool]:
    assert dataset.features is not None
    return quick_layout(dataset.features), suits_umap(dataset.features)


def layout(project: Project) -> tuple[Matrix, str]:
    """The layout and a sentence on it. UMAP runs in the background while PCA shows."""
    if (features := project.dataset.features) is None:
        stop_with_next_step(
            "A map needs features, pictures or text, and these items have none.",
            "data",
            "Load data with them",
        )
    key = (project.folder, id(project.dataset), "umap")
    running = (job := jobs.find(key)) is not None and job.running
    if stored := project.derived("umap"):
        return stored["points"], "UMAP of the features: similar items lie close together."
    points, wants_umap = _first_view(project.dataset)
    if features.shape[1] <= 2:
        return points, "The items at their own feature values."
    if not wants_umap:
        return points, f"PCA of the features, since UMAP needs {FEWEST_FOR_UMAP} different items."

    def work(progress: Progress) -> None:
        progress(
            0.3, "Computing UMAP, which takes half a minute the first time. PCA shows meanwhile."
        )
        embedded = umap_layout(features)
        progress(1, "Saving the map")
        project.keep_derived("umap", {"points": embedded})

    if job is None or (job.problem and st.button("Compute UMAP")):
        running = jobs.start(key, work).running
    show_work(key, was_running=running)
    return points, "PCA of the features."


def show(result: Result, points: Matrix, caption: str) -> None:
    rows = np.flatnonzero(np.isfinite(points[:, 0]))
    if len(rows) < len(points):
        caption += f" {len(points) - len(rows):,} items without features are left out."
    if len(rows) > _MOST_POINTS:
        caption += f" A random {_MOST_POINTS:,} of {len(rows):,} items are shown."
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False))
    with st.container(horizontal=True, vertical_alignment="center"):
        colour = st.segmented_control(
            "Colour by",
            ("Label", "Confidence"),
            default="Label",
            required=True,
            label_visibility="collapsed",
        )
        st.caption(caption)
    left, right = st.columns([5, 2])
    with left:
        figure = _figure(result, points, rows, by_label=colour == "Label")
        event = charts.draw(figure, on_select="rerun", selection_mode="points", key="map")
    with right:
        if picked := event.selection.points:
            item.card(result, int(np.ravel(picked[0]["customdata"])[0]), link=True)
        else:
            st.info("Click a point to see the item.")


def _figure(result: Result, points: Matrix, rows: Indices, *, by_label: bool) -> go.Figure:
    dataset, labels = result.dataset, result.fit.labels
    size = 9 if len(rows) < 600 else 6 if len(rows) < 6000 else 3

    def trace(own: Indices, marker: dict[str, object], name: str | None = None) -> go.Scattergl:
        hover = [
            f"{text.for_plot(dataset.items[row], 60)}<br>{text.for_plot(result.labels[row])}"
            + (f", {text.percent(result.confidence[row])}" if labels[row] >= 0 else "no label")
            for row in own
        ]
        return go.Scattergl(
            x=points[own, 0],
            y=points[own, 1],
            mode="markers",
            name=name,
            marker={"size": size, **marker},
            customdata=own.tolist(),
            hovertext=hover,
            hoverinfo="text",
            unselected={"marker": {"opacity": 0.45}},
        )

    if by_label:
        traces = [
            trace(
                rows[labels[rows] == label],
                {"color": theme.label_colour(label), "symbol": theme.label_symbol(label)},
                text.for_plot(dataset.labels[label], 32) if label >= 0 else "no label",
            )
            for label in np.unique(labels[rows])
        ]
    else:
        confidence = np.nan_to_num(result.confidence)
        rows = rows[np.argsort(-confidence[rows], kind="stable")]  # doubt is drawn on top
        scale = [(0, "#b3261e"), (0.6, theme.WARNING), (1, "#a9c9c5")]
        bar = {"title": "Confidence", "tickformat": ".0%", "thickness": 10}
        traces = [
            trace(
                rows,
                {
                    "color": confidence[rows],
                    "colorscale": scale,
                    "cmin": 0,
                    "cmax": 1,
                    "colorbar": bar,
                },
            )
        ]
    hidden = {"visible": False}
    return go.Figure(traces).update_layout(
        height=540,
        xaxis=hidden,
        yaxis=hidden,
        showlegend=by_label,
        legend={"itemsizing": "constant", "y": 0.92},
        dragmode="pan",
    )
