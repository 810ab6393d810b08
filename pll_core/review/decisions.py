"""Reviewers' decisions, and the verdict on each item that follows from them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

# A CHECK is an answer in an audit, where an empty label means "cannot tell".
LABEL, UNSURE, OVERRULE, CHECK = "label", "unsure", "overrule", "check"
SKIP, REQUEST, UNDO, CANCEL = "skip", "request", "undo", "cancel"
ANSWERS = (LABEL, UNSURE, OVERRULE, CHECK)
QUEUE, GRID, MAP, PYTHON, SETTLING = "queue", "grid", "map", "python", "settling"
BY_PHOTO, BY_PERSON = "photo", "person"


class Decision(NamedTuple):
    """One line of the log. The lines of one action share a `batch`, which an undo names as `label`.

    `mode` is where it was made: queue, grid, photo, person, map, python, settling or "audit N".
    """

    batch: str
    time: str
    reviewer: str
    mode: str
    action: str
    item: str = ""
    label: str = ""

    @property
    def settles(self) -> bool:
        return self.action == OVERRULE or self.mode == SETTLING


@dataclass(frozen=True)
class Verdict:
    """Where one item stands: each reviewer's latest label, with "" for "cannot tell".

    `settled_by` names whoever had the last word, by settling a dispute or overruling the others.
    """

    opinions: dict[str, str]
    settled_by: str = ""

    @property
    def labels(self) -> set[str]:
        return {label.casefold() for label in self.opinions.values() if label}

    @property
    def disputed(self) -> bool:
        return len(self.labels) > 1

    @property
    def label(self) -> str:
        """The agreed label, if there is one."""
        return max(self.opinions.values()) if len(self.labels) == 1 else ""


def verdict_of(decisions: Iterable[Decision]) -> Verdict | None:
    """What the standing decisions on one item add up to.

    Each reviewer's latest answer counts, and settling replaces all earlier ones. An audit's answer
    is given blind, so it replaces nothing, and is no opinion on an item that was settled.
    """
    opinions: dict[str, str] = {}
    blind: dict[tuple[str, str], str] = {}  # by reviewer and audit
    settled_by = ""
    for decision in decisions:
        who = decision.reviewer
        if decision.settles:
            opinions, blind, settled_by = {}, {}, who
        if decision.action == CHECK:
            if not settled_by:
                blind[who, decision.mode] = decision.label
        elif decision.action in ANSWERS:
            opinions[who] = decision.label
            blind = {key: label for key, label in blind.items() if key[0] != who}
        elif decision.action == REQUEST:
            settled_by = ""
    for (who, audit), label in blind.items():
        if not opinions.get(who):
            opinions[who] = label
        elif label and label.casefold() != opinions[who].casefold():
            opinions[f"{who} ({audit})"] = label
    if not opinions:
        return None
    return Verdict(opinions, settled_by * bool(Verdict(opinions).label))


class DecisionState:
    """The verdicts, skips and requests that follow from the log, which is added in order.

    `requested` holds the items that were sent to review and have had no answer since, and
    `cancelled` the modes of the cancelled audits. `changed_at` gives, for each item, the log's
    `size` just after its answers last changed.
    """

    def __init__(self) -> None:
        self.size = 0
        self.verdicts: dict[str, Verdict] = {}
        self.skipped: dict[str, dict[str, None]] = defaultdict(dict)
        self.requested: dict[str, None] = {}
        self.cancelled: set[str] = set()
        self.changed_at: dict[str, int] = {}
        self._written: dict[str, list[Decision]] = {}
        self._standing: dict[str, list[Decision]] = {}
        self._by_item: dict[str, list[Decision]] = defaultdict(list)

    def add(self, decision: Decision) -> None:
        self.size += 1
        (batch := self._written.setdefault(decision.batch, [])).append(decision)
        if decision.action == CANCEL:
            self.cancelled.add(decision.mode)
        elif decision.action == UNDO:
            for undone in self._standing.pop(decision.label, ()):
                self._by_item[undone.item].remove(undone)
                self._update_item(undone)
        else:
            self._standing[decision.batch] = batch
            self._by_item[decision.item].append(decision)
            self._update_item(decision)

    def _update_item(self, changed: Decision) -> None:
        """Recompute the verdict, skips and request of this decision's item."""
        item, requested, skippers = changed.item, False, set[str]()
        for decision in self._by_item[item]:
            if decision.action == SKIP:
                skippers.add(decision.reviewer)
            elif decision.action == REQUEST:
                requested, skippers = True, set()
            else:
                requested = False
                skippers.discard(decision.reviewer)
        before = self.verdicts.pop(item, None)
        if verdict := verdict_of(self._by_item[item]):
            self.verdicts[item] = verdict
        if changed.action in ANSWERS or verdict != before:
            self.changed_at[item] = self.size
        if requested:
            self.requested.setdefault(item)
        else:
            self.requested.pop(item, None)
        self.skipped[changed.reviewer].pop(item, None)  # skipped again, it goes to the end
        for reviewer in {decision.reviewer for decision in self._by_item[item]}:
            if reviewer in skippers:
                self.skipped[reviewer].setdefault(item)
            else:
                self.skipped[reviewer].pop(item, None)

    def written(self, batch: str) -> list[Decision]:
        """The lines of this batch, even if it was undone."""
        return self._written.get(batch, [])

    def stands(self, batch: str) -> bool:
        return batch in self._standing

    def settled(self) -> dict[str, str]:
        """Item to agreed label."""
        return {item: label for item, verdict in self.verdicts.items() if (label := verdict.label)}

    def recent(self, reviewer: str, count: int, mode: str | None = None) -> list[list[Decision]]:
        """This reviewer's last actions that still stand, newest first; with `mode`, only those."""
        own = (b for b in reversed(self._standing.values()) if b[0].reviewer == reviewer)
        return list(islice((batch for batch in own if mode in (None, batch[0].mode)), count))

    def answer(self, item: str, mode: str) -> str | None:
        """The latest label given to the item in this mode; "" for "cannot tell"."""
        given = [
            d.label for d in self._by_item.get(item, ()) if d.mode == mode and d.action in ANSWERS
        ]
        return given[-1] if given else None
