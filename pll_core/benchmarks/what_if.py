"""How well "What if" agrees with a run from the start that has the supposed label fixed."""

import numpy as np

from pll_core.analysis.explain.what_if import WhatIf
from pll_core.analysis.scoring.measurements import Row
from pll_core.data.dataset import Dataset
from pll_core.inference.pipeline import disambiguate

QUESTIONS = 20


def agreement_with_runs(name: str, dataset: Dataset, seed: int) -> Row:
    """For random items, each supposed to have its second likeliest label.

    The shifts are the changes of probability of the other items that the page lists.
    """
    run, what_if = disambiguate(dataset, seed=seed), WhatIf(dataset)
    ambiguous = np.flatnonzero(np.count_nonzero(run.distributions, axis=1) > 1)
    counts, shifts = np.zeros(3), [np.empty((2, 0))]
    for row in np.random.default_rng(seed).permutation(ambiguous)[:QUESTIONS].tolist():
        label = dataset.labels[np.argsort(run.distributions[row])[-2]]
        outcome = what_if.outcome(run, row, label)
        real = disambiguate(dataset.with_reviewed({dataset.items[row]: label}), seed=seed)
        confirmed = (real.fit.labels[outcome.rows] == outcome.after)[: outcome.changed]
        changed = np.delete(real.fit.labels != run.fit.labels, row)
        counts += outcome.changed, confirmed.sum(), changed.sum()
        becomes = outcome.becomes, real.distributions[outcome.rows, outcome.after]
        shifts.append(np.array(becomes) - outcome.was)
    listed = np.hstack(shifts)
    correlation = np.ravel(np.corrcoef(listed))[1] if listed.shape[1] > 1 else np.nan
    return {
        "set": name,
        "changes foreseen": int(counts[0]),
        "of those, real": int(counts[1]),
        "all real changes": int(counts[2]),
        "correlation of shifts": float(correlation),
    }
