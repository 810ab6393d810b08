"""From captions to the people whom each one names."""

from collections import Counter
from collections.abc import Sequence

from pll_core.data.caption_cues import strongest
from pll_core.data.photos import Mention
from pll_core.readers.captions.directory import Directory, only
from pll_core.readers.captions.listed_names import listed_spans
from pll_core.readers.captions.name_list import people_of
from pll_core.readers.captions.not_people import is_credit, is_named_thing
from pll_core.readers.captions.positions import positions
from pll_core.readers.captions.presence import presence
from pll_core.readers.captions.words import Caption, Span
from pll_core.runtime.errors import InputError, counted, quoted
from pll_core.runtime.progress import Progress, silent


def find_names(
    captions: Sequence[str], names: Sequence[str] | None = None, progress: Progress = silent
) -> tuple[list[tuple[Mention, ...]], list[str]]:
    """Each caption's people, once each and in its order, and notes for the receipt.

    An entry of `names` may have aliases after it: "Robert Lee|Bob Lee|Grandpa".
    """
    if names is None:
        raise InputError("Give a list of the names to look for in the captions.")
    read = {text: Caption(text) for text in dict.fromkeys(captions)}
    directory = Directory(people_of(names))
    common = frozenset(w.key for c in read.values() if c.cased for w in c.words if w.text.islower())
    unclear: Counter[str] = Counter()
    found = {}
    for number, (text, caption) in enumerate(read.items()):
        if number % 500 == 0:
            progress(number / len(read), "Finding the names in the captions")
        spans = listed_spans(caption, directory, common)
        spans = [s for s in spans if not (is_credit(caption, s) or is_named_thing(caption, s))]
        found[text] = _mentions(caption, spans, directory, unclear)
    notes = []
    if unclear:
        notes.append(
            f"Left out {counted(len(unclear), 'name')} that could mean several people: "
            f"{quoted(sorted(unclear))}."
        )
    return [found[text] for text in captions], notes


def _mentions(
    caption: Caption, spans: list[Span], directory: Directory, unclear: Counter[str]
) -> tuple[Mention, ...]:
    extents = [caption.extent(span) for span in spans]
    cues = presence(caption.text, extents, positions(caption.text, extents))
    matches = [directory.matches(tuple(caption.keys[slice(*span)])) for span in spans]
    here = {name for each in matches if len(each) == 1 for name in each}
    people: dict[str, list[Mention]] = {}
    for span, cue, each in zip(spans, cues, matches, strict=True):
        written = caption.written(span)
        if name := only(each, written) or only(each & here, written):
            people.setdefault(name, []).append(Mention(name, written, cue))
        else:
            unclear[written] += 1
    return tuple(own[0]._replace(cue=strongest([m.cue for m in own])) for own in people.values())
