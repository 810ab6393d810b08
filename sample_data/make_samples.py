"""Make the sample sets. Every annotation in them is simulated.

Run `python sample_data/make_samples.py [FOLDER]`; the seeds are fixed.
"""

import csv
import io
import sys
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import cast_scenes
import numpy as np
from draw_faces import CAST, draw_face
from draw_scenes import draw_scene
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits

from pll_core.data.outcomes import NONE, NOT_A_FACE

COVER = (600, 240)
COVER_SCENE = 9


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header, *rows])


def write_pictures(
    folder: Path, pictures: dict[str, Image.Image], suffix: str, resampling: Image.Resampling
) -> None:
    """A zip of the pictures, and a cover made of the first few."""
    with zipfile.ZipFile(folder / "pictures.zip", "w") as archive:
        for item, picture in pictures.items():
            picture.save(stream := io.BytesIO(), {"jpg": "JPEG", "png": "PNG"}[suffix], quality=85)
            archive.writestr(zipfile.ZipInfo(f"{item}.{suffix}"), stream.getvalue())
    cover, side = Image.new("RGB", COVER), COVER[1] // 2
    for number, picture in enumerate(list(pictures.values())[:10]):
        cover.paste(
            picture.resize((side, side), resampling), (number % 5 * side, number // 5 * side)
        )
    cover.save(folder / "cover.jpg", quality=88)


def make_faces(folder: Path, rng: np.random.Generator) -> None:
    """Scenes of one to four characters; each face's candidates are everyone in its scene."""
    names = list(CAST)
    screen_time = np.array([5, 4, 3] + [1.2] * (len(names) - 3))
    rows: list[tuple[str, str, str]] = []
    truth, pictures = [], {}
    for scene in range(150):
        size = rng.choice([1, 2, 3, 4], p=[0.04, 0.31, 0.4, 0.25])
        present = rng.choice(names, size, replace=False, p=screen_time / screen_time.sum())
        for name in present:
            item = f"face-{len(rows) + 1:03}"
            rows.append((item, "|".join(sorted(present)), f"scene-{scene + 1:03}"))
            truth.append((item, name))
            pictures[item] = draw_face(CAST[name], rng)
    write_csv(folder / "captions.csv", ("item", "candidates", "group"), rows)
    write_csv(folder / "truth.csv", ("item", "label"), truth)
    write_pictures(folder, pictures, "jpg", Image.Resampling.BICUBIC)


def make_scenes(folder: Path, rng: np.random.Generator) -> None:
    """Group photos with a caption each, a box for each face, and the list of names."""
    boxes: list[tuple[object, ...]] = []
    captions, truth = [], []
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / "photos.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, scene in enumerate(list(cast_scenes.scenes(rng)), 1):
            photo = f"scene-{number:02}.jpg"
            image, found = draw_scene(scene.people, scene.place, rng, clock=scene.clock)
            image.save(stream := io.BytesIO(), "JPEG", quality=72, optimize=True)
            archive.writestr(zipfile.ZipInfo(photo), stream.getvalue())
            captions.append((photo, scene.caption))
            labels = [name or NONE for name in scene.names] + [NOT_A_FACE] * scene.clock
            for place, (box, label) in enumerate(zip(found, labels, strict=True)):
                if place != scene.missed:
                    boxes.append((item := f"face-{len(boxes) + 1:03}", photo, *box))
                    truth.append((item, label))
            if number == COVER_SCENE:
                image.crop((0, 80, 720, 368)).resize(COVER).save(folder / "cover.jpg", quality=88)
    write_csv(folder / "captions.csv", ("photo", "caption"), captions)
    write_csv(folder / "boxes.csv", ("item", "photo", "x", "y", "w", "h"), boxes)
    write_csv(folder / "truth.csv", ("item", "label"), truth)
    names = sorted([*cast_scenes.CAST, *cast_scenes.GUESTS, *cast_scenes.NEVER_SHOWN])
    (folder / "names.txt").write_text("".join(f"{name}\n" for name in names), "utf-8")


def make_digits(folder: Path, rng: np.random.Generator) -> None:
    """Three tags an image. A slip goes to a digit that the image resembles."""
    digits = load_digits()
    chosen = rng.permutation(len(digits.target))[:500]
    pixels, truth = digits.data[chosen], digits.target[chosen]
    centres = np.array([digits.data[digits.target == digit].mean(axis=0) for digit in range(10)])
    distances = np.linalg.norm(pixels[:, None] - centres, axis=2)
    items = [f"digit-{number + 1:03}" for number in range(len(truth))]
    care = [*np.linspace(0.95, 0.6, 10), 0, 0]  # the last two tag at random, and always "1"
    votes = []
    for item, digit, distance in zip(items, truth, distances, strict=True):
        lure = np.exp(-distance / 2) * (np.arange(10) != digit)
        clarity = min(1.0, (np.delete(distance, digit).min() / distance[digit]) ** 1.5 / 1.3)
        for person in sorted(rng.choice(len(care), 3, replace=False)):
            slip = rng.choice(10, p=lure / lure.sum())
            tags = [digit if rng.random() < care[person] * clarity else slip]
            if person >= 10:
                tags = [rng.integers(10) if person == 10 else 1]
            elif rng.random() < 0.1:
                tags = sorted([digit, slip])
            votes.append((item, f"sim-{person + 1:02}", "|".join(map(str, tags))))
    write_csv(folder / "votes.csv", ("item", "annotator", "label"), votes)
    write_csv(folder / "truth.csv", ("item", "label"), zip(items, truth, strict=True))
    header = ("item", *(f"pixel_{n}" for n in range(64)))
    write_csv(
        folder / "items.csv",
        header,
        ((i, *row) for i, row in zip(items, pixels.astype(int), strict=True)),
    )
    greys = (255 - pixels.reshape(-1, 8, 8) * 255 / 16).astype(np.uint8)
    pictures = {item: Image.fromarray(grey) for item, grey in zip(items, greys, strict=True)}
    write_pictures(folder, pictures, "png", Image.Resampling.NEAREST)


def make_points(folder: Path, rng: np.random.Generator) -> None:
    """Four overlapping clouds in the plane; most points have one or two false candidates."""
    names = ("north", "east", "south", "west")
    truth = rng.permutation(np.repeat(np.arange(4), 45))
    points = np.array([(0, 1.5), (2.2, 0), (0, -1.5), (-2.2, 0)])[truth] + rng.normal(
        0, 0.9, (180, 2)
    )
    items = [f"point-{number + 1:03}" for number in range(len(truth))]
    cover = Image.new("RGB", (2 * COVER[0], 2 * COVER[1]), (240, 243, 246))
    pen, rows = ImageDraw.Draw(cover), []
    for item, label, (x, y) in zip(items, truth, points, strict=True):
        false = rng.permutation(np.delete(np.arange(4), label))[: rng.choice(3, p=[0.1, 0.5, 0.4])]
        candidates = sorted([label, *false])
        rows.append((item, "|".join(names[c] for c in candidates), f"{x:.3f}", f"{y:.3f}"))
        left, top, step = COVER[0] + 125 * x, COVER[1] - 68 * y, 360 / len(candidates)
        for slice_, candidate in enumerate(candidates):
            colour = ("#3b78c2", "#e8843a", "#3fa56c", "#d5525b")[candidate]
            pen.pieslice(
                (left - 13, top - 13, left + 13, top + 13),
                slice_ * step,
                (slice_ + 1) * step,
                colour,
            )
    write_csv(folder / "candidates.csv", ("item", "candidates", "x", "y"), rows)
    write_csv(
        folder / "truth.csv", ("item", "label"), zip(items, np.array(names)[truth], strict=True)
    )
    cover.resize(COVER, Image.Resampling.LANCZOS).save(folder / "cover.jpg", quality=88)


def main(folder: Path) -> None:
    sets = {
        "faces": make_faces,
        "digits": make_digits,
        "points": make_points,
        "scenes": make_scenes,
    }
    for seed, (name, make) in enumerate(sets.items()):
        make(folder / name, np.random.default_rng(seed))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
