"""Names that are not those of a photo's subjects: credits, and things named after people."""

import re

from pll_core.readers.captions.given_names import GIVEN_NAMES
from pll_core.readers.captions.vocabulary import (
    AGENCIES,
    FUNCTION_WORDS,
    NAMED_THINGS,
    NAMING_WORDS,
    RANKS,
    RELATIVES,
    SUFFIXES,
    TITLES,
    word_set,
)
from pll_core.readers.captions.words import Caption, Span, key_of

_AGENCY = (
    rf"(?:{'|'.join(sorted(AGENCIES))}|pool|staff|stringer|archives?|images|photos?|news|press)"
)
_PICTURE = r"(?:photo(?:graph)?s?|pictures?|pics?|images?|fotos?|bild)"
_CREDIT = re.compile(
    rf"\b(?:{_PICTURE}|portrait|illustration|photography|taken|photographed|shot|scanned|scan"
    r"|digiti[sz]ed|donated|lent|submitted|supplied|provided|contributed|uploaded|edited|restored"
    r"|identified|negative|engraved|published|caption|words|story|reporting|print)"
    r"(?: (?:was|is|taken|made|kindly))* by\b:?"
    rf"|\b(?<!from )(?<!in )(?<!the )(?<!this )(?P<heading>{_PICTURE} ?:)|\b{_PICTURE} ?[/|]"
    r"|\b(?:photograph(?:er|y|e)|fotogra[fp]\w*|credits?|source|donor|creator|byline) ?[:/|]"
    r"|\b(?:courtesy|gift|bequest|collection|papers|album|permission)(?: of\b|:)(?: the\b)?"
    r"|\bcourtesy\b|\bphoto credit\b|(?:©|\bcopyright\b:?|(?:^|[.] )\(c\))(?: ?\d{4})?"
    r"(?:[\w ]{1,30}/)?|[📷📸]:?"
    rf"|\b{_AGENCY} ?[/|]|\b(?:ap|afp|upi|staff|file|pool) photo\b(?! of| by| ?[:/|,])"
    rf"|(?-i:\b[A-Z]{{3,}}/)|\battributed to\b|(?:(?<=\()|(?<=\. )){_PICTURE}(?:,| [-–—])? $",
    re.IGNORECASE,
)
_CREDITED = re.compile(
    rf" ?[/|] ?(?:the )?(?:[\w.-]+ ){{0,3}}?{_AGENCY}\b| (?:for|via) (?:the )?{_AGENCY}\b"
    r"|,? (?:photography|(?:photographer|photo) ?(?:$|[.)\]]))| ?\(photographer\)",
    re.IGNORECASE,
)
_BYLINE = re.compile(
    r"(?: for [\w &'’/-]{1,40}| ?[/|] ?[\w &'’/,-]{1,60})[.)\]]?\s*$", re.IGNORECASE
)
_SHARED = re.compile(r" and | & | ?/ ?", re.IGNORECASE)
_WINDOW = 70  # letters on either side of a name
# These are common surnames too, so they end a place's name only after a word such as "at".
_ALSO_SURNAMES = word_set(
    "band bridge chapel church court dam day field hall house lane park plaza street tower wing"
)
_PASSIVE = word_set("is are was were being")
_HEADING = re.compile(
    r"; ?(?:\w+ )?(?:back|rear|middle|front|row|standing|seated)\b", re.IGNORECASE
)
_FAMILIES = word_set("family families sisters brothers twins children cousins clan household")
_BEFORE_WORKS = word_set("in of from for")
_BEFORE_PLACES = word_set("the at in on outside near")


def without_others(caption: Caption, spans: list[Span]) -> list[Span]:
    """The names less credits, things named after people, and the maiden names of those before."""
    kept, credit_ends = list[Span](), 0
    for span in spans:
        start, end = caption.extent(span)
        shared = bool(credit_ends and _SHARED.fullmatch(caption.text, credit_ends, start))
        if credit_ends and caption.text[credit_ends:start] == ", " and span.stop - span.first == 1:
            shared = True  # "Creator: Lange, Dorothea"
        if shared or _is_credit(caption, span) or (kept and _is_maker(caption, kept[-1], span)):
            credit_ends = end
        elif not (
            caption.key(span.first - 1) in ("nee", "aka")
            or _is_named_thing(caption, span)
            or _is_family(caption, span)
            or (kept and _is_home_town(caption, kept[-1], span))
        ):
            kept.append(span)
    return kept


def _is_family(caption: Caption, span: Span) -> bool:
    """Whether this is the surname of "the Ashby sisters", which is no one person."""
    alone = span.stop - span.first == 1
    return alone and caption.gap(span.stop) == " " and caption.key(span.stop) in _FAMILIES


def _is_maker(caption: Caption, sitter: Span, span: Span) -> bool:
    """Whether no verb stands before "by", as in "Portrait of Ann Lee (1802-1877), by Bo Diaz"."""
    by = span.first - 1 - (caption.key(span.first - 1) in TITLES)
    if caption.key(by) != "by" or by != sitter.stop:
        return False
    return not any(word.endswith("ed") or word in _PASSIVE for word in caption.keys[: sitter.first])


def _is_home_town(caption: Caption, person: Span, span: Span) -> bool:
    """Whether this is the "Austin" of "Ann Lee, Austin; Bo Diaz, Dallas"."""
    if span.stop - span.first > 1 or person.stop - person.first < 2 or person.stop != span.first:
        return False
    if caption.gap(span.first) != ", " or not caption.gap(span.stop).startswith(";"):
        return False
    return caption.key(span.first) not in RELATIVES | GIVEN_NAMES and not _HEADING.match(
        caption.text, caption.extent(span)[1]
    )


def _is_credit(caption: Caption, span: Span) -> bool:
    """Whether the name is that of the photographer, the agency or the donor."""
    if AGENCIES.issuperset(caption.key_at(span)):
        return True
    text, (start, end) = caption.text, caption.extent(span)
    for found in _CREDIT.finditer(text, max(0, start - _WINDOW), start):
        between = text[found.end() : start]
        words = key_of(between)
        titled = (
            0 < len(words) <= 3
            and "," not in between
            and (words[-1] in TITLES or words[-1] in RANKS)
        )
        opens = found["heading"] and found.start() == 0  # "Photo: Ann Lee opens the fair"
        if (titled or not between.strip()) and not (opens and len(caption.words) - span.stop > 1):
            return True
    if _CREDITED.match(text, end, end + _WINDOW):
        return True
    last_sentence = span.first > 3 and caption.gap(span.first).strip() in (".", ". (", "(", "|")
    in_list = caption.gap(span.first).strip() == caption.gap(span.stop).strip() == "|"
    return last_sentence and not in_list and _BYLINE.match(text, end) is not None


def _is_named_thing(caption: Caption, span: Span) -> bool:
    """Whether the name is part of that of a place, a prize, a ship or a firm."""
    before = caption.key(span.first - 1)
    if before in NAMING_WORDS and caption.joined(span.first):
        return not caption.cased or caption.capitalised(span.first - 1)
    if before in ("after", "for") and caption.key(span.first - 2) in ("named", "renamed"):
        return True
    quotes = caption.gap(span.first)[-1:], caption.gap(span.stop)[:2].lstrip(",.")[:1]
    if before in _BEFORE_WORKS and all(mark and mark in "\"“”'\u2018’«»" for mark in quotes):
        return True  # the title of a play
    placed = before in _BEFORE_PLACES
    goes_on = caption.joined(span.stop) and caption.words[span.stop].text.istitle()
    at_the = before == "the" and caption.key(span.first - 2) in _BEFORE_PLACES
    if at_the and goes_on and not caption.capitalised(span.first - 1):
        return True  # "at the Anne Frank Huis"
    last, size = caption.key(span.stop - 1), span.stop - span.first
    if last in NAMED_THINGS and size > 1 and (last not in _ALSO_SURNAMES or (placed and size > 2)):
        return True
    for place in range(span.stop, min(span.stop + 3, len(caption.words))):
        word = caption.key(place)
        shortened = caption.key(place - 1) in SUFFIXES and caption.gap(place) == ". " and placed
        if not (caption.joined(place) or shortened) or word in FUNCTION_WORDS - NAMED_THINGS:
            break
        marked = caption.cased and caption.words[place].text.istitle()
        if word in NAMED_THINGS:
            return marked or (placed and (not caption.cased or place == span.stop))
        if caption.cased and not marked:
            break
    return False
