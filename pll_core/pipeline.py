"""From a dataset to a result."""

import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from pll_core.arrays import Indices
from pll_core.dataset import Dataset
from pll_core.errors import InputError, counted, quoted
from pll_core.methods.auto.linear import Linear, identity
from pll_core.methods.auto.update import can_update, updated
from pll_core.methods.contract import Fit, Learned, Problem
from pll_core.methods.feature_check import hedged
from pll_core.methods.method import Method, dense_features
from pll_core.methods.pushes import Placed, Pushes
from pll_core.methods.registry import build_method
from pll_core.numerics.calibration import FEWEST_CHECKS, Check
from pll_core.ordering import item_order, name_order, renumbered, restored, sorted_problem
from pll_core.progress import Progress, part, silent
from pll_core.result import Recipe, Result


def disambiguate(
    dataset: Dataset,
    method: str = "auto",
    *,
    seed: int = 0,
    exclude: Iterable[str] = (),
    distinct_groups: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Find each item's label.

    `exclude` names annotators whose answers are ignored. With `distinct_groups`, the items of one
    group get different labels. `progress` is called with the share done and a description.
    `settings` are the method's own. The order of rows in the input does not affect the result.
    """
    if not isinstance(dataset, Dataset):
        raise InputError(f"disambiguate takes what load returns, not a {type(dataset).__name__}.")
    excluded = (exclude,) if isinstance(exclude, str) else tuple(exclude)
    return run(dataset, Recipe(method, settings, seed, excluded, distinct_groups), progress)


def run(
    dataset: Dataset,
    recipe: Recipe,
    progress: Progress = silent,
    memory: dict[Any, Any] | None = None,
) -> Result:
    """The same from a recipe; the result's recipe spells out every setting.

    In `memory` it leaves what makes a later `refit` quick.
    """
    started = time.perf_counter()
    method = build_method(recipe.method, recipe.settings)
    if not isinstance(recipe.seed, int | np.integer) or recipe.seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {recipe.seed!r}.")
    dataset = dataset.without(recipe.excluded)
    rows, columns = item_order(dataset.items), name_order(dataset.labels)
    problem = sorted_problem(dataset, columns, recipe.distinct_groups)
    memory = {} if memory is None else memory
    memory.pop("updates", None)
    problem = replace(problem, memory=memory).take(rows)
    gold = renumbered(dataset.label_indices(dataset.gold), columns)[rows]
    share = 0.5 if (gold >= 0).sum() >= FEWEST_CHECKS and problem.candidates.any() else 0.0
    checks = (
        _gold_checks(method, problem, gold, recipe.seed, part(progress, 0, share)) if share else ()
    )
    fit = hedged(problem, method.fit(problem, recipe.seed, part(progress, share, 1)))
    del problem  # and with it the sorted copy of the features
    fit = restored(fit, rows, columns)
    fit.notes.extend(_warnings(dataset, fit))
    recipe = replace(recipe, settings=asdict(method), seed=int(recipe.seed))
    return Result(dataset, recipe, fit, time.perf_counter() - started, checks)


def refit(
    result: Result,
    dataset: Dataset,
    progress: Progress = silent,
    memory: dict[Any, Any] | None = None,
) -> Result:
    """The result's recipe on `dataset`: the same data, with other reviewed labels.

    A few changes to a run of `auto` are carried through its model; anything else is fitted anew.
    `memory` only saves time, and is best the one that the run was given.
    """
    started, recipe, fit = time.perf_counter(), result.recipe, result.fit
    seen, memory = dataset.without(recipe.excluded), {} if memory is None else memory
    before, after = _unsorted(result.dataset), _unsorted(seen)
    alike = seen.labels == result.dataset.labels and not recipe.distinct_groups
    if not (alike and can_update(fit, before, after)):
        return run(dataset, recipe, progress, memory)
    if (kept := memory.get("updates")) is None or kept[0] != identity(fit.model):
        rows, columns, problem = _taught(result)
        linear = Linear.of(replace(problem, memory=memory), fit.model, progress)
        kept = memory["updates"] = identity(fit.model), linear, rows[linear.order], columns
    progress(1, "Updating the labels")
    _, linear, rows, columns = kept
    fit = updated(fit, linear, rows, columns, before, after)
    if not np.array_equal(np.unique(fit.labels), np.unique(result.fit.labels)):
        stale = _warnings(result.dataset, result.fit)
        fit = replace(fit, notes=[n for n in fit.notes if n not in stale] + _warnings(seen, fit))
    seconds = result.seconds + time.perf_counter() - started
    return Result(seen, recipe, fit, seconds, result.checks)


def pushes(result: Result) -> Pushes | None:
    """Who pushed whom, in the dataset's order; None if the method cannot say.

    This may take as long as a fit. Each question to it is then quick.
    """
    recipe, fit = result.recipe, result.fit
    if not fit.model["uses_features"]:
        return None
    rows, columns, problem = _taught(result)
    cells = np.ix_(rows, columns)
    learned = Learned(
        fit.distributions[cells],
        fit.influence[cells],
        fit.model,
        fit.history,
        {name: values[cells] for name, values in fit.details.items()},
        fit.chosen,
    )
    found = build_method(recipe.method, recipe.settings).pushes(problem, learned)
    return None if found is None else Placed(found, rows, columns, fit.distributions.shape)


def _taught(result: Result) -> tuple[Indices, Indices, Problem]:
    """The problem that the method learned from, with its rows and columns in the dataset."""
    dataset = result.dataset
    rows, columns = item_order(dataset.items), name_order(dataset.labels)
    problem = sorted_problem(dataset, columns, result.recipe.distinct_groups)
    rows = rows[np.any(problem.open_candidates, axis=1)[rows]]
    problem = problem.take(rows)
    return (
        rows,
        columns,
        replace(problem, features=dense_features(result.fit.model, problem.features)),
    )


def _unsorted(dataset: Dataset) -> Problem:
    return Problem(
        dataset.candidates, dataset.fixed, dataset.features, dataset.answers, dataset.allowed
    )


def _gold_checks(
    method: Method, problem: Problem, gold: Indices, seed: int, progress: Progress
) -> tuple[Check, ...]:
    """How sure and how right the method is on the gold items when it is not told their labels."""
    blind = replace(problem, fixed=np.where(gold >= 0, -1, problem.fixed))
    fit = hedged(blind, method.fit(blind, seed, progress))
    rows = np.flatnonzero((gold >= 0) & (fit.labels >= 0))
    confidence = fit.distributions[rows, fit.labels[rows]].tolist()
    return tuple(zip(confidence, (fit.labels == gold)[rows].tolist(), strict=True))


def _warnings(dataset: Dataset, fit: Fit) -> list[str]:
    notes = []
    if dataset.features is None:
        notes.append("The items have no features, so the result rests on the annotations alone.")
    if dataset.candidates.sum(axis=1).max() <= 1:
        doubts = dataset.answers is not None and fit.model["uses_features"]
        notes.append(
            "No item has more than one candidate, so there is nothing to disambiguate"
            + ("; the features can only cast doubt on single labels." if doubts else ".")
        )
    unused = np.setdiff1d(np.flatnonzero(dataset.candidates.any(axis=0)), fit.labels)
    if len(unused):
        notes.append(f"No item was given {quoted(dataset.labels[c] for c in unused)}.")
    if fit.conflict.any():
        stuck = counted(int(fit.conflict.sum()), "item")
        notes.append(f"{stuck} are in groups with too few candidates to differ; they are flagged.")
    return notes
