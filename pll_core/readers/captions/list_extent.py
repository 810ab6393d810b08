"""Which people belong to a list such as "from left: ...", and where that list ends."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pll_core.readers.captions.vocabulary import (
    ABBREVIATED_TITLES,
    CALENDAR,
    HONOURS,
    RELATIVES,
    TITLES,
)

Extent = tuple[int, int]

REACH = 160  # letters between two names of one list
SEPARATOR = re.compile(
    r"[,;&/\n|•+]|(?<= )[-–—](?= )|\b(?:and|und|et|y|e|en|og|och|i|with)\b", re.IGNORECASE
)
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5}
_UNNAMED = re.compile(
    rf"\b(?:(?:(?P<count>{'|'.join(_COUNTS)}) )?"
    r"(?:unknown|unidentified|unnamed|unrecorded|not (?:known|identified)|n\.? ?n\b)"
    r"|(?:me|myself|an? (?:\w+ )?(?:friend|guest|man|woman|boy|girl|child|interpreter|aide))"
    r"(?= ?(?:[,;.]|and\b|&|$)))|(?<![\w?(])\?+"
    r"|(?<=[,;:] )(?:\(\?\)|[-–—_…]+|\.{3,})(?= ?(?:[,;.]|and\b|&|$))",
    re.IGNORECASE,
)
_NO_SEPARATOR = re.compile(r"\s+(?:\(?\d\d?[.)] ?)?")  # or only the next name's number
_BRACKETS = re.compile(r"\([^()]{0,80}\)|\[[^\[\]]{0,80}\]")
_IN_BRACKETS = re.compile(r" ?[(\[][^()\[\]]{0,80}")
_OBJECT = re.compile(r"\b(?:of|by|for|to|holding(?: \w+)?) $", re.IGNORECASE)
_ENDS_LIST = frozenset(("of", "by", "for", "to", "about", "after", "at"))
_POSSESSIVE = re.compile(r"['’]s \w", re.IGNORECASE)  # "Bo's wife" has a place, and Bo has none
_ONLY_ASIDES = re.compile(
    r"(?:, (?:\d\d?|(?:both |all )?of [\w ]{1,30})(?=,| \())*[ ,(\[]*", re.IGNORECASE
)
_INSET = re.compile(r"\binset\b", re.IGNORECASE)
_STOP = re.compile(r"(\w{0,12})[)\]\"”]?[.!?][)\"”]?(?:\s|$)|\n\s*\n")
_NUMBERING = re.compile(r"(?<!\w)\d\d?\. (?=$|(?i:unknown|unidentified))")
_UNKNOWN_PART = re.compile(r"(?<=[,;:] )\?+ $|\(\?\)")  # as in "? Hobbs"
_SHORTENED = ABBREVIATED_TITLES | {"jr", "sr", "st", "mt", "no", "vs", "co", "inc", "ca", "dept"}


@dataclass
class NameList:
    """The names after a marker such as "back row, from left". None is a person without a name."""

    start: int
    end: int
    side: str = ""
    row: str = ""
    members: list[int | None] = field(default_factory=list)


class _Slot(NamedTuple):
    """An entry of a list. `name` is the number of its name, or None for people without one."""

    start: int
    end: int
    name: int | None
    people: int = 1


def ends_sentence(gap: str) -> bool:
    """Whether a sentence ends in this text between two names."""
    for stop in _STOP.finditer(gap := _UNKNOWN_PART.sub("", _NUMBERING.sub(" ", gap))):
        word = (stop[1] or "").casefold()
        dated = word in CALENDAR and gap[stop.end() : stop.end() + 1].isdigit()
        if not (
            word in _SHORTENED or dated or (len(word) == 1 and stop[0][1] == "." and word.isalpha())
        ):
            return True
    return False


def is_inside(at: int, extents: Sequence[Extent]) -> bool:
    before = bisect_left(extents, (at + 1,)) - 1
    return before >= 0 and at < extents[before][1]


def fill(lists: list[NameList], text: str, names: Sequence[Extent]) -> None:
    """Give each list its members: those after its marker, those before it, or both."""
    if not lists:
        return
    slots = [
        _Slot(start, end, number)
        for number, (start, end) in enumerate(names)
        if not _POSSESSIVE.match(text, end)
    ]
    slots += _unnamed(text, names)
    slots.sort(key=lambda slot: slot.start)
    starts, free = [slot.start for slot in slots], 0
    limits = [bisect_left(starts, each.start) for each in lists[1:]] + [len(slots)]
    for each, last in zip(lists, limits, strict=True):
        begin = first = bisect_left(starts, each.end)
        near = first > free and each.start - slots[first - 1].end < REACH
        lead = text[slots[first - 1].end : each.start] if near else "."
        tail = text[each.end : min(starts[first], each.end + REACH)] if first < last else ""
        attached = _ONLY_ASIDES.fullmatch(lead) and not tail.lstrip(") ").startswith(":")
        follows = first < last and len(tail) < REACH
        follows = follows and not ends_sentence(tail if attached else tail.lstrip(")."))
        if attached or (near and not follows and not ends_sentence(lead.rstrip(". (["))):
            begin -= 1
            while begin > free and _continues(text[slots[begin - 1].end : starts[begin]]):
                begin -= 1
        own = slots[begin:first]
        if follows and len(own) <= 1:  # "Ann Lee, from left, Bo Diaz and Cy Okafor"
            own += _following(text, slots[first:last], headed=":" in tail.lstrip(").: "))
        elif len(own) == 1:  # the last of a list whose start was not found
            each.side = ""
        each.members = [slot.name for slot in own for _ in range(slot.people)]
        free = max(bisect_left(starts, own[-1].end) if own else first, free)


def _unnamed(text: str, names: Sequence[Extent]) -> Iterator[_Slot]:
    starts = {start for start, _ in names}
    for found in _UNNAMED.finditer(text):
        is_first_name = found[0].startswith("?") and found.end() + 1 in starts
        if not (is_first_name or is_inside(found.start(), names)):
            yield _Slot(*found.span(), None, _COUNTS.get((found["count"] or "").casefold(), 1))


def _following(text: str, slots: Sequence[_Slot], *, headed: bool) -> list[_Slot]:
    """The first slot and those in one list with it. A `headed` list has "Chair: Ann Lee, ..."."""
    members, closed, dotted = [slots[0]], False, True
    for slot in slots[1:]:
        gap = text[members[-1].end : slot.start]
        dotted = dotted and gap == ". " and text[slot.end : slot.end + 1] in (".", "")
        if dotted:  # a list that full stops part
            members.append(slot)
        elif not _describes(gap, text[slot.end : slot.end + 1]):
            two_clauses = len(members) == 1 and " and " in gap.casefold()
            described = not (closed or two_clauses)
            if not _continues(gap, closed=closed, headed=headed, described=described):
                break
            marks = SEPARATOR.findall(_BRACKETS.sub("", gap))
            closed = bool(marks) and (marks[-1].isalpha() or marks[-1] == "&")
            members.append(slot)
    return members


def _describes(gap: str, after: str) -> bool:
    """Whether the name after this gap only says who a member is: "Ann Lee, wife of Bo Diaz;"."""
    if len(gap) > REACH:
        return False
    return bool(_IN_BRACKETS.fullmatch(gap) or (_OBJECT.search(gap) and after in (",", ";", ")")))


def _continues(
    gap: str, *, closed: bool = False, headed: bool = True, described: bool = False
) -> bool:
    """Whether the name after this gap is in the same list. After "and", a list usually ends.

    If members may be `described`, words such as "on piano" may follow the name before the gap.
    """
    if len(gap) > REACH:
        return False
    if _NO_SEPARATOR.fullmatch(gap):
        return not closed
    gap = _BRACKETS.sub("", gap)
    parts = SEPARATOR.split(gap)
    if len(parts) < 2 or ends_sentence(gap) or _INSET.search(gap) or (":" in gap and not headed):
        return False
    own, lead = _words(parts[0]), _words(parts[-1])
    if lead and lead[-1].casefold() in _ENDS_LIST:
        return False
    if own and own[0].casefold() not in ("of", "from") and not own[0].istitle():
        mark = SEPARATOR.findall(gap)[-1].casefold()
        return described and (";" in gap or (mark != "with" and _are_titles(lead)))
    return not closed or _are_titles(_words(" ".join(parts)))


def _words(text: str) -> list[str]:
    """Without honours, and without numbers such as an age or a class year."""
    return [word for word in re.findall(r"[^\W\d_]+", text) if word.casefold() not in HONOURS]


def _are_titles(words: Sequence[str]) -> bool:
    return all(word.istitle() or word.casefold() in TITLES | RELATIVES for word in words)
