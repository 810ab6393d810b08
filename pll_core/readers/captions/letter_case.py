"""Restoring capitals, by which a tagger knows a name, to captions that have only one case."""

import re
from collections.abc import Callable
from functools import cache

from pll_core.readers.captions.given_names import GIVEN_NAMES
from pll_core.readers.captions.vocabulary import (
    FUNCTION_WORDS,
    NOBLE_RANKS,
    PARTICLES,
    SUFFIXES,
    TITLES,
)
from pll_core.readers.captions.words import Caption, plain

_ENDING = re.compile(r"(?:e?s|e?d|ing|ly|ers?)$")
_ROMAN = frozenset(("ii", "iii", "iv", "vi", "vii", "viii", "xvi"))


def as_name(word: str) -> str:
    """One word with the capitals of a name: "McBride", "O'Neill", "III"."""
    if plain(word) in _ROMAN:
        return word.upper()
    return re.sub(r"^Mc(\w)", lambda found: f"Mc{found[1].upper()}", word.title())


class Recaser:
    """`commonness` ranks spellings, so that "walks" stays as it is and "walter" does not."""

    def __init__(self, commonness: Callable[[str], int]) -> None:
        self._commonness = commonness
        self.is_ordinary = cache(self._is_ordinary)

    def _is_ordinary(self, word: str) -> bool:
        """Whether this word, in lower case, is commoner as no name."""
        lower, title = self._commonness(word), self._commonness(word.title())
        if word in GIVEN_NAMES and word != "will":
            return False
        if lower or title:
            return lower >= title
        stem = _ENDING.sub("", word)
        return len(stem) > 3 and any(map(self._commonness, (stem, f"{stem}e")))

    def readings(self, caption: Caption) -> list[str]:
        """The texts to tag, which have the caption's length. Unclear words are tried both ways."""
        words = [word.text for word in caption.words]
        if caption.cased:
            loud = [len(word) > 1 and word.isupper() for word in words]
            for place, word in enumerate(words):
                beside = any(loud[p] for p in (place - 1, place + 1) if 0 <= p < len(words))
                if loud[place] and (len(word) > 3 or beside):
                    words[place] = as_name(word)
            return [_with_words(caption, words)]
        proper = [
            caption.is_dotted_initial(place)
            or (key not in FUNCTION_WORDS and (len(key) == 1 or not self.is_ordinary(word.lower())))
            for place, (word, key) in enumerate(zip(words, caption.keys, strict=True))
        ]
        bolder = [
            is_proper or self._may_be_name(caption, place, proper)
            for place, is_proper in enumerate(proper)
        ]
        readings = (
            [
                as_name(word)
                if marked or (key in TITLES | NOBLE_RANKS) or not place
                else word.lower()
                for place, (word, key, marked) in enumerate(
                    zip(words, caption.keys, marks, strict=True)
                )
            ]
            for marks in (proper, bolder)
        )
        return list(dict.fromkeys(_with_words(caption, each) for each in readings))

    def _may_be_name(self, caption: Caption, place: int, proper: list[bool]) -> bool:
        """Whether an ordinary word is also a name, and stands where one would: "rose baker"."""
        key = caption.keys[place]
        if key in FUNCTION_WORDS or key in PARTICLES or not self._commonness(key.title()):
            return key in SUFFIXES
        return 1 in (_names_beside(caption, place, step, proper) for step in (-1, 1))


def _names_beside(caption: Caption, place: int, step: int, proper: list[bool]) -> int:
    """How many names stand next to this word on one side, up to two. A hyphen makes one of two."""
    count = 0
    for other in range(place + step, place + 4 * step, step):
        if not (caption.joined(gap := other + (step < 0)) and proper[other]):
            break
        count += not count or caption.gap(gap) != "-"
    return count


def _with_words(caption: Caption, words: list[str]) -> str:
    letters = list(re.sub(r"(?<=['’])S\b", "s", caption.text))
    for old, new in zip(caption.words, words, strict=True):
        if len(new) == len(old.text):
            letters[old.start : old.end] = new
    return "".join(letters).replace("’", "'")
