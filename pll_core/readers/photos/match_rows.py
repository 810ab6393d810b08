"""Finding the photo that a table's row speaks of. Archives use one file name in many folders."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from pll_core.data.photos import Photo
from pll_core.data.pictures import Picture
from pll_core.data.receipt import Receipt
from pll_core.readers.photos.photo_files import PhotoFiles
from pll_core.readers.photos.statements import Statement
from pll_core.readers.records.media import FileIndex, picture_in_folder
from pll_core.runtime.errors import InputError, counted, quoted


def by_photo(
    tables: Sequence[Sequence[Statement]],
    found: PhotoFiles,
    known: Mapping[str, Photo],
    receipt: Receipt,
) -> dict[str, Statement]:
    """What the tables say about each photo. One that lies beside its table is added to `found`."""
    matcher, told, lacking = _Matcher(found, known), dict[str, Statement](), []
    loose: dict[str, str] = {}
    for rows in filter(None, tables):
        names = matcher.names([row.reference for row in rows], rows[0].folder)
        if not any(row.boxes for row in rows):  # those are measured on the file that they name
            loose |= (more := _loosely_matched(names, found))
            names |= more
        for row in rows:
            if not (name := names[row.reference]):
                lacking.append(row.reference)
                continue
            statement = told.setdefault(name, Statement(name))
            statement.take_in(replace(row, metadata={}) if row.boxes else row)
            statement.box_metadata += [row.metadata] * len(row.boxes)
    if loose:
        reference, name = min(loose.items())
        receipt.note(
            f"Matched {counted(len(loose), 'photo')} despite another ending or leading zeros, such "
            f'as "{reference}" to "{name}".'
        )
    if lacking:
        receipt.dropped["no such photo"] += len(lacking)
        lacking = list(dict.fromkeys(lacking))
        message = (
            f"Found no file, or several, for {counted(len(lacking), 'photo')}: "
            f"{quoted(lacking, 3)}. Give their folder or zip too, and name each by its path in "
            "there."
        )
        if not told:
            raise InputError(message)
        receipt.note(message)
    return told


def _loosely_matched(names: Mapping[str, str], found: PhotoFiles) -> dict[str, str]:
    """A catalogue may name the TIFF that a JPEG was made from, and Excel turns 0012 into 12.

    This holds only where one row without a photo meets one photo without a row.
    """
    rows, files = defaultdict(list), defaultdict(list)
    for reference in (reference for reference, name in names.items() if not name):
        rows[_stem(reference)].append(reference)
    taken = set(names.values())
    for name in found.photos if rows else ():
        files[_stem(name)].append(name)
    pairs = (
        (own[0], files[stem][0]) for stem, own in rows.items() if len(own) == len(files[stem]) == 1
    )
    return {
        reference: name
        for reference, name in pairs
        if name not in taken and _agree(reference, name)
    }


def _stem(path: str) -> str:
    name = normalize("NFC", re.split(r"[/\\]", path)[-1]).casefold()
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r"\.[a-z][a-z\d]{1,3}$", "", name))


def _last_folder(path: str) -> str:
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    return normalize("NFC", parts[-2]).casefold() if len(parts) > 1 else ""


class _Matcher:
    def __init__(self, found: PhotoFiles, known: Mapping[str, Photo]) -> None:
        self._found, self._known = found, known
        self._ids = {picture: name for name, picture in found.photos.items()}
        self._given = FileIndex(list(found.photos.items()))
        self._earlier = FileIndex([(name, Picture(Path(), name)) for name in known])

    def names(self, references: Sequence[str], folder: Path | None) -> dict[str, str]:
        """Each reference's photo, or "". Two folders of one table never lead to the same photo."""
        root = folder and folder.resolve()
        names = {reference: self._name(reference, root) for reference in dict.fromkeys(references)}
        claims = defaultdict(list)
        for reference, name in names.items():
            claims[name].append(reference)
        for name, rivals in claims.items():
            if name and len(folders := set(map(_last_folder, rivals))) > 1:
                right = self._folder_of(name) if self._folder_of(name) in folders else ""
                for reference in (r for r in rivals if _last_folder(r) != right):
                    is_other = reference != name and reference in self._known
                    names[reference] = reference if is_other else ""
        return names

    def _folder_of(self, name: str) -> str:
        """The folder or zip in which the photo's file lies, or lay."""
        if (file := self._found.photos.get(name)) is None:
            source = self._known[name].source
            file = Picture.at(source) if source else Picture(Path(name))
        return _last_folder(f"{file.path.stem}/{file.member}" if file.member else str(file.path))

    def _name(self, reference: str, root: Path | None) -> str:
        if reference in self._found.photos:
            return reference
        beside = picture_in_folder(root, reference) if root else None
        if beside in self._ids:
            return self._ids[beside]
        if (file := self._given.find(reference)) and _agree(reference, self._ids[file]):
            return self._ids[file]
        if reference in self._known:
            return reference
        if root and beside:
            name = self._ids[beside] = beside.path.relative_to(root).as_posix()
            self._found.add_with_sidecars(name, beside)
            return name
        file = self._earlier.find(reference)
        return file.member if file and file.member and _agree(reference, file.member) else ""


def _agree(reference: str, name: str) -> bool:
    """A row about "2020/a.jpg" is not about "2021/a.jpg", even if no other has that name."""
    folders = _last_folder(reference), _last_folder(name)
    return not all(folders) or folders[0] == folders[1]
