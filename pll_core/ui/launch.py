"""Starting the Streamlit server."""

import json
import os
import re
from pathlib import Path

from streamlit.web import cli

from pll_core.errors import InputError
from pll_core.files import app_folder
from pll_core.ui.access import PASSWORD, is_local


def _login_is_set_up() -> bool:
    """Read directly: asking Streamlit would make it settle its options before it has our flags."""
    files = (
        folder / ".streamlit" / "secrets.toml" for folder in (Path.home(), Path.cwd(), app_folder())
    )
    return any(
        file.is_file() and re.search(rb"(?m)^\s*\[auth[].]", file.read_bytes()) for file in files
    )


def _visitors_sign_in(user_header: str | None) -> bool:
    return bool(user_header or os.environ.get(PASSWORD) or _login_is_set_up())


def check_protected(host: str, user_header: str | None) -> None:
    if not (is_local(host) or _visitors_sign_in(user_header)):
        raise InputError(
            f"--host {host} lets other machines in. Set a password in {PASSWORD}, "
            "or set up a login; see docs/sharing.md."
        )


def serve(host: str, port: int, user_header: str | None, *, open_browser: bool) -> None:
    """The privacy settings repeat config.toml's, since flags also outrank the environment."""
    flags = {
        "server.address": host,
        "server.port": port,
        "server.showEmailPrompt": "false",
        "browser.gatherUsageStats": "false",
        "client.showErrorDetails": "none",
    }
    if not open_browser:
        flags["server.headless"] = "true"
    if not is_local(host):  # without a name for itself, Streamlit looks up its public address
        flags["browser.serverAddress"] = "localhost" if host in ("0.0.0.0", "::") else host
    if not is_local(host) or _visitors_sign_in(user_header):
        flags["server.allowedHosts"] = "*"  # visitors arrive under any name, and must sign in
    if user_header:
        flags["server.trustedUserHeaders"] = json.dumps({user_header: "name"})
    arguments = [f"--{name}={value}" for name, value in flags.items()]
    cli.main(["run", str(app_folder() / "app.py"), *arguments], prog_name="streamlit")
