"""The PLL-IF paper's network in PyTorch. Importing this module loads torch."""

from itertools import pairwise

import numpy as np
import torch
from torch.nn import functional

from pll_core.arrays import Arrays, Matrix
from pll_core.errors import InputError

HIDDEN = (512, 256)


def pick_device(wanted: str) -> str:
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device. Use device=auto or device=cpu.")
    return wanted if wanted != "auto" else "cuda" if torch.cuda.is_available() else "cpu"


class Network:
    """Two LeakyReLU layers and a softmax, trained by Adam on fixed inputs.

    All randomness comes from `rng`, so that neither other threads nor the device change it.
    """

    def __init__(
        self,
        inputs: Matrix,
        n_classes: int,
        learning_rate: float,
        device: str,
        rng: np.random.Generator,
    ) -> None:
        self.device, self.rng = torch.device(device), rng
        self.inputs = self._tensor(inputs)
        self.layers = []
        for fan_in, fan_out in pairwise((inputs.shape[1], *HIDDEN, n_classes)):
            bound = fan_in**-0.5  # PyTorch's default for a linear layer
            weight = self._tensor(rng.uniform(-bound, bound, (fan_out, fan_in)))
            bias = self._tensor(rng.uniform(-bound, bound, fan_out))
            self.layers.append((weight.requires_grad_(), bias.requires_grad_()))
        parameters = [tensor for layer in self.layers for tensor in layer]
        self.optimiser = torch.optim.Adam(parameters, lr=learning_rate, fused=True)

    def _tensor(self, values: Matrix) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def _forward(self, rows: torch.Tensor, depth: int = 3) -> torch.Tensor:
        for number, (weight, bias) in enumerate(self.layers[:depth]):
            rows = functional.linear(rows, weight, bias)
            if number < len(HIDDEN):
                rows = functional.leaky_relu(rows)
        return rows

    def train_epoch(self, targets: Matrix, batch_size: int, noise: float) -> float:
        """One shuffled pass against soft targets. Returns the mean cross-entropy."""
        order = self.rng.permutation(len(targets))
        rows = self.inputs[torch.as_tensor(order, device=self.device)]
        if noise:
            rows += noise * self._tensor(self.rng.standard_normal(rows.shape, dtype=np.float32))
        goals = self._tensor(targets[order])
        total = torch.zeros((), device=self.device)
        for batch, goal in zip(rows.split(batch_size), goals.split(batch_size), strict=True):
            self.optimiser.zero_grad()
            loss = functional.cross_entropy(self._forward(batch), goal)
            loss.backward()
            self.optimiser.step()
            total += loss.detach() * len(batch)
        return float(total) / len(targets)

    def activations(self, depth: int) -> Matrix:
        """The training items after `depth` layers; after all three, their logits."""
        with torch.no_grad():
            return self._forward(self.inputs, depth).cpu().numpy()

    def export(self) -> Arrays:
        return {
            f"layer{number}.{name}": tensor.detach().cpu().numpy()
            for number, layer in enumerate(self.layers)
            for name, tensor in zip(("weight", "bias"), layer, strict=True)
        }
