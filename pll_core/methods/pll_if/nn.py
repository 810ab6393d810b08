"""PLL-IF with a neural network (Gong, Yuan & Bao, ICML 2022, Algorithm 3)."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import ThreadpoolController

from pll_core.features.scaling import Scaling
from pll_core.methods.base.attribution import RidgeAttribution
from pll_core.methods.base.cost_estimate import FLOPS, CostEstimate, Size
from pll_core.methods.base.method import Method
from pll_core.methods.base.problem import Learned, Problem, moved_share
from pll_core.methods.base.settings import scaling_setting, setting
from pll_core.methods.base.trace import Trace
from pll_core.methods.pll_if.last_layer import MAX_EXACT_PARAMETERS, last_layer_impacts
from pll_core.methods.pll_if.ridge import RidgeSmoother, wide_leave_one_out
from pll_core.methods.pll_if.rules import RULE_HELP, RULES, distractor_evidence, impact_shares
from pll_core.numerics.mlp import LEAK
from pll_core.numerics.probability import (
    argmax_mask,
    fit_score_weights,
    log_frequencies,
    log_mask,
    normalised,
    random_choice,
    softmax,
)
from pll_core.runtime.array_types import Arrays, Indices, Mask, Matrix, one_hot, pack, unpack
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress

if TYPE_CHECKING:
    from pll_core.methods.pll_if.torch_network import Network

HIDDEN = (512, 256)
_PENALTIES = (0.1, 1.0, 10.0)
_DAMPING = 0.4
_SHARPNESS = 0.8  # below 1: similar items share false candidates too, which inflates the weights
_USUAL_WEIGHT = 8.0  # about the total weight of ridge models whose inputs leak no labels
_MAX_INPUTS = 1024


@dataclass(frozen=True)
class PllIfNn(Method):
    """Train the network on the current labels, and relabel by influence between epochs.

    A network memorises its labels, and its last hidden layer leaks them. So the leave-one-out
    rule reads the first hidden layer, through a ridge fit from which an item can be removed
    exactly.
    """

    name = "pll-if-nn"
    title = "PLL-IF with a neural network"
    summary = "Trains the paper's network and relabels each item by its influence. The slowest."
    leaves_one_out = needs_calibration = True
    influence_meaning = (
        "How strongly the other items push this one toward each label, in log-odds, "
        "as seen from the network's first layer."
    )

    rule: str = setting("leave-one-out", RULE_HELP, choices=RULES, paper="max-impact")
    epochs: int = setting(200, "Passes over the items.", low=1, high=100_000, paper=500)
    relabel_every: int = setting(4, "Epochs between relabellings.", low=1, high=1000, paper=1)
    soft_labels: bool = setting(
        True, "Train on distributions from a uniform start, not on single labels.", paper=False
    )
    input_noise: float = setting(
        0.5, "Noise added to the inputs in training, against memorising.", high=10, paper=0.0
    )
    distractor_weight: float = setting(
        0.55, "How much to discount labels that are often false candidates.", high=1, paper=0.0
    )
    scaling: str = scaling_setting("unit", paper="none")
    learning_rate: float = setting(1e-4, "Adam's step size.", low=1e-8, high=1)
    batch_size: int = setting(32, "Items per step.", low=1)
    curvature: str = setting(
        "auto",
        "The last layer's Gauss-Newton matrix for label impacts: exact, or Kronecker-factored. "
        "auto is exact for the reported impacts, up to 25 classes.",
        choices=("auto", "exact", "kronecker"),
    )
    damping: float = setting(0.01, "Added to that matrix's diagonal.", low=1e-6)
    device: str = setting(
        "auto", "auto takes a CUDA device when there is one.", choices=("auto", "cpu", "cuda")
    )

    def learn(self, problem: Problem, rng: np.random.Generator, progress: Progress) -> Learned:
        from pll_core.methods.pll_if.torch_network import Network, pick_device

        candidates = problem.open_candidates
        n_classes = candidates.shape[1]
        scaling, scaled = Scaling.learn(problem.features_or_constant, self.scaling)
        # Unit-length rows have tiny entries; the network's start assumes entries near 1.
        gain = 1.0 if self.scaling == "none" else 1 / (np.sqrt((scaled**2).mean()) or 1.0)
        inputs, device = gain * scaled, pick_device(self.device)
        network = Network(inputs, (*HIDDEN, n_classes), self.learning_rate, device, rng)
        model = pack("scaling", scaling) | {"gain": np.asarray(gain)}
        if inputs.shape[1] > _MAX_INPUTS:
            model["projection"] = rng.standard_normal((inputs.shape[1], _MAX_INPUTS))
        direct = _ridge_inputs(inputs, model)
        soft = self.soft_labels and self.rule == "leave-one-out"
        labels = random_choice(candidates, rng)
        uniform = normalised(candidates.astype(float))
        prior = np.broadcast_to(log_frequencies(uniform), (1, *uniform.shape))
        targets = uniform if soft else one_hot(labels, n_classes).astype(float)
        exact = self._exact(n_classes)
        weights, history, threads = None, [], ThreadpoolController()
        trace, training, started = Trace(), 0.0, time.perf_counter()
        trace.add(0, uniform)
        for epoch in range(self.epochs):
            progress(0.95 * epoch / self.epochs, f"Training, epoch {epoch + 1} of {self.epochs}")
            before = time.perf_counter()
            loss = network.train_epoch(targets, self.batch_size, self.input_noise)
            training += time.perf_counter() - before
            if not np.isfinite(loss):
                raise InputError("The network diverged. Lower learning_rate or use scaling=unit.")
            if epoch % self.relabel_every and epoch < self.epochs - 1:
                continue
            evidence = log_mask(candidates)
            evidence += distractor_evidence(problem.candidates, targets, self.distractor_weight)
            # BLAS threads keep spinning after their work, and would starve PyTorch's own.
            with threads.limit(limits=1, user_api="blas"):
                basis = np.hstack([_unit_size(network.activations(1)), direct])
                scores = np.concatenate([prior, _leave_one_out(basis, targets)], dtype=np.float32)
                weights = fit_score_weights(scores, evidence, weights)[0]
            influence = np.einsum("k,kic->ic", weights[1:], scores[1:])
            if self.rule == "max-impact":
                # The exact matrix takes seconds, which is too long to repeat after every epoch.
                exact_now = exact and (epoch == self.epochs - 1 or self.curvature == "exact")
                impacts = self._impacts(network, labels, candidates, exact_now)
                belief = impact_shares(impacts, candidates)
            else:
                belief = softmax(_SHARPNESS * (influence + weights[0] * scores[0]) + evidence)
            moved = moved_share(targets, belief)
            history.append({"epoch": epoch + 1, "loss": loss, "moved": moved})
            labels, trained_on = random_choice(argmax_mask(belief), rng), targets
            if epoch < self.epochs - 1:
                trace.add(len(history), belief)
            if soft:
                targets = _DAMPING * targets + (1 - _DAMPING) * belief
            else:
                targets = one_hot(labels, n_classes).astype(float)
        relabelling = time.perf_counter() - started - training
        assert weights is not None
        progress(0.95, "Computing the label impacts")
        if self.rule != "max-impact":
            impacts = self._impacts(network, labels, candidates, exact)
            # The first layer learns the labels too, which inflates the weights. Tempering the
            # result changes no label, and leaves the doubtful items visible.
            belief = normalised(belief ** min(1, _USUAL_WEIGHT / max(weights[1:].sum(), 1e-9)))
        trace.add(len(history), belief)
        model |= network.export() | {"ridge_weights": weights[1:]}
        details = {"label_impacts": impacts, "training_targets": trained_on}
        chosen = {
            "device": device,
            "curvature": "exact" if exact else "kronecker",
            "seconds training": round(training, 2),
            "seconds relabelling": round(relabelling, 2),
        }
        return Learned(belief, influence, model, history, details, chosen, trace=trace.arrays())

    def attribution(self, problem: Problem, fit: Learned) -> RidgeAttribution | None:
        if "ridge_weights" not in fit.model:  # stored by an earlier version
            return None
        inputs = _inputs(fit.model, problem.features_or_constant)
        hidden = _layer(fit.model, 0, inputs)
        basis = np.hstack([_unit_size(hidden), _ridge_inputs(inputs, fit.model)])
        weights, targets = fit.model["ridge_weights"], fit.details["training_targets"]
        return RidgeAttribution([RidgeSmoother(basis, _PENALTIES)], [weights], targets)

    def estimate_cost(self, size: Size) -> CostEstimate:
        """A fit's time on a CPU, and its memory."""
        first, second = HIDDEN
        parameters = size.features * first + first * second + second * size.labels
        steps = -(-size.items // self.batch_size)
        epoch = 2 * size.items * parameters + steps * (40 * parameters + 6e6)
        width = first + min(size.features, _MAX_INPUTS)
        relabelling = size.items * (2 * width**2 + 5000 * size.labels)
        side = (second + 1) * size.labels if self._exact(size.labels) else 0
        repeated = self.rule == "max-impact" and self.curvature == "exact"
        rounds, impacts = -(-self.epochs // self.relabel_every), side**2 * (side + 3 * size.items)
        work = self.epochs * epoch + rounds * relabelling + (rounds if repeated else 1) * impacts
        per_item = 40 * size.features + 12 * width + 170 * size.labels
        return CostEstimate(work / FLOPS, 3e8 + size.items * per_item + 16 * (parameters + side**2))

    def _exact(self, n_classes: int) -> bool:
        small = (HIDDEN[-1] + 1) * n_classes <= MAX_EXACT_PARAMETERS
        return self.curvature == "exact" or (self.curvature == "auto" and small)

    def _impacts(
        self, network: "Network", labels: Indices, candidates: Mask, exact: bool
    ) -> Matrix:
        hidden = np.c_[network.activations(2), np.ones(len(labels), dtype=np.float32)]
        outputs = softmax(network.activations(3))
        return last_layer_impacts(hidden, outputs, labels, candidates, self.damping, exact=exact)

    def logits(self, model: Arrays, features: Matrix) -> Matrix:
        rows = _inputs(model, features)
        for number in range(3):
            rows = _layer(model, number, rows)
        return rows


def _inputs(model: Arrays, features: Matrix) -> Matrix:
    return model["gain"] * unpack(Scaling, "scaling", model)(features)


def _layer(model: Arrays, number: int, rows: Matrix) -> Matrix:
    rows = rows @ model[f"layer{number}.weight"].T + model[f"layer{number}.bias"]
    return np.maximum(rows, LEAK * rows) if number < len(HIDDEN) else rows


def _leave_one_out(basis: Matrix, targets: Matrix) -> Matrix:
    if len(basis) < 1.3 * basis.shape[1]:
        return wide_leave_one_out(basis, _PENALTIES, targets)
    return RidgeSmoother(basis, _PENALTIES).leave_one_out(targets)


def _unit_size(rows: Matrix) -> Matrix:
    """The rows centred and scaled to a mean squared length of 1."""
    centred = rows - rows.mean(axis=0, dtype=float).astype(rows.dtype)
    size = float(np.sqrt(np.einsum("ij,ij->i", centred, centred).mean(dtype=float)))
    centred /= size if size > 1e-6 else 1.0
    return centred.astype(np.float32, copy=False)


def _ridge_inputs(inputs: Matrix, model: Arrays) -> Matrix:
    """The inputs for the ridge fit; very wide ones are projected at random to keep it cheap."""
    return _unit_size(inputs @ model["projection"] if "projection" in model else inputs)
