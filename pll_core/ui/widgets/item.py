"""Showing an item: its picture or text, its candidates and its label."""

from functools import lru_cache
from html import escape
from urllib.parse import urlencode

import numpy as np
import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.figures.base import data_url
from pll_core.figures.plot_text import shortened
from pll_core.inference.result import Result
from pll_core.project.photo_review import ALL
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.cache import cached_per_owner
from pll_core.ui import address
from pll_core.ui.routes import page_named
from pll_core.ui.widgets import in_photo, text

LARGE = 1600  # pixels
_CHIPS = 12
picture_url = lru_cache(maxsize=2048)(data_url)


@cached_per_owner
def least_sure_first(result: Result) -> Indices:
    return np.argsort(np.nan_to_num(result.confidence, nan=-1), kind="stable")


def candidates_of(dataset: Dataset, row: int) -> Indices:
    """The item's candidate labels, those with the most votes first."""
    votes = dataset.vote_matrix
    own = slice(*votes.indptr[row : row + 2])
    return votes.indices[own][np.lexsort((votes.indices[own], -votes.data[own]))]


def worth_showing(result: Result, row: int) -> Mask:
    """The item's candidates, and any other label that is likely."""
    chances = result.distributions[row]
    likely = (chances >= min(0.02, chances.max())) & (result.fit.distributions[row] >= 0.001)
    return (
        result.dataset.candidate_rows[row]
        | likely
        | (np.arange(len(chances)) == result.fit.labels[row])
    )


def vote_suffix(dataset: Dataset, row: int, label: int) -> str:
    return f" ({dataset.vote_matrix[row, label]:.0f})" if dataset.has_votes[row] else ""


def flags_of(result: Result, row: int) -> list[str]:
    return [name for name, marked in result.flags.items() if marked[row]]


def _candidate_chips(dataset: Dataset, row: int) -> str:
    own = candidates_of(dataset, row)
    chips = "".join(
        text.chip(dataset.labels[c], c, vote_suffix(dataset, row, c)) for c in own[:_CHIPS]
    )
    return (chips or "none") + (f" and {len(own) - _CHIPS} more" if len(own) > _CHIPS else "")


def picture_html(dataset: Dataset, row: int, side: int) -> str:
    url = dataset.pictures and picture_url(dataset.pictures[row], side)
    return f'<img src="{url}" alt="{escape(dataset.items[row])}">' if url else ""


def link_to(dataset: Dataset, row: int) -> dict[str, str]:
    """The query that opens this item on the Explain page or the map."""
    return address.link(item=dataset.items[row])


def card(result: Result, row: int, *, link: bool = False, key: object = "") -> None:
    dataset, label = result.dataset, result.fit.labels[row]
    headline = "No label"
    if label >= 0:
        chip = text.chip(result.outcomes[row], label)
        headline = f"{chip} {text.percent(result.confidence[row])} sure"
    facts = [f"Item {dataset.items[row]}", *flags_of(result, row)]
    if dataset.truth and dataset.truth[row]:
        facts.append(f"true label: {dataset.truth[row]}")
    words = escape(shortened(in_photo.words_of(dataset, row), 5000))
    quote = f'<p class="pll-quote">{words}</p>' * bool(words)
    with st.container(border=True):
        st.html(
            f'<div class="pll-item">{picture_html(dataset, row, 400)}<div>'
            f'<div class="pll-faint">{escape(" · ".join(facts))}</div>{quote}'
            f'<p class="pll-verdict">{headline}</p><p>{escape(result.reason(row))}</p>'
            f"<p>{'Votes' if dataset.has_votes[row] else 'Candidates'}: "
            f"{_candidate_chips(dataset, row)}</p></div></div>"
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if link:
                query = link_to(dataset, row)
                st.page_link(page_named("explain"), label="Explain this item", query_params=query)
            offer_enlargement(dataset, row, key)
            offer_photo(dataset, row)


def offer_photo(dataset: Dataset, row: int) -> None:
    """Draw a link that opens the item's photo for review, if it is a box on one."""
    if photo := in_photo.photo_of(dataset, row):
        query = address.link(photos=ALL, photo=photo.id)
        st.page_link(page_named("review"), label="Review its photo", query_params=query)


def offer_enlargement(dataset: Dataset, row: int, key: object = "") -> None:
    """Draw a button that shows the item's picture large and its text whole, if it has either."""
    pictured = dataset.pictures and dataset.pictures[row] is not None
    if pictured or (dataset.texts and dataset.texts[row]):
        title = "Enlarge" if pictured else "Read in full"
        if st.button(title, key=f"enlarge-{row}-{key}", type="tertiary", icon=":material/zoom_in:"):
            _enlarged(dataset, row)


@st.dialog("The whole item", width="large")
def _enlarged(dataset: Dataset, row: int) -> None:
    st.html(whole(dataset, row))


def whole(dataset: Dataset, row: int) -> str:
    """The item's picture at full size, the photo that it is from, and its text, as HTML."""
    name, words = escape(dataset.items[row]), escape(in_photo.words_of(dataset, row))
    url = dataset.pictures and data_url(dataset.pictures[row], LARGE)
    pictures = f'<img src="{url}" alt="{name}">' * bool(url)
    if photo := in_photo.outlined_url(dataset, row, LARGE):
        pictures = f'<div class="pll-in-photo">{pictures}<img src="{photo}" alt="Its photo"></div>'
    return f'<div class="pll-whole"><b>Item {name}</b>{pictures}<p>{words}</p></div>'


def tile(dataset: Dataset, row: int, characters: int = 140) -> str:
    """The item's picture over the start of its text, or over its id, as HTML."""
    caption = (dataset.texts and shortened(dataset.texts[row], characters)) or dataset.items[row]
    return f'{picture_html(dataset, row, 200)}<div class="pll-faint">{escape(caption)}</div>'


def gallery(
    dataset: Dataset, rows: Indices, result: Result | None = None, *, small: bool = False
) -> None:
    """Tiles with each item's candidates; given a result, with its label and a link instead.

    `small` tiles stand beside work in hand, so their links open another tab.
    """
    tiles = []
    for row in rows:
        body = tile(dataset, row)
        if result is None:
            tiles.append(f"<div>{body}{_candidate_chips(dataset, row)}</div>")
        else:
            label = text.chip(result.outcomes[row] or "no label", result.fit.labels[row])
            if result.fit.labels[row] >= 0:
                label += f'<div class="pll-faint">{text.percent(result.confidence[row])} sure</div>'
            query = escape(urlencode(link_to(dataset, row)))
            target = ' target="_blank"' * small
            tiles.append(f'<a href="explain?{query}"{target}>{body}{label}</a>')
    kind = " pll-wordy" if dataset.texts else " pll-small" * small
    st.html(f'<div class="pll-gallery{kind}">{"".join(tiles)}</div>')
