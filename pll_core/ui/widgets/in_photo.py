"""An item that is a box on a photo, shown in that photo."""

from PIL import ImageDraw

from pll_core.data.boxes import in_pixels
from pll_core.data.dataset import Dataset
from pll_core.data.photos import Photo
from pll_core.data.pictures import UnreadablePictureError, decode
from pll_core.figures.base import INK, image_url
from pll_core.project.photo_index import photo_index

_OUTLINE = "#ffd400"
_LINES_A_SIDE = 120  # how much longer the photo is than the outline is thick


def photo_of(dataset: Dataset, row: int) -> Photo | None:
    if not dataset.photos or (number := photo_index(dataset).of_item[row]) < 0:
        return None
    return dataset.photos[int(number)]


def words_of(dataset: Dataset, row: int) -> str:
    """The item's own text, or else its photo's caption."""
    photo = photo_of(dataset, row)
    return (dataset.texts[row] if dataset.texts else "") or (photo.caption if photo else "")


def outlined_url(dataset: Dataset, row: int, side: int) -> str | None:
    """The item's photo with an outline around its box, as a data URL; None if there is none."""
    photo = photo_of(dataset, row)
    if photo is None or photo.picture is None or dataset.boxes is None:
        return None
    try:
        image = decode(photo.picture.read(), side)
    except UnreadablePictureError:
        return None
    x, y, w, h = in_pixels(tuple(dataset.boxes[row]), image.size)
    line = max(max(image.size) // _LINES_A_SIDE, 2)
    for colour, width in ((INK, line + 1), (_OUTLINE, line)):
        corners = x - width, y - width, x + w + width, y + h + width
        ImageDraw.Draw(image).rectangle(corners, outline=colour, width=width)
    return image_url(image)
