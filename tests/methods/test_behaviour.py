"""What sets each method apart."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import QUICK, SAMPLES, blobs, crowd, set_dataset

from pll_core import InputError, disambiguate, make_method
from pll_core.methods.base.settings import settings_of
from pll_core.methods.pll_if.torch_network import pick_device
from pll_core.methods.registry import METHODS
from pll_core.readers.load import load

X, CANDIDATES, TRUTH = blobs(n=200)
DEPARTURES = [
    (name, key, setting.paper)
    for name, method in METHODS.items()
    for key, setting in settings_of(method).items()
    if setting.paper is not None
]


@pytest.mark.parametrize("name", ["pll-if-svm", "pll-if-nn"])
def test_the_printed_rule_takes_the_largest_impact_and_fails(name):
    printed = make_method(name, rule="max-impact", **QUICK.get(name, {})).fit(X, CANDIDATES)
    default = make_method(name, **QUICK.get(name, {})).fit(X, CANDIDATES)
    assert_array_equal(printed.transduction_, printed.label_impacts_.argmax(axis=1))
    assert (
        (printed.transduction_ == TRUTH).mean()
        < 0.65
        < 0.9
        < (default.transduction_ == TRUTH).mean()
    )
    assert (default.label_impacts_[CANDIDATES] > 0).mean() > 0.8
    assert not default.label_impacts_[~CANDIDATES].any()


@pytest.mark.parametrize(("name", "key", "value"), DEPARTURES)
def test_each_departure_can_be_undone(name, key, value):
    dataset = crowd([0.8, 0.6, 0.5], n=30)
    quick = {"epochs": 6} if name == "pll-if-nn" else {}
    default, paper = (disambiguate(dataset, name, **quick | more) for more in ({}, {key: value}))
    assert not np.allclose(default.distributions, paper.distributions)


def test_pl_le_reports_distributions_with_the_candidates_signs():
    recovered = disambiguate(set_dataset(X, CANDIDATES, TRUTH), "pl-le").generalized_distributions
    assert_array_equal(recovered > 0, CANDIDATES)
    false = CANDIDATES & ~np.eye(4, dtype=bool)[TRUTH]
    assert 1 >= recovered[np.arange(200), TRUTH].mean() > recovered[false].mean() > 0


def test_the_network_takes_cuda_when_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert (pick_device("auto"), pick_device("cpu")) == ("cuda", "cpu")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA"):
        pick_device("cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_the_network_learns_the_same_on_cuda():
    fits = [
        make_method("pll-if-nn", device=d, epochs=8).fit(X, CANDIDATES) for d in ("cpu", "cuda")
    ]
    assert_allclose(fits[0].label_distributions_, fits[1].label_distributions_, atol=0.02)


def test_the_distractor_term_discounts_a_label_that_is_always_a_candidate():
    features, _, truth = blobs(n=400, spread=1.0)
    candidates = np.eye(4, dtype=bool)[truth]
    candidates[:, 0] |= np.random.default_rng(0).random(400) < 0.9
    dataset = set_dataset(features, candidates, truth)
    assert (
        disambiguate(dataset).accuracy > disambiguate(dataset, distractor_weight=0).accuracy + 0.05
    )


def test_copies_of_an_item_do_not_confirm_each_other():
    once = blobs(n=200, spread=1.2)
    single, double = (
        disambiguate(set_dataset(*(np.repeat(a, k, 0) for a in once))) for k in (1, 2)
    )
    assert double.accuracy > single.accuracy - 0.03
    assert double.confidence.mean() < single.confidence.mean() + 0.04


def test_auto_builds_nothing_that_is_items_by_items():
    features, candidates, _ = blobs(n=12_000)
    tracemalloc.start()
    make_method("auto", landmarks=100, rounds=2).fit(features, candidates)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 / 2


def test_auto_beats_the_votes_alone_and_knows_where_it_errs():
    dataset = crowd([0.9, 0.8, 0.7, 0.6, 0.25, "constant"], n=800)
    auto, skene, majority = (disambiguate(dataset, m) for m in ("auto", "dawid-skene", "majority"))
    assert auto.accuracy > skene.accuracy + 0.03 > majority.accuracy + 0.08
    assert abs(auto.confidence.mean() - auto.accuracy) < 0.02
    assert roc_auc_score(auto.correct, auto.confidence) > 0.85
    outside = auto.flags["outside the candidates"]
    assert outside.sum() > 5
    assert auto.correct[outside].mean() > 0.5


def test_noise_for_features_is_no_worse_than_none():
    dataset = crowd([0.9, 0.7, 0.6, 0.5])
    noisy = disambiguate(replace(dataset, features=np.random.default_rng(0).normal(size=(400, 20))))
    assert noisy.labels == disambiguate(replace(dataset, features=None)).labels
    assert "do not predict" in noisy.notes[0]


@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.7, 0.2, 0.07, 0.03]])
def test_rare_labels_keep_their_frequency(shares):
    dataset = crowd([0.85, 0.8, 0.75, 0.7], n=1000, classes=len(shares), spread=1.3, shares=shares)
    auto = disambiguate(dataset)
    assert auto.accuracy >= disambiguate(dataset, "majority").accuracy
    assert_allclose(np.bincount(auto.fit.labels) / 1000, shares, atol=0.04)


def test_dawid_skene_takes_the_textbook_step():
    dataset = crowd([0.9, 0.7, 0.6, 0.4], n=200)
    answers = dataset.answers
    votes = list(zip(answers.item, answers.annotator, answers.label, strict=True))
    start, confusion = dataset.votes / 3, np.zeros((4, 4, 4))
    for item, person, label in votes:
        confusion[person, :, label] += start[item]
    expected = np.tile(start.mean(axis=0), (200, 1))
    for item, person, label in votes:
        expected[item] *= confusion[person, :, label] / confusion[person].sum(axis=1)
    result = disambiguate(dataset, "dawid-skene", rounds=1, smoothing=1e-10)
    assert_allclose(result.distributions, expected / expected.sum(axis=1, keepdims=True), atol=1e-6)


def test_ties_are_flagged_and_drawn_by_the_seed():
    dataset = set_dataset(None, CANDIDATES, TRUTH)
    first, second = (disambiguate(dataset, "majority", seed=seed) for seed in (0, 1))
    assert first.flags["tie"].all()
    assert first.labels != second.labels
    assert 0.35 < (first.fit.labels == CANDIDATES.argmax(axis=1)).mean() < 0.65


def test_distinct_groups_help_on_the_face_sample():
    files = SAMPLES / "faces"
    given = {"items": files / "pictures.zip", "truth": files / "truth.csv"}
    faces = load(files / "captions.csv", **given, image_encoder="builtin")
    plain, distinct = disambiguate(faces), disambiguate(faces, distinct_groups=True)
    assert 0.85 < plain.accuracy < distinct.accuracy - 0.02
    assert (distinct.confidence < 0.8).sum() >= 10


def test_estimators_work_in_pipelines_and_searches():
    pipeline = make_pipeline(StandardScaler(), make_method("pl-le"))
    grid = {"partiallabelclassifier__kernel_width": [0.001, 1.0]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(X, CANDIDATES)
    assert search.best_estimator_[-1].kernel_width == 1.0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make_method("svm"), "Choose from: auto"),
        (lambda: make_method("auto", C=1), "no setting 'C'. Its settings: landmarks"),
        (lambda: make_method("pl-le", C1=-1), "C1 must be a number from"),
        (lambda: make_method("auto", rounds=2.5), "whole number"),
        (lambda: make_method("pll-if-svm", rule="best"), "one of leave-one-out, max-impact"),
        (lambda: make_method().fit(X, CANDIDATES.T), "Transpose"),
        (lambda: make_method().fit(X, CANDIDATES * 2), "only 0 and 1"),
        (lambda: make_method().fit(X, CANDIDATES, np.full(200, 9)), "one class index per item"),
        (lambda: make_method().fit(X, CANDIDATES & False), "nothing to learn from"),
        (lambda: disambiguate(crowd([1] * 3, n=9), exclude="nobody"), "No annotator is called"),
        (lambda: disambiguate(crowd([1] * 3, n=9), distinct_groups=True), '"group" column'),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
