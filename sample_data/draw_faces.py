"""Cartoon faces. Each character has fixed looks; pose, light, expression and glasses vary."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIDE = 64
_CANVAS = 256
_SKINS = ((244, 208, 177), (219, 168, 125), (168, 116, 78), (122, 82, 56))
_HAIRS = ((45, 34, 30), (120, 72, 38), (205, 165, 85), (170, 170, 175))
_SHIRTS = ((64, 98, 148), (150, 70, 70), (70, 125, 100), (95, 90, 110))


@dataclass(frozen=True)
class Looks:
    skin: int
    hair: int
    style: str
    width: int
    glasses: bool = False
    beard: bool = False


# Several characters differ from another in only a detail or two, which leaves real doubt.
CAST = {
    "Captain": Looks(1, 0, "short", 66, beard=True),
    "Doctor": Looks(0, 1, "long", 58, glasses=True),
    "Pilot": Looks(2, 0, "curly", 62),
    "Cook": Looks(1, 0, "short", 71, beard=True),
    "Engineer": Looks(0, 1, "long", 62),
    "Navigator": Looks(3, 0, "curly", 58, glasses=True),
    "Botanist": Looks(0, 2, "bun", 58),
    "Diver": Looks(3, 0, "curly", 64),
    "Librarian": Looks(1, 3, "bun", 62, glasses=True),
    "Stowaway": Looks(0, 2, "bun", 64),
}


def draw_face(looks: Looks, rng: np.random.Generator) -> Image.Image:
    backdrop = tuple(int(v) for v in rng.uniform(150, 215) + rng.uniform(-22, 22, 3))
    image = Image.new("RGB", (_CANVAS, _CANVAS), backdrop)
    pen = ImageDraw.Draw(image)
    skin, hair, half = _SKINS[looks.skin], _HAIRS[looks.hair], looks.width
    glasses = looks.glasses and rng.random() < 0.7
    turn, nod = rng.uniform(-20, 20), rng.uniform(-7, 7)

    def oval(x: float, y: float, across: float, down: float, fill: tuple[int, ...]) -> None:
        pen.ellipse((128 + x - across, y - down, 128 + x + across, y + down), fill)

    if looks.style == "long":
        oval(-turn / 4, 140, half + 20, 105, hair)
    oval(0, 275, 105, 62, _SHIRTS[rng.integers(len(_SHIRTS))])
    oval(0, 205, 24, 28, skin)
    if looks.style == "curly":
        for angle in np.linspace(-0.15, np.pi + 0.15, 9):
            oval(half * np.cos(angle) - turn / 4, 112 - 68 * np.sin(angle), 24, 24, hair)
    if looks.style == "bun":
        oval(-turn / 2, 34, 27, 22, hair)
    oval(-turn / 5, 106, half + 6, 64, hair)
    oval(turn / 5, 136, half, 72, skin)
    if looks.beard:
        pen.chord((128 - half + turn / 5, 90, 128 + half + turn / 5, 216), 8, 172, hair)
    shade = tuple(int(0.8 * v) for v in skin)
    oval(1.2 * turn, 148 + nod, 8, 11, shade)
    for side in (-1, 1):
        x, y = turn + side * 0.42 * half, 124 + nod
        oval(x, y, 10, rng.uniform(4, 7), (250, 250, 250))
        oval(x + turn / 6, y, 5, 5, (40, 32, 30))
        pen.line((116 + x, y - 17, 140 + x, y - 17 + side * 2), hair, 5)
        if glasses:
            pen.ellipse((109 + x, y - 16, 147 + x, y + 16), outline=(35, 35, 45), width=4)
    grin = rng.uniform(3, 17)
    pen.chord((108 + turn, 174 + nod - grin, 148 + turn, 174 + nod + grin), 0, 180, (165, 70, 72))
    shift = (round(rng.uniform(-16, 16)), round(rng.uniform(-10, 14)))
    image = image.rotate(
        rng.uniform(-16, 16), Image.Resampling.BICUBIC, translate=shift, fillcolor=backdrop
    )
    image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 3.5)))
    return _lit(image.resize((SIDE, SIDE), Image.Resampling.LANCZOS), rng)


def _lit(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Light from one side, of varying strength and warmth."""
    angle = rng.uniform(0, 2 * np.pi)
    down, across = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
    light = rng.uniform(0.68, 1.12) + rng.uniform(0.05, 0.35) * (
        across * np.cos(angle) + down * np.sin(angle)
    )
    tint = 1 + rng.uniform(-0.08, 0.08) * np.array([1, 0, -1])
    return Image.fromarray(
        (np.asarray(image) * light[..., None] * tint).clip(0, 255).astype(np.uint8)
    )
