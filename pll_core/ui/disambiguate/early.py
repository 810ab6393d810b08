"""The result of the annotations alone, shown while a new project's items are embedded."""

from pathlib import Path

import streamlit as st

from pll_core.data.dataset import Dataset
from pll_core.inference import pipeline
from pll_core.inference.result import Recipe, Result
from pll_core.runtime.cache import Cache
from pll_core.runtime.errors import counted
from pll_core.ui.disambiguate import results
from pll_core.ui.widgets import text
from pll_core.ui.widgets.progress import show_work
from pll_core.ui.widgets.start_run import being_embedded

_SHOWN = "early result"
_results: Cache[Result] = Cache(4)


def show(folder: Path | None) -> bool:
    """Draw the progress and the early result, if this project is being made. Says if it was."""
    if folder is None or (waiting := being_embedded(folder)) is None:
        return False
    dataset, recipe = waiting
    show_work(folder)
    result = _from_annotations(dataset, recipe)
    st.session_state[_SHOWN] = folder, dict(zip(dataset.items, result.outcomes, strict=True))
    st.info(
        f"**An early result, from the annotations alone.** It is replaced when the "
        f"{_content(dataset)} have been embedded. Review and downloads open then.",
        icon=":material/hourglass_top:",
    )
    results.figures(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = results.choose_group(result)
    results.items(result, shown, link=False)
    return True


def tell_changes(folder: Path, result: Result) -> None:
    """Say once how the finished result differs from the early one that this tab showed."""
    shown_for, early = st.session_state.pop(_SHOWN, (None, {}))
    if shown_for == folder:
        labels = zip(result.dataset.items, result.outcomes, strict=True)
        changed = sum(early.get(item) != label for item, label in labels)
        text.faint(f"With the {_content(result.dataset)}, {counted(changed, 'label')} changed.")


def _from_annotations(dataset: Dataset, recipe: Recipe) -> Result:
    if entry := _results.get(dataset):
        return entry.value
    with st.spinner("Weighing the annotations"):
        return _results.put(dataset, None, pipeline.run(dataset.without_features(), recipe))


def _content(dataset: Dataset) -> str:
    kinds = {"pictures": dataset.pictures, "texts": dataset.texts}
    return " and ".join(name for name, content in kinds.items() if content)
