"""Each photo's names: those in its caption, and those that are listed for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pll_core.data.caption_cues import strongest
from pll_core.data.photos import Mention, Photo
from pll_core.data.receipt import Receipt
from pll_core.readers.captions.directory import Directory, only
from pll_core.readers.captions.find_names import find_names
from pll_core.readers.captions.words import key_of
from pll_core.readers.photos.box_items import BoxItem
from pll_core.readers.photos.name_cells import is_prose
from pll_core.readers.photos.statements import Statement
from pll_core.readers.photos.survey import NAME_LIST, PhotoJob
from pll_core.runtime.errors import counted, quoted
from pll_core.runtime.progress import Progress, part

Mentions = tuple[Mention, ...]


def with_mentions(
    photos: Mapping[str, Photo],
    told: Mapping[str, Statement],
    boxes: Mapping[str, Sequence[BoxItem]],
    names: Sequence[str] | None,
    job: PhotoJob,
    receipt: Receipt,
    progress: Progress,
) -> list[Photo]:
    """A caption that the project has already keeps its names, unless a list or tagger is given."""
    known, anew = job.known, job.tagger or any(file.format == NAME_LIST for file in receipt.files)
    earlier = {name: [m for m in p.as_read or p.mentions if m.written] for name, p in known.items()}
    people = {mention.name for own in earlier.values() for mention in own}

    def read(texts: Iterable[str], step: Progress) -> tuple[dict[str, Mentions], list[str]]:
        if not (texts := list(dict.fromkeys(filter(None, texts)))):
            return {}, []
        mentions, notes = find_names(texts, names, step, _tagger(job, receipt), people)
        people.update(mention.name for own in mentions for mention in own)
        return dict(zip(texts, mentions, strict=True)), notes

    captions = {name: told[name].caption for name in photos}
    found = {
        name: tuple(earlier[name])
        for name, caption in captions.items()
        if caption and not anew and name in known and known[name].caption == caption
    }
    fresh, notes = read((captions[n] for n in photos if n not in found), part(progress, 0, 0.8))
    found = {name: fresh.get(caption, ()) for name, caption in captions.items()} | found
    titles = {
        name: told[name].title
        for name in photos
        if not (found[name] or told[name].names or any(box.name for box in boxes[name]))
        and (captions[name] or not (name in known and known[name].mentions))
    }
    prose = [cell for name in photos for cell in told[name].names if is_prose(cell)]
    more, _ = read([*titles.values(), *prose], part(progress, 0.8, 1))
    if titled := [name for name, title in titles.items() if more.get(title)]:
        notes.append(
            f"The names come from the title for {counted(len(titled), 'photo')} without any in "
            f"the caption: {quoted(titled, 3)}."
        )
    for name in titled:
        found[name], captions[name] = (
            more[titles[name]],
            f"{titles[name]}\n{captions[name]}".strip(),
        )
    for note in notes:
        receipt.note(note)
    return [
        replace(
            photo,
            caption=captions[name],
            mentions=_together(
                found[name],
                [m for cell in told[name].names for m in _in_cell(cell, more)],
                [box.name for box in boxes[name] if box.name],
            ),
        )
        for name, photo in photos.items()
    ]


def _in_cell(cell: str, read: Mapping[str, Mentions]) -> Mentions:
    """A listed name has no `written` form, since it does not stand in the caption."""
    found = read.get(cell, ()) if is_prose(cell) else ()
    return tuple(mention._replace(written="") for mention in found) or (Mention(cell),)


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


def _together(in_caption: Mentions, listed: Sequence[Mention], boxed: Sequence[str]) -> Mentions:
    """A caption's "Streep" is "Streep, Meryl" of the photo's list or boxes, if no other fits."""
    given = {name.casefold(): name for name in (*boxed, *(m.name for m in listed))}
    if not given:
        return in_caption
    directory, own = (
        Directory((name, ()) for name in given.values()),
        {m.name.casefold() for m in in_caption},
    )
    mentions: dict[str, Mention] = {}
    for mention in in_caption:
        fuller = only(directory.matches(key_of(mention.name)), mention.name)
        name = fuller if fuller and fuller.casefold() not in own else mention.name
        mentions.setdefault(name.casefold(), mention._replace(name=name))
    for mention in listed:
        first = mentions.setdefault(key := mention.name.casefold(), mention)
        if mention.cue:
            mentions[key] = first._replace(cue=strongest([first.cue, mention.cue]))
    return tuple(mentions.values())
