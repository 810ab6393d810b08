"""The evidence behind one item's label."""

from functools import lru_cache

import numpy as np
import streamlit as st

from pll_core.arrays import Indices, Matrix
from pll_core.features.scaling import Scaling
from pll_core.insight.layout import nearest_items
from pll_core.methods.registry import METHODS
from pll_core.result import Result
from pll_core.ui import item
from pll_core.ui.charts import draw, label_bars

_MOST_BARS = 15


def _shown_labels(result: Result, row: int) -> Indices:
    """The candidates and any other likely label, likeliest first."""
    chances = result.distributions[row]
    relevant = item.worth_showing(result, row)
    order = np.argsort(-chances, kind="stable")
    return order[relevant[order]][:_MOST_BARS]


def charts(result: Result, row: int) -> None:
    names, shown = result.dataset.labels, _shown_labels(result, row)
    panels: list[tuple[str, str, Matrix, Indices, str]] = [
        (
            "Label distribution",
            "The estimated probability that each label is the true one, all evidence counted.",
            result.distributions,
            shown,
            ".1%",
        ),
    ]
    if result.influence[row].any():
        meaning = METHODS[result.recipe.method].influence_meaning
        panels.append(("Influence", meaning, result.influence, shown, "+.2f"))
    if result.label_impacts is not None:
        meaning = (
            "The paper's ‖Δw‖₁: how far the model would move if the current label were removed, "
            "or swapped for this candidate. A poor candidate moves it most."
        )
        panels.append(
            (
                "Label impact",
                meaning,
                result.label_impacts,
                shown[result.dataset.candidates[row, shown]],
                ".3g",
            )
        )
    if (recovered := result.generalized_distributions) is not None:
        meaning = "PL-LE's first stage: above zero for candidates and below for the other labels."
        order = np.argsort(-recovered[row], kind="stable")[:_MOST_BARS]
        panels.append(("Generalized label distribution", meaning, recovered, order, "+.2f"))
    for column, (title, meaning, values, labels, form) in zip(
        st.columns(len(panels), gap="large"), panels, strict=True
    ):
        with column:
            st.subheader(title)
            draw(label_bars(names, labels, values[row, labels], form), key=title)
            st.caption(meaning)


@lru_cache(maxsize=2)
def _scaled(result: Result) -> tuple[Matrix, Indices]:
    features = result.dataset.features
    assert features is not None
    return Scaling.learn(features, "unit")[1], np.flatnonzero(~result.flags["no features"])


def similar_items(result: Result, row: int) -> None:
    if result.dataset.features is None or result.flags["no features"][row]:
        return
    if len(rows := nearest_items(*_scaled(result), row, 8)):
        st.subheader("The most similar items, with their labels")
        item.gallery(result.dataset, rows, result)
