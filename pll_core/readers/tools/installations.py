"""Merging Label Studio exports, whose ids mean something only inside one installation."""

from itertools import combinations

from pll_core.errors import counted, quoted
from pll_core.readers.media import file_name
from pll_core.readers.reading import Reading
from pll_core.readers.tools.label_studio import TOOL


def reconcile(readings: list[Reading]) -> list[str]:
    """Rename items and annotators in place where installations differ. Returns notes."""
    exports = sorted(
        (r for r in readings if r.receipt.format == TOOL), key=lambda r: r.receipt.name
    )
    notes = [note for pair in combinations(exports, 2) if (note := _re_export(*pair))]
    homes: list[list[Reading]] = []
    for export in exports:
        home = next((h for h in homes if not any(_foreign(export, other) for other in h)), None)
        if home is None:
            homes.append([export])
        else:
            home.append(export)
    if len(homes) < 2:
        return notes
    for home in homes:
        for export in home:
            _rename(export, home[0].receipt.name)
    notes.append(
        f"{quoted(home[0].receipt.name for home in homes)} come from separate installations or "
        "projects: items are matched by file name or text, and numbered annotators are kept apart."
    )
    return notes


def _content(export: Reading) -> dict[str, str]:
    """Each task's picture path or text, as exported."""
    items = export.items
    cells = items.fields.get("image") or items.fields.get("text")
    cells = cells or next(iter(items.aliases.values()), [""] * items.size)
    return {item: cell for item, cell in zip(items.ids or (), cells, strict=True) if cell}


def _names(export: Reading) -> dict[str, str]:
    """What identifies each task anywhere: its file's name, or its text."""
    content = _content(export)
    is_file = "image" in export.items.fields or all(" " not in cell for cell in content.values())
    return {item: file_name(cell) if is_file else cell for item, cell in content.items()}


def _foreign(one: Reading, other: Reading) -> bool:
    """Whether the same id means different things in the two, or the same thing has two ids."""
    ours, theirs = _content(one), _content(other)
    shared = ours.keys() & theirs.keys()
    if any(ours[item].split("?")[0] != theirs[item].split("?")[0] for item in shared):
        return True
    made = {reply.key: (reply.item, reply.created) for reply in one.replies if reply.key}
    if any(made.get(r.key, (r.item, r.created)) != (r.item, r.created) for r in other.replies):
        return True
    return not shared and bool(set(_names(one).values()) & set(_names(other).values()))


def _re_export(one: Reading, other: Reading) -> str | None:
    first = {reply.key: reply.labels for reply in one.replies if reply.key}
    again = [reply for reply in other.replies if reply.key in first]
    if not again or _foreign(one, other):
        return None
    changed = sum(reply.labels != first[reply.key] for reply in again)
    return (
        f"{other.receipt.name} is a re-export of {one.receipt.name}: it repeats "
        f"{counted(len(again), 'annotation')}, {changed} of them changed. The latest counts."
    )


def _rename(export: Reading, home: str) -> None:
    names = _names(export)
    ids = {item: names.get(item, f"{item} ({home})") for item in export.items.ids or ()}
    export.items.ids = [ids[item] for item in export.items.ids or ()]
    export.replies = [
        reply._replace(
            item=ids[reply.item],
            annotator=f"{reply.annotator} ({home})"
            if reply.annotator.isdigit()
            else reply.annotator,
            key=reply.key and f"{home}:{reply.key}",
        )
        for reply in export.replies
    ]
