"""Tables that list each pattern of votes once, with the number of items that have it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pll_core.readers.records.name_hints import is_total, is_usual
from pll_core.readers.structure.reading import AGREEMENT, Reading
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.table import unnamed
from pll_core.runtime.array_types import Indices

_MANY_REPEATS = 4.0


def pattern_readings(sample: Sample, codes: Indices, plain: Reading) -> Iterator[Reading]:
    """Items would repeat each other's votes by chance. If no row does, a column may count them."""
    size, voters = len(codes), plain.roles["annotators"]
    is_directed = sample.options.layout or sample.given.keys() - {"count"}
    if not 4 <= size == len(sample.table) or is_directed or (codes < 0).mean() > 0.5:
        return
    alike = np.prod([((np.bincount(own + 1) / size) ** 2).sum() for own in codes.T])
    expected = alike * size * (size - 1) / 2
    if expected < 1 or len(np.unique(codes, axis=0)) < size:
        return
    for name in sample.given.get("count") or sample.of_kind(Kind.NUMBER):
        cells = sample.cells(name).values
        if name in voters or unnamed(name) or not all(map(str.isdecimal, cells)):
            continue
        is_named = is_total(name) or is_usual(name, "count") or name.casefold().startswith("freq")
        numbers = sorted(map(int, cells))
        if numbers[-1] - numbers[0] >= size and (is_named or expected >= _MANY_REPEATS):
            roles = {"item": [], "annotators": voters, "count": [name]}
            doubtful = "count" not in sample.given
            yield replace(plain, roles=roles, score=plain.score + AGREEMENT, doubtful=doubtful)
