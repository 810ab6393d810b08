"""From photos, tables of captions and given boxes to a dataset."""

from collections.abc import Mapping
from dataclasses import replace

from pll_core.data.boxes import paired
from pll_core.data.dataset import Dataset
from pll_core.data.photos import Photo
from pll_core.data.pictures import UnreadablePictureError
from pll_core.data.receipt import Receipt
from pll_core.readers.photos.box_items import BoxItem, best_picture, box_dataset
from pll_core.readers.photos.found_faces import add_faces, can_search, embed_given
from pll_core.readers.photos.known_labels import with_known_labels
from pll_core.readers.photos.mentions import with_mentions
from pll_core.readers.photos.photo_files import PhotoFiles
from pll_core.readers.photos.photo_headers import Header, read_header
from pll_core.readers.photos.statements import Statement
from pll_core.readers.photos.survey import PhotoJob, survey
from pll_core.readers.tables.inputs import input_names, opened
from pll_core.readers.tables.limits import within_memory
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress, part
from pll_core.runtime.threads import in_threads

_SAME_BOX = 0.9


@within_memory()
def read_photos(job: PhotoJob, progress: Progress) -> Dataset:
    found, told, names, receipt = survey(job)
    photos, own = _read_headers(found, receipt, part(progress, 0, 0.05))
    for name in sorted(told.keys() - found.photos.keys()):
        photo = job.known[name]
        picture = best_picture(photo) if told[name].boxes else None
        photos[name] = replace(photo, picture=picture, sidecar=None)
    if not photos:
        raise InputError(f"No photo can be used. {receipt.notes[-1]}")
    boxes = {}
    for name, photo in photos.items():
        mine, theirs = told.setdefault(name, Statement()), own.get(name, Statement())
        mine.caption, mine.names = mine.caption or theirs.caption, mine.names or theirs.names
        mine.title = mine.title or theirs.title
        if job.existing is not None:  # the model's own names, back from an export, settle nothing
            theirs.boxes = [box._replace(name="") if box.is_guess else box for box in theirs.boxes]
        boxes[name] = _given_boxes(photo, mine, theirs)
    _note_guesses(own, boxes, receipt)
    boxed = any(row.boxes for row in told.values()) or 2 * sum(map(bool, boxes.values())) >= len(
        boxes
    )
    searches = job.searches and bool(found.photos) and can_search(boxed and not job.known, receipt)
    captioned = list(photos.values())
    if job.finds_names:
        captioned = with_mentions(
            photos, told, boxes, names, job, receipt, part(progress, 0.05, 0.2)
        )
    if job.finds_names and job.existing is None:
        _check_names(captioned, boxes, job)
    if searches:
        given = [photo for photo in captioned if photo.id in found.photos]
        unread = add_faces(given, boxes, receipt, part(progress, 0.2, 0.95))
        _note_unread(unread, receipt)
        captioned = [photo for photo in captioned if photo.id not in unread]
        embed_given(captioned, boxes, part(progress, 0.95, 1))
    if job.existing is not None:
        _add_known_boxes(job.existing, told, boxes)
    for name, items in boxes.items():
        for item in items:
            item.metadata = item.metadata or told[name].metadata
    dataset = box_dataset(captioned, boxes, receipt, job.faces or job.searches)
    for role, file in job.known_labels.items():
        dataset = with_known_labels(dataset, opened(file, input_names([file])), role)
    _sum_up(dataset, job)
    return dataset


def _read_headers(
    found: PhotoFiles, receipt: Receipt, progress: Progress
) -> tuple[dict[str, Photo], dict[str, Statement]]:
    def read(name: str) -> Header | str:
        try:
            return read_header(name, found.photos[name], found.sidecars_of(name))
        except UnreadablePictureError as error:
            return str(error)

    names, photos, told, unread, damaged = sorted(found.photos), {}, {}, {}, []
    encodings, paged = dict[str, str](), list[str]()
    for number, (name, header) in enumerate(zip(names, in_threads(read, names), strict=True)):
        if number % 20 == 0:
            progress(number / len(names), f"Reading the photos: {number:,} of {len(names):,}")
        if isinstance(header, str):
            unread[name] = header
        else:
            photos[name], told[name] = header.photo, header.told
            damaged += header.damaged
            encodings |= {name: header.encoding} if header.encoding else {}
            paged += [name] * header.more_pages
    if encodings:
        receipt.note(
            f"The caption is not Unicode in {counted(len(encodings), 'photo')}: "
            f"{quoted(encodings, 3)}. It was read as {' or '.join(sorted({*encodings.values()}))}, "
            "so check the accents in those names."
        )
    if paged:
        receipt.note(
            f"Only the first page was read of {counted(len(paged), 'TIFF file')}: "
            f"{quoted(paged, 3)}. Save any other photo in them as a file of its own."
        )
    if damaged:
        receipt.note(
            f"Left out metadata that is damaged, or does not fit its photo: {quoted(damaged, 3)}."
        )
    _note_unread(unread, receipt)
    return photos, told


def _note_guesses(
    own: Mapping[str, Statement], boxes: Mapping[str, list[BoxItem]], receipt: Receipt
) -> None:
    guesses = [
        name
        for name, told in own.items()
        for given in told.boxes
        if given.is_guess and given.name and any(given.name == box.name for box in boxes[name])
    ]
    if guesses:
        receipt.note(
            f"Nobody has reviewed {counted(len(guesses), 'name')} that an earlier export wrote "
            f"into the sidecars, as in {quoted(dict.fromkeys(guesses), 3)}. They are held fixed "
            "all the same. To have them judged again, add the photos to their earlier project."
        )


def _note_unread(unread: Mapping[str, str], receipt: Receipt) -> None:
    if unread:
        receipt.note(
            f"Could not read {counted(len(unread), 'photo')}: {quoted(unread, 3)} "
            f"({'; '.join(list(dict.fromkeys(unread.values()))[:3])})."
        )


def _given_boxes(photo: Photo, tables: Statement, own: Statement) -> list[BoxItem]:
    """The tables' boxes, each once, and the photo's own regions where they mark something else."""
    items: list[BoxItem] = []
    for given, metadata in zip(tables.boxes, tables.box_metadata, strict=True):
        box = given.on(photo.size, photo.orientation)
        if not (same := paired([box], [item.box for item in items], _SAME_BOX)):
            items.append(
                BoxItem(box, given.name, metadata and tables.metadata | metadata, given.item)
            )
            continue
        first = items[same[0]]
        if given.name and first.name and given.name.casefold() != first.name.casefold():
            raise InputError(
                f'{given.place}: this box is named "{given.name}", and in an earlier place '
                f'"{first.name}". Keep one name, or none.'
            )
        first.name = first.name or given.name
    regions = {given.on(photo.size, photo.orientation): given.name for given in own.boxes}
    same = paired(list(regions), [item.box for item in items])
    for number, (box, name) in enumerate(regions.items()):
        if number in same:
            items[same[number]].name = items[same[number]].name or name
        else:
            items.append(BoxItem(box, name))
    return items


def _add_known_boxes(
    existing: Dataset, told: Mapping[str, Statement], boxes: Mapping[str, list[BoxItem]]
) -> None:
    """A photo's metadata is kept on its items, so those must come along for it to change."""
    bare = {name for name, items in boxes.items() if told[name].metadata and not items}
    for row, parent in enumerate(existing.parents or ()):
        if parent in bare and existing.boxes is not None:
            boxes[parent].append(BoxItem(tuple(existing.boxes[row]), item=existing.items[row]))


def _check_names(photos: list[Photo], boxes: Mapping[str, list[BoxItem]], job: PhotoJob) -> None:
    """Refuse a job in which nobody is named, before the long search for faces."""
    named = (item.name for items in boxes.values() for item in items)
    if any(photo.mentions for photo in photos) or any(named) or "gold" in job.known_labels:
        return
    raise InputError(
        "No name was found in the captions. Give a list of the names to look for, with --names."
        if any(photo.caption for photo in photos)
        else "None of the photos has a caption or a name. Give a table with the columns "
        '"photo" and "caption", or keep captions in the photos\' IPTC, XMP or sidecars.'
    )


def _sum_up(dataset: Dataset, job: PhotoJob) -> None:
    """Note what was found and what was not. A new job with nothing to name is refused."""
    photos, receipt = dataset.photos or (), dataset.receipt
    noun, boxed = "face" if job.searches else "box", set(dataset.parents or ())
    usable = dataset.candidate_matrix.nnz if job.finds_names else len(dataset.items)
    if not usable and job.existing is None:
        raise InputError(
            f"No {noun} was found on any photo{' that has a name' * job.finds_names}. "
            + (
                "Faces must look roughly at the camera, and be 40 pixels wide or more. Give the "
                "boxes of others with --boxes."
                if job.searches
                else "Give boxes for them, or let --faces find the faces."
            )
        )
    new = [photo for photo in photos if photo.id not in job.known]
    for lack, ids in (
        (noun, [photo.id for photo in new if photo.id not in boxed]),
        ("caption", [p.id for p in new if not (p.caption or p.mentions)]),
        ("name in the caption", [p.id for p in new if p.caption and not p.mentions]),
    ):
        if ids and (job.finds_names or lack == noun):
            receipt.note(f"No {lack} for {counted(len(ids), 'photo')}: {quoted(ids, 3)}.")
    if named := sum(map(bool, dataset.gold or ())) * job.finds_names:
        receipt.note(f"Boxes that came with a name are held fixed: {named:,}.")
