"""A pretrained model that marks the people's names in a text."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from pll_core.features.encoders import onnx_models
from pll_core.features.encoders.cache import EmbeddingCache, content_key
from pll_core.features.encoders.download import (
    EncoderUnavailableError,
    disable_extra_requests,
    download,
    local_folder,
    unavailable,
)
from pll_core.features.encoders.pretrained import folder_digest, installed
from pll_core.runtime.array_types import Indices, Matrix
from pll_core.runtime.progress import Progress, TimeLeft, silent
from pll_core.runtime.threads import in_threads

DEFAULT_TAGGER = "dslim/bert-base-NER"
_BATCH = 32
_WINDOW, _CONTEXT = 192, 24  # tokens that are tagged at once, and read on either side of those
_LEAST = 0.02  # the chance of a person below which a token is left out


class NameTagger:
    """Any token classifier with a class for people. Only a text that is not cached loads it.

    BERT models run in ONNX Runtime with 8-bit weights, and the others in PyTorch.
    """

    def __init__(self, name: str, progress: Progress = silent) -> None:
        if not installed():
            raise EncoderUnavailableError('the extra is not installed (pip install ".[encoders]")')
        self.name = name
        self.folder = local_folder(name) or download(name, "tagger", progress)
        try:
            classes = json.loads((self.folder / "config.json").read_bytes()).get("id2label", {})
            tags = {int(number): tag.upper() for number, tag in classes.items()}
            self._in_onnx = onnx_models.OnnxTags.suits(self.folder)
            version = folder_digest(self.folder) if os.path.isdir(name) else self.folder.name
        except (OSError, ValueError, AttributeError) as error:
            raise unavailable(name, error) from error
        self._people = [n for n, tag in tags.items() if tag.split("-")[-1].startswith("PER")]
        self._beginnings = [n for n in self._people if tags[n].startswith("B-")]
        if not self._people:
            raise EncoderUnavailableError(
                'it has no class for people, such as "B-PER". Name a model for named entities'
            )
        self._cache = EmbeddingCache(f"people:{self._in_onnx}:{version}", width=4)

    @cached_property
    def _tokenizer(self) -> Any:
        disable_extra_requests()
        try:
            tokenizer = _load_tokenizer(self.folder)
        except Exception as error:  # the loaders raise many kinds
            raise unavailable(self.name, error) from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def commonness(self, word: str) -> int:
        """Greater for a commoner spelling, and 0 for one that the model knows only in pieces."""
        ids = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        return 10**7 - ids[0] if len(ids) == 1 else 0

    def __call__(self, texts: Sequence[str], progress: Progress = silent) -> list[Matrix]:
        """For each text, a row for each token that may be of a name.

        It has the token's start and end, the chance of a person, and that of a new person.
        """
        keys = [content_key(text.encode(errors="replace")) for text in texts]
        found = self._cache.get(keys)
        pending = list({k: t for k, t in zip(keys, texts, strict=True) if k not in found}.items())
        if pending:
            progress(0, f"Loading {self.name}")
            model, tokenizer = self._load(), self._tokenizer

            def tagged(start: int) -> dict[str, Matrix]:
                batch = pending[start : start + _BATCH]
                return {key: self._tags(model, tokenizer, text).ravel() for key, text in batch}

            starts, time_left = range(0, len(pending), _BATCH), TimeLeft()
            with closing(in_threads(tagged, starts)) as batches:
                for start in starts:
                    done = start / len(pending)
                    progress(done, f"Finding names: {start:,} of {len(pending):,}{time_left(done)}")
                    self._cache.put(fresh := next(batches))
                    found |= fresh
        return [found[key].reshape(-1, 4) for key in keys]

    def _load(self) -> Callable[[Indices], Matrix]:
        try:
            if self._in_onnx:
                return onnx_models.OnnxTags(self.folder)
            from pll_core.features.encoders.torch_models import Tags

            model = Tags(str(self.folder), "cpu", offline=True)
        except Exception as error:
            raise unavailable(self.name, error) from error
        return lambda ids: model(ids.tolist())

    def _tags(self, model: Callable[[Indices], Matrix], tokenizer: Any, text: str) -> Matrix:
        encoded = tokenizer.encode(text.encode(errors="replace").decode())
        ids, inner = np.array(encoded.ids), np.flatnonzero(np.equal(encoded.special_tokens_mask, 0))
        if not len(inner):
            return np.zeros((0, 4), np.float32)
        first, stop, scores = inner[0], inner[-1] + 1, []
        for start in range(first, stop, _WINDOW):
            begin, end = max(first, start - _CONTEXT), min(stop, start + _WINDOW)
            window = np.r_[ids[:first], ids[begin : min(stop, end + _CONTEXT)], ids[stop:]]
            scores.append(model(window)[first + start - begin : first + end - begin])
        chances = softmax(np.concatenate(scores), axis=1)
        sums = [chances[:, classes].sum(axis=1) for classes in (self._people, self._beginnings)]
        rows = np.column_stack([encoded.offsets[first:stop], *sums]).astype(np.float32)
        return rows[rows[:, 2] >= _LEAST]


def _load_tokenizer(folder: Any) -> Any:
    """Transformers is slow to import, so it reads only the formats that Tokenizers cannot."""
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if (folder / "vocab.txt").is_file() and (folder / "tokenizer_config.json").is_file():
        settings = json.loads((folder / "tokenizer_config.json").read_bytes())
        lowercase = settings.get("do_lower_case", True)
        return BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)
    from pll_core.features.encoders.torch_models import load_tokenizer

    return load_tokenizer(str(folder)).backend_tokenizer
