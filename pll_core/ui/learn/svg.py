"""The marks from which the lessons' pictures are made. A label is named after its shape."""

from collections.abc import Iterable
from typing import Any

from pll_core.lessons.toy import LABELS
from pll_core.ui.widgets.theme import label_colour

WIDTH = 440
FAINT = "#8884"
_OUTLINES = (
    "m{w} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0 -{d} 0",
    "m{w} {w}h{d}v{d}h-{d}z",
    "m0 {w}l{r} {r}l{w} {r}l{w} {w}z",
    "m0 {w}l{r} {d}h-{d}z",
)
_EQUAL_WEIGHT = (1.0, 0.88, 1.25, 1.05)


def element(name: str, content: str = "", **attributes: Any) -> str:
    """Underscores in an attribute's name become hyphens; a trailing one is dropped."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{round(v, 2) if isinstance(v, float) else v}"'
        for key, v in attributes.items()
    )
    return f"<{name}{written}>{content}</{name}>"


def picture(description: str, height: float, parts: Iterable[str], width: float = WIDTH) -> str:
    box = f"0 0 {width} {height}"
    return element("svg", "".join(parts), viewBox=box, role="img", aria_label=description)


def text(
    x: float, y: float, words: str, anchor: str = "middle", opacity: float = 1, **style: Any
) -> str:
    style |= {"text_anchor": anchor, "fill_opacity": opacity}
    return element("text", words, x=x, y=y, dy=".35em", **style)


def stroke(
    path: str, colour: str = "currentColor", width: float = 1, opacity: float = 1, **style: Any
) -> str:
    style |= {"stroke": colour, "stroke_width": width, "stroke_opacity": opacity}
    return element("path", d=path, fill="none", **style)


def outline(label: int, x: float, y: float, size: float) -> str:
    r = round(size * _EQUAL_WEIGHT[label], 1)
    return f"M{x:.1f} {y:.1f}" + _OUTLINES[label].format(r=r, w=-r, d=2 * r)


def painted(label: int, path: str, *, hollow: bool = False) -> str:
    colour = label_colour(label)
    return stroke(path, colour, 1.1) if hollow else element("path", d=path, fill=colour)


def shape(label: int, x: float, y: float, size: float = 5.5) -> str:
    return painted(label, outline(label, x, y, size))


def inline(label: int) -> str:
    """A label's shape, to stand in a line of text."""
    return f'<i class="pll-inline">{picture(LABELS[label], 14, [shape(label, 7, 7)], 14)}</i>'


def named(label: int) -> str:
    return f"{inline(label)} {LABELS[label]}"


def key(entries: dict[str, str]) -> str:
    """A legend. Each meaning has a mark that is drawn around the origin."""
    icons = (
        element("svg", mark, viewBox="-10 -7 20 14", width=20, height=14, aria_hidden="true")
        for mark in entries.values()
    )
    items = (f"<span>{icon}{words}</span>" for icon, words in zip(icons, entries, strict=True))
    return f'<div class="pll-key">{"".join(items)}</div>'


def swatch(colour: str = "currentColor", width: float = 2, **style: Any) -> str:
    return stroke("M-10 0h20", colour, width, **style)
