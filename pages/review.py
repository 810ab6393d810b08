"""Which item most needs a person now?"""

from pll_core.ui import address
from pll_core.ui.photos import by_person, by_photo
from pll_core.ui.review import audit, disagreements, grid, queue
from pll_core.ui.shell.access import reviewer_name
from pll_core.ui.shell.navigation import page
from pll_core.ui.shell.session import require_run
from pll_core.ui.widgets import text

VIEWS = {
    "One by one": queue.show,
    "Grid": grid.show,
    "Audit": audit.show,
    "Disagreements": disagreements.show,
}
PHOTO_VIEWS = {"By photo": by_photo.show, by_person.VIEW: by_person.show}

with page():
    bar = text.title_bar("Review")
    project, run = require_run(bar)
    reviewer = reviewer_name(bar)
    views = PHOTO_VIEWS | VIEWS if project.store.data(run).dataset.photos else VIEWS
    view = bar.segmented_control(
        "View",
        list(views),
        required=True,
        label_visibility="collapsed",
        **address.choice("view", views, next(iter(views))),
    )
    views[view](project, run, reviewer)
