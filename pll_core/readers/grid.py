"""From rows of cells to a table: find the header, skip what is not data, check the widths."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median_low

import pyarrow as pa

from pll_core.errors import InputError, counted
from pll_core.readers.cells import clean
from pll_core.readers.numbers import looks_numeric
from pll_core.readers.roles import header_score
from pll_core.readers.table import Table

Row = tuple[int, list[str]]
SAMPLE = 60
_TOTALS = ("total", "totals", "grand total")
_CELLS_PER_BLOCK = 500_000


def width(cells: list[str]) -> int:
    """The number of fields, not counting empty ones at the end."""
    size = len(cells)
    while size and not cells[size - 1].strip():
        size -= 1
    return size


def header_position(rows: list[Row]) -> int:
    """Which of these non-empty rows is the header. Rows above it are titles and comments."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    scores = [header_score(cells) for _, cells in rows]
    for at, (line, cells) in enumerate(rows[:-1]):
        wider = [
            later for later in range(at + 1, min(at + 20, len(rows))) if filled[later] > filled[at]
        ]
        outranked = any(scores[later] > scores[at] for later in wider)
        narrow = width(cells) < median_low(filled[at + 1 :])
        set_apart = rows[at + 1][0] > line + 1 or cells[0].lstrip().startswith("#")
        lone = filled[at] == 1
        looks_like_title = not scores[at] and (
            (narrow and (lone or set_apart)) or (lone and width(cells) == 1 and scores[at + 1] > 1)
        )
        if (
            not (outranked and (narrow or lone or set_apart or not scores[at]))
            and not looks_like_title
        ):
            return at
    return 0


def table_from_rows(name: str, rows: Iterator[Row], unit: str, remedy: str) -> Table:
    """`rows` are numbered and non-empty. `remedy` ends the message about a row that is too wide."""
    head = list(islice(rows, SAMPLE))
    if not head:
        raise InputError(f"{name} holds no rows. Export or save it again.")
    at = header_position(head)
    line, header = head[at]
    notes = [f"{name}: skipped {counted(at, unit)} above the header."] if at else []
    names = [clean(cell) for cell in header]
    if _is_data(names):
        names, header, at = [f"x{n + 1}" for n in range(width(names))], [], at - 1
        notes.append(f"{name} has no header; its columns are called x1, x2 and so on.")
    if twice := [n for n, count in Counter(names).items() if n and count > 1]:
        raise InputError(f'{name}, {unit} {line}: two columns are called "{twice[0]}". Rename one.')
    size, named = len(names), width(names)
    places: list[int] = []
    blocks, block, repeats = [], [], 0
    for line, cells in chain(head[at + 1 :], rows):
        if cells == header:
            repeats += 1
            continue
        if len(cells) > named and width(cells) > size:
            cause = f"{width(cells)} fields, but the header has {named}."
            raise InputError(f"{name}, {unit} {line}: {cause} {remedy}")
        if len(cells) < size and cells[0].startswith("# ") and not names[0].startswith("#"):
            notes.append(f"{name}, {unit} {line}: skipped as a comment.")
            continue
        if _is_total(cells) and len(places) > 1:
            notes.append(f"{name}, {unit} {line}: skipped as a row of totals.")
            continue
        places.append(line)
        block += cells if len(cells) == size else (cells + [""] * size)[:size]
        if len(block) >= _CELLS_PER_BLOCK:
            blocks.append(_columns(block, size))
            block = []
    if not places:
        raise InputError(f"{name} has a header but no rows. Export it again with its data.")
    if repeats:
        notes.append(f"{name}: skipped {counted(repeats, 'repeat')} of the header.")
    blocks.append(_columns(block, size))
    columns = {}
    for number, (title, *parts) in enumerate(zip(names, *blocks, strict=True)):
        column = pa.chunked_array(parts)
        stray = (
            None
            if title
            else next((r for r, c in enumerate(column.to_pylist()) if c.strip()), None)
        )
        if stray is not None and number >= named:
            cause = f"field {number + 1} has no name in the header."
            raise InputError(f"{name}, {unit} {places[stray]}: {cause} {remedy}")
        if title or stray is not None:
            columns[title or f"(column {number + 1})"] = column
    return Table(name, columns, places, unit, notes=notes)


def _columns(cells: list[str], size: int) -> list[pa.Array]:
    return [pa.array(cells[column::size], pa.large_string()) for column in range(size)]


def _is_total(cells: list[str]) -> bool:
    if cells[0].strip(" :").casefold() not in _TOTALS:
        return False
    return all(looks_numeric(cell.strip()) for cell in cells[1:] if cell.strip())


def _is_data(names: list[str]) -> bool:
    """A first row of numbers is data, unless it counts the columns as pandas does."""
    names = names[: width(names)]
    counting = any(names == [str(n + start) for n in range(len(names))] for start in (0, 1))
    return all(looks_numeric(name) for name in names) and not counting
