"""Where a slide's pictures, question and finding appear.

They are SVG, swapped in place. Streamlit rebuilds a Plotly chart whenever its figure changes, which
flickers and takes about four times a bare rerun, and `st.html` strips SVG.
"""

from pathlib import Path
from uuid import uuid4

import streamlit as st

from pll_core.ui.learn.slide import View

_component = st.components.v2.component(
    "lesson_board",
    html='<div class="pll-board"></div>',
    js=Path(__file__).with_name("board.js").read_text(encoding="utf-8"),
    isolate_styles=False,
)


def show(view: View, revealed: bool) -> None:
    question = view.question
    if revealed:
        answer = f'<p>{question.text} <b class="pll-answer">{question.answer}</b></p>'
        words = f'<div class="pll-note" role="status">{answer}<p>{view.finding}</p></div>'
    else:
        asked = f"<small>Predict</small><p>{question.text}</p>{question.choices()}"
        words = f'<div class="pll-question" role="status">{asked}</div>'
    # A new `run` tells the browser that its key was answered, even if the slide stays the same.
    _component(key="lesson-board", data={"html": view.pictures() + words, "run": uuid4().hex})
