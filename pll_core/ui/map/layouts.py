"""The layout to show now: a stored UMAP, or PCA while UMAP is computed in the background."""

import zlib
from dataclasses import dataclass

import numpy as np
import streamlit as st

from pll_core.analysis.map.layout import MIN_FOR_UMAP, Layout, Space, hidden_items_note
from pll_core.data.dataset import Dataset
from pll_core.inference.result import Result
from pll_core.project import background_jobs
from pll_core.project.folders import StoredData
from pll_core.project.project import Project
from pll_core.runtime.array_types import pack, unpack
from pll_core.runtime.cache import cached_per_owner
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress
from pll_core.runtime.sparse_rows import as_matrix
from pll_core.ui.awaited_jobs import is_awaited
from pll_core.ui.widgets import text
from pll_core.ui.widgets.progress import show_work

_feature_space = cached_per_owner(Space.of_features)
_model_space = cached_per_owner(Space.of_model)
_hidden_items_note = cached_per_owner(hidden_items_note)


@cached_per_owner
def _checksum(result: Result) -> int:
    return zlib.crc32(np.asarray(as_matrix(result.fit.distributions).data).tobytes())


@cached_per_owner
def _stored(dataset: Dataset, source: "LayoutSource", version: int) -> tuple[Layout, int] | None:
    """The stored layout and the checksum of its source; None if it is missing or damaged."""
    try:
        arrays = source.data.derived_from_features.read(source.name) or {}
        return unpack(Layout, "layout", arrays), int(arrays["basis"])
    except (InputError, KeyError, TypeError):
        return None


@dataclass(frozen=True)
class LayoutSource:
    """What places the items: their features, or with `learned` a run's scores."""

    project: Project
    run: int
    learned: bool

    @property
    def data(self) -> StoredData:
        return self.project.store.data(self.run)

    @property
    def name(self) -> str:
        return f"map-run{self.run}" if self.learned else "map"

    def _space(self) -> Space:
        if self.learned:
            return _model_space(self.project.store.result(self.run))
        return _feature_space(self.data.dataset)

    def _basis(self) -> int:
        return _checksum(self.project.store.result(self.run)) if self.learned else 0

    def layout(self) -> Layout:
        """The layout to show now. Also starts UMAP where needed, and draws its progress.

        A map of the model is redrawn only on request, so that the points do not move while a
        reviewer decides on them.
        """
        name, derived = self.name, (data := self.data).derived_from_features
        key = (self.project.folder, derived.key, name)
        job = background_jobs.find(key)
        running = is_awaited(job)
        version = derived.version(name)
        if stored := _stored(data.dataset, self, version) if version else None:
            layout, basis = stored
            wanted = basis != self._basis() and not running and _redraw_wanted()
        else:
            with st.spinner("Placing the items"):
                layout = self._space().quick
            stopped = job is not None and bool(job.problem)
            possible = self._space().suits_umap and not running
            wanted = possible and (not stopped or _retry_wanted(job))
        if wanted:
            space, basis = self._space(), self._basis()

            def work(progress: Progress) -> None:
                drawn = space.umap(progress) if space.suits_umap else space.quick
                arrays = pack("layout", drawn) | {"basis": np.asarray(basis)}
                derived.write(name, arrays)

            background_jobs.start(key, work)
        if running or wanted:
            show_work(key)
        return layout

    def caption(self, layout: Layout, n_items: int) -> str:
        of = "the model's scores and probabilities" if self.learned else "the features"
        if layout.method == "own":
            caption = "The items at their own feature values."
        elif layout.method == "umap":
            caption = f"UMAP of {of}: similar items lie close together."
        elif self._space().suits_umap:
            caption = f"PCA of {of}, until UMAP is ready."
        else:
            caption = f"PCA of {of}, since UMAP needs {MIN_FOR_UMAP} different items."
        if (drawn := len(layout.rows)) < layout.placeable:
            caption += f" This is a random sample: {drawn:,} of {layout.placeable:,} items."
        return caption + _hidden_items_note(layout, n_items, not self.learned)


def _redraw_wanted() -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("The model has learned since the items were placed.")
        return st.button("Redraw")


def _retry_wanted(job: background_jobs.Job | None) -> bool:
    if job is not None and not job.cancelled.is_set():
        text.problem(job.problem)
    return st.button("Compute UMAP")
