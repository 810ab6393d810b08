"""`pll app`."""

import os
import socket
from argparse import Namespace

from pll_core.errors import InputError
from pll_core.project.store import Project
from pll_core.ui.launch import ADDRESS, serve


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        if os.name != "nt":  # as the server does, so that a restart need not wait
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((ADDRESS, port))
        except (OSError, OverflowError):
            return False
    return True


def app(options: Namespace) -> None:
    if options.project:
        os.environ["PLL_PROJECT"] = str(Project.open(options.project).folder)
    wanted = [options.port] if options.port else range(8501, 8601)
    if (port := next(filter(_is_free, wanted), None)) is None:
        raise InputError(f"Port {wanted[0]} is in use or not allowed. Choose another with --port.")
    serve(port, open_browser=not options.no_browser)
