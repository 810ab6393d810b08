"""Updating a fitted `auto` after a few fixed labels have changed, without fitting again.

The influence is linear in the distributions, so a change spreads by the same leave-one-out map. A
working set, of the changed and the least confident items, is iterated to convergence; one more
product gives every other item's influence. The model weights and the annotator model stay as they
were, which is why a full fit follows once enough has changed.
"""

from dataclasses import replace

import numpy as np

from pll_core.methods.auto import defaults
from pll_core.methods.auto.blocks import Block
from pll_core.methods.auto.evidence import (
    ADJUSTMENT,
    EVIDENCE,
    NEEDS_FULL_FIT,
    final_probabilities,
    posterior,
)
from pll_core.methods.auto.influence_operator import InfluenceOperator, weights_of
from pll_core.methods.auto.loo_ridge import leave_one_out, moments, weighted
from pll_core.methods.base.method import Method
from pll_core.methods.base.problem import Fit, Problem
from pll_core.methods.base.shrinkage import mix_with_uniform, trust_in
from pll_core.numerics.probability import argmax_mask, random_choice
from pll_core.runtime.array_types import Arrays, Indices, Matrix


def is_possible(fit: Fit, before: Problem, after: Problem) -> bool:
    """Whether an update can stand in for a full fit. The problems may differ only in `fixed`."""
    changed = np.flatnonzero(before.fixed != after.fixed)
    most = max(defaults.MAX_CHANGED * len(after.fixed), 1)
    return bool(
        EVIDENCE in fit.details
        and fit.model["uses_features"]
        and NEEDS_FULL_FIT not in fit.model
        and len(changed) <= most
        and fit.model.get("updated", 0) < most
        and after.candidates[changed].any(axis=1).all()
    )


def updated(
    method: Method,
    fit: Fit,
    operator: InfluenceOperator,
    rows: Indices,
    columns: Indices,
    before: Problem,
    after: Problem,
) -> Fit:
    """The fit for the fixed labels of `after`, in the same order as `fit` and the problems.

    Item r of `operator` is their row `rows[r]`, and label c of the model their column `columns[c]`.
    """
    changed = before.fixed != after.fixed
    if not changed.any():
        return fit
    back, votes, evidence = np.argsort(columns), after.rests_on_votes, fit.details[EVIDENCE]
    doubt = 1 - fit.distributions[np.arange(len(changed)), fit.labels]
    places = _working_set(operator, np.where(changed, np.inf, doubt)[rows], int(changed.sum()))
    working = rows[places]
    mix = fit.model["mix"][np.ix_(back, back)] if "mix" in fit.model else None
    logits = fit.influence[working] + evidence[working]
    old = posterior(logits, before.constraints_only().take(working), votes)
    part = after.constraints_only().take(working)
    delta, coefs = _iterate(operator, places, fit.model, mix, logits, old, part, votes)

    influence, sizes = fit.influence.copy(), np.zeros(len(changed))
    for block, start in enumerate(operator.starts[:-1] if len(places) < len(rows) else ()):
        own = slice(start, operator.starts[block + 1])
        shift = _shift(operator, block, own, coefs, fit.model)
        influence[rows[own]] += shift
        sizes[rows[own]] = np.sqrt(np.einsum("ij,ij->i", shift, shift))
    influence[working], sizes[working] = fit.influence[working] + delta, np.inf

    model = _with_change(fit.model, operator, [f[:, :, columns] for f in coefs], after, back)
    model["updated"] = np.asarray(model.get("updated", 0) + changed.sum())
    moved = np.flatnonzero(sizes * np.maximum(doubt, 1e-9) > defaults.MIN_SHIFT)
    part, distributions = after.constraints_only().take(moved), fit.distributions.copy()
    logits = (influence[moved] + evidence[moved]) * model.get("temperature", 1)
    if ADJUSTMENT in fit.details:
        logits += fit.details[ADJUSTMENT][moved]
    chances = final_probabilities(logits, evidence[moved], part, votes, model)
    trust = trust_in(model)
    distributions[moved] = mix_with_uniform(chances, part, trust)
    predicted = (fit.labels >= 0) & (after.none < 0)
    predicted[rows] = False
    if predicted.any():
        possible = after.possible[predicted][:, columns]
        chances = method.predict(model, after.features_or_constant[predicted], possible)[:, back]
        part = after.constraints_only().take(np.flatnonzero(predicted))
        distributions[predicted] = mix_with_uniform(chances, part, trust)
    redone = np.r_[moved, np.flatnonzero(predicted)]
    labels = _kept_or_drawn(fit.labels, after.weighted(distributions), redone, columns)
    return replace(
        fit, distributions=distributions, influence=influence, model=model, labels=labels
    )


def _working_set(operator: InfluenceOperator, priority: Matrix, changed: int) -> Indices:
    """The sorted positions of the items of highest priority, and of all their copies."""
    count = min(defaults.UPDATE_ITEMS + changed, len(priority))
    chosen = np.zeros(len(priority), dtype=bool)
    chosen[operator.copy_ids[np.argpartition(-priority, count - 1)[:count]]] = True
    return np.flatnonzero(chosen[operator.copy_ids])


def _iterate(
    operator: InfluenceOperator,
    places: Indices,
    model: Arrays,
    mix: Matrix | None,
    logits: Matrix,
    old: Matrix,
    problem: Problem,
    votes: bool,
) -> tuple[Matrix, list[Matrix]]:
    """Iterate the working set. Returns the changes of its influence and of the coefficients."""
    block = Block(places, np.unique(operator.copy_ids[places], return_inverse=True)[1])
    bases = [view.basis(places) for view in operator.views]
    change = (posterior(logits, problem, votes) - old).astype(np.float32)
    scale = np.abs(change).sum()
    for _ in range(defaults.UPDATE_ROUNDS):
        targets = change if mix is None else change @ mix
        mean = bases[0][:, -1] @ targets / operator.n_with_features
        own, delta, coefs = block.sum_over_copies(targets - mean), np.zeros(old.shape), []
        for view, basis, weights in zip(operator.views, bases, weights_of(model), strict=True):
            coefs.append(view.smoother.coefficients(moments(basis, targets), mean))
            h, divisors = view.leverages[:, places], view.loo_divisor[:, places]
            delta += weighted(weights, leave_one_out(basis, h, divisors, coefs[-1], own))
        step = posterior(logits + delta, problem, votes) - old - change
        if np.abs(step).sum() <= defaults.UPDATE_TOLERANCE * scale:
            break
        change += (1 - defaults.UPDATE_DAMPING) * step
    return delta, coefs


def _shift(
    operator: InfluenceOperator, block: int, own: slice, coefs: list[Matrix], model: Arrays
) -> Matrix:
    """The change of influence in a block outside the working set, with 1 - h averaged by view."""
    shift: Matrix = np.zeros((own.stop - own.start, coefs[0].shape[2]), dtype=np.float32)
    for view, change, weights in zip(operator.views, coefs, weights_of(model), strict=True):
        scores = np.asarray(view.smoother.bases[block]) @ weighted(weights, change)
        scores /= view.loo_divisor[:, own].mean(axis=0)[:, None]
        shift += scores
    return shift


def _with_change(
    model: Arrays, operator: InfluenceOperator, coefs: list[Matrix], after: Problem, back: Indices
) -> Arrays:
    """The stored model, with the change of coefficients added and new fixed labels marked seen."""
    model = model | {"seen": model["seen"].copy()}
    model["seen"][back[after.fixed[(after.fixed >= 0) & (after.fixed != after.none)]]] = True
    for number, (smoother, change) in enumerate(zip(operator.smoothers, coefs, strict=True)):
        more = smoother.view.stored(number, weighted(model[f"weights{number}"], change))
        for name in (f"view{number}.weights", f"view{number}.offset"):
            model[name] = model[name] + more[name]
    return model


def _kept_or_drawn(
    labels: Indices, distributions: Matrix, rows: Indices, columns: Indices
) -> Indices:
    """Choose the labels of `rows` again. One that ties for the top stays, and is not redrawn."""
    labels, best = labels.copy(), argmax_mask(distributions[rows])
    lost = ~best[np.arange(len(rows)), labels[rows]]
    labels[rows[lost]] = columns[random_choice(best[lost][:, columns], np.random.default_rng(0))]
    return labels
