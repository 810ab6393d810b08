"""The `photos/` routes: a project's pictures, which a browser can load ahead, and its names."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlencode

from starlette.responses import JSONResponse, PlainTextResponse, Response

from pll_core.data.outcomes import OUTCOMES
from pll_core.data.pictures import Picture, UnreadablePictureError
from pll_core.project import folders, workspace
from pll_core.runtime.errors import InputError
from pll_core.ui.routes import server_path

PREFIX = "photos/"
_ZIP = re.compile(r"data-[0-9a-f]{32}\.zip")
_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
_HEADERS = {"Cache-Control": "private, max-age=600", "X-Content-Type-Options": "nosniff"}


def picture_address(picture: Picture | None) -> str | None:
    """For a picture in a project's folder. Those files never change, so it names the content."""
    if picture is None:
        return None
    query = {
        "project": picture.path.parent.name,
        "file": picture.path.name,
        "entry": picture.member,
    }
    return f"{server_path(PREFIX)}picture?{urlencode(query)}"


def names_address(project: str, version: str) -> str:
    """`version` changes whenever the names do."""
    return f"{server_path(PREFIX)}names?{urlencode({'project': project, 'version': version})}"


def respond(kind: str, query: Mapping[str, str]) -> Response:
    folder = workspace.folder_named(query.get("project", ""))
    try:
        if folder and folders.is_project(folder):
            if kind == "picture" and _ZIP.fullmatch(file := query.get("file", "")):
                return _picture(Picture(folder / file, query.get("entry", "")))
            if kind == "names":
                return _names(folder)
    except (InputError, UnreadablePictureError):
        return _missing()
    return _missing()


def _picture(picture: Picture) -> Response:
    content = picture.read()
    kind = next((kind for start, kind in _TYPES.items() if content.startswith(start)), None)
    return Response(content, 200, _HEADERS, kind) if kind else _missing()


def _names(folder: Path) -> Response:
    project = folders.shared_project(folder)
    names = [*project.review.settled().values(), *project.dataset.labels]
    spelled = {name.casefold(): name for name in names if name not in OUTCOMES}
    return JSONResponse(list(spelled.values()), headers={"Cache-Control": "no-store"})


def _missing() -> Response:
    return PlainTextResponse("This project has no such file.", 404, {"Cache-Control": "no-store"})
