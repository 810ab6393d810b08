"""The lessons in order, and what an address says about them.

An address holds a whole lecture. The settings of the slide that is shown have their plain names,
such as `p`. Those of any other slide follow its number, as in `2.1.p`. A lecture of
only some slides lists their numbers in `slides`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pll_core.ui.learn import auto, crowds, failures, partial_labels, pl_le, pll_if, story
from pll_core.ui.learn.controls import REVEAL, Count
from pll_core.ui.learn.slide import Slide

Query = Mapping[str, str]

# A lesson's number is its index. Links name it, so new lessons go at the end.
LESSONS: Sequence[tuple[str, Sequence[Slide]]] = (
    ("Who is who?", story.SLIDES),
    ("Partial labels", [partial_labels.SLIDE]),
    ("PLL-IF", pll_if.SLIDES),
    ("PL-LE", [pl_le.SLIDE]),
    ("When it fails", failures.SLIDES),
    ("The default, auto", auto.SLIDES),
    ("Crowds", crowds.SLIDES),
)
SLIDES = "slides"
DRAW = Count("draw", "Draw again", "New simulated data and a new start.", 1, range(1, 1000))


@dataclass(frozen=True)
class Place:
    """Where a slide stands in the course. Parts count from 1."""

    lesson: int
    part: int

    @classmethod
    def of(cls, query: Query) -> "Place":
        """The slide that an address shows. Links to lesson 1 may give its settings alone."""
        own = (REVEAL, DRAW, *partial_labels.SLIDE.controls)
        usual = str(int(any(control.name in query for control in own)))
        parts = [place for place in PLACES if str(place.lesson) == query.get("lesson", usual)]
        first = parts[0] if parts else cls(int(usual), 1)
        return next((place for place in parts if str(place.part) == query.get("part")), first)

    def __str__(self) -> str:
        return f"{self.lesson}.{self.part}"

    @property
    def slide(self) -> Slide:
        return LESSONS[self.lesson][1][self.part - 1]

    def link(self) -> dict[str, str]:
        return {"lesson": str(self.lesson)} | ({"part": str(self.part)} if self.part > 1 else {})

    def values(self, query: Query) -> list[Any]:
        """The value of each of the slide's controls. One that it cannot take gives its default."""
        prefix = "" if self == Place.of(query) else f"{self}."
        return [control.read(query.get(prefix + control.name)) for control in self.slide.controls]


PLACES = [
    Place(lesson, part)
    for lesson, (_, slides) in enumerate(LESSONS)
    for part in range(1, len(slides) + 1)
]
NAMES = {"lesson", "part", SLIDES, REVEAL.name, DRAW.name} | {
    prefix + control.name
    for place in PLACES
    for control in place.slide.controls
    for prefix in ("", f"{place}.")
}


def chosen(query: Query) -> list[Place]:
    """The slides that an address lists, in the order of the course."""
    numbers = query.get(SLIDES, "").split("-")
    return [place for place in PLACES if str(place) in numbers]


def written(places: Collection[Place]) -> str | None:
    return "-".join(str(place) for place in PLACES if place in places) or None


def lecture(query: Query) -> list[Place]:
    """The slides to give: those that were chosen, or else all."""
    return chosen(query) or PLACES


def lecture_at(shown: Place, query: Query) -> dict[str, str]:
    """The address of the same lecture at this slide, before its reveal."""
    found = {
        DRAW.name: DRAW.written(DRAW.read(query.get(DRAW.name))),
        SLIDES: written(chosen(query)),
    }
    for place in sorted(PLACES, key=lambda place: place != shown):
        for control, value in zip(place.slide.controls, place.values(query), strict=True):
            found[f"{place}." * (place != shown) + control.name] = control.written(value)
    return shown.link() | {name: text for name, text in found.items() if text is not None}
