"""The order in which a method sees items, labels and annotators, whatever that of the files."""

from dataclasses import replace

import numpy as np

from pll_core.data.answers import ANONYMOUS
from pll_core.data.caption_cues import cue_factors
from pll_core.data.dataset import Dataset
from pll_core.data.labels import natural_key
from pll_core.data.outcomes import NONE
from pll_core.methods.base.problem import Fit, Problem
from pll_core.methods.base.trace import reindexed_trace
from pll_core.numerics.probability import row_parts
from pll_core.runtime.array_types import Indices, Matrix
from pll_core.runtime.errors import InputError
from pll_core.runtime.sparse_rows import SparseRows, reordered


def item_order(names: tuple[str, ...]) -> Indices:
    """The ids' order by length and then text: "2" before "10", far quicker than natural sort."""
    order = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.intp)
    return order[np.argsort(np.fromiter(map(len, names), np.intp)[order], kind="stable")]


def name_order(names: tuple[str, ...]) -> Indices:
    keys = [natural_key(name) for name in names]
    return np.array(sorted(range(len(names)), key=keys.__getitem__), dtype=np.intp)


def renumbered(indices: Indices, order: Indices) -> Indices:
    """Where each index stands in `order`; -1 stays -1."""
    return np.append(np.argsort(order), ANONYMOUS)[indices]


def group_numbers(dataset: Dataset, distinct_groups: bool) -> Indices | None:
    """The groups whose items must differ, by name. An item that is no label is in none."""
    if not distinct_groups:
        return None
    if dataset.groups is None:
        raise InputError('The items have no groups to keep distinct. Add a "group" column.')
    groups = np.unique(["", *dataset.groups], return_inverse=True)[1][1:] - 1
    return np.where(dataset.is_outcome(dataset.fixed), -1, groups)


def sorted_problem(
    dataset: Dataset, columns: Indices, distinct_groups: bool, allow_none: bool = False
) -> Problem:
    """The dataset without its truth, with labels and annotators in sorted order."""
    answers, cues = dataset.answers, None
    if answers is not None:
        people = renumbered(answers.annotator, name_order(dataset.annotators))
        answers = replace(answers, annotator=people, label=renumbered(answers.label, columns))
    if allow_none and dataset.photos:
        (factors := dataset.candidate_matrix.astype(float)).data[:] = cue_factors(dataset)
        cues = factors.toarray()[:, columns]
    return Problem(
        dataset.candidates.take(columns, axis=1),
        renumbered(dataset.fixed, columns),
        dataset.features,
        answers,
        None if dataset.allowed is None else dataset.allowed[:, columns],
        group_numbers(dataset, distinct_groups),
        none=int(np.argsort(columns)[dataset.column(NONE)]) if allow_none else -1,
        cues=cues,
    )


def restored(fit: Fit, rows: Indices, columns: Indices) -> Fit:
    """The fit in the dataset's order. The model keeps its labels sorted by name.

    The distributions are reordered where they are, so `fit` must not be used afterwards.
    """
    back = np.argsort(rows)

    def placed(values: Matrix) -> Matrix:
        if isinstance(values, np.ndarray) and not values.any():
            # a new array of zeros takes no memory until it is written to
            return np.zeros(values.shape, values.dtype)
        return reordered(values, rows, columns)

    influence = placed(fit.influence)
    details = {name: placed(values) for name, values in fit.details.items()}
    if isinstance(distributions := fit.distributions, SparseRows):
        distributions = placed(distributions)
    else:
        shared = any(np.may_share_memory(distributions, kept) for kept in fit.model.values())
        distributions = np.array(distributions, order="C", copy=shared or None)
        for part in row_parts(distributions.shape):
            distributions[part] = distributions[part].take(np.argsort(columns), axis=1)
        for part in row_parts(distributions.T.shape):
            distributions[:, part] = distributions[:, part].take(back, axis=0)
    people = {name: values[back] for name, values in (fit.people or {}).items()}
    if people:
        people["suggested"] = np.append(columns, -1)[people["suggested"]]
    return replace(
        fit,
        distributions=distributions,
        influence=influence,
        details=details,
        trace=reindexed_trace(fit.trace, back, columns),
        labels=np.append(columns, -1)[fit.labels[back]],
        conflict=fit.conflict[back],
        people=people or None,
    )
