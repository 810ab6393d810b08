"""Which label is true for each item, and what changed against the plain vote?"""

from pll_core.ui import method_form, results, text
from pll_core.ui.navigation import page
from pll_core.ui.progress import show_work
from pll_core.ui.session import current_result, require_project

with page():
    bar = text.title_bar("Disambiguate")
    project = require_project()
    method_form.show(project)
    show_work(project.folder)
    if result := current_result(project, bar):
        results.headline(result)
        results.table(project, result)
        results.run_details(result)
