"""Each photo's names: those in its caption, and those that are listed for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pll_core.data.photos import Mention, Photo
from pll_core.data.receipt import Receipt
from pll_core.readers.captions.find_names import find_names
from pll_core.readers.photos.statements import Statement
from pll_core.readers.photos.survey import NAME_LIST, PhotoJob
from pll_core.runtime.progress import Progress


def with_mentions(
    photos: Mapping[str, Photo],
    told: Mapping[str, Statement],
    names: Sequence[str] | None,
    job: PhotoJob,
    receipt: Receipt,
    progress: Progress,
) -> list[Photo]:
    """A caption that the project has already keeps its names, unless a list or tagger is given."""
    known, anew = job.known, job.tagger or any(file.format == NAME_LIST for file in receipt.files)
    captions = {name: told[name].caption for name in photos if told[name].caption}
    found = {
        name: tuple(
            mention for mention in known[name].as_read or known[name].mentions if mention.written
        )
        for name, caption in captions.items()
        if not anew and name in known and known[name].caption == caption
    }
    if fresh := [name for name in captions if name not in found]:
        texts = [captions[name] for name in fresh]
        mentions, notes = find_names(texts, names, progress, _tagger(job, receipt))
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


def _tagger(job: PhotoJob, receipt: Receipt) -> str | None:
    """The chosen one, which the receipt keeps for later imports, or else the project's."""
    if job.tagger and receipt.files:
        folder = Path(job.tagger)
        receipt.files[0].reading["name_tagger"] = (
            str(folder.resolve()) if folder.is_dir() else job.tagger
        )
    files = [*(job.existing.receipt.files if job.existing else ()), *receipt.files]
    return job.tagger or next(
        filter(None, (f.reading.get("name_tagger") for f in files[::-1])), None
    )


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
