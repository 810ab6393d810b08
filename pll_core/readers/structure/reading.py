"""One way to read a table, with the weight of the evidence for it."""

from dataclasses import dataclass, field
from typing import Any

from pll_core.runtime.errors import quoted

MARGIN = 2.0  # by which a reading must lead to be taken unasked
AGREEMENT = 4.0  # the points for agreement that is clearly above chance


@dataclass
class Reading:
    """`roles` gives the columns of each role that the layout needs; none leaves a role unfilled.

    A `doubtful` reading is offered, and not taken unasked even if it has no rival.
    """

    layout: str
    roles: dict[str, list[str]]
    score: float
    doubtful: bool = False
    transpose: bool = False
    notes: list[str] = field(default_factory=list)
    holds_shares: bool = False
    is_agreed: bool = False  # whether the votes clearly agree, or the counts clearly share a total

    @property
    def keywords(self) -> dict[str, Any]:
        """The keywords of `load` that allow no other reading."""
        return {"layout": self.layout, "columns": self.roles} | (
            {"transpose": True} if self.transpose else {}
        )

    @property
    def title(self) -> str:
        named = {role: quoted(names, 4) for role, names in self.roles.items() if names}
        items = f"items in {named['item']}" if "item" in named else "each row an item"
        people = f", annotators in {named['annotator']}" if "annotator" in named else ""
        if "items" in named:
            return f"A row per annotator; {named['items']} are items"
        if self.transpose:
            return f"A row per annotator, with a vote on each item in {named['label']}"
        if "annotators" in named and "count" in named:
            return f"Patterns of votes in {named['annotators']}, each on {named['count']} items"
        if "annotators" in named:
            return f"A column per annotator: {named['annotators']}"
        if "labels" in named and self.layout == "wide":
            return f"A column per annotator and label: {named['labels']}"
        if "labels" in named and "count" in named:
            return f"Votes for {named['labels']} out of {named['count']}"
        if "labels" in named:
            return f"A column per label: {named['labels']}{people}"
        if "candidates" in named:
            return f"Candidate sets in {named['candidates']}"
        if "count" in named and self.layout == "long" and people:
            return f"Labels in {named['label']} where {named['count']} is ticked{people}, {items}"
        if "count" in named and self.layout == "long":
            return f"Labels in {named['label']}, their votes counted in {named['count']}, {items}"
        if "count" in named:
            return f"Vote counts in {named['count']}"
        if self.layout == "lists":
            return f"Lists of votes in {named['label']}{people}"
        return f"Labels in {named['label']}{people}, {items}"


def listed(column: str | None) -> list[str]:
    return [] if column is None else [column]


def questions_beside(best: Reading, readings: list[Reading]) -> list[str]:
    """The columns of labels in the readings that differ from the best in nothing else."""
    found = [
        reading.roles[role][0]
        for role in ("label", "candidates")
        for reading in readings
        if len(reading.roles.get(role, ())) == 1
        and "count" not in reading.roles
        and reading.roles | {role: []} == best.roles | {role: []}
    ]
    return list(dict.fromkeys(found))
