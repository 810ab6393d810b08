"""Text in blocks, each a line that names an item and then a line for each answer."""

from pll_core.runtime.errors import InputError

_SAMPLE, _MIN_BLOCKS = 20_000, 4


def as_rows(name: str, content: bytes) -> bytes | None:
    """The answers' lines, each after its item's id and at its old number; None for other text."""
    blocks = [own.strip(b"\n").split(b"\n") for own in content[:_SAMPLE].split(b"\n\n")[1:-1]]
    if len(blocks) < _MIN_BLOCKS or min(map(len, blocks)) < 2:
        return None
    heads, answers = [own[0] for own in blocks], [line for own in blocks for line in own[1:]]
    mark = next((m for m in (b"\t", b";", b",") if all(m in line for line in answers)), b"")
    if not mark or {line.count(mark) for line in heads} & {line.count(mark) for line in answers}:
        return None
    ids, people = ({line.split(mark)[0] for line in lines} for lines in (heads, answers))
    if len(ids) < len(heads) or len(people) == len(answers) or ids & people:
        return None
    if len({(line.count(mark), line.count(b";")) for line in answers}) > 1:
        raise InputError(
            f"{name} holds a block of lines for each item, and those lines have different fields. "
            "Save a row for each answer, with the columns item, annotator and label."
        )
    rows, item = [], None
    for line in content.split(b"\n"):
        if item is not None and line.strip():
            rows.append(item + mark + line.removesuffix(mark))
        else:
            item = line.split(mark)[0] if line.strip() else None
            rows.append(b"")
    return b"\n".join(rows)
