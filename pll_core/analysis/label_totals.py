"""How much each label is used, and how the captions write it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import OUTCOMES
from pll_core.data.photos import Photo
from pll_core.readers.captions.words import plain

_SPELLINGS = 4
_BEFORE, _EXAMPLE = 40, 140  # letters of a caption: before the name, and in all


def label_totals(dataset: Dataset) -> pd.DataFrame:
    """For each label: the items that have it as a candidate, its votes, and its decisions.

    Names from captions also have their photos, their spellings and a caption, the commonest first.
    """
    columns = {"label": dataset.labels, "items": dataset.candidate_matrix.sum(axis=0)}
    if dataset.answers is not None:
        columns["votes"] = dataset.vote_matrix.sum(axis=0).astype(int)
    reviewed = dataset.label_indices(dataset.reviewed)
    columns["decided"] = np.bincount(reviewed + 1, minlength=len(dataset.labels) + 1)[1:]
    totals = pd.DataFrame(columns | _in_captions(dataset.labels, dataset.photos or ()))
    if "photos" in totals:
        totals = totals.sort_values("photos", ascending=False, kind="stable")
    return totals[~totals["label"].isin(OUTCOMES)].reset_index(drop=True)


def _in_captions(
    labels: Sequence[str], photos: Sequence[Photo]
) -> dict[str, list[int] | list[str]]:
    counts: Counter[str] = Counter()
    spellings: dict[str, list[str]] = defaultdict(list)
    examples: dict[str, str] = {}
    for photo in photos:
        counts.update({mention.name for mention in photo.mentions})
        for name, written, _ in photo.mentions:
            if written:
                spellings[name].append(written)
                if name not in examples:
                    examples[name] = _around(" ".join(photo.caption.split()), written)
    if not counts:
        return {}
    return {
        "photos": [counts[label] for label in labels],
        "written": [_counted_spellings(spellings.get(label, ())) for label in labels],
        "example": [examples.get(label, "") for label in labels],
    }


def _counted_spellings(written: Sequence[str]) -> str:
    if len(set(written)) < 2:
        return "".join(written[:1])
    counts = Counter(written).most_common()
    more = [f"{len(counts) - _SPELLINGS} more"] * (len(counts) > _SPELLINGS)
    return ", ".join([*(f"{text} ({count:,})" for text, count in counts[:_SPELLINGS]), *more])


def _around(caption: str, written: str) -> str:
    start = caption.rfind(" ", 0, max(caption.find(written) - _BEFORE, 0)) + 1
    cut = caption[start : start + _EXAMPLE]
    return "…" * bool(start) + cut + "…" * (start + _EXAMPLE < len(caption))


def search_texts(totals: pd.DataFrame) -> list[str]:
    """Each row's label and spellings, for `matching`."""
    texts = totals["label"] + " " + totals["written"] if "written" in totals else totals["label"]
    return list(map(plain, texts))


def matching(texts: Sequence[str], search: str) -> list[int]:
    """The rows that have all the words of the search, in any case and with or without accents."""
    rows = list(range(len(texts)))
    for word in plain(search).split():
        rows = [row for row in rows if word in texts[row]]
    return rows
