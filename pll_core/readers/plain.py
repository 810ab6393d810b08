"""Tables with a column of labels: the candidate table and long votes."""

from pll_core.readers.cells import FALSE, TRUE, is_true, label_sets
from pll_core.readers.columns import Columns
from pll_core.readers.reading import Choices, Reading, Reply, drop_reason
from pll_core.readers.roles import key
from pll_core.receipt import FileReceipt

_PLURALS = ("labels", "tags", "choices", "answers")


def row_ids(columns: Columns) -> list[str]:
    """The items' ids, or else their row numbers."""
    if columns.ids is not None:
        return columns.ids
    columns.notes.append(f"{columns.table.name} has no id column; items are numbered from 0.")
    return [str(row) for row in range(len(columns.table))]


def finish(
    columns: Columns,
    layout: str,
    ids: list[str],
    replies: list[Reply],
    *,
    bare_sets: bool,
    labels: list[str] | None = None,
) -> Reading:
    """Read the rest of a plain table as data about its items."""
    table = columns.table
    items = columns.item_data([reply.labels for reply in replies] if bare_sets else None)
    items.ids = ids
    receipt = FileReceipt(table.name, layout, len(table), columns.roles)
    return Reading(receipt, replies, items, bare_sets, labels or [], notes=columns.notes)


def read_candidates(columns: Columns, choices: Choices) -> Reading:
    """One row per item, with its candidates in one column or spread over several."""
    table, ids = columns.table, row_ids(columns)
    parts = [
        label_sets(table.text(name), expect_sets=True, separator=choices.label_separator)
        for name in columns.roles["candidates"]
    ]
    sets = [sum(row, ()) for row in zip(*parts, strict=True)]
    replies = [Reply(item, "", names) for item, names in zip(ids, sets, strict=True)]
    if len(set(ids)) < len(ids):
        columns.notes.append(f"{table.name}: rows with the same id were joined into one set.")
    return finish(columns, "candidate table", ids, replies, bare_sets=True)


def read_long_votes(columns: Columns, choices: Choices) -> Reading:
    """One row per answer. Without an annotator column each row is an anonymous vote."""
    table, ids = columns.table, row_ids(columns)
    label = columns.roles["label"][0]
    expect_sets = key(label) in _PLURALS or key(label).startswith(("candidate", "partial"))
    answers = label_sets(
        table.text(label), expect_sets=expect_sets, separator=choices.label_separator
    )
    people = table.text(columns.claim("annotator"))
    if not any(people) and len(set(ids)) == len(ids) and any(len(names) > 1 for names in answers):
        columns.roles["candidates"] = columns.roles.pop("label")
        replies = [Reply(item, "", names) for item, names in zip(ids, answers, strict=True)]
        return finish(columns, "candidate table", ids, replies, bare_sets=True)
    times, keys = table.text(columns.claim("time")), table.text(columns.claim("annotation"))
    dropped = [drop_reason(status) for status in table.text(columns.claim("status"))]
    counts = [1] * len(ids) if any(people) else _counts(columns, len(set(ids)) < len(ids))
    gold = _gold_marks(columns, answers)
    places = [table.place(row) if time else "" for row, time in enumerate(times)]
    rows = zip(ids, people, answers, places, times, keys, dropped, gold, counts, strict=True)
    return finish(columns, "long votes", ids, [Reply(*row) for row in rows], bare_sets=False)


def _counts(columns: Columns, items_repeat: bool) -> list[int]:
    """How many anonymous votes each row stands for."""
    column = columns.claim("count") if items_repeat or "count" in columns.forced else None
    if column is None:
        return [1] * len(columns.table)
    return whole_counts(columns, column)


def whole_counts(columns: Columns, column: str) -> list[int]:
    """A column of vote counts or ticks; an empty cell is none."""
    cells = columns.table.text(column)
    marks = {cell.casefold() for cell in cells}
    if marks <= TRUE | FALSE or marks <= {"1", "-1"}:
        return [int(is_true(cell)) for cell in cells]
    values = columns.numbers.column(column, required=True)
    assert values is not None
    for row, value in enumerate(values):
        if value < 0 or value % 1 > 0 or value > 1e9:
            cause = f'"{cells[row]}" in column "{column}" is not a count. Use 0, 1, 2 and so on.'
            raise columns.table.error(row, cause)
    return [0 if value != value else int(value) for value in values]


def _gold_marks(columns: Columns, answers: list[tuple[str, ...]]) -> list[bool]:
    """A gold column may hold yes and no instead of labels; it then marks the row's own answer."""
    column = columns.claim("gold")
    cells = columns.table.text(column)
    marks = {cell.casefold() for cell in cells} - {""}
    labels = {name.casefold() for names in set(answers) for name in names}
    if not marks or not marks <= TRUE | FALSE or marks & labels:
        return [False] * len(cells)
    columns.roles["gold mark"] = columns.roles.pop("gold")
    return [is_true(cell) for cell in cells]
