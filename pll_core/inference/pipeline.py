"""From a dataset to a result."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE
from pll_core.inference.canonical_order import (
    item_order,
    restored,
    sorted_problem,
)
from pll_core.inference.fitting import Fitting, weights_of
from pll_core.inference.label_weights import changed_weights
from pll_core.inference.notes import alike_notes, label_notes
from pll_core.inference.result import Recipe, Result
from pll_core.inference.sparse_problem import sorted_entries
from pll_core.methods.base.attribution import Attribution, ReindexedAttribution
from pll_core.methods.base.method import dense_features
from pll_core.methods.base.problem import Fit, FitCache, Learned, Problem, Training
from pll_core.methods.pairwise.attribution import PairwiseAttribution
from pll_core.methods.pairwise.model import Comparison
from pll_core.methods.registry import build_method, method_class
from pll_core.readers.prior_table import read_prior
from pll_core.runtime.errors import InputError, quoted
from pll_core.runtime.progress import Progress, silent
from pll_core.runtime.sparse_rows import reordered


def disambiguate(
    dataset: Dataset,
    method: str = "auto",
    *,
    seed: int = 0,
    exclude: Iterable[str] = (),
    distinct_groups: bool = False,
    allow_repeats: bool = False,
    allow_none: bool | None = None,
    prior: Any = None,
    label_weights: Mapping[Any, float] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Find each item's label. The order of rows in the input does not affect the result.

    Parameters
    ----------
    dataset : Dataset
        As `load` returns it.
    method : str
        One of those in docs/methods.md and docs/baselines.md.
    seed : int
        The same seed gives the same result.
    exclude : str or list of str
        Annotators whose answers are ignored.
    distinct_groups : bool
        Give the items of one group different labels. Boxes on one photo always get different ones,
        unless you pass `allow_repeats`.
    allow_repeats : bool
        Let several boxes on one photo have the same label, as two dogs may.
    allow_none : bool, optional
        Let an item be none of its candidates. Its label is then empty, with a flag and the
        confidence of that outcome. Unless you say, it is on for boxes on photos, and otherwise off.
    prior : path or DataFrame, optional
        Another model's probabilities: item ids, and a column ``p:LABEL`` or ``LABEL`` for each
        label. `auto` learns how far to trust them.
    label_weights : dict, optional
        Label to weight. Above 1, more items get that label, at a lower precision.
    progress : callable, optional
        Called with the share done and a description.
    **settings
        The method's own.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        For an unknown method, setting or annotator, or a job too large for this machine.

    Examples
    --------
    >>> dataset = pll_core.load("sample_data/digits/votes.csv")
    >>> pll_core.disambiguate(dataset, "dawid-skene", exclude=["sim-12"])
    <Result of dawid-skene: 500 items>
    """
    if not isinstance(dataset, Dataset):
        raise InputError(f"disambiguate takes what load returns, not a {type(dataset).__name__}.")
    recipe = Recipe(
        method,
        settings,
        seed,
        annotator_names(exclude, dataset),
        prior=None if prior is None else read_prior(prior, dataset),
        label_weights=changed_weights((), label_weights or {}, dataset.labels),
    )
    distinct = distinct_choice(distinct_groups, allow_repeats)
    return run(dataset, with_task(recipe.suited_to(dataset), distinct, allow_none), progress)


def distinct_choice(distinct_groups: bool, allow_repeats: bool) -> bool | None:
    """None if neither was asked for."""
    if distinct_groups and allow_repeats:
        raise InputError("--distinct-groups and --allow-repeats are opposites. Give one of them.")
    return bool(distinct_groups) if distinct_groups or allow_repeats else None


def with_task(recipe: Recipe, distinct_groups: bool | None, allow_none: bool | None) -> Recipe:
    """The recipe with those of the two choices that were made."""
    if allow_none and not (method := method_class(recipe.method)).allows_none:
        raise InputError(
            f'{method.name} cannot answer "none of the candidates". Use the method auto, or leave '
            "out --allow-none."
        )
    made = {"distinct_groups": distinct_groups, "allow_none": allow_none}
    choices: dict[str, Any] = {name: bool(on) for name, on in made.items() if on is not None}
    return replace(recipe, **choices)


def annotator_names(
    names: str | Iterable[str], dataset: Dataset, also: Collection[str] = ()
) -> tuple[str, ...]:
    """The names as a tuple, if each is an annotator's or in `also`."""
    listed = tuple(map(str, [names] if isinstance(names, str | int) else names))
    if unknown := sorted(set(listed) - {*dataset.annotators, *also}):
        known = quoted(dataset.annotators) or "none"
        raise InputError(f"No annotator is called {quoted(unknown)}. Annotators: {known}.")
    return listed


def run(
    dataset: Dataset,
    recipe: Recipe,
    progress: Progress = silent,
    cache: FitCache | None = None,
    earlier: Fit | None = None,
) -> Result:
    """The same from a recipe; the result's recipe spells out every setting.

    In `cache` it leaves what makes a later `refit` quick. `earlier` is the fit to renew.
    """
    started = time.perf_counter()
    method = build_method(recipe.method, recipe.settings)
    if not isinstance(recipe.seed, int | np.integer) or recipe.seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {recipe.seed!r}.")
    dataset = _as_seen(dataset, recipe)
    fitting = Fitting(method, dataset, recipe, cache or FitCache())
    fit, checks = fitting.fit(progress, earlier)
    rows, columns = fitting.rows, fitting.columns
    del fitting  # and with it the sorted copy of the features
    fit = restored(fit, rows, columns)
    if recipe.allow_none and not method.allows_none:
        fit.notes.append(f"{method.title} gives every item a candidate, even one that fits none.")
    fit.notes.extend([*alike_notes(dataset, fit), *label_notes(dataset, fit)])
    recipe = replace(recipe, settings=asdict(method), seed=int(recipe.seed))
    return Result(dataset, recipe, fit, time.perf_counter() - started, checks)


def _as_seen(dataset: Dataset, recipe: Recipe) -> Dataset:
    """Without the excluded annotators, and with a label for "none" if the run may give it."""
    dataset = dataset.without(recipe.excluded)
    if not (recipe.allow_none and method_class(recipe.method).allows_none):
        return dataset
    if not dataset.candidate_matrix.nnz and (dataset.fixed < 0).all() and not dataset.photos:
        raise InputError("No item has a candidate label, so there is nothing to learn from.")
    if dataset.rests_on_votes:
        raise InputError(
            '"None of the candidates" is for candidate sets, and these annotations are votes, for '
            "which any label is already possible. Leave out --allow-none."
        )
    return dataset.with_labels([NONE])


def refit(
    result: Result,
    dataset: Dataset,
    progress: Progress = silent,
    cache: FitCache | None = None,
) -> Result:
    """The result's recipe on `dataset`: the same data, with other reviewed labels.

    A method that can update its fit does so for a few changes; anything else is fitted anew.
    `cache` only saves time, and is best the one that the run was given.
    """
    started, recipe, fit = time.perf_counter(), result.recipe, None
    seen, cache = _as_seen(dataset, recipe), cache or FitCache()
    if seen.labels == result.dataset.labels and not (recipe.distinct_groups or result.is_pairwise):
        before, weights = _unsorted(result.dataset, recipe), weights_of(recipe, seen.labels)
        after = replace(_unsorted(seen, recipe), cache=cache, label_weights=weights)
        training = partial(_training_problem, result)
        method = build_method(recipe.method, recipe.settings)
        fit = method.update(result.fit, before, after, training, progress)
    if fit is None:
        return run(dataset, recipe, progress, cache, result.fit)
    stale = label_notes(result.dataset, result.fit)
    fit = replace(fit, notes=[n for n in fit.notes if n not in stale] + label_notes(seen, fit))
    seconds = result.seconds + time.perf_counter() - started
    return Result(seen, recipe, fit, seconds, result.checks, label_order=result.label_order)


def attribution(result: Result) -> Attribution | None:
    """Each item's share of every other item's influence scores; None if the method cannot say.

    This may take as long as a fit. Each question to it is then quick.
    """
    recipe, fit = result.recipe, result.fit
    if not fit.model["uses_features"]:
        return None
    if result.is_pairwise:
        return _pairwise_attribution(result)
    rows, columns, problem = _training_problem(result)
    cells = np.ix_(rows, columns)
    learned = Learned(
        fit.distributions[cells],
        fit.influence[cells],
        fit.model,
        fit.history,
        {name: values[cells] for name, values in fit.details.items()},
        fit.chosen,
    )
    found = build_method(recipe.method, recipe.settings).attribution(problem, learned)
    return (
        None
        if found is None
        else ReindexedAttribution(found, rows, columns, fit.distributions.shape)
    )


def _pairwise_attribution(result: Result) -> Attribution:
    dataset = result.dataset
    rows, columns = item_order(dataset.items), result.model_columns
    entries = sorted_entries(dataset, rows, columns, result.recipe.distinct_groups)
    chances = reordered(result.fit.distributions, np.argsort(rows), np.argsort(columns))
    found = PairwiseAttribution(Comparison.of(entries, FitCache()), chances)
    return ReindexedAttribution(found, rows, columns, dataset.shape)


def _training_problem(result: Result) -> Training:
    dataset, recipe = result.dataset, result.recipe
    rows, columns = item_order(dataset.items), result.model_columns
    problem = sorted_problem(
        dataset, columns, recipe.distinct_groups, recipe.allow_none and result.method.allows_none
    )
    rows = rows[np.any(problem.open_candidates, axis=1)[rows]]
    problem = problem.take(rows)
    return Training(
        rows,
        columns,
        replace(problem, features=dense_features(result.fit.model, problem.features)),
    )


def _unsorted(dataset: Dataset, recipe: Recipe) -> Problem:
    problem = Problem(
        dataset.candidates, dataset.fixed, dataset.features, dataset.answers, dataset.allowed
    )
    return replace(problem, none=dataset.column(NONE)) if recipe.allow_none else problem
