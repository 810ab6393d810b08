"""Small photos whose boxes are plain colours, so that a crop shows whether a box is right."""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image, ImageOps

import pll_core

COLOURS = {"Ann Red": (220, 30, 30), "Bob Green": (30, 200, 30), "Cy Blue": (30, 30, 220)}
PLACES = [(20, 30, 40, 50), (120, 10, 60, 40)]
SIZE = (200, 100)
CAST = {
    "a.jpg": ["Ann Red", "Bob Green"],
    "b.jpg": ["Cy Blue", "Ann Red"],
    "trip/c.jpg": ["Bob Green", "Cy Blue"],
    "d.jpg": ["Ann Red"],
}


def stored_as(upright, orientation):
    """The pixels that a viewer turns into `upright`, found by trying every turn with Pillow."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    for image in (upright.copy(), *map(upright.transpose, Image.Transpose)):
        image.info["exif"] = exif.tobytes()
        shown = ImageOps.exif_transpose(image)
        if shown.size == upright.size and shown.tobytes() == upright.tobytes():
            return image, exif
    raise AssertionError(orientation)


def draw(path, people, orientation=1, **saving):
    image = Image.new("RGB", SIZE, "white")
    for name, (x, y, w, h) in zip(people, PLACES, strict=False):
        image.paste(COLOURS[name], (x, y, x + w, y + h))
    image, exif = stored_as(image, orientation)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, exif=exif, quality=95, **saving)
    return path


def captions_of(cast):
    texts = [f"{' and '.join(sorted(people))} at the fair." for people in cast.values()]
    return pd.DataFrame({"photo": list(cast), "caption": texts})


def boxes_of(cast):
    rows = [(photo, *PLACES[n]) for photo, people in cast.items() for n in range(len(people))]
    return pd.DataFrame(rows, columns=["photo", "x", "y", "w", "h"])


def archive(folder, cast=CAST):
    for name, people in cast.items():
        draw(folder / name, people)
    return folder


def load(*inputs, **keywords):
    keywords = {"names": list(COLOURS), "image_encoder": "builtin"} | keywords
    return pll_core.load(*inputs, **keywords)


def shown(picture):
    """Whose colour fills this crop; None if no one's does."""
    pixels = np.asarray(Image.open(io.BytesIO(picture.read())), float).reshape(-1, 3)
    near = (n for n, c in COLOURS.items() if (abs(pixels - c).max(axis=1) < 60).mean() > 0.9)
    return next(near, None)


def candidates(dataset):
    rows = dataset.candidate_matrix.toarray()
    return {
        item: {dataset.labels[column] for column in np.flatnonzero(row)}
        for item, row in zip(dataset.items, rows, strict=True)
    }


def portraits(path, *people, size=None, side=200, turn=0):
    """Real faces from left to right, `side` pixels apart, on a photo that is then turned."""
    photo = Image.new("RGB", size or (side * len(people), side), "grey")
    for number, name in enumerate(people):
        with Image.open(Path(__file__).with_name("fixtures") / "portraits" / f"{name}.jpg") as face:
            photo.paste(face.resize((side, side)), (number * side, 0))
    path.parent.mkdir(parents=True, exist_ok=True)
    photo.rotate(turn, expand=True).save(path, quality=92)
    return path


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("needs exiftool")
    command = ["exiftool", "-q", "-overwrite_original", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def region_info(size, *regions):
    """exiftool's argument for regions, each with a centre, size and name."""
    entries = ",".join(
        f"{{Area={{X={x},Y={y},W={w},H={h},Unit=normalized}},Type=Face"
        f"{f',Name={name}' * bool(name)}}}"
        for x, y, w, h, name in regions
    )
    applied = "AppliedToDimensions={{W={},H={},Unit=pixel}}".format(*size)
    return f"-XMP-mwg-rs:RegionInfo={{{applied},RegionList=[{entries}]}}"
