"""One reviewer's page of items that have the same label, to be accepted together."""

from collections.abc import Collection, Sequence

import numpy as np

from pll_core.inference.result import Result
from pll_core.project.shared_review import SharedReview
from pll_core.review.admission import Outcome, Seen
from pll_core.review.decisions import GRID, LABEL, REQUEST
from pll_core.runtime.array_types import Mask
from pll_core.runtime.cache import cached_per_owner

PAGE = 24


@cached_per_owner
def _labelled_by_the_model(result: Result, label: str) -> list[str]:
    """The items with this label, least sure first."""
    wanted = (np.array(result.outcomes, dtype=object) == label) & (result.dataset.fixed < 0)
    rows = np.flatnonzero(wanted)
    order = np.argsort(result.confidence[rows], kind="stable")
    return [result.dataset.items[row] for row in rows[order]]


def next_label(
    review: SharedReview, run: int, after: str | None = None, among: Mask | None = None
) -> str | None:
    """The first label with items left for a grid, going round from the one `after`."""
    result = review.result(run)
    labels, left = result.dataset.labels, result.dataset.fixed < 0
    left &= True if among is None else among
    with review.log.lock:
        state, positions = review.log.state, result.dataset.positions
        left[[positions[i] for i in (*state.verdicts, *state.requested) if i in positions]] = False
    start = labels.index(after) if after in labels else -1
    found = np.setdiff1d(result.fit.labels[left], [-1, start])
    return labels[found[np.argmax(found > start)]] if len(found) else None


class ReviewGrid:
    """`items` is the page. It stays put while the model learns, but loses what gets decided.

    `among` marks the only items that it may show.
    """

    def __init__(
        self,
        review: SharedReview,
        run: int,
        reviewer: str,
        label: str,
        kept: Sequence[str] = (),
        among: Mask | None = None,
    ) -> None:
        self.review, self.run, self.reviewer, self.label = review, run, reviewer, label
        self.among = among
        self.items: list[str] = []
        self.refresh(kept)

    def refresh(self, kept: Sequence[str] = ()) -> None:
        """Bring the page up to date. An empty one is filled, and includes the items `kept`."""
        self.seen, self.result = self.review.log.seen(), self.review.result(self.run)
        with self.review.log.lock:
            state = self.review.log.state

            def is_open(item: str) -> bool:
                wanted = self.among is None or self.among[self.result.dataset.positions[item]]
                return wanted and item not in state.verdicts and item not in state.requested

            waiting = list(filter(is_open, _labelled_by_the_model(self.result, self.label)))
            self.items = self.review.claim(self.reviewer, filter(is_open, self.items), PAGE)
            if not self.items:
                wanted = dict.fromkeys(
                    [*(item for item in waiting[PAGE:] if item in kept), *waiting]
                )
                self.items = self.review.claim(self.reviewer, wanted, PAGE)
        self.to_go = len({*waiting, *self.items})

    def accept(
        self, shown: Sequence[str], wrong: Collection[str], label: str, seen: Seen, batch: str = ""
    ) -> Outcome:
        """Give the `shown` items the label, but send the `wrong` ones among them to review."""
        lines = [(REQUEST, item, "") if item in wrong else (LABEL, item, label) for item in shown]
        outcome = self.review.record(self.run, self.reviewer, GRID, lines, batch, seen)
        self.items = []
        self.refresh()
        return outcome

    def undo(self, target: str, batch: str = "") -> Outcome:
        """Take back a batch, and show its items again if they were accepted under this label."""
        outcome = self.review.undo(self.run, self.reviewer, target, batch)
        if all(line.label in ("", self.label) for line in outcome.saved):
            known = self.result.dataset.positions
            self.items = [line.item for line in outcome.saved if line.item in known] or self.items
        self.refresh()
        return outcome
