"""Whom can I trust, and which labels do they confuse?"""

from pll_core.ui import people, text
from pll_core.ui.navigation import page
from pll_core.ui.progress import show_work
from pll_core.ui.session import require_result

with page():
    project, result = require_result(text.title_bar("Annotators"))
    people.overall_agreement(result)
    people.exclusions(project, result)
    show_work(project.folder)
    people.ranking_and_detail(project, result)
