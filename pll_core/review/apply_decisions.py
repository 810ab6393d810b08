"""The labels as they stand: a run's result under the reviewers' decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from pll_core.data.outcomes import NONE
from pll_core.inference.result import Result
from pll_core.numerics.calibration import Check
from pll_core.numerics.probability import normalised
from pll_core.review.decisions import Verdict
from pll_core.runtime.sparse_rows import widened, with_rows

_NONE_SHARE = 0.5  # of a candidate's, for an item that the model has not judged


def _reviewer_name(reviewer: str) -> str:
    """The name as `decided_by` can hold it: without a bar, and not just "model" or "gold"."""
    name = reviewer.replace("|", "/")
    return f"{name} (reviewer)" if name.casefold() in ("model", "gold") else name


def apply_decisions(
    result: Result, verdicts: Mapping[str, Verdict], audited: Sequence[Check] = ()
) -> Result:
    """The result with the reviewers' labels in place, whether or not the run has seen them."""
    if not verdicts and not audited and result.dataset.reviewed is None:
        return result
    before, fit = result.dataset, result.fit
    dataset = before.with_reviewed({item: v.label for item, v in verdicts.items() if v.label})

    width, labels = len(dataset.labels), fit.labels.copy()
    influence = widened(fit.influence, width)
    # A decision that the run held fixed may since have been undone; only the votes are then left.
    undone = np.flatnonzero((before.fixed >= 0) & (dataset.fixed < 0))
    none = dataset.column(NONE) if result.recipe.allow_none else -1
    shares = []
    for row in undone:
        votes = dataset.vote_rows[row]
        if none >= 0:
            votes[none] = _NONE_SHARE
        share = normalised(votes[None])
        leader = np.where(share[0] == share.max(), influence[row], -np.inf).argmax()
        labels[row] = leader if votes.any() else -1
        shares.append(sparse.csr_array(share))
    settled = np.flatnonzero(dataset.fixed >= 0)
    labels[settled] = dataset.fixed[settled]
    cells = np.ones(len(settled)), (np.arange(len(settled)), labels[settled])
    shares.append(sparse.csr_array(cells, shape=(len(settled), width)))
    rows = np.r_[undone, settled]
    distributions = with_rows(widened(fit.distributions, width), rows, sparse.vstack(shares))
    by_row = [verdicts.get(item) for item in dataset.items]
    return replace(
        result,
        dataset=dataset,
        fit=replace(
            fit,
            distributions=distributions,
            labels=labels,
            influence=influence,
            details={name: widened(values, width) for name, values in fit.details.items()},
        ),
        checks=(*result.checks, *audited),
        before_decisions=result,
        reviewers=tuple(
            "|".join(sorted(_reviewer_name(who) for who, label in v.opinions.items() if label))
            if v and v.label
            else ""
            for v in by_row
        ),
        review_flags={
            "cannot tell": np.array([v is not None and not v.labels for v in by_row]),
            "disputed": np.array([v is not None and v.disputed for v in by_row]),
        },
    )
