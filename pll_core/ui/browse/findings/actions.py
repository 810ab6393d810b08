"""What a finding offers: opening it as a selection, and the decisions that settle it."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.analysis.findings.duplicates import Duplicates
from pll_core.inference.result import Result
from pll_core.project.bulk_decisions import Batch
from pll_core.project.project import Project
from pll_core.review.admission import Outcome, Seen
from pll_core.review.decisions import MAP
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import counted
from pll_core.ui import selection
from pll_core.ui.review import last_action
from pll_core.ui.widgets import saving, text

_ACTED_ON = "finding-acted-on"


@dataclass
class Actions:
    """The buttons of one drawing of the page. `reviewer` is "" until the visitor has a name.

    The last action and its Undo appear in `news`: the card that was acted on, or the page's top.
    """

    project: Project
    run: int
    seen: Seen
    result: Result
    reviewer: str
    news: DeltaGenerator
    _card: str = field(default="", init=False)

    @contextmanager
    def card(self, name: object) -> Iterator[None]:
        """A box for the finding that `name` tells apart from all others."""
        self._card = f"{self.project.folder.name}-{self.run}-{name!r}"
        with st.container(border=True, gap="xsmall"):
            yield
            if st.session_state.get(_ACTED_ON) == self._card:
                self.news = st.container()

    def show_last(self) -> None:
        with self.news:
            last_action.show(self.project.review, self.run, self.reviewer, MAP)

    def open(self, rows: Indices, title: str = "") -> None:
        data = self.project.store.data(self.run)
        st.button(
            title or f"Open {counted(len(rows), 'item')}",
            key=f"open-{self._card}-{title}",
            disabled=not len(rows),
            on_click=saving.callback(
                partial(selection.select, data, rows, view=None, like=None, about=None)
            ),
        )

    def send_to_review(self, rows: Indices, most: int | None = None) -> None:
        """Offer the least sure of those that nobody has decided or sent yet."""
        items, log = self.result.dataset.items, self.project.review.log
        with log.lock:
            sent = frozenset(log.state.requested)
        undecided = self._batch(rows).undecided
        rows = np.array([row for row in undecided if items[row] not in sent], dtype=np.intp)
        if not len(rows):
            text.faint("These are waiting in Review." if len(undecided) else "All are decided.")
            return
        chosen = rows[np.argsort(np.nan_to_num(self.result.confidence[rows]), kind="stable")[:most]]
        which = f"{len(chosen):,}" if len(chosen) == len(rows) else f"the {most} least sure"
        send = partial(self._batch(chosen).send_to_review, self.reviewer)
        self._button(f"Send {which} to review", chosen, send)

    def one_label(self, group: Duplicates) -> None:
        """In a conflict no label is preset, and a reviewer's is overruled only by saying so."""
        batch, names = self._batch(group.rows), self.result.dataset.labels
        key = f"one-label-{self._card}-{self.seen.labels}"
        label = st.selectbox(
            "Label",
            list(dict.fromkeys((*group.labels, *names))),
            0 if len(group.labels) == 1 else None,
            key=key,
            placeholder="Choose the right label",
            width=220,
            label_visibility="collapsed",
        )
        differing = {row for row in group.rows if label and self.result.outcomes[row] != label}
        overrule = bool(differing.intersection(batch.decided))

        def relabel(token: str) -> Outcome:
            chosen = st.session_state.get(key) or ""
            return batch.relabel(self.reviewer, chosen, token, overrule=overrule)

        title = "Overrule and give all this label" if overrule else "Give all this label"
        possible = bool(label and (overrule or len(batch.undecided)))
        self._button(title, group.rows, relabel, type="primary", disabled=not possible)
        if differing.difference(batch.changeable):
            text.faint("One of these has another gold label, which only the data can change.")

    def _batch(self, rows: Indices) -> Batch:
        return Batch(self.project.review, self.run, self.seen, self.result, rows)

    def _button(
        self, title: str, rows: Indices, action: Callable[[str], Outcome], **looks: Any
    ) -> None:
        card, token = self._card, selection.steady(f"{self._card}-{title}", rows).token

        def save() -> None:
            st.session_state[_ACTED_ON] = card
            outcome = action(token)
            saving.warn(outcome.warning)
            if outcome.saved:
                selection.renew()

        # The key names what is shown, so that a click on an older drawing of the page does nothing.
        shown = self.result.fit.labels[rows].tobytes() + self._batch(rows).decided.tobytes()
        st.button(
            title,
            key=f"settle-{token}-{zlib.crc32(shown)}",
            on_click=saving.callback(save),
            **looks if self.reviewer else looks | {"disabled": True},
        )
