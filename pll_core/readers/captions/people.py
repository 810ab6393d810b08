"""Deciding whom each written name means: "Smith", "J. Smith", "John and Mary Smith"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pll_core.readers.captions.directory import Directory, name_parts, only
from pll_core.readers.captions.given_names import GIVEN_NAMES, MENS_NAMES, WOMENS_NAMES
from pll_core.readers.captions.letter_case import as_name
from pll_core.readers.captions.vocabulary import (
    COURTESY_TITLES,
    NOBLE_RANKS,
    PARTICLES,
    RANKS,
    RELATIVES,
    SUFFIXES,
    TITLES,
    WIVES_TITLES,
)
from pll_core.readers.captions.words import (
    Caption,
    Key,
    Span,
    given_name_first,
    is_initial,
    key_of,
    plain,
)

_KEPT_TITLES = RELATIVES | NOBLE_RANKS
_FAMILY = frozenset(("father", "mother", "sister", "brother", "bride", "groom"))
_NICKNAME = re.compile(r""" ["“(][^"”)]*["”)](?= )""")
_AND = re.compile(r"(?: \([^()]*\))?,? (?:and|&|und|et|y) ", re.IGNORECASE)
_SIDE_BY_SIDE = re.compile(r"(?: ?\([^()]*\))?(?:,? (?:and|&|with)|,) ", re.IGNORECASE)
_HUSBAND = re.compile(r"\b(\w+)\.?(?= (?:and|&|und|et) $)", re.IGNORECASE)
_GOES_ON = re.compile(r"\. (?:[a-z&]|AND\b|WITH\b)")  # after a dot that ends no sentence
_MENS_TITLES = frozenset(("mr", "herr", "monsieur", "senor"))
_HUSBANDS_TITLES = (TITLES | RANKS) - RELATIVES - COURTESY_TITLES - _FAMILY | _MENS_TITLES | {"m"}
_PET_NAMES = frozenset(("little", "young", "old", "big"))


class Written(NamedTuple):
    """A name in a caption. `text` is how a label would spell it, and `title` is "mrs" or such."""

    start: int
    end: int
    text: str
    key: Key
    title: str = ""
    wife: bool = False  # as in "Mr. and Mrs. John Smith", where the name is not her own
    cased: bool = True  # its capitals are the caption's

    @property
    def is_full(self) -> bool:
        given = name_parts(self.key)[0]
        return " " in self.text and bool(given) and given[0] not in PARTICLES - GIVEN_NAMES


def written_names(caption: Caption, spans: Sequence[Span]) -> list[Written]:
    """The names at these places. "Mr. and Mrs. Smith" are two, and "Smith, John" is one."""
    names: list[Written] = []
    for span in spans:
        start, end = caption.extent(span)
        text, before = _in_order(caption, span)
        is_short = is_initial(last := caption.key(span.stop - 1)) or last in ("jr", "sr")
        end += is_short and _GOES_ON.match(caption.text, end) is not None
        name = Written(start, end, text, key_of(text), before if before in TITLES else "")
        name = name._replace(cased=caption.cased)
        if before in WIVES_TITLES and caption.key(span.first - 1) == before:
            couple = _title_before(caption, span.first - 1)
            if couple and plain(couple[1]) in _HUSBANDS_TITLES:
                names.append(name._replace(start=couple.start(), end=couple.end(), title="mr"))
                name = name._replace(wife=True)
        elif name.key[0] == "lady" and len(name.key) > 1:
            couple = _title_before(caption, span.first)
            if couple and plain(couple[1]) == "lord":
                names = [other for other in names if other.start != couple.start()]
                text = f"Lord {text.partition(' ')[2]}"
                names.append(Written(*couple.span(), text, key_of(text), cased=caption.cased))
        names.append(name)
    return names


def _title_before(caption: Caption, place: int) -> re.Match[str] | None:
    """The "Mr." of "Mr. and Mrs.", where the latter stands at this place."""
    at = caption.words[place].start
    return _HUSBAND.search(caption.text, max(0, at - 20), at)


def _in_order(caption: Caption, span: Span) -> tuple[str, str]:
    """The name with its given names first, and the word that may be its title."""
    first, stop = span
    title = caption.key(first - 1) if caption.gap(first) in (" ", ". ") else ""
    end = stop - (stop - first > 1 and caption.key(stop - 1) in SUFFIXES)
    turn = next((p for p in range(first + 1, end) if caption.gap(p) in (", ", ",")), 0)
    if not turn and caption.cased and end - first == 2 and caption.gap(first + 1) == " ":
        surname, given = (word.text for word in caption.words[first:end])  # as in "MOREAU Sylvie"
        is_marked = len(surname) > 2 and surname.isupper() and given.istitle()
        turn = (first + 1) * (
            is_marked and plain(given) in GIVEN_NAMES and plain(surname) not in GIVEN_NAMES
        )
    if not turn:
        return _spelled(caption, span), title
    has_title = caption.key(turn) in TITLES and turn + 1 < end
    parts = Span(turn + has_title, end), Span(first, turn), Span(end, stop)
    text = " ".join(_spelled(caption, part) for part in parts if part.first < part.stop)
    return text, caption.key(turn) if has_title else title


def _spelled(caption: Caption, span: Span) -> str:
    pieces = []
    for place in range(*span):
        word, key = caption.words[place].text, caption.keys[place]
        if not caption.cased or (word.isupper() and len(word) > 2):
            inside = span.first < place < span.stop - 1
            word = word.lower() if key in PARTICLES and inside else as_name(word)
        pieces += [caption.gap(place) * (place > span.first), word]
    dot = "." * (key in ("jr", "sr") or caption.is_dotted_initial(span.stop - 1))
    text = _NICKNAME.sub("", " ".join("".join(pieces).replace("’", "'").split()))
    return re.sub('[,"“”]', "", text) + dot


class People:
    """Everyone in an archive's captions. Without a user's list, they are those named in full."""

    def __init__(
        self, captions: Iterable[Sequence[Written]], listed: Directory | None, known: Iterable[str]
    ) -> None:
        spellings: dict[Key, Counter[tuple[str, bool]]] = defaultdict(Counter)
        self._titles: dict[Key, set[str]] = defaultdict(set)
        self._husbands: set[Key] = set()
        full = set()
        for name in (name for names in captions for name in names):
            spellings[name.key][name.text, name.cased] += 1
            self._titles[name.key].add(name.title)
            if name.wife:
                self._husbands.add(name.key)
            if name.is_full:
                full.add(name.key)
        self._spelling = {key: _best_spelling(counts) for key, counts in spellings.items()}
        for text in sorted(known if listed is None else ()):
            name = Written(0, 0, text, key_of(text))
            if name.is_full and "," not in text and name.key[0] not in COURTESY_TITLES:
                self._spelling[name.key] = text
                full.add(name.key)
        self.is_listed = listed is not None
        if listed is None:
            whole = [key for key in full if not is_initial(key[0])]
            spelled_out = Directory((self._spelling[key], ()) for key in whole)
            whole += [key for key in full if is_initial(key[0]) and not spelled_out.matches(key)]
            listed = Directory((self._spelling[key], ()) for key in whole)
        self.directory = listed
        self.unclear: set[str] = set()
        self.joined: set[tuple[str, str]] = set()

    def labels(self, text: str, names: Sequence[Written]) -> list[str | None]:
        """Whom each name of one caption means; None for nobody of the user's list."""
        names = list(self._sharing_surnames(text, names))
        whole = [
            only(self.directory.matches(name.key), name.text) if name.is_full else None
            for name in names
        ]
        has_short = not all(self.directory.is_listed(name.key) for name in names)
        here = Directory(
            (label, [name.text])
            for name, label in zip(names, whole, strict=True)
            if label and has_short
        )
        beside: list[set[str | None]] = [set() for _ in names]
        for number, (name, following) in enumerate(pairwise(names)):
            if _SIDE_BY_SIDE.fullmatch(_without_title(text[name.end : following.start], following)):
                beside[number].add(whole[number + 1])
                beside[number + 1].add(whole[number])
        return [
            self._unless_spouse(name, self._label(name, here, others))
            for name, others in zip(names, beside, strict=True)
        ]

    def _unless_spouse(self, name: Written, label: str | None) -> str | None:
        """ "Mrs Harold Finch" is not Harold Finch, and "Mr Finch" is not Mary Finch."""
        others = MENS_NAMES if name.title in WIVES_TITLES else WOMENS_NAMES
        if not label or name.title not in WIVES_TITLES | _MENS_TITLES:
            return label
        if others.isdisjoint(key_of(given_name_first(label))[:1]):
            return label
        if name.title in _MENS_TITLES and name.is_full and not is_initial(name.key[0]):
            return label
        titled = f"{name.title.title()} {self._spelling.get(name.key, name.text)}"
        if self.is_listed:
            return label if self.directory.is_listed(key_of(titled)) else None
        self.joined.discard((name.text, label))
        return titled

    def _label(self, name: Written, here: Directory, beside: set[str | None]) -> str | None:
        """`here` has the caption's own full names, and `beside` those listed next to this one."""
        own, matches = self._spelling.get(name.key, name.text), self.directory.matches(name.key)
        titled = f"{name.title.title()} {own}"
        if self.is_listed and name.title and self.directory.is_listed(key := key_of(titled)):
            return only(self.directory.matches(key), titled)
        if name.wife or (
            name.title in WIVES_TITLES and name.key in self._husbands and name.is_full
        ):
            return None if self.is_listed else titled
        if self.directory.is_listed(name.key) and (label := only(matches, name.text)):
            return label
        nearby = here.matches(name.key)
        if label := only(nearby - beside, name.text):
            return label
        label = None if nearby else only(matches, name.text)
        if len(matches) > 1 and not label:
            self.unclear.add(name.text)
        if self.is_listed:
            return label
        if label and self._joins_archive(name, label):
            self.joined.add((name.text, label))
            return label
        return titled if name.title in COURTESY_TITLES and not name.is_full else own

    def _joins_archive(self, name: Written, label: str) -> bool:
        """Whether a short form means the only full name that fits, which another caption has.

        A first name is too common for that, and "Mrs Smith" may be the wife of the one named.
        """
        if name.is_full:
            return True
        whole = key_of(label)
        if whole[0] in _KEPT_TITLES or name.key[-1] != name_parts(whole)[2][-1]:
            return False
        if name.key[0] in GIVEN_NAMES and not name.title:
            return False
        courtesy = (self._titles[name.key] | self._titles[whole]) & COURTESY_TITLES
        women = courtesy - _MENS_TITLES
        return not women or (women == courtesy and not women.isdisjoint(self._titles[whole]))

    def _sharing_surnames(self, text: str, names: Sequence[Written]) -> Iterator[Written]:
        """Give the surname of "John and Mary Smith" to John too."""
        shared: dict[int, Written] = {}
        family = ""
        for number in range(len(names) - 2, -1, -1):
            name, following = names[number], names[number + 1]
            gap = text[name.end : following.start]
            has_surname = following.is_full and following.key[0] not in _KEPT_TITLES | _PET_NAMES
            if has_surname and _AND.fullmatch(gap):
                family = _surname(following)
            elif gap != ", " or number + 1 not in shared:
                family = ""
            if not family or len(name.key) > 1 or name.title:
                continue
            key = name.key + key_of(family)
            known = bool(self.directory.matches(key))
            usual = name.key[0] in GIVEN_NAMES or self.directory.is_given_name(name.key)
            usual |= gap == " & "
            if known or (usual and not self.is_listed and name.key[0] not in RELATIVES):
                shared[number] = name._replace(text=f"{name.text} {family}", key=key)
        return (shared.get(number, name) for number, name in enumerate(names))


def _without_title(gap: str, name: Written) -> str:
    return gap.rstrip(". ")[: -len(name.title)] if name.title else gap


def _surname(name: Written) -> str:
    words = name.text.split()
    start = next(
        (n for n, word in enumerate(words) if n and name_parts(name.key)[2][0] in key_of(word)), 1
    )
    return " ".join(word for word in words[start:] if key_of(word) not in (("jr",), ("sr",)))


def _best_spelling(counts: Counter[tuple[str, bool]]) -> str:
    """The one with accents, or with capitals that were not guessed, or else the commonest."""
    return max(counts, key=lambda each: (not each[0].isascii(), each[1], counts[each], each[0]))[0]
