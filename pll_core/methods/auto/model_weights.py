"""Fitting the weights of `auto`'s models so that two fits on similar data are about as sharp."""

import numpy as np
from scipy.optimize import minimize

from pll_core.methods.auto import defaults
from pll_core.numerics.probability import ScoreLoss
from pll_core.runtime.array_types import Mask, Vector


def fit_model_weights(loss: ScoreLoss, start: Vector, models: Mask, step_sd: float) -> Vector:
    """Weights that lower the loss, from the last round's. `models` marks those of kernel models.

    The models are much alike, so the loss hardly tells which should have the weight. A few steps
    are enough for that, and a normal prior draws their weights together. Those steps can stop far
    from the best total, which is the sharpness of every score, so it is then solved for alone.
    A second prior, with the standard deviation `step_sd`, holds each weight near its start.
    """

    def penalised(weights: Vector) -> tuple[float, Vector]:
        value, gradient = loss(weights)
        apart = (weights - weights[models].sum() / max(models.sum(), 1)) * models
        for gap, sd in ((apart, defaults.WEIGHT_SPREAD), ((weights - start) * models, step_sd)):
            value += gap @ gap / (2 * sd**2 * loss.n_items)
            gradient = gradient + gap / (sd**2 * loss.n_items)
        return value, gradient

    def scaled(factor: Vector) -> tuple[float, Vector]:
        value, gradient = penalised(np.where(models, factor, 1) * rough)
        return value * loss.n_items, np.array([gradient @ (rough * models) * loss.n_items])

    options = {"maxiter": defaults.WEIGHT_STEPS, "ftol": 1e-5}
    bounds = [(0, None)] * len(start)
    rough = minimize(penalised, start, (), "L-BFGS-B", jac=True, bounds=bounds, options=options).x
    factor = minimize(scaled, np.ones(1), (), "L-BFGS-B", jac=True, bounds=bounds[:1], tol=1e-7).x
    return np.where(models, factor, 1) * rough
