"""Finding, aligning and embedding the faces of one picture."""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from pll_core.data.boxes import Box, in_shares, paired, stored_box, upright_box
from pll_core.data.pictures import turned
from pll_core.features.faces.models import LANDMARKS, NETWORK, SET_UP, FacesUnavailableError
from pll_core.runtime.array_types import Vector

WIDTH = 128
_TURNS = (6, 8, 3)  # as EXIF orientations
# The detector's window is 80 pixels wide, so a photo is enlarged to find faces down to half that.
_MAX_ENLARGEMENT, _ENLARGED_PIXELS, _GLANCE_PIXELS = 2, 24e6, 3e6
_SURE = 0.5  # few things but faces reach this score


class Face(NamedTuple):
    """`turn` is the EXIF orientation that would set it upright."""

    box: Box
    turn: int
    vector: Vector


class FaceModel:
    def __init__(self, folder: Path) -> None:
        try:
            import dlib
        except ImportError as error:
            raise FacesUnavailableError(
                f"dlib is installed, but cannot be loaded ({error}). Run `{SET_UP}`."
            ) from None
        self._dlib, self._detector = dlib, dlib.get_frontal_face_detector()
        self._landmarks = dlib.shape_predictor(str(folder / LANDMARKS))
        self._network = dlib.face_recognition_model_v1(str(folder / NETWORK))

    def faces(self, image: Image.Image) -> list[Face]:
        """A second, coarser search in colour finds a few that the first narrowly misses."""
        turn, found = self._search(image)
        more = self._detect(upright := turned(image, turn), _scale(image) / 2)
        found |= {box: 0 for box in more if not paired([box], list(found))}
        pixels = np.asarray(upright)
        return [Face(stored_box(box, turn), turn, self._vector(pixels, box)) for box in found]

    def describe(self, image: Image.Image, box: Box) -> Vector:
        """The embedding of a box that somebody drew.

        The landmarks were trained on the detector's boxes, so its own is used if it sees the face.
        """
        turn, found = self._search(image)
        if same := paired([upright_box(box, turn)], list(found)):
            return self._vector(np.asarray(turned(image, turn)), list(found)[same[0]])
        return self._vector(np.asarray(image), box)

    def _search(self, image: Image.Image) -> tuple[int, dict[Box, float]]:
        """The way up, and the boxes on the picture so turned.

        If no face is sure, the picture may be a scan that lies on its side. A glance at a smaller
        copy tells, so that photos without people do not cost four searches.
        """
        grey, area = image.convert("L"), image.width * image.height
        found = self._detect(grey, scale := _scale(image))
        if max(found.values(), default=0) >= _SURE:
            return 1, found
        glance = min(math.sqrt(_GLANCE_PIXELS / area), scale)
        tried = {turn: self._detect(turned(grey, turn), glance) for turn in _TURNS}
        turn = max(tried, key=lambda turn: max(tried[turn].values(), default=0))
        if max(tried[turn].values(), default=0) < max(found.values(), default=0) + _SURE:
            return 1, found
        return turn, tried[turn] if glance == scale else self._detect(turned(grey, turn), scale)

    def _detect(self, image: Image.Image, scale: float) -> dict[Box, float]:
        size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
        found, scores, _ = self._detector.run(
            np.asarray(image.resize(size, Image.Resampling.BILINEAR)), 0
        )
        boxes = (in_shares((r.left(), r.top(), r.width(), r.height()), size) for r in found)
        return dict(zip(boxes, scores, strict=True))

    def _vector(self, pixels: np.ndarray, box: Box) -> Vector:
        height, width = pixels.shape[:2]
        x, y, w, h = box
        edges = x * width, y * height, (x + w) * width - 1, (y + h) * height - 1
        shape = self._landmarks(pixels, self._dlib.rectangle(*map(round, edges)))
        return np.array(self._network.compute_face_descriptor(pixels, shape), np.float32)


def _scale(image: Image.Image) -> float:
    return min(max(math.sqrt(_ENLARGED_PIXELS / image.width / image.height), 1), _MAX_ENLARGEMENT)


@lru_cache(maxsize=1)
def face_model(folder: Path) -> FaceModel:
    return FaceModel(folder)
