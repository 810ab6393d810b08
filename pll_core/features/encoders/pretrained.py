"""Pretrained encoders from the Hugging Face hub or a local folder (the `encoders` extra)."""

import hashlib
import os
import shutil
import threading
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import Image

from pll_core.data.pictures import decode_squeezed
from pll_core.features.encoders import onnx_models, release_0_1
from pll_core.features.encoders.download import (
    EncoderUnavailableError,
    disable_extra_requests,
    download,
    local_folder,
    missing_package,
    unavailable,
)
from pll_core.features.encoders.names import DEFAULTS, FULL, QUICK, RELEASE_0_1, EncoderName
from pll_core.features.encoders.onnx_models import QUICK_SIDE, OnnxPictures, OnnxTexts
from pll_core.runtime.array_types import Matrix
from pll_core.runtime.progress import Progress, silent

Model = Callable[[Sequence[Any]], Matrix]
_FULL_SIDE = 518  # pixels: the most that common models take
_MODEL_FILES = (".json", ".safetensors", ".bin", ".txt", ".model")


def installed() -> bool:
    return find_spec("transformers") is not None


def has_gpu() -> bool:
    """Whether PyTorch can use an NVIDIA GPU. It is slow to import, so a driver is sought first."""
    if not shutil.which("nvidia-smi"):
        return False
    import torch

    return torch.cuda.is_available()


def default_setting() -> str:
    return FULL if has_gpu() or onnx_models.missing_packages() else QUICK


class PretrainedEncoder:
    """Turns batches of images or texts into vectors; several threads may call it at once.

    Making one downloads the model if need be, but only the first batch loads it, so that a run
    whose embeddings are all cached does not wait for that. `identity` changes whenever the vectors
    would. Without a name it is the default model, at the default setting.
    """

    def __init__(self, kind: str, name: str | None, progress: Progress = silent) -> None:
        if not installed():
            raise EncoderUnavailableError('the extra is not installed (pip install ".[encoders]")')
        model, setting = asked = EncoderName.parse(kind, name or default_setting())
        self.kind, self.model, needs = kind, model, asked.settings_needed(kind)
        self.folder = local_folder(model, needs) or download(model, needs, progress)
        try:
            suits_onnx = (OnnxPictures if kind == "image" else OnnxTexts).suits(self.folder)
            version = folder_digest(self.folder) if os.path.isdir(model) else self.folder.name
        except (OSError, ValueError, LookupError, AttributeError, TypeError) as error:
            raise unavailable(model, error) from error
        self.setting = FULL if name is None and not suits_onnx else setting
        missing = onnx_models.missing_packages()
        if self.setting == QUICK and missing:
            raise missing_package(ImportError(name=missing[0]))
        if self.setting == QUICK and not suits_onnx:
            raise EncoderUnavailableError(
                f"the quick setting needs a model like {DEFAULTS[kind]}. Leave out @{QUICK}"
            )
        self.device = "cuda" if self.setting == FULL and has_gpu() else "cpu"
        same_in_onnx = (kind, self.setting, self.device) == ("image", FULL, "cpu") and suits_onnx
        self._in_onnx = self.setting == QUICK or (same_in_onnx and not missing)
        self.name = str(EncoderName(model, self.setting))
        self.identity = f"{kind}:{self.setting}:{version}"
        self._loading = threading.Lock()
        self._loaded: Model | None = None

    def decode(self, content: bytes) -> Image.Image:
        """A picture as this encoder takes it."""
        if self.setting == RELEASE_0_1:
            return release_0_1.decode(content)
        return decode_squeezed(content, QUICK_SIDE if self.setting == QUICK else _FULL_SIDE)

    def __call__(self, batch: Sequence[Any]) -> Matrix:
        return self.load()(batch)

    def load(self, progress: Progress = silent) -> Model:
        """The model: from disk, with no network, if possible; else after completing its files."""
        with self._loading:
            if self._loaded is None:
                progress(0, f"Loading {self.model}")
                self._loaded = self._load_or_complete(progress)
            return self._loaded

    def _load_or_complete(self, progress: Progress) -> Model:
        disable_extra_requests()
        try:
            return self._new_model(offline=True)
        except Exception as error:  # the loaders raise many kinds
            if os.path.isdir(self.model) or isinstance(error, ImportError):
                raise unavailable(self.model, error) from error
        download(self.model, self.kind, progress)
        try:
            return self._new_model(offline=False)
        except Exception as error:
            raise unavailable(self.model, error) from error

    def _new_model(self, *, offline: bool) -> Model:
        if self._in_onnx and self.kind == "image":
            return OnnxPictures(self.folder, quick=self.setting == QUICK)
        if self._in_onnx:
            return OnnxTexts(self.folder)
        from pll_core.features.encoders import torch_models

        classes: dict[tuple[str, str], Callable[..., Model]] = {
            ("image", FULL): torch_models.Pictures,
            ("text", FULL): torch_models.Texts,
            ("image", RELEASE_0_1): torch_models.PicturesOfRelease01,
            ("text", RELEASE_0_1): torch_models.TextsOfRelease01,
        }
        return classes[self.kind, self.setting](self.model, self.device, offline=offline)


def folder_digest(folder: Path) -> str:
    """A digest of a model folder's weights and settings. A download has its commit instead."""
    digest = hashlib.sha256()
    if (folder / "config.json").exists() or (folder / "modules.json").exists():
        for path in sorted([*folder.glob("*"), *folder.glob("[0-9]_*/*")]):
            if path.suffix in _MODEL_FILES:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
