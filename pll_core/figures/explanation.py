"""Why one item got its label, as a Plotly figure."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import plotly.graph_objects as go

from pll_core.analysis.explain.item import Ranked, top_influencers
from pll_core.data.dataset import Dataset
from pll_core.figures.bar_sheet import WIDTH, Bars, BarSheet
from pll_core.figures.base import FAINT, require_result
from pll_core.figures.palette import label_colour
from pll_core.figures.plot_text import for_plot, percent, shortened, wrapped
from pll_core.inference.pipeline import attribution
from pll_core.inference.result import Result
from pll_core.methods.base.attribution import Attribution
from pll_core.runtime.array_types import Indices, Vector
from pll_core.runtime.errors import InputError, counted, quoted

_MAX_LABELS = 12
_MIN_PROBABILITY = 0.02  # to be shown without being a candidate
_CONTRIBUTORS = 5  # on each side
_NOTE_LINE, _LINE, _LINE_BESIDE_PICTURE = 130, 110, 95  # in characters
# In pixels.
_PICTURE, _THUMBNAIL = 96, 36
_LABEL_ROW, _ITEM_ROW = 28, 42
_NAMES, _GAP, _SECTION_GAP = 160, 20, 22
_last_attribution: WeakKeyDictionary[Result, Attribution | None] = WeakKeyDictionary()


def plot_explanation(result: Result, item: str | int) -> go.Figure:
    """Draw why one item got its label.

    The figure gives the reason in words, and each contending label's probability, votes and
    influence. For "auto", PLL-IF and PL-LE it also shows the items that contribute most for and
    against the label. Finding those may take as long as the run did, but only for the first of
    a result's items. They are left out of a result under reviewers' decisions.

    Parameters
    ----------
    result : Result
        What `disambiguate` returns, or a project's result.
    item : str or int
        The item's id. A number is an id too, and never a position: 7 means the item "7".

    Returns
    -------
    plotly.graph_objects.Figure
        With a bar trace for each of "probability", "votes", "influence", "for" and "against"
        that applies to this item.

    Raises
    ------
    InputError
        If `result` is not a result, or has no such item.

    Examples
    --------
    >>> import pll_core
    >>> folder = "sample_data/digits"
    >>> dataset = pll_core.load(f"{folder}/votes.csv", items=f"{folder}/items.csv")
    >>> figure = pll_core.plot_explanation(pll_core.disambiguate(dataset), dataset.items[0])
    >>> [trace.name for trace in figure.data]
    ['probability', 'votes', 'influence', 'for', 'against']
    """
    require_result(result, "plot_explanation")
    row, sheet = _row_of(result.dataset, item), BarSheet()
    bottom = _add_summary(sheet, result, row)
    if result.fit.labels[row] >= 0:
        bottom = _add_evidence(sheet, result, row, bottom + _SECTION_GAP)
        bottom = _add_contributors(sheet, result, row, bottom + _SECTION_GAP)
    return sheet.figure(bottom)


def _row_of(dataset: Dataset, item: object) -> int:
    remedy = f"Give one of the ids in the dataset's items: {quoted(dataset.items, 3)}."
    if isinstance(item, bool) or not isinstance(item, str | int | np.integer):
        raise InputError(
            f"item must be text or a whole number, not {type(item).__name__}. {remedy}"
        )
    if str(item) not in dataset.positions:
        raise InputError(f"There is no item {quoted([str(item)])}. {remedy}")
    return dataset.positions[str(item)]


def _add_summary(sheet: BarSheet, result: Result, row: int) -> float:
    """Add the item, its label and the reason. Like each section, it returns its lower edge."""
    dataset = result.dataset
    pictured = sheet.add_picture(
        dataset.pictures[row] if dataset.pictures else None, 0, 0, _PICTURE
    )
    left, line = (_PICTURE + _GAP, _LINE_BESIDE_PICTURE) if pictured else (0, _LINE)
    facts = [f"Item {shortened(dataset.items[row], 80)}"]
    facts += [flag for flag, marked in result.flags.items() if marked[row]]
    if dataset.truth and dataset.truth[row]:
        facts.append(f"true label: {dataset.truth[row]}")
    top = sheet.add_text(wrapped(" · ".join(facts), line), left, 0, colour=FAINT)
    if dataset.texts and dataset.texts[row]:
        top = sheet.add_text(wrapped(f"“{dataset.texts[row]}”", line), left, top + 6)
    headline = "<b>No label</b>"
    if (label := result.fit.labels[row]) >= 0:
        name = _with_dot(dataset, label, 40)
        headline = f"<b>{name}</b>, {percent(result.confidence[row])} sure"
    top = sheet.add_text([headline], left, top + 6, size=20)
    top = sheet.add_text(wrapped(result.reason(row), line), left, top + 6)
    return max(top, _PICTURE * pictured)


def _add_evidence(sheet: BarSheet, result: Result, row: int, top: float) -> float:
    dataset, contenders = result.dataset, _contenders(result, row)
    labels = contenders[:_MAX_LABELS]
    columns = _evidence(result, row, labels)
    top = sheet.add_text(["<b>The evidence for each label</b>"], 0, top, size=15) + 8
    width, first_row = (WIDTH - _NAMES) / max(len(columns), 2), top + 22
    for number, bars in enumerate(columns):
        left = _NAMES + number * width
        sheet.add_text([bars.name.capitalize()], left, top, colour=FAINT)
        sheet.add_bars(bars, left, first_row, width - _GAP, _LABEL_ROW)
    outside = ~dataset.candidate_rows[row, labels] & dataset.candidate_rows[row].any()
    for number, label in enumerate(labels.tolist()):
        name = _with_dot(dataset, label, 18) + " *" * int(outside[number])
        sheet.add_text([name], 0, first_row + number * _LABEL_ROW + 4)
    notes = ["* Not a candidate."] * int(outside.any())
    if len(contenders) > len(labels):
        notes.append(f"{counted(len(contenders) - len(labels), 'less likely label')} not shown.")
    if columns[-1].name == "influence":
        notes.append(f"Influence: {result.method.influence_meaning}")
    return _add_note(sheet, " ".join(notes), first_row + len(labels) * _LABEL_ROW + 6)


def _contenders(result: Result, row: int) -> Indices:
    """The item's label, and then its candidates and any other likely label by probability."""
    chances, label = result.distributions[row], result.fit.labels[row]
    shown = result.dataset.candidate_rows[row] | (chances >= _MIN_PROBABILITY)
    order = np.argsort(-chances, kind="stable")
    return np.r_[label, order[shown[order] & (order != label)]]


def _evidence(result: Result, row: int, labels: Indices) -> list[Bars]:
    dataset = result.dataset

    def bars(name: str, values: Vector, texts: list[str]) -> Bars:
        hover = [
            f"{for_plot(dataset.labels[label], 80)}<br>{name.capitalize()}: {text}"
            for label, text in zip(labels, texts, strict=True)
        ]
        known = values[np.isfinite(values)]
        span = known.min(initial=0), known.max(initial=0)
        return Bars(name, values, texts, [label_colour(label) for label in labels], hover, span)

    chances = result.distributions[row, labels]
    shares = ["under 1%" if 0 < chance < 0.005 else percent(chance) for chance in chances]
    columns = [replace(bars("probability", chances, shares), span=(0, 1))]
    if dataset.answers is not None and dataset.vote_rows[row].any():
        votes = dataset.vote_rows[row, labels]
        counts = bars("votes", votes, [f"{count:,.0f}" for count in votes])
        columns.append(replace(counts, span=(0, result.answer_counts[row])))
    if result.influence[row].any():
        # Labels that reviewers added come last, and the model has no score for them.
        scored = labels < len(result.fit.model["seen"])
        influence = np.where(scored, result.influence[row, labels], np.nan)
        columns.append(bars("influence", influence, _signed(influence)))
    return columns


def _add_contributors(sheet: BarSheet, result: Result, row: int, top: float) -> float:
    fitted, label = result.before_decisions or result, int(result.fit.labels[row])
    if why := _why_no_contributors(fitted, row, label):
        return _add_note(sheet, why, top - _SECTION_GAP / 2)
    contributions = _attribution(fitted)
    assert contributions is not None
    (found,) = top_influencers(contributions, row, [label], _CONTRIBUTORS)
    amounts = np.r_[found.supporters.amounts, found.opponents.amounts]
    top = sheet.add_text(["<b>The items that contribute most</b>"], 0, top, size=15) + 8
    bottom, name = top, _with_dot(result.dataset, label, 32)
    for side, ranked, left in (
        ("for", found.supporters, 0),
        ("against", found.opponents, (WIDTH + _GAP) / 2),
    ):
        sheet.add_text([f"{side.capitalize()} {name}"], left, top, colour=FAINT)
        bottom = max(bottom, _add_items(sheet, result, side, ranked, amounts, left, top + 26))
    meaning = (
        "Each number is how far that item moves this one's influence score for the label. An item "
        "with the same label can count against it, by showing how the label differs from this item."
    )
    return _add_note(sheet, meaning, bottom + 10)


def _why_no_contributors(result: Result, row: int, label: int) -> str:
    """A sentence for the figure, or "" if the contributing items can be shown."""
    if not result.fit.model["uses_features"]:
        return "This run does not use features, so no other item contributes to this one's scores."
    if not result.influence[row].any():
        return "This item took no part in the fit, so the contributing items are not known."
    if not 0 <= label < len(result.dataset.labels):
        return "The model was fitted without this label, so no item contributes to it."
    if _attribution(result) is None:
        return (
            f"This run of {result.method.title} cannot say which items caused its scores. "
            "A new run of the automatic method can."
        )
    return ""


def _attribution(result: Result) -> Attribution | None:
    """The result's attribution. Only the last is cached, as it may be as large as the fit."""
    if result not in _last_attribution:
        _last_attribution.clear()
        _last_attribution[result] = attribution(result)
    return _last_attribution[result]


def _add_items(
    sheet: BarSheet,
    result: Result,
    side: str,
    ranked: Ranked,
    both_sides: Vector,
    left: float,
    top: float,
) -> float:
    """The items of one side with their labels, and bars on the scale of `both_sides`."""
    dataset, rows = result.dataset, ranked.rows.tolist()
    if not rows:
        return sheet.add_text(["No item."], left, top + 4)
    indent, hover = (_THUMBNAIL + 8 if dataset.pictures else 0), []
    texts = _signed(np.r_[ranked.amounts, both_sides])[: len(rows)]
    for number, row in enumerate(rows):
        at, label = top + number * _ITEM_ROW, result.fit.labels[row]
        text = dataset.texts[row] if dataset.texts else ""
        if dataset.pictures:
            sheet.add_picture(dataset.pictures[row], left, at + 3, _THUMBNAIL)
        caption = for_plot(" ".join(text.split()) or dataset.items[row], 19 if indent else 26)
        sheet.add_text([_with_dot(dataset, label, 15 if indent else 21)], left + indent, at + 3)
        sheet.add_text([caption], left + indent, at + 21, size=11, colour=FAINT)
        heading = f"Item {for_plot(dataset.items[row], 80)}"
        headline = f"<b>{for_plot(result.outcomes[row], 80)}</b>: {texts[number]}"
        hover.append("<br>".join([heading, headline, *wrapped(text, 60)]))
    colours = [label_colour(label) for label in result.fit.labels[rows]]
    bars = Bars(side, np.abs(ranked.amounts), texts, colours, hover, (0, np.abs(both_sides).max()))
    names = _NAMES + _GAP
    sheet.add_bars(bars, left + names, top, (WIDTH - _GAP) / 2 - names, _ITEM_ROW)
    return top + len(rows) * _ITEM_ROW


def _add_note(sheet: BarSheet, note: str, top: float) -> float:
    return sheet.add_text(wrapped(note, _NOTE_LINE), 0, top, size=12, colour=FAINT)


def _with_dot(dataset: Dataset, label: int, longest: int) -> str:
    """A label's name after a dot in its colour."""
    dot = f'<span style="color:{label_colour(label)}">●</span>'
    return f"{dot} {for_plot(dataset.labels[label], longest)}"


def _signed(values: Vector) -> list[str]:
    """With signs, and enough decimals to give the largest value two digits; a dash for NaN."""
    size = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    decimals = int(np.clip(1 - np.floor(np.log10(size)), 2, 6))
    return [f"{v:+z.{decimals}f}".replace("-", "−") if np.isfinite(v) else "–" for v in values]
