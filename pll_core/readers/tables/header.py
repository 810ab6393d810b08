"""Finding the header among a file's first rows: one row, several, or none."""

import re
from collections import Counter
from itertools import accumulate, zip_longest
from statistics import median_low

from pll_core.readers.tables.numbers import looks_numeric
from pll_core.readers.tables.role_names import header_score

Row = tuple[int, list[str]]
SAMPLE = 60


def width(cells: list[str]) -> int:
    """The number of fields, not counting empty ones at the end."""
    size = len(cells)
    while size and not cells[size - 1].strip():
        size -= 1
    return size


def header_position(rows: list[Row]) -> int:
    """Which of these non-empty rows is the header. Rows above it are titles and comments."""
    is_named = header_score(first := rows[0][1]) and all(map(str.strip, first))
    if is_named and all(len(cells) <= len(first) for _, cells in rows):
        return 0  # it has known names, and no wider row could outrank it
    if _is_sparse_data([cells for _, cells in rows]):
        return 0
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    scores = [header_score(cells) for _, cells in rows]
    known = {tuple(cells) for (_, cells), score in zip(rows, scores, strict=True) if score}
    for at, (line, cells) in enumerate(rows[:-1]):
        wider = [
            later for later in range(at + 1, min(at + 20, len(rows))) if filled[later] > filled[at]
        ]
        outranked = any(scores[later] > scores[at] for later in wider)
        narrow = width(cells) < median_low(filled[at + 1 :])
        set_apart = rows[at + 1][0] > line + 1 or cells[0].lstrip().startswith("#")
        one_cell = filled[at] == 1
        looks_like_title = not scores[at] and (
            (narrow and (one_cell or set_apart))
            or (one_cell and width(cells) == 1 and scores[at + 1] > 1)
        )
        # If only one row has known column names, rows above it are titles, however wide.
        header_follows = max(scores[at + 1 : at + 10]) >= 4 or (set_apart and scores[at + 1] >= 2)
        if not scores[at] and header_follows and len(known) == 1 and filled[at + 1] > 1:
            continue
        if (
            not (outranked and (narrow or one_cell or set_apart or not scores[at]))
            and not looks_like_title
        ):
            return at
    return 0


def _is_sparse_data(rows: list[list[str]]) -> bool:
    """Whether the first rows are, like those below them, a few short values among gaps."""
    if len(rows) < 10 or len(rows[0]) < 3 or "" not in rows[0][1:]:
        return False
    below = Counter(cell for cells in rows[2:] for cell in cells)
    return len(below) < 50 and all(below[cell] > 1 for cell in rows[0] + rows[1])


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def is_numbers(names: list[str]) -> bool:
    """Whether a first row is all numbers, and does not count the columns as pandas does."""
    names = names[: width(names)]
    return all(map(looks_numeric, names)) and not _counts_columns(names)


def _counts_columns(names: list[str]) -> bool:
    return any(names == [str(n + start) for n in range(len(names))] for start in (0, 1))


def is_data(names: list[str], below: list[list[str]]) -> bool:
    """Whether a first row is like the rows below it, so that the file has no header."""
    if _is_sparse_data([names, *below]):
        return True
    names = names[: width(names)]
    if is_numbers(names):
        return True
    if header_score(names) > 1 or _counts_columns(names) or not names or not names[0]:
        return False
    columns = zip_longest(*(row[:200] for row in below), fillvalue="")
    likeness = [
        _likeness(name, [cell.strip() for cell in cells if cell.strip()])
        for name, cells in zip(names, columns, strict=False)
    ]
    if not likeness or (_counts_columns(names[1:]) and likeness[0] <= 0):
        return False
    return (
        min(likeness) > -2 and max(likeness) == 1 and sum(likeness) >= max(1.5, len(likeness) / 3)
    )


def _likeness(cell: str, column: list[str]) -> float:
    """1 if the cell occurs in the column, down to -2 if it cannot be one of its values."""
    if not cell or not column:
        return 0
    if cell in column or all(re.fullmatch(r"\[.*,.*\]", own) for own in (cell, *column)):
        return 1
    for test in (looks_numeric, has_digit, lambda text: text.count(" ") > 1):
        if all(map(test, column)) and not test(cell):
            return -2
    if (
        looks_numeric(cell)
        and all(map(looks_numeric, column))
        and len(cell) <= max(map(len, column))
    ):
        return 0.5
    if 3 * len(set(column)) <= len(column):
        return -1
    return 0.5 * (cell.count(" ") > 3 or (has_digit(cell) and _shape(cell) in map(_shape, column)))


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def stacked_header(rows: list[list[str]], at: int) -> tuple[list[str], int]:
    """The column names, and the position of the last row of a header that starts at `at`.

    Above the names there may be a row that groups them, and below them a row with only the name of
    the index, as pandas writes it. Qualtrics adds two rows of descriptions.
    """
    upper, lower, third = (*rows[at : at + 3], [], [])[:3]
    if third and third[0].startswith('{"ImportId"'):
        return upper, at + 2
    if any(lower) and all(re.fullmatch(r"\s*(:?-{3,}:?)?\s*", cell) for cell in lower):
        return upper, at + 1  # a rule, as in Markdown
    if at and _repeated(upper) and sum(map(bool, rows[at - 1])) > 1:
        return _joined(rows[at - 1], upper), at
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    grouping = _repeated(upper) or any(low and not up for up, low in pairs[1:])
    above_numbers = any(map(looks_numeric, third[1:])) and width(upper) < width(lower)
    if not (grouping and third and (lower[0] in ("", upper[0]) or not upper[0] or above_numbers)):
        return upper, at
    index_row = not upper[0] and width(third) == 1
    below = {cell for row in rows[at + 2 :] for cell in row[1:]} - {""}
    if not index_row and any(cell in below or looks_numeric(cell) for cell in lower[1:]):
        return upper, at
    names = _joined(upper, lower)
    return ([third[0], *names[1:]], at + 2) if index_row else (names, at + 1)


def _repeated(names: list[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if name and count > 1}


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """The lower names, each with its group's name before it where it would otherwise repeat."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    groups = accumulate([up for up, _ in pairs], _later_filled)
    twice = _repeated(lower)
    return [
        f"{group} {low}".strip() if low in twice else low or up
        for group, (up, low) in zip(groups, pairs, strict=True)
    ]


def _later_filled(earlier: str, later: str) -> str:
    return later or earlier
