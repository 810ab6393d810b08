"""One reviewer's way through the photos: which comes next, and how each face stands."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from cachetools import LRUCache

from pll_core.data.dataset import Dataset
from pll_core.inference.result import Result
from pll_core.project import boxes
from pll_core.project.face_decisions import caption_names, name_faces
from pll_core.project.people import folded, matching
from pll_core.project.photo_index import photo_index
from pll_core.project.shared_review import SharedReview
from pll_core.review.admission import Outcome, Seen
from pll_core.review.decisions import BY_PHOTO, SKIP, DecisionState, Verdict
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.cache import cached_per_owner

TO_REVIEW, NO_FACES, SPARE_NAMES, ALL = KINDS = (
    "To review", "Without faces", "More names than faces", "All",
)  # fmt: skip
_PHOTOS_KEPT, _STEPS_BACK = 4, 500
_ROW_GAP = 0.8  # in heights of a face


@dataclass(frozen=True)
class Guess:
    """The model's view of a face. `alike` is a name from elsewhere that it looks like."""

    label: str = ""
    chances: Mapping[str, float] = field(default_factory=dict)
    alike: str = ""


@dataclass(frozen=True)
class Face:
    item: str
    row: int
    guess: Guess
    gold: str
    verdict: Verdict | None
    is_open: bool

    @property
    def label(self) -> str:
        return (self.verdict.label if self.verdict else "") or self.gold or self.guess.label


@cached_per_owner
def _searchable(dataset: Dataset) -> list[str]:
    photos = dataset.photos or ()
    return [folded(" ".join([p.id, p.caption, *(m.name for m in p.mentions)])) for p in photos]


@cached_per_owner
def _wanted(dataset: Dataset, kind: str, query: str) -> Mask:
    sizes = photo_index(dataset).sizes
    wanted = {TO_REVIEW: sizes > 0, NO_FACES: sizes == 0}.get(kind, sizes >= 0)
    if kind == SPARE_NAMES:
        wanted = sizes < [len({m.name for m in photo.mentions}) for photo in dataset.photos or ()]
    return wanted & matching(_searchable(dataset), query) if query.strip() else wanted


@cached_per_owner
def _without_gold(dataset: Dataset) -> Mask:
    return dataset.label_indices(dataset.gold) < 0


class PhotoSession:
    """Serves the photos of one `kind` that match a `query`.

    The model's names for a photo stay as they were first shown, while the model learns, so that
    none changes under the key that confirms it.
    """

    def __init__(
        self, review: SharedReview, run: int, reviewer: str, kind: str = TO_REVIEW, query: str = ""
    ) -> None:
        self.review, self.run, self.reviewer = review, run, reviewer
        self.kind, self.query = kind, query
        self._guesses: LRUCache[str, dict[str, Guess]] = LRUCache(_PHOTOS_KEPT)
        self._stored: Result | None = None
        self.seen = review.log.seen()
        self.refresh()
        with review.log.lock:
            actions = review.log.state.recent(reviewer, _STEPS_BACK, BY_PHOTO)
        own = dict.fromkeys(self.photo_of(lines[0].item) for lines in actions)
        self._trail = [photo for photo in reversed(own) if photo]

    def refresh(self) -> None:
        """Catch up with the project. `seen` is its state from just before."""
        before, self.seen = self.seen, self.review.log.seen()
        if before.labels != self.seen.labels:
            self._guesses.clear()
        self.run = boxes.with_drawn_boxes(self.review, self.run)
        self.dataset = boxes.data_to_show(self.review.store, self.run).dataset
        self.index, self.history = photo_index(self.dataset), self.review.store.history()
        if (stored := self.review.store.result(self.run)) is not self._stored:
            self._stored, self.result = stored, self.review.result(self.run)
            doubt = 1 - np.nan_to_num(self.result.confidence)
            totals = photo_index(self.review.store.data(self.run).dataset).total(doubt)
            self._by_doubt = np.argsort(-totals, kind="stable")
        self._wanted = _wanted(self.dataset, self.kind, self.query)
        with self.review.log.lock:
            self._open = self._open_faces(state := self.review.log.state)
            self._requested = self._photos_with(state.requested)
            self._skipped = self._photos_with(state.skipped[self.reviewer])
        self._open_photos = self.index.total(self._open) > 0

    def _rows(self, items: Mapping[str, object]) -> Indices:
        positions = self.dataset.positions
        return np.array([positions[item] for item in items if item in positions], np.intp)

    def _open_faces(self, state: DecisionState) -> Mask:
        open_ = np.ones(len(self.dataset.items), dtype=bool)
        open_[self._rows(state.verdicts)] = False
        open_[self._rows(state.requested)] = True
        return open_ & _without_gold(self.dataset)

    def _photos_with(self, items: Mapping[str, object]) -> dict[int, None]:
        """The photos on which some of these faces are open, in that order."""
        rows = self._rows(items)
        numbers = self.index.of_item[rows[self._open[rows]]]
        return dict.fromkeys(numbers[numbers >= 0].tolist())

    def photo_of(self, item: str) -> str | None:
        row = self.dataset.positions.get(item)
        number = -1 if row is None else self.index.of_item[row]
        return None if number < 0 else self.index.ids[number]

    @property
    def total(self) -> int:
        return int(self._wanted.sum())

    @property
    def left(self) -> int:
        """How many of the photos have a face without a decision."""
        return int((self._wanted & self._open_photos).sum())

    def listed(self) -> Indices:
        """The numbers of the photos, in the dataset's order."""
        return np.flatnonzero(self._wanted)

    def _queue(self) -> Iterator[int]:
        """Those sent to review, those with the most expected errors, and then the skipped."""
        waiting = self._wanted & self._open_photos
        ordered = map(int, self._by_doubt[waiting[self._by_doubt]])
        unskipped = chain(self._requested, (n for n in ordered if n not in self._requested))
        numbers = chain((n for n in unskipped if n not in self._skipped), self._skipped)
        return (number for number in numbers if waiting[number])

    def after(self, photo: str | None) -> str | None:
        """The photo that follows this one. In the queue, both are held for this reviewer."""
        ids, here = self.index.ids, self.index.numbers.get(photo or "", -1)
        if self.kind != TO_REVIEW:
            listed = self.listed()
            turn = np.roll(listed, -np.searchsorted(listed, here, "right"))
            return next((ids[number] for number in turn if number != here), None)
        numbers = chain([here] * (here >= 0), (n for n in self._queue() if n != here))
        held = self.review.claim(self.reviewer, (ids[n] for n in numbers), 2, BY_PHOTO)
        return next((id_ for id_ in held if id_ != photo), None)

    def visit(self, photo: str) -> None:
        if self._trail[-1:] != [photo]:
            self._trail = [*self._trail[-_STEPS_BACK:], photo]

    def before(self, photo: str | None) -> str | None:
        """The photo that was shown before this one, or else this one."""
        if self._trail[-1:] == [photo] and len(self._trail) > 1:
            self._trail.pop()
        return self._trail[-1] if self._trail else photo

    def faces(self, photo: str) -> list[Face]:
        dataset, kept, faces = self.dataset, self._guesses.setdefault(photo, {}), []
        with self.review.log.lock:
            verdicts = self.review.log.state.verdicts
            rows = {row: verdicts.get(dataset.items[row]) for row in self._rows_of(photo)}
        for row, verdict in rows.items():
            item, gold = dataset.items[row], dataset.gold[row] if dataset.gold else ""
            guess = kept.get(item, Guess())
            if item not in kept and not gold and not (verdict and verdict.label):
                guess = self._guess(item, kept)
            faces.append(Face(item, row, guess, gold, verdict, bool(self._open[row])))
        return faces

    def _rows_of(self, photo: str) -> list[int]:
        """The photo's faces as one reads a page: row by row from the top, each from the left."""
        rows = np.array(self.index.rows(self.index.numbers[photo]), np.intp)
        if not len(rows) or self.dataset.boxes is None:
            return []
        _, top, _, height = self.dataset.boxes[rows].T
        levels = np.sort(middles := top + height / 2)
        gaps = levels[1:][np.diff(levels) > _ROW_GAP * np.median(height)]
        return rows[np.argsort(np.searchsorted(gaps, middles, "right"), kind="stable")].tolist()

    def _guess(self, item: str, kept: dict[str, Guess]) -> Guess:
        """A run that still holds a decision which was taken back has no guess worth keeping."""
        assert self._stored is not None
        if (row := self.review.store.data(self.run).dataset.positions.get(item)) is None:
            return kept.setdefault(item, Guess())
        if self.result.dataset.fixed[row] >= 0:
            self.result = self.review.result(self.run)
        result, labels = self.result, self.result.dataset.labels
        chances, best, alike = (
            result.distributions[row],
            result.fit.labels[row],
            result.suggested[row],
        )
        if best < 0:
            return kept.setdefault(item, Guess())
        known = dict.fromkeys(caption_names(result.dataset, row), 0.0)
        known |= {
            labels[column]: float(chances[column]) for column in np.flatnonzero(chances > 1e-3)
        }
        known[labels[best]] = float(result.confidence[row])
        guess = Guess(labels[best], known, labels[alike] if alike >= 0 else "")
        return guess if self._stored.dataset.fixed[row] >= 0 else kept.setdefault(item, guess)

    def decide(self, labels: Mapping[str, str], token: str, seen: Seen) -> Outcome:
        dataset = boxes.data_to_show(self.review.store, self.run).dataset
        outcome = name_faces(self.review, dataset, self.reviewer, BY_PHOTO, labels, token, seen)
        self.review.learn_soon(self.run)
        return outcome

    def skip(self, photo: str, token: str) -> Outcome:
        rows = self._rows_of(photo) if photo in self.index.numbers else []
        lines = [(SKIP, self.dataset.items[row], "") for row in rows if self._open[row]]
        return self.review.log.record(self.reviewer, BY_PHOTO, lines, token)
