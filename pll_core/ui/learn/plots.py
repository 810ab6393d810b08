"""The lessons' small charts. Series differ in dash or fill as well as in colour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pll_core.lessons.toy import LABELS, Toy
from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector
from pll_core.ui.learn import svg
from pll_core.ui.learn.plane import HEIGHT
from pll_core.ui.learn.slide import listed
from pll_core.ui.widgets.theme import ACCENT, MUTED, WARNING, label_colour

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, svg.WIDTH - 18, 10, HEIGHT - 42
_LINES = ((ACCENT, "none"), (WARNING, "6 4"))
_ROW = 21


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    form: str

    def scale(self, start: float, end: float) -> Callable[[float], float]:
        low, high = self.ticks[0], self.ticks[-1]
        return lambda value: round(start + (end - start) * float(value - low) / (high - low), 1)


def written(value: float, form: str) -> str:
    return format(value, form).replace("-", "−")


def by_label(values: Vector, labels: Indices, form: str) -> str:
    """These labels' values, in words."""
    return listed([f"{written(values[label], form)} for {LABELS[label]}" for label in labels])


def _axes(across: Axis, up: Axis, bottom: float = _BOTTOM) -> list[str]:
    x, y = across.scale(_LEFT, _RIGHT), up.scale(bottom, _TOP)
    return [
        svg.stroke("".join(f"M{_LEFT} {y(tick)}H{_RIGHT}" for tick in up.ticks), svg.FAINT),
        *(svg.text(_LEFT - 7, y(t), written(t, up.form), "end", opacity=0.7) for t in up.ticks),
        *(svg.text(x(t), bottom + 14, written(t, across.form), opacity=0.7) for t in across.ticks),
        svg.text((_LEFT + _RIGHT) / 2, bottom + 33, across.title, opacity=0.8),
        svg.text(-(_TOP + bottom) / 2, 7, up.title, transform="rotate(-90)", opacity=0.8),
    ]


def shares_over(
    across: Axis,
    at: Sequence[float],
    series: dict[str, list[float]],
    level: dict[str, float],
    now: int,
    *,
    ticks: Sequence[float] = (0, 0.25, 0.5, 0.75, 1),
    height: int = HEIGHT,
) -> str:
    """One or two lines of shares, with a named `level` to compare and a mark on point `now`."""
    up, bottom = Axis("Share of the items", ticks, ".0%"), height - (HEIGHT - _BOTTOM)
    x, y = across.scale(_LEFT, _RIGHT), up.scale(bottom, _TOP)
    parts, entries = _axes(across, up, bottom), {}
    parts.append(svg.stroke(f"M{x(at[now])} {_TOP}V{bottom}", "#8882", 16))
    for (name, values), (colour, dash) in zip(series.items(), _LINES, strict=False):
        path = "M" + "L".join(f"{x(a)} {y(v)}" for a, v in zip(at, values, strict=True))
        parts.append(svg.stroke(path, colour, 2.5, stroke_dasharray=dash, stroke_linejoin="round"))
        parts.append(svg.element("circle", cx=x(at[now]), cy=y(values[now]), r=5, fill=colour))
        entries[name] = svg.swatch(colour, 2.5, stroke_dasharray=dash)
    for name, share in level.items():
        parts.append(svg.stroke(f"M{_LEFT} {y(share)}H{_RIGHT}", MUTED, 2, stroke_dasharray="2 3"))
        entries[name] = svg.swatch(MUTED, stroke_dasharray="2 3")
    return svg.picture(f"{', '.join(series)}, by {across.title}", height, parts) + svg.key(entries)


def tenths_up_from(*shares: float) -> list[float]:
    """Ticks for shares that would be hard to tell apart on an axis from 0."""
    return [tenth / 10 for tenth in range(min(int(10 * min(shares)), 8), 11)]


def agreement(real: Vector, predictions: dict[str, Vector], now: int) -> str:
    """Two predictions against what really happened; a perfect one lies on the diagonal."""
    top = max(real.max(), *(values.max() for values in predictions.values()))
    step = next(s for s in np.outer(10.0 ** np.arange(-3, 4), (1, 2, 5)).flat if 5 * s >= top)
    ticks = (step * np.arange(np.ceil(top / step) + 1)).round(6).tolist()
    across, up = Axis("Found by retraining", ticks, "g"), Axis("Predicted", ticks, "g")
    x, y = across.scale(_LEFT, _RIGHT), up.scale(_BOTTOM, _TOP)
    parts, entries = _axes(across, up), {}
    parts.append(svg.stroke(f"M{x(real[now])} {_TOP}V{_BOTTOM}", "#8882", 16))
    parts.append(svg.stroke(f"M{_LEFT} {_BOTTOM}L{_RIGHT} {_TOP}", MUTED, stroke_dasharray="4 3"))
    marks = (("m-4 0h8m-4 -4v8", WARNING, 1.8), ("h0", ACCENT, 8))
    for (name, values), (mark, colour, width) in zip(predictions.items(), marks, strict=True):
        path = "".join(f"M{x(a)} {y(b)}{mark}" for a, b in zip(real, values, strict=True))
        parts.append(svg.stroke(path, colour, width, stroke_linecap="round", opacity=0.85))
        entries[name] = svg.stroke(f"M0 0{mark}", colour, width, stroke_linecap="round")
    entries["exact"] = svg.swatch(MUTED, 1, stroke_dasharray="4 3")
    return svg.picture("Predicted against retrained", HEIGHT, parts) + svg.key(entries)


def cooccurrence(toy: Toy) -> str:
    """How often each label is a false candidate of each true label."""
    parts = [
        svg.text(119, 7, "false candidate", opacity=0.7),
        svg.text(-77, 7, "true label", transform="rotate(-90)", opacity=0.7),
    ]
    for label in range(len(LABELS)):
        parts += [svg.shape(label, 59 + 40 * label, 25), svg.shape(label, 27, 46 + _ROW * label)]
    for (true, false), share in np.ndenumerate(toy.cooccurrence):
        x, y = 59 + 40 * false, 46 + _ROW * true
        if true != false:
            tint = svg.stroke(f"M{x - 19} {y}h38", ACCENT, _ROW - 2, 0.06 + 0.55 * float(share))
            parts += [tint, svg.text(x, y, f"{share:.0%}")]
    return svg.picture("Which labels appear together", 122, parts, 200)


def label_bars(
    columns: dict[str, Vector],
    shown: Mask,
    true: int,
    form: Sequence[str],
    scale: tuple[float, float] | None = None,
) -> str:
    """One item's values, with a row for each `shown` label and bars that share a zero by column.

    With a `scale`, all columns have those ends and one width, so that their bars can be compared.
    """
    labels, left = np.flatnonzero(shown).tolist(), 122
    width, parts = (svg.WIDTH - left) / len(columns), []
    for place, label in enumerate(labels):
        y, name = 30 + _ROW * place, LABELS[label] + (" (true)" if label == true else "")
        parts += [svg.shape(label, 8, y), svg.text(20, y, name, "start")]
    for column, (title, values) in enumerate(columns.items()):
        low, high = min(values[shown].min(), 0), max(values[shown].max(), 0)
        start = left + column * width
        # Shares and ±1 keep a fixed scale, so that a slider visibly shrinks them.
        ends = (-1.0 if low < 0 else 0.0, 1.0) if len(columns) > 1 else (low, high + 1e-9)
        ends, room = (scale, min(width, 150)) if scale else (ends, width)
        x = Axis(title, ends, "").scale(start + 42, start + room - 12)
        parts.append(svg.text(start, 9, title, "start", opacity=0.7))
        for place, label in enumerate(labels):
            y, value = 30 + _ROW * place, values[label]
            parts.append(svg.stroke(f"M{x(0)} {y}H{x(value)}", label_colour(label), 12))
            parts.append(svg.text(start + 35, y, written(value, form[column]), "end"))
        parts.append(svg.stroke(f"M{x(0)} 20v{_ROW * len(labels)}", MUTED))
    return svg.picture(", ".join(columns), 22 + _ROW * len(labels), parts)


def strips(toy: Toy, values: Matrix, row: int) -> str:
    """A strip for each label and a bar for each item, over the pale ±1 that it started from."""
    order, left, half = toy.truth.argsort(kind="stable"), 22, 15
    step = (svg.WIDTH - left) / len(order)
    xs, bottom = left + step * (np.arange(len(order)) + 0.5), len(LABELS) * (2 * half + 4)
    parts = [svg.stroke(f"M{xs[order == row][0]:.1f} 0V{bottom}", "currentColor", 1)]
    for label, name in enumerate(LABELS):
        y, start = (label + 0.5) * (2 * half + 4), 2.0 * toy.candidates - 1
        for heights, opacity in ((start, 0.18), (values, 1.0)):
            bars = zip(xs, -half * heights[order, label], strict=True)
            path = "".join(f"M{x:.1f} {y}v{height:.1f}" for x, height in bars)
            parts.append(svg.stroke(path, label_colour(label), step - 1.2, opacity=opacity))
        group = xs[toy.truth[order] == label]
        parts += [
            svg.shape(label, 8, y),
            svg.stroke(f"M{left} {y}H{svg.WIDTH}", MUTED, 0.6),
            svg.stroke(f"M{group[0]:.1f} {bottom + 2}H{group[-1]:.1f}", MUTED),
            svg.text(group.mean(), bottom + 12, f"true {name}s", opacity=0.7),
        ]
    return svg.picture("Every item's recovered values", bottom + 22, parts)
