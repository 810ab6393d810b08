"""Telling a form's questions about the person from its items."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from pll_core.readers.structure.column_groups import stem
from pll_core.runtime.array_types import Indices

_PERSONAL = re.compile(
    r"\b(your?|age|gender|sex|education|experience|expertise|native|fluency|proficiency|consent|"
    r"confidence|difficulty|survey|study|task)\b",
    re.IGNORECASE,
)
_ENOUGH_PEOPLE = 10


def beside_series(names: list[str]) -> list[str]:
    """The few columns before and after a numbered series, such as a form's "age" before Q1."""
    inside = [at for at, name in enumerate(names) if re.search(r"\d|\[.*\]", name)]
    if len(inside) < max(4, 0.6 * len(names)):
        return []
    return names[: inside[0]] + names[inside[-1] + 1 :]


def about_the_person(names: list[str], codes: Indices) -> list[str]:
    """The first and last columns that are unlike the rest, in wording or in how people agree.

    `codes` is people x columns, with -1 for a gap.
    """
    if len(names) < 6:
        return []
    stems = {name: stem(name.partition("[")[0]) for name in names}
    series = Counter(stems.values())
    unlike = _lack_agreement(codes)
    for marked in (
        [bool(_PERSONAL.search(n.replace("_", " "))) for n in names],
        ["?" in n for n in names],
    ):
        unlike |= np.array(marked) & (np.mean(marked) < 0.35)
    odd = {
        name for name, own in zip(names, unlike, strict=True) if own and series[stems[name]] == 1
    }
    ends = [*takewhile(odd.__contains__, names), *takewhile(odd.__contains__, reversed(names))]
    return ends if len(ends) < len(names) / 2 else []


def _lack_agreement(codes: Indices) -> Indices:
    """Mark the columns in which people agree about as by chance, if they clearly do in most."""
    size = int(codes.max(initial=0)) + 1
    if len(codes) < _ENOUGH_PEOPLE or not 1 < size <= 100:
        return np.zeros(codes.shape[1], dtype=bool)
    tally = np.array([(codes == code).sum(axis=0) for code in range(size)])
    votes, chance = tally.sum(axis=0), ((tally.sum(axis=1) / tally.sum()) ** 2).sum()
    excess = (tally * (tally - 1)).sum(axis=0) / np.maximum(votes * (votes - 1), 1) - chance
    usual = np.quantile(excess, 0.25)
    return (excess < usual / 3) & (usual > 0.1) & (votes >= _ENOUGH_PEOPLE)
