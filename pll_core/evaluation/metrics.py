"""Scores for a set of labels."""

import numpy as np

from pll_core.arrays import Vector


def calibration_error(confidence: Vector, correct: Vector, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy over bins of equally many items."""
    if not len(confidence):
        return 0.0
    order = np.argsort(confidence, kind="stable")
    gaps = [abs((confidence[part] - correct[part]).sum()) for part in np.array_split(order, bins)]
    return float(sum(gaps) / len(order))
