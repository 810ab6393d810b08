"""Reading where a caption says that each person is: "from left", "(right)", "back row"."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from pll_core.data.caption_cues import BACK, CENTRE, FRONT, LEFT, PICTURED, RIGHT, Cue
from pll_core.readers.captions.list_extent import (
    REACH,
    SEPARATOR,
    Extent,
    NameList,
    fill,
    is_inside,
)
from pll_core.readers.captions.vocabulary import HONOURS, RANKS, RELATIVES, TITLES, word_set

_ORDINALS = {
    word: number
    for number, words in enumerate(
        ["first 1st", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th", "sixth 6th",
         "seventh 7th", "eighth 8th", "ninth 9th", "tenth 10th"], 1)
    for word in words.split()
}  # fmt: skip
_SIDES = {
    word: side
    for side, words in {
        LEFT: "left l leftmost links li gauche izquierda izq sinistra esquerda",
        RIGHT: "right r rt rightmost rechts re droite derecha destra direita",
        CENTRE: "centre center middle c ctr mitte centro midden milieu",
    }.items()
    for word in words.split()
}
_ROWS = dict.fromkeys(("back", "rear", "top", "standing", "behind", "above", "hinten"), BACK)
_ROWS |= dict.fromkeys(
    ("front", "bottom", "seated", "sitting", "kneeling", "below", "vorne"), FRONT
)
_ROW_HEADINGS = _ROWS | {"last": BACK, "upper": BACK, "lower": FRONT, "on": FRONT}
_ROW_COUNTS = _ORDINALS | {"one": 1, "two": 2, "three": 3, "four": 4}
_ROW_COUNTS |= {str(number): number for number in range(10)}
_MIDDLE_ROWS = ("middle", "centre", "center")
_FILLERS = word_set(
    """at on in to the from far extreme row pictured seen shown is are and of photo picture
    foreground background a au la el al im"""
)
_NTH = "|".join(_ORDINALS)
_TO = r" ?(?:to|[-–—/>→]{1,2}) ?"
_RIGHTWARD = rf"(?:left|lt?\.?)[ -]?{_TO}(?:right|rt?\b\.?)"
_LEFTWARD = rf"(?:right|rt?\.?)[ -]?{_TO}(?:left|lt?\b\.?)"
DIRECTION = re.compile(rf"(?<![\w.])(?:{_RIGHTWARD}|{_LEFTWARD})", re.IGNORECASE)
_ORDER = (
    rf"(?P<circle>(?:anti-?|counter-?)?clockwise(?: from(?: the)?(?: (?:top|bottom|upper|lower|far"
    rf"|front|back|left|right|cent(?:re|er)))+)?)"
    rf"|(?P<left>(?:from (?:the )?)?{_RIGHTWARD}"
    rf"|from (?:the )?(?:far )?(?:left|l\b)|froml\b"
    r"|ltr\b|v\. ?l\.(?: ?n\. ?r\.)?|vlnr|von links(?: nach rechts)?|van links naar rechts"
    r"|de gauche [àa] droite|de izquierda a derecha|da sinistra(?: a destra)?"
    r"|da esquerda para a direita|fra venstre|från vänster|vasemmalta|od lewej|zleva|balról)"
    rf"|(?P<right>(?:from (?:the )?)?{_LEFTWARD}"
    rf"|from (?:the )?(?:far )?(?:right|r\b)|fromr\b"
    r"|v\. ?r\.(?: ?n\. ?l\.)?|von rechts(?: nach links)?|de droite [àa] gauche"
    r"|de derecha a izquierda|da destra(?: a sinistra)?|fra hø[jy]re|från höger|od prawej)"
)
_CLAUSE_START = r"(?:^|(?<=[.;:] )|(?<=left, )|(?<=right, )|(?<=[;,] and ))"
_ROW = (
    rf"(?P<row>(?:back|rear|top|front|bottom|upper|lower|middle|cent(?:re|er)|last|{_NTH}) row"
    r"|row (?:\d|one|two|three|four)\b(?: \((?:top|back|rear|bottom|front)\))?"
    rf"|(?:{'|'.join(_ROWS)}|middle|on (?:the )?(?:ground|floor|grass))(?: him| her| them)?"
    r"(?= ?:| are\b|,? \(?(?:from|left to|l ?[-–] ?r|l to r))"
    rf"|{_CLAUSE_START}(?:cent(?:re|er)(?=:)|middle(?= [-–—] )"
    r"|(?:in )?(?:back|rear|front|standing|seated|sitting|kneeling)(?=,| [-–—] )))"
)
_MARKER = re.compile(rf"(?<![\w.])(?:(?P<nth>(?:{_NTH}) )?(?:{_ORDER})|{_ROW})", re.IGNORECASE)
_ASIDE = re.compile(
    r"(?:['’]s|\.(?=,| \())?\s*(?:[(\[]([^()\[\]]{1,70})[)\]]"
    r"|[,–—-]\s*([\w -]{1,40})(?=[,.;:()–—]|$))"
)
_AFFILIATION = re.compile(  # between a name and its position: "MP", "'84", "of New Zealand"
    rf"(?: ['’]\d\d| (?i:{'|'.join(sorted(HONOURS))})\b|(?<=[a-z]) [A-Z]{{2}}\b"
    rf"| of(?: the)?(?: [A-Z][\w-]*){{1,4}})+"
)
_PLACE = (
    rf"(?:(?:on|at|in|to) (?:the )?(?:far )?|(?:{_NTH}) from (?:the )?)"
    r"(?:left|right|middle|cent(?:re|er)|back|front)"
)
_UNMARKED = re.compile(
    rf" (?:(?:is )?(?:pictured|shown|seen) |is |stands |sits )?({_PLACE}(?: in the \w+ row)?)"
    r"(?= ?(?:[,.;)]|$|(?:and|with|holding|wearing)\b))"
    r"| (left(?=[,;])|(?:right|cent(?:re|er))(?=[,.;]|$| and\b))",
    re.IGNORECASE,
)
_LEADING = re.compile(
    r"(?:^|[.;,:] |(?<!left )(?<!right )(?<!centre )(?<!center )\band |\bwith |\bwhile )"
    r"(?:\(([\w ,.-]{1,30})\)|([\w -]{1,40}?)(?: ?[:,–—]| is"
    r"| stands| sits))"
    r"\s+((?:[\w.'’-]+ ){0,4})$",
    re.IGNORECASE,
)
_IDENTIFIED = re.compile(  # "The man on the left is thought to be Mr."
    rf"\bthe (?:\w+ ){{1,3}}?({_PLACE}) (?:is|was|may be)"
    r"(?: probably| possibly| (?:thought|believed|said) to be| identified as)?"
    rf"(?: his| her| my| their)?(?: (?:{'|'.join(sorted(TITLES | RANKS | RELATIVES))})\.?)*,? $",
    re.IGNORECASE,
)
_DETAIL = re.compile(r" (?:in|with|holding|wearing) ", re.IGNORECASE)


def _position(phrase: str) -> Cue | None:
    """The position that a few words give, if they say nothing else."""
    words = re.findall(r"\d+(?:st|nd|rd|th)|[^\W\d]+|\d+", phrase.casefold())
    sides = [_SIDES[word] for word in words if word in _SIDES]
    rows = [_ROWS[word] for word in words if word in _ROWS]
    ranks = [
        _ORDINALS.get(w) or int(w)
        for w in words
        if w in _ORDINALS or (w.isdecimal() and len(w) < 3)
    ]
    rest = [word for word in words if word not in _FILLERS]
    if len(rest) != len(sides) + len(rows) + len(ranks) or not (sides or rows):
        return None
    if ("from" in words and not ranks) or {LEFT, RIGHT} <= set(sides):
        return None  # the start of a list
    if "row" in words and (before := words[words.index("row") - 1]) not in _ROWS:
        if before not in _ORDINALS and before not in _SIDES:
            return None
        return Cue()  # a row in between says only that the person is pictured
    side = CENTRE if CENTRE in sides else "".join(sides[:1])
    return Cue(side, ranks[0] if ranks and side in (LEFT, RIGHT) else 0, 0, rows[0] if rows else 0)


def _after(text: str, end: int, limit: int) -> tuple[Cue | None, int]:
    """The position that follows a name, and where its words end."""
    limit, at = min(limit, end + REACH), end
    if found := _AFFILIATION.match(text, end, limit):
        at = found.end()
    if found := _UNMARKED.match(text, at, limit + 1):
        return _position(found[1] or found[2]), found.end()
    cues = []
    for _ in range(3):  # as in "Ann Lee, 34, of Leeds, left,"
        if not (found := _ASIDE.match(text, at, limit + 1)) or found.end() > limit:
            break
        parts = [found[1] or found[2], *(found[1] or "").split(",")]
        if found[1] or found[2].startswith(("at ", "on ", "far ")):  # not ", left in tears,"
            parts.append(_DETAIL.split(parts[0])[0])
        if text[found.end() : found.end() + 1] == ":":
            break
        if found[1] and any(re.fullmatch(_ORDER, p.strip(), re.IGNORECASE) for p in parts):
            break  # "(back row, from left)" is about a whole list
        if (cue := next((c for c in map(_position, parts) if c is not None), None)) is not None:
            cues.append(cue)
            end = found.end()
        elif cues:
            break
        at = found.end()
    if not cues:
        return None, end
    return Cue._make(max(values) for values in zip(*cues, strict=True)), end


def has_own_position(text: str, end: int) -> bool:
    """Whether a position such as "(left)" follows at once on the words that end here."""
    found = _ASIDE.match(text, end)
    return found is not None and _position(found[1] or found[2]) is not None


def _before(text: str, start: int, limit: int) -> Cue | None:
    """The position that leads up to a name, as in "At left, Ann Lee"."""
    gap = text[max(limit, start - 80) : start]
    if found := _IDENTIFIED.search(gap):
        return _position(found[1])
    at = 0
    while found := _LEADING.search(gap, at):
        aside = found[0].startswith(",") and f"{found[2]}," in found[0]  # of the name before
        cue = None if aside or SEPARATOR.search(found[3]) else _position(found[1] or found[2])
        if cue is not None:
            return cue
        at = found.start() + 1
    return None


def positions(text: str, names: Sequence[Extent]) -> list[str]:
    """The cue for each name, or "" where the caption gives no position."""
    if "(D)" in text:  # then "(R)" is a party too
        text = text.replace("(R)", "(D)")
    cues: list[Cue | None] = []
    taken, read_to = [], 0
    for number, (start, end) in enumerate(names):
        limit = names[number + 1][0] if number + 1 < len(names) else len(text)
        leading = _before(text, start, read_to)
        cue, read_to = (leading, end) if leading and leading.side else _after(text, end, limit)
        cues.append(leading if cue is None else cue)
        taken.append((start, read_to))
    lists = _markers(text, taken)
    fill(lists, text, taken)
    rows = _row_numbers([each.row for each in lists if each.members])
    side = LEFT
    for each in lists:
        side = each.side or side
        for rank, member in enumerate(each.members, 1):
            if member is None:
                continue
            own, row = cues[member], rows.get(each.row, 0)
            if side != "circle" and len(each.members) > 1:
                cues[member] = Cue(side, rank, len(each.members), row)
            elif own is None or not own.side:
                cues[member] = Cue(each.side * (side != "circle"), row=row)
    return ["" if cue is None else str(cue) or PICTURED for cue in cues]


def _markers(text: str, taken: Sequence[Extent]) -> list[NameList]:
    """The places where a list starts. "Back row, from left" is one of them."""
    lists: list[NameList] = []
    for found in _MARKER.finditer(text):
        before = bisect_left(taken, (found.start() + 1,)) - 1
        if found["nth"] or is_inside(found.start(), taken):
            continue
        side = next((name for name in (LEFT, RIGHT, "circle") if found[name]), "")
        row = (found["row"] or "").casefold().removeprefix("in ")
        last = lists[-1] if lists else None
        if last and found.start() - last.end < 12 and (before < 0 or taken[before][0] < last.start):
            last.end, last.side, last.row = found.end(), last.side or side, last.row or row
        else:
            lists.append(NameList(found.start(), found.end(), side, row))
    return lists


def list_starts(text: str) -> list[int]:
    """Where words such as "from left" or "back row" end."""
    return [found.end() for found in _MARKER.finditer(text) if not found["nth"]]


def _row_numbers(rows: Sequence[str]) -> dict[str, int]:
    """Number the rows from the back. A caption lists them from the back or from the front."""
    rows = list(dict.fromkeys(filter(None, rows)))
    if len(rows) == 3 and rows[2].startswith(_MIDDLE_ROWS):
        rows.insert(1, rows.pop())
    if rows in (["above"], ["below"]):  # "Shown above are" is about the photo
        return {}
    known = [max(_ROW_HEADINGS.get(word.strip("()"), 0) for word in row.split()) for row in rows]
    if len(rows) < 2:
        return dict(zip(rows, known, strict=True))
    counts = [_ROW_COUNTS[word] for row in rows for word in row.split() if word in _ROW_COUNTS]
    counts_down = counts[:1] > counts[-1:] and not any(known)  # row 1 is the front
    if not (known[0] == BACK or (known[-1] == FRONT and known[0] != FRONT) or counts_down):
        rows.reverse()
    return {row: min(number, FRONT) for number, row in enumerate(rows, BACK)} | {rows[-1]: FRONT}
