"""What the log of decisions adds up to."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

LABEL, UNSURE, SKIP, UNDO = "label", "unsure", "skip", "undo"
SETTLING = "settling"


class Decision(NamedTuple):
    """One line of the log. The lines of one action share a `batch`, which an undo names as `label`.

    `mode` is queue, grid, settling or "audit N".
    """

    batch: str
    time: str
    reviewer: str
    mode: str
    action: str
    item: str = ""
    label: str = ""


@dataclass(frozen=True)
class Verdict:
    """Where one item stands: each reviewer's latest label, with "" for "cannot tell"."""

    opinions: dict[str, str]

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


class Ledger:
    """Fed the log in order. A person's latest word counts; a settlement outranks all before it."""

    def __init__(self) -> None:
        self.size = 0
        self.verdicts: dict[str, Verdict] = {}
        self.skipped: dict[str, dict[str, None]] = defaultdict(dict)
        self._batches: dict[str, list[Decision]] = {}
        self._by_item: dict[str, list[Decision]] = defaultdict(list)
        self._seen: set[str] = set()

    def add(self, decision: Decision) -> None:
        self.size += 1
        self._seen.add(decision.batch)
        if decision.action == UNDO:
            for undone in self._batches.pop(decision.label, ()):
                self._by_item[undone.item].remove(undone)
                self._review(undone.item, undone.reviewer)
        else:
            self._batches.setdefault(decision.batch, []).append(decision)
            self._by_item[decision.item].append(decision)
            self._review(decision.item, decision.reviewer)

    def _review(self, item: str, reviewer: str) -> None:
        opinions: dict[str, str] = {}
        for decision in self._by_item[item]:
            if decision.mode == SETTLING:
                opinions.clear()
            if decision.action != SKIP:
                opinions[decision.reviewer] = decision.label
        self.verdicts.pop(item, None)
        if opinions:
            self.verdicts[item] = Verdict(opinions)
        self.skipped[reviewer].pop(item, None)
        if [d.action for d in self._by_item[item] if d.reviewer == reviewer][-1:] == [SKIP]:
            self.skipped[reviewer][item] = None

    def has(self, batch: str) -> bool:
        return batch in self._seen

    def settled(self) -> dict[str, str]:
        """Item to agreed label."""
        return {item: label for item, verdict in self.verdicts.items() if (label := verdict.label)}

    def recent(self, reviewer: str, count: int) -> list[list[Decision]]:
        """This reviewer's last actions that still stand, newest first."""
        own = (batch for batch in reversed(self._batches.values()) if batch[0].reviewer == reviewer)
        return list(islice(own, count))

    def answer(self, item: str, mode: str) -> str | None:
        """The latest label given to the item in this mode; "" for "cannot tell"."""
        given = [
            d.label for d in self._by_item.get(item, ()) if d.mode == mode and d.action != SKIP
        ]
        return given[-1] if given else None
