"""Fitting a recipe's model to a dataset whose items and labels are put in a canonical order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.inference.canonical_order import item_order, name_order, renumbered, sorted_problem
from pll_core.inference.label_weights import weight_vector
from pll_core.inference.result import Recipe
from pll_core.inference.sparse_problem import drawn_lots, sorted_entries
from pll_core.methods.auto.second_opinion import calibrated
from pll_core.methods.auto.weak_features import shrink_if_features_weak
from pll_core.methods.base.method import Method
from pll_core.methods.base.problem import Fit, FitCache
from pll_core.methods.pairwise import choice
from pll_core.methods.pairwise.model import PAIRWISE, Comparison, fit_pairwise
from pll_core.methods.pairwise.people import people_of
from pll_core.numerics.calibration import MIN_CHECKS, Check
from pll_core.runtime.array_types import Indices, Matrix, Vector
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.memory import memory_limit
from pll_core.runtime.progress import Progress, part

_MIN_BYTES_PER_CELL = 24  # distributions, influence and votes, as items x labels of doubles


@dataclass(frozen=True, eq=False)
class Fitting:
    """Its fits have the dataset's items in the order `rows`, and its labels in `columns`."""

    method: Method
    dataset: Dataset
    recipe: Recipe
    cache: FitCache

    @cached_property
    def rows(self) -> Indices:
        return item_order(self.dataset.items)

    @cached_property
    def columns(self) -> Indices:
        return name_order(self.dataset.labels)

    @cached_property
    def _labels(self) -> list[str]:
        return [self.dataset.labels[column] for column in self.columns]

    def fit(self, progress: Progress, earlier: Fit | None = None) -> tuple[Fit, tuple[Check, ...]]:
        """The fit, and how sure and how right its model is on gold items that it is not told.

        Where there are two models to choose from, it keeps to that of an `earlier` fit.
        """
        dataset = self.dataset
        gold = renumbered(dataset.label_indices(dataset.gold), self.columns)[self.rows]
        share = 0.5 if (gold >= 0).sum() >= MIN_CHECKS and dataset.candidate_matrix.nnz else 1.0
        model: Callable[[Fitting, Progress], Fit] = Fitting._dense
        if self.recipe.allow_none and self.method.allows_none:
            fit = self._with_none(part(progress, 0, share), earlier)
            model = Fitting._pairwise if PAIRWISE in fit.model else model
        else:
            fit = self._dense(part(progress, 0, share))
        if share == 1:
            return fit, ()
        reviewed = zip(dataset.reviewed or (), dataset.gold or (), strict=False)
        hidden = dataset.updated(
            gold=None, reviewed=tuple(r * (not g) for r, g in reviewed) or None
        )
        cache = replace(self.cache)  # the real one keeps what belongs to the real fit
        blind = model(replace(self, dataset=hidden, cache=cache), part(progress, share, 1))
        if self.recipe.allow_none and self.method.allows_none:
            listed = dataset.candidate_rows[self.rows, self.columns[gold]]
            gold = np.where(listed | (gold < 0), gold, self._comparison.entries.none)
        rows = np.flatnonzero((gold >= 0) & (blind.labels >= 0))
        confidence = blind.distributions[rows, blind.labels[rows]].tolist()
        return fit, tuple(zip(confidence, (blind.labels == gold)[rows].tolist(), strict=True))

    def _dense(self, progress: Progress) -> Fit:
        dataset, recipe, method = self.dataset, self.recipe, self.method
        _check_size(method, dataset)
        problem = sorted_problem(
            dataset, self.columns, recipe.distinct_groups, recipe.allow_none and method.allows_none
        )
        prior, notes = _prior_odds(recipe, method, dataset.items, self._labels)
        weights = weights_of(recipe, self._labels)
        problem = replace(problem, cache=self.cache, prior=prior, label_weights=weights)
        problem = problem.take(self.rows)
        fit = method.fit(problem, recipe.seed, progress)
        fit = calibrated(problem, fit) if method.needs_calibration else fit
        fit = shrink_if_features_weak(problem, fit)
        fit.notes.extend(notes)
        return fit

    @cached_property
    def _comparison(self) -> Comparison:
        entries = sorted_entries(self.dataset, self.rows, self.columns, self.recipe.distinct_groups)
        return Comparison.of(entries, self.cache)

    def _pairwise(self, progress: Progress) -> Fit:
        weights = weights_of(self.recipe, self._labels)
        items = [self.dataset.items[row] for row in self.rows.tolist()]
        lots = drawn_lots(self._comparison.entries, items, self._labels, self.recipe.seed)
        return fit_pairwise(self._comparison, weights, lots, progress)

    def _with_none(self, progress: Progress, earlier: Fit | None) -> Fit:
        progress(0, "Finding the neighbours")
        comparison = self._comparison
        open_to_both = self.dataset.answers is None and choice.kernel_is_worth_trying(
            comparison.entries
        )
        if self.recipe.prior or (open_to_both and earlier and PAIRWISE not in earlier.model):
            fit = self._dense(part(progress, 0.1, 1))
            fit.chosen.update(
                {k: v for k, v in (earlier or fit).chosen.items() if k in choice.KEYS}
            )
        elif earlier or not open_to_both:
            fit = self._pairwise(part(progress, 0.3, 1))
        else:
            pairwise = self._pairwise(part(progress, 0.1, 0.2))
            fit = choice.better_fit(comparison, pairwise, self._dense(part(progress, 0.2, 1)))
        confidence = fit.distributions[np.arange(len(fit.labels)), fit.labels]
        return replace(fit, people=people_of(comparison, fit.labels, confidence))


def weights_of(recipe: Recipe, labels: Sequence[str]) -> Vector | None:
    return weight_vector(recipe.label_weights, labels) if recipe.label_weights else None


def _prior_odds(
    recipe: Recipe, method: Method, items: Sequence[str], labels: Sequence[str]
) -> tuple[Matrix | None, list[str]]:
    """The recipe's prior for these items and labels, and notes on what does not match."""
    if (prior := recipe.prior) is None:
        return None, []
    if not method.uses_prior:
        return None, [f"{method.title} does not use a prior, so {prior.name} was left out."]
    odds, columns, notes = prior.log_odds(items, labels), prior.columns_in(labels), []
    if lacking := int((~odds.any(axis=1)).sum()):
        notes.append(f"The prior {prior.name} says nothing on {counted(lacking, 'item')}.")
    if strange := [name for name, column in zip(prior.labels, columns, strict=True) if column < 0]:
        notes.append(f"The prior's columns for {quoted(strange)} match no label, and were ignored.")
    if len(absent := np.setdiff1d(np.arange(len(labels)), columns)) and len(labels) > 2:
        notes.append(f"The prior has no column for {quoted(labels[c] for c in absent)}.")
    return (odds if lacking < len(items) else None), notes


def _check_size(method: Method, dataset: Dataset) -> None:
    """Refuse before any items x labels matrix is made. `Method.fit` has the closer estimate."""
    n_items, n_labels = dataset.shape
    if (least := _MIN_BYTES_PER_CELL * n_items * n_labels) > memory_limit():
        raise InputError(
            f"{method.name} would need more than {least / 1e9:,.0f} GB of memory for "
            f"{n_items:,} items and {n_labels:,} labels, and this machine has "
            f"{memory_limit() / 1e9:,.0f} GB. Merge labels, or split the job."
            + " For candidate sets, auto with --allow-none needs far less."
            * (not dataset.answers)
        )
