"""The files that the Learn page offers. They hold no project's data, so reviewers get them too."""

from collections.abc import Mapping

from starlette.responses import Response

from pll_core.runtime.atomic_files import app_folder
from pll_core.ui.routes import HANDOUT, NOTEBOOK

ROUTES = (HANDOUT, NOTEBOOK)


def respond(route: str, query: Mapping[str, str]) -> Response:
    if route == HANDOUT:
        from pll_core.ui.learn import handout  # here, so that the server starts without the methods

        name = "speaker-notes.html" if query.get("notes") == "true" else "handout.html"
        content = handout.html(query).encode()
    else:
        name = "reviewed_labels.ipynb"
        content = (app_folder() / "examples" / name).read_bytes()
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return Response(content, 200, headers, "application/octet-stream")
