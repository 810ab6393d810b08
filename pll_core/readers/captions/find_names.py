"""From captions to the people whom each one names."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pll_core.data.caption_cues import strongest
from pll_core.data.photos import Mention
from pll_core.features.encoders.name_tagger import DEFAULT_TAGGER
from pll_core.readers.captions.directory import Directory
from pll_core.readers.captions.inverted_names import with_inverted
from pll_core.readers.captions.list_members import with_list_members
from pll_core.readers.captions.listed_names import kinds_of, listed_spans, with_plurals
from pll_core.readers.captions.name_list import people_of
from pll_core.readers.captions.not_people import without_others
from pll_core.readers.captions.people import People, Written, written_names
from pll_core.readers.captions.positions import positions
from pll_core.readers.captions.presence import presence
from pll_core.readers.captions.tagged_names import span_finder
from pll_core.readers.captions.words import Caption, Key, Span
from pll_core.runtime.errors import counted, quoted
from pll_core.runtime.progress import Progress, part, silent

_STEP = "Reading the captions"


def find_names(
    captions: Sequence[str],
    names: Sequence[str] | None = None,
    progress: Progress = silent,
    tagger: str | None = None,
    known: Iterable[str] = (),
) -> tuple[list[tuple[Mention, ...]], list[str]]:
    """Each caption's people, once each and in its order, and notes for the receipt.

    An entry of `names` may have aliases after it: "Robert Lee|Bob Lee|Grandpa". Without `names`,
    the people are found by `tagger`, which is a model's name or folder. A short name may also mean
    one of the `known` people, whose spelling is kept.
    """
    progress(0, _STEP)
    read = {text: Caption(text) for text in dict.fromkeys(captions) if text.strip()}
    if not read:
        return [() for _ in captions], []
    distinct = list(read.values())
    common = frozenset(w.key for c in distinct if c.cased for w in c.words if w.text.islower())
    entries = with_plurals(people_of(names or ()))
    listed = None if names is None else Directory(entries)
    if listed is None:
        spans = _tagged(distinct, tagger or DEFAULT_TAGGER, common, progress)
    else:
        spans = _listed(distinct, listed, common, kinds_of(entries))
    written = [
        written_names(c, without_others(c, own)) for c, own in zip(distinct, spans, strict=True)
    ]
    people, found = People(written, listed, known), {}
    for number, (text, own) in enumerate(zip(read, written, strict=True)):
        if number % 1000 == 0:
            progress(0.9 + 0.1 * number / len(read), _STEP)
        found[text] = _mentions(read[text].text, own, people)
    mentions = [found.get(text, ()) for text in captions]
    return mentions, _notes(found, people, "your list" if listed else tagger or DEFAULT_TAGGER)


def _tagged(
    captions: Sequence[Caption], tagger: str, common: frozenset[str], progress: Progress
) -> list[list[Span]]:
    find = span_finder(tagger, part(progress, 0, 0.05))
    spans = _with_missed(captions, find(captions, part(progress, 0.05, 0.85)), common)
    spans = with_inverted(
        captions, spans, lambda more: find(more, part(progress, 0.85, 0.9)), listed=False
    )
    return list(map(with_list_members, captions, spans))


def _listed(
    captions: Sequence[Caption], listed: Directory, common: frozenset[str], kinds: frozenset[Key]
) -> list[list[Span]]:
    def find(some: Sequence[Caption]) -> list[list[Span]]:
        return [listed_spans(caption, listed, common, kinds) for caption in some]

    return with_inverted(captions, find(captions), find, listed=True)


def _with_missed(
    captions: Sequence[Caption], marked: Sequence[list[Span]], common: frozenset[str]
) -> list[list[Span]]:
    """The people among the `marked` names, and those missed here but mostly found elsewhere."""
    spans = list(map(without_others, captions, marked))
    tagged = Counter(c.key_at(span) for c, own in zip(captions, spans, strict=True) for span in own)
    directory = Directory((" ".join(key), ()) for key in tagged)
    missed: Counter[Key] = Counter()
    extras = []
    for caption, own in zip(captions, marked, strict=True):
        owner = {place: span for span in own for place in range(*span)}
        extra = []
        for span in without_others(caption, listed_spans(caption, directory, common)):
            inside = {owner[place] for place in range(*span) if place in owner}
            whole = all(span.first <= s.first and s.stop <= span.stop for s in inside)
            if whole and span not in inside and caption.key_at(span) in tagged:
                extra.append((span, inside))
                missed[caption.key_at(span)] += caption.cased
        extras.append(extra)
    completed = []
    for caption, own, extra in zip(captions, spans, extras, strict=True):
        kept = set(own)
        for span, inside in extra:
            if tagged[key := caption.key_at(span)] >= missed[key] / (1 + (len(key) > 1)):
                kept -= inside
                kept.add(span)
        completed.append(sorted(kept))
    return completed


def _mentions(text: str, names: Sequence[Written], people: People) -> tuple[Mention, ...]:
    extents = [(name.start, name.end) for name in names]
    cues = presence(text, extents, positions(text, extents))
    each: dict[str, list[Mention]] = {}
    for name, label, cue in zip(names, people.labels(text, names), cues, strict=True):
        if label:
            written = " ".join(text[name.start : name.end].split())
            each.setdefault(label, []).append(Mention(label, written, cue))
    return tuple(own[0]._replace(cue=strongest([m.cue for m in own])) for own in each.values())


def _notes(found: dict[str, tuple[Mention, ...]], people: People, source: str) -> list[str]:
    names = {mention.name for mentions in found.values() for mention in mentions}
    notes = [f"Found {counted(len(names), 'name')} in the captions, with {source}."]
    if people.joined:
        short, full = min(people.joined)
        notes.append(
            f"Took {counted(len(people.joined), 'short name')} for the only full name that fits, "
            f'such as "{short}" for "{full}".'
        )
    if people.unclear:
        done = "Left out" if people.is_listed else "Kept as written"
        notes.append(
            f"{done} {counted(len(people.unclear), 'name')} that could mean several people: "
            f"{quoted(sorted(people.unclear), 5)}."
        )
    return notes
