"""The quick part of reading photos: listing them, and matching the tables' rows to them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pll_core.data.dataset import Dataset
from pll_core.data.photos import Photo
from pll_core.data.receipt import FileReceipt, Receipt
from pll_core.features.encoders.names import FACES
from pll_core.readers.captions.name_list import read_name_list
from pll_core.readers.merge.exported_results import is_export
from pll_core.readers.merge.item_files import member_content
from pll_core.readers.photos.coco import coco_content, read_coco
from pll_core.readers.photos.match_rows import by_photo
from pll_core.readers.photos.photo_files import PhotoFiles, find_photos, holds_photos
from pll_core.readers.photos.photo_table import column_roles, describes_photos, read_photo_table
from pll_core.readers.photos.statements import Statement
from pll_core.readers.records.file_content import ReadOptions
from pll_core.readers.records.media import is_picture_name
from pll_core.readers.tables.inputs import Input, input_names, opened
from pll_core.readers.tables.open_table import read_table
from pll_core.readers.tables.source import Source
from pll_core.runtime.errors import InputError, quoted

NAME_LIST = "list of names"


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
    tagger: str | None = None
    finds_names: bool = True  # not for photos that are only to be predicted

    @property
    def searches(self) -> bool:
        """Whether faces are to be found. More photos for a project are treated like its others."""
        if self.existing is None or self.existing.photos is None:
            return self.faces
        return self.faces or self.existing.encoders.get("image") == FACES

    @property
    def known(self) -> Mapping[str, Photo]:
        return {} if self.existing is None else self.existing.photo_by_id


class Survey(NamedTuple):
    """`told` has what the tables say about each photo, which is in `files` or in the project."""

    files: PhotoFiles
    told: dict[str, Statement]
    names: list[str] | None
    receipt: Receipt


def survey(job: PhotoJob) -> Survey:
    """No photo is opened. If no table is given, those in the folders and zips are read."""
    receipt, files = Receipt(), list(dict.fromkeys(job.files))
    paths = [file for file in files if isinstance(file, Path)]
    pictured = dict.fromkeys(path for path in paths if holds_photos(path, paths))
    found = find_photos(list(pictured), receipt)
    titles = input_names([file for file in files if file not in pictured])
    tables = (opened(file, titles) for file in titles) if titles else _tables_among(found)
    told = by_photo(_read_tables(tables, job, receipt), found, job.known, receipt)
    if not (found.photos or told):
        remedy = " ".join(receipt.notes) or "Give their folder or zip."
        raise InputError(f"There are no photos among these files. {remedy}")
    return Survey(found, told, _name_list(job.names, job.existing, receipt), receipt)


def _name_list(
    given: Path | Sequence[str] | None, existing: Dataset | None, receipt: Receipt
) -> list[str] | None:
    """The names to look for. A project remembers its lists, so that later captions read alike."""
    files = [] if existing is None else existing.receipt.files
    earlier = [name for f in files if f.format == NAME_LIST for name in f.reading["names"]]
    if given is None:
        return list(dict.fromkeys(earlier)) or None
    if isinstance(given, Path):
        title, names = given.name, read_name_list(Source.open(given))
    else:
        title, names = "names", list(filter(None, (str(name).strip() for name in given)))
    if not names:
        raise InputError("The list of names is empty. Give some, or leave it out.")
    receipt.files.append(FileReceipt(title, NAME_LIST, len(names), reading={"names": names}))
    return list(dict.fromkeys(earlier + names))


def _tables_among(found: PhotoFiles) -> Iterator[Source]:
    """The tables of captions and boxes that lie with the photos. Results and truth are not."""
    for name, file in found.tables.items():
        with suppress(InputError):
            source = Source.of(name, member_content(name, file))
            if coco_content(source):
                yield source
            elif describes_photos(table := read_table(source)) and not is_export(table.columns):
                is_boxes = "box" in name.rpartition("/")[2].lower()
                if is_boxes or column_roles(table, {}).keys() & {"caption", "names"}:
                    yield source


def _read_tables(
    sources: Iterable[Source], job: PhotoJob, receipt: Receipt
) -> list[list[Statement]]:
    tables = []
    for source in sources:
        if content := coco_content(source):
            tables.append(read_coco(source, content, receipt))
        else:
            table = read_table(source, job.options.header)
            if job.options.header is None and any(map(is_picture_name, table.columns)):
                table = read_table(source, header=False)
            tables.append(read_photo_table(table, job.options.columns, receipt))
    used = {name.casefold() for f in receipt.files for role in f.columns.values() for name in role}
    chosen = [name for columns in job.options.columns.values() for name in columns]
    if lacking := [name for name in chosen if name.casefold() not in used]:
        raise InputError(f"No table of photos has the column {quoted(lacking)}. Check its name.")
    receipt.read = sum(map(len, tables))
    return tables
