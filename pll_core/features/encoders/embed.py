"""Giving features to items that have only a picture or a text."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.data.pictures import Picture, UnreadablePictureError, decode
from pll_core.data.receipt import Receipt
from pll_core.features.encoders import builtin
from pll_core.features.encoders.batches import Encoder, encode_all
from pll_core.features.encoders.cache import content_key
from pll_core.features.encoders.download import EncoderUnavailableError
from pll_core.features.encoders.face_search import face_vectors
from pll_core.features.encoders.names import (
    BUILTIN,
    DEFAULTS,
    FACES,
    KINDS,
    NONE,
    QUICK,
    EncoderName,
)
from pll_core.features.encoders.pretrained import PretrainedEncoder
from pll_core.runtime.array_types import Matrix, Vector
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress, part, silent

_INSTEAD = ", not with "


def kinds_to_embed(
    dataset: Dataset, image_encoder: str | None = None, text_encoder: str | None = None
) -> dict[str, str | None]:
    """The encoder for each of "image" and "text" from which the dataset should get its features.

    Given features win, unless they are only a few columns of metadata, and at least half as many
    items have a picture or a text.
    """
    encoders = dict(zip(KINDS, (image_encoder, text_encoder), strict=True))
    wanted = {k: name for k, name in encoders.items() if name != NONE and dataset.content(k)}
    if dataset.features is None or not wanted:
        return wanted
    if dataset.encoders == {"image": FACES} and image_encoder not in (None, NONE, FACES):
        return wanted
    covered = sum(map(any, zip(*(dataset.content(kind) or () for kind in wanted), strict=True)))
    replaces = dataset.features_are_metadata and 2 * covered >= dataset.has_features.sum()
    return wanted if replaces else {}


def with_features(
    dataset: Dataset,
    image_encoder: str | None = None,
    text_encoder: str | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Embed the pictures and texts, where `kinds_to_embed` says so."""
    return embedded(dataset, kinds_to_embed(dataset, image_encoder, text_encoder), progress)


def embedded(
    dataset: Dataset,
    encoders: Mapping[str, str | None],
    progress: Progress = silent,
    corpus: Sequence[str] | None = None,
) -> Dataset:
    """The dataset with the embeddings of these kinds of content, side by side, as its features.

    An encoder is a name that `EncoderName` reads. None is a pretrained one where it can be had, and
    the built-in features otherwise. Built-in text features are learned from `corpus`, by default
    these texts.
    """
    pictures = dataset.pictures if "image" in encoders else None
    texts = dataset.texts if "text" in encoders else None
    if not (pictures or texts):
        return dataset
    receipt = replace(dataset.receipt, notes=list(dataset.receipt.notes))
    split = 0.0 if not pictures else 0.8 if texts else 1.0
    blocks, used = {}, {}
    if pictures:
        used["image"], vectors = _described(
            "image",
            encoders["image"],
            partial(_picture_vectors, pictures),
            receipt,
            part(progress, 0, split),
        )
        rows = zip(dataset.items, pictures, vectors, strict=True)
        unread = {item: picture for item, picture, vector in rows if picture and vector is None}
        if unread:
            reasons = dict.fromkeys(map(_why_unreadable, list(unread.values())[:8]))
            receipt.note(
                f"Could not read the picture of {counted(len(unread), 'item')}: {quoted(unread)} "
                f"({'; '.join(reasons)})."
            )
        blocks["image"] = _stacked(vectors)
    if texts:
        used["text"], vectors = _described(
            "text",
            encoders["text"],
            partial(_text_vectors, texts, corpus),
            receipt,
            part(progress, split, 1),
        )
        blocks["text"] = _stacked(vectors)
        if blank := texts.count(""):
            receipt.note(f"No text for {counted(blank, 'item')}.")
    if not (features := np.hstack(list(blocks.values()))).size:
        return dataset.updated(receipt=receipt)
    if dataset.features_are_metadata:
        receipt = receipt.without_features()
        receipt.note(metadata_note(dataset))
    return dataset.updated(
        features=features,
        feature_names=embedding_names({kind: block.shape[1] for kind, block in blocks.items()}),
        features_are_metadata=False,
        receipt=receipt,
        encoders=used,
    )


def embedding_names(widths: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(f"{kind}[{n}]" for kind, width in widths.items() for n in range(width))


def metadata_note(dataset: Dataset) -> str:
    """Why a dataset's few numeric columns do not serve as its features."""
    return (
        "Kept as metadata, since the pictures or texts give the features: "
        f"{quoted(dataset.feature_names)}. To use numbers instead, name them with "
        "--column features=A,B."
    )


def builtin_text_features(texts: Sequence[str]) -> Matrix:
    """Items x features, learned from these texts; NaN for an item without one."""
    return _stacked(_text_vectors(texts, None, None, silent))


def fallbacks(receipt: Receipt) -> list[str]:
    """The notes that say why a default model could not be used."""
    return [note for note in receipt.notes if any(_INSTEAD + m in note for m in DEFAULTS.values())]


def _described(
    kind: str,
    name: str | None,
    vectors_by: Callable[[Any, Progress], list[Vector | None]],
    receipt: Receipt,
    progress: Progress,
) -> tuple[str, list[Vector | None]]:
    """The name to store, and the vectors. Only the default gives way to built-in features."""
    what, fallback = ("pictures", builtin.PICTURES) if kind == "image" else ("texts", builtin.TEXT)
    asked, reason = EncoderName.parse(kind, name or DEFAULTS[kind]), ""
    if (kind, asked.model) == ("image", FACES):
        return FACES, vectors_by(None, progress)
    if asked.model != BUILTIN:
        try:
            encoder = PretrainedEncoder(kind, name, progress)
            vectors = vectors_by(encoder, progress)
        except EncoderUnavailableError as error:
            if name is not None:
                raise InputError(
                    f'The encoder "{name}" cannot be used: {error}. '
                    f"Built-in features need no model: choose them in the app, or with "
                    f"--{kind}-encoder builtin."
                ) from None
            asked, reason = EncoderName(BUILTIN), f"{_INSTEAD}{DEFAULTS[kind]}: {error}"
        else:
            how = ", at the quick setting" * (encoder.setting == QUICK)
            receipt.note(f"The {what} were embedded with {encoder.model}{how}.")
            return encoder.name, vectors
    receipt.note(f"The {what} were described with {fallback}{reason}.")
    plain = builtin.PictureFeatures(asked.setting) if kind == "image" else None
    return str(asked), vectors_by(plain, progress)


def _why_unreadable(picture: Picture) -> str:
    try:
        decode(picture.read())
    except UnreadablePictureError as error:
        return str(error)
    return "it changed while it was read"


def _stacked(vectors: Sequence[Vector | None]) -> Matrix:
    size = next((len(vector) for vector in vectors if vector is not None), 0)
    return np.array([np.full(size, np.nan) if v is None else v for v in vectors], dtype=float)


def _picture_vectors(
    pictures: Sequence[Picture | None], encoder: Encoder | None, progress: Progress
) -> list[Vector | None]:
    """Without an encoder they are faces."""
    if encoder is None:
        return face_vectors(pictures, progress)
    keys: dict[Picture | None, str] = {}
    for number, picture in enumerate(filter(None, pictures)):
        if number % 100 == 0:
            progress(0, f"Reading the pictures: {number:,} of {len(pictures):,}")
        with suppress(UnreadablePictureError):
            keys[picture] = content_key(picture.read())
    files = {key: picture for picture, key in keys.items() if picture}
    vectors = encode_all(sorted(files), lambda key: files[key].read(), encoder, progress)
    return [vectors.get(keys.get(picture, "")) for picture in pictures]


def _in_order(texts: Sequence[str]) -> list[str]:
    """A fixed order keeps results apart from row order; by length, batches need little padding."""
    return sorted(set(texts) - {""}, key=lambda text: (len(text), text))


def _text_vectors(
    texts: Sequence[str],
    corpus: Sequence[str] | None,
    encoder: PretrainedEncoder | None,
    progress: Progress,
) -> list[Vector | None]:
    distinct = _in_order(texts)
    if encoder is None:
        progress(0, "Describing the texts")
        rows = builtin.text_features(_in_order(corpus) if corpus else distinct, distinct)
        by_text = dict(zip(distinct, rows, strict=True))
        return [by_text.get(text) for text in texts]
    by_key = {content_key(text.encode()): text for text in distinct}
    vectors = encode_all(list(by_key), by_key.__getitem__, encoder, progress)
    return [vectors.get(content_key(text.encode())) for text in texts]
