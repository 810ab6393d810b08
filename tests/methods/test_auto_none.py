"""The kernel model of `auto`, where an item may be none of its candidates."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from support import blobs, set_dataset

from pll_core.analysis.scoring.measurements import MeasurementCache
from pll_core.analysis.scoring.metrics import calibration_error
from pll_core.benchmarks import missing_labels
from pll_core.methods.auto import Auto, blocks, none_evidence
from pll_core.methods.auto.longer_sets import longer_set_ratios
from pll_core.methods.auto.probes import neighbour_mix
from pll_core.methods.auto.weak_features import shrink_if_features_weak
from pll_core.methods.base.problem import Problem, Training
from pll_core.numerics.distinct_matching import Groups
from pll_core.numerics.probability import mean_change
from pll_core.runtime.progress import silent

NONE = 6


def job(share=0.2, n=600, spread=0.55):
    """A problem in which `share` of the sets have another label for their true one, and the truth.

    Column 6 is none, and column 7 nobody's candidate.
    """
    features, candidates, truth = blobs(n, NONE, spread)
    rng = np.random.default_rng(1)
    lost = rng.random(n) < share
    other = np.where(candidates, -1, rng.random(candidates.shape)).argmax(axis=1)
    candidates[lost, other[lost]], candidates[lost, truth[lost]] = True, False
    candidates = np.c_[candidates, np.zeros((n, 2), bool)]
    return Problem(candidates, np.full(n, -1), features, none=NONE), np.where(lost, NONE, truth)


def fixing(problem, rows, label):
    fixed = problem.fixed.copy()
    fixed[rows] = label
    return replace(problem, fixed=fixed)


@pytest.mark.parametrize("share", [0, 0.1])
def test_the_rate_of_none_is_estimated_and_its_chance_calibrated(share, monkeypatch):
    monkeypatch.setattr(blocks, "ROWS", 300)
    problem, truth = job(share)
    fit = Auto().fit(problem)
    chance = fit.distributions[:, NONE]
    assert chance.mean() == pytest.approx((truth == NONE).mean(), abs=0.04)
    assert calibration_error(chance, truth == NONE) < 0.05
    assert (fit.labels == truth).mean() > 0.93
    assert_allclose(fit.distributions.sum(axis=1), 1)
    assert not np.delete(fit.distributions * ~problem.candidates, NONE, axis=1).any()


def test_sets_that_lost_their_label_do_not_hand_their_neighbours_to_a_constant_companion():
    """In one scene label 1 accompanies every item of label 0, and a fifth of them list it alone."""
    features, candidates, truth = blobs(600, NONE, 0.5)
    scene = np.flatnonzero(truth == 0)[:70]
    features[scene, -1] += 1.5
    candidates[scene] = np.arange(NONE) < 2
    candidates[scene[:14], 0] = False
    problem = Problem(np.c_[candidates, np.zeros(600, bool)], np.full(600, -1), features)
    assert (Auto().fit(problem).labels[scene[14:]] == 0).mean() < 0.5
    labels = Auto().fit(replace(problem, none=NONE)).labels
    assert (labels[scene] == np.where(np.arange(70) < 14, NONE, 0)).mean() > 0.9


def test_fixed_outcomes_stay_empty_sets_are_none_and_prediction_never_is():
    problem, truth = job(n=300)
    problem.candidates[:4] = False
    problem = fixing(fixing(fixing(problem, [0, 10], NONE), [1, 11], 7), [2], 3)
    allowed = np.zeros_like(problem.candidates)
    fit = Auto().fit(replace(problem, allowed=allowed))
    rows = [0, 10, 1, 11, 2, 3]
    assert fit.labels[rows].tolist() == [NONE, NONE, 7, 7, 3, NONE]
    assert_allclose(fit.distributions[rows, fit.labels[rows]], 1)
    assert (fit.labels[12:] == truth[12:]).mean() > 0.9
    for possible in (None, np.tile(np.arange(8) == NONE, (300, 1))):
        predicted = Auto().predict(fit.model, problem.features, possible)
        assert not predicted[:, NONE].any()
        assert (predicted.argmax(axis=1) == np.arange(300) % NONE).mean() > 0.9


def test_without_features_sets_are_believed_and_cues_decide_among_them():
    problem, _ = job(n=120)
    cues = np.zeros(problem.candidates.shape)
    first = problem.candidates.argmax(axis=1)
    cues[np.arange(120), first] = 2
    assert_array_equal(Auto().fit(replace(problem, features=None, cues=cues)).labels, first)


def test_a_prior_and_label_weights_act_on_none():
    problem, truth = job(n=300)
    told = 4 * np.eye(8)[np.arange(300) % NONE] + np.random.default_rng(0).normal(size=(300, 8))
    blind = replace(problem, features=None, prior=told - told.mean(axis=1, keepdims=True))
    fit = Auto().fit(blind)
    assert (fit.labels == truth).mean() > 0.9
    eager = Auto().fit(replace(blind, label_weights=np.where(np.arange(8) == NONE, 50.0, 1)))
    assert (eager.labels == NONE).sum() > (fit.labels == NONE).sum()
    assert_allclose(eager.distributions, fit.distributions)


def test_a_group_uses_each_candidate_once_and_none_as_often_as_it_needs():
    problem, _ = job(n=300)
    problem.candidates[:12] = np.arange(8) == 0
    problem.features[6] = problem.features[7]
    fit = Auto().fit(replace(problem, groups=np.r_[np.zeros(12, int), np.arange(288) // 3 + 1]))
    assert fit.labels[:12].tolist() == [0] + [NONE] * 11
    assert not fit.conflict.any()
    for labels in fit.labels[12:].reshape(-1, 3):
        assert len(set(labels) - {NONE}) == (labels != NONE).sum()


@pytest.mark.parametrize("none", [0, 2, 3])
def test_group_probabilities_with_none_match_enumeration(none):
    chances = np.random.default_rng(0).dirichlet(np.ones(4), 5)
    weights = np.zeros_like(chances)
    for labels in product(range(4), repeat=5):
        if len(set(labels) - {none}) == 5 - labels.count(none):
            weights[range(5), labels] += chances[range(5), labels].prod()
    found = Groups(np.zeros(5, int), none).condition(chances)
    assert_allclose(found, weights / weights.sum(axis=1, keepdims=True))


def test_an_update_follows_a_full_fit_and_attribution_adds_up():
    problem, _ = job(n=300, spread=0.8)
    fit = Auto().fit(problem)
    rows = np.argsort(fit.distributions.max(axis=1))[:4]
    after = fixing(fixing(problem, rows[:2], NONE), rows[2:], 1)
    training = Training(np.arange(300), np.arange(8), problem)
    updated, full = Auto().update(fit, problem, after, lambda: training, silent), Auto().fit(after)
    assert updated.labels[rows].tolist() == [NONE, NONE, 1, 1]
    assert mean_change(updated.distributions, full.distributions) < 0.05
    assert not Auto().predict(updated.model, problem.features)[:, NONE].any()
    pushes = Auto().attribution(problem, fit)
    assert_allclose([pushes.onto(row).sum(axis=0) for row in rows], fit.influence[rows], atol=0.2)


def test_weak_features_lower_the_confidence_and_leave_the_chance_of_none():
    problem, _ = job(spread=50)
    fit = Auto().fit(problem)
    fit = replace(fit, model=fit.model | {"uses_features": np.asarray(True)})
    shrunk = shrink_if_features_weak(problem, fit)
    assert shrunk.model["trust"] < 0.2
    assert_allclose(shrunk.distributions[:, NONE], fit.distributions[:, NONE])
    assert_allclose(shrunk.distributions.sum(axis=1), 1)


def test_none_is_no_step_on_a_scale_of_labels():
    mix = neighbour_mix(9, 1.5, none=4)
    assert_allclose(np.delete(np.delete(mix, 4, 0), 4, 1), neighbour_mix(8, 1.5), atol=1e-6)
    assert mix[4, 4] == pytest.approx(1)


def test_longer_sets_are_counted_as_by_plain_loops():
    candidates = np.random.default_rng(0).random((80, 4)) < 0.4

    def count(members):
        return (candidates == members).all(axis=1).sum()

    expected = [
        [count(own | more) / count(own) * (own.any() > (own @ more)) for more in np.eye(4) > 0]
        for own in candidates
    ]
    assert_allclose(longer_set_ratios(candidates).toarray(), expected, rtol=1e-6)


def test_the_gradient_of_the_rates_matches_finite_differences():
    rng = np.random.default_rng(0)
    terms, sizes, rates = rng.random((7, 50)), rng.integers(1, 7, 50), rng.normal(0.5, 0.5, 8)
    numeric = approx_fprime(rates, lambda at: none_evidence._rates_loss(at, terms, sizes)[0])
    assert_allclose(none_evidence._rates_loss(rates, terms, sizes)[1], numeric, atol=1e-4)


def test_the_benchmark_takes_out_true_labels_and_scores_none(monkeypatch):
    monkeypatch.setattr(missing_labels, "DRAWS", 1)
    features, candidates, truth = blobs(200, NONE, 0.4)
    candidates[:20] = np.eye(NONE)[truth[:20]]
    dataset = set_dataset(features, candidates, truth)
    for change, lost in (("removed", 30), ("replaced", 0)):
        sets = missing_labels.with_true_labels(dataset, change, np.random.default_rng(0)).candidates
        assert sets[np.arange(200), truth].sum() == 170
        assert sets.sum() == candidates.sum() - lost
        assert sets.any(axis=1).all()
    kept, *changed = missing_labels.gains("blobs", dataset, 0, MeasurementCache(None, silent))
    assert kept["right with none"] > 0.95
    for row in changed:
        assert row["right without none"] <= 1 - row["share of none"] < row["right with none"]
