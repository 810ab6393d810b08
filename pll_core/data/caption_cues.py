"""What a caption says about where a person is, and how well each box of the photo fits that.

A cue is stored as the words that `Cue.__str__` gives, such as "back row, 2 of 3 from left".
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.runtime.array_types import Vector

ABSENT, IN_PASSING, PICTURED = "not pictured", "in passing", "pictured"
LEFT, RIGHT, CENTRE = "left", "right", "centre"
BACK, FRONT = 1, 99  # rows are numbered from the back, which is the top of the photo

_ODDS = {"": 1.0, ABSENT: 0.002, IN_PASSING: 0.1, PICTURED: 3.0}  # of being in the photo at all
_MISTAKEN = 0.03  # the share of positions that captions give wrongly
_COUNTED = 0.85  # the chance that a caption counts a face of full size
_UNDETECTED = 0.03  # the weight of a person whom the caption places, and who has no box
_BACKGROUND = 0.45  # at this share of the largest face's size, a face is half as likely named
_POSITION = re.compile(
    r"(?:(?P<row>back|front|\d+)(?:st|nd|rd|th)? row(?: from the back)?(?:, |$))?"
    r"(?:(?P<rank>\d+)(?: of (?P<of>\d+))? from )?(?P<side>left|right|centre)?"
)


class Cue(NamedTuple):
    """A position: the `rank`-th from a `side`, in a list `of` so many. 0 and "" are unknown."""

    side: str = ""
    rank: int = 0
    of: int = 0
    row: int = 0

    def __str__(self) -> str:
        ending = {2: "nd", 3: "rd"}.get(self.row, "th")
        rows = {0: "", BACK: "back row", FRONT: "front row"}
        row = rows.get(self.row, f"{self.row}{ending} row from the back")
        rank = f"{self.rank}{f' of {self.of}' * bool(self.of)} from " * bool(self.rank)
        return ", ".join(filter(None, (row, rank + self.side)))


@lru_cache(maxsize=4096)
def position_of(cue: str) -> Cue | None:
    """The position that a stored cue gives, if it gives one."""
    if not cue or not (found := _POSITION.fullmatch(cue)):
        return None
    row = {"back": BACK, "front": FRONT}.get(found["row"]) or int(found["row"] or 0)
    return Cue(found["side"] or "", int(found["rank"] or 0), int(found["of"] or 0), row)


def strongest(cues: Sequence[str]) -> str:
    """The cue that counts for a person whom one caption names several times."""
    order = {ABSENT: 1, PICTURED: 2, "": 3, IN_PASSING: 4}
    return min(cues, key=lambda cue: order.get(cue, 0))


def cue_factors(dataset: Dataset) -> Vector:
    """A log-factor for each stored entry of `dataset.candidate_matrix`; 0 where nothing is known.

    It multiplies the odds that the box is that name, against being nobody in the caption.
    """
    matrix = dataset.candidate_matrix
    factors = np.ones(matrix.nnz)
    if not dataset.photos or dataset.parents is None or dataset.boxes is None:
        return np.log(factors)
    rows_of: dict[str, list[int]] = {}
    for row in np.flatnonzero(np.isfinite(dataset.boxes).all(axis=1)).tolist():
        rows_of.setdefault(dataset.parents[row], []).append(row)
    boxes, starts, columns = dataset.boxes.tolist(), matrix.indptr.tolist(), matrix.indices.tolist()
    names = [label.casefold() for label in dataset.labels]
    for photo in dataset.photos:
        if not photo.mentions or not (rows := rows_of.get(photo.id)):
            continue
        rows.sort(key=lambda row: (boxes[row][0] + boxes[row][2] / 2, boxes[row]))
        said: dict[str, list[str]] = {}
        for mention in photo.mentions:
            said.setdefault(mention.name.casefold(), []).append(mention.cue)
        cues = {name: strongest(each) for name, each in said.items()}
        scene = _Scene([boxes[row] for row in rows], list(cues.values()))
        fits = {name: scene.fit(cue) for name, cue in cues.items()}
        for place, row in enumerate(rows):
            for entry in range(starts[row], starts[row + 1]):
                factors[entry] = fits.get(names[columns[entry]], scene.prominence)[place]
    return np.log(factors)


class _Scene:
    """The boxes of one photo from left to right, with all the cues of its caption."""

    def __init__(self, boxes: Sequence[Sequence[float]], cues: Sequence[str]) -> None:
        self.x = [x + w / 2 for x, _, w, _ in boxes]
        self.y = [y + h / 2 for _, y, _, h in boxes]
        self.height = max(max(h for *_, h in boxes), 1e-9)
        sizes = [math.sqrt(max(w * h, 1e-18)) for *_, w, h in boxes]
        largest, full = max(sizes), _logistic(12 * (1 - _BACKGROUND))
        self.prominence = [
            max(_logistic(12 * (size / largest - _BACKGROUND)) / full, 0.02) for size in sizes
        ]
        listed = {(p.row, p.of) for p in map(position_of, cues) if p and p.row and p.of}
        self.row_sizes = Counter(dict(sorted(listed)))
        self._rows: dict[int, list[float]] = {}
        self._lists: dict[tuple[int, int], list[list[float]]] = {}

    def fit(self, cue: str) -> list[float]:
        """Each box's factor for a name with this cue."""
        if (position := position_of(cue)) is None:
            return [_ODDS.get(cue, 1.0) * share for share in self.prominence]
        chances, total = self._chances(position), sum(self.prominence)
        return [
            _ODDS[PICTURED] * (_MISTAKEN * share + (1 - _MISTAKEN) * total * chance)
            for share, chance in zip(self.prominence, chances, strict=True)
        ]

    def _chances(self, cue: Cue) -> list[float]:
        """The chance that each box is the one at this position."""
        counted = self._in_row(cue.row)
        if cue.rank and cue.of >= cue.rank:
            if (key := (cue.row, cue.of)) not in self._lists:
                self._lists[key] = _alignment(counted, cue.of)
            return self._lists[key][cue.rank - 1 if cue.side == LEFT else cue.of - cue.rank]
        weights = counted
        if cue.side == CENTRE:
            weights = _in_the_middle(counted, self.x)
        elif cue.side == LEFT:
            weights = _at_rank(counted, self.x, cue.rank or 1)
        elif cue.side == RIGHT:
            mirrored = [1 - x for x in self.x[::-1]]
            weights = _at_rank(counted[::-1], mirrored, cue.rank or 1)[::-1]
        total = sum(weights) + _UNDETECTED
        return [weight / total for weight in weights]

    def _in_row(self, row: int) -> list[float]:
        """The chance that each box is counted, and stands in this row."""
        counted = [_COUNTED * share for share in self.prominence]
        if not row:
            return counted
        if not self._rows and len(self.row_sizes) > 1:
            downward = sorted(range(len(counted)), key=self.y.__getitem__)
            ranks = iter(_alignment([counted[box] for box in downward], self.row_sizes.total()))
            for number, size in self.row_sizes.items():
                own = [next(ranks) for _ in range(size)]
                shares = dict(zip(downward, map(sum, zip(*own, strict=True)), strict=True))
                self._rows[number] = [0.02 + 0.95 * shares[box] for box in range(len(counted))]
        if row in self._rows:
            return self._rows[row]
        if row not in (BACK, FRONT):
            return counted
        heights = [y for y, share in zip(self.y, self.prominence, strict=True) if share > 0.1]
        middle, slope = (min(heights) + max(heights)) / 2, (4 if row == FRONT else -4) / self.height
        return [c * _logistic(slope * (y - middle)) for c, y in zip(counted, self.y, strict=True)]


def _logistic(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


def _paths(counted: Sequence[float], names: int) -> list[list[float]]:
    """At [i][k], the weight of all ways in which the first i boxes use up the first k names."""
    table = [[_UNDETECTED**k for k in range(names + 1)]]
    for chance in counted:
        above, row = table[-1], [table[-1][0] * (1 - chance)]
        for k in range(1, names + 1):
            row.append(above[k] * (1 - chance) + above[k - 1] * chance + row[-1] * _UNDETECTED)
        table.append(row)
    return table


def _alignment(counted: Sequence[float], names: int) -> list[list[float]]:
    """At [k][i], the chance that the k-th name of a list in the boxes' order is box i.

    The list may pass over boxes, and may name people who have none.
    """
    before, after = _paths(counted, names), _paths(counted[::-1], names)[::-1]
    total = before[-1][-1] or math.inf
    return [
        [before[i][k] * c * after[i + 1][names - k - 1] / total for i, c in enumerate(counted)]
        for k in range(names)
    ]


def _counts_before(counted: Sequence[float], most: int) -> list[list[float]]:
    """At [i][k], the chance that exactly k of the boxes before box i are counted."""
    table = [[1.0] + [0.0] * most]
    for chance in counted[:-1]:
        pairs = zip(table[-1], [0.0, *table[-1]], strict=False)
        table.append([same * (1 - chance) + fewer * chance for same, fewer in pairs])
    return table


def _at_rank(counted: Sequence[float], x: Sequence[float], rank: int) -> list[float]:
    """Weights for being the `rank`-th from the left, which implies someone further right."""
    before = _counts_before(counted, min(rank - 1, len(counted)))
    after = _counts_before(counted[::-1], 0)[::-1]
    return [
        chance * before[i][-1] * (1 - after[i][0] * _logistic(10 * (x[i] - 0.4)))
        for i, chance in enumerate(counted)
    ]


def _in_the_middle(counted: Sequence[float], x: Sequence[float]) -> list[float]:
    """Weights for having about as many on either side, or else for the middle of the frame."""
    most = len(counted)
    before, after = _counts_before(counted, most), _counts_before(counted[::-1], most)[::-1]
    weights = []
    for chance, across, left, right in zip(counted, x, before, after, strict=True):
        even = sum(
            left[k] * (right[k] + (right[k + 1] + right[k - 1] * (k > 1)) / 2)
            for k in range(1, most)
        )
        weights.append(chance * (even + 0.2 * math.exp(-(((across - 0.5) / 0.15) ** 2))))
    return weights
