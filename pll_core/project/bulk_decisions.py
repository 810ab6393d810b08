"""Deciding many items by one action, which one undo takes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pll_core.inference.result import Result
from pll_core.project.shared_review import SharedReview
from pll_core.readers.tables.cells import cell_text, clean
from pll_core.review.admission import Outcome, Seen
from pll_core.review.decisions import LABEL, MAP, OVERRULE, PYTHON, REQUEST, SETTLING, UNSURE
from pll_core.runtime.array_types import Indices
from pll_core.runtime.errors import InputError, quoted

_MAX_LABEL_LENGTH = 200


def as_label(typed: str, known: Sequence[str]) -> str:
    """A label that someone typed, spelled as it is known."""
    label = clean(typed)
    if len(label) > _MAX_LABEL_LENGTH:
        raise InputError(f"A label may have at most {_MAX_LABEL_LENGTH} characters.")
    return next((name for name in known if name.casefold() == label.casefold()), label)


def decide_items(
    review: SharedReview, labels: Mapping[Any, Any], reviewer: str, *, settle: bool
) -> str:
    """Record a label for each item, or None for "cannot tell". Returns a warning about disputes."""
    if not isinstance(reviewer, str) or not (reviewer := reviewer.strip()):
        raise InputError("Decisions need the reviewer's name.")
    dataset, lines = review.store.data().dataset, []
    known = {label.casefold(): label for label in dataset.labels}
    for item, given in labels.items():
        if not pd.api.types.is_scalar(given):
            raise InputError(f"Item {item!r} needs one label, not a {type(given).__name__}.")
        label = "" if pd.isna(given) else as_label(name_of(given), ())
        label = known.get(label.casefold(), label)
        lines.append((LABEL if label else UNSURE, name_of(item), label))
    if unknown := [item for _, item, _ in lines if item not in dataset.positions]:
        raise InputError(
            f"There is no item {quoted(unknown)}, so nothing was decided. The project's ids are "
            f"like {quoted(dataset.items[:3])}."
        )
    warning = review.log.record(reviewer, SETTLING if settle else PYTHON, lines).warning
    return warning and f"{warning} To settle it, decide it again with settle=True."


def name_of(value: Any) -> str:
    """An id or label from Python as the readers would spell it."""
    return clean(cell_text(value.item() if isinstance(value, np.generic) else value))


@dataclass(frozen=True)
class Batch:
    """Some rows of the `shown` result. Its labels count, whatever the model has learned since.

    `seen` is the state from just before `shown` was read.
    """

    review: SharedReview
    run: int
    seen: Seen
    shown: Result
    rows: Indices

    @property
    def changeable(self) -> Indices:
        """All but the items whose label came with the data."""
        return self.rows[~self.shown.flags["gold"][self.rows]]

    @property
    def decided(self) -> Indices:
        """The items to which reviewers have given a label, or several."""
        flags = self.shown.flags
        return self.rows[(flags["reviewed"] | flags.get("disputed", False))[self.rows]]

    @property
    def undecided(self) -> Indices:
        return self.changeable[~np.isin(self.changeable, self.decided)]

    @property
    def acceptable(self) -> Indices:
        """The undecided items that have a label from the model."""
        return self.undecided[self.shown.fit.labels[self.undecided] >= 0]

    def accept(self, reviewer: str, token: str = "") -> Outcome:
        items, labels = self.shown.dataset.items, self.shown.outcomes
        lines = [(LABEL, items[row], labels[row]) for row in self.acceptable]
        return self._record(reviewer, lines, token)

    def relabel(
        self, reviewer: str, typed: str, token: str = "", *, overrule: bool = False
    ) -> Outcome:
        """Give the undecided items this label. With `overrule`, settle the decided ones on it."""
        items = self.shown.dataset.items
        if not (label := as_label(typed, self.shown.dataset.labels)):
            raise InputError("Choose a label, or type a new one.")
        lines = [(LABEL, items[row], label) for row in self.undecided]
        lines += [(OVERRULE, items[row], label) for row in self.decided if overrule]
        return self._record(reviewer, lines, token)

    def send_to_review(self, reviewer: str, token: str = "") -> Outcome:
        """They come first in everyone's queue, least sure first, until someone answers."""
        rows, items = self.changeable, self.shown.dataset.items
        rows = rows[np.argsort(np.nan_to_num(self.shown.confidence[rows]), kind="stable")]
        return self._record(reviewer, [(REQUEST, items[row], "") for row in rows], token)

    def _record(self, reviewer: str, lines: list[tuple[str, str, str]], token: str) -> Outcome:
        return self.review.record(self.run, reviewer, MAP, lines, token, self.seen)
