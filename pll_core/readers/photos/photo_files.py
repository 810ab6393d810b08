"""Finding the photos and their sidecars among folders, zips and single files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from pll_core.data.pictures import Picture
from pll_core.data.receipt import FOLDER, ZIP, FileReceipt, Receipt
from pll_core.readers.merge.item_files import is_bundle
from pll_core.readers.records.media import is_picture_name, list_files
from pll_core.runtime.errors import InputError, counted, quoted

SIDECARS = (".xmp", ".txt")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl")
_RAW = (".cr2", ".cr3", ".nef", ".arw", ".dng", ".orf", ".raf", ".rw2", ".psd", ".jxl")


@dataclass
class PhotoFiles:
    """`photos` are by id, which is the path within their folder or zip."""

    photos: dict[str, Picture] = field(default_factory=dict)
    sidecars: dict[str, Picture] = field(default_factory=dict)  # by such a path, in lower case
    tables: dict[str, Picture] = field(default_factory=dict)  # at the top of a folder or zip

    def add_with_sidecars(self, name: str, photo: Picture) -> None:
        """Add a photo from a folder that was not listed."""
        self.photos[name] = photo
        for ending in SIDECARS:
            for file in (photo.path.with_suffix(ending), Path(f"{photo.path}{ending}")):
                if file.is_file() and not file.is_symlink():
                    self.sidecars[(name + ending).casefold()] = Picture(file)

    def sidecars_of(self, photo: str) -> dict[str, Picture]:
        """By ending. One that is named "a.jpg.xmp" goes before "a.xmp"."""
        stems = (str(PurePosixPath(photo).with_suffix("")), photo)
        names = [(ending, (stem + ending).casefold()) for ending in SIDECARS for stem in stems]
        return {ending: self.sidecars[name] for ending, name in names if name in self.sidecars}


def holds_photos(path: Path, among: Sequence[Path] = ()) -> bool:
    """Whether this is a folder, zip, photo or sidecar. A .txt needs its photo `among` the files."""
    if path.suffix.lower() == ".txt":
        return any(path.stem in (p.name, p.stem) for p in among if is_picture_name(p.name))
    return is_bundle(path) or is_picture_name(path.name) or path.suffix.lower() == ".xmp"


def find_photos(paths: Sequence[Path], receipt: Receipt) -> PhotoFiles:
    """Where several folders have a photo of one name, all ids begin with their folder's name."""
    listed = {path: _listed(path, receipt) for path in paths}
    uses = Counter(name for files in listed.values() for name in files if is_picture_name(name))
    clash, found = max(uses.values(), default=0) > 1, PhotoFiles()
    for path, files in listed.items():
        whole = path.resolve()
        folder = (
            whole.name if path.is_dir() else whole.stem if is_bundle(path) else whole.parent.name
        )
        for name, file in files.items():
            if name.lower().endswith(_TABLES) and "/" not in name:
                found.tables[f"{folder}/{name}"] = file
            name = normalize("NFC", f"{folder}/{name}" if clash else name)
            name = name.encode(errors="replace").decode()  # a name on disk need not be text
            if name.lower().endswith(SIDECARS):
                found.sidecars[name.casefold()] = file
            elif is_picture_name(name) and found.photos.setdefault(name, file) != file:
                raise InputError(f'Two photos are called "{name}". Give the folder that has both.')
    if raw := [n for files in listed.values() for n in files if n.lower().endswith(_RAW)]:
        receipt.note(
            f"Left out {counted(len(raw), 'file')} in a raw or editor's format: {quoted(raw, 3)}. "
            "Save such photos as JPEG or TIFF."
        )
    return found


def _listed(path: Path, receipt: Receipt) -> dict[str, Picture]:
    if not is_bundle(path):
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the path.")
        return {path.name: Picture(path.resolve())}
    files = list_files(path)
    kind = FOLDER if path.is_dir() else ZIP
    receipt.files.append(FileReceipt(path.resolve().name, kind, len(files)))
    tops = {name.rpartition("/")[0].partition("/")[0] for name in files if is_picture_name(name)}
    if kind == ZIP and len(tops) == 1 and (top := tops.pop()):  # the folder that was zipped
        return {name.removeprefix(f"{top}/"): file for name, file in files.items()}
    return files
