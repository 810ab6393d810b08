"""What a slide is made of. None of it needs a browser, so the page and the handout share it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

from pll_core.ui.learn.controls import Control


@dataclass(frozen=True)
class Question:
    """What the class predicts. `right` is the index of the option that the methods bear out."""

    text: str
    options: Sequence[str]
    right: int

    @classmethod
    def about_share(cls, text: str, share: float, cuts: Sequence[int]) -> "Question":
        """The options are ranges of whole percentages, each starting at one of `cuts`."""
        between = (f"{low}% to {high - 1}%" for low, high in pairwise(cuts))
        options = [f"Under {cuts[0]}%", *between, f"{cuts[-1]}% or more"]
        return cls(text, options, bisect_right(cuts, points(share)))

    @classmethod
    def about_gap(cls, text: str, options: Sequence[str], gap: float, margin: float) -> "Question":
        """The three options stand for a gap below, within and above ± `margin`."""
        return cls(text, options, 1 + int(gap > margin) - int(gap < -margin))

    @property
    def answer(self) -> str:
        return f"{ascii_uppercase[self.right]}: {self.options[self.right]}"

    def choices(self) -> str:
        return f'<ol type="A">{"".join(f"<li>{option}</li>" for option in self.options)}</ol>'


@dataclass(frozen=True)
class Exercise:
    """A task for pencil and paper, which gives all the numbers that it needs."""

    task: str
    answer: str


@dataclass(frozen=True)
class View:
    """A slide at some settings, as HTML. Before the reveal, `panels` give nothing away.

    The `finding` has the figures that settle the question.
    """

    panels: Sequence[str]
    question: Question
    finding: str
    exercise: Exercise

    def pictures(self) -> str:
        return "".join(f"<section>{each}</section>" for each in self.panels)


@dataclass(frozen=True)
class Slide:
    """`view` takes the number of the draw, whether to reveal, and each control's value in order.

    `formulas` maps plain words to LaTeX. They, `intro` and the speaker's `notes` may use **bold**
    and $LaTeX$, and must hold at every setting.
    """

    title: str
    intro: str
    controls: Sequence[Control]
    view: Callable[..., View]
    formulas: dict[str, str]
    notes: Sequence[str]


def panel(heading: str, *parts: str) -> str:
    return f"<header>{heading}</header>{''.join(parts)}"


def points(share: float) -> int:
    """A share as the whole percentage that a slide prints. A half goes up, as it does by hand."""
    return int(100 * share + 0.5 + 1e-9)


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
