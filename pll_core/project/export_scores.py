"""Influence scores, label impacts and generalized distributions as columns of an export."""

from collections.abc import Sequence

from pll_core.inference.label_columns import label_columns
from pll_core.project import paper_views
from pll_core.project.paper_views import IMPACTS, RECOVERED, PaperView
from pll_core.project.shared_review import SharedReview
from pll_core.runtime.array_types import Vector
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress
from pll_core.storage.store import Run

KINDS = {"impact": IMPACTS, "generalized": RECOVERED}
TITLES = {
    "influence": "Influence scores",
    "impact": "Label impacts",
    "generalized": "Generalized distributions",
}


def _stored(review: SharedReview, run: int) -> Run:
    return next(each for each in review.store.runs if each.id == run)


def at_hand(review: SharedReview, run: int, score: str) -> PaperView | None:
    """The score from this run, from another on the same data, or from an earlier fit for it."""
    store, stored = review.store, _stored(review, run)
    return paper_views.from_a_run(store, KINDS[score], [stored]) or paper_views.computed(
        store.data(run), KINDS[score], stored.recipe.excluded
    )


def fitted(review: SharedReview, run: int, score: str, progress: Progress) -> PaperView:
    """The score, after a fit of its own method if there has been none."""
    if view := at_hand(review, run, score):
        return view
    if (data := review.store.data(run)).dataset.features is None:
        raise InputError(
            f"{TITLES[score]} need features, and these items have none. Add features, pictures "
            "or text with --items, or leave these scores out."
        )
    paper_views.compute(data, KINDS[score], _stored(review, run).recipe.excluded, progress)
    if view := at_hand(review, run, score):
        return view
    raise InputError(
        f"{TITLES[score]} could not be kept in the project's folder. Check its permissions and "
        "free space."
    )


def source_note(view: PaperView, run: int, score: str) -> str:
    """Where a score comes from; "" for the exported run itself."""
    source = f"run {view.run}" if view.run else "a separate fit"
    return "" if view.run == run else f"{TITLES[score]} come from {source}, of {view.title}."


def score_columns(
    review: SharedReview, run: int, scores: Sequence[str], progress: Progress
) -> tuple[dict[str, Vector], list[str]]:
    """A column SCORE:LABEL for each score and label, and notes on where they come from."""
    result, columns, notes = review.result(run), dict[str, Vector](), []
    for score in scores:
        if score in KINDS:
            view = fitted(review, run, score, progress)
            columns |= label_columns(score, view.names, view.values)
            notes.append(source_note(view, run, score))
        else:
            columns |= label_columns(score, result.dataset.labels, result.influence)
    return columns, list(filter(None, notes))
