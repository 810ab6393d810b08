"""What the lessons compute, against answers found another way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.svm import LinearSVC

from pll_core.data.outcomes import NONE
from pll_core.lessons.album import album
from pll_core.lessons.crowds import BUDGETS, mixed_crowd, purchase
from pll_core.lessons.enhancement import enhance
from pll_core.lessons.failures import scrambled, with_distractor
from pll_core.lessons.leaving_out import plant, run_auto
from pll_core.lessons.relabelling import removals, run
from pll_core.lessons.toy import GRID, boundary, with_random_labels


def liblinear(X, labels, C):
    return LinearSVC(C=C, fit_intercept=False, dual=False, tol=1e-10).fit(X, labels).coef_.T


def test_guessing_scores_what_drawing_candidates_scores():
    toy, rng = with_random_labels(0.7, 2, 1), np.random.default_rng(0)
    guesses = (rng.random((2000, 80, 4)) * toy.candidates).argmax(axis=2)
    assert toy.chance == pytest.approx((guesses == toy.truth).mean(), abs=0.005)
    assert toy.cooccurrence[2, 1] == toy.candidates[toy.truth == 2, 1].sum() / 20


def test_the_boundary_of_nearest_centres_is_equally_far_from_two():
    centres = np.array([(-1.0, 0.7), (1.3, 0.9), (0.2, -1.1), (2.5, -1.0)])
    ends = boundary(-cdist(GRID, centres, "sqeuclidean"))
    nearest = np.sort(cdist(ends.reshape(-1, 2), centres), axis=1)
    gaps = nearest[:, 1] - nearest[:, 0]
    assert np.percentile(gaps, 90) < 1e-9
    assert gaps.max() < 0.1  # in the cells where three labels meet
    upright = boundary(np.c_[GRID[:, 0] - 0.3, np.zeros(len(GRID))])
    assert np.linalg.norm(upright[:, 0] - upright[:, 1], axis=1).sum() == pytest.approx(4)


def test_each_rounds_model_is_the_svm_of_that_rounds_labels():
    story = run(0.7, 2, "leave-one-out", 1)
    for place in (0, len(story.models) - 1):
        model = story.models[place]
        assert_allclose(model.weights, liblinear(model.X, story.labels[place], 1), atol=1e-3)
    assert story.accuracies[0] < story.toy.chance + 0.1 < story.accuracies[-1]


@pytest.mark.parametrize("draw", [1, 2, 3])
def test_the_rules_share_a_start_and_the_printed_one_ends_far_behind(draw):
    ours, printed = (run(0.7, 2, rule, draw) for rule in ("leave-one-out", "max-impact"))
    assert_array_equal(ours.models[0].weights, printed.models[0].weights)
    assert ours.accuracies[-1] > printed.accuracies[-1] + 0.15
    for story in (ours, printed):
        moved, shown = story.labels[1] != story.labels[0], story.preferences(0)
        assert_allclose(shown[moved, story.labels[1][moved]], shown[moved].max(axis=1))


def test_removals_match_liblinear_and_the_correction_is_exact_within_the_margin():
    found = removals(0.7, 2, 3.0, 1)
    svm, exact = found.model, 0
    for place, row in enumerate(found.rows):
        X, labels, own = np.delete(svm.X, row, 0), np.delete(svm.labels, row), svm.labels[row]
        weights = liblinear(X, labels, 3.0)
        fall = svm.X[row] @ (svm.weights - weights)[:, own]
        assert found.real[place] == pytest.approx(fall, abs=1e-3)
        targets = np.where(labels == own, 1, -1)
        if np.array_equal(*(targets * (X @ w[:, own]) < 1 for w in (svm.weights, weights))):
            exact += 1
            assert found.corrected[place] == pytest.approx(fall, abs=1e-3)
            assert found.first_order[place] <= found.corrected[place]
            assert_allclose(found.predicted_weights(place)[:, own], weights[:, own], atol=1e-3)
    assert exact >= 3


def test_the_recovered_labels_minimise_the_formula_on_the_slide():
    found = enhance(0.7, 2, 6, 0.3, 1)
    distances = cdist(found.toy.points, found.toy.points)
    near = (distances.argsort(axis=1).argsort(axis=1) <= 6) & (distances > 0)
    weights = np.exp(-0.5 * (distances / distances[near].mean()) ** 2) * (near | near.T)
    assert sorted(map(tuple, found.edges)) == list(map(tuple, np.argwhere(np.triu(weights))))
    given = found.signs[:, 0]
    best = minimize(
        lambda d: ((d - given) ** 2).sum() + 0.3 * (weights * (d[:, None] - d) ** 2).sum(),
        given,
        bounds=[sorted((0, sign)) for sign in given],
    )
    assert_allclose(found.recovered[:, 0], best.x, atol=1e-3)
    assert enhance(0.7, 2, 6, 0, 1).recovered_accuracy == pytest.approx(found.toy.chance)


def test_a_distractor_goes_one_way_or_both():
    one_way, both = (with_distractor(1, mutual, 1).cooccurrence for mutual in (False, True))
    assert one_way[0, 1] == both[0, 1] == both[1, 0] == 1 > one_way[1, 0]


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_scrambling_moves_that_share_of_the_items_and_nothing_else(share):
    before, after = scrambled(0, 1), scrambled(share, 1)
    assert (before.points != after.points).any(axis=1).mean() == share
    assert_array_equal(before.candidates, after.candidates)


@pytest.mark.parametrize("draw", [1, 2, 3])
def test_the_storys_names_resolve_and_the_stranger_stays_unnamed(draw):
    assert [len(album(count, draw).known) for count in (1, 2, 3, 6)] == [0, 2, 5, 5]
    strangers = [face for face in album(6, draw).every_face if face.true == NONE]
    assert [face.outcome for face in strangers] == [NONE, NONE]
    assert all(face.outcome != NONE for face in album(6, draw).with_names().every_face)


def test_the_pushes_on_an_item_add_up_to_its_influence():
    found = run_auto(1)
    for row in found.toy.ambiguous[::7]:
        assert not found.pushes(row)[row].any()
        assert_allclose(found.pushes(row).sum(axis=0), found.fit.influence[row], atol=0.05)
    assert found.accuracy(0) == pytest.approx(found.toy.chance)


@pytest.mark.parametrize("width", [0.05, 0.15, 1.0])
def test_the_formula_for_leaving_an_item_out_equals_a_refit(width):
    for row in run_auto(1).toy.ambiguous[::20]:
        found = plant(row, width, 1)
        assert_allclose(found.formula, found.refitted, atol=1e-3)
        assert found.label != found.toy.truth[row]
        assert found.fitted[found.label] > found.refitted[found.label]


@pytest.mark.parametrize("draw", [1, 2])
def test_the_model_finds_the_copiers_and_beats_the_vote(draw):
    crowd = mixed_crowd(2, 3, draw)
    (group,) = crowd.report.groups
    assert [name in group.names for name in crowd.names] == crowd.of_kind("copier").tolist()
    assert crowd.accuracy(crowd.model) > crowd.accuracy(crowd.majority) + 0.1
    assert crowd.dataset.truth is None


def test_a_purchase_adds_one_vote_to_as_many_items_as_it_pays_for():
    bought = purchase(3, 1)
    had = bought.before.votes >= 0
    for crowds in (bought.chosen, bought.at_random):
        for budget, crowd in zip(BUDGETS, crowds, strict=True):
            more = (crowd.votes >= 0).sum(axis=1) - 3
            assert (more.sum(), more.max()) == (budget, min(budget, 1))
            assert_array_equal(crowd.votes[had], bought.before.votes[had])
