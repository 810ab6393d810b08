"""Names that are not those of a photo's subjects: credits, and things named after people."""

import re

from pll_core.readers.captions.vocabulary import (
    FUNCTION_WORDS,
    NAMED_THINGS,
    NAMING_WORDS,
    TITLES,
)
from pll_core.readers.captions.words import Caption, Span

_AGENCY = (
    r"(?:ap|afp|reuters|getty(?: images)?|epa(?:-efe)?|efe|dpa|upi|pa(?: wire| images| media)?"
    r"|aap|ansa|xinhua|tass|bloomberg|alamy|shutterstock|corbis|magnum|wireimage|sipa|zuma|pool"
    r"|associated press|staff|stringer|freelance|archives?|images|photos?|news|press)"
)
_TITLE = r"(?:\w{1,10}\.? ){0,3}?"
_BEFORE = re.compile(
    r"(?:(?:\b(?:photo(?:graph)?s?|pictures?|pics?|images?|fotos?|bild|portrait|illustration|taken"
    r"|photographed|shot|scanned|scan|digiti[sz]ed|donated|lent|submitted|supplied|provided"
    r"|contributed|uploaded|edited|restored|identified|caption|words|story|reporting|print)"
    r"(?: (?:was|is|taken|made|kindly))* by:?"
    r"|\b(?:photo(?:graph(?:er|y|e)?)?s?|pictures?|pics?|images?|fotos?|fotografi?[ao]?|bild"
    r"|credits?"
    r"|source|donor|creator|byline|copyright) ?[:/|]"
    r"|\b(?:courtesy|gift|bequest|collection|papers|album|permission)(?: of|:)(?: the)?"
    r"|\bcourtesy|\bphotography by|\bphoto credit|(?:©|\bcopyright|(?:^"
    r"|[.] )\(c\)(?= \d))(?: ?\d{4})?"
    r"|📷:?|📸:?"
    rf"|\b{_AGENCY} ?[/|]|\b(?:ap|afp|upi|staff|file|pool) photo)"
    rf" ?(?P<title>{_TITLE}))$",
    re.IGNORECASE,
)
_AFTER = re.compile(
    rf" ?[/|] ?(?:the )?(?:[\w.-]+ ){{0,3}}?{_AGENCY}\b| (?:for|via) (?:the )?{_AGENCY}\b"
    r"|,? (?:photography|photographer ?(?:$|[.)\]]))| ?\(photographer\)| photo ?(?:$|[.)\]])",
    re.IGNORECASE,
)
_CREDIT_IN_BRACKETS = re.compile(r"[(\[][^()\[\]/]{0,60}/[^()\[\]]{0,80}[)\]]\W{0,3}$")
_AGENCY_IN_CAPITALS = re.compile(r"\b[A-Z]{2,}(?: Photo)? ?/ ?$")
_WINDOW = 70  # letters on either side of a name
# These are common surnames too, so they end a place's name only after "the", "at" or "in".
_AMBIGUOUS = frozenset(
    ("hall", "park", "church", "house", "field", "court", "lane", "day", "street", "bridge")
)


def is_credit(caption: Caption, span: Span) -> bool:
    """Whether the name is that of the photographer, the donor or the owner of the rights."""
    start, end = caption.extent(span)
    before = caption.text[max(0, start - _WINDOW) : start]
    if found := _BEFORE.search(before):
        between = found["title"].casefold().replace(".", "").split()
        opens = found.start() == 0 and start <= _WINDOW and ":" in found[0]
        subject = opens and len(caption.words) - span.stop > 3  # "Photo: Ann Lee opens the fair"
        if not subject and (not between or between[-1] in TITLES):
            return True
    if _AFTER.match(caption.text, end, end + _WINDOW) or _AGENCY_IN_CAPITALS.search(before):
        return True
    last = _CREDIT_IN_BRACKETS.search(caption.text, max(0, len(caption.text) - 150))
    return (
        last is not None
        and 0 < last.start() < start
        and "/" in before[-2:] + caption.gap(span.stop)
    )


def is_named_thing(caption: Caption, span: Span) -> bool:
    """Whether the name is part of that of a place, a prize, a ship or a firm."""
    before = caption.key(span.first - 1)
    if before in NAMING_WORDS and caption.gap(span.first) in (" ", ". ", "-"):
        return not caption.cased or caption.capitalised(span.first - 1)
    if before in ("after", "for") and caption.key(span.first - 2) in ("named", "renamed"):
        return True
    placed = before in ("the", "at", "in", "on", "outside", "near")
    last = caption.key(span.stop - 1)
    if last in NAMED_THINGS and span.stop - span.first > 2 and (placed or last not in _AMBIGUOUS):
        return True
    for place in range(span.stop, min(span.stop + 3, len(caption.words))):
        word = caption.key(place)
        if not caption.joined(place) or (word in FUNCTION_WORDS and word not in NAMED_THINGS):
            break
        marked = caption.cased and caption.words[place].text.istitle()
        if word in NAMED_THINGS:
            return marked or (placed and (not caption.cased or place == span.stop))
        if caption.cased and not marked:
            break
    return False
