"""Which label is true for each item, and what changed against the plain vote?"""

import streamlit as st

from pll_core.ui import method_form, results
from pll_core.ui.navigation import page
from pll_core.ui.session import current_result, require_project
from pll_core.ui.work import show_work

with page():
    st.title("Disambiguate")
    project = require_project()
    method_form.show(project)
    show_work(project.folder)
    if result := current_result(project):
        results.headline(result)
        results.table(project, result)
        results.run_details(result)
