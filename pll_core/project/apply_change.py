"""Storing data, or a change to it, in one step with the run on the outcome."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pll_core.data.dataset import Dataset
from pll_core.data.history import REPLACE, REVERT
from pll_core.inference.pipeline import run
from pll_core.inference.result import Recipe
from pll_core.project.changes import RELABELLED, Change, Plan, from_files, loaded_summary
from pll_core.project.new_import import storable
from pll_core.project.shared_review import SharedReview
from pll_core.readers.merge.join_imports import Import
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress, part
from pll_core.storage.errors import DamageError
from pll_core.storage.store import ProjectStore
from pll_core.storage.transactions import check_free, check_writable


def create_store(
    folder: Path,
    name: str | None,
    dataset: Dataset,
    recipe: Recipe | None,
    by: str,
    progress: Progress,
) -> ProjectStore:
    check_free(folder)
    dataset = storable(dataset)
    if not dataset.candidate_matrix.nnz:
        raise InputError("The dataset has no annotations. Load some votes or candidate sets.")
    share = 0.8 * bool(recipe)
    result = run(dataset, recipe, part(progress, 0, share)) if recipe else None
    first, summary = Import(dataset, ()), f"Loaded {loaded_summary(dataset)}{from_files(dataset)}"
    name = name or folder.resolve().name
    return ProjectStore.create(folder, name, first, summary, by, result, part(progress, share, 1))


def last_recipe(store: ProjectStore, dataset: Dataset, reverting: int = 0) -> Recipe | None:
    """The newest run's recipe, as far as it applies to this data.

    A replacement can come with another recipe. Taking it back, earlier or now as the change
    `reverting`, takes that back too.
    """
    if not (runs := store.runs):
        return None
    history, recipe = store.history(), runs[0].recipe
    reverted = history.reverted | {reverting}
    gone = {c.target for c in history.changes if c.kind == REPLACE and c.number in reverted}
    for newer, older in pairwise(runs if gone else ()):
        if (first := store.data(newer.id).version.imports[0]) not in gone:
            break
        if store.data(older.id).version.imports[0] != first:
            recipe = _undone(recipe, older.recipe, newer.recipe)
    return replace(
        recipe,
        distinct_groups=recipe.distinct_groups and dataset.groups is not None,
        allow_none=recipe.allow_none and not dataset.rests_on_votes,
    )


def next_recipe(store: ProjectStore, dataset: Dataset) -> Recipe:
    """What a new run starts from: the last recipe, or else the usual one for this data."""
    return last_recipe(store, dataset) or Recipe().suited_to(dataset)


def _undone(recipe: Recipe, before: Recipe, after: Recipe) -> Recipe:
    """`recipe` without the step from `before` to `after`, but with what was chosen since."""
    since = set(recipe.excluded) ^ set(after.excluded)
    names = dict.fromkeys([*before.excluded, *recipe.excluded])
    excluded = [n for n in names if n in (recipe if n in since else before).excluded]
    method = (
        before if (recipe.method, recipe.settings) == (after.method, after.settings) else recipe
    )
    return replace(
        method,
        seed=(before if recipe.seed == after.seed else recipe).seed,
        excluded=tuple(excluded),
        distinct_groups=(
            before if recipe.distinct_groups == after.distinct_groups else recipe
        ).distinct_groups,
        allow_none=(before if recipe.allow_none == after.allow_none else recipe).allow_none,
        prior=(before if recipe.prior == after.prior else recipe).prior,
        label_weights=(
            before if recipe.label_weights == after.label_weights else recipe
        ).label_weights,
    )


def make_change(
    review: SharedReview, plan: Plan, by: str, progress: Progress, *, run: bool
) -> Change:
    """Store a change, with the last run repeated if `run`. Its notes then count changed labels."""
    store, logged = review.store, plan.logged
    assert logged is not None
    reverting = logged.target if logged.kind == REVERT else 0
    recipe = last_recipe(store, plan.dataset, reverting) if run else None
    table = store.history().version.labels
    before = _labels(review) if recipe else {}
    apply_change(review, plan, recipe, by, progress)
    after, now = _labels(review) if before else {}, store.history().version.labels
    names = {old: now.present_name(old, table.id_of(old)).casefold() for old in {*before.values()}}
    changed = [
        item
        for item, old in before.items()
        if old and item in after and after[item].casefold() != names[old]
    ]
    note = f"{RELABELLED} {counted(len(changed), 'item')}: {quoted(changed, 3)}."
    notes = plan.change.notes + (note,) * bool(changed)
    return replace(plan.change, number=logged.number, notes=notes)


def _labels(review: SharedReview) -> dict[str, str]:
    """Each item's label in the default run; none if that is damaged."""
    try:
        result = review.result(review.store.default_run())
    except DamageError:
        return {}
    return dict(zip(result.dataset.items, result.outcomes, strict=True))


def apply_change(
    review: SharedReview, plan: Plan, recipe: Recipe | None, by: str, progress: Progress
) -> int | None:
    """Returns the new run's number. If the run fails, the change is not made.

    No run is needed where one with this recipe holds for the outcome, as after a rename.
    """
    store, result = review.store, None
    assert plan.logged is not None
    check_writable(store.folder)
    if recipe and (plan.new or not _has_run(store, plan, recipe)):
        settled = review.log.state_under(plan.version.labels).settled()
        recipe = recipe.under(plan.version.labels)
        try:
            result = run(plan.dataset.with_reviewed(settled), recipe, part(progress, 0, 0.8))
        except InputError as error:
            raise InputError(f"{error} The project's data was not changed.") from None
    logged = plan.logged._replace(by=by)
    return store.commit(logged, plan.version.labels, plan.new, result, part(progress, 0.8, 1))


def _has_run(store: ProjectStore, plan: Plan, recipe: Recipe) -> bool:
    fitting = (r for r in store.runs if store.data(r.id).version.has_content_of(plan.version))
    return (newest := next(fitting, None)) is not None and newest.recipe == recipe
