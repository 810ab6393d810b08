"""The story's photos, drawn so that they stay sharp on a projector and in print."""

from typing import NamedTuple

from pll_core.data.outcomes import NONE
from pll_core.lessons.album import NAMES, SHOTS, Album, Face
from pll_core.ui.learn import svg
from pll_core.ui.learn.slide import listed
from pll_core.ui.widgets.text import percent
from pll_core.ui.widgets.theme import MUTED, label_colour

_WIDTH, _HEIGHT, _EYES = 300, 150, 66
_INK, _MARK = "#1d2a2e", "#ffd43b"
_SHIRTS = ("#40629a", "#b0504c", "#4c8a6a", "#d9a441", "#6f6288", "#3d4a55", "#d98a7a")


def _disc(x: float, y: float, r: float) -> str:
    return f"M{x - r} {y}a{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0"


def _filled(path: str, colour: str) -> str:
    return svg.element("path", d=path, fill=colour)


class _Looks(NamedTuple):
    """The hair is two paths around the middle of the face: one behind it, and one over it."""

    skin: str
    hair: str
    behind: str
    over: str
    glasses: bool = False


_FRINGE = "M-23 -2Q-26 -30 0 -30Q26 -30 23 -2Q20 -16 8 -18Q-14 -12 -23 -2"
_CURLS = "".join(
    _disc(x, y, 11) for x, y in ((-22, -8), (-18, -22), (-6, -29), (8, -29), (19, -21), (22, -8))
)
_BEARD = "M-22 2Q-22 32 0 32Q22 32 22 2Q16 12 8 9Q0 6 -8 9Q-16 12 -22 2"
_MOUSTACHE = "M0 8Q8 5 13 14Q4 14 0 11Q-4 14 -13 14Q-8 5 0 8"
_PEOPLE = (
    _Looks("#dba87d", "#2d221e", "", _FRINGE + _BEARD),
    _Looks("#f4d0b1", "#b5532a", "M-28 36Q-34 -32 0 -32Q34 -32 28 36z", _FRINGE, glasses=True),
    _Looks("#8d5f41", "#1f1a19", _CURLS, "M-21 -10Q0 -44 21 -10Q0 -22 -21 -10"),
    _Looks("#f0c8a4", "#dcb24f", _disc(0, -33, 11), _FRINGE),
    _Looks("#b98458", "#e4e4e8", "M-27 16Q-32 -32 0 -32Q32 -32 27 16z", _FRINGE, glasses=True),
    _Looks("#e8bb98", "#77706c", _disc(-20, -8, 7) + _disc(20, -8, 7), _MOUSTACHE),
)
_SKY = f"M0 0H{_WIDTH}V{_HEIGHT}H0z"
_GROUND = f"V{_HEIGHT}H0z"
# For each of `SHOTS`, its backdrop as paths and their colours, from back to front.
_BACKDROPS = (
    (
        (_SKY, "#cfe6f3"),
        (f"M0 84H300{_GROUND}", "#6fa8c9"),
        ("M100 78V44L84 78zM104 78V52L116 78zM282 86l3 -56h9l3 56z", "white"),
        ("M82 80h36l-6 8h-24zM283 30l6.5 -10l6.5 10z", "#b0504c"),
    ),
    (
        (_SKY, "#dff0f5"),
        (_disc(268, 26, 14), "#f6d879"),
        (f"M0 80Q60 30 150 78T300 66{_GROUND}", "#a9cf9a"),
        (f"M0 112Q140 74 300 116{_GROUND}", "#7fb577"),
    ),
    (
        (_SKY, "#3a4a78"),
        (
            _disc(102, 20, 10) + "".join(_disc(x, 8 + x * 7 % 31, 1.2) for x in range(12, 300, 35)),
            "#fbf1c7",
        ),
        (f"M0 96h24V70h22v30h50V62h18v38h74V76h24v22h60V58h28{_GROUND}", "#293558"),
    ),
    (
        (_SKY, "#fde5c8"),
        (_disc(198, 74, 15), "#f6b26b"),
        (f"M0 74H300{_GROUND}", "#7cc4c4"),
        (f"M0 104Q150 88 300 108{_GROUND}", "#f0dcaa"),
    ),
    (
        (_SKY, "#c5d6ea"),
        (f"M0 90L30 50L60 84L102 30L150 88L200 40L250 86L284 48L300 70{_GROUND}", "#93a7c4"),
        (f"M0 104Q150 84 300 102{_GROUND}", "#f7fafd"),
    ),
    (
        (_SKY, "#e6f1dc"),
        (f"M0 100H300{_GROUND}", "#a9cf8a"),
        ("M22 60h8v46h-8zM272 56h8v50h-8z", "#8a6748"),
        (_disc(26, 46, 27) + _disc(276, 42, 29), "#6fa86a"),
    ),
)


def spoken(outcome: str) -> str:
    return "nobody" if outcome == NONE else outcome


def colour(outcome: str) -> str:
    return MUTED if outcome == NONE else label_colour(NAMES.index(outcome))


def _person(looks: _Looks, x: float, pose: int) -> str:
    """`pose` varies the shirt, the tilt and the smile, as no two photos of a person are equal."""
    head = [
        svg.element("ellipse", rx=22, ry=26, fill=looks.skin),
        _filled(looks.over, looks.hair),
        _filled(_disc(-8.5, -2, 2.3) + _disc(8.5, -2, 2.3), _INK),
        svg.stroke("M0 1l-2 6h3", "#0004", 1.3),
        _filled(f"M-7 15Q0 {21 + 3 * (pose % 3)} 7 15z", "#c2504f"),
    ]
    if looks.glasses:
        head.append(svg.stroke(_disc(-8.5, -2, 7) + _disc(8.5, -2, 7), _INK, 1.6))
    tilt = f"rotate({pose * 5 % 13 - 6})"
    body = svg.element("g", _filled(looks.behind, looks.hair), transform=tilt)
    body += _filled("M-40 84V56Q-40 33 0 31Q40 33 40 56V84z", _SHIRTS[pose % len(_SHIRTS)])
    body += _filled("M-8 20V33Q0 42 8 33V20z", looks.skin)
    body += svg.element("g", "".join(head), transform=tilt)
    return svg.element("g", body, transform=f"translate({x} {_EYES})")


def _tag(face: Face, x: float) -> str:
    """The face's name and confidence, over a bar of all its chances."""
    name = spoken(face.outcome) if face.is_decided else "?"
    share = percent(face.confidence).replace("over ", "&gt;")
    parts = [
        svg.element("rect", x=x - 47, y=114, width=94, height=45, rx=5, fill="white"),
        svg.text(x, 125, f"{name} {share}", font_weight=600),
    ]
    start = x - 42
    for outcome, chance in face.chances.items():
        parts.append(svg.stroke(f"M{start:.1f} 140h{84 * chance:.1f}", colour(outcome), 6))
        start += 84 * chance
    if face.is_decided and face.outcome != face.true:
        parts.append(svg.element("rect", x=x - 24, y=97, width=48, height=17, rx=4, fill="#b3261e"))
        parts.append(svg.text(x, 105, "wrong", color="white", font_weight=600))
    return svg.element("g", "".join(parts), color=_INK)


def _photo(found: Album, number: int, marked: int | None, revealed: bool) -> str:
    faces, parts = found.faces[number], [_filled(*layer) for layer in _BACKDROPS[number]]
    for place, face in enumerate(faces):
        x = _WIDTH / 2 + 98 * (place - (len(faces) - 1) / 2)
        parts.append(_person(_PEOPLE[face.person], x, 3 * number + 2 * place))
        if place == marked:
            frame = f"M{x - 38} {_EYES - 48}h76v86h-76z"
            parts += [svg.stroke(frame, _INK, 5.5), svg.stroke(frame, _MARK, 3.5)]
        if revealed:
            parts.append(_tag(face, x))
    names = [f'the <b style="--name:{colour(name)}">{name}</b>' for name in found.captions[number]]
    caption = f"{number + 1}. T{listed(names)[1:]} {SHOTS[number].place}."
    picture = svg.picture(f"Photo {number + 1}, of {len(faces)} people", _HEIGHT, parts, _WIDTH)
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


def photos(found: Album, slots: int, marked: tuple[int, int] | None, revealed: bool) -> str:
    """The photos, then empty frames up to `slots`. `marked` is a photo and a place in it."""
    shown = [
        _photo(found, number, marked[1] if marked and marked[0] == number else None, revealed)
        for number in range(len(found.faces))
    ]
    shown += [f'<div class="pll-frame">Photo {n + 1}</div>' for n in range(len(shown), slots)]
    return f'<div class="pll-album" style="--columns:{min(slots, 3)}">{"".join(shown)}</div>'
