"""One reviewer's progress through the queue or an audit: the current item, and their actions."""

import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from pll_core.inference.result import Result
from pll_core.project.bulk_decisions import as_label
from pll_core.project.selector import Selector
from pll_core.project.shared_review import SharedReview
from pll_core.review.admission import Outcome, Seen
from pll_core.review.audit import Audit
from pll_core.review.decisions import CHECK, LABEL, QUEUE, SKIP, UNSURE, DecisionState
from pll_core.review.queue import expected_gain, review_order
from pll_core.runtime.array_types import Mask

_PLAN_LENGTH = 200


@dataclass(frozen=True)
class ReviewFilter:
    """Which items to review. With `second_opinion`, those that only others have decided."""

    label: str | None = None
    below: float = 1.0
    annotator: str | None = None
    flag: str | None = None
    second_opinion: bool = False
    selected: Selector = field(default_factory=Selector)

    def __str__(self) -> str:
        conditions = [
            f'labelled "{self.label}"' * (self.label is not None),
            f"less than {self.below:.0%} sure" * (self.below < 1),
            f'answered by "{self.annotator}"' * (self.annotator is not None),
            f'flagged "{self.flag}"' * (self.flag is not None),
            "decided already" * self.second_opinion,
        ]
        return f"items that are {' and '.join(filter(None, conditions))}"

    def rows(self, result: Result) -> Mask:
        dataset = result.dataset
        wanted = dataset.label_indices(dataset.gold) < 0
        if self.below < 1:
            wanted &= ~(result.confidence >= self.below)
        if self.label is not None:
            wanted &= np.array(result.outcomes, dtype=object) == self.label
        if self.flag is not None:
            wanted &= (result.flags | {"against the vote": result.overruled}).get(self.flag, False)
        if self.annotator is not None and (answers := dataset.answers) is not None:
            theirs = answers.item[answers.annotator == dataset.annotators.index(self.annotator)]
            wanted &= np.isin(np.arange(len(wanted)), theirs)
        return wanted


class ReviewSession:
    """Serves items to one reviewer. `items` is fixed at the start, so the total never moves.

    `seen` is the state of the project when the present `item` was served.
    """

    def __init__(
        self,
        review: SharedReview,
        run: int,
        reviewer: str,
        review_filter: ReviewFilter,
        audit: Audit | None = None,
    ) -> None:
        self.review, self.run, self.reviewer = review, run, reviewer
        self.filter, self.audit = review_filter, audit
        self.mode = audit.mode if audit else QUEUE
        self.id = uuid.uuid4().hex
        self.item: str | None = None
        self._steps_back, self._on_request, self.revisiting = 0, False, False
        self._plan: deque[str] = deque()
        self.result = self._basis = review.store.result(run)
        self._neighbours, self._last_change = review.neighbours(run), review.store.history().last
        dataset = self.result.dataset
        among = review_filter.selected.mask(review.store.data(run), review.result(run))
        with review.log.lock:
            if audit:
                self.items = [d.item for d in audit.sample if d.item in dataset.positions]
            elif review_filter.second_opinion:
                rows = np.flatnonzero(review_filter.rows(review.result(run)) & among)
                decided = review.log.state.verdicts
                self.items = [dataset.items[row] for row in rows if dataset.items[row] in decided]
            else:
                rows = np.flatnonzero(review_filter.rows(self.result) & among)
                self.items = [dataset.items[row] for row in rows]
        self._item_set = set(self.items)
        self.advance()

    @property
    def data_changed(self) -> bool:
        """Whether data was added, or labels were edited, since the session began."""
        return self.review.store.history().last != self._last_change

    def _is_done(self, item: str, decisions: DecisionState) -> bool:
        if self.audit:
            return decisions.answer(item, self.mode) is not None
        if item in decisions.requested:
            return False
        verdict = decisions.verdicts.get(item)
        return verdict is not None and (
            not self.filter.second_opinion
            or self.reviewer in verdict.opinions
            or bool(verdict.settled_by)
        )

    @property
    def done(self) -> int:
        with self.review.log.lock:
            decisions = self.review.log.state
            decided = decisions.verdicts.keys() & self._item_set
            return sum(self._is_done(item, decisions) for item in decided)

    def _ordered(self, decisions: DecisionState) -> Iterator[str]:
        """The open items, best first; an audit keeps its random order."""
        if self.audit:
            return iter(self.items)
        dataset = self.result.dataset
        wanted = np.zeros(len(dataset.items), dtype=bool)
        skipped = decisions.skipped[self.reviewer]
        open_ = (i for i in self.items if i not in skipped and not self._is_done(i, decisions))
        wanted[[dataset.positions[item] for item in open_]] = True
        recent = [batch[0].item for batch in decisions.recent(self.reviewer, 10)][::-1]
        rows = [dataset.positions[item] for item in recent if item in dataset.positions]
        gain = expected_gain(self.result, self._neighbours)
        return (dataset.items[row] for row in review_order(gain, self._neighbours, wanted, rows))

    def _requested(self, decisions: DecisionState) -> Iterator[str]:
        skipped = decisions.skipped[self.reviewer]
        requested = () if self.audit else decisions.requested
        return (item for item in requested if item in self._item_set and item not in skipped)

    def _next_items(self, decisions: DecisionState) -> Iterator[str]:
        """Yield items in the order to offer them: those sent to review, the plan, the skipped.

        The plan is the start of the review order. It is renewed when no item in it can be had.
        """
        skipped = decisions.skipped[self.reviewer]
        yield from self._requested(decisions)
        while self._plan and (self._is_done(self._plan[0], decisions) or self._plan[0] in skipped):
            self._plan.popleft()
        yield from (item for item in self._plan if item not in skipped)
        order = self._ordered(decisions)
        self._plan = deque(islice(order, _PLAN_LENGTH))
        yield from chain(self._plan, order, (item for item in skipped if item in self._item_set))

    def _claim(self, items: Iterable[str]) -> list[str]:
        """An audit needs its own answer to an item, whoever is looking at that in the queue."""
        return self.review.claim(self.reviewer, items, pool=self.mode if self.audit else "")

    def advance(self) -> None:
        """Take the best item that is open and that nobody else is looking at."""
        stored = self.review.store.result(self.run)
        if stored is not self._basis or not (self._plan or self._on_request):
            self._basis, self.result = stored, self.review.result(self.run)
            self._plan.clear()
        with self.review.log.lock:
            self.seen, decisions = self.review.log.seen(), self.review.log.state
            open_ = (i for i in self._next_items(decisions) if not self._is_done(i, decisions))
            self.item = next(iter(self._claim(open_)), None)
            self._steps_back, self.revisiting = 0, False
            # Items sent to review need no plan, so an empty plan is not renewed for them.
            self._on_request = self.item in decisions.requested

    def _revisit(self, item: str) -> None:
        """Show this item out of turn, as it stands now."""
        self.seen, self.item, self.revisiting = self.review.log.seen(), item, True

    def refresh(self) -> None:
        """Stay on the present item, unless it was decided, taken or overtaken meanwhile."""
        with self.review.log.lock:
            item, decisions = self.item, self.review.log.state
            held = (
                item is not None
                and not self._is_done(item, decisions)
                and (item in decisions.requested or next(self._requested(decisions), None) is None)
                and self._claim([item])
            )
            if held:
                self.seen = self.review.log.seen()
        if not held and not self.revisiting:
            self.advance()

    def decide(self, item: str, label: str, batch: str = "", seen: Seen | None = None) -> Outcome:
        """Give the item a label, or with "" say that you cannot tell.

        If it has changed since `seen`, nothing is saved, and it is shown again as it now stands.
        """
        label = as_label(label, self.result.dataset.labels)
        action = CHECK if self.audit else LABEL if label else UNSURE
        outcome = self._record((action, item, label), batch, seen or self.seen)
        if outcome.refused and not self.audit:
            self._revisit(item)
        return outcome

    def skip(self, item: str, batch: str = "") -> Outcome:
        """Move the item to the end, except in an audit, which skipping hard items would bias."""
        return Outcome(()) if self.audit else self._record((SKIP, item, ""), batch, self.seen)

    def _record(self, line: tuple[str, str, str], batch: str, seen: Seen) -> Outcome:
        outcome = self.review.record(self.run, self.reviewer, self.mode, [line], batch, seen)
        self.advance()
        return outcome

    def back(self) -> None:
        """Show the item before, without changing anything."""
        with self.review.log.lock:
            actions = self.review.log.state.recent(self.reviewer, 500, self.mode)
        own = dict.fromkeys(batch[0].item for batch in actions)
        earlier = [item for item in own if item in self.result.dataset.positions]
        if self._steps_back < len(earlier):
            self._revisit(earlier[self._steps_back])
            self._steps_back += 1

    @property
    def last_action(self) -> str:
        """The batch that an undo here would take back, or "". Other views have their own."""
        last = self.review.last_action(self.reviewer, self.mode)
        return last[0].batch if last else ""

    def undo(self, target: str, batch: str = "") -> Outcome:
        """Take back the action `target`, and show its item again."""
        outcome = self.review.undo(self.run, self.reviewer, target, batch)
        self._plan.clear()
        self.advance()
        if outcome.saved and (item := outcome.saved[0].item) in self._item_set:
            self.item = item
            self._claim([item])
        return outcome

    def similar_settled(self, row: int, count: int) -> list[tuple[int, str]]:
        """The row and label of the nearest items that have a fixed label."""
        dataset, found = self.result.dataset, []
        with self.review.log.lock:
            verdicts = self.review.log.state.verdicts
            for other in self._neighbours.rows[row, self._neighbours.likeness[row] > 0].tolist():
                verdict = verdicts.get(dataset.items[other])
                gold = dataset.gold[other] if dataset.gold else ""
                if label := verdict.label if verdict else gold:
                    found.append((other, label))
        return found[:count]
