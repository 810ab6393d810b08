"""Adding the faces that the detector finds to the boxes that were given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pll_core.data.boxes import Box, in_pixels, in_shares, paired
from pll_core.data.photos import Photo
from pll_core.data.pictures import Crop
from pll_core.data.receipt import Receipt
from pll_core.features.encoders.face_search import face_vectors, find_faces
from pll_core.features.faces.models import FacesUnavailableError, model_folder
from pll_core.readers.photos.box_items import BoxItem
from pll_core.runtime.errors import counted, quoted
from pll_core.runtime.progress import Progress
from pll_core.runtime.workers import active


def can_search(boxed: bool, receipt: Receipt) -> bool:
    """Without dlib or its models, a job goes on only if it has its own boxes."""
    try:
        if not active().remote:
            model_folder()
    except FacesUnavailableError as error:
        if not boxed:
            raise
        receipt.note(f"Only the given boxes were used, as ordinary pictures. {error}")
        return False
    return True


def add_faces(
    photos: Sequence[Photo],
    boxes: Mapping[str, list[BoxItem]],
    receipt: Receipt,
    progress: Progress,
) -> dict[str, str]:
    """A given box stays as it was drawn. Returns why, for the photos that cannot be decoded."""
    found = find_faces(photos, progress)
    unread, sideways = {}, []
    for photo in photos:
        if isinstance(faces := found[photo.id], str):
            unread[photo.id] = faces
            continue
        given = boxes[photo.id]
        same = _owners([face.box for face in faces], [item.box for item in given])
        for number, face in enumerate(faces):
            if number in same:
                given[same[number]].vector, given[same[number]].turn = face.vector, face.turn
            elif min((pixels := in_pixels(face.box, photo.size))[2:]):
                given.append(
                    BoxItem(in_shares(pixels, photo.size), turn=face.turn, vector=face.vector)
                )
        sideways += [photo.id] * any(face.turn != 1 for face in faces)
    if sideways:
        receipt.note(
            f"The faces lie on their side or upside down in {counted(len(sideways), 'photo')}: "
            f"{quoted(sideways, 3)}. Their boxes are measured on the photo as it lies."
        )
    return unread


def _owners(faces: list[Box], given: list[Box]) -> dict[int, int]:
    """The given box of each face that has one. A box around a whole person takes its face."""
    same = paired(faces, given)
    for number in sorted(range(len(given)), key=lambda number: given[number][2] * given[number][3]):
        x, y, w, h = given[number]
        inside = [
            face
            for face, (left, top, width, height) in enumerate(faces)
            if face not in same
            and x < left + width / 2 < x + w
            and y < top + height / 2 < y + h
            and width <= w
            and height <= h
        ]
        if len(inside) == 1 and number not in same.values():
            same[inside[0]] = number
    return same


def embed_given(
    photos: Sequence[Photo], boxes: Mapping[str, list[BoxItem]], progress: Progress
) -> None:
    """Describe the given boxes in which the detector saw no face."""
    missed = [(p.picture, item) for p in photos for item in boxes[p.id] if item.vector is None]
    crops = [picture and replace(picture, crop=Crop(item.box)) for picture, item in missed]
    for (_, item), vector in zip(missed, face_vectors(crops, progress), strict=True):
        item.vector = vector
