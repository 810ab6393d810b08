"""Any picture model through Transformers, and any text model through sentence-transformers.

Importing this module loads torch. On a GPU the models work in half precision.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from PIL import Image

from pll_core.features.encoders import release_0_1
from pll_core.runtime.array_types import Matrix

_CPU_PICTURES = 4  # at once; more would not fit in the processor's cache
loading = threading.Lock()  # Transformers patches its own classes while it loads


class TorchModel(ABC):
    """A model that one thread uses at a time. With `offline` it asks no server."""

    def __init__(self, name: str, device: str, *, offline: bool) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device, self.half, self._in_use = device, device == "cuda", threading.Lock()
        with loading:
            model = self._load(name, {"local_files_only": offline, "trust_remote_code": False})
        self.model = model.to(device).eval()

    @abstractmethod
    def _load(self, name: str, options: dict[str, Any]) -> Any:
        """Load in float32: any other type would be PyTorch's default for a moment, everywhere."""

    @abstractmethod
    def _forward(self, batch: Sequence[Any]) -> torch.Tensor:
        """The batch's vectors."""

    def __call__(self, batch: Sequence[Any]) -> Matrix:
        with self._in_use, torch.inference_mode():
            with torch.autocast(self.device, torch.float16, enabled=self.half):
                vectors = self._forward(batch)
            if self.half and not vectors.isfinite().all():  # some models overflow in 16 bits
                self.half, vectors = False, self._forward(batch)
        return vectors.flatten(1).float().cpu().numpy()


class Pictures(TorchModel):
    """Each whole picture is squeezed to the size that the model's processor would cut out."""

    def _load(self, name: str, options: dict[str, Any]) -> Any:
        self.processor = transformers.AutoImageProcessor.from_pretrained(name, **options)
        height, width = self._processed([Image.new("RGB", (256, 256))]).shape[-2:]
        self.size = width, height
        return transformers.AutoModel.from_pretrained(name, dtype="float32", **options)

    def _processed(self, images: Sequence[Image.Image], **options: bool) -> torch.Tensor:
        return self.processor(
            images=list(images), return_tensors="pt", input_data_format="channels_last", **options
        )["pixel_values"]

    def _pixels(self, images: Sequence[Image.Image]) -> torch.Tensor:
        squeezed = [image.resize(self.size, Image.Resampling.BICUBIC) for image in images]
        return self._processed(squeezed, do_resize=False, do_center_crop=False)

    def _forward(self, batch: Sequence[Image.Image]) -> torch.Tensor:
        pixels = self._pixels(batch).to(self.device)
        parts = pixels.split(_CPU_PICTURES if self.device == "cpu" else len(pixels))
        return torch.cat([self._pooled(part) for part in parts])

    def _pooled(self, pixels: torch.Tensor) -> torch.Tensor:
        """The pooled output; for a plain ViT, whose pooling layer is untrained, the class token."""
        output = getattr(self.model, "vision_model", self.model)(pixels)
        hidden = output.last_hidden_state
        if hidden.ndim == 3 and hasattr(getattr(self.model, "pooler", None), "dense"):
            return hidden[:, 0]
        pooled = getattr(output, "pooler_output", None)
        return hidden.mean(dim=1 if hidden.ndim == 3 else (2, 3)) if pooled is None else pooled


class Texts(TorchModel):
    """Pooling, normalisation, length and prefix are those of the model's own configuration."""

    def _load(self, name: str, options: dict[str, Any]) -> Any:
        import sentence_transformers

        model = sentence_transformers.SentenceTransformer(
            name, device="cpu", model_kwargs={"dtype": "float32"}, **options
        )
        if isinstance(model.tokenizer, transformers.PreTrainedTokenizerBase):
            _checked(model.tokenizer)
        return model

    def _forward(self, batch: Sequence[str]) -> torch.Tensor:
        return self.model.encode(list(batch), convert_to_tensor=True, show_progress_bar=False)


class Tags(TorchModel):
    """Takes the token ids of one text, and gives each token's scores."""

    def _load(self, name: str, options: dict[str, Any]) -> Any:
        kind = transformers.AutoModelForTokenClassification
        return kind.from_pretrained(name, dtype="float32", **options)

    def _forward(self, batch: Sequence[int]) -> torch.Tensor:
        return self.model(torch.tensor([batch], device=self.device)).logits[0]


def load_tokenizer(folder: str) -> Any:
    return _checked(transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False))


class PicturesOfRelease01(Pictures):
    def _pixels(self, images: Sequence[Image.Image]) -> torch.Tensor:
        return self._processed(images)


class TextsOfRelease01(TorchModel):
    def _load(self, name: str, options: dict[str, Any]) -> Any:
        self.tokenizer = _checked(transformers.AutoTokenizer.from_pretrained(name, **options))
        return transformers.AutoModel.from_pretrained(name, dtype="float32", **options)

    def _forward(self, batch: Sequence[str]) -> torch.Tensor:
        return release_0_1.mean_tokens(self.model, self.tokenizer, batch)


def _checked(tokenizer: Any) -> Any:
    """The tokenizer, able to pad. Raises if it has no words, as after a broken download."""
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("its vocabulary is missing")
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer
