"""Which label is true for each item, and what changed against the plain vote?"""

import streamlit as st

from pll_core.ui.data import own_change
from pll_core.ui.disambiguate import early, results
from pll_core.ui.roles import is_lead
from pll_core.ui.shell import refresh
from pll_core.ui.shell.navigation import page
from pll_core.ui.shell.session import current_folder, current_run, require_project
from pll_core.ui.widgets import method_form, text
from pll_core.ui.widgets.progress import show_work
from pll_core.ui.widgets.start_run import is_busy

with page():
    bar = text.title_bar("Disambiguate")
    if early.show(current_folder()):
        st.stop()
    project = require_project()
    if is_lead():
        method_form.show(project)
    show_work(project.folder)
    own_change.show(project)
    if run := current_run(project, bar):
        refresh.when_changed(project, run, ask=True)
        result = project.review.result(run)
        results.name_run(project, run, busy=is_busy(project))
        early.tell_changes(project.folder, result)
        results.headline(result)
        results.table(project, run, result)
        results.run_details(result)
    elif not is_lead():
        st.info("This data has no result yet. A lead can run a method.")
