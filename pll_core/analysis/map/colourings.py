"""Colourings of the map: the items sorted into classes, by the result or by the plain vote."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from pll_core.analysis.browse.columns import Numbers, column, metadata_cells
from pll_core.analysis.scoring.metrics import has_truth
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector
from pll_core.runtime.sparse_rows import SparseRows, packed_rows

WEDGES = 4
_MAX_VALUES = 24


@dataclass(frozen=True)
class Classes:
    """`codes` index `names`, one column per wedge of an item's pie, with -1 for no wedge.

    `kind` is "labels"; "doubt", "amount" or "signed" for a scale cut into steps; or "marks" for
    states. All kinds end with a class for the items to which the question does not apply.
    `shares` gives the wedges' sizes, which add up to less than 1 where wedges were left out.
    `members` is items x classes, and then has every class of an item, drawn or not.
    """

    kind: str
    names: tuple[str, ...]
    codes: Indices
    shares: Matrix | None = None
    members: csr_array | None = None


@dataclass(frozen=True)
class Subject:
    """What is coloured: these rows, `before` or after the run, and a `label` or `column`."""

    result: Result
    rows: Indices
    before: bool = False
    label: int = 0
    requested: Collection[str] = ()
    column: str = ""

    @cached_property
    def shares(self) -> Any:
        """Each label's share of the item's votes, or of its candidates."""
        return SparseRows(self.result.dataset.vote_shares[self.rows])

    @cached_property
    def voted(self) -> Mask:
        return self.result.dataset.annotated[self.rows]


def _states(states: dict[str, Mask], rest: str) -> Classes:
    """Classes in which each item gets the first of `states` that applies to it."""
    codes = np.select(list(states.values()), range(len(states)), len(states))
    return Classes("marks", (*states, rest), codes[:, None])


def _binned(kind: str, values: Vector, cuts: list[float], form: str, missing: str) -> Classes:
    ends = [format(cut, form).replace("-", "−") for cut in cuts]
    between = (f"{low} to {high}" for low, high in pairwise(ends))
    names = (f"under {ends[0]}", *between, f"{ends[-1]} or more", missing)
    codes = np.where(np.isnan(values), len(cuts) + 1, np.digitize(values + 1e-9, cuts))
    return Classes(kind, names, codes[:, None])


def _label(subject: Subject) -> Classes:
    labels = subject.result.dataset.labels
    if not subject.before:
        codes = subject.result.fit.labels[subject.rows, None] % (len(labels) + 1)
        return Classes("labels", (*labels, "no label"), codes)
    codes = np.full((len(subject.rows), min(WEDGES, len(labels))), -1)
    shares = np.zeros(codes.shape)
    for rows, columns, values in packed_rows(subject.shares):
        # In the labels' own order, so that equal pies look alike.
        top = np.sort(np.argsort(-values, axis=1, kind="stable")[:, :WEDGES], axis=1)
        codes[rows, : top.shape[1]] = np.take_along_axis(columns, top, axis=1)
        shares[rows, : top.shape[1]] = np.take_along_axis(values, top, axis=1)
    codes[~subject.voted, 0], shares[~subject.voted, 0] = len(labels), 1
    members = hstack([subject.shares.matrix > 0, csr_array(~subject.voted[:, None])], format="csr")
    return Classes("labels", (*labels, "no annotation"), codes, shares, members)


def _confidence(subject: Subject) -> Classes:
    if subject.before:
        values = np.where(subject.voted, subject.shares.matrix.max(axis=1).toarray(), np.nan)
    else:
        values = subject.result.confidence[subject.rows]
    return _binned("doubt", values, [0.4, 0.6, 0.8, 0.95], ".0%", "no label")


def _candidates(subject: Subject) -> Classes:
    sizes = subject.result.dataset.candidate_counts[subject.rows]
    found = np.unique(sizes[sizes > 0])
    lows = found[np.unique(np.linspace(0, len(found), 7)[:-1].astype(int))] if len(found) else found
    groups = np.split(found, np.searchsorted(found, lows[1:])) if len(found) else []
    names = (f"{group[0]}" + f" to {group[-1]}" * (len(group) > 1) for group in groups)
    codes = np.where(sizes > 0, np.digitize(sizes, lows) - 1, len(lows))
    return Classes("amount", (*names, "none"), codes[:, None])


def _probability(subject: Subject) -> Classes:
    result, rows, label = subject.result, subject.rows, subject.label
    if subject.before:
        values = np.where(subject.voted, subject.shares[:, label], np.nan)
    else:
        values = np.where(result.fit.labels[rows] >= 0, result.distributions[rows, label], np.nan)
    return _binned("amount", values, [0.02, 0.2, 0.4, 0.6, 0.9], ".0%", "no evidence")


def _influence(subject: Subject) -> Classes:
    values = subject.result.influence[subject.rows, subject.label]
    largest = float(
        np.quantile(np.abs(values), 0.999, method="higher") or np.abs(values).max() or 1
    )
    cuts = [float(f"{share * largest:.2g}") for share in (-0.6, -0.3, -0.1, 0.1, 0.3, 0.6)]
    scored = np.asarray(subject.result.influence.any(axis=1))
    measured = np.where(scored[subject.rows], values, np.nan)
    return _binned("signed", measured, cuts, "+g", "not measured")


def _changed(subject: Subject) -> Classes:
    result, rows = subject.result, subject.rows
    states = {
        "changed": result.overruled[rows],
        "tie broken": result.dataset.tied_votes[rows],
        "as voted": subject.voted,
    }
    return _states(states, "no votes")


def _reviewed(subject: Subject) -> Classes:
    result, rows = subject.result, subject.rows
    positions = result.dataset.positions
    sent = [positions[item] for item in subject.requested if item in positions]
    states = {"sent to review": np.isin(rows, sent)}
    for flag in ("disputed", "cannot tell", "reviewed", "gold"):
        if flag in result.flags:
            states["known label" if flag == "gold" else flag] = result.flags[flag][rows]
    return _states(states, "not reviewed")


def _right(subject: Subject) -> Classes:
    result, rows = subject.result, subject.rows
    dataset = result.dataset
    truth, known = dataset.label_indices(dataset.truth)[rows], has_truth(dataset)[rows]
    if subject.before:
        among = SparseRows(dataset.most_voted)[rows, truth] & (truth >= 0)
        right = among & ~dataset.tied_votes[rows]
    else:
        right = among = (result.fit.labels[rows] == truth) & (truth >= 0)
    states = {"right": right, "tied, with the true label": among, "wrong": known}
    return _states(states, "truth unknown")


def _metadata(subject: Subject) -> Classes:
    """Numbers in up to six steps of about equal size, and otherwise the commonest values."""
    cells = column(subject.result, subject.column)
    if isinstance(cells, Numbers):
        values, written = cells.values[subject.rows], cells.written
        assert written is not None
        if len(written.names) > 12 and len(known := values[~np.isnan(values)]):
            cuts = np.quantile(known, np.arange(1, 6) / 6, method="higher")
            return _binned("amount", values, np.unique(cuts).tolist(), ".8g", "no value")
        cells = written
    commonest = np.argsort(-cells.totals, kind="stable")[: _MAX_VALUES + 1].tolist()
    found = [(name, code) for code in commonest if (name := cells.names[code].as_py())]
    named = dict(sorted(found[:_MAX_VALUES]))
    places = np.full(len(cells.names), len(named))
    places[list(named.values())] = range(len(named))
    rest = "another or no value" if len(cells.names) > _MAX_VALUES else "no value"
    return Classes("labels", (*named, rest), places[cells.codes[subject.rows], None])


@dataclass(frozen=True)
class Colouring:
    """One way to colour the map, with its captions `after` the run and, if any, `before` it."""

    title: str
    classes: Callable[[Subject], Classes]
    after: str
    before: str = ""
    of_one_label: bool = False
    of_one_column: bool = False
    applies: Callable[[Result], bool] = lambda result: True


COLOURINGS = {
    "label": Colouring(
        "Label", _label, "Each item's label.", "Each item's candidates or votes, as a pie."
    ),
    "confidence": Colouring(
        "Confidence",
        _confidence,
        "The chance that the label is right; larger points are less sure.",
        "The leading label's share of the annotations; larger points are less sure.",
    ),
    "candidates": Colouring("Number of candidates", _candidates, "Candidates for each item."),
    "probability": Colouring(
        "One label's probability",
        _probability,
        "The chance that this label is the true one.",
        "This label's share of each item's annotations.",
        of_one_label=True,
    ),
    "influence": Colouring(
        "One label's influence",
        _influence,
        "The model's push toward this label (above zero) or away from it.",
        of_one_label=True,
        applies=lambda result: bool(result.influence.any()),
    ),
    "changed": Colouring(
        "Changed against the vote",
        _changed,
        "Whether the label is the one with the most votes.",
        applies=lambda result: result.dataset.answers is not None,
    ),
    "reviewed": Colouring("Reviewed", _reviewed, "What people have settled or asked for."),
    "metadata": Colouring(
        "Metadata",
        _metadata,
        "Each item's value in this column.",
        of_one_column=True,
        applies=lambda result: bool(metadata_cells(result)),
    ),
    "right": Colouring(
        "Right and wrong",
        _right,
        "The labels against the true ones, which no method sees.",
        "The plain vote against the true labels.",
        applies=lambda result: any(result.dataset.truth or ()),
    ),
}


def disagreeing(result: Result, pairs: Indices, *, before: bool) -> Mask:
    """Which pairs of rows have different labels or, `before` the run, no top vote in common."""
    if not before:
        one, other = result.fit.labels[pairs.T]
        return (one != other) & (one >= 0) & (other >= 0)
    dataset = result.dataset
    one, other = (dataset.most_voted[ends] for ends in pairs.T)
    return np.logical_and((one * other).sum(axis=1) == 0, dataset.annotated[pairs].all(axis=1))
