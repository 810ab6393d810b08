"""The pages, by the names that they have in the URL."""

import streamlit as st

from pll_core.runtime.atomic_files import app_folder

PAGES = {
    "data": ("Data", ":material/database:"),
    "disambiguate": ("Disambiguate", ":material/rule:"),
    "browse": ("Browse", ":material/grid_view:"),
    "map": ("Map", ":material/scatter_plot:"),
    "explain": ("Explain", ":material/lightbulb:"),
    "review": ("Review", ":material/checklist:"),
    "annotators": ("Annotators", ":material/group:"),
    "compare": ("Compare", ":material/compare_arrows:"),
    "deliver": ("Deliver", ":material/verified:"),
    "learn": ("Learn", ":material/school:"),
}
HANDOUT, NOTEBOOK = "course/handout.html", "course/notebook.ipynb"  # the files that Learn offers


def page_named(name: str) -> st.Page:
    title, icon = PAGES[name]
    script = app_folder() / "pages" / f"{name}.py"
    return st.Page(script, title=title, icon=icon, url_path=name, default=name == "data")


def server_path(route: str) -> str:
    """The address, as seen from a page, of a route that the server answers without a page."""
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/{route}" if base else route
