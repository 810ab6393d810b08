"""From a tagger's marks on tokens to whole names, with their particles and without their titles."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pll_core.features.encoders.download import EncoderUnavailableError
from pll_core.features.encoders.name_tagger import NameTagger
from pll_core.readers.captions.given_names import GIVEN_NAMES
from pll_core.readers.captions.letter_case import Recaser
from pll_core.readers.captions.positions import DIRECTION, has_own_position
from pll_core.readers.captions.vocabulary import (
    ABBREVIATED_TITLES,
    CALENDAR,
    COURTESY_TITLES,
    DAYS,
    FAMILIAR,
    FUNCTION_WORDS,
    HONOURS,
    NAMED_THINGS,
    NAMING_WORDS,
    NOBLE_RANKS,
    PARTICLES,
    RANKS,
    RELATIVES,
    SHORTENED_NAMES,
    SUFFIXES,
    TITLES,
)
from pll_core.readers.captions.words import Caption, Span, is_initial
from pll_core.runtime.array_types import Matrix
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress

_SURE, _POSSIBLE = 0.5, 0.1  # chances of a person
_NO_NAME = TITLES | FUNCTION_WORDS | HONOURS
_OWNERS = frozenset(("his", "her", "their", "a", "an", "the", "its", "your"))
_NUMERAL = re.compile(r"[ivx]{1,5}")
_MAX_WORDS = 8


def span_finder(
    name: str, loading: Progress
) -> Callable[[Sequence[Caption], Progress], list[list[Span]]]:
    """A function that says where each caption names a person, by the tagger of this name."""
    with _explained(name):
        tagger = NameTagger(name, loading)
    recaser = Recaser(tagger.commonness)

    def find(captions: Sequence[Caption], progress: Progress) -> list[list[Span]]:
        with _explained(name):
            readings = [recaser.readings(caption) for caption in captions]
            tags = iter(tagger([text for texts in readings for text in texts], progress))
        return [
            _Marks(caption, texts, [next(tags) for _ in texts], recaser).names()
            for caption, texts in zip(captions, readings, strict=True)
        ]

    return find


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except EncoderUnavailableError as error:
        raise InputError(
            f'The tagger "{name}", which finds the names in captions, cannot be used: {error}. '
            "A list of the names to look for needs no tagger."
        ) from None


class _Marks:
    """A caption's words with their chances of being a name. `texts` have capitals restored."""

    def __init__(
        self, caption: Caption, texts: list[str], tags: list[Matrix], recaser: Recaser
    ) -> None:
        self.caption, self.keys, self.recaser = caption, caption.keys, recaser
        self.person, self.begins = [0.0] * len(self.keys), [0.0] * len(self.keys)
        ends = [word.end for word in caption.words]
        for start, end, person, begins in (row for each in tags for row in each.tolist()):
            place = bisect_right(ends, start)
            if place < len(ends) and start <= caption.words[place].start < end:
                self.person[place] = max(self.person[place], person)
                self.begins[place] = max(self.begins[place], begins)
        self.directions = {
            place
            for found in DIRECTION.finditer(caption.text)
            for place in range(bisect_right(ends, found.start()), bisect_right(ends, found.end()))
        }
        self.capital = [
            not texts[-1 if person >= _POSSIBLE else 0][word.start].islower()
            for word, person in zip(caption.words, self.person, strict=True)
        ]

    def names(self) -> list[Span]:
        spans: list[Span] = []
        place = 0
        while place < len(self.keys):
            stop = place + 1
            if self._starts_name(place):
                first = self._first(place, spans[-1].stop if spans else 0)
                stop = self._stop(first, place)
                spans += self._without_titles(first, stop)
            elif self._is_relative(place):
                spans.append(Span(place, stop))
            place = stop
        return spans

    def _starts_name(self, place: int) -> bool:
        caption, key = self.caption, self.keys[place]
        is_day = key in DAYS and not (caption.cased and caption.joined(place + 1))
        if self._is_no_name(place) or key in RELATIVES or is_day or self._is_headline_verb(place):
            return False
        if self.person[place] >= _SURE:
            return self.capital[place] or not caption.cased
        if not self.capital[place] or key in RANKS or key in CALENDAR or len(key) == 1:
            return False
        before = caption.key(place - 1) if caption.gap(place) in (" ", ". ") else ""
        if before in COURTESY_TITLES or before in ("dr", "prof", "rev"):
            return True
        if self._is_ordinary(place):
            return False
        if before in RELATIVES or (before in ABBREVIATED_TITLES and self.person[place]):
            return True
        pair = caption.joined(place + 1) and self.capital[place + 1]
        if pair and (
            self.person[place] >= _POSSIBLE or (key in GIVEN_NAMES and self.person[place])
        ):
            return True
        if pair and key in SHORTENED_NAMES - NAMING_WORDS:
            return True
        return (
            pair
            and not self._is_no_name(place + 1)
            and has_own_position(caption.text, caption.words[place + 1].end)
        )

    def _is_no_name(self, place: int) -> bool:
        key = self.keys[place]
        if place in self.directions or self._is_honour(place):
            return True
        return key in _NO_NAME and not self.caption.is_dotted_initial(place)

    def _is_honour(self, place: int) -> bool:
        """Whether these are two capitals after a full name, as in "Ann Lee MC"."""
        caption, key = self.caption, self.keys[place]
        if len(key) != 2 or key in PARTICLES or _NUMERAL.fullmatch(key) or key in SUFFIXES:
            return False
        return caption.words[place].text.isupper() and all(
            caption.joined(p + 1)
            and self.person[p] >= _SURE
            and not caption.words[p].text.isupper()
            for p in (place - 1, place - 2)
        )

    def _is_ordinary(self, place: int) -> bool:
        return self.recaser.is_ordinary(self.caption.words[place].text.lower())

    def _is_relative(self, place: int) -> bool:
        """Whether a word such as "Grandma" stands for a name."""
        caption, key = self.caption, self.keys[place]
        if key not in RELATIVES or key in FAMILIAR or caption.key(place - 1) in _OWNERS:
            return False
        named = caption.joined(place + 1) and self._starts_name(place + 1)
        return not named and (self.capital[place] or not caption.cased)

    def _first(self, place: int, limit: int) -> int:
        """Where the name begins that has this word."""
        caption = self.caption
        while place > limit and caption.joined(place):
            key, hyphen = self.keys[place - 1], caption.gap(place) == "-"
            if self._is_no_name(place - 1) or key in RELATIVES or key in RANKS:
                break
            if self._is_headline_verb(place - 1):
                break
            initial = is_initial(key) and (
                place < 2 or caption.gap(place - 1) not in (".", "'", "’")
            )
            likely = (
                self.person[place - 1] >= _POSSIBLE
                or key in GIVEN_NAMES
                or key in SHORTENED_NAMES - NAMING_WORDS
            )
            if not (key in PARTICLES and self._particle_belongs(place - 1)) and not (
                self.capital[place - 1] and (hyphen or initial or likely)
            ):
                break
            place -= 1
        return place

    def _particle_belongs(self, place: int) -> bool:
        return self.person[place] >= _POSSIBLE or self.caption.gap(place + 1) == "-"

    def _stop(self, first: int, place: int) -> int:
        """Where the name ends that has this word."""
        caption, stop = self.caption, place + 1
        while stop - first < _MAX_WORDS and stop < len(self.keys):
            if self._is_aside(stop):
                stop += 2
            elif caption.joined(stop) and self._goes_on(first, stop):
                stop += 1
            else:
                break
        while (
            stop - 1 > place and self.keys[stop - 1] in PARTICLES and self.person[stop - 1] < _SURE
        ):
            stop -= 1
        return stop

    def _is_aside(self, place: int) -> bool:
        """Whether this word is in brackets inside a name, as in "Mary (Doyle) Ashby"."""
        gaps = self.caption.gap(place), self.caption.gap(min(place + 1, len(self.keys)))
        inside = gaps == (" (", ") ") and place + 1 < len(self.keys) and len(self.keys[place]) > 2
        return inside and min(self.person[place : place + 2]) >= _SURE

    def _goes_on(self, first: int, place: int) -> bool:
        caption, key, person = self.caption, self.keys[place], self.person[place]
        if caption.gap(place) == "-":
            return person >= _POSSIBLE or self.capital[place] or not self._is_ordinary(place)
        if key in SUFFIXES or (_NUMERAL.fullmatch(key) and len(key) > 1 and self.capital[place]):
            return True
        if caption.is_dotted_initial(place) and caption.joined(place + 1):
            return self.capital[place] and (person > 0 or place == first + 1)
        if key in DAYS and (not caption.cased or place - first > 1):
            return False
        if self._is_no_name(place):
            return (
                place - first == 1 and person > 0.9 and self.capital[place] and key not in HONOURS
            )
        another = (
            caption.joined(place + 1) and self.person[place + 1] >= _SURE > self.begins[place + 1]
        )
        full = (
            place - first > 1
            and not is_initial(self.keys[place - 1])
            and self.keys[place - 1] not in PARTICLES
        )
        if full and another and self.begins[place] > 0.9:
            return False
        if full and self._is_headline_verb(place):
            return False
        if key in PARTICLES or person >= _SURE:
            return self.capital[place] or key in PARTICLES or not caption.cased or another
        if caption.is_dotted_initial(place - 1) and self.capital[place] and place - first < 3:
            return True
        if not self.capital[place] or key in CALENDAR:
            return False
        if key in NAMED_THINGS or self._is_ordinary(place):
            return not full and person >= _POSSIBLE
        return not full or person >= _POSSIBLE

    def _is_headline_verb(self, place: int) -> bool:
        """Whether this is the verb of a caption such as "Ann Lee Greets The Mayor"."""
        caption = self.caption
        inside = all(map(caption.joined, range(place - 1, place + 2)))
        if not (inside and caption.cased and self.keys[place].endswith("s")):
            return False
        return self._is_ordinary(place) and all(w.text[0].isupper() for w in caption.words)

    def _without_titles(self, first: int, stop: int) -> Iterator[Span]:
        """A rank or a word such as "Aunt" stays where only one name follows."""
        caption, keys = self.caption, self.keys
        size = sum(
            not (_NUMERAL.fullmatch(key) or len(key) == 1 or key in SUFFIXES or key in PARTICLES)
            and caption.gap(place) != "-"
            for place, key in enumerate(keys[first:stop], first)
        )
        while size > 2 and keys[first] in RANKS:
            first, size = first + 1, size - 1
        before = caption.key(first - 1) if caption.joined(first) else ""
        kept = before in NOBLE_RANKS or (before in RELATIVES and before not in FAMILIAR)
        numbered = before in NOBLE_RANKS and _NUMERAL.fullmatch(keys[stop - 1])
        if (
            kept
            and (stop - first == 1 or numbered)
            and (caption.capitalised(first - 1) or not caption.cased)
        ):
            first -= 1
        if any(
            not is_initial(key) and key not in PARTICLES - GIVEN_NAMES for key in keys[first:stop]
        ) and (stop - first > 1 or keys[first] not in RANKS or self.person[first] > 0.9):
            yield Span(first, stop)
