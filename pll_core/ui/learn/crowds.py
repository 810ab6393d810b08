"""Lesson 6: a crowd's annotators, the plain vote against the model, and buying more votes."""

import numpy as np

from pll_core.analysis.more_votes import expected_gain, gain_per_vote
from pll_core.lessons import crowds
from pll_core.lessons.crowds import BUDGETS, CAREFUL, ITEMS, MOST, POOL_SKILL, SKILL, Crowd
from pll_core.lessons.toy import LABELS
from pll_core.runtime.errors import counted
from pll_core.ui.learn import ballots, controls, plots
from pll_core.ui.learn.slide import Exercise, Question, Slide, View, listed, panel, points
from pll_core.ui.widgets.text import percent

_CARELESS = controls.Count(
    "careless", "Careless annotators", "They answer at random.", 2, range(MOST + 1)
)
_COPIERS = controls.Count(
    "copiers",
    "Copiers",
    f"They hand in the answers of one source, which is right {SKILL['copier']:.0%} of the time.",
    3,
    range(MOST + 1),
)
_ONE = {"careful": "a careful annotator", "careless": "a careless one", "copier": "a copier"}
_FIRST = np.arange(ballots.COLUMNS)


def _kinds_finding(crowd: Crowd, flagged: list[str], error: float) -> str:
    found = []
    if flagged:
        found.append(f"finds that <b>{listed(flagged)}</b> may answer at random")
    for group in crowd.report.groups:
        voices = counted(round(group.voices), "voice")
        found.append(f"counts <b>{listed(group.names)}</b> as {voices}, since they answer alike")
    by_vote = np.abs(crowd.agreement(crowd.majority.fit.labels) - crowd.agreement(crowd.truth))
    return (
        f"With no true label, the model {', and '.join(found) or 'singles nobody out'}. Its "
        f"accuracies are off by at most <b>{counted(points(error), 'point')}</b>, and the plain "
        f"vote's by {points(by_vote.max())}."
    )


def _agreement_exercise(crowd: Crowd) -> Exercise:
    pair, skill, others = (
        np.flatnonzero(crowd.of_kind("careful"))[:2],
        SKILL["careful"],
        len(LABELS) - 1,
    )
    first, second = (crowd.names[person] for person in pair)
    measured = crowd.agreement(crowd.votes[:, pair[0]])[pair[1]]
    return Exercise(
        f"{first} and {second} work apart. Each is right {skill:.0%} of the time, and otherwise "
        f"gives any of the {others} other labels. How often should they agree? What would you "
        "suspect of two such people who always agreed?",
        f"{skill:g}² + {1 - skill:.1f}² / {others} = <b>{skill**2 + (1 - skill) ** 2 / others:.1%}"
        f"</b>. On these {ITEMS} items they agree {measured:.1%} of the time. People who make "
        "mistakes and still always agree must share their mistakes.",
    )


def _kinds(draw: int, revealed: bool, careless: int, copiers: int) -> View:
    crowd = crowds.mixed_crowd(careless, copiers, draw)
    table, vote = crowd.report.table(), crowd.majority.fit.labels
    votes = ballots.vote_table(
        crowd, _FIRST, {"plain vote": vote}, kinds=revealed, revealed=revealed
    )
    panels = [panel(f"Each annotator's votes on {len(_FIRST)} of the {ITEMS} items", votes)]
    if revealed:
        chart = ballots.annotators(crowd, table, len(crowd.kinds) + 1)
        panels.append(panel("How often each of them is right", chart))
    agreement = crowd.agreement(vote)
    best = {kind: agreement[crowd.of_kind(kind)].max() for kind in SKILL if kind in crowd.kinds}
    leaders = [kind for kind, share in best.items() if share == agreement.max()]
    question = Question(
        "Who agrees with the plain vote most often?",
        [*(_ONE[kind].capitalize() for kind in SKILL), "It is a tie"],
        list(SKILL).index(leaders[0]) if len(leaders) == 1 else len(SKILL),
    )
    first, *rest = ((_ONE[kind], f"<b>{ITEMS * share:.0f}</b>") for kind, share in best.items())
    counts = [f"{first[0]} agrees with the vote on {first[1]} items", *map(" on ".join, rest)]
    flagged = table["annotator"][table["flag"] == "random"].tolist()
    error = np.abs(table["accuracy"] - crowd.agreement(crowd.truth)).max()
    finding = f"At best, {listed(counts)}. "
    finding += _kinds_finding(crowd, flagged, error)
    return View(panels, question, finding, _agreement_exercise(crowd))


def _weight_exercise(crowd: Crowd) -> Exercise:
    accuracies = crowd.report.table()["accuracy"].to_numpy()
    people, others = [accuracies.argmax(), accuracies.argmin()], len(LABELS) - 1
    (best, worst), (high, low) = (crowd.names[p] for p in people), accuracies[people]
    first, second = (
        f"ln({others} × {a:.3f} / {1 - a:.3f}) = "
        f"<b>{plots.written(np.log(others * a / (1 - a)), 'z.2f')}</b>"
        for a in (high, low)
    )
    return Exercise(
        f"The model puts {best}'s accuracy at {high:.3f} and {worst}'s at {low:.3f}, and there are "
        f"{len(LABELS)} labels. What does a vote from each of them weigh? At what accuracy would a "
        "vote weigh nothing?",
        f"{best}'s vote weighs {first}, and {worst}'s weighs {second}. A vote weighs nothing at "
        f"{1 / len(LABELS):.0%}, which is what answering at random gets.",
    )


def _contest(draw: int, revealed: bool, careless: int, copiers: int) -> View:
    sweep = [crowds.mixed_crowd(careless, number, draw) for number in _COPIERS.values]
    series = {
        "the model": [each.accuracy(each.model) for each in sweep],
        "the plain vote": [each.accuracy(each.majority) for each in sweep],
    }
    crowd, (ours, plain) = sweep[copiers], (values[copiers] for values in series.values())
    alone = float(crowd.agreement(crowd.truth)[crowd.of_kind("careful")].mean())
    vote, model = crowd.majority.fit.labels, crowd.model.fit.labels
    disputed = np.flatnonzero(vote != model)
    if revealed:
        rows = {"plain vote": vote, "the model": model, "the truth": crowd.truth}
        shown = disputed[: ballots.COLUMNS]
        votes = ballots.vote_table(crowd, shown, rows, kinds=True, revealed=True)
        chart = plots.shares_over(
            plots.Axis("Copiers", _COPIERS.values, "g"),
            _COPIERS.values,
            series,
            {"one careful annotator": alone},
            copiers,
            ticks=plots.tenths_up_from(alone, *series["the model"], *series["the plain vote"]),
        )
        some = f"{len(shown)} of the" if len(shown) < len(disputed) else "The"
        panels = [
            panel(f"{some} {counted(len(disputed), 'item')} on which the two differ", votes),
            panel("How many labels are right", chart),
        ]
    else:
        votes = ballots.vote_table(crowd, _FIRST, {}, kinds=True, revealed=False)
        panels = [panel(f"Each annotator's votes on {len(_FIRST)} of the {ITEMS} items", votes)]
    question = Question.about_gap(
        f"One careful annotator gets {points(alone)}% right. How does the plain vote of all "
        f"{len(crowd.kinds)} do?",
        ["Worse", "The same, within 2 points", "Better"],
        points(plain) - points(alone),
        2,
    )
    won, lost = (int((labels == crowd.truth)[disputed].sum()) for labels in (model, vote))
    finding = (
        f"The plain vote gets <b>{points(plain)}%</b> right and the model <b>{points(ours)}%</b>. "
        f"They differ on {counted(len(disputed), 'item')}. Of those, the model has {won} right and "
        f"the vote {lost}."
    )
    return View(panels, question, finding, _weight_exercise(crowd))


def _gain_exercise(crowd: Crowd) -> Exercise:
    row = int(crowd.model.confidence.argmin())
    belief, every = crowd.model.distributions[row], np.arange(len(LABELS))
    slip = (1 - POOL_SKILL) / (len(LABELS) - 1)
    chances = np.where(np.eye(len(LABELS)), POOL_SKILL, slip)
    gain = gain_per_vote(belief[None], chances[None], look_ahead=1)[0]
    terms = " + ".join(f"{term:.3f}" for term in (belief[:, None] * chances).max(axis=0))
    return Exercise(
        f"The most doubtful item has the probabilities {plots.by_label(belief, every, '.3f')}. "
        f"One more annotator gives the true label with probability {POOL_SKILL:g}, and each other "
        f"label with {slip:.1f}. You then take the likeliest label. What is your chance of being "
        "right?",
        "For each answer, take the largest product of a label's probability and the chance of "
        f"that answer under it: {terms} = <b>{belief.max() + gain:.2f}</b>. Without the vote it "
        f"is {belief.max():.2f}.",
    )


def _three_items(crowd: Crowd, draw: int) -> list[int]:
    """Three items whose votes are split in different ways, as far as there are that many ways."""
    splits = np.sort(crowd.dataset.vote_matrix.toarray(), axis=1)[:, ::-1]
    firsts = np.unique(splits, axis=0, return_index=True)[1]
    chosen = firsts[np.unique([0, len(firsts) // 2, len(firsts) - 1])].tolist()
    return np.random.default_rng([draw, 9]).permutation(chosen).tolist()


def _buying(draw: int, revealed: bool, votes_each: int, budget: int) -> View:
    bought, now = crowds.purchase(votes_each, draw), BUDGETS.index(budget)
    crowd = bought.before
    items = _three_items(crowd, draw)
    names = [f"Item {number}" for number in range(1, len(items) + 1)]
    series = {
        "where the model asks": [each.accuracy(each.model) for each in bought.chosen],
        "on random items": [each.accuracy(each.model) for each in bought.at_random],
    }
    start = crowd.accuracy(crowd.model)
    picture = ballots.items_to_ask(crowd, items, names, revealed)
    panels = [panel(f"{len(items)} of the {ITEMS} items", picture)]
    if revealed:
        ticks = plots.tenths_up_from(*(min(values) for values in series.values()))
        axis = plots.Axis("Votes bought", BUDGETS, "g")
        chart = plots.shares_over(axis, BUDGETS, series, {"before": start}, now, ticks=ticks)
        panels.append(panel("How many labels are right", chart))
    gains = expected_gain(crowd.model)[items]
    best = int(gains.argmax())
    question = Question(
        "You can pay for one more vote. On which item is it worth most?", names, best
    )
    before, chosen, at_random = (
        round(ITEMS * (1 - share)) for share in (start, *(each[now] for each in series.values()))
    )
    finding = (
        f"{names[best]} is only {percent(crowd.model.confidence[items[best]])} sure, and a vote "
        f"should add <b>{100 * gains[best]:.1f} points</b> to that. The model starts with "
        f"<b>{before}</b> wrong labels. After {budget} more votes where it asks for them, it has "
        f"<b>{chosen}</b>. The same number on random items leaves <b>{at_random}</b>."
    )
    return View(panels, question, finding, _gain_exercise(crowd))


SLIDES = (
    Slide(
        "The annotators",
        f"In this crowd, {CAREFUL} annotators are **careful**, the **careless** ones "
        "answer at random, and the **copiers** share one poor source.",
        (_CARELESS, _COPIERS),
        _kinds,
        {
            "An annotator with accuracy $a$ gives the true label $y$ this often.": (
                r"P(v = y) = a"
            ),
            "Two who work apart, with $q$ labels, agree when both are right or make the same "
            "mistake.": r"a_1 a_2 + \frac{(1 - a_1)(1 - a_2)}{q - 1}",
            "So agreement shows the accuracies, with no true label. A group that agrees far more "
            "than that has a dependence $d$, and its $k$ members count as fewer voices.": (
                r"\frac{k}{1 + d\, (k - 1)}"
            ),
        },
        (
            "The votes on an item are a candidate set with counts and names attached. Unlike a "
            "caption, they may all be wrong. These items have no features, so the votes are all "
            "that the model has.",
            "Give the class a minute to find the copiers and the careless rows. Equal rows are "
            "easy to see, and a careless row is hard to tell from a careful one.",
            "Many projects rate annotators by agreement with the majority. Raise **Copiers** to "
            "show how a block that votes together becomes the majority, and is then rewarded.",
        ),
    ),
    Slide(
        "Vote or model?",
        "The **plain vote** counts every answer once. The **model** in auto weighs each answer by "
        "what it has learned about its annotator.",
        (_CARELESS, _COPIERS),
        _contest,
        {
            "The plain vote takes the label with the most votes $v$.": (
                r"\arg\max_c \textstyle\sum_k [v_k = c]"
            ),
            "A weighted vote gives each annotator $k$ a weight.": (
                r"\arg\max_c \textstyle\sum_k w_k\, [v_k = c]"
            ),
            "For independent people and $q$ labels, the best weight follows from the accuracy.": (
                r"w_k = \ln \frac{(q - 1)\, a_k}{1 - a_k}"
            ),
            "The model estimates the labels and the accuracies in turn, and leaves each item out "
            "of the counts that judge it.": (
                r"a_k \approx \tfrac{1}{n - 1} \textstyle\sum_{j \ne i} P_j(v_{jk})"
            ),
        },
        (
            "A crowd is wise only if its members are better than chance and make their own "
            "mistakes. Careless people break the first condition, and copiers the second.",
            "After the reveal, read one column from top to bottom. Count the votes, then count "
            "again without the careless rows and with the copiers as one.",
            "Set both sliders to 0. Among equally good people the model has nothing to learn, and "
            "it differs from the vote mainly in how it breaks ties.",
        ),
    ),
    Slide(
        "One more vote",
        f"Votes cost money. Here every annotator is right {POOL_SKILL:.0%} of the time, and we "
        "can buy **one more vote** for some of the items.",
        (
            controls.Count(
                "votes", "Votes per item at first", "Before any vote is bought.", 3, range(2, 6)
            ),
            controls.Count("budget", "Votes to buy", "Each goes to another item.", 80, BUDGETS[1:]),
        ),
        _buying,
        {
            "Today an item is right as often as its likeliest label is true.": r"\max_c P_c",
            "After a further vote $v$, we would take the label that is then likeliest.": (
                r"\textstyle\sum_v \max_c P_c\, P(v \mid c)"
            ),
            "The gain is the difference, and is 0 if no answer could change the label. So the "
            "model also looks $m$ votes ahead, and takes the best gain for each vote.": (
                r"\max_m\ \text{gain}(m) / m"
            ),
        },
        (
            "A vote is worth something only if it can change the label. Ask what a single "
            "dissenting vote would do to the item on which everyone agrees. An item that takes two "
            "or more votes to change still shows a small gain, which is shared among those votes.",
            "The gain is in points of that item's chance of a right label. It is what the model "
            "expects beforehand, while the chart shows what really happened in this draw.",
            "Raise **Votes to buy**. The model's line flattens once the doubtful items have had "
            "their vote, and may then rise or dip by chance. On an item whose label already leads, "
            "one more vote can at most make a tie, which spoils about as many labels as it mends. "
            "**Draw again** shows this. The Deliver page makes this list for a real job.",
        ),
    ),
)
