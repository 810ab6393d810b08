"""A run's result: headline figures, the table and its download."""

import numpy as np
import pandas as pd
import streamlit as st

from pll_core.data.outcomes import FLAGS, NONE
from pll_core.inference.result import Result
from pll_core.methods.registry import METHODS
from pll_core.project.project import Project
from pll_core.project.shared_review import OLDER_DATA
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.cache import cached_per_owner
from pll_core.ui import address
from pll_core.ui.routes import page_named
from pll_core.ui.shell.session import run_title
from pll_core.ui.widgets import charts, download, item, text

DOUBTFUL = 0.8
_NONE = FLAGS[NONE].capitalize()
_PAGE = 50
_ROW = 61  # pixels: Streamlit wraps text only in rows of more than four times the font's size
_MEANINGS = {
    "Mean confidence, estimated": (
        "The model's own estimate, until an audit or gold items check it."
    ),
    "Doubtful": f"Items with a confidence below {DOUBTFUL:.0%}.",
    "Changed against the vote": "Items whose label did not have the most votes.",
    "Accuracy": (
        "Of the unsettled items, against the true labels in the data. No method sees those."
    ),
}


@cached_per_owner
def _selections(result: Result) -> dict[str, Mask]:
    chosen = {"Doubtful": ~(result.confidence >= DOUBTFUL)}
    if result.dataset.answers is not None:
        chosen["Against the vote"] = result.overruled
    if (none := result.flags.get(FLAGS[NONE])) is not None:
        chosen[_NONE] = none
    chosen["Flagged"] = np.any(list(result.flags.values()), axis=0)
    if result.accuracy is not None:
        chosen["Wrong"] = result.correct == 0
    return {"All": np.ones(len(result.labels), dtype=bool)} | chosen


@cached_per_owner
def _rows(result: Result, group: str) -> Indices:
    rows = item.least_sure_first(result)
    return rows[_selections(result)[group][rows]]


def mean_confidence(result: Result) -> dict[str, str]:
    kind = "recalibrated" if result.calibrated else "estimated"
    return {f"Mean confidence, {kind}": text.percent(float(np.nanmean(result.confidence)))}


def run_notes(result: Result) -> list[str]:
    """The result's notes, except the one on older data, which every page shows at the top."""
    return [note for note in result.notes if note != OLDER_DATA]


def name_run(project: Project, run: int, *, busy: bool) -> None:
    """Say whose figures follow, since the form above them may name another method."""
    title = next(run_title(each) for each in project.store.runs if each.id == run)
    st.markdown(f"**{title}**" + " · shown until the new run is done" * busy)


def figures(result: Result) -> None:
    text.figures(_figures(result), _MEANINGS)


def headline(result: Result) -> None:
    figures(result)
    text.notes(run_notes(result))


@cached_per_owner
def _figures(result: Result) -> dict[str, str]:
    groups = _selections(result)
    figures = {
        "Items labelled": f"{result.named.sum():,}",
        **{name: f"{groups[name].sum():,}" for name in [_NONE] if name in groups},
        **mean_confidence(result),
        "Doubtful": f"{groups['Doubtful'].sum():,}",
    }
    if "Against the vote" in groups:
        figures["Changed against the vote"] = f"{result.overruled.sum():,}"
    if result.accuracy is not None:
        figures["Accuracy"] = f"{result.accuracy:.1%}"
    return figures


def table(project: Project, run: int, result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = choose_group(result)
        st.page_link(page_named("review"), label="Review the doubtful", icon=":material/checklist:")
        download.button("Download CSV", "labels", project, run)
    items(result, shown, link=True)


def choose_group(result: Result) -> str:
    groups = _selections(result)
    shown = st.segmented_control(
        "Show",
        list(groups),
        required=True,
        label_visibility="collapsed",
        **address.choice("show", groups, "All", resets=["page"]),
    )
    st.caption("Least sure first. Tick a row to see its reasons.")
    return shown or "All"


def items(result: Result, shown: str, *, link: bool) -> None:
    """Draw a group's items, a page at a time. With `link`, a ticked one leads to Explain."""
    rows = _rows(result, shown)
    if not len(rows):
        st.info("No item is in this group.")
        return
    body = st.container(horizontal=True)
    pages = -(-len(rows) // _PAGE)
    number = st.pagination(pages, **address.number("page", 1, pages, 1)) if pages > 1 else 1
    rows = rows[(number - 1) * _PAGE :][:_PAGE]
    event = body.dataframe(
        _frame(result, rows),
        hide_index=True,
        height="content" if len(rows) < 7 else 410,
        row_height=_ROW,
        on_select="rerun",
        selection_mode="single-row",
        key=f"table-{shown}-{number}-{id(result)}",
        column_config={
            "Picture": st.column_config.ImageColumn("", width=_ROW),
            "Text": st.column_config.TextColumn(width=330),
            "Confidence": st.column_config.ProgressColumn(
                format="%d%%", min_value=0, max_value=100, width=130
            ),
            **dict.fromkeys(("Candidates", "Votes"), st.column_config.TextColumn(width=190)),
            "Flags": st.column_config.TextColumn(width=110),
            "Reason": st.column_config.TextColumn(width=380),
        },
    )
    for position in event.selection.rows:
        with body.container(width=420, key="beside"):
            item.card(result, int(rows[position]), link=link)


def _frame(result: Result, rows: Indices) -> pd.DataFrame:
    dataset = result.dataset
    columns: dict[str, object] = {}
    if dataset.pictures:
        columns["Picture"] = [item.picture_url(dataset.pictures[row], 96) for row in rows]
    columns["Item"] = [dataset.items[row] for row in rows]
    if dataset.texts:
        columns["Text"] = [dataset.texts[row][:300] for row in rows]
    columns["Label"] = [result.outcomes[row] for row in rows]
    sure = result.confidence[rows]  # rounding never turns doubt into certainty
    columns["Confidence"] = np.minimum(np.round(100 * sure), np.where(sure < 1, 99, 100))
    columns["Candidates" if dataset.answers is None else "Votes"] = [
        " | ".join(
            dataset.labels[c] + item.vote_suffix(dataset, row, c)
            for c in item.candidates_of(dataset, row)
        )
        for row in rows
    ]
    if dataset.truth:
        columns["Truth"] = [dataset.truth[row] for row in rows]
    if any(flags := [", ".join(item.flags_of(result, row)) for row in rows]):
        columns["Flags"] = flags
    columns["Reason"] = [result.reason(row) for row in rows]
    return pd.DataFrame(columns)


def _shown(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3g}" if isinstance(value, float) else value


def run_details(result: Result) -> None:
    recipe = result.recipe
    given: dict[str, object] = {
        "method": METHODS[recipe.method].title,
        "time": f"{result.seconds:.1f} seconds",
    }
    given |= recipe.settings | {"seed": recipe.seed} | recipe.facts()
    if result.dataset.groups:
        given |= {"labels differ within a group": recipe.distinct_groups}
        given |= {"may be none of the candidates": recipe.allow_none}
    chosen: dict[str, object] = {}
    for name, value in result.fit.chosen.items():
        parts = value if isinstance(value, dict) else {"": value}
        chosen |= {f"{name}: {part}" if part else name: v for part, v in parts.items()}
    with st.expander("How this run went"):
        *tables, chart = st.columns([3, 3, 4], gap="large")
        titles = ("What it was given", "What it chose for itself")
        for column, title, facts in zip(tables, titles, (given, chosen), strict=True):
            if facts:
                with column:
                    st.markdown(f"**{title}**")
                    text.facts(
                        {text.in_words(name): _shown(value) for name, value in facts.items()}
                    )
        tables[0].caption("The help marks under Settings say what each one means.")
        if len(result.history) > 1:
            with chart:
                charts.draw(charts.convergence(result.history))
