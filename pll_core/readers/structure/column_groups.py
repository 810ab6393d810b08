"""Groups of columns that draw on one vocabulary, as the columns of annotators do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from pll_core.readers.layouts.tick_grid import crossed
from pll_core.readers.records.name_hints import is_one_person, is_usual, item_hint
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.cells import label_sets
from pll_core.readers.tables.table import unnamed
from pll_core.runtime.array_types import Indices

_MAX_GROUPS = 40
Vocabulary = Counter[str]


def stem(column: str) -> str:
    """The name without its number, which the columns of a series share."""
    return re.sub(r"\d+", "#", column.casefold())


def codes_of(sample: Sample, names: list[str]) -> tuple[Indices, list[str]]:
    """The sample's cells as rows x columns of codes, with -1 for a gap, and the codes' values."""
    cells = Categorical.joined([sample.cells(name) for name in names]).map(str.casefold)
    codes = np.where(cells.where(), cells.codes, -1)
    return codes.reshape(len(names), -1).T, cells.values


def groups(sample: Sample) -> list[list[str]]:
    """The groups of two or more columns, each in the table's order, the largest first."""
    item = sample.item_roles["item"]
    names = [
        name
        for name in sample.free
        if name not in item and name != sample.named_annotator and _may_vote(sample, name)
    ]
    words = {name: _vocabulary(sample, name) for name in names}
    series = defaultdict(list)
    is_flat = len(sample) < 10 <= len(names) and not sample.table.numbered
    for name in names:  # rater_1 and rater_2 belong together, however few their votes
        is_short = len(sample) < 20 and not re.search(r"\d", name)
        shared = name.casefold().partition("_")[0] if is_short else stem(name)
        is_item = is_flat and sample.kind(name) is Kind.NUMBER  # as do a few people's many items
        series[shared if is_one_person(name) else (stem(name) if is_item else name,)].append(name)
    found = [(own, sum((words[name] for name in own), Vocabulary())) for own in series.values()]
    for _ in range(2):  # a group's vocabulary grows, and may then take in what it had passed over
        found = _merged(found)
    order = {name: at for at, name in enumerate(sample.free)}
    blank = [name for name in sample.of_kind(Kind.EMPTY) if name not in item]
    kept = (_fitting(sample, members, words) for members, _ in found)
    large = sorted((members for members in kept if len(members) > 1), key=len, reverse=True)
    for members in large:  # someone who gave no answer
        stems = set(map(stem, members))
        members += [name for name in blank if stem(name) in stems]
    return [sorted(members, key=order.__getitem__) for members in large]


def _may_vote(sample: Sample, name: str) -> bool:
    kind = sample.kind(name)
    if is_one_person(name):
        return kind not in (Kind.EMPTY, Kind.TIME) and (
            kind is not Kind.MEASURE or len(sample) < 20
        )
    if kind not in (Kind.WORD, Kind.NUMBER, Kind.NESTED) or unnamed(name) or item_hint(name) > 1:
        return False
    cells = sample.filled(name)
    many = kind is Kind.NUMBER and len(cells.values) > max(12, 0.7 * len(cells))
    return not (many or is_usual(name, "text") or is_usual(name, "image"))


def _vocabulary(sample: Sample, name: str) -> Vocabulary:
    cells, words = sample.filled(name), Vocabulary()
    if sample.kind(name) is Kind.NUMBER:
        return Vocabulary(cells.tally())
    sets = label_sets(cells, expect_sets=False)
    for labels, count in sets.tally().items():
        for label in labels:
            words[label.casefold()] += count
    return words


def _share_in(own: Vocabulary, other: Vocabulary) -> float:
    return sum(count for word, count in own.items() if other[word] > 0) / max(own.total(), 1)


def _merged(parts: list[tuple[list[str], Vocabulary]]) -> list[tuple[list[str], Vocabulary]]:
    found: list[tuple[list[str], Vocabulary]] = []
    for members, words in sorted(parts, key=lambda part: (-len(part[0]), -len(part[1]))):
        for others, known in found[:_MAX_GROUPS]:
            if _share_in(words, known) >= 0.5 or _share_in(known, words) >= 0.5:
                others += members
                known.update(words)
                break
        else:
            found.append((members, words))
    return found


def _fitting(sample: Sample, members: list[str], words: dict[str, Vocabulary]) -> list[str]:
    """Leave out the columns that mostly hold other values, or numbers on another scale."""
    pooled = Vocabulary()
    for name in members:
        pooled.update(words[name])

    def fits(name: str) -> bool:
        own = words[name]
        if is_one_person(name) or own.total() < 10:
            return True
        shared = sum(count for word, count in own.items() if pooled[word] > count)
        narrow = (
            sample.kind(name) is Kind.NUMBER and own.total() >= 30 and len(members) < len(sample)
        )
        return shared >= 0.6 * own.total() and not (narrow and _share_in(pooled, own) < 0.55)

    kept = set(filter(fits, members))
    if len(kept) < max(2, 0.75 * len(members)):
        return [name for name in members if name in kept]
    # Someone who gives one answer to everything still votes, as their name or place shows.
    stems, places = set(map(stem, kept)), [sample.free.index(name) for name in kept]
    inner = set(sample.free[min(places) : max(places)])
    return [n for n in members if n in kept or stem(n) in stems or n in inner]


def parts_of_grid(names: list[str]) -> Iterator[list[str]]:
    """If the names cross two things, as ann_spam to bob_rude do, the columns for each of them."""
    for side in crossed(names) or ():
        for part in side.values[:20]:
            yield [name for name, own in zip(names, side, strict=True) if own == part]
