"""Names as a catalogue gives them, "Smith, John", which also look like a list of two names."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pll_core.readers.captions.given_names import GIVEN_NAMES
from pll_core.readers.captions.positions import has_own_position, list_starts
from pll_core.readers.captions.vocabulary import (
    DAYS,
    FUNCTION_WORDS,
    HONOURS,
    PARTICLES,
    RELATIVES,
    SUFFIXES,
    TITLES,
    word_set,
)
from pll_core.readers.captions.words import Caption, Span, is_initial

Finder = Callable[[Sequence[Caption]], list[list[Span]]]

_NO_NAME = FUNCTION_WORDS | TITLES | HONOURS | RELATIVES | DAYS
_REGIONS = word_set("virginia georgia victoria alberta carolina dakota montana washington jordan")
_BREAK = re.compile(r"[;:.()\[\]|/&\n\d]| [-–—] ")
_LIFE = re.compile(r"\.?,? \(?(?:[bd]\. ?\d{4}|(?P<born>\d{4}) ?[-–] ?(?P<died>\d{4})?(?!\d))")
_MAX_WORDS = 4  # on either side of the comma
_MIN_YEARS = 20  # fewer are the dates of the photo, and not of a life
_MIN_SURE = 3  # names that show an archive's habit


class _Pair(NamedTuple):
    """The words on both sides of a comma. A title may stand between that and the given names."""

    surname: Span
    given: Span

    @property
    def span(self) -> Span:
        return Span(self.surname.first, self.given.stop)

    def turned(self, caption: Caption) -> Caption:
        given, surname = (caption.text[slice(*caption.extent(s))] for s in self[::-1])
        dot = "." * caption.is_dotted_initial(self.given.stop - 1)
        name = f"{given.partition(',')[0]}{dot} {surname}"
        return Caption(f"Photo of {name if caption.cased else name.title()}.")


def with_inverted(
    captions: Sequence[Caption], spans: Sequence[list[Span]], find: Finder, *, listed: bool
) -> list[list[Span]]:
    """Join each "Smith, John" into one span. `find` gives a caption's names, `listed` or not.

    A doubtful pair is joined if the same name is known, if the caption or the archive is written
    in that way, or if it is the caption's subject and no other caption shows it to be two people.
    """
    pairs = [list(_pairs(caption)) for caption in captions]
    turned = [pair.turned(c) for c, own in zip(captions, pairs, strict=True) for pair in own]
    found = iter(zip(turned, find(turned) if turned else (), strict=True))
    known = {c.key_at(span) for c, own in zip(captions, spans, strict=True) for span in own}
    surnames = {key[-1:] for key in known if len(key) > 1}
    alone = {
        caption.key_at(span)
        for caption, own, near in zip(captions, spans, pairs, strict=True)
        for span in _outside(own, [pair.span for pair in near])
    }
    sure, doubtful = [list[Span]() for _ in captions], [list[Span]() for _ in captions]
    for number, caption in enumerate(captions):
        marked = {place for span in spans[number] for place in range(*span)}
        for pair in pairs[number]:
            probe, names = next(found)
            is_name = names == [whole := Span(2, len(probe.words))]
            is_known = is_name and (listed or probe.key_at(whole) in known)
            is_marked = pair.surname.stop - 1 in marked
            given = caption.key_at(pair.given)
            if not is_marked and (given[0] in _REGIONS or all(map(is_initial, given))):
                continue  # "Richmond, Virginia", "Albany, N.Y."
            if is_known or _is_sure(caption, pair, is_name=is_name, is_marked=is_marked):
                sure[number].append(pair.span)
            elif is_marked and _has_first_name(caption, pair) and (listed or given not in alone):
                sure[number].append(pair.span)  # but not in an album that has a "Tom" elsewhere
            elif is_name and _is_shaped_so(caption, pair):
                is_apart = given in surnames or not alone.isdisjoint(map(caption.key_at, pair))
                is_one = pair.given.first in marked and not is_apart and _is_subject(caption, pair)
                (sure if is_one else doubtful)[number].append(pair.span)
    habit = sum(map(len, sure)) >= max(_MIN_SURE, sum(map(len, doubtful)) / 2)
    joined = (a + b * (habit or bool(a)) for a, b in zip(sure, doubtful, strict=True))
    return [sorted(wider + _outside(own, wider)) for own, wider in zip(spans, joined, strict=True)]


def _outside(spans: list[Span], wider: list[Span]) -> list[Span]:
    covered = {place for span in wider for place in range(*span)}
    return [span for span in spans if covered.isdisjoint(range(*span))]


def _is_sure(caption: Caption, pair: _Pair, *, is_name: bool, is_marked: bool) -> bool:
    """Dates, initials or a surname in capitals show it."""
    surname, given = map(caption.key_at, pair)
    life = _LIFE.match(caption.text, caption.extent(pair.given)[1])
    if life and (not life["died"] or int(life["died"]) - int(life["born"]) >= _MIN_YEARS):
        return is_name or (is_marked and len(surname) == 1)
    last, first = caption.words[pair.surname.stop - 1].text, caption.words[pair.given.first].text
    if last.isupper() and len(last) > 2 and not first.isupper():
        return is_name and (is_marked or given[0] in GIVEN_NAMES)
    return is_marked and PARTICLES.issuperset(surname[:-1]) and is_initial(given[-1])


def _is_subject(caption: Caption, pair: _Pair) -> bool:
    """Whether the pair is all that a title names, or has one position. Two would have an "and"."""
    first, end = pair.surname.first, caption.extent(pair.given)[1]
    return not first or caption.key(first - 1) == "of" or has_own_position(caption.text, end)


def _has_first_name(caption: Caption, pair: _Pair) -> bool:
    """Whether common given names follow one surname."""
    surname, given = map(caption.key_at, pair)
    is_surname = PARTICLES.issuperset(surname[:-1]) and surname[-1] not in GIVEN_NAMES
    return is_surname and GIVEN_NAMES.issuperset(given[:2])


def _is_shaped_so(caption: Caption, pair: _Pair) -> bool:
    """Whether this could be a surname and a given name, and is no two whole names."""
    surname, given = map(caption.key_at, pair)
    if surname[0] in GIVEN_NAMES or is_initial(surname[0]) or pair.surname.stop < pair.given.first:
        return False
    if any(word not in PARTICLES for word in surname[:-1]):
        return len(given) == 1 and given[0] in GIVEN_NAMES
    return all(word in GIVEN_NAMES or is_initial(word) for word in given[1:])


def _pairs(caption: Caption) -> Iterator[_Pair]:
    """The pairs that stand by themselves, or in a series of such pairs."""
    near = [pair for place in range(1, len(caption.words)) if (pair := _pair_at(caption, place))]
    starts = {pair.surname.first: pair for pair in near}
    places = [word.start for word in caption.words]
    lists = {bisect_left(places, start) for start in (list_starts(caption.text) if near else ())}
    last: _Pair | None = None
    for pair in near:
        first, stop = pair.span
        if last and first < last.given.stop:
            continue
        follows = last is not None and _in_series(caption, last, pair)
        gap = caption.gap(first)
        opens = not first or (_BREAK.search(gap) and not gap.endswith(", "))
        opens = opens or (gap == " " and caption.key(first - 1) in ("of", "with", "by"))
        opens = opens or (last is not None and caption.key(first - 1) == "and")
        ends = stop == len(caption.words) or _BREAK.search(caption.gap(stop).replace("&", ""))
        leads = any(p in starts and _in_series(caption, pair, starts[p]) for p in (stop, stop + 1))
        if (caption.key(first - 1) in TITLES and gap in (" ", ". ")) or (
            first in lists and not leads
        ):
            continue  # "Mrs. Finch, Blackpool", "Front: Hobbs, Tate"
        if (opens or follows) and (ends or leads or (follows and caption.key(stop) != "and")):
            yield (last := pair)


def _in_series(caption: Caption, pair: _Pair, following: _Pair) -> bool:
    """Only after an initial can a comma part two such names."""
    stop = pair.given.stop
    if following.surname.first == stop + 1:
        return caption.key(stop) in ("and", "with")
    parted = caption.gap(stop).strip(" .") in (";", "&") or is_initial(caption.key(stop - 1))
    return following.surname.first == stop and parted


def _pair_at(caption: Caption, comma: int) -> _Pair | None:
    if caption.gap(comma) not in (", ", ",") or is_initial(caption.key(comma - 1)):
        return None
    start = comma + (caption.key(comma) in TITLES and caption.gap(comma + 1) in (" ", ". "))
    if not (_may_be_name(caption, comma - 1) and _may_be_name(caption, start)):
        return None
    first, stop = comma - 1, start + 1
    while caption.joined(first) and comma - first <= _MAX_WORDS:
        if not (_may_be_name(caption, first - 1) or caption.key(first - 1) in PARTICLES | {"y"}):
            break
        first -= 1
    while caption.joined(stop) and _may_be_name(caption, stop) and stop - start <= _MAX_WORDS:
        stop += 1
    is_side = caption.key_at(Span(start, stop)) in (("l",), ("r",), ("c",))
    if max(comma - first, stop - start) > _MAX_WORDS or caption.key(start) in SUFFIXES:
        return None
    if is_side and not caption.is_dotted_initial(start):
        return None
    return _Pair(Span(first, comma), Span(start, stop))


def _may_be_name(caption: Caption, place: int) -> bool:
    if not (key := caption.key(place)) or (caption.cased and not caption.capitalised(place)):
        return False
    return key not in _NO_NAME or caption.is_dotted_initial(place)
