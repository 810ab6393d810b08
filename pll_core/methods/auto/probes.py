"""Tests before the first round: whether scores help, and whether the labels are ordered."""

import numpy as np

from pll_core.methods.auto import defaults
from pll_core.methods.auto.evidence import Evidence, sample_rows
from pll_core.numerics.probability import fit_score_weights, log_frequencies, normalised
from pll_core.runtime.array_types import Matrix


def _shares(annotations: Evidence) -> Matrix:
    return normalised(annotations.start * annotations.problem.open_candidates)


def scores_help(scores: Matrix, annotations: Evidence) -> bool:
    """Whether scores, models x items x labels, predict the annotations better than frequencies."""
    shares = _shares(annotations)
    rows = sample_rows(*shares.shape)
    with np.errstate(divide="ignore"):
        evidence, base = np.log(shares[rows]), np.log(shares.mean(axis=0) + 1e-9)
    # A handful of items cannot gain much in all, however clear they are.
    least = min(defaults.FEATURE_GAIN, defaults.FEATURE_GAIN_PER_ITEM * len(shares))
    return fit_score_weights(scores[:, rows], evidence, base=base)[1] > least


def neighbour_mix(n_labels: int, width: float, none: int = -1) -> Matrix:
    """A labels x labels matrix whose column c averages the labels near c with Gaussian weights.

    The column `none` is no step on the scale, and has no neighbours.
    """
    on_scale = np.arange(n_labels) != none
    places = np.where(on_scale, on_scale.cumsum(), -100 * width)
    gaps = places[:, None] - places
    return normalised(np.exp(np.maximum(-0.5 * (gaps / width) ** 2, -30))).T.astype(np.float32)


def smoothing_width(scores: Matrix, annotations: Evidence) -> float:
    """Over how many adjacent labels to smooth the scores; 0 unless that predicts clearly better.

    It does where the labels are steps on a scale, such as ages.
    """
    shares, best = _shares(annotations), 0.0
    if shares.shape[1] < defaults.MIN_ORDERED_LABELS:
        return best
    rows = sample_rows(*shares.shape)
    mean, base = scores[:, rows].mean(axis=0, keepdims=True), log_frequencies(shares)
    with np.errstate(divide="ignore"):
        evidence = np.log(shares[rows])
    best_gain = fit_score_weights(mean, evidence, base=base)[1]
    for width in defaults.SMOOTHING_WIDTHS:
        mix = neighbour_mix(len(base), width, annotations.problem.none)
        gain = fit_score_weights(mean @ mix, evidence, base=base)[1]
        if gain < best_gain + defaults.SMOOTHING_GAIN:
            break
        best, best_gain = width, gain
    return best
