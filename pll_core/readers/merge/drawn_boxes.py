"""Which drawn boxes fit a project's other data, which may have been replaced since."""

from collections import defaultdict
from collections.abc import Sequence

from pll_core.data.boxes import Box, same_box
from pll_core.data.dataset import Dataset


def fitted(drawn: Sequence[Dataset], loaded: Sequence[Dataset]) -> list[Dataset | None]:
    """Each drawn box as it joins the `loaded` data.

    It is None if that lacks the photo's very file or has another box there, and it loses features
    that came from another encoder.
    """
    wanted = {photo.id for dataset in drawn for photo in dataset.photos or ()}
    files, boxes = set(), defaultdict[str, list[tuple[str, Box]]](list)
    for dataset in loaded:
        files |= {(photo.id, photo.digest) for photo in dataset.photos or () if photo.id in wanted}
        for row, parent in enumerate(dataset.parents or ()):
            if parent in wanted and dataset.boxes is not None:
                boxes[parent].append((dataset.items[row], tuple(dataset.boxes[row])))
    encoders = [dataset.encoders for dataset in loaded]

    def fit(dataset: Dataset) -> Dataset | None:
        assert dataset.photos is not None
        assert dataset.boxes is not None
        (photo,), (item,), own = dataset.photos, dataset.items, tuple(dataset.boxes[0])
        taken = any(other != item and same_box(box, own) for other, box in boxes[photo.id])
        if taken or (photo.id, photo.digest) not in files:
            return None
        return dataset if dataset.encoders in encoders else dataset.without_features()

    return list(map(fit, drawn))
