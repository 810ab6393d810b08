"""Tables with a column per label (indicators, counts) or per annotator (wide votes)."""

import re

from pll_core.readers.cells import label_sets
from pll_core.readers.columns import Columns
from pll_core.readers.plain import finish, row_ids, whole_counts
from pll_core.readers.reading import Choices, Reading, Reply

LABEL_PREFIX = re.compile(
    r"(label|class|candidate|cand|is|has|votes|count)[_:. ]+(?=.)", re.IGNORECASE
)


def read_indicators(columns: Columns, choices: Choices) -> Reading:
    """0/1 columns are candidate sets; larger numbers are anonymous votes."""
    ids, names = row_ids(columns), columns.roles["labels"]
    prefixes = {found and found[0] for found in map(LABEL_PREFIX.match, names)}
    prefix = (prefixes.pop() or "") if len(prefixes) == 1 else ""
    labels = [name.removeprefix(prefix) for name in names]
    rows = list(zip(*(whole_counts(columns, name) for name in names), strict=True))
    chosen = [[(label, n) for label, n in zip(labels, row, strict=True) if n] for row in rows]
    if max(map(max, rows)) <= 1:
        sets = [tuple(label for label, _ in row) for row in chosen]
        replies = [Reply(item, "", names) for item, names in zip(ids, sets, strict=True)]
        return finish(columns, "indicator table", ids, replies, bare_sets=True, labels=labels)
    replies = []
    for item, row in zip(ids, chosen, strict=True):
        replies += [Reply(item, "", (label,), times=n) for label, n in row] or [Reply(item, "", ())]
    return finish(columns, "vote counts", ids, replies, bare_sets=False, labels=labels)


def read_wide_votes(columns: Columns, choices: Choices) -> Reading:
    """An empty cell only means that this person did not see the item."""
    ids, people = row_ids(columns), columns.roles["annotators"]
    cells = [cell for person in people for cell in columns.table.text(person)]
    if all(re.fullmatch(r"(-?\d+(\.0)?|NaN|nan)?", cell) for cell in set(cells)):
        # pandas stores whole numbers as floats in any column that has gaps.
        cells = ["" if cell.lower() == "nan" else cell.removesuffix(".0") for cell in cells]
    answers = label_sets(cells, expect_sets=False, separator=choices.label_separator)
    replies = [
        Reply(item, person, names)
        for row, item in enumerate(ids)
        for person, names in zip(people, answers[row :: len(ids)], strict=True)
        if names
    ]
    return finish(columns, "wide votes", ids, replies, bare_sets=False)
