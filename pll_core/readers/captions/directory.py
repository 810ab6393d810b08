"""The people who are known by name, and the shorter forms that can only mean one of them."""

from collections.abc import Iterable, Iterator

from pll_core.readers.captions.vocabulary import PARTICLES, RANKS, SUFFIXES, TITLES
from pll_core.readers.captions.words import (
    Caption,
    Key,
    Span,
    given_name_first,
    is_initial,
    key_of,
    plain,
)

_MAX_WORDS = 12


class Directory:
    """Looking a name up takes the same time however many people there are."""

    def __init__(self, people: Iterable[tuple[str, Iterable[str]]] = ()) -> None:
        """`people` has each one's name, and the other ways in which it is written."""
        self._whole: dict[Key, set[str]] = {}
        self._short: dict[Key, set[str]] = {}
        self._beginnings: set[Key] = set()
        self._given: set[Key] = set()
        self._middles: dict[str, Key] = {}
        for name, aliases in people:
            for written in (name, *aliases):
                self._add(name, key := key_of(given_name_first(written)), shortened=True)
                if key != key_of(written):
                    self._add(name, key_of(written), shortened=False)

    def _add(self, name: str, key: Key, *, shortened: bool) -> None:
        if not key:
            return
        self._whole.setdefault(key, set()).add(name)
        bare = key
        while len(bare) > 1 and bare[0] in TITLES:
            bare = bare[1:]
        forms = {bare, *(_short_forms(bare) if shortened else ())} - {key}
        self._middles.setdefault(name, name_parts(bare)[1])
        self._given.add(bare[:1] if len(bare) > 1 else ())
        for form in forms:
            self._short.setdefault(form, set()).add(name)
        for form in (key, *forms):
            self._beginnings.update(form[:size] for size in range(1, len(form) + 1))

    def is_listed(self, key: Key) -> bool:
        """Whether this is someone's whole name or alias."""
        return key in self._whole

    def is_given_name(self, key: Key) -> bool:
        return key in self._given

    def shortened_to(self, key: Key) -> set[str]:
        """Everyone whose name has these words as a shorter form."""
        return self._short.get(key, set())

    def matches(self, key: Key) -> set[str]:
        """Everyone whom these words could mean."""
        if found := self._whole.get(key) or self._short.get(key):
            return found
        given, middle, surname = name_parts(key)
        if not middle or key[-1] in SUFFIXES:
            return set()
        same_ends = self._whole.get(given + surname) or self._short.get(given + surname, set())
        return {name for name in same_ends if _agree(middle, self._middles[name])}

    def spans(self, caption: Caption) -> Iterator[Span]:
        """The longest runs of words that could mean someone, from left to right."""
        first = 0
        while first < len(caption.keys):
            stop = (
                self._longest(caption, first) if (caption.keys[first],) in self._beginnings else 0
            )
            if stop:
                yield Span(first, stop)
            first = stop or first + 1

    def _longest(self, caption: Caption, first: int) -> int:
        best = 0
        for stop in range(first + 1, min(first + _MAX_WORDS, len(caption.keys)) + 1):
            key = tuple(caption.keys[first:stop])
            if len(key) > 1 and not caption.joined(stop - 1):
                break
            if key in self._whole or key in self._short:
                best = stop
            elif key not in self._beginnings:
                middle = caption.words[first + 1 : stop - 1]
                if len(middle) > 2:
                    break
                plausible = all(
                    is_initial(word.key) or (caption.cased and word.text[0].isupper())
                    for word in middle
                )
                best = stop if plausible and best <= first + 1 and self.matches(key) else best
        return best


def only(names: set[str], written: str) -> str | None:
    """The one person meant. Names that differ only in their accents are told apart by those."""
    if len(names) == 1:
        return next(iter(names))
    if len(names) <= 4 and len({plain(name) for name in names}) == 1:
        return next((name for name in names if name.casefold() == written.casefold()), None)
    return None


def name_parts(key: Key) -> tuple[Key, Key, Key]:
    """The first name, the middle names, and the surname with its particles."""
    while len(key) > 2 and key[-1] in SUFFIXES:
        key = key[:-1]
    start = len(key) - 1
    while start > 1 and key[start - 1] in PARTICLES:
        start -= 1
    return key[: min(start, 1)], key[1:start], key[start:]


def _short_forms(key: Key) -> Iterator[Key]:
    given, middle, surname = name_parts(key)
    if not given:
        return
    if given[0] in RANKS and len(key) > 2:
        yield from (key[1:], key[1:2], given + surname, key[:2], surname)
        return
    yield from (surname, surname[-1:], given + surname, given + middle + surname)
    if not is_initial(given[0]) and given[0] not in RANKS:
        yield given
    yield (given[0][0], *surname)
    if middle:
        yield from (middle[-1:] + surname, given + middle) * (not is_initial(middle[-1]))
        yield (*(word[0] for word in given + middle), *surname)


def _agree(middle: Key, other: Key) -> bool:
    """Whether two people's middle names could be the same: one has none, or shortens them."""
    if not middle or not other:
        return True
    return len(middle) == len(other) and all(
        a == b or a == b[0] or a[0] == b for a, b in zip(middle, other, strict=True)
    )
