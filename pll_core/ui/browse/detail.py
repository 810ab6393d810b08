"""One item in full, over the page: its picture and text, who said what, and its metadata."""

from html import escape

import numpy as np
import streamlit as st

from pll_core.analysis.browse.columns import metadata_cells, titles
from pll_core.data.dataset import Dataset
from pll_core.inference.result import Result
from pll_core.project.folders import StoredData
from pll_core.ui import address
from pll_core.ui.routes import page_named
from pll_core.ui.widgets import in_photo, item, text

_VOTERS = 12  # named for each label


def show(data: StoredData, result: Result) -> None:
    if (row := data.dataset.positions.get(address.get("open") or "")) is not None:
        _dialog(result, row)


@st.dialog("The whole item", width="large", on_dismiss=lambda: address.put(open=None))
def _dialog(result: Result, row: int) -> None:
    dataset, label = result.dataset, result.fit.labels[row]
    name, pictured = dataset.items[row], dataset.pictures and dataset.pictures[row] is not None
    left, right = st.columns([3, 2]) if pictured or in_photo.words_of(dataset, row) else (st, st)
    left.html(item.whole(dataset, row))
    with right.container():
        sure = f" {text.percent(result.confidence[row])} sure" if label >= 0 else ""
        chip = text.chip(result.outcomes[row] or "no label", label)
        st.html(f'<p class="pll-verdict">{chip}{sure}</p><p>{escape(result.reason(row))}</p>')
        facts = {
            "Decided by": result.decided_by[row],
            "Flags": ", ".join(item.flags_of(result, row)),
            "Votes" if dataset.has_votes[row] else "Candidates": _answers(dataset, row),
        }
        text.facts({title: value for title, value in facts.items() if value})
        metadata = metadata_cells(result).items()
        text.facts({titles(result)[column]: cells[row].as_py() for column, cells in metadata})
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("More like this"):
                address.put(like=name, open=None, page=None)
                st.rerun()
            for page, title in (("explain", "Explain this item"), ("map", "See on the map")):
                st.page_link(page_named(page), label=title, query_params=item.link_to(dataset, row))
            item.offer_photo(dataset, row)


def _answers(dataset: Dataset, row: int) -> str:
    said = []
    for label in item.candidates_of(dataset, row):
        names = []
        if (answers := dataset.answers) is not None:
            own = answers.answer[(answers.item[answers.answer] == row) & (answers.label == label)]
            names = [dataset.annotators[n] for n in np.sort(answers.annotator[own]) if n >= 0]
        voters = f": {', '.join(names[:_VOTERS])}{', …' * (len(names) > _VOTERS)}" * bool(names)
        said.append(dataset.labels[label] + item.vote_suffix(dataset, row, label) + voters)
    return "; ".join(said)
