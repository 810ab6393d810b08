"""Calibrating another method's confidence without the truth, by a quick fit of `auto`."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar

from pll_core.methods.auto import defaults
from pll_core.methods.auto.method import Auto
from pll_core.methods.base.problem import Fit, FitCache, Problem
from pll_core.methods.base.trace import ending_in
from pll_core.numerics.probability import normalised
from pll_core.runtime.array_types import Matrix
from pll_core.runtime.open_workers import workers

POWER = "calibrating power"


def calibrated(problem: Problem, fit: Fit) -> Fit:
    """The fit with its distributions over candidate sets raised to one power.

    That power makes the mean confidence of the labels equal to the mean probability that `auto`
    gives them. No label changes, unless label weights choose it from the probabilities.
    """
    if problem.answers is not None or not fit.model["uses_features"]:
        return fit
    sizes, rng = np.count_nonzero(problem.open_candidates, axis=1), np.random.default_rng(0)
    rows = np.sort(rng.permutation(np.flatnonzero(sizes))[: defaults.OPINION_MAX_ITEMS])
    if (ambiguous := sizes[rows] > 1).sum() < defaults.OPINION_MIN_ITEMS:
        return fit
    method = Auto(defaults.CHECK_LANDMARKS, ordered_labels=False, rounds=defaults.OPINION_ROUNDS)
    with workers():  # too small to send to a cluster
        opinion = method.fit(replace(problem, cache=FitCache(), prior=None).take(rows))
    stated = fit.distributions[rows[ambiguous]]
    wanted = opinion.distributions[ambiguous, stated.argmax(axis=1)].mean()

    def gap(log_power: float) -> float:
        return float((_raised(stated, np.exp(log_power)).max(axis=1).mean() - wanted) ** 2)

    power = float(np.exp(minimize_scalar(gap, bounds=np.log(defaults.OPINION_POWERS)).x))
    distributions, labels = fit.distributions.copy(), fit.labels
    distributions[sizes > 1] = _raised(distributions[sizes > 1], power)
    if problem.label_weights is not None:
        known = labels >= 0
        chosen, _ = problem.choose_labels(distributions, problem.groups_among(known), rng)
        labels = np.where(known, chosen, -1)
    return replace(
        fit,
        distributions=distributions,
        labels=labels,
        trace=ending_in(fit.trace, distributions),
        chosen=fit.chosen | {POWER: round(power, 2)},
    )


def _raised(distributions: Matrix, power: float) -> Matrix:
    return normalised((distributions / distributions.max(axis=1, keepdims=True)) ** power)
