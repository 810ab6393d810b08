"""Each photo's names: those in its caption, and those that are listed for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pll_core.data.dataset import Dataset
from pll_core.data.photos import Mention, Photo
from pll_core.data.receipt import FileReceipt, Receipt
from pll_core.readers.captions.find_names import find_names
from pll_core.readers.captions.name_list import read_name_list
from pll_core.readers.photos.statements import Statement
from pll_core.readers.tables.source import Source
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress

NAME_LIST = "list of names"


def name_list(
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


def with_mentions(
    photos: Mapping[str, Photo],
    told: Mapping[str, Statement],
    names: Sequence[str] | None,
    known: Mapping[str, Photo],
    receipt: Receipt,
    progress: Progress,
) -> list[Photo]:
    """A caption that the project has already keeps its names, unless a list of names is given."""
    listed = any(file.format == NAME_LIST for file in receipt.files)
    captions = {name: told[name].caption for name in photos if told[name].caption}
    found = {
        name: tuple(mention for mention in known[name].mentions if mention.written)
        for name, caption in captions.items()
        if not listed and name in known and known[name].caption == caption
    }
    if fresh := [name for name in captions if name not in found]:
        mentions, notes = find_names([captions[name] for name in fresh], names, progress)
        found |= dict(zip(fresh, mentions, strict=True))
        for note in notes:
            receipt.note(note)
    return [
        replace(
            photo,
            caption=told[name].caption,
            mentions=_together(found.get(name, ()), told[name].names),
        )
        for name, photo in photos.items()
    ]


def _together(in_caption: Sequence[Mention], listed: Sequence[str]) -> tuple[Mention, ...]:
    """A caption's "Streep" is the listed "Meryl Streep", if no other listed name has that word."""
    mentions = []
    for mention in in_caption:
        words = set(mention.name.casefold().split())
        fuller = {name for name in listed if words <= set(name.casefold().split())}
        mentions.append(mention._replace(name=fuller.pop()) if len(fuller) == 1 else mention)
    had = {mention.name.casefold() for mention in mentions}
    more = {name.casefold(): name for name in listed if name.casefold() not in had}
    return (*mentions, *map(Mention, more.values()))
