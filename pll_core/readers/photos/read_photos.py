"""From photos, tables of captions and given boxes to a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pll_core.data.boxes import paired
from pll_core.data.dataset import Dataset
from pll_core.data.photos import Photo
from pll_core.data.pictures import Picture, UnreadablePictureError
from pll_core.data.receipt import Receipt
from pll_core.features.encoders.names import FACES
from pll_core.readers.photos.box_items import BoxItem, best_picture, box_dataset
from pll_core.readers.photos.coco import coco_content, read_coco
from pll_core.readers.photos.found_faces import add_faces, can_search, embed_given
from pll_core.readers.photos.known_labels import with_known_labels
from pll_core.readers.photos.mentions import name_list, with_mentions
from pll_core.readers.photos.photo_files import PhotoFiles, find_photos, holds_photos
from pll_core.readers.photos.photo_headers import Header, read_header
from pll_core.readers.photos.photo_table import read_photo_table
from pll_core.readers.photos.statements import Statement
from pll_core.readers.records.file_content import ReadOptions
from pll_core.readers.records.media import FileIndex, picture_in_folder
from pll_core.readers.tables.inputs import Input, input_names, opened
from pll_core.readers.tables.limits import within_memory
from pll_core.readers.tables.open_table import read_table
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress, part
from pll_core.runtime.threads import in_threads

_SAME_BOX = 0.9


@dataclass(frozen=True)
class PhotoJob:
    """`files` are the tables, folders, zips, photos and sidecars, in any order.

    `names` is a file of names or the names themselves. `existing` is the data that they add to.
    """

    files: Sequence[Input]
    faces: bool = False
    names: Path | Sequence[str] | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    existing: Dataset | None = None
    known_labels: Mapping[str, Input] = field(default_factory=dict)  # by "gold" and "truth"

    @property
    def searches(self) -> bool:
        """Whether faces are to be found. More photos for a project are treated like its others."""
        if self.existing is None or self.existing.photos is None:
            return self.faces
        return self.faces or self.existing.encoders.get("image") == FACES

    @property
    def known(self) -> Mapping[str, Photo]:
        return {} if self.existing is None else self.existing.photo_by_id


@within_memory()
def read_photos(job: PhotoJob, progress: Progress) -> Dataset:
    receipt, files = Receipt(), list(dict.fromkeys(job.files))
    paths = [file for file in files if isinstance(file, Path)]
    pictured = [path for path in paths if holds_photos(path, paths)]
    others = set(files) - set(pictured)
    rows = _read_tables([file for file in files if file in others], job, receipt)
    names = name_list(job.names, job.existing, receipt)
    found = find_photos(pictured, receipt)
    told = _by_photo(rows, found, job.known, receipt)
    photos, own = _read_headers(found, receipt, part(progress, 0, 0.05))
    for name in sorted(told.keys() - found.photos.keys()):
        photo = job.known[name]
        picture = best_picture(photo) if told[name].boxes else None
        photos[name] = replace(photo, picture=picture, sidecar=None)
    if not photos:
        raise InputError(
            " ".join(["No photo could be read.", *receipt.notes[-1:]])
            if found.photos or rows
            else "There are no photos among these files. Give their folder or zip."
        )
    boxes = {}
    for name, photo in photos.items():
        mine, theirs = told.setdefault(name, Statement()), own.get(name, Statement())
        mine.caption, mine.names = mine.caption or theirs.caption, mine.names or theirs.names
        if job.existing is not None:  # the model's own names, back from an export, settle nothing
            theirs.boxes = [box._replace(name="") if box.is_guess else box for box in theirs.boxes]
        boxes[name] = _given_boxes(photo, mine, theirs)
    boxed = any(row.boxes for row in rows) or 2 * sum(map(bool, boxes.values())) >= len(boxes)
    searches = job.searches and bool(found.photos) and can_search(boxed and not job.known, receipt)
    captioned = with_mentions(photos, told, names, job.known, receipt, part(progress, 0.05, 0.2))
    if job.existing is None:
        _check_names(captioned, boxes, job)
    if searches:
        given = [photo for photo in captioned if photo.id in found.photos]
        unread = add_faces(given, boxes, receipt, part(progress, 0.2, 0.95))
        _note_unread(unread, receipt)
        captioned = [photo for photo in captioned if photo.id not in unread]
        embed_given(captioned, boxes, part(progress, 0.95, 1))
    for name, items in boxes.items():
        for item in items:
            item.metadata = item.metadata or told[name].metadata
    dataset = box_dataset(captioned, boxes, receipt, job.faces or job.searches)
    for role, file in job.known_labels.items():
        dataset = with_known_labels(dataset, opened(file, input_names([file])), role)
    _sum_up(dataset, job)
    return dataset


def _read_tables(files: list[Input], job: PhotoJob, receipt: Receipt) -> list[Statement]:
    names, rows = input_names(files), []
    for source in (opened(file, names) for file in files):
        if content := coco_content(source):
            rows += read_coco(source, content, receipt)
        else:
            table = read_table(source, job.options.header)
            rows += read_photo_table(table, job.options.columns, receipt)
    used = {name.casefold() for f in receipt.files for role in f.columns.values() for name in role}
    chosen = [name for columns in job.options.columns.values() for name in columns]
    if lacking := [name for name in chosen if name.casefold() not in used]:
        raise InputError(f"No table of photos has the column {quoted(lacking)}. Check its name.")
    receipt.read = len(rows)
    return rows


def _by_photo(
    rows: list[Statement], found: PhotoFiles, known: Mapping[str, Photo], receipt: Receipt
) -> dict[str, Statement]:
    """What the tables say about each photo. One that lies beside its table is added to `found`."""
    ids = {picture: name for name, picture in found.photos.items()}
    given = FileIndex(list(found.photos.items()))
    earlier = FileIndex([(name, Picture(Path(), name)) for name in known])
    told: dict[str, Statement] = {}
    lacking = []
    for row in rows:
        folder = row.folder and row.folder.resolve()
        beside = picture_in_folder(folder, row.reference) if folder else None
        if row.reference in found.photos:
            name = row.reference
        elif picture := beside if beside in ids else given.find(row.reference):
            name = ids[picture]
        elif row.reference in known:
            name = row.reference
        elif folder and beside:
            name = ids[beside] = beside.path.relative_to(folder).as_posix()
            found.add_with_sidecars(name, beside)
        elif picture := earlier.find(row.reference):
            name = picture.member or ""
        else:
            lacking.append(row.reference)
            continue
        statement = told.setdefault(name, Statement(name))
        statement.take_in(replace(row, metadata={}) if row.boxes else row)
        statement.box_metadata += [row.metadata] * len(row.boxes)
    if lacking:
        receipt.dropped["no such photo"] += len(lacking)
        lacking = list(dict.fromkeys(lacking))
        message = (
            f"Found no file, or several, for {counted(len(lacking), 'photo')}: "
            f"{quoted(lacking, 3)}. Pass their folder or zip with --items, and name each by its "
            "path in there."
        )
        if not told:
            raise InputError(message)
        receipt.note(message)
    return told


def _read_headers(
    found: PhotoFiles, receipt: Receipt, progress: Progress
) -> tuple[dict[str, Photo], dict[str, Statement]]:
    def read(name: str) -> Header | str:
        try:
            return read_header(name, found.photos[name], found.sidecars_of(name))
        except UnreadablePictureError as error:
            return str(error)

    names, photos, told, unread, damaged = sorted(found.photos), {}, {}, {}, []
    for number, (name, header) in enumerate(zip(names, in_threads(read, names), strict=True)):
        if number % 20 == 0:
            progress(number / len(names), f"Reading the photos: {number:,} of {len(names):,}")
        if isinstance(header, str):
            unread[name] = header
        else:
            photos[name], told[name] = header.photo, header.told
            damaged += header.damaged
    if damaged:
        receipt.note(f"Left out metadata that is damaged: {quoted(damaged, 3)}.")
    _note_unread(unread, receipt)
    return photos, told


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
    if not dataset.candidate_matrix.nnz and job.existing is None:
        raise InputError(
            f"No {noun} was found on any photo that has a name. "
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
        if ids:
            receipt.note(f"No {lack} for {counted(len(ids), 'photo')}: {quoted(ids, 3)}.")
    if named := sum(map(bool, dataset.gold or ())):
        receipt.note(f"Boxes that came with a name are held fixed: {named:,}.")
