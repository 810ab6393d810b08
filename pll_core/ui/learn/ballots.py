"""Pictures of a crowd: its votes, its annotators, and the items that a further vote might help."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pll_core.analysis.more_votes import expected_gain
from pll_core.lessons.crowds import Crowd
from pll_core.runtime.array_types import Indices
from pll_core.ui.learn import svg
from pll_core.ui.learn.plane import HEIGHT
from pll_core.ui.learn.plots import Axis
from pll_core.ui.widgets.text import percent
from pll_core.ui.widgets.theme import ACCENT, MUTED, WARNING

COLUMNS = 18
_LEFT, _TOP = 84, 4
_HOLLOW_KEY = {"a wrong answer is hollow": svg.stroke(svg.outline(0, 0, 0, 5), width=1.1)}


def _heights(rows: int) -> list[float]:
    step = min((HEIGHT - 24) / rows, 30)
    return [round(_TOP + step * (row + 0.5), 1) for row in range(rows)]


def vote_table(
    crowd: Crowd, items: Indices, below: dict[str, Indices], *, kinds: bool, revealed: bool
) -> str:
    """A row for each annotator and a column for each of `items`, then further rows of labels."""
    names = (f"{name} {kind * kinds}" for name, kind in zip(crowd.names, crowd.kinds, strict=True))
    rows = dict(zip(names, crowd.votes.T, strict=True)) | below
    heights, step, parts = _heights(len(rows)), (svg.WIDTH - _LEFT) / COLUMNS, []
    for place, (y, (name, labels)) in enumerate(zip(heights, rows.items(), strict=True)):
        gap = heights[1] - heights[0]
        if place == len(crowd.kinds):
            parts.append(svg.stroke(f"M0 {y - gap / 2:.1f}H{svg.WIDTH}"))
        elif place % 2:
            parts.append(svg.stroke(f"M0 {y}H{svg.WIDTH}", "#8881", gap))
        parts.append(svg.text(4, y, name, "start"))
        for column, item in enumerate(items):
            path = svg.outline(labels[item], _LEFT + step * (column + 0.5), y, 5.5)
            wrong = revealed and labels[item] != crowd.truth[item]
            parts.append(svg.painted(labels[item], path, hollow=bool(wrong)))
    return svg.picture("The annotators' votes", HEIGHT, parts) + svg.key(_HOLLOW_KEY) * revealed


def annotators(crowd: Crowd, table: pd.DataFrame, rows: int) -> str:
    """Each annotator's accuracy: real, by the plain vote, and by the model with its interval.

    The rows line up with those of a `vote_table` with this many.
    """
    axis, heights = Axis("", (0, 0.25, 0.5, 0.75, 1), ".0%"), _heights(rows)
    x, bottom, parts = axis.scale(_LEFT + 28, svg.WIDTH - 18), heights[-1] + 4, []
    for tick in axis.ticks:
        parts.append(svg.stroke(f"M{x(tick)} {_TOP}V{bottom}", svg.FAINT))
        parts.append(svg.text(x(tick), bottom + 12, f"{tick:.0%}", opacity=0.7))
    marks = {
        "real": ("m0 -8v16", "currentColor", 2),
        "judged by the model": ("h0", ACCENT, 9),
        "judged by the plain vote": ("m-4 0h8m-4 -4v8", WARNING, 2),
    }
    shares = (
        crowd.agreement(crowd.truth),
        table["accuracy"],
        crowd.agreement(crowd.majority.fit.labels),
    )
    for person, row in enumerate(table.itertuples()):
        y, remark = heights[person], row.flag if pd.isna(row.group) else "to copy"
        parts.append(svg.text(4, y, f"{row.annotator} {remark and f'seems {remark}'}", "start"))
        parts.append(svg.stroke(f"M{x(row.low)} {y}H{x(row.high)}", ACCENT, 3, 0.5))
        for values, (mark, colour, width) in zip(shares, marks.values(), strict=True):
            path = f"M{x(values[person])} {y}{mark}"
            parts.append(svg.stroke(path, colour, width, stroke_linecap="round"))
    entries = {
        name: svg.stroke(f"M0 0{mark}", colour, width, stroke_linecap="round")
        for name, (mark, colour, width) in marks.items()
    }
    return svg.picture("Each annotator's accuracy", HEIGHT, parts) + svg.key(entries)


def items_to_ask(crowd: Crowd, items: Sequence[int], names: Sequence[str], revealed: bool) -> str:
    """Each item's votes and, once revealed, its confidence and what a further vote should gain."""
    gains, parts = expected_gain(crowd.model)[items], [svg.text(62, 14, "Votes", "start", 0.7)]
    if revealed:
        parts += [
            svg.text(205, 14, "Confidence", "start", 0.7),
            svg.text(295, 14, "Gain for each vote", "start", 0.7),
        ]
    for place, (item, name, gain) in enumerate(zip(items, names, gains, strict=True)):
        y, votes = 68 + 82 * place, crowd.votes[item]
        parts.append(svg.stroke(f"M0 {y}H{svg.WIDTH}", "#8881", 72))
        parts.append(svg.text(8, y, name, "start", font_weight=600))
        for column, label in enumerate(np.sort(votes[votes >= 0])):
            parts.append(svg.shape(label, 72 + 27 * column, y, 10))
        if revealed:
            length = 125 * gain / max(gains.max(), 1e-9)
            parts.append(svg.text(205, y, percent(crowd.model.confidence[item]), "start"))
            parts.append(svg.text(295, y - 12, f"{100 * gain:.1f} points", "start"))
            parts.append(svg.stroke(f"M295 {y + 8}h{length:.1f}", ACCENT, 14))
            parts.append(svg.stroke(f"M295 {y - 1}v18", MUTED))
    return svg.picture("Some items and their votes", HEIGHT, parts)
