"""Lesson 4: when it fails."""

import numpy as np

from pll_core.lessons.failures import LEVELS, METHODS, Outcome, distractor_sweep, scrambling_sweep
from pll_core.methods.auto import Auto
from pll_core.ui.learn import controls, plane, plots, svg
from pll_core.ui.learn.slide import Exercise, Question, Slide, View, panel, points
from pll_core.ui.widgets.text import percent

_GAP = 10  # points between expected and real accuracy that are within the luck of one draw
_CONFIDENCE = {
    "A method's confidence is the share that it expects to get right.": (
        r"\tfrac1n \textstyle\sum_i \max_c P_{ic}"
    )
}
_METHOD = controls.OneOf(
    "method", "Method", "The method of lesson 2, or PLL Studio's default.", "PLL-IF", list(METHODS)
)
_COMPANY = controls.Share(
    "company",
    "Partner's share (ε)",
    "How often the false label is the true label's partner.",
    1.0,
    LEVELS[1],
)
_SCRAMBLED = controls.Share(
    "scrambled",
    "Items moved to a random place",
    "They trade places, and keep their candidates.",
    1.0,
    LEVELS[1],
)


def _level(share: float) -> int:
    """The index of the nearest of `LEVELS`, as an address may hold any share."""
    return round(share / LEVELS[1])


def _scored(outcome: Outcome) -> str:
    gap = points(outcome.confidence) - points(outcome.accuracy)
    warning = ": it is wrong without knowing it" if gap > _GAP else ""
    return (
        f"The method gets <b>{points(outcome.accuracy)}%</b> right and expects "
        f"<b>{percent(outcome.confidence)}</b>{warning}."
    )


def distractor_finding(outcome: Outcome) -> str:
    toy = outcome.toy
    if np.array_equal(toy.candidates[:, 0], toy.candidates[:, 1]):
        cause = (
            "Circle and square now appear only together, so swapping their names changes nothing "
            "that a method sees. Only luck, or a reviewed item, can tell them apart."
        )
    else:
        right = int((outcome.fit.labels[toy.truth == 0] == 0).sum())
        cause = (
            f"Square is a candidate of {toy.cooccurrence[0, 1]:.0%} of the circles, and {right} of "
            f"the {(toy.truth == 0).sum()} circles get their true label."
        )
    return f"{_scored(outcome)} {cause}"


def scrambling_finding(outcome: Outcome, share: float) -> str:
    cause = (
        "No item's place says anything of its label"
        if share == 1
        else f"The features are sound for {1 - share:.0%} of the items"
    )
    aside = " The method found no use in the features, set them aside, and says so."
    return (
        f"{_scored(outcome)} {cause}, and guessing gets {points(outcome.toy.chance)}%."
        f"{aside * (not outcome.fit.model['uses_features'])}"
    )


def _panels(sweep: list[Outcome], now: int, across: str, revealed: bool) -> list[str]:
    outcome = sweep[now]
    if not revealed:
        picture = plane.plane("Items and their candidates", plane.candidates(outcome.toy))
        return [panel("What the method is given", picture)]
    field = outcome.field
    model = [] if field is None else [plane.regions(field), plane.border(field)]
    marks = plane.labelled(outcome.toy, outcome.fit.labels)
    entries = plane.WRONG_KEY | ({"decision boundary": svg.swatch(width=1.5)} if model else {})
    series = {
        "labels that are right": [each.accuracy for each in sweep],
        "confidence": [each.confidence for each in sweep],
    }
    axis = plots.Axis(across, LEVELS[::2], ".0%")
    return [
        panel(
            "The labels that the method ends with",
            plane.plane("Items and their final labels", *model, marks),
            svg.key(entries),
        ),
        panel(
            "What it gets right, and what it expects",
            plots.shares_over(axis, LEVELS, series, {"guessing": outcome.toy.chance}, now),
        ),
    ]


def _distractor_exercise(outcome: Outcome) -> Exercise:
    listed, gamma = outcome.toy.candidates[outcome.toy.truth != 1, 1], Auto().distractor_weight
    rate = listed.mean()
    return Exercise(
        f"Square is a false candidate of {listed.sum()} of the {len(listed)} items that are not "
        f"squares. What is its rate ρ, and what weight does that give it with γ = {gamma:g}?",
        f"ρ = {listed.sum()} / {len(listed)} = <b>{rate:.2f}</b>, and the weight is "
        f"({len(listed) - listed.sum()} / {listed.sum()})<sup>{gamma:g}</sup> = "
        f"<b>{((1 - rate) / rate) ** gamma:.2f}</b>. A weight helps only where it differs from "
        "those of the other candidates. The method has no true labels, so it must estimate ρ.",
    )


def _distractor(draw: int, revealed: bool, company: float, method: str, mutual: bool) -> View:
    sweep, now = distractor_sweep(METHODS[method], mutual, draw), _level(company)
    outcome = sweep[now]
    question = Question.about_share(
        f"{method} expects to get {percent(outcome.confidence)} right. What does it really get?",
        outcome.accuracy,
        (35, 65, 85),
    )
    panels = _panels(sweep, now, _COMPANY.label, revealed)
    return View(panels, question, distractor_finding(outcome), _distractor_exercise(outcome))


def _confidence_exercise(sweep: list[Outcome], now: int) -> Exercise:
    """At another share of moved items, so that the task does not give the prediction away."""
    level = (now + len(LEVELS) // 2) % len(LEVELS)
    outcome = sweep[level]
    total = len(outcome.toy.truth)
    return Exercise(
        f"With {LEVELS[level]:.0%} of the {total} items moved, the method's mean confidence is "
        f"{outcome.confidence:.3f}. How many wrong labels does it expect? How could you check that "
        "on your own data, where nobody knows the true labels?",
        f"It expects {total} × (1 − {outcome.confidence:.3f}) = "
        f"<b>{total * (1 - outcome.confidence):.1f}</b> wrong labels, and really has "
        f"{total * (1 - outcome.accuracy):.0f}. On your own data, have a person check a random "
        "sample of the items.",
    )


def _features(draw: int, revealed: bool, scrambled: float, method: str) -> View:
    sweep, now = scrambling_sweep(METHODS[method], draw), _level(scrambled)
    outcome = sweep[now]
    question = Question.about_share(
        f"{LEVELS[now]:.0%} of the items have been moved. How sure of its labels will {method} be, "
        "on average?",
        outcome.confidence,
        (60, 75, 90),
    )
    panels, finding = (
        _panels(sweep, now, _SCRAMBLED.label, revealed),
        scrambling_finding(outcome, LEVELS[now]),
    )
    return View(panels, question, finding, _confidence_exercise(sweep, now))


SLIDES = (
    Slide(
        "A constant distractor",
        "Every item has one false label. When it is **always the same partner**, the wrong answer "
        "explains the candidates as well as the right one.",
        (
            _COMPANY,
            _METHOD,
            controls.Switch(
                "mutual",
                "Both ways",
                "On: all four labels pair up. Off: only circles have a partner, the square.",
                True,
            ),
        ),
        _distractor,
        {
            "The partner $l$ accompanies the true label $y$ this often.": (
                r"P(l \in S \mid y) = \varepsilon"
            ),
            "If each always accompanies the other, the candidates cannot favour either.": (
                r"P(S \mid y) = P(S \mid l)"
            ),
            "If only $l$ trails $y$, a clue is left: its high rate $\\rho$ as a false label. "
            "The default method, auto, weighs each label down by that rate.": (
                r"\big((1 - \rho_l) / \rho_l\big)^{\gamma}"
            ),
            **_CONFIDENCE,
        },
        (
            "Think of two people who are only ever photographed together. Any number of photos "
            "will tell their faces apart, and none will tell you which name is whose.",
            "With **ε** at 100% and **Both ways** on, each pair of names is a toss of a coin. "
            "Press **Draw again** a few times, and compare how far the accuracy and the "
            "confidence move.",
            "Turn **Both ways** off and choose **auto**. Squares now appear without circles, "
            "which is a clue. Ask what the cheapest cure for the first case would be: a person "
            "who labels one item of each pair.",
        ),
    ),
    Slide(
        "Useless features",
        "Every item has two candidates. These methods assume that **similar items share a label**. "
        "Scramble the items' places, and that stops being true.",
        (_SCRAMBLED, _METHOD),
        _features,
        {
            "If the features $x$ say nothing of the label, they add nothing to the candidates.": (
                r"P(y \mid x, S) = P(y \mid S)"
            ),
            "With false labels drawn evenly, no method can then expect to beat guessing.": (
                r"P(y \mid S) = 1 / |S|"
            ),
            "The default method, auto, keeps the features only if they clearly help to predict "
            "the candidates of items left out.": (
                r"\textstyle\sum_i \log \dfrac{P^{-i}(S_i \mid x_i)}{P(S_i)} \gg 0"
            ),
            **_CONFIDENCE,
        },
        (
            "The candidates are as good as ever here. Only the link between an item's place and "
            "its label is broken, as with a face model that was given the wrong crops.",
            "When every item has been moved, no method can expect to beat guessing. What matters "
            "is whether the method says so, because a user sees the confidence and never the "
            "accuracy.",
            "Switch **Method**, and compare the gap between the two lines. With only 80 items a "
            "lucky pattern can pass for a real one, so show more than one draw.",
        ),
    ),
)
