"""DINOv2, and sentence models and taggers built on BERT, in ONNX Runtime on the processor.

Each call uses one core, and any number of threads may call at once.
"""

import json
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pll_core.features.encoders.download import MODULES
from pll_core.runtime.array_types import Indices, Matrix

QUICK_SIDE = 140  # pixels
PACKAGES = ("onnx", "onnxruntime")
_WEIGHTS = "model.safetensors"
_PLAIN_MODULES = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])


def missing_packages() -> list[str]:
    return [package for package in PACKAGES if find_spec(package) is None]


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _session(graph: bytes) -> Any:
    # ONNX Runtime reports to Microsoft unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _is_plain(folder: Path, architecture: str) -> bool:
    """Whether the folder holds this architecture, in the variant that `onnx_graphs` builds."""
    config = _json(folder / "config.json")
    usual = {
        "hidden_act": "gelu",
        "position_embedding_type": "absolute",
        "qkv_bias": True,
        "use_swiglu_ffn": False,
        "is_decoder": False,
    }
    return (
        config.get("architectures") == [architecture]
        and all(config.get(key, value) == value for key, value in usual.items())
        and (config.get("dtype") or config.get("torch_dtype")) != "bfloat16"
        and (folder / _WEIGHTS).is_file()
    )


def _weights(folder: Path) -> dict[str, Matrix]:
    from safetensors.numpy import load_file

    return {k: v.astype(np.float32, copy=False) for k, v in load_file(folder / _WEIGHTS).items()}


class OnnxPictures:
    """DINOv2's class token for each whole picture. `quick` is fewer pixels and 8-bit weights."""

    @staticmethod
    def suits(folder: Path) -> bool:
        processor = _json(folder / "preprocessor_config.json")
        stated = {"crop_size", "image_mean", "image_std"} <= processor.keys()
        return stated and _is_plain(folder, "Dinov2Model")

    def __init__(self, folder: Path, *, quick: bool) -> None:
        from pll_core.features.encoders.onnx_graphs import dinov2

        processor = _json(folder / "preprocessor_config.json")
        side = crop["height"] if isinstance(crop := processor["crop_size"], dict) else crop
        self.side = min(side, QUICK_SIDE) if quick else side
        self.mean, self.spread = (np.float32(processor[f"image_{n}"]) for n in ("mean", "std"))
        config = _json(folder / "config.json")
        self.session = _session(dinov2(config, _weights(folder), self.side, int8=quick))

    def __call__(self, images: Sequence[Image.Image]) -> Matrix:
        return np.concatenate([self._embed(image) for image in images])

    def _embed(self, image: Image.Image) -> Matrix:
        square = image.resize((self.side, self.side), Image.Resampling.BICUBIC)
        pixels = (np.asarray(square, dtype=np.float32) / 255 - self.mean) / self.spread
        return self.session.run(None, {"input": pixels.transpose(2, 0, 1)[None]})[0]


class OnnxTexts:
    """The vectors of sentence-transformers with 8-bit weights, for models that take the mean."""

    @staticmethod
    def suits(folder: Path) -> bool:
        pooling = _json(folder / "1_Pooling" / "config.json")
        modes = {key: value for key, value in pooling.items() if "pooling_mode" in key and value}
        own = _json(folder / "config_sentence_transformers.json")
        return (
            _modules(folder) in _PLAIN_MODULES
            and modes in ({"pooling_mode_mean_tokens": True}, {"pooling_mode": "mean"})
            and not (own.get("default_prompt_name") or own.get("truncate_dim"))
            and not _json(folder / "sentence_bert_config.json").get("do_lower_case")
            and (folder / "tokenizer.json").is_file()
            and _is_plain(folder, "BertModel")
        )

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        from pll_core.features.encoders.onnx_graphs import bert

        config = _json(folder / "config.json")
        length = (
            _json(folder / "sentence_bert_config.json").get("max_seq_length")
            or _json(folder / "tokenizer_config.json").get("model_max_length")
            or config["max_position_embeddings"]
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(length, config["max_position_embeddings"]))
        self.normalises = "Normalize" in _modules(folder)
        self.session = _session(bert(config, _weights(folder), int8=True))

    def __call__(self, texts: Sequence[str]) -> Matrix:
        tokens = (np.array([self.tokenizer.encode(text).ids], dtype=np.int64) for text in texts)
        means = np.concatenate([self.session.run(None, {"input": ids})[0] for ids in tokens])
        return means / np.linalg.norm(means, axis=1, keepdims=True) if self.normalises else means


class OnnxTags:
    """Each token's scores from a BERT model that classifies tokens, with 8-bit weights."""

    @staticmethod
    def suits(folder: Path) -> bool:
        return not missing_packages() and _is_plain(folder, "BertForTokenClassification")

    def __init__(self, folder: Path) -> None:
        from pll_core.features.encoders.onnx_graphs import bert_tags

        weights = {name.removeprefix("bert."): value for name, value in _weights(folder).items()}
        self.session = _session(bert_tags(_json(folder / "config.json"), weights))

    def __call__(self, ids: Indices) -> Matrix:
        return self.session.run(None, {"input": ids[None].astype(np.int64)})[0][0]


def _modules(folder: Path) -> list[str]:
    return [module["type"].rpartition(".")[2] for module in _json(folder / MODULES)]
