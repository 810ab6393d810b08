"""Projects made from the sample of drawn group photos."""

import tempfile
import zipfile
from pathlib import Path

import pandas as pd
from support import SAMPLES

from pll_core import Project, load

SCENES = SAMPLES / "scenes"
PHOTO, MISSED = "scene-04.jpg", (126, 120, 114, 114)  # the face that has no box


def some_scenes(scratch, numbers, other_content=None, boxes=None):
    names, folder = [f"scene-{n:02}.jpg" for n in numbers], Path(tempfile.mkdtemp(dir=scratch))
    with zipfile.ZipFile(SCENES / "photos.zip") as photos:
        for name in names:
            (folder / name).write_bytes((other_content or {}).get(name) or photos.read(name))
    captions = pd.read_csv(SCENES / "captions.csv")
    boxes = pd.read_csv(SCENES / "boxes.csv") if boxes is None else boxes
    return load(
        captions[captions["photo"].isin(names)],
        items=folder,
        boxes=boxes[boxes["photo"].isin(names)],
        names=SCENES / "names.txt",
        image_encoder="builtin",
    )


def album(scratch, folder=None, numbers=range(1, 17)):
    project = Project.create(folder or scratch / "album", some_scenes(scratch, numbers))
    project.run()
    return project
