"""Changing the data from a page: refusing clicks on an outdated view, and confirming the rest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from pll_core.project.changes import KEPT, LOSES, RELABELLED, Change, revertible
from pll_core.project.project import Project
from pll_core.runtime.errors import InputError
from pll_core.ui.widgets import text
from pll_core.ui.widgets.start_run import is_busy, start_change

_REFUSAL, _OUTCOME = "outdated-click", "own-change"


@dataclass
class _Outcome:
    """What this tab's last change did, once its background job has stored it."""

    folder: Path
    change: Change | None = None


@dataclass(frozen=True)
class View:
    """A project as a page shows it: after the change with the number `last`.

    Its widgets' keys name that change, so what is done in one view never counts in the next.
    """

    project: Project
    last: int

    @classmethod
    def of(cls, project: Project) -> "View":
        return cls(project, project.store.history().last)

    def button(self, label: str, name: str, **options: Any) -> bool:
        key = f"{name}-{self.last}"
        return st.button(label, key=key, on_click=self._keep_refusal, **options)

    def field(self, name: str) -> dict[str, Any]:
        """The keywords for a widget whose value holds only in this view."""
        return {"key": f"{name}-{self.last}", "on_change": self._field_changed}

    def start(
        self, change: Callable[..., Change], once_stored: Callable[[], None] = lambda: None
    ) -> None:
        """Make a change in the background, unless another has come first."""
        outcome = _Outcome(self.project.folder)

        def checked(**options: Any) -> Change:
            if refusal := self._refusal():
                raise InputError(refusal)
            outcome.change = change(**options)
            return outcome.change

        start_change(self.project, checked, once_stored)
        st.session_state[_OUTCOME] = outcome

    def _refusal(self) -> str:
        if (newest := self.project.store.history().changes[-1]).number == self.last:
            return ""
        by = f", by {newest.by}" * bool(newest.by)
        return (
            f"Nothing was done, because the data changed meanwhile (change {newest.number}{by}: "
            f"{newest.summary}). The page is up to date now. Check it, and try again."
        )

    def _field_changed(self) -> None:
        """A field that reports after this tab's own change is no attempt at another."""
        own = st.session_state.get(_OUTCOME)
        change = own.change if own and own.folder == self.project.folder else None
        if change is None or change.number != self.last + 1:
            self._keep_refusal()

    def _keep_refusal(self) -> None:
        """Streamlit calls this even for a widget that the next run of the page no longer draws."""
        try:
            st.session_state[_REFUSAL] = self._refusal()
        except InputError as error:
            st.session_state[_REFUSAL] = str(error)


def show_refusal() -> None:
    if refusal := st.session_state.pop(_REFUSAL, ""):
        text.problem(refusal)


def show(project: Project) -> None:
    """Show why a click was refused, and this tab's last change with a way to take it back."""
    show_refusal()
    outcome = st.session_state.get(_OUTCOME)
    if not (outcome and outcome.folder == project.folder and (change := outcome.change)):
        return
    history = project.store.history()
    if change.number in history.reverted:
        return
    view = View(project, history.last)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.text(f"{change.summary}.")
            for note in change.notes:
                if note.startswith((RELABELLED, KEPT)):
                    text.faint(note)
        possible = change.number in {each.number for each in revertible(history)}
        if possible and view.button("Undo", "undo-change", disabled=is_busy(project)):
            view.start(partial(project.revert, change.number))
            st.rerun()
        st.button("Close", type="tertiary", on_click=st.session_state.pop, args=(_OUTCOME, None))


def notes(lines: Iterable[str]) -> None:
    """A preview's notes, with a loss of data in the colour of a warning."""
    for line in lines:
        if line.startswith(LOSES):
            st.html(f'<div class="pll-note pll-problem">{escape(line)}</div>')
        else:
            text.notes([line])
