"""Finding known people in a caption, without a model."""

import re

from pll_core.readers.captions.directory import Directory
from pll_core.readers.captions.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    HONOURS,
    PARTICLES,
    RANKS,
    RELATIVES,
    TITLES,
)
from pll_core.readers.captions.words import Caption, Key, Span, is_initial, key_of

Entries = list[tuple[str, list[str]]]

_ADDRESS = TITLES | RANKS | RELATIVES
_NO_NAME = _ADDRESS | FUNCTION_WORDS | HONOURS
_BEFORE_PLACES = frozenset(("in", "at", "near", "the", "a", "an", "outside", "from", "on"))


def with_plurals(entries: Entries) -> Entries:
    """An entry in lower case, such as "fox", may be a kind of thing, so "foxes" means it too."""
    taken = {name for name, _ in entries}
    return [
        (name, [*aliases, *({_plural(w) for w in (name, *aliases) if w.islower()} - taken)])
        for name, aliases in entries
    ]


def _plural(word: str) -> str:
    if re.search("[sxz]$|[cs]h$|[^aeiou]y$", word):
        return re.sub("y$", "i", word) + "es"
    return word + "s"


def kinds_of(entries: Entries) -> frozenset[Key]:
    """The entries in lower case, which need no capital in a caption either."""
    written = (each for name, aliases in entries for each in (name, *aliases))
    return frozenset(key_of(each) for each in written if each.islower())


def listed_spans(
    caption: Caption,
    directory: Directory,
    common: frozenset[str],
    kinds: frozenset[Key] = frozenset(),
) -> list[Span]:
    """Where the caption names someone of the directory. `common` are words that are no names."""
    return [
        span
        for span in directory.spans(caption)
        if caption.key_at(span) in kinds or _is_name(caption, span, directory, common)
    ]


def _is_name(caption: Caption, span: Span, directory: Directory, common: frozenset[str]) -> bool:
    key = caption.key_at(span)
    listed, before = directory.is_listed(key), caption.key(span.first - 1)
    capitalised = caption.capitalised(span.stop - 1) or not caption.cased
    if len([word for word in key if word not in PARTICLES]) > 1:
        if is_initial(key[0]) and not listed:  # not "a brown dog"
            return capitalised and (key[0] != "a" or "." in caption.gap(span.first + 1))
        return capitalised or (listed and not common.issuperset(key))
    if not capitalised or _in_longer_name(caption, span, common):
        return False
    titled = before in _ADDRESS and caption.gap(span.first) in (" ", ". ")
    dated = any(map(str.isdigit, caption.gap(span.stop)[:2] + caption.gap(span.first)[-2:]))
    if key[-1] in CALENDAR and not titled and (dated or before in ("in", "on", "last", "of")):
        return False
    if listed or titled:
        return True
    if key[-1] in _NO_NAME or (before in _BEFORE_PLACES and caption.joined(span.first)):
        return False
    opens = span.first == 0 or "." in caption.gap(span.first)
    if caption.cased and not opens:
        return True
    return key[-1] not in common and (caption.cased or directory.is_given_name(key))


def _in_longer_name(caption: Caption, span: Span, common: frozenset[str]) -> bool:
    """Whether a single name is part of another's, as "Smith" is of an unlisted "Peter Smith"."""
    if not caption.cased:
        return caption.joined(span.stop) and caption.is_dotted_initial(span.stop)
    before, after = caption.key(span.first - 1), caption.key(span.stop)
    opens = span.first == 1 or "." in caption.gap(max(span.first - 1, 0))
    leads = caption.joined(span.first) and caption.capitalised(span.first - 1)
    leads &= before not in _NO_NAME and not (opens and before in common)
    return leads or (
        caption.joined(span.stop) and caption.capitalised(span.stop) and after not in _NO_NAME
    )
