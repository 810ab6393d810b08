"""The confidence of the papers' methods, against the truth."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import blobs, set_dataset

from pll_core import disambiguate
from pll_core.analysis.scoring.metrics import calibration_error
from pll_core.methods.auto.second_opinion import calibrated
from pll_core.methods.base.problem import Problem
from pll_core.methods.registry import build_method


def test_a_run_of_pl_le_is_calibrated_and_keeps_its_labels_and_quantities():
    features, candidates, truth = blobs(400, 8, spread=0.8)
    own = build_method("pl-le", {}).fit(Problem(candidates, np.full(400, -1), features))
    result = disambiguate(set_dataset(features, candidates, truth), "pl-le")
    before = calibration_error(own.distributions.max(axis=1), result.correct)
    assert calibration_error(result.confidence, result.correct) < 0.07 < before
    assert_array_equal(result.fit.labels, own.labels)
    assert_allclose(result.influence, own.influence)
    assert_allclose(result.generalized_distributions, own.details["generalized_distributions"])


@pytest.mark.parametrize("power", [0.3, 4])
def test_timid_and_bold_distributions_come_out_alike_and_weights_follow_them(power):
    features, candidates, _ = blobs(200, spread=0.9)
    problem = Problem(candidates, np.r_[1, np.full(199, -1)], features)
    fit = build_method("pll-if-svm", {}).fit(problem)
    bent = fit.distributions**power
    bent = replace(fit, distributions=bent / bent.sum(axis=1, keepdims=True))
    found = calibrated(replace(problem, label_weights=np.array([5.0, 1, 1, 1])), bent)
    assert_allclose(found.distributions, calibrated(problem, fit).distributions, atol=1e-3)
    assert_array_equal(found.labels, (found.distributions * [5, 1, 1, 1]).argmax(axis=1))
    assert found.distributions[0, 1] == 1
