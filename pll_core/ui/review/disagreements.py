"""The items on which reviewers differ, and settling them."""

import uuid
from html import escape

import streamlit as st

from pll_core.inference.result import Result
from pll_core.project.bulk_decisions import as_label
from pll_core.project.project import Project
from pll_core.review import examples
from pll_core.review.decisions import LABEL, SETTLING, Verdict
from pll_core.runtime.errors import counted
from pll_core.ui.review import last_action
from pll_core.ui.widgets import item, saving, text

_AT_ONCE = 10


def show(project: Project, run: int, reviewer: str) -> None:
    review = project.review
    with review.log.lock:
        seen, state, result = review.log.seen(), review.log.state, review.result(run)
        known = result.dataset.positions
        disputed = {name: v for name, v in state.verdicts.items() if v.disputed and name in known}
        versions = {name: state.changed_at[name] for name in disputed}
    last_action.show(review, run, reviewer, SETTLING)
    if not disputed:
        st.info(
            "No reviewers disagree. To cross-check, choose a second opinion under Filter in "
            "One by one."
        )
        return
    st.caption(
        f"{counted(len(disputed), 'item')} to settle. Until then each keeps the model's "
        "label, and is flagged."
    )

    def settle(name: str, key: str) -> None:
        def save() -> None:
            line = LABEL, name, as_label(st.session_state[key], result.dataset.labels)
            outcome = review.record(run, reviewer, SETTLING, [line], uuid.uuid4().hex, seen)
            saving.warn(outcome.warning)

        if st.session_state.get(key):
            saving.attempt(save)

    for name, verdict in list(disputed.items())[:_AT_ONCE]:
        # The keys name the item's state, so that a choice does not outlive what it was made on.
        row, key = known[name], f"final-{known[name]}-{versions[name]}"
        with st.container(border=True):
            shown, opinions, choice = st.columns([3, 4, 3], vertical_alignment="center")
            with shown:
                st.html(f'<div class="pll-disputed">{item.tile(result.dataset, row, 400)}</div>')
                item.offer_enlargement(result.dataset, row)
            opinions.html(_opinions(result, row, verdict))
            with choice:
                options = dict.fromkeys([*verdict.opinions.values(), *result.dataset.labels])
                final = st.selectbox(
                    "Final label",
                    list(filter(None, options)),
                    None,
                    key=key,
                    placeholder="Choose one, or type another",
                    accept_new_options=True,
                )
                st.button(
                    "Settle", key=f"{key}-go", disabled=not final, on_click=settle, args=(name, key)
                )


def _opinions(result: Result, row: int, verdict: Verdict) -> str:
    """Who said what, with sure examples of each label, as HTML."""
    dataset, lines = result.dataset, []
    for who, label in verdict.opinions.items():
        index = int(dataset.label_indices([label])[0])
        tiles = (item.tile(dataset, other) for other in examples.sure_examples(result, index, row))
        said = text.chip(label, index) if label else "could not tell"
        lines.append(
            f'<div>{escape(who)}: {said}</div><div class="pll-gallery pll-small pll-examples">'
            f"{''.join(f'<div>{tile}</div>' for tile in tiles)}</div>"
        )
    return "".join(lines)
