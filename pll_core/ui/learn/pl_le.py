"""Lesson 3: PL-LE."""

from dataclasses import replace

import numpy as np

from pll_core.lessons.enhancement import Enhancement, enhance
from pll_core.lessons.toy import LABELS, P, R
from pll_core.numerics.probability import argmax_mask
from pll_core.ui.learn import controls, plane, plots, svg
from pll_core.ui.learn.slide import Exercise, Question, Slide, View, panel, points
from pll_core.ui.widgets.theme import ACCENT, MUTED

NEIGHBOURS = controls.Count(
    "K",
    "Neighbours (K)",
    "Each item is joined to this many nearest. The paper takes 20.",
    6,
    range(1, 41),
)
SMOOTHING = controls.Among(
    "lambda",
    "Smoothing (λ)",
    "How much neighbours must agree. The paper takes 0.01.",
    0.1,
    (0.0, 0.003, 0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0),
)


def finding(found: Enhancement, row: int) -> str:
    toy = found.toy
    own = plots.by_label(found.recovered[row], np.flatnonzero(toy.candidates[row]), "z.2f")
    if np.array_equal(found.recovered, found.signs):
        first = (
            f"Nothing is smoothed: the candidates tie at +1, a guess worth {points(toy.chance)}%."
        )
    else:
        first = (
            f"The chosen item keeps <b>{own}</b>. The largest value is right for "
            f"<b>{points(found.recovered_accuracy)}%</b> of the items, where guessing gets "
            f"{points(toy.chance)}%."
        )
    return (
        f"{first} After the regression, <b>{points(toy.accuracy(found.fit.labels))}%</b> are "
        f"right. Of the graph's {len(found.edges):,} edges, {points(found.crossing)}% join items "
        "whose true labels differ."
    )


def _graph(found: Enhancement, row: int, revealed: bool) -> str:
    toy, own = found.toy, (found.edges == row).any(axis=1)
    sizes = plane.relative(found.recovered) if revealed else None
    picture = plane.plane(
        "The neighbour graph",
        plane.segments(toy.points[found.edges[~own]], MUTED, 0.7, opacity=0.55),
        plane.segments(toy.points[found.edges[own]], ACCENT, 2),
        plane.candidates(toy, sizes=sizes),
        plane.spotlight(toy, row),
    )
    entries = plane.CHOSEN_KEY | {"its edges": svg.swatch(ACCENT), "others": svg.swatch(MUTED, 1)}
    heading = "The graph" + ", with candidates sized by their value" * revealed
    return panel(heading, picture, svg.key(entries))


def _stages(found: Enhancement, row: int) -> str:
    stages = {
        "Given": found.signs[row],
        "Recovered": found.recovered[row],
        "Final probability": found.fit.distributions[row],
    }
    every = np.ones(len(LABELS), dtype=bool)
    bars = plots.label_bars(stages, every, found.toy.truth[row], ["+.0f", "+z.2f", ".0%"])
    return panel("The chosen item's labels, stage by stage", bars) + panel(
        "All items: given ±1 (pale) and recovered (solid)",
        plots.strips(found.toy, found.recovered, row),
        svg.key({"chosen item": svg.stroke("M0 -7v14")}),
    )


def _question(found: Enhancement, row: int) -> Question:
    labels = np.flatnonzero(found.toy.candidates[row])
    best = np.flatnonzero(argmax_mask(found.recovered[row, labels][None].round(2)))
    return Question(
        "Which of the chosen item's candidates will keep the largest value?",
        [*map(svg.named, labels.tolist()), "It is a tie"],
        int(best[0]) if len(best) == 1 else len(labels),
    )


def _exercise(found: Enhancement, row: int, smoothing: float) -> Exercise:
    toy = found.toy
    other = toy.ambiguous[(np.flatnonzero(toy.ambiguous == row)[0] + 1) % len(toy.ambiguous)]
    label, weights = toy.truth[other], found.weights[other]
    total = f"{weights.sum():.2f}"
    pull = plots.written(weights @ found.recovered[:, label], "z.2f")
    limit = np.clip(weights @ found.recovered[:, label] / weights.sum(), 0, 1)
    return Exercise(
        f"Another item has {LABELS[label]} as a candidate. The weights of its edges sum to "
        f"A = {total}, and its neighbours' values for {LABELS[label]}, each times its weight, sum "
        f"to B = {pull}. At the minimum, d = (1 + 2λB) / (1 + 2λA), held between 0 and 1. What is "
        f"d with λ = {smoothing:g}, and what would it approach if λ alone grew?",
        f"(1 + {2 * smoothing:g} × {pull}) / (1 + {2 * smoothing:g} × {total}), held between 0 and "
        f"1, is <b>{found.recovered[other, label]:z.2f}</b>. It would approach B / A, the "
        f"neighbours' weighted mean, or 0 if that is negative. Here that is <b>{limit:z.2f}</b>.",
    )


def _view(draw: int, revealed: bool, neighbours: int, smoothing: float, item: int) -> View:
    found = enhance(P, R, neighbours, smoothing, draw)
    row = found.toy.ambiguous[item - 1]
    panels = [_graph(found, row, revealed), *([_stages(found, row)] if revealed else [])]
    return View(
        panels, _question(found, row), finding(found, row), _exercise(found, row, smoothing)
    )


SLIDE = Slide(
    "Label enhancement",
    "**PL-LE** writes +1 for a candidate and −1 for any other label, lets neighbours pull those "
    "values toward each other, and fits a regression to the result.",
    (NEIGHBOURS, SMOOTHING, replace(controls.ITEM, default=13)),
    _view,
    {
        "Join each item to its $K$ nearest. Closer pairs weigh more.": (
            r"a_{ij} = \exp(-\|x_i - x_j\|^2 / 2\sigma^2)"
        ),
        "For each label, recover values $d$ that stay near the given $l = \\pm1$ and, by "
        "$\\lambda$, near the neighbours'.": (
            r"\min_d\ \|d - l\|^2 + \lambda \textstyle\sum_{ij} a_{ij} (d_i - d_j)^2"
        ),
        "No value may change sign, so a non-candidate never rises above zero.": (
            r"0 \le d_i\, l_i \le 1"
        ),
        "Fit a regression $f$ to $d$, with a reward for the right signs. Its best candidate "
        "is the label.": (
            r"\begin{aligned} \min_\Theta\ \tfrac12 \|\Theta\|^2 "
            r"&+ C_1 \textstyle\sum_i (\|d_i - f_i\| - \varepsilon)_+^2 \\ "
            r"&- C_2 \textstyle\sum_{ic} l_{ic} f_{ic} \end{aligned}"
        ),
    },
    (
        "PL-LE is the method of Xu, Lv and Geng (AAAI 2019). Where PLL-IF holds one label for an "
        "item, PL-LE holds a value for every label, so it never has to commit early.",
        "Have the class follow the chosen item's edges and count the neighbours that share each "
        "candidate. A candidate that the neighbours lack is pulled toward their −1.",
        "Start from **λ** = 0, where all candidates tie, and raise it. Then overdo **K** and "
        "**λ**. The edges cross between the clusters, and the values fade toward zero.",
    ),
)
