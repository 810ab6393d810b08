"""From the replies of all files to one answer per annotator and item."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from pll_core.dataset import natural_key
from pll_core.readers.reading import Reply
from pll_core.readers.times import Clock
from pll_core.receipt import Receipt


def settle(replies: list[Reply], receipt: Receipt, *, bare_sets: bool) -> list[Reply]:
    """Drop what does not count, and count it. Each anonymous vote stands for itself."""
    receipt.read += len(replies)
    answers: list[Reply] = []
    by_person: dict[tuple[str, str, str], list[Reply]] = defaultdict(list)
    for reply in replies:
        if reply.dropped or not reply.labels or not reply.times:
            receipt.dropped[reply.dropped or "empty"] += 1
        elif reply.annotator or reply.key or bare_sets:
            by_person[reply.item, reply.annotator, "" if reply.annotator else reply.key].append(
                reply
            )
        else:
            answers.append(reply)
    clock = Clock(reply.time for reply in replies)
    for own in by_person.values():
        answers.append(own[0] if len(own) == 1 else _one_answer(own, clock, receipt.dropped))
    return answers


def _one_answer(replies: list[Reply], clock: Clock, dropped: Counter[str]) -> Reply:
    """The latest rows, by time and then by id, joined into one set."""
    distinct = list({(r.key, r.time, frozenset(r.labels)): r for r in replies}.values())
    latest = clock.latest(distinct)
    # Ids order replies only if they count up; random ones, like a UUID, say nothing.
    if all(reply.key.rpartition(":")[2].isdigit() for reply in latest):
        last = max((reply.key for reply in latest), key=natural_key)
        latest = [reply for reply in latest if reply.key == last]
    for reason, count in (
        ("repeated", len(replies) - len(distinct)),
        ("superseded", len(distinct) - len(latest)),
    ):
        if count:
            dropped[reason] += count
    labels = tuple({label: None for reply in latest for label in reply.labels})
    return latest[0]._replace(labels=labels, gold=any(reply.gold for reply in latest))


def spellings(labels: Iterable[str], receipt: Receipt) -> dict[str, str]:
    """For each spelling of a label, the commonest one that differs only in letter case."""
    variants = defaultdict(list)
    for label, _ in sorted(
        Counter(labels).items(), key=lambda pair: (-pair[1], pair[0].swapcase())
    ):
        variants[label.casefold()].append(label)
    if merged := sorted(names for names in variants.values() if len(names) > 1):
        examples = "; ".join(" = ".join(f'"{name}"' for name in names) for names in merged[:5])
        more = f", and {len(merged) - 5} more" if len(merged) > 5 else ""
        receipt.note(f"Labels that differ only in letter case were merged: {examples}{more}.")
    return {name: names[0] for names in variants.values() for name in names}
