"""A caption's words, and the form in which names are compared."""

import html
import re
import unicodedata
from typing import NamedTuple

from pll_core.readers.captions.vocabulary import HONOURS, SHORTENED_NAMES, SUFFIXES

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # each sign of these scripts counts as a word
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}+(?:['’](?![sS]\b){_LETTER}+)*")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "'": "", "’": ""})
_ACCENT = re.compile("[\u0300-\u036f]")
_LINE_BREAK = re.compile(r"<(?:br|/p|/li|/div)\b[^<>]*>", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:p|b|i|u|em|strong|span|a|font|div|ul|ol|li)\b[^<>]*>", re.IGNORECASE)
_WITHIN_NAME = re.compile(r"""[ \t\xa0"“”·・-]{0,3}""")

Key = tuple[str, ...]


class Word(NamedTuple):
    text: str
    key: str
    start: int
    end: int


class Span(NamedTuple):
    """The words from `first` up to, but without, `stop`."""

    first: int
    stop: int


def plain(text: str) -> str:
    """The text without letter case, accents and apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "")
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_PLAIN)


def key_of(name: str) -> Key:
    return tuple(map(plain, _WORD.findall(name)))


def given_name_first(name: str) -> str:
    """ "King, Martin L., Jr., 1929-1968" as "Martin L. King Jr.", without anything in brackets."""
    parts = [part.strip() for part in re.sub(r"\([^()]*\)", " ", name).split(",")]
    parts = [part for part in parts if key_of(part)]
    if len(parts) > 1 and not (SUFFIXES | HONOURS).issuperset(key_of(parts[1])):
        parts[:2] = parts[1::-1]
    more = [part for part in parts[2:] if SUFFIXES.issuperset(key_of(part))]
    return " ".join(" ".join([*parts[:2], *more]).split())


def is_initial(key: str) -> bool:
    return len(key) == 1 and key.upper() != key


class Caption:
    """`cased` says whether capitals mark its names, as they do not if it has only one case.

    Its `text` is without a web page's markup and a file name's underscores.
    """

    def __init__(self, text: str) -> None:
        text = html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", text)))
        text = re.sub(r"(?<=[^\W_])_(?=[^\W_])|\xa0", " ", text)
        self.text = text = unicodedata.normalize("NFC", text)
        self.words = [Word(m[0], plain(m[0]), *m.span()) for m in _WORD.finditer(text)]
        self.keys = [word.key for word in self.words]
        long = [word.text for word in self.words if len(word.text) > 1]
        capitals = sum(map(str.isupper, long))
        self.cased = capitals <= 0.7 * len(long) and any(w[0].isupper() for w in long)

    def key(self, place: int) -> str:
        """The word at this place, folded; "" beyond either end."""
        return self.keys[place] if 0 <= place < len(self.keys) else ""

    def key_at(self, span: Span) -> Key:
        return tuple(self.keys[span.first : span.stop])

    def gap(self, place: int) -> str:
        """What stands between the word at this place and the one before it."""
        start = self.words[place - 1].end if place > 0 else 0
        return self.text[start : self.words[place].start if place < len(self.words) else None]

    def joined(self, place: int) -> bool:
        """Whether this word and the one before it could be parts of one name."""
        if not 0 < place < len(self.words):
            return False
        gap = self.gap(place)
        if len(self.keys[place - 1]) == 1 or self.keys[place - 1] in SHORTENED_NAMES:
            gap = gap.removeprefix(".")
        if self.keys[place] in ("jr", "sr"):
            gap = gap.removeprefix(",")
        return gap == " " or (gap != " - " and _WITHIN_NAME.fullmatch(gap) is not None)

    def is_dotted_initial(self, place: int) -> bool:
        return is_initial(self.keys[place]) and self.gap(place + 1).startswith(".")

    def capitalised(self, place: int) -> bool:
        return 0 <= place < len(self.words) and not self.words[place].text[0].islower()

    def extent(self, span: Span) -> tuple[int, int]:
        return self.words[span.first].start, self.words[span.stop - 1].end
