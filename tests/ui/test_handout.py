"""The handout: what it holds, and that its answers follow from the numbers in its tasks."""

import re
from math import exp, log

import pytest

from pll_core.ui.learn import handout
from pll_core.ui.learn.course import PLACES
from pll_core.ui.learn.slide import points

CHANGED = {
    "draw": "2", "lesson": "3", "K": "15", "lambda": "0.5", "1.1.p": "0.3", "1.1.r": "3",
    "2.1.round": "4", "2.2.C": "30", "2.2.removed": "9", "4.1.company": "0.4", "5.2.width": "0.07",
    "5.1.item": "3", "6.2.copiers": "1", "6.3.votes": "2",
}  # fmt: skip


def numbers(html):
    text = re.sub(r"<[^>]*>", " ", html).replace("−", "-")
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]


def view(number, query):
    place = next(place for place in PLACES if str(place) == number)
    return place.slide.view(int(query.get("draw", 1)), True, *place.values(query))


def shares(*logits):
    return [100 * exp(each) / sum(map(exp, logits)) for each in logits]


def after_a_vote(*given):
    *belief, right, slip = given
    return [
        sum(max(p * (right if c == v else slip) for c, p in enumerate(belief)) for v in range(4))
    ]


# How a student gets from the numbers of each task, in their order, to the answer's bold ones.
WORKING = {
    "1.1": lambda some, total, r: [total - some + some / (r + 1)],
    "2.1": lambda _, f, h, s, C: [f - h * s / (1 - 2 * C * h)],
    "2.2": lambda h, s, C: [h * s, h * s / (1 - 2 * C * h)],
    "3.1": lambda A, B, *rest: [
        min(max(d, 0), 1) for d in ((1 + 2 * rest[-1] * B) / (1 + 2 * rest[-1] * A), B / A)
    ],
    "4.1": lambda some, total, gamma: [some / total, (total / some - 1) ** gamma],
    "4.2": lambda _, total, confidence: [total * (1 - confidence)],
    "5.1": lambda *given: shares(*given[:-1]),
    "5.2": lambda p, f, h: [(f - h * p) / (1 - h)],
    "6.1": lambda a, others: [100 * ((a / 100) ** 2 + (1 - a / 100) ** 2 / others)],
    "6.2": lambda a, b, q: [log((q - 1) * each / (1 - each)) for each in (a, b)],
    "6.3": after_a_vote,
}


@pytest.mark.parametrize("query", [{}, CHANGED], ids=["defaults", "changed"])
@pytest.mark.parametrize("number", WORKING)
def test_an_exercise_can_be_worked_by_hand(number, query):
    exercise = view(number, query).exercise
    bold = re.findall(
        r"\d+(?:\.(\d+))?", " ".join(found := re.findall("<b>(.*?)</b>", exercise.answer))
    )
    worked, given = WORKING[number](*numbers(exercise.task)), numbers(" ".join(found))
    assert len(given) >= len(worked)
    for mine, theirs, decimals in zip(worked, given, bold, strict=False):
        assert mine == pytest.approx(theirs, abs=1.5 * 10 ** -len(decimals))


@pytest.mark.parametrize("query", [{}, CHANGED], ids=["defaults", "changed"])
def test_the_right_option_is_the_one_that_the_finding_bears_out(query):
    def options_hold(option, value):
        ends = numbers(option)
        if len(ends) == 2:
            return ends[0] <= value <= ends[1]
        return value < ends[0] if option.startswith("Under") else value >= ends[0]

    for number, place in ("4.1", 0), ("4.2", 1):
        found = view(number, query)
        value = numbers(found.finding)[place]
        holding = [n for n, each in enumerate(found.question.options) if options_hold(each, value)]
        assert holding == [found.question.right]
    for number, own, other, margin in ("5.3", 1, 2, 2), ("2.3", 3, 4, 3), ("6.2", 0, None, 2):
        found = view(number, query)
        said = numbers(found.finding)
        gap = said[own] - (numbers(found.question.text)[0] if other is None else said[other])
        assert found.question.right == (1 if abs(gap) <= margin else 2 if gap > 0 else 0)


@pytest.mark.parametrize("query", [{}, CHANGED], ids=["defaults", "changed"])
def test_the_finding_gives_the_figures_that_settle_the_question(query):
    def said(number):
        found = view(number, query)
        return found.question, numbers(" ".join(re.findall("<b>(.*?)</b>", found.finding)))

    question, (known, _) = said("0.2")
    assert question.options[question.right] == f"{known:g}"
    question, (left, right) = said("1.1")
    assert question.right == (0 if left > right else 1 if left == right else 2)
    for number in ("3.1", "6.1"):
        question, figures = said(number)
        assert question.right == figures.index(max(figures[:3]))
    question, (gain, *_) = said("6.3")
    gains = re.findall(r"([\d.]+) points", view("6.3", query).pictures())
    assert gain == float(gains[question.right]) == max(map(float, gains))
    assert f"<header>{len(gains)} of the 400 items" in view("6.3", query).pictures()


@pytest.mark.parametrize("removed", ["1", "2", "20"])
def test_retraining_is_judged_by_the_margin_that_the_class_is_told(removed):
    found = view("2.2", {"draw": "2", "2.2.removed": removed})
    (real, predicted, *_), (margin,) = numbers(found.finding), numbers(found.question.options[1])
    gap = round(real - predicted, 2)
    assert found.question.right == (1 if abs(gap) <= margin else 2 if gap > 0 else 0)
    assert f"<b>{predicted:.2f}</b>" not in found.exercise.answer


@pytest.mark.parametrize("query", [{}, {"draw": "2"}])
def test_pll_if_ends_with_one_accuracy_on_every_slide(query):
    last_round = numbers(view("2.1", query | {"2.1.round": "10"}).finding)[-1]
    by_rules, beside_auto = (numbers(view(n, query).finding) for n in ("2.3", "5.3"))
    assert by_rules[2] == beside_auto[4] == (200 * last_round + 80) // 160


def test_a_half_is_rounded_up_as_a_student_does():
    for total in (80, 400):
        for right in range(total + 1):
            assert points(right / total) == (200 * right + total) // (2 * total)


@pytest.mark.parametrize("query", [{}, CHANGED], ids=["defaults", "changed"])
def test_an_exercise_about_the_best_label_has_a_clear_best(query):
    values = numbers(view("2.3", query).exercise.task)[1:]
    shares = numbers(view("5.3", query).exercise.task)[1:]
    assert sum(shares) == pytest.approx(1)
    for *_, second, first in map(sorted, (values[:3], values[3:], shares)):
        assert first - second > 0.04


def test_the_handout_has_every_slide_at_its_own_settings():
    usual, changed = (handout.html(query).split("<article")[1:] for query in ({}, CHANGED))
    assert len(changed) == len(PLACES) + 1
    pages = dict(zip(map(str, PLACES), changed, strict=False))
    assert "Neighbours (K): 15 · Smoothing (λ): 0.5" in pages["3.1"]
    assert "<b>24 of 80</b>" in pages["1.1"]
    assert "Round: 4 · Ambiguous items (p): 70%" in pages["2.1"]
    for place, page in zip(PLACES, changed, strict=False):
        found = view(str(place), CHANGED)
        assert place.slide.view(2, False, *place.values(CHANGED)).pictures() in page
        for revealed in (found.pictures(), found.finding):
            assert revealed not in page
            assert revealed in changed[-1]
        assert found.exercise.task in page
        assert found.exercise.answer not in page
        assert found.exercise.answer in changed[-1]
    assert usual[-1] != changed[-1]


def test_only_the_speaker_gets_the_notes_and_nothing_is_left_unrendered():
    students, speaker = handout.html({}), handout.html({"notes": "true"})
    assert "Notes for the speaker" not in students
    assert speaker.count("Notes for the speaker") == len(PLACES)
    assert view("0.1", {}).finding in speaker.split("<article")[1]
    body = speaker.split("</style>")[1]
    assert not re.search(r"\$|\*\*|\\[a-z]|<mi>&<|<script", body)
    assert not re.search(r'(href|src)="(?!#|data:)', speaker)


def test_the_handout_has_only_the_chosen_slides():
    page = handout.html({"slides": "6.2-0.3-9.9"})
    for mark in ('id="slide-', 'href="#slide-', "<dt>"):
        assert re.findall(rf"{mark}([\d.]+)", page) == ["0.3", "6.2"]
    assert "When it fails" not in page


def test_an_address_cannot_put_its_own_text_into_the_handout():
    names = (
        "slides",
        "lesson",
        "part",
        "draw",
        "notes",
        "p",
        "4.1.method",
        "0.3.nobody",
        "3.1.lambda",
    )
    assert handout.html(dict.fromkeys(names, "<script>")) == handout.html({})
