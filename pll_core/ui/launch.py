"""Starting the Streamlit server."""

from streamlit.web import cli

from pll_core.files import app_folder

ADDRESS = "127.0.0.1"


def serve(port: int, *, open_browser: bool) -> None:
    """The privacy settings repeat config.toml's, since flags also outrank the environment."""
    flags = {
        "server.address": ADDRESS,
        "server.port": port,
        "server.showEmailPrompt": False,
        "browser.gatherUsageStats": False,
        "client.showErrorDetails": "none",
    } | ({} if open_browser else {"server.headless": True})
    arguments = [f"--{name}={str(value).lower()}" for name, value in flags.items()]
    cli.main(["run", str(app_folder() / "app.py"), *arguments], prog_name="streamlit")
