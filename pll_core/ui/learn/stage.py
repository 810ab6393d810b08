"""The frame around a slide: moving through the course, the controls, the notes and the handout."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pll_core.ui import address
from pll_core.ui.learn import board, course
from pll_core.ui.learn.controls import REVEAL, Control, Switch
from pll_core.ui.learn.course import DRAW, LESSONS, PLACES, Place
from pll_core.ui.routes import HANDOUT, NOTEBOOK, server_path

_STYLES = [Path(__file__).with_name(name) for name in ("board.css", "stage.css")]


def _query() -> dict[str, str]:
    return st.query_params.to_dict()


def _go(place: Place, *, revealed: bool = False) -> None:
    """Show this slide, and keep every slide's settings."""
    lecture = course.lecture_at(place, _query()) | {REVEAL.name: REVEAL.written(revealed)}
    address.put(**dict.fromkeys(course.NAMES) | lecture)


def _step(by: int) -> None:
    """Move by one step of the lecture, in which each slide comes before and after its reveal."""
    shown, lecture = Place.of(_query()), course.lecture(_query())
    places = [place for place in PLACES if place in lecture or place == shown]
    now = 2 * places.index(shown) + REVEAL.read(address.get(REVEAL.name))
    index, revealed = divmod(min(max(now + by, 0), 2 * len(places) - 1), 2)
    _go(places[index], revealed=bool(revealed))


def _start_of(lesson: int) -> Place:
    parts = (place for place in course.lecture(_query()) if place.lesson == lesson)
    return next(parts, Place(lesson, 1))


def _slide_menu(shown: Place) -> None:
    """The slide's number, which opens the choice of the lecture's slides."""
    by_number = {str(place): place for place in PLACES}
    tied = address.control(
        course.SLIDES,
        list(map(str, course.chosen(_query()))),
        lambda numbers: course.written([by_number[number] for number in numbers]),
    )
    with st.popover(f"Slide {shown}", type="tertiary", key="slide-menu"):
        st.container(width=520).pills(
            "Choose the slides of your lecture. **Next**, **Back** and the handout skip the "
            "others. With none chosen, the lecture has them all.",
            by_number,
            selection_mode="multi",
            format_func=lambda number: f"{number} {by_number[number].slide.title}",
            **tied,
        )


def _choose(
    name: str, titles: dict[int, str], now: int, place_of: Callable[[int], Place], variant: str = ""
) -> None:
    # The address must name the old slide until its settings have been put aside.
    tied = address.control(name, now, lambda _: address.get(name), variant=variant)

    def chosen() -> None:
        tied["on_change"]()
        _go(place_of(st.session_state[tied["key"]]))

    st.segmented_control(
        name.capitalize(),
        titles,
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        key=tied["key"],
        on_change=chosen,
    )


def _title_bar(place: Place) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="lessons"):
        st.title("Learn", width="content", anchor=False)
        titles = {number: f"{number} · {title}" for number, (title, _) in enumerate(LESSONS)}
        _choose("lesson", titles, place.lesson, _start_of)
        st.space("stretch")
        _slide_menu(place)
        st.button("Back", key="step-back", on_click=_step, args=(-1,))
        meaning = "Reveals the answer, or else goes to the next slide. Page Down does the same."
        st.button("Next", key="step-next", help=meaning, type="primary", on_click=_step, args=(1,))


def _intro(place: Place) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="intro"):
        if len(slides := LESSONS[place.lesson][1]) > 1:
            titles = {part: slide.title for part, slide in enumerate(slides, 1)}
            lesson = place.lesson
            _choose("part", titles, place.part, lambda part: Place(lesson, part), f"-{lesson}")
        st.markdown(place.slide.intro, width="stretch")


def _tools(notes: Sequence[str], draw: int) -> DeltaGenerator:
    """Draw the speaker's tools. Returns the place for the handout's links."""
    with st.container(horizontal=True, horizontal_alignment="distribute", gap=None):
        with st.popover("Notes", icon=":material/speaker_notes:", type="tertiary"):
            st.container(width=520).markdown("\n\n".join(notes))
        links = st.popover("Handout", icon=":material/print:", type="tertiary").empty()
        st.button(
            DRAW.label,
            icon=":material/casino:",
            help=f"{DRAW.help} This is draw {draw}.",
            type="tertiary",
            on_click=lambda: address.put(draw=DRAW.written(draw % DRAW.values[-1] + 1)),
        )
    return links


def _handout_links(place: Place) -> str:
    lecture = course.lecture_at(place, _query())
    files = {
        "Handout for students": f"{HANDOUT}?{urlencode(lecture)}",
        "Handout with speaker's notes": f"{HANDOUT}?{urlencode(lecture)}&notes=true",
        "Jupyter notebook": NOTEBOOK,
    }
    links = "".join(
        f'<a class="pll-download" role="button" href="{escape(server_path(route))}" '
        f'target="_blank">{label}</a>'
        for label, route in files.items()
    )
    return (
        '<div class="pll-handouts">A handout is one HTML file. It has your slides at the '
        f"settings that you gave them, and exercises with their answers at the end.{links}</div>"
    )


def _value(control: Control, place: Place) -> Any:
    value = control.read(address.get(control.name))
    tied = address.control(control.name, value, control.written, variant=f"-{place}")
    return control.widget(help=control.help, **tied)


@st.fragment
def _body(place: Place, draw: int, links: DeltaGenerator) -> None:
    controls = [*place.slide.controls, REVEAL]
    widths = [1.1 if isinstance(control, Switch) else 2 for control in controls]
    values = []
    for column, control in zip(
        st.columns(widths, gap="medium", vertical_alignment="center"), controls, strict=True
    ):
        with column:
            values.append(_value(control, place))
    revealed = values.pop()
    board.show(place.slide.view(draw, revealed, *values), revealed)
    links.html(_handout_links(place))


def show() -> None:
    place = Place.of(_query())
    _go(place, revealed=REVEAL.read(address.get(REVEAL.name)))  # drops what no control can take
    draw = DRAW.read(address.get(DRAW.name))
    for style in _STYLES:
        st.html(style)
    _title_bar(place)
    _intro(place)
    pictures, side = st.columns([2.75, 1], gap="medium")
    with side:
        links = _tools(place.slide.notes, draw)
        formulas = place.slide.formulas.items()
        steps = (f"{words}\n\n$$\n{latex}\n$$" for words, latex in formulas)
        st.container(border=True, key="formulas").markdown("\n\n".join(steps))
    with pictures:
        _body(place, draw, links)
