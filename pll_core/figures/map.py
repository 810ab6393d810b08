"""The map of the items as a Plotly figure."""

from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
import plotly.graph_objects as go

from pll_core.analysis.map.colourings import COLOURINGS, Classes, Subject
from pll_core.analysis.map.layout import Layout, Space, hidden_items_note
from pll_core.data.dataset import Dataset
from pll_core.figures.base import FAINT, blank_figure, require_result
from pll_core.figures.looks import looks_of
from pll_core.figures.plot_text import for_plot, percent, wrapped
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError, counted

_MAX_WITHOUT_WEBGL = 2_000  # items; a browser allows only a few WebGL figures on one page
_MAX_WITH_TEXTS = 20_000
_layouts: WeakKeyDictionary[Dataset | Result, dict[str, Layout]] = WeakKeyDictionary()


def plot_map(
    result: Result,
    *,
    colour: Literal["label", "confidence"] = "label",
    layout: Literal["umap", "pca"] = "umap",
) -> go.Figure:
    """Draw the items in a plane, with similar items close together.

    The items are placed by their features or, if they have none, by the model's scores and
    probabilities. Of more than 100,000 items, a random sample is drawn.

    Parameters
    ----------
    result : Result
        What `disambiguate` returns, or a project's result.
    colour : {"label", "confidence"}, default="label"
        What the colours show. Each label has the colour that it has in the app.
    layout : {"umap", "pca"}, default="umap"
        UMAP separates groups better, but takes seconds on many items. PCA is quick. Items
        with one or two features are drawn at those values, and too few items for UMAP by PCA.

    Returns
    -------
    plotly.graph_objects.Figure
        A trace for each colour. Pointing at an item shows its id, label and confidence.

    Raises
    ------
    InputError
        If `result` is not a result, or an option is unknown.

    Examples
    --------
    >>> import pll_core
    >>> dataset = pll_core.load("sample_data/points/candidates.csv")
    >>> figure = pll_core.plot_map(pll_core.disambiguate(dataset), layout="pca")
    >>> [trace.name for trace in figure.data]
    ['east', 'north', 'south', 'west']
    """
    require_result(result, "plot_map")
    _check_choice("colour", colour, ("label", "confidence"))
    _check_choice("layout", layout, ("umap", "pca"))
    placed, colouring = _layout(result, layout), COLOURINGS[colour]
    figure, caption = blank_figure(), wrapped(_caption(result, placed), 100)
    figure.add_traces(_traces(result, placed, colouring.classes(Subject(result, placed.rows))))
    return figure.update_layout(
        height=600,
        margin={"l": 16, "r": 16, "t": 66 + 18 * len(caption), "b": 16},
        title={
            "text": f"<b>{counted(len(placed.rows), 'item')} by {colour}</b>",
            "subtitle": {"text": "<br>".join(caption), "font": {"size": 13, "color": FAINT}},
            "x": 0,
            "xref": "paper",
            "y": 0.95,
        },
        showlegend=True,
        legend={
            "title": {"text": colouring.title},
            "itemsizing": "constant",
            "traceorder": "reversed" if colour == "confidence" else "normal",
        },
        hovermode="closest",
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
    )


def _check_choice(argument: str, value: object, choices: tuple[str, str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f'{argument} must be "{choices[0]}" or "{choices[1]}", not {value!r}.')


def _layout(result: Result, method: str) -> Layout:
    """The items' layout, cached so that another colouring does not wait for UMAP again."""
    has_features = result.dataset.has_features.any()
    known = _layouts.setdefault(result.dataset if has_features else result, {})
    if method not in known:
        space = Space.of_features(result.dataset) if has_features else Space.of_model(result)
        known[method] = space.umap() if method == "umap" and space.suits_umap else space.quick
    return known[method]


def _traces(result: Result, layout: Layout, classes: Classes) -> list[dict[str, Any]]:
    """A trace for each class that has items. The least confident come last, to lie on top."""
    codes, count = classes.codes[:, 0], len(layout.rows)
    present, by_label = np.unique(codes).tolist(), classes.kind == "labels"
    hover, size = _hover_texts(result, layout.rows), float(np.clip(40 / count**0.25, 3, 10))
    traces, looks = [], looks_of(classes)
    for code in present if by_label else present[::-1]:
        colour, symbol, scale = looks[code]
        symbol = "circle-open" if symbol == "ring" else symbol  # Plotly's name for it
        members = np.flatnonzero(codes == code)
        traces.append(
            {
                "type": "scatter" if count <= _MAX_WITHOUT_WEBGL else "scattergl",
                "mode": "markers",
                "name": for_plot(classes.names[code], 32),
                "x": layout.points[members, 0],
                "y": layout.points[members, 1],
                "marker": {"color": colour, "symbol": symbol, "size": size * scale, "opacity": 0.9},
                "hovertext": [hover[member] for member in members],
                "hoverinfo": "text",
            }
        )
    return traces


def _hover_texts(result: Result, rows: Indices) -> list[str]:
    dataset, lines = result.dataset, []
    texts = dataset.texts if len(rows) <= _MAX_WITH_TEXTS else None
    for row in rows.tolist():
        headline = "No label"
        if label := result.outcomes[row]:
            headline = f"<b>{for_plot(label, 60)}</b>, {percent(result.confidence[row])} sure"
        quote = f"<br>{for_plot(texts[row], 80)}" if texts and texts[row] else ""
        lines.append(f"Item {for_plot(dataset.items[row], 60)}<br>{headline}{quote}")
    return lines


def _caption(result: Result, layout: Layout) -> str:
    has_features = bool(result.dataset.has_features.any())
    source = "the features" if has_features else "the model's scores and probabilities"
    caption = f"{layout.method.upper()} of {source}."
    if layout.method == "own":
        caption = "The items at their own feature values."
    if len(layout.rows) < layout.placeable:
        caption += f" A random sample of the {layout.placeable:,} items."
    return caption + hidden_items_note(layout, len(result.labels), has_features)
