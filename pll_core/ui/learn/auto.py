"""Lesson 5: `auto` leaves one item out, and joins PLL-IF's influence to PL-LE's distributions."""

from dataclasses import replace

import numpy as np

from pll_core.lessons import relabelling
from pll_core.lessons.enhancement import enhance
from pll_core.lessons.leaving_out import METHOD, AutoRun, Planted, plant, run_auto
from pll_core.lessons.toy import LABELS, P, R
from pll_core.methods.pll_if.rules import RULES
from pll_core.numerics.probability import softmax
from pll_core.ui.learn import controls, pl_le, plane, plots, svg
from pll_core.ui.learn.slide import Exercise, Question, Slide, View, listed, panel, points
from pll_core.ui.widgets.text import percent
from pll_core.ui.widgets.theme import label_colour

_SHOWN_PUSHES = 12
_SCORES = (-0.3, 1.3)
_WIDTHS = (0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0)


def _push_picture(run: AutoRun, row: int) -> str:
    """The others' strongest pushes for their likeliest labels, candidates of the item or not."""
    toy, labels = run.toy, run.fit.labels
    sizes, lines = run.pushes(row)[np.arange(len(labels)), labels], []
    for other in np.argsort(-sizes)[:_SHOWN_PUSHES]:
        if sizes[other] > 0:
            colour, width = label_colour(labels[other]), 6 * sizes[other] / sizes.max()
            lines.append(
                plane.segments(toy.points[[[row, other]]], colour, float(width), opacity=0.6)
            )
    marks = plane.candidates(toy, sizes=plane.relative(run.fit.distributions))
    picture = plane.plane("The pushes on one item", *lines, marks, plane.spotlight(toy, row))
    entries = plane.CHOSEN_KEY | {
        "a push for the label of that colour; wider is stronger": svg.swatch(width=3)
    }
    return panel(
        f"The {len(lines)} items that push hardest for their likeliest label",
        picture,
        svg.key(entries),
    )


def _push_bars(run: AutoRun, row: int) -> str:
    toy, pushes = run.toy, run.pushes(row)
    shown, true = toy.candidates[row], toy.truth[row]
    sums = {
        "Pushes for": pushes.clip(0).sum(axis=0),
        "and against": pushes.clip(None, 0).sum(axis=0),
        "Influence": run.fit.influence[row],
    }
    most = float(np.abs(list(sums.values())).max()) + 1e-9
    every, before = np.ones_like(shown), shown / shown.sum()
    chances = {"Before: equal shares": before, "After": run.fit.distributions[row]}
    return panel(
        f"What the other {len(toy.truth) - 1} items say, in log-odds",
        plots.label_bars(sums, every, true, ["+z.1f"] * 3, (-most, most)),
    ) + panel(
        "Only its candidates can share the probability",
        plots.label_bars(chances, every, true, [".0%"] * 2),
    )


def _push_exercise(run: AutoRun, row: int) -> Exercise:
    """On the most doubtful other item, where the sum is worth doing."""
    other = next(i for i in run.fit.distributions.max(axis=1).argsort() if i != row)
    labels, influence = np.flatnonzero(run.toy.candidates[other]), run.fit.influence[other]
    chances = np.zeros(len(LABELS))
    chances[labels] = softmax(influence[None, labels])[0]
    worked, real = (
        plots.by_label(p, labels, ".0%") for p in (chances, run.fit.distributions[other])
    )
    return Exercise(
        "The influence on another item's candidates is "
        f"{plots.by_label(influence, labels, '+z.2f')}. Turn these into probabilities that sum to "
        "1.",
        f"Take exp of each and divide by their sum: <b>{worked}</b>. With the labels' frequencies "
        "and the evidence of the annotations as well, auto reports "
        f"{'the same' if real == worked else real}.",
    )


def _pushes(draw: int, revealed: bool, item: int) -> View:
    run = run_auto(draw)
    toy, row = run.toy, run.toy.ambiguous[item - 1]
    labels, label = np.flatnonzero(toy.candidates[row]), run.fit.labels[row]
    if revealed:
        panels = [_push_picture(run, row), _push_bars(run, row)]
    else:
        marks = plane.candidates(toy), plane.spotlight(toy, row)
        picture = plane.plane("Items and their candidates", *marks)
        panels = [panel("The items and their candidates", picture, svg.key(plane.CHOSEN_KEY))]
    question = Question(
        "Which label will the other items give the chosen one?",
        list(map(svg.named, labels.tolist())),
        labels.tolist().index(label),
    )
    truth = (
        "is true" if label == toy.truth[row] else f"is wrong, for it is a {LABELS[toy.truth[row]]}"
    )
    finding = (
        f"The item gets <b>{LABELS[label]}</b> with a probability of "
        f"<b>{percent(run.fit.distributions[row, label])}</b>, and that {truth}. Judged in this "
        f"way, <b>{points(toy.accuracy(run.fit.labels))}%</b> of all items are right, where "
        f"guessing gets {points(toy.chance)}%."
    )
    barred = np.flatnonzero((run.fit.influence[row].round(1) > 0) & ~toy.candidates[row])
    if len(barred):
        names = listed([LABELS[each] for each in barred])
        finding += f" The pushes for {names} are lost, since only a candidate can be the label."
    return View(panels, question, finding, _push_exercise(run, row))


def _planted_picture(found: Planted, row: int, seen: bool | None) -> str:
    """The labels, and unless `seen` is None the model with the item or without it."""
    field = found.seen if seen else found.unseen
    model = [] if seen is None else [plane.regions(field), plane.border(field)]
    marks = plane.labelled(found.toy, found.labels, mark_wrong=False)
    return plane.plane(
        "Items, with one false label", *model, marks, plane.spotlight(found.toy, row)
    )


def _planted(draw: int, revealed: bool, width: float, item: int) -> View:
    toy = run_auto(draw).toy
    row = toy.ambiguous[item - 1]
    found = plant(row, width, draw)
    false, true = found.label, toy.truth[row]
    if revealed:
        both = np.isin(np.arange(len(LABELS)), [false, true])
        without = {"By the formula": found.formula, "By refitting": found.refitted}
        panels = [
            panel(
                "A model that has seen the item",
                _planted_picture(found, row, seen=True),
                plots.label_bars({"Its score f": found.fitted}, both, true, ["z.2f"], _SCORES),
            ),
            panel(
                "The same model without it",
                _planted_picture(found, row, seen=False),
                plots.label_bars(without, both, true, ["z.2f", "z.2f"], _SCORES),
            ),
        ]
    else:
        heading = f"The chosen item is a {LABELS[true]}, labelled {LABELS[false]}"
        panels = [panel(heading, _planted_picture(found, row, None), svg.key(plane.CHOSEN_KEY))]
    fooled = [scores.argmax() == false for scores in (found.fitted, found.formula)]
    question = Question(
        f"We falsely call the item a {LABELS[false]}. Which model will agree with us?",
        ["Neither", "Only one that has seen it", "Also one that has not"],
        2 if fooled[1] else int(fooled[0]),
    )
    f, left_out = (plots.written(each[false], "z.2f") for each in (found.fitted, found.formula))
    finding = (
        f"With the item, the false label scores <b>{f}</b>, and without it <b>{left_out}</b>. The "
        f"item's own label has the weight h = <b>{found.leverage:.2f}</b> in the first score."
    )
    return View(panels, question, finding, _planted_exercise(width, item, draw))


def _planted_exercise(width: float, item: int, draw: int) -> Exercise:
    rows = run_auto(draw).toy.ambiguous
    found = plant(rows[item % len(rows)], width, draw)
    f, h = plots.written(found.fitted[found.label], "z.4f"), f"{found.leverage:.4f}"
    formula, refitted = (
        plots.written(s[found.label], "z.2f") for s in (found.formula, found.refitted)
    )
    return Exercise(
        f"Another item is falsely labelled {LABELS[found.label]}, so p = 1 for that label. A model "
        f"that has seen the item scores the label f = {f}, and the item's leverage is h = {h}. "
        "What would a model say that had never seen it?",
        f"({f} − {h}) / (1 − {h}) = <b>{formula}</b>. A real refit without the item gives "
        f"{refitted}.",
    )


def _round_exercise(run: AutoRun, row: int) -> Exercise:
    """On the most doubtful other item whose printed shares have a clear leader and sum to 1."""
    shares = run.at(1)
    ranked = np.sort(shares.round(2))
    clear = (ranked[:, -1] - ranked[:, -2] > 0.045) & np.isclose(ranked.sum(axis=1), 1)
    other = next(i for i in ranked[:, -1].argsort() if i != row and clear[i])
    labels, true = np.flatnonzero(run.toy.candidates[other]), run.toy.truth[other]
    return Exercise(
        f"After round 1, auto holds {plots.by_label(shares[other], labels, '.2f')} for another "
        f"item, which is truly a {LABELS[true]}. How much weight does this item put on false "
        "labels when it teaches the others? How much would it if it kept only its likeliest label?",
        f"With its distribution it puts 1 − {shares[other, true]:.2f} = "
        f"<b>{1 - shares[other, true]:.2f}</b> on false labels. With one label it would put "
        f"<b>{int(shares[other].argmax() != true)}</b>, since one label is all right or all wrong.",
    )


def _joined(draw: int, revealed: bool, round_number: int, item: int) -> View:
    run, hard = run_auto(draw), relabelling.run(P, R, RULES[0], draw)
    smoothed = enhance(P, R, pl_le.NEIGHBOURS.default, pl_le.SMOOTHING.default, draw).fit
    toy, row, rounds = run.toy, run.toy.ambiguous[item - 1], range(METHOD.rounds + 1)
    labels = [hard.labels[min(number, len(hard.labels) - 1)] for number in rounds]
    series = {"auto": list(map(run.accuracy, rounds)), "PLL-IF": list(map(toy.accuracy, labels))}
    shown = round_number if revealed else 0
    marks = plane.candidates(toy, sizes=plane.relative(run.at(shown))), plane.spotlight(toy, row)
    heading = f"after round {shown}" if revealed else "at the start: equal shares"
    picture = plane.plane("Candidates, sized by their share", *marks)
    panels = [panel(f"The distributions of auto {heading}", picture, svg.key(plane.CHOSEN_KEY))]
    last = toy.accuracy(smoothed.labels)
    if revealed:
        held = {
            "PLL-IF": np.eye(len(LABELS))[labels[round_number][row]],
            "PL-LE": smoothed.distributions[row],
            "auto": run.at(round_number)[row],
        }
        bars = plots.label_bars(held, toy.candidates[row], toy.truth[row], [".0%"] * 3)
        chart = plots.shares_over(
            plots.Axis("After round", rounds, "g"),
            rounds,
            series,
            {"PL-LE, which has no rounds": last},
            round_number,
            ticks=(0.25, 0.5, 0.75, 1),
            height=176,
        )
        heading = "What each method holds for the chosen item"
        panels.append(panel(heading, bars) + panel("How many labels are right", chart))
    ours, theirs = (values[round_number] for values in series.values())
    question = Question.about_gap(
        "PLL-IF starts from one random candidate, and auto from equal shares. Which has more "
        f"labels right after round {round_number}?",
        ["PLL-IF", "Neither, within 2 points", "auto"],
        points(ours) - points(theirs),
        2,
    )
    finding = (
        f"After round {round_number}, auto has <b>{points(ours)}%</b> of the labels right and "
        f"PLL-IF <b>{points(theirs)}%</b>. They end with {points(series['auto'][-1])}% and "
        f"{points(hard.final_accuracy)}%, and PL-LE gets {points(last)}%."
    )
    return View(panels, question, finding, _round_exercise(run, row))


_ITEM = replace(controls.ITEM, default=25)
SLIDES = (
    Slide(
        "Ask the others",
        "The default method, **auto**, judges each item by all the others. An item that is "
        "probably a circle pushes those near it toward circle.",
        (_ITEM,),
        _pushes,
        {
            "Every item holds a distribution $P$ over its candidates.": (
                r"\textstyle\sum_{c \in S_j} P_{jc} = 1"
            ),
            "A kernel model gives item $j$ a weight $M$ on item $i$, mostly by how near it is. "
            "This is its push.": r"M_{ij}\, (P_{jc} - \overline{P}_c)",
            "The influence $F$ adds the pushes of all items but $i$ itself.": (
                r"F_{ic} = \beta \textstyle\sum_{j \ne i} M_{ij}\, (P_{jc} - \overline{P}_c)"
            ),
            "The new distribution weighs that with the evidence $E$ of the annotations.": (
                r"P_{ic} \propto \exp(F_{ic})\; E_{ic}"
            ),
        },
        (
            "Cover the chosen item with your hand, and ask what the class would expect to find "
            "there. That is all the method does, for every item in turn.",
            "Most of the items that push are ambiguous too. They push with their distributions, so "
            "a doubtful item pushes less than a sure one. The lines show only the strongest "
            "pushes, while the table adds up all pushes, for and against. An item a little "
            "farther off can have a small negative weight, and then pushes against its own label.",
            "Move **Item** to one that lies between two clusters, where the pushes compete. The "
            "Explain page shows these same pushes for your own data.",
        ),
    ),
    Slide(
        "Why leave it out?",
        "A model that has seen an item tends to **repeat its label**, right or wrong. Here one "
        "item gets a false label on purpose.",
        (
            controls.Among(
                "width",
                "Kernel width",
                "How far an item's label reaches, as a share of the mean distance between items.",
                0.15,
                _WIDTHS,
            ),
            _ITEM,
        ),
        _planted,
        {
            "Kernel ridge regression scores an item by a weighted sum of all the labels $p$.": (
                r"f_i = \textstyle\sum_j M_{ij}\, p_j"
            ),
            "The weight of the item's own label is its leverage.": r"h_i = M_{ii}",
            "Taking that part out gives exactly what a refit without the item would.": (
                r"f^{-i}_i = \frac{f_i - h_i\, p_i}{1 - h_i}"
            ),
            "PLL-IF takes out the same pull, but for its SVM that is only nearly exact.": (
                r"f^{-i}_i \approx f_i - \frac{h_i\, s_i}{1 - 2C h_i}"
            ),
        },
        (
            "A method that relabels items with a model that has seen them is marking its own "
            "homework. A wrong label earns a good score and is never corrected.",
            "The right-hand model was really fitted again. Point out that the formula gives the "
            "same numbers, so one fit does the work of 80.",
            "Narrow the **Kernel width** until the false label has an island of its own, then "
            "widen it. This slide shows a single model. The method mixes several wider ones, "
            "whose leverage is small in two dimensions and larger on real features.",
        ),
    ),
    Slide(
        "Two papers in one",
        "From PLL-IF, auto takes **leaving the item out**. From PL-LE it takes **a distribution** "
        "in place of one label.",
        (
            controls.Count(
                "round",
                "Round",
                "One round updates every item's distribution from those of the others.",
                1,
                range(1, METHOD.rounds + 1),
            ),
            _ITEM,
        ),
        _joined,
        {
            "**PLL-IF** leaves the item out, and keeps one label.": (
                r"y_i \leftarrow \arg\max_{c \in S_i} f^{-i}_{ic}"
            ),
            "**PL-LE** keeps a value for every label, but the item's own candidates $l$ take "
            "part in it.": r"d = \arg\min_d\ \|d - l\|^2 + 2 \lambda\, d^\top G\, d",
            "**auto** leaves the item out, and keeps a share for every candidate.": (
                r"P_{ic} \propto \exp(\beta f^{-i}_{ic})\; E_{ic}"
            ),
            "It starts from equal shares, so it needs no lucky first guess.": (
                r"P_{ic} = 1 / |S_i|"
            ),
        },
        (
            "Read the formulas from the top. The third has the $f^{-i}$ of the first, and "
            "the soft values of the second.",
            "A random start gives PLL-IF wrong labels that teach the model at full strength. With "
            "equal shares, every item puts some weight on its true label from the beginning. "
            "PLL-IF also moves only some of its items in each round, which slows it down.",
            "Step through **Round** and watch the false candidates shrink. These 80 points are "
            "easy, so do not rank the methods by where they end. The Compare page does that on "
            "real data.",
        ),
    ),
)
