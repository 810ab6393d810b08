"""Lesson 2: PLL-IF round by round, against retraining, and with the rule as printed."""

import numpy as np

from pll_core.lessons.relabelling import METHOD, REMOVALS, Removals, Run, removals, run
from pll_core.lessons.toy import LABELS, P, R
from pll_core.methods.pll_if.rules import RULES
from pll_core.numerics.probability import argmax_mask
from pll_core.runtime.array_types import Vector
from pll_core.runtime.errors import counted
from pll_core.ui.learn import controls, plane, plots, svg
from pll_core.ui.learn.slide import Exercise, Question, Slide, View, listed, panel, points
from pll_core.ui.widgets.theme import ACCENT, MUTED, WARNING

_COSTS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)


def _round(name: str, default: int) -> controls.Count:
    meaning = "One round fits the model to the labels and then relabels."
    return controls.Count(name, "Round", meaning, default, range(1, METHOD.rounds + 1))


def _model_picture(fitted: Run, place: int, *layers: str, relabelled: bool) -> str:
    """A round's model, with the labels before or after that round's relabelling."""
    field = fitted.field(place)
    marks = plane.labelled(fitted.toy, fitted.labels[place + relabelled])
    description = "Items, their labels and the decision boundary"
    return plane.plane(description, plane.regions(field), *layers, plane.border(field), marks)


def round_finding(fitted: Run, round_number: int) -> str:
    place, truth = fitted.place(round_number), fitted.toy.truth
    if not len(fitted.toy.ambiguous):
        return "No item is ambiguous, so every label is right from the start and none can move."
    before, after = fitted.labels[place : place + 2]
    moved = before != after
    mended, spoilt = (int((moved & (labels == truth)).sum()) for labels in (after, before))
    stopped = f"The run settled and stopped at round {place + 1}. " * (place + 1 < round_number)
    source = "random candidates" if place == 0 else f"the labels from round {place}"
    moves = {
        "to the true label": mended,
        "away from the true label": spoilt,
        "between wrong labels": moved.sum() - mended - spoilt,
    }
    made = [f"{counted(int(number), 'item')} {way}" for way, number in moves.items() if number]
    change = (
        f"moves {listed(made)}. That leaves <b>{(after == truth).sum()}</b> right."
        if moved.any()
        else "moves no item."
    )
    blind = " With every label a candidate everywhere, the clusters get their names by luck."
    return (
        f"{stopped}Round {place + 1} fits the model to {source}, of which "
        f"<b>{(before == truth).sum()}</b> are right. Relabelling then {change}"
        f"{blind * bool(fitted.toy.candidates.all())}"
    )


def _round_question(fitted: Run, place: int) -> Question:
    before, after = (int((each == fitted.toy.truth).sum()) for each in fitted.labels[place:][:2])
    return Question(
        f"{before} of the {len(fitted.toy.truth)} labels are right. How many will be after this "
        "round's relabelling?",
        ["No more than now", "1 to 5 more", "6 to 15 more", "Over 15 more"],
        int(np.searchsorted([0, 5, 15], after - before)),
    )


def _round_exercise(fitted: Run, place: int) -> Exercise:
    svm = fitted.models[place]
    left_out, everyone = svm.leave_one_out_scores(), np.arange(len(svm.labels))
    row = (svm.scores - left_out)[everyone, svm.labels].argmax()
    at = row, svm.labels[row]
    f, h, s = (
        plots.written(values[at], "z.3f") for values in (svm.scores, svm.leverage, svm.pulls)
    )
    return Exercise(
        f"In round {place + 1}, one item is labelled {LABELS[at[1]]}. For that label it has the "
        f"score f = {f}, the leverage h = {h} and the pull s = {s}, and C is {METHOD.C:g}. What "
        "would its score be if the model had never seen it?",
        f"{f} − {h} × {s} / (1 − {2 * METHOD.C:g} × {h}) = "
        f"<b>{plots.written(left_out[at], 'z.2f')}</b>. The difference is what the item had added "
        "in support of its own label.",
    )


def _rounds(draw: int, revealed: bool, round_number: int, p: float, r: int) -> View:
    fitted = run(p, r, RULES[0], draw)
    place = fitted.place(round_number)
    earlier = [plane.border(fitted.field(place - 1), MUTED, 4, opacity=0.45)] if place else []
    entries = plane.WRONG_KEY | {"decision boundary": svg.swatch(width=1.5)}
    if earlier:
        entries["a round earlier"] = svg.swatch(MUTED, 4, opacity=0.45)
    picture = _model_picture(fitted, place, *earlier, relabelled=revealed)
    heading = (
        f"The model of round {place + 1}, and the labels after relabelling"
        if revealed
        else f"The labels and the model in round {place + 1}, before relabelling"
    )
    panels = [panel(heading, picture, svg.key(entries))]
    if revealed:
        across = plots.Axis("After round", range(METHOD.rounds + 1), "g")
        at, series = range(len(fitted.labels)), {"labels that are right": fitted.accuracies}
        chart = plots.shares_over(across, at, series, {"guessing": fitted.toy.chance}, place + 1)
        share = points(fitted.accuracies[place + 1])
        panels.append(panel(f"{share}% of the labels are right after round {place + 1}", chart))
    finding = round_finding(fitted, round_number)
    return View(panels, _round_question(fitted, place), finding, _round_exercise(fitted, place))


def removal_finding(found: Removals, place: int) -> str:
    first, corrected = (
        np.abs(values - found.real).sum() / found.real.sum()
        for values in (found.first_order, found.corrected)
    )
    return (
        f"Without the chosen item, the score for its label falls by <b>{found.real[place]:.2f}</b>"
        f". The influence function predicts {found.first_order[place]:.2f}, and with the "
        f"correction {found.corrected[place]:.2f}. Over all {len(found.rows)} items tried, the "
        f"first is off by <b>{first:.1%}</b> and the second by <b>{corrected:.1%}</b>."
    )


def _removal_exercise(found: Removals, place: int, C: float) -> Exercise:
    other = int(place != 1)
    svm, row = found.model, found.rows[other]
    h, s = (f"{values[row, svm.labels[row]]:.5f}" for values in (svm.leverage, svm.pulls))
    return Exercise(
        f"Another item has the leverage h = {h} and the pull s = {s}, and C is {C:g}. How far "
        "does the influence function expect its score to fall without it? How far with the "
        "correction?",
        f"{h} × {s} = <b>{found.first_order[other]:.2f}</b>, and dividing that by 1 − {2 * C:g} × "
        f"{h} gives <b>{found.corrected[other]:.2f}</b>. Retraining finds "
        f"{found.real[other]:z.2f}.",
    )


def _retraining(draw: int, revealed: bool, removed: int, C: float) -> View:
    # Every C is retrained when the slide opens, so that the slider never waits for it.
    found, place = {cost: removals(P, R, cost, draw) for cost in _COSTS}[C], removed - 1
    lines = {"with the item": (found.model.weights, WARNING, 2.5, 1.0)}
    if revealed:
        lines["retrained without it"] = found.retrained[place], ACCENT, 7, 0.35
        lines["corrected prediction"] = found.predicted_weights(place), "currentColor", 1.5, 1.0
    picture = plane.plane(
        "The decision boundary with and without one item",
        *(plane.border(found.grid @ w, c, width, opacity=o) for w, c, width, o in lines.values()),
        plane.labelled(found.toy, found.model.labels, mark_wrong=False),
        plane.spotlight(found.toy, found.rows[place]),
    )
    entries = {name: svg.swatch(c, width, opacity=o) for name, (_, c, width, o) in lines.items()}
    heading = f"Round 1's boundary, with {'and without ' * revealed}the chosen item"
    panels = [panel(heading, picture, svg.key(entries))]
    if revealed:
        predictions = {"influence function": found.first_order, "corrected": found.corrected}
        chart = plots.agreement(found.real, predictions, place)
        panels.append(panel("How far an item's own score falls without it", chart))
    predicted, real = round(found.first_order[place], 2), round(found.real[place], 2)
    margin = max(round(predicted / 10, 2), 0.02)
    question = Question.about_gap(
        f"The influence function says that the chosen item's score falls by {predicted:z.2f} "
        "without it. What will retraining find?",
        ["A smaller fall", f"The same, within {margin:.2f}", "A larger fall"],
        round(real - predicted, 2),
        margin,
    )
    return View(panels, question, removal_finding(found, place), _removal_exercise(found, place, C))


def rules_finding(ours: Run, printed: Run) -> str:
    toy, rows = ours.toy, ours.toy.ambiguous
    by_score, by_impact = (
        toy.credit(argmax_mask(fitted.preferences(0)))[rows].mean() for fitted in (ours, printed)
    )
    return (
        "From the same first model, the best score is the true label for "
        f"<b>{points(by_score)}%</b> of the ambiguous items, and the largest impact for "
        f"<b>{points(by_impact)}%</b>. After their last relabelling, the runs have "
        f"<b>{points(ours.final_accuracy)}%</b> and <b>{points(printed.final_accuracy)}%</b> of "
        f"all labels right; guessing gets {points(toy.chance)}%."
    )


def _best(values: Vector) -> str:
    return listed([LABELS[label] for label in np.flatnonzero(argmax_mask(values[None]))])


def _rule_panel(name: str, measure: str, fitted: Run, round_number: int, row: int) -> str:
    place, toy = fitted.place(round_number), fitted.toy
    values = fitted.preferences(place)[row]
    title = f"The item's {measure} favours {_best(values.round(2))}"
    return panel(
        f"{name}: {points(fitted.accuracies[place + 1])}% right after round {place + 1}",
        _model_picture(fitted, place, plane.spotlight(toy, row), relabelled=True),
        svg.key(plane.WRONG_KEY | plane.CHOSEN_KEY),
        plots.label_bars({title: values}, toy.candidates[row], toy.truth[row], ["z.2f"]),
    )


def _rules_exercise(ours: Run, printed: Run, shown: int) -> Exercise:
    """On the other item about which the rules differ most clearly."""
    rows = ours.toy.ambiguous[ours.toy.ambiguous != shown]
    both = np.array([fitted.preferences(0)[rows] for fitted in (ours, printed)])
    ranked, (by_score, by_impact) = np.sort(both), both.argmax(axis=2)
    clearest = ((ranked[..., -1] - ranked[..., -2]).min(axis=0) * (by_score != by_impact)).argmax()
    row, (scores, impacts) = rows[clearest], both[:, clearest]
    labels = np.flatnonzero(ours.toy.candidates[row])
    return Exercise(
        f"In round 1, another item is labelled {LABELS[ours.labels[0][row]]}. Its leave-one-out "
        f"scores are {plots.by_label(scores, labels, 'z.2f')}. Its impacts are "
        f"{plots.by_label(impacts, labels, 'z.2f')}. Which label does each rule choose? Why can a "
        "large impact be a bad sign?",
        f"Leave-one-out chooses <b>{_best(scores)}</b> and the printed rule "
        f"<b>{_best(impacts)}</b>. The true label is {LABELS[ours.toy.truth[row]]}. A label that "
        "the model already expects has a small gradient, so adopting it changes the model little.",
    )


def _rules(draw: int, revealed: bool, round_number: int, item: int) -> View:
    ours, printed = (run(P, R, rule, draw) for rule in RULES)
    toy = ours.toy
    row = toy.ambiguous[item - 1]
    panels = [_rule_panel("Leave-one-out", "score", ours, round_number, row)]
    if revealed:
        panels.append(_rule_panel("As printed", "impact", printed, round_number, row))
    question = Question.about_gap(
        f"Guessing gets {points(toy.chance)}% right. How does the printed rule end?",
        ["Below guessing", "Within 3 points of it", "Above guessing"],
        points(printed.final_accuracy) - points(toy.chance),
        3,
    )
    return View(panels, question, rules_finding(ours, printed), _rules_exercise(ours, printed, row))


SLIDES = (
    Slide(
        "Round by round",
        "**PLL-IF** starts each item on a random candidate. It fits a model, asks what the model "
        "would say of each item had it never seen it, relabels, and repeats.",
        (_round("round", 1), controls.AMBIGUOUS, controls.FALSE_LABELS),
        _rounds,
        {
            "Fit a support vector machine for each label $c$. The target $t$ is +1 for the items "
            "that now have that label, else −1, and $(u)_+$ means $\\max(u, 0)$ throughout.": (
                r"\min_{w_c}\ \tfrac12 \|w_c\|^2 + C \textstyle\sum_i (1 - t_{ic} f_{ic})_+^2"
            ),
            "From its score $f$ take out the item's own pull $s$ at its leverage $h$ "
            "(see the next part).": (
                r"f^{-i}_{ic} = f_{ic} - \frac{h_{ic}\, s_{ic}}{1 - 2C h_{ic}}"
            ),
            f"A random {METHOD.move_share:.0%} of the items move to their best candidate. The "
            "rest wait, which damps swings.": r"y_i \leftarrow \arg\max_{c \in S_i} f^{-i}_{ic}",
        },
        (
            "PLL-IF is the method of Gong, Yuan and Bao (ICML 2022). Each item holds exactly one "
            "label at a time, and the crosses mark the wrong ones, which the method cannot see.",
            "Ask why a model that is fitted to random candidates is of any use. The true label is "
            "in every set, while the false ones scatter, so the true label is still the commonest "
            "in its region.",
            "After the reveal, step through **Round** with the arrow keys and watch the boundary "
            "settle. Then set **p** to 100% and **r** to 3. The method may still find the "
            "clusters, but nothing tells it their names.",
        ),
    ),
    Slide(
        "Against retraining",
        "An **influence function** predicts how the model would change without an item, with no "
        "retraining. Here the model is really retrained as well, to check it.",
        (
            controls.Count(
                "removed",
                "Item left out",
                "A selection of the items, from the most influential to the least.",
                1,
                range(1, REMOVALS + 1),
            ),
            controls.Among(
                "C",
                "How closely the model fits (C)",
                "The weight of the loss. A larger C lets single items bend the model more.",
                3.0,
                _COSTS,
            ),
        ),
        _retraining,
        {
            "An item's influence is its gradient, seen through the curvature $H$ of the loss.": (
                r"\mathcal I(z) = -H^{-1} \nabla \ell(z)"
            ),
            "Here it comes down to the pull $s$ and the leverage $h$ of the item.": (
                r"\begin{aligned} s &= 2C\, t\, (1 - t f)_+ \\ h &= x^\top H^{-1} x \end{aligned}"
            ),
            "So without the item, its score should fall by": r"h\, s",
            "The item also adds to $H$. Correcting for that is exact, unless another item "
            "crosses the margin.": r"\frac{h\, s}{1 - 2C h}",
        },
        (
            "Retraining once for every item and every round would be far too slow. The influence "
            "function estimates the outcome from the one model that we already have.",
            "Points on the diagonal are exact predictions. The plain influence function forgets "
            "that the item also made the loss more curved, so it tends to predict too small a "
            "fall.",
            "Raise **C** until single items bend the model, and the two predictions part. Then "
            "move **Item left out** to the end, where the items hardly matter.",
        ),
    ),
    Slide(
        "The printed rule",
        "The paper's rule takes the candidate that would **change the model most**. So far we have "
        "taken the one that the model likes best without the item.",
        (_round("until", METHOD.rounds), controls.ITEM),
        _rules,
        {
            "The impact of an item's current label is that of removing the item.": (
                r"\Delta w_j = -\tfrac1n\, \mathcal I(x, j)"
            ),
            "The impact of another candidate is that of swapping to it.": (
                r"\Delta w_l = \tfrac1n \big(\mathcal I(x, l) - \mathcal I(x, j)\big)"
            ),
            "As printed (Eq. 12): take the largest impact.": (
                r"y_i \leftarrow \arg\max_{c \in S_i} \|\Delta w_c\|_1"
            ),
            "Leave-one-out: take the best score from the model without the item.": (
                r"y_i \leftarrow \arg\max_{c \in S_i} f^{-i}_{ic}"
            ),
        },
        (
            "Read the printed rule aloud and let the class argue for it. It sounds reasonable "
            "that the label with the most impact is the most informative one.",
            "A label that fits has almost no gradient, and an implausible label has a large one. "
            "The rule therefore tends to move an item to the candidate that fits worst.",
            "Set **Round** to 1, where both rules share one model, and compare what they pick for "
            "a few items. This is our reading of Eq. 12, since we found no code from the authors. "
            "PLL Studio offers both rules.",
        ),
    ),
)
