"""The names that a tagger misses in a list such as "From left: Hobbs, Ramadan and Tate"."""

from bisect import bisect_left
from collections.abc import Iterator

from pll_core.readers.captions.given_names import GIVEN_NAMES
from pll_core.readers.captions.positions import list_starts
from pll_core.readers.captions.vocabulary import FUNCTION_WORDS, NAMED_THINGS, RANKS, TITLES
from pll_core.readers.captions.words import Caption, Span

_NO_NAME = FUNCTION_WORDS | TITLES | RANKS | NAMED_THINGS
_MAX_WORDS = 3


def with_list_members(caption: Caption, spans: list[Span]) -> list[Span]:
    """A missed name would shift the places of all those after it.

    A town or a firm may follow a name, so an entry must be shaped like the list's other names.
    """
    if not (caption.cased and spans):
        return spans
    named, starts = set(spans), [word.start for word in caption.words]
    marked = {place for span in spans for place in range(*span)}
    for start in list_starts(caption.text):
        entries = list(_entries(caption, bisect_left(starts, start)))
        shapes = [entry.stop - entry.first > 1 for entry in entries if entry in named]
        for number, entry in enumerate(entries if len(set(shapes)) == 1 else ()):
            words, is_last = caption.key_at(entry), caption.key(entry.first - 1) == "and"
            if not (marked.isdisjoint(range(*entry)) and _NO_NAME.isdisjoint(words)):
                continue
            if (len(words) > 1) != shapes[0] or len(words) > _MAX_WORDS:
                continue
            inside = not named.isdisjoint(entries[number + 1 :])
            if is_last or (inside and (not number or len(words) == 1 or words[0] in GIVEN_NAMES)):
                named.add(entry)
    return sorted(named)


def _entries(caption: Caption, place: int) -> Iterator[Span]:
    """Runs of capitalised words from here on, for as long as only commas or "and" part them."""
    while caption.capitalised(place):
        stop = place + 1
        while caption.joined(stop) and caption.capitalised(stop):
            stop += 1
        has_and = caption.key(stop) == "and" and caption.gap(stop) in (" ", ", ")
        if caption.joined(stop) and not has_and and caption.key(stop) not in ("at", "in"):
            return
        yield Span(place, stop)
        if caption.key(place - 1) == "and" or not (has_and or caption.gap(stop) == ", "):
            return
        place = stop + has_and
