"""DINOv2 and BERT as ONNX graphs, built straight from their weight files.

Importing PyTorch and exporting a model would take longer than embedding a thousand pictures.
A graph takes one item at a time, so that its vector cannot depend on the others of a batch, as it
would once activations are rounded to 8 bits.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from pll_core.runtime.array_types import Matrix, Vector

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
_MAX_WEIGHT = 63  # at 127, the sums overflow on processors without VNNI instructions


class _Graph:
    """Collects nodes. A value is known by its name, and an array becomes a constant."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Matrix], *, int8: bool):
        self.config, self.weights, self.int8 = config, weights, int8
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, operator: str, *inputs: str | Matrix, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: Matrix) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def layer(self, name: str) -> tuple[Matrix, Vector]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, x: str, name: str, scale: Vector | float = 1.0) -> str:
        """A linear layer, with its outputs multiplied by `scale`."""
        weight, bias = self.layer(name)
        weight, bias = weight.T * scale, bias * scale
        if not self.int8:
            return self.node("Add", self.node("MatMul", x, weight), bias)
        steps = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _MAX_WEIGHT
        rounded = np.rint(weight / steps).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", x, rounded, steps, "", bias, domain=_RUNTIME)

    def norm(self, x: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.node("LayerNormalization", x, *self.layer(name), epsilon=epsilon)

    def attention(self, x: str, name: str) -> str:
        parts = [self.linear(x, f"{name}.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        return self.node("MultiHeadAttention", *parts, num_heads=heads, domain=_RUNTIME)

    def gelu(self, x: str) -> str:
        return self.node("Gelu", x, domain=_RUNTIME)

    def model(self, element: int, shape: list[int | str], output: str) -> bytes:
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info("input", element, shape)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self.constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()


def dinov2(
    config: Mapping[str, Any], weights: Mapping[str, Matrix], side: int, *, int8: bool
) -> bytes:
    """From normalised pixels, 1 x 3 x side x side, to the class token, 1 x width."""
    graph, patch = _Graph(config, weights, int8=int8), config["patch_size"]
    positions = weights["embeddings.position_embeddings"][0]
    x = graph.node(
        "Conv",
        "input",
        *graph.layer("embeddings.patch_embeddings.projection"),
        strides=[patch, patch],
    )
    x = graph.node("Transpose", graph.node("Reshape", x, np.array([0, 0, -1])), perm=[0, 2, 1])
    x = graph.node("Concat", weights["embeddings.cls_token"], x, axis=1)
    x = graph.node("Add", x, np.r_[positions[:1], _resized_grid(positions[1:], side // patch)])
    for number in range(layers := config["num_hidden_layers"]):
        at = f"encoder.layer.{number}"
        first, second = (weights[f"{at}.layer_scale{n}.lambda1"] for n in (1, 2))
        y = graph.attention(graph.norm(x, f"{at}.norm1"), f"{at}.attention.attention")
        x = graph.node("Add", x, graph.linear(y, f"{at}.attention.output.dense", first))
        if number == layers - 1:  # from here on, only the class token matters
            x = graph.node("Gather", x, np.array(0), axis=1)
        y = graph.gelu(graph.linear(graph.norm(x, f"{at}.norm2"), f"{at}.mlp.fc1"))
        x = graph.node("Add", x, graph.linear(y, f"{at}.mlp.fc2", second))
    return graph.model(TensorProto.FLOAT, [1, 3, side, side], graph.norm(x, "layernorm"))


def bert(config: Mapping[str, Any], weights: Mapping[str, Matrix], *, int8: bool) -> bytes:
    """From token ids, 1 x tokens, to the mean of their embeddings, 1 x width."""
    graph = _Graph(config, weights, int8=int8)
    mean = graph.node("ReduceMean", _bert_tokens(graph), axes=[1], keepdims=0)
    return graph.model(TensorProto.INT64, [1, "tokens"], mean)


def bert_tags(config: Mapping[str, Any], weights: Mapping[str, Matrix]) -> bytes:
    """From token ids, 1 x tokens, to each token's scores, 1 x tokens x classes."""
    graph = _Graph(config, weights, int8=True)
    weight, bias = graph.layer("classifier")
    scores = graph.node("Add", graph.node("MatMul", _bert_tokens(graph), weight.T), bias)
    return graph.model(TensorProto.INT64, [1, "tokens"], scores)


def _bert_tokens(graph: _Graph) -> str:
    config, weights = graph.config, graph.weights
    words, positions, types = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    length = graph.node("Shape", "input", start=1)
    x = graph.node("Slice", positions + types[0], np.array([0]), length)
    x = graph.norm(
        graph.node("Add", graph.node("Gather", words, "input"), x), "embeddings.LayerNorm"
    )
    for number in range(config["num_hidden_layers"]):
        at = f"encoder.layer.{number}"
        y = graph.linear(graph.attention(x, f"{at}.attention.self"), f"{at}.attention.output.dense")
        x = graph.norm(graph.node("Add", x, y), f"{at}.attention.output.LayerNorm")
        y = graph.linear(
            graph.gelu(graph.linear(x, f"{at}.intermediate.dense")), f"{at}.output.dense"
        )
        x = graph.norm(graph.node("Add", x, y), f"{at}.output.LayerNorm")
    return x


def _resized_grid(positions: Matrix, side: int) -> Matrix:
    """Position embeddings for side x side patches, by bicubic interpolation as in PyTorch."""
    known = round(len(positions) ** 0.5)
    centres = (np.arange(side) + 0.5) * known / side - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    d = np.abs(centres[:, None] - taps)
    shares = np.where(d <= 1, (1.25 * d - 2.25) * d * d + 1, -0.75 * (((d - 5) * d + 8) * d - 4))
    mix = np.zeros((side, known))
    np.add.at(mix, (np.arange(side)[:, None], taps.clip(0, known - 1).astype(int)), shares)
    return np.kron(mix, mix).astype(np.float32) @ positions
