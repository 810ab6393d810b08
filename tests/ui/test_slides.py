"""Each slide at the ends of its sliders: it draws, and what it says is so."""

import re
from itertools import product
from xml.etree import ElementTree

import pytest
from streamlit.testing.v1 import AppTest

from pll_core.lessons.leaving_out import run_auto
from pll_core.lessons.relabelling import run
from pll_core.ui.learn import board, plane
from pll_core.ui.learn.controls import Share, Switch
from pll_core.ui.learn.course import PLACES, Place
from pll_core.ui.widgets.theme import label_colour


def stage():
    from pll_core.ui.learn import stage

    stage.show()


@pytest.fixture
def boards(monkeypatch):
    shown = []
    monkeypatch.setattr(board, "_component", lambda key, data: shown.append(data["html"]))
    return shown


def opened(**query):
    app = AppTest.from_function(stage, default_timeout=120)
    app.query_params.update({name: str(value) for name, value in query.items()})
    assert not app.run().exception
    return app


def address(app):
    return {name: "".join(value) for name, value in app.query_params.items()}


def press(app, label):
    assert not next(each for each in app.button if each.label == label).click().run().exception


def plain(html):
    return "".join(ElementTree.fromstring(f"<div>{html}</div>").itertext())


def words(html):
    return "".join(ElementTree.fromstring(f"<div>{html}</div>")[-1][-1].itertext())


def ends(control):
    if isinstance(control, Share | Switch):
        return type(control.default)(0), type(control.default)(1)
    return control.values[0], control.values[-1]


@pytest.mark.parametrize("place", PLACES, ids=str)
def test_a_slide_asks_and_answers_at_every_end_of_its_controls(place):
    slide, pictures = place.slide, set()
    assert slide.notes
    for values in product(*map(ends, slide.controls)):
        before, after = (slide.view(1, revealed, *values) for revealed in (False, True))
        question = after.question
        assert before.question == question
        assert question.text.endswith("?")
        assert 0 <= question.right < len(set(question.options)) == len(question.options) > 1
        assert before.pictures() != after.pictures()
        for text in (after.finding, after.exercise.answer):
            assert plain(text).endswith(".")
        everything = before.pictures() + after.pictures() + after.finding + after.exercise.task
        assert plain(everything)
        assert not re.search(r"nan|inf\b", re.sub('href="[^"]*"', "", everything))
        pictures.add(after.pictures())
    assert len(pictures) > len(slide.controls)


def test_next_reveals_and_moves_on_and_every_slide_keeps_its_settings(boards):
    app = opened(lesson=1, p=0.3, draw=2)
    assert "Predict" in boards[-1]
    assert "pll-answer" not in boards[-1]
    press(app, "Next")
    assert "pll-answer" in boards[-1]
    first = boards[-1]
    press(app, "Next")
    assert address(app) == {"lesson": "2", "draw": "2", "1.1.p": "0.3"}
    app.slider[1].set_value(0.9).run()
    press(app, "Back")
    assert address(app) == {
        "lesson": "1",
        "draw": "2",
        "p": "0.3",
        "2.1.p": "0.9",
        "reveal": "true",
    }
    assert boards[-1] == first


def test_a_lecture_of_some_slides_skips_the_others(boards):
    app = opened(lesson=1, slides="6.2-0.3-nine", reveal="true")
    chosen = {"slides": "0.3-6.2"}
    press(app, "Next")
    assert address(app) == {"lesson": "6", "part": "2"} | chosen
    press(app, "Back")
    assert address(app) == {"lesson": "0", "part": "3", "reveal": "true"} | chosen
    for _ in range(2):
        press(app, "Back")
        assert address(app) == {"lesson": "0", "part": "3"} | chosen


def test_the_lecture_stops_at_both_ends(boards):
    for query, button in (
        ({"lesson": "0"}, "Back"),
        (PLACES[-1].link() | {"reveal": "true"}, "Next"),
    ):
        press(app := opened(**query), button)
        assert address(app) == query


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ({}, "0.1"),
        ({"project": "job"}, "0.1"),
        ({"p": "0.3"}, "1.1"),
        ({"reveal": "true"}, "1.1"),
        ({"draw": "2"}, "1.1"),
        ({"lesson": "0", "draw": "2"}, "0.1"),
        ({"lesson": "4", "part": "2"}, "4.2"),
        ({"lesson": "4", "part": "3"}, "4.1"),
        ({"lesson": "seven", "part": "2"}, "0.1"),
    ],
)
def test_the_course_opens_with_the_story_unless_a_link_says_otherwise(query, place):
    assert str(Place.of(query)) == place


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"p": 0.0, "epsilon": 0.3}, "at most 0% of the time on the left"),
        ({"p": 0.3, "epsilon": 1.0}, "On the right, counting cannot"),
        ({"p": 1.0, "r": 3, "epsilon": 0.3}, "On the left, counting cannot"),
        ({"lesson": 2, "p": 0.0, "round": 10}, "No item is ambiguous"),
        ({"lesson": 2, "p": 1.0, "r": 3}, "names by luck"),
        ({"lesson": 2, "p": 0.05, "r": 1, "round": 10}, "settled and stopped"),
        ({"lesson": 3, "lambda": 0}, "tie at +1, a guess worth 53%"),
        ({"lesson": 4}, "appear only together"),
        ({"lesson": 4, "mutual": "false"}, "Square is a candidate of 100% of the circles"),
        ({"lesson": 4, "part": 2, "method": "auto"}, "set them aside"),
        ({"lesson": 4, "part": 2, "scrambled": 0.0}, "sound for 100% of the items"),
        ({"lesson": 0, "photos": 1}, "cannot tell who this is"),
        ({"lesson": 0}, "and that is right"),
        ({"lesson": 0, "part": 2, "photos": 6}, "rightly left without a name"),
        ({"lesson": 0, "part": 3, "nobody": "false"}, "two share one in photo 4"),
        ({"lesson": 0, "part": 3}, "for nobody in the caption"),
        ({"lesson": 6, "careless": 0, "copiers": 0}, "singles nobody out"),
        ({"lesson": 0, "part": 2}, "all 8 faces, with a confidence of 98% or more"),
        ({"lesson": 5}, "The pushes for square are lost"),
        ({"lesson": 6}, "as 1 voice, since they answer alike"),
    ],
)
def test_the_finding_follows_the_settings(boards, query, said):
    opened(reveal="true", **query)
    assert said in words(boards[-1])


def test_a_rounds_moves_add_up_to_the_next_rounds_accuracy(boards):
    opened(lesson=2, reveal="true")
    _, right, mended, spoilt, other, left = map(int, re.findall(r"\d+", words(boards[-1])))
    now, following = run(0.7, 2, "leave-one-out", 1).accuracies[:2]
    before, after = run(0.7, 2, "leave-one-out", 1).labels[:2]
    assert (right, mended + spoilt + other) == (round(80 * now), (before != after).sum())
    assert (mended - spoilt) / 80 == pytest.approx(following - now)
    assert left == round(80 * following)


@pytest.mark.parametrize("number", [1, 4, 10])
def test_every_slide_shows_pll_if_as_it_is_after_the_round(number):
    def marked(view):
        """The round and the accuracy of the chart's last marked point, read off its axes."""
        chart = ElementTree.fromstring(f"<div>{view.panels[1]}</div>").findall("svg")[-1]
        ticks, mark = {each.text: each for each in chart.iter("text")}, chart.findall("circle")[-1]
        assert float(mark.get("cx")) == float(ticks[str(number)].get("x"))
        half, full = (float(ticks[share].get("y")) for share in ("50%", "100%"))
        return round(40 + 40 * (half - float(mark.get("cy"))) / (half - full))

    fitted = run(0.7, 2, "leave-one-out", 1)
    labels = fitted.labels[number]
    right = (labels == fitted.toy.truth).sum()
    rounds = Place(2, 1).slide.view(1, True, number, 0.7, 2)
    rules, joined = (Place(lesson, 3).slide.view(1, True, number, 1) for lesson in (2, 5))
    assert marked(rounds) == marked(joined) == right
    assert f"{(200 * right + 80) // 160}% right after round {number}" in rules.panels[0]
    for view in (rounds, rules):
        assert plane.labelled(fitted.toy, labels) in view.panels[0]


@pytest.mark.parametrize("item", [1, 25, 40])
def test_the_lines_are_the_strongest_pushes_whether_for_a_candidate_or_not(item):
    found, picture = run_auto(1), Place(5, 1).slide.view(1, True, item).panels[0]
    row, drawn = found.toy.ambiguous[item - 1], {True: [], False: []}
    for other, (push, label) in enumerate(zip(found.pushes(row), found.fit.labels, strict=True)):
        line = plane.segments(found.toy.points[[[row, other]]], label_colour(label), 1)
        drawn[line.split("stroke-width")[0] in picture].append(push[label])
    assert f"The {len(drawn[True])} items" in picture
    assert min(drawn[True]) > max(drawn[False])


@pytest.mark.parametrize(
    ("lesson", "bad"),
    [
        (1, {"p": "1.5", "r": "0", "epsilon": "much", "reveal": "perhaps", "draw": "-1"}),
        (1, {"p": "nan", "r": "4", "epsilon": "inf", "part": "2", "draw": "1e9"}),
        (3, {"K": "400", "lambda": "-1", "item": "57"}),
        (4, {"company": "", "method": "svm", "part": "0"}),
        (0, {"photos": "3", "face": "<b>", "6.1.copiers": "9"}),
        (6, {"careless": "-1", "copiers": "2.5"}),
    ],
)
def test_values_that_a_control_cannot_take_give_its_default(boards, lesson, bad):
    opened(lesson=lesson)
    assert address(opened(lesson=lesson, **bad)) == {"lesson": str(lesson)}
    assert boards[0] == boards[1]
