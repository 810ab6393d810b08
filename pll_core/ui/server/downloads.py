"""The `download/` route. An address says all about its file, so it holds for as long as the run."""

import logging
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import IO
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from pll_core.export.file_tree import Files, write_zip
from pll_core.project import folders, workspace
from pll_core.project.downloads import annotators_bytes, export
from pll_core.project.export_request import TREES, Request
from pll_core.project.project import Project
from pll_core.runtime.errors import InputError
from pll_core.ui.server import plain_pages
from pll_core.ui.widgets.advice import with_controls

PREFIX = "download/"
_MAX_NAME_BYTES = 150
_log = logging.getLogger(__name__)

_Query = Mapping[str, str]


def _export(project: Project, run: int, query: _Query) -> tuple[bytes | Files, str]:
    request = Request.of(query)
    made = export(project.review, run, request)
    part = f"-{len(made.chosen.rows)}-of-{len(made.chosen.result.fit.labels)}"
    ending = f"-{request.format}.zip" if request.format in TREES else f".{request.format}"
    return made.content, part * bool(made.chosen.why) + ending


def _labels(project: Project, run: int, query: _Query) -> tuple[bytes | Files, str]:
    return export(project.review, run, Request()).content, "-labels.csv"


def _annotators(project: Project, run: int, query: _Query) -> tuple[bytes, str]:
    addresses = query.get("addresses") == "true"
    return annotators_bytes(project.result(run), addresses=addresses), "-annotators.csv"


# Each gives the bytes or the files to zip, and what follows the project's name in the file's.
_KINDS: dict[str, Callable[[Project, int, _Query], tuple[bytes | Files, str]]] = {
    "export": _export,
    "labels": _labels,
    "annotators": _annotators,
}


def respond(kind: str, query: _Query) -> Response:
    """The file that the address names, or a page that says why there is none."""
    try:
        folder, run = workspace.folder_named(query.get("project", "")), query.get("run", "")
        if not (folder and folders.is_project(folder)):
            return plain_pages.message("No download", "This project is not here any more.", 410)
        if kind not in _KINDS or not re.fullmatch(r"[1-9][0-9]{0,8}", run):
            raise InputError("This address names no file. Download it from the Deliver page.")
        project = folders.shared_project(folder)
        content, ending = _KINDS[kind](project, int(run), query)
        body = content if isinstance(content, bytes) else _zipped(content)
        name = quote(file_stem(project.name) + ending, safe="")
    except InputError as error:
        return plain_pages.message("No download", with_controls(str(error)), 409)
    except Exception as error:
        _log.exception("A download failed")
        words = f"The file could not be made ({type(error).__name__}). Saved work is safe."
        return plain_pages.message("No download", f"{words} The server's terminal says more.", 500)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    headers |= {"Cache-Control": "no-store"}
    if isinstance(body, bytes):
        return Response(body, 200, headers, "application/octet-stream")
    headers["Content-Length"] = str(body.tell())
    return StreamingResponse(_pieces(body), 200, headers, "application/zip")


def _zipped(files: Files) -> IO[bytes]:
    """A temporary file, finished before it is sent, so that a failure can still be explained."""
    try:
        with ExitStack() as stack:
            write_zip(files, stream := stack.enter_context(tempfile.TemporaryFile()))
            stream.flush()
            stack.pop_all()
    except OSError as error:
        raise InputError(
            f"The zip could not be put together in the server's folder for temporary files: "
            f"{error.strerror}. Free some space there, or export fewer items."
        ) from None
    return stream


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    with stream:
        stream.seek(0)
        while piece := stream.read(2**20):
            yield piece


def file_stem(project_name: str) -> str:
    """The project's name, less what some system forbids in the name of a file."""
    words = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', " ", project_name).split()
    stem = " ".join(words).encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    return stem.strip(". ") or "project"
