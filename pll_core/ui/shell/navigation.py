"""The frame that every page runs in: navigation, the access check and error messages."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pll_core.runtime.errors import InputError
from pll_core.ui import address
from pll_core.ui.awaited_jobs import drawing
from pll_core.ui.routes import PAGES, page_named
from pll_core.ui.shell.access import require_access
from pll_core.ui.widgets import text, theme

_state = threading.local()


def route() -> None:
    st.set_page_config(page_title="PLL Studio", page_icon=theme.icon(), layout="wide")
    st.logo(theme.LOGO, size="large")
    st.html(theme.STYLE)
    _state.routed = True
    try:
        chosen = st.navigation([page_named(name) for name in PAGES], position="top")
        if require_access():
            _redraw_on_reconnecting()
            with drawing(), address.restored(chosen.url_path or "data"):
                chosen.run()
    finally:
        _state.routed = False


@st.fragment(run_every="1d")
def _redraw_on_reconnecting() -> None:
    """Streamlit redraws a page after a lost connection only if some part of it has a timer.

    Otherwise the first click after a restart would reach a server that knows none of the buttons.
    """


@contextmanager
def page() -> Iterator[None]:
    """Wrap a page's body. A deep link on a cold server skips app.py, so it is routed from here."""
    if not getattr(_state, "routed", False):
        route()
        st.stop()
    try:
        yield
    except InputError as error:
        text.problem(str(error))
