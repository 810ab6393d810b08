"""The photos of a project whose data came in several imports, or whose labels were edited."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy import sparse

from pll_core.data.dataset import Dataset
from pll_core.data.photos import Photo, candidates_of


def with_photos(
    joined: Dataset, datasets: Sequence[Dataset], present_names: Sequence[Mapping[str, str]]
) -> Dataset:
    """`joined` with each photo's latest caption, whose names are the candidates of its items.

    `present_names` maps the labels of each dataset to those of `joined`.
    """
    if all(dataset.photos is None for dataset in datasets):
        return joined
    photos: dict[str, Photo] = {}
    for photo in (photo for dataset in datasets for photo in dataset.photos or ()):
        photos[photo.id] = _updated(photos[photo.id], photo) if photo.id in photos else photo
    names = {old: now for own in present_names for old, now in own.items()}
    photos = {
        id_: photo.edited(lambda name: names.get(name, name)) for id_, photo in photos.items()
    }
    joined = joined.updated(photos=tuple(photos.values()))
    imports = Counter(photo.id for dataset in datasets for photo in dataset.photos or ())
    if joined.answers is not None or max(imports.values(), default=0) < 2 or not joined.parents:
        return joined
    again = np.array([imports[parent] > 1 for parent in joined.parents])
    parents, gold = (list(compress(cells or (), again)) for cells in (joined.parents, joined.gold))
    fresh = candidates_of(map(photos.__getitem__, set(parents)), parents, gold, joined.labels)
    rows = np.where(again, len(again) - 1 + again.cumsum(), np.arange(len(again)))
    candidates = sparse.vstack([joined.candidate_matrix, fresh], format="csr")[rows]
    return _without_unused_labels(joined.updated(candidates=candidates))


def _updated(earlier: Photo, later: Photo) -> Photo:
    """As with any empty cell, a photo that comes again without its caption keeps it."""
    if not later.caption:
        in_caption = [mention for mention in earlier.mentions if mention.written]
        had = {mention.name for mention in in_caption}
        listed = [mention for mention in later.mentions if mention.name not in had]
        mentions = (*in_caption, *listed) if later.mentions else earlier.mentions
        later = replace(later, caption=earlier.caption, mentions=mentions)
    elif all(mention.written for mention in later.mentions):
        had = {mention.name for mention in later.mentions}
        listed = [m for m in earlier.mentions if not m.written and m.name not in had]
        later = replace(later, mentions=(*later.mentions, *listed))
    filed, sidecar = later if later.picture else earlier, later if later.sidecar else earlier
    return replace(
        filed,
        caption=later.caption,
        mentions=later.mentions,
        sidecar=sidecar.sidecar,
        sidecar_name=sidecar.sidecar_name,
    )


def _without_unused_labels(dataset: Dataset) -> Dataset:
    """A name that was corrected in every caption is no label any more."""
    named = {mention.name for photo in dataset.photos or () for mention in photo.mentions}
    named.update(dataset.gold or ())
    used = np.array([label in named for label in dataset.labels], dtype=bool)
    used[dataset.candidate_matrix.indices] = True
    if used.all() or dataset.allowed is not None:
        return dataset
    columns = np.flatnonzero(used)
    labels = tuple(dataset.labels[column] for column in columns)
    return dataset.updated(labels=labels, candidates=dataset.candidate_matrix[:, columns])
