"""Whom can I trust, and which labels do they confuse?"""

import streamlit as st

from pll_core.ui import people
from pll_core.ui.navigation import page
from pll_core.ui.session import require_result
from pll_core.ui.work import show_work

with page():
    st.title("Annotators")
    project, result = require_result()
    people.overall_agreement(result)
    people.exclusions(project, result)
    show_work(project.folder)
    people.ranking_and_detail(project, result)
