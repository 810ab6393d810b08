"""Where do the items lie, and where is the doubt?"""

import streamlit as st

from pll_core.ui.map import panel, view
from pll_core.ui.map.layouts import LayoutSource
from pll_core.ui.shell import refresh
from pll_core.ui.shell.navigation import page
from pll_core.ui.shell.session import require_run
from pll_core.ui.widgets import text
from pll_core.ui.widgets.progress import is_learning

with page():
    project, run = require_run(text.title_bar("Map"))
    seen, result = project.review.log.seen(), project.review.result(run)
    options = view.controls(result, has_features=result.dataset.has_features.any().item())
    source = LayoutSource(project, run, options.learned)
    left, right = st.columns([9, 4], gap="medium")
    side = right.container(gap="xsmall")
    with side:
        layout = source.layout()
        if is_learning(project.review, run):
            refresh.await_learning(project, run)
    with left:
        view.draw(project, result, source, layout, options)
    with side:
        panel.show(project, run, seen, result, layout)
