"""Cartoon group photos: characters with fixed looks, side by side in front of a backdrop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

WIDTH, HEIGHT = 720, 420
PLACES = ("harbour", "garden", "library", "stage", "hills")
STYLES = ("short", "long", "curly", "bun", "bald", "bob", "spiky", "cap", "hat", "parted")
GLASSES, BEARDS = ("", "round", "square"), ("", "full", "moustache", "goatee")
SKINS = ("#f6d5b8", "#e3b088", "#b98458", "#8a5c3c")
HAIRS = ("#2d221e", "#7a4826", "#d6ad55", "#c4c4ca", "#b5502a")
_CLOTHES = ("#40628f", "#a5484d", "#467d64", "#6a5f8a", "#2f8791", "#55606b")
_INK, _FINE = "#2a2326", 2  # drawn this many times too large, for smooth edges
_HALF_BOX = 54

Box = tuple[int, int, int, int]


class Looks(NamedTuple):
    skin: int
    hair: int
    style: str
    width: int = 36
    glasses: str = ""
    beard: str = ""
    in_orange: bool = False


class _Pen:
    """Draws around an origin, at a scale."""

    def __init__(self, image: Image.Image, x: float = 0, y: float = 0, scale: float = 1) -> None:
        self._draw, self._origin, self._scale = ImageDraw.Draw(image), np.array([x, y]), scale

    def _at(self, *numbers: float) -> list[float]:
        points = self._origin + self._scale * np.reshape(numbers, (-1, 2))
        return (_FINE * points).ravel().tolist()

    def oval(self, x: float, y: float, across: float, down: float, fill: str) -> None:
        self._draw.ellipse(self._at(x - across, y - down, x + across, y + down), fill)

    def arc(self, x: float, y: float, across: float, down: float, start: int, fill: str) -> None:
        """Half an oval, clockwise from this angle."""
        corners = self._at(x - across, y - down, x + across, y + down)
        self._draw.chord(corners, start, start + 180, fill)

    def block(self, *corners: float, fill: str | None, radius: float = 0) -> None:
        """Filled, or with no `fill` an outline."""
        outline, bend = None if fill else _INK, _FINE * radius * self._scale
        self._draw.rounded_rectangle(self._at(*corners), bend, fill, outline, 2 * _FINE)

    def shape(self, *points: float, fill: str) -> None:
        self._draw.polygon(self._at(*points), fill)

    def line(self, *points: float, fill: str = _INK, width: int = 2) -> None:
        self._draw.line(self._at(*points), fill, width * _FINE)


def draw_scene(
    people: Sequence[Looks], place: str, rng: np.random.Generator, *, clock: bool = False
) -> tuple[Image.Image, list[Box]]:
    """The photo, and the faces' boxes from the left. With `clock`, a last box holds a clock."""
    image = Image.new("RGB", (_FINE * WIDTH, _FINE * HEIGHT))
    _backdrop(_Pen(image), place, rng)
    step, boxes = min(170, (WIDTH - 40) / max(len(people), 1)), []
    for number, looks in enumerate(people):
        x = WIDTH / 2 + step * (number - (len(people) - 1) / 2) + rng.uniform(-7, 7)
        y, scale = rng.uniform(175, 225), rng.uniform(0.92, 1.06)
        _person(_Pen(image, x, y, scale), looks, rng)
        boxes.append(_box(x + rng.normal(0, 1.2), y - 6 + rng.normal(0, 1.2), _HALF_BOX * scale))
    if clock:
        _clock(_Pen(image, 630, 60))
        boxes.append(_box(630, 60, 42))
    pixels = np.asarray(image.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS))
    light = rng.uniform(0.9, 1.04) * (1 + rng.uniform(-0.04, 0.04) * np.array([1, 0, -1]))
    return Image.fromarray((pixels * light).clip(0, 255).astype(np.uint8)), boxes


def _box(x: float, y: float, half: float) -> Box:
    return round(x - half), round(y - half), round(2 * half), round(2 * half)


def _clock(pen: _Pen) -> None:
    pen.oval(0, 0, 36, 36, "#7a4826")
    pen.oval(0, 0, 30, 30, "#f6ead2")
    for side in (-1, 1):
        pen.oval(12 * side, -10, 3, 3, _INK)
    pen.line(-17, 13, 0, 2, 20, 15, width=3)


def _backdrop(pen: _Pen, place: str, rng: np.random.Generator) -> None:
    indoors = {"library": "#c9d6cc", "stage": "#cfc3dc"}
    pen.block(0, 0, WIDTH, HEIGHT, fill=indoors.get(place, "#cfe6f2"))
    spots = np.linspace(60, WIDTH - 60, 4) + rng.uniform(-50, 50, 4)
    for x in () if place in indoors else spots[::2]:
        y = rng.uniform(35, 70)
        pen.block(x - 50, y, x + 50, y + 22, fill="#f7fbfd", radius=10)
        pen.oval(x - 6, y + 2, 26, 18, "#f7fbfd")
    if place == "harbour":
        pen.block(0, 275, WIDTH, HEIGHT, fill="#7db4cf")
        for x in spots:
            pen.shape(x, 225, x, 285, x + 36, 285, fill="#fbf7ee")
            pen.shape(x - 18, 290, x + 44, 290, x + 32, 304, x - 8, 304, fill="#b5655a")
        pen.block(0, 370, WIDTH, HEIGHT, fill="#c2a47c")
    elif place == "garden":
        for x in spots:
            pen.block(x - 7, 240, x + 7, 340, fill="#a98c6b")
            pen.oval(x, 190, 75, 85, "#b4d6ac")
        pen.block(0, 325, WIDTH, HEIGHT, fill="#96c286")
    elif place == "hills":
        for x in spots:
            pen.shape(x - 200, 340, x, rng.uniform(100, 170), x + 200, 340, fill="#b3c6d8")
        pen.oval(spots[1], 440, 620, 140, "#a6c795")
    elif place == "library":
        for floor in (92, 330, 412):
            for x in range(24, WIDTH - 30, 17):
                colour = rng.choice(["#c79a8c", "#9db3bd", "#b3bd98", "#d6bd8a"])
                pen.block(x, floor - rng.uniform(38, 56), x + 14, floor, fill=colour)
            pen.block(0, floor, WIDTH, floor + 8, fill="#a98c6b")
    else:
        for x in range(0, WIDTH, 60):
            pen.block(x, 0, x + 26, HEIGHT, fill="#c8bbd7")
            pen.shape(x + 4, 18, x + 56, 18, x + 30, 62, fill=rng.choice(_CLOTHES))
        pen.block(0, 365, WIDTH, HEIGHT, fill="#b08d68")


def _person(pen: _Pen, looks: Looks, rng: np.random.Generator) -> None:
    skin, hair, half, style = SKINS[looks.skin], HAIRS[looks.hair], looks.width, looks.style
    for side in (-1, 1) if style == "plaits" else ():
        for down in (-30, -12, 6, 24, 42):
            pen.oval(side * (half + 6), down, 9, 11, hair)
    if style in ("long", "bob"):
        pen.block(-half - 11, -52, half + 11, 78 if style == "long" else 36, fill=hair, radius=36)
    pen.block(
        -58, 56, 58, 320, fill="#ee8a24" if looks.in_orange else rng.choice(_CLOTHES), radius=36
    )
    pen.block(-12, 30, 12, 70, fill=skin, radius=11)
    if style == "curly":
        for angle in np.linspace(-0.2, np.pi + 0.2, 9):
            pen.oval(half * np.cos(angle), -10 - 36 * np.sin(angle), 14, 14, hair)
    elif style == "bun":
        pen.oval(0, -52, 16, 13, hair)
    for side in () if style in ("long", "bob", "plaits") else (-1, 1):
        pen.oval(side * half, 3, 6, 9, skin)
    pen.oval(0, 0, half, 44, skin)
    _hair(pen, style, half, hair)
    _features(pen, looks, rng)


def _hair(pen: _Pen, style: str, half: int, hair: str) -> None:
    """What lies over the forehead."""
    if style == "crest":
        pen.block(-9, -62, 9, -26, fill=hair, radius=6)
        return
    if style == "bald":
        for side in (-1, 1):
            pen.oval(side * (half - 1), -14, 6, 13, hair)
        return
    pen.arc(0, -20 if style == "bob" else -25, half - 1, 24, 180, hair)
    if style == "spiky":
        for x in np.linspace(-half + 8, half - 8, 5):
            pen.shape(x - 10, -30, 1.3 * x, -62 + abs(x) / 3, x + 10, -30, fill=hair)
    elif style == "parted":
        pen.shape(-half - 4, 2, -half, -36, -8, -54, 24, -46, 10, -26, fill=hair)
    elif style == "cap":
        pen.arc(0, -26, half + 2, 30, 180, "#2f5f8f")
        pen.block(-half - 2, -30, half + 18, -22, fill="#244a70", radius=3)
    elif style == "hat":
        pen.block(-28, -64, 28, -30, fill="#5b4a3a", radius=8)
        pen.oval(0, -30, half + 17, 7, "#46382b")


def _features(pen: _Pen, looks: Looks, rng: np.random.Generator) -> None:
    hair, half, turn = HAIRS[looks.hair], looks.width, rng.uniform(-2.5, 2.5)
    if looks.beard == "full":
        pen.arc(0, 13, half - 1, 39, 0, hair)
    elif looks.beard == "goatee":
        pen.shape(turn - 12, 35, turn + 12, 35, turn, 56, fill=hair)
    for side in (-1, 1):
        x = turn + side * 0.42 * half
        pen.oval(x, -4, 6, rng.uniform(3.6, 5), "#fbfbfb")
        pen.oval(x + turn / 2, -4, 3, 3.2, _INK)
        pen.line(x - 7, -16 - side, x + 7, -16 + side, fill=hair)
        if looks.glasses:
            down, radius = (12, 11) if looks.glasses == "round" else (8, 2)
            pen.block(x - 12, -4 - down, x + 12, down - 4, fill=None, radius=radius)
    pen.line(turn + 1, 2, turn + 4, 12, turn - 2, 13, fill="#7a5038", width=1)
    smile = rng.uniform(9, 13)
    pen.arc(turn, 24, smile, rng.uniform(5, 9), 0, "#54292b")
    pen.arc(turn, 24, smile - 2, 3, 0, "#fbfbfb")
    for side in (-1, 1) if looks.beard == "moustache" else ():
        pen.oval(turn + 9 * side, 19, 12, 5, hair)
