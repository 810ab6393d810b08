"""One item's explanation, against real retraining and plain loops."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import blobs, crowd, set_dataset

from pll_core import Project, disambiguate
from pll_core.analysis.explain import item as item_module
from pll_core.analysis.explain.item import (
    largest,
    most_influenced_by,
    most_influential_items,
    probability_history,
    top_influencers,
)
from pll_core.analysis.explain.voters import Voters
from pll_core.analysis.explain.what_if import WhatIf
from pll_core.benchmarks import what_if as what_if_benchmark
from pll_core.data.answers import ANONYMOUS, Answers
from pll_core.data.dataset import Dataset
from pll_core.inference import pipeline
from pll_core.inference.result import Recipe
from pll_core.review.decisions import LABEL

DATA = {
    "sets": lambda: set_dataset(*blobs(160, spread=0.9)),
    "votes": lambda: crowd([0.8, 0.7, 0.6, 0.5], n=160, votes=2),
}


@pytest.fixture(scope="module", params=DATA)
def result(request):
    return disambiguate(DATA[request.param]())


@pytest.fixture(scope="module")
def attribution(result):
    return pipeline.attribution(result)


def unannotated(dataset, rows):
    """No fit sees an item without annotations, and the other rows keep their places."""
    if dataset.answers is not None:
        return dataset.with_answers(np.flatnonzero(~np.isin(dataset.answers.item, rows)))
    candidates = dataset.candidates.copy()
    candidates[rows] = False
    return replace(dataset, candidates=candidates)


def test_removing_the_top_supporters_lowers_the_score_far_more_than_random_items(
    result, attribution
):
    rng, drops = np.random.default_rng(0), []
    for row in rng.choice(160, 6, replace=False):
        label = result.fit.labels[row]
        found = top_influencers(attribution, row, [label], 8)[0]
        at_random = rng.choice(np.delete(np.arange(160), row), 8, replace=False)
        refits = [
            disambiguate(unannotated(result.dataset, gone))
            for gone in (found.supporters.rows, at_random, found.opponents.rows)
        ]
        drops.append([result.influence[row, label] - r.influence[row, label] for r in refits])
    supporters, random, opponents = np.transpose(drops)
    assert (supporters > random).all()
    assert supporters.mean() > 4 * np.abs(random).mean()
    assert opponents.mean() < 0


def test_fits_that_lack_a_few_items_are_about_as_sharp_as_each_other(result):
    rng = np.random.default_rng(0)
    fits = [disambiguate(unannotated(result.dataset, rng.permutation(160)[:8])) for _ in range(12)]
    spreads = [fit.influence[fit.dataset.annotated].std() for fit in fits]
    assert max(spreads) < 1.35 * min(spreads)


def test_influencers_and_influenced_items_are_the_extremes_of_the_attribution(result, attribution):
    label, onto = result.fit.labels[5], attribution.onto(5)
    for found in top_influencers(attribution, 5, [2, 0], 4):
        order = sorted(range(160), key=lambda other: onto[other, found.label])
        assert found.supporters.rows.tolist() == order[::-1][:4]
        assert found.opponents.rows.tolist() == order[:4]
        assert_allclose(found.opponents.amounts, onto[order[:4], found.label])
    received = [attribution.onto(other)[5, label] for other in range(160)]
    moved = most_influenced_by(attribution, 5, label, 4)
    assert moved.rows.tolist() == np.argsort(received)[::-1][:4].tolist()
    assert_allclose(moved.amounts, np.take(received, moved.rows), rtol=1e-3)


def test_the_most_influential_items_have_the_largest_contributions(attribution, monkeypatch):
    sizes = np.sqrt(sum((attribution.onto(row) ** 2).sum(axis=1) for row in range(160)))
    top = most_influential_items(attribution, 5)
    assert top.rows.tolist() == np.argsort(-sizes)[:5].tolist()
    assert_allclose(top.amounts, sizes[top.rows] / sizes.mean(), rtol=1e-3)
    monkeypatch.setattr(item_module, "_EXACT_PAIRS", 160 * 40)
    shortlisted = most_influential_items(attribution, 5)
    assert shortlisted.amounts.mean() == pytest.approx(top.amounts.mean(), rel=0.15)


def test_only_entries_above_zero_are_ranked():
    assert largest(np.array([0.0, 2, -1, 3]), 9).rows.tolist() == [3, 1]
    assert largest(np.array([0.0]), 9).rows.tolist() == []


def test_the_history_runs_from_the_candidates_to_the_reported_distribution(result):
    traced = probability_history(result, 3)
    plain = probability_history(replace(result, fit=replace(result.fit, trace={})), 3)
    assert len(traced.shares) == len(traced.rounds) + 2 > 3
    assert len(plain.shares) == 2
    votes = result.dataset.votes[3]
    start = votes if result.dataset.answers is None else votes + 0.1 / len(votes)
    for found, first in ((traced, start), (plain, votes)):
        assert_allclose(found.shares[0], first / first.sum(), atol=1e-3)
        assert_allclose(found.shares[-1], result.distributions[3])
    assert (
        probability_history(disambiguate(unannotated(result.dataset, [3]), "majority"), 3) is None
    )


def surprises(result, count):
    """Sure items, each with a label that it hardly has."""
    rows = np.argsort(-result.confidence)[1 : count + 1]
    return [(row, result.dataset.labels[result.distributions[row].argmin()]) for row in rows]


def agrees(outcome, before, after, row):
    """Checks the outcome against two results, and counts the other labels that differ."""
    differing = [
        r for r, label in enumerate(after.labels) if label != before.labels[r] and r != row
    ]
    assert sorted(outcome.rows[: outcome.changed]) == differing
    assert [outcome.names[c] for c in outcome.after] == [after.labels[r] for r in outcome.rows]
    assert_allclose(outcome.was, before.distributions[outcome.rows, outcome.after], atol=1e-3)
    assert_allclose(outcome.becomes, after.distributions[outcome.rows, outcome.after], atol=1e-3)
    return len(differing)


@pytest.mark.parametrize("method", ["dawid-skene", "pl-le"])
def test_what_if_agrees_with_real_runs(method):
    """The run has not seen the review of i0, whose effects must not count."""
    data = crowd([0.8, 0.6, 0.5, 0.5], n=60, votes=2, spread=1.1)
    run, reviewed = disambiguate(data, method), data.with_reviewed({"i0": "c1"})
    what_if, before, changes = WhatIf(reviewed), disambiguate(reviewed, method), 0
    for row, label in surprises(before, 4):
        after = disambiguate(data.with_reviewed({"i0": "c1", data.items[row]: label}), method)
        changes += agrees(what_if.outcome(run, row, label), before, after, row)
    assert changes >= 2


def test_what_if_predicts_what_the_decision_then_does_to_auto(tmp_path):
    dataset, changes = crowd([0.8, 0.6, 0.5, 0.5], n=300, votes=2, spread=1.1), 0
    review = Project.create(tmp_path / "job", dataset).review
    run = review.add_run(Recipe())
    for row, label in surprises(review.store.result(run), 4):
        before = review.store.result(run)
        outcome = WhatIf(before.dataset).outcome(before, row, label)
        review.log.record("r", "queue", [(LABEL, dataset.items[row], label)])
        review.update(run)
        changes += agrees(outcome, before, review.store.result(run), row)
    assert changes >= 2


def test_a_what_if_that_needs_a_full_fit_is_compared_with_a_full_fit():
    """A decision on i0 needs only an update; one on an item without votes needs a full fit."""
    data = unannotated(DATA["votes"](), [9])
    reviewed = data.with_reviewed({"i0": "c1"})
    outcome = WhatIf(reviewed).outcome(disambiguate(data), 9, "c2")
    after = disambiguate(data.with_reviewed({"i0": "c1", "i9": "c2"}))
    agrees(outcome, disambiguate(reviewed), after, 9)
    assert len(outcome.rows)
    assert not outcome.estimated


def test_the_benchmark_of_what_if_counts_against_real_runs(monkeypatch):
    monkeypatch.setattr(what_if_benchmark, "QUESTIONS", 5)
    row = what_if_benchmark.agreement_with_runs("blobs", DATA["sets"](), 0)
    assert row["of those, real"] <= min(row["changes foreseen"], row["all real changes"])
    assert row["correlation of shifts"] > 0.6


def test_what_if_on_auto_follows_a_run_from_the_start():
    """Only roughly, since such a run also tunes the model anew."""
    dataset = set_dataset(*blobs(400, spread=0.9))
    run, what_if, predicted, real = disambiguate(dataset), WhatIf(dataset), [], []
    for row, label in surprises(run, 4):
        outcome = what_if.outcome(run, row, label)
        after = disambiguate(dataset.with_reviewed({dataset.items[row]: label}))
        assert outcome.estimated
        predicted += list(outcome.becomes - outcome.was)
        real += list(after.distributions[outcome.rows, outcome.after] - outcome.was)
    assert np.corrcoef(predicted, real)[0, 1] > 0.6


def test_what_if_with_the_label_that_is_already_fixed_changes_nothing(result):
    dataset = result.dataset.with_reviewed({"i4": "a new label"})
    outcome = WhatIf(dataset).outcome(result, 4, "a new label")
    assert (outcome.changed, len(outcome.rows)) == (0, 0)


def test_voters_are_listed_with_their_record_on_other_items():
    given = [
        (1, 0, [0]),
        (0, 1, [0, 1]),
        (0, 0, [0]),
        (2, 0, [1]),
        (0, ANONYMOUS, [0]),
        (2, 1, [0]),
    ]
    item, person, labels = zip(*given, strict=True)
    answer = np.repeat(np.arange(6), [len(own) for own in labels])
    counts = np.array([1.0, 1, 1, 1, 7, 1])
    answers = Answers(np.array(item), np.array(person), counts, answer, np.concatenate(labels))
    dataset = Dataset(
        ("a", "b", "c"), ("x", "y"), answers.tally(3, 2) > 0, None, answers, ("p", "q")
    ).with_reviewed({"c": "x"})
    votes = Voters(disambiguate(dataset, "majority")).on(0)
    assert [(v.annotator, v.labels.tolist(), v.count, v.others, v.agreed) for v in votes] == [
        ("q", [0, 1], 1, 1, 1),
        ("p", [0], 1, 2, 1),
        (None, [0], 7, 0, 0),
    ]
