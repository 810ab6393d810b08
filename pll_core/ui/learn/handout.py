"""The course as one HTML file that needs no server, script or network."""

import re
from pathlib import Path

from latex2mathml.converter import convert

from pll_core import __version__
from pll_core.ui.learn.course import DRAW, LESSONS, Place, Query, lecture
from pll_core.ui.learn.slide import View

_TITLE = "Learning from partial labels"
_PREFACE = (
    "<p>A caption names the people in a photo, and a crowd gives an item several labels, but "
    "neither says which label is the true one. This course shows how a program finds it, how sure "
    "it can be, and when it fails.</p><p>Each page has a question to predict and an exercise. The "
    '<a href="#answers">answers</a> are at the end.</p>'
)
_STYLES = [Path(__file__).with_name(name) for name in ("board.css", "handout.css")]


def _math(latex: str, display: str = "inline") -> str:
    """MathML, which browsers draw themselves. The converter lacks two of KaTeX's commands."""
    latex = latex.replace("{aligned}", "{split}").replace(r"\arg", r"\mathrm{arg}\,")
    return convert(latex, display=display)


def _marked_up(text: str) -> str:
    """A slide's **bold** and $LaTeX$ as HTML."""
    pieces = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text).split("$")
    return "".join(_math(piece) if odd % 2 else piece for odd, piece in enumerate(pieces))


def _heading(place: Place) -> str:
    return f"<span>{place} · {LESSONS[place.lesson][0]}</span>{place.slide.title}"


def _pictures(view: View) -> str:
    return f'<div class="pll-board">{view.pictures()}</div>'


def _outcome(view: View) -> str:
    return f'{_pictures(view)}<p class="finding">{view.finding}</p>'


def _slide(place: Place, view: View, query: Query, *, notes: bool) -> str:
    """A slide's page. Only the speaker's shows what the reveal brings."""
    slide, question = place.slide, view.question
    settings = " · ".join(
        f"{control.label}: {control.in_words(value)}"
        for control, value in zip(slide.controls, place.values(query), strict=True)
    )
    formulas = "".join(
        f"<div>{_marked_up(words)}{_math(latex, 'block')}</div>"
        for words, latex in slide.formulas.items()
    )
    spoken = "".join(f"<p>{_marked_up(note)}</p>" for note in slide.notes)
    answer = f"<p><b>The answer is {question.answer}.</b></p>"
    return (
        f'<article id="slide-{place}"><h2>{_heading(place)}</h2><p>{_marked_up(slide.intro)}</p>'
        f'<div class="predict"><b>Predict.</b> {question.text}{question.choices()}</div>'
        f'<p class="settings">{settings}</p>{_outcome(view) if notes else _pictures(view)}'
        f'<div class="formulas">{formulas}</div>'
        f'<p class="exercise"><b>Exercise {place}.</b> {view.exercise.task}</p>'
        + f"<aside><h3>Notes for the speaker</h3>{answer}{spoken}</aside>" * notes
        + "</article>"
    )


def _answers(views: dict[Place, View], *, pictures: bool) -> str:
    entries = "".join(
        f"<div><dt>{place} · {place.slide.title}</dt>"
        f"<dd><b>Prediction.</b> {view.question.text} <b>{view.question.answer}.</b>"
        f"{_outcome(view) if pictures else ''}</dd>"
        f"<dd><b>Exercise.</b> {view.exercise.answer}</dd></div>"
        for place, view in views.items()
    )
    return (
        '<article id="answers"><h2>Answers</h2><p>The answers were computed before any rounding, '
        f"so your last digit may differ.</p><dl>{entries}</dl></article>"
    )


def html(query: Query) -> str:
    """The handout of the lecture that this address holds. With `notes=true` it is the speaker's."""
    draw, notes = DRAW.read(query.get(DRAW.name)), query.get("notes") == "true"
    views, shown = (
        {place: place.slide.view(draw, revealed, *place.values(query)) for place in lecture(query)}
        for revealed in (True, notes)
    )
    contents = "".join(
        f"<li><b>{title}</b>"
        + "".join(f'<a href="#slide-{p}">{p} {p.slide.title}</a>' for p in views if p.lesson == n)
        + "</li>"
        for n, (title, _) in enumerate(LESSONS)
        if any(place.lesson == n for place in views)
    )
    style = "".join(file.read_text(encoding="utf-8") for file in _STYLES)
    slides = "".join(_slide(place, view, query, notes=notes) for place, view in shown.items())
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{_TITLE}</title><style>{style}</style>'
        f'<main class="{"speaker" * notes}"><h1>'
        f"{_TITLE}</h1>{_PREFACE}<nav><ul>{contents}</ul></nav>"
        f'<p class="settings">All data is simulated. The pictures and numbers were computed by PLL '
        f"Studio {__version__}, on draw {draw}, with the settings that each page gives.</p>"
        f"{slides}{_answers(views, pictures=not notes)}</main></html>"
    )
