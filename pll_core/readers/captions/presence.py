"""Reading whether a person is in the photo at all: "not pictured", or named only in passing."""

import re
from collections.abc import Sequence

from pll_core.data.caption_cues import ABSENT, IN_PASSING, PICTURED
from pll_core.readers.captions.list_extent import Extent, ends_sentence

_NOT_SHOWN = (
    r"(?:(?:not|n['’]t) (?:pictured|shown|seen|visible|present|photographed|in (?:the |this )?"
    r"(?:photo(?:graph)?|picture|frame|shot|view))|unseen|unpictured|absent(?:ees?)?|missing"
    r"|out of (?:the )?(?:frame|shot|view|picture)|off[ -](?:camera|screen|frame)"
    r"|behind the camera|nicht im bild)"
)
_ABSENT_AFTER = re.compile(
    rf"(?:['’]s)?(?:, [^,.;:]{{1,40}}(?=,))?[\s,(\[–—-]*(?P<all>both |all |neither )?(?:who )?"
    rf"(?:is ?|was ?|(?P<plural>are ?|were ?))?(?:{_NOT_SHOWN}(?! ?:| from (?:the |this )?\w+ ?:"
    rf"| (?:is|are|was|were)\b)"
    r"(?= ?(?:[^\w\s]|$)| (?:from|that|on|in|here|due|because|at|when|for|but|and)\b)"
    r"|(?:could ?n[o'’]t|did ?n[o'’]t|unable to) (?:attend|come|be there|make it)"
    r"|(?:took|taking) (?:the|this) (?:photo|picture))",
    re.IGNORECASE,
)
_ABSENT_BEFORE = re.compile(
    rf"\b{_NOT_SHOWN}(?: from (?:the |this )?\w+| here| that day| on the day)?"
    r"(?: ?[:–—-]| (?:is|are|was|were)\b|,(?= ))|\bin the absence of\b",
    re.IGNORECASE,
)
_ONLY_LIST = re.compile(r"[\s,&]*(?:and )?(?:\w+\.? )?", re.IGNORECASE)
_SPOKEN_OF = re.compile(
    r"\b(?:(?:memory|honou?r|behalf|place|death|funeral|grave|statue|bust|poster|painting|mural"
    r"|home|house|office|wife|husband|widow|widower|son|daughter|mother|father|brother|sister"
    r"|friend|guest|supporters?|fans?|successor|trial|murder|work|works|biography|life|arrival"
    r"|resignation|absence|instead|ahead) of"
    r"|(?:hold|carr|wav|unveil|display)\w* (?:up )?(?:an? )?(?:photo\w*|pictures?|portraits?) of"
    r"|(?:tribute|successor|letter|reply|response|adviser|advisor|aide|memorial|according) to"
    r"|(?:spokes\w+|lawyer|attorney|service|vigil|standing in|stands in|waiting|waits?"
    r"|campaigns?) for"
    r"|(?:film|book|play|novel|song|painting|work|speech|remarks|comments|designed|written|directed"
    r"|founded|built|painted|sent|appointed|nominated) by"
    r"|(?:his|her|their) late(?: \w+,)?"
    r"|about|against|the late|replac\w+|succeed\w+|critici[sz]\w+|accus\w+|remember\w*|mourn\w*"
    r"|discuss\w*|(?:after|before) (?:meeting|beating|defeating|talks with|a meeting with"
    r"|losing to))"
    r" (?P<title>(?:[\w.'’-]+ ){0,3})$",
    re.IGNORECASE,
)
_SHOWN = re.compile(
    r"\b(?:pictured|shown|seen|with (?:him|her|them)|beside|next to|alongside|behind|flanked"
    r"|accompanied|joined|also|look(?:s|ing) on|in the (?:photo|picture|background|foreground)"
    r"|inset|(?:his|her|their) (?:left|right)|(?:left|right) of)\b",
    re.IGNORECASE,
)
_OWNS = re.compile(r"['’]s? \w", re.IGNORECASE)
_REPORTED = re.compile(
    r",? (?:who )?(?:had|has|said|says|will|would|later|died|announced|told|declined|was|did)\b",
    re.IGNORECASE,
)
_IS_THERE = re.compile(
    r" (?:is (?:at|on|in|seated|standing|sitting|holding)|stands|sits|holds|watches)\b",
    re.IGNORECASE,
)
_NOT_WITH = re.compile(r",? (?:as|wearing) ", re.IGNORECASE)  # "Ann Lee as Ophelia"
_ROLE_ENDS = re.compile(r"$|[,.;)]| (?:and|in|at|with|during)\b", re.IGNORECASE)
_GRAMMAR = frozenset(("with", "and", "as", "while", "to", "at", "in", "by", "for", "is", "of"))
_WINDOW = 120


def presence(text: str, names: Sequence[Extent], placed: Sequence[str]) -> list[str]:
    """Each name's cue: its position in `placed`, unless the caption says that it is absent."""
    cues = list(placed)
    gaps = [
        text[end:start]
        for end, start in zip(
            [0, *(n[1] for n in names)], [*(n[0] for n in names), None], strict=True
        )
    ]
    later, listing_absent, read_to = False, False, 0
    for number, (_, end) in enumerate(names):
        gap, after = gaps[number][read_to:], gaps[number + 1][:_WINDOW]
        new_sentence = ends_sentence(gap)
        later |= number > 0 and new_sentence
        heading = _ABSENT_BEFORE.search(near := gap[-_WINDOW:])
        listing_absent = (listing_absent and not new_sentence and ":" not in gap) or (
            heading is not None and not ends_sentence(near[heading.end() :])
        )
        said = None if listing_absent else _ABSENT_AFTER.match(text, end, end + len(after))
        read_to = said.end() - end if said else 0
        if listing_absent or said:
            cues[number], other = ABSENT, number
            while (
                said
                and (said["all"] or said["plural"])
                and other
                and _ONLY_LIST.fullmatch(gaps[other])
            ):
                cues[other := other - 1] = ABSENT
        elif not cues[number]:
            follows = number > 0 and not (new_sentence or placed[number - 1])
            follows = follows and _ONLY_LIST.fullmatch(gap) is not None
            is_couple = (
                gap in (" and ", " & ")
                and number > 0
                and " " not in text[slice(*names[number - 1])]
            )  # "Al and Bo's"
            if number and _NOT_WITH.fullmatch(gap) and _ROLE_ENDS.match(after):
                cues[number] = IN_PASSING
            elif follows and cues[number - 1] != ABSENT and (is_couple or not _OWNS.match(after)):
                cues[number] = cues[number - 1]
            else:
                cues[number] = _unplaced(near, after, later=later, alone=len(names) == 1)
    return cues


def _unplaced(before: str, after: str, *, later: bool, alone: bool) -> str:
    """The cue of a name without a position. A caption's first sentence describes the photo."""
    spoken = _SPOKEN_OF.search(before)
    if spoken and _GRAMMAR.isdisjoint(spoken["title"].casefold().split()):
        return IN_PASSING
    if _OWNS.match(after) and not alone and " with " not in after.lower():  # not "Ann's party"
        return IN_PASSING
    if not later or _IS_THERE.match(after):
        return ""
    own = re.split(r"[.!?] ", before)[-1] + " " + re.split(r"[.!?]", after)[0]
    return PICTURED if _SHOWN.search(own) and not _REPORTED.match(after) else IN_PASSING
