"""Lesson 1: what a partial label is."""

import numpy as np

from pll_core.lessons.toy import LABELS, Toy, with_partners, with_random_labels
from pll_core.runtime.array_types import one_hot
from pll_core.runtime.errors import counted
from pll_core.ui.learn import controls, plane, plots, svg
from pll_core.ui.learn.slide import Exercise, Question, Slide, View, panel, points


def _side(heading: str, toy: Toy, revealed: bool) -> str:
    false = ~one_hot(toy.truth, len(LABELS)) & revealed
    picture = plane.plane("Items and their candidates", plane.candidates(toy, hollow=false))
    words = f"<b>{len(toy.ambiguous)} of {len(toy.truth)}</b> items are ambiguous."
    if not revealed:
        return panel(heading, picture, f"<div>{words}</div>")
    words += f" Guessing gets <b>{points(toy.chance)}%</b> right. False labels are hollow."
    beside = f'<div class="pll-beside">{plots.cooccurrence(toy)}<div>{words}</div></div>'
    return panel(heading, picture, beside)


def _max_cooccurrence(toy: Toy) -> float:
    return float((toy.cooccurrence - np.eye(len(LABELS))).max())


def finding(left: Toy, right: Toy) -> str:
    degrees = {"left": _max_cooccurrence(left), "right": _max_cooccurrence(right)}
    stuck = [side for side, degree in degrees.items() if degree == 1]
    measured = (
        f"The sizes of the sets decide: <b>{points(left.chance)}%</b> are right on the left and "
        f"<b>{points(right.chance)}%</b> on the right. A false label accompanies a true one at "
        f"most {points(degrees['left'])}% of the time on the left and "
        f"{points(degrees['right'])}% on the right."
    )
    if stuck:
        return f"{measured} On the {' and the '.join(stuck)}, counting cannot separate the two."
    return f"{measured} So the true label is the commonest among its own items."


def _exercise(toy: Toy, r: int) -> Exercise:
    total, ambiguous = len(toy.truth), len(toy.ambiguous)
    return Exercise(
        f"On the left, {ambiguous} of the {total} items have {counted(r, 'false label')} beside "
        "the true one, and the rest have only the true one. If every item takes one of its "
        "candidates at random, how many items do you expect to be right?",
        f"{total - ambiguous} + {ambiguous} / {r + 1} = <b>{round(toy.chance * total, 1):g}</b> "
        f"items, which is {points(toy.chance)}%.",
    )


def _view(draw: int, revealed: bool, p: float, r: int, epsilon: float) -> View:
    left, right = with_random_labels(p, r, draw), with_partners(epsilon, draw)
    partners = "{}{} and {}{}".format(*map(svg.inline, range(len(LABELS))))
    panels = [
        _side("False labels at random (p and r)", left, revealed),
        _side(f"One false label each (ε). Partners: {partners}", right, revealed),
    ]
    question = Question.about_gap(
        "Every item takes a random candidate. On which side are more items right?",
        ["On the left", "It makes no difference", "On the right"],
        points(right.chance) - points(left.chance),
        0,
    )
    return View(panels, question, finding(left, right), _exercise(left, r))


SLIDE = Slide(
    "Candidates",
    "Every item is truly a circle, square, diamond or triangle, and similar items lie close. "
    "A **partial label** is a set of candidates, here in a ring, of which one is true.",
    (
        controls.AMBIGUOUS,
        controls.FALSE_LABELS,
        controls.Share(
            "epsilon",
            "Partner's share (ε)",
            "How often the false label is the true label's partner.",
            0.7,
        ),
    ),
    _view,
    {
        "The true label $y$ hides in the candidate set $S$.": r"y_i \in S_i",
        "A share $p$ of the items gets $r$ false labels. The rest keep only the true one.": (
            r"P\big(|S| = 1 + r\big) = p"
        ),
        "Or every item gets one, and with probability $\\varepsilon$ it is its label's partner.": (
            r"P\big(\text{partner}(y) \in S\big) = \varepsilon"
        ),
        "Guessing among the candidates is the score to beat.": (
            r"\tfrac1n \textstyle\sum_i 1 / |S_i|"
        ),
        "Learning has a chance while no false label always accompanies a true one.": (
            r"\max_{l \ne y}\, P(l \in S \mid y) < 1"
        ),
    },
    (
        "This is the story again, with the faces taken away. A point is a face, its place is what "
        "the face looks like, and its ring holds the names in the caption.",
        "Before the reveal, point at a ring and ask which of its candidates is true. People look "
        "at the neighbours without being told to, and every method in this course does the same.",
        "Guessing depends only on the sizes of the sets. Keep its score in mind, because the later "
        "charts draw it as a dotted line.",
        "After the reveal, raise **ε** to 100%. The sets on the right get no larger, but circle "
        "and square now always come together. Lesson 4 shows what that does to a method.",
    ),
)
