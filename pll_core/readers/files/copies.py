"""Copies of one table that several people filled in, each saved as a file or a sheet."""

from collections.abc import Sequence

from pll_core.readers.records.name_hints import label_hint
from pll_core.readers.tables.table import Table

_MIN_ROWS, _MAX_ROWS, _MAX_COLUMNS = 20, 50_000, 30


def mark_handed_out(tables: Sequence[Table]) -> None:
    """Record the columns that all copies share, if an id is among them and answers are not."""
    if len(tables) < 2 or len({(len(table), *table.columns) for table in tables}) > 1:
        return
    first, *others = tables
    if not (_MIN_ROWS <= len(first) <= _MAX_ROWS and 2 < len(first.columns) <= _MAX_COLUMNS):
        return

    def is_shared(column: str) -> bool:
        tally = first.text(column).tally()  # people may have sorted their copies
        return all(other.text(column).tally() == tally for other in others)

    if not any(not first.text(n).repeats and is_shared(n) for n in list(first.columns)[:3]):
        return
    shared = frozenset(filter(is_shared, first.columns))
    filled_in = (name for name in first.columns if name not in shared and label_hint(name) >= 0)
    if any(1 < len(first.text(name).values) < len(first) / 2 for name in filled_in):
        for table in tables:
            table.handed_out = shared
