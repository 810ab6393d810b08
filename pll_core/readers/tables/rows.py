"""Building a table from rows of cells, without its titles, comments and totals."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.readers.tables.cells import clean
from pll_core.readers.tables.footer import drop_footer
from pll_core.readers.tables.header import Row, header_position, is_data, stacked_header, width
from pll_core.readers.tables.limits import check_table
from pll_core.readers.tables.numbers import looks_numeric
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text_columns import may_contain
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.errors import InputError, counted

_TOTALS = {
    spell(words)
    for words in ("total", "totals", "grand total")
    for spell in (str.lower, str.upper, str.title, str.capitalize)
}
_MAX_NOTES = 20
_CELLS_PER_BATCH = 500_000


class Batch(NamedTuple):
    """Consecutive rows as Arrow columns. `places` are the rows' numbers in the file."""

    places: Indices
    columns: list[Any]


class TableBuilder:
    """Finds the header in `head`, a file's first non-empty rows, and then takes the rows below it.

    `first_rows` is the part of `head` below the header. `remedy` ends the message about a row that
    is too wide. `has_header` is None where the rows are to show whether there is one.
    """

    def __init__(
        self, name: str, head: list[Row], unit: str, remedy: str, has_header: bool | None = None
    ) -> None:
        if not head:
            raise InputError(f"{name} holds no rows. Export or save it again.")
        at = header_position(head)
        line, header = head[at]
        check_table(name, 1, len(header))
        notes = [f"{name}: skipped {counted(at, unit)} above the header."] if at else []
        rows = [[clean(cell) for cell in cells] for _, cells in head[: at + 3]]
        rows += [cells for _, cells in head[at + 3 :]]
        numbered = is_data(rows[at], rows[at + 1 :]) if has_header is None else not has_header
        if numbered:
            size = max(min(map(len, rows[at:])), *map(width, rows[at:]))
            names = [str(n + 1) for n in range(size)]
            header, last = [], at - 1
            notes.append(f"{name} has no header; its columns are called 1, 2 and so on.")
        else:
            names, last = stacked_header(rows, at)
            names = _told_apart(names, f"{name}, {unit} {line}")
            notes += [f"{name}: the header has {last - at + 1} {unit}s."] * (last > at)
        self.table = Table(name, {}, np.zeros(0, dtype=int), unit, notes=notes, numbered=numbered)
        self.names, self.header, self.remedy = names, header, remedy
        self.first_rows = head[last + 1 :]

    def from_rows(self, rows: Iterable[Row]) -> Table:
        return self._finished(self._from_batches(_batches(self._data_rows(rows), len(self.names))))

    def from_columns(self, parts: Sequence[Batch], others: Iterable[Row] = ()) -> Table:
        """The same from Arrow columns, and `others` that stand between their rows.

        Of the former, only rows that may not be data are checked one by one.
        """
        batches, doubtful = [], []
        for places, columns in parts:
            keep, check = self._certain_and_doubtful(columns)
            if check.any():
                cells = map(list, zip(*(c.filter(check).to_pylist() for c in columns), strict=True))
                doubtful.append(zip(places[check].tolist(), cells, strict=True))
            columns = columns[: len(self.names)]
            if not keep.all():
                places, columns = places[keep], [column.filter(keep) for column in columns]
            batches.append(Batch(places, columns))
        above = np.sort(np.concatenate([[np.inf] * 2, *(batch.places[:2] for batch in batches)]))
        rows = self._data_rows(heapq.merge(others, *doubtful), above[:2].tolist())
        table = self._from_batches(chain(batches, _batches(rows, len(self.names))))
        if (table.places[1:] < table.places[:-1]).any():
            order = np.argsort(table.places, kind="stable")
            table.places = table.places[order]
            table.columns = {name: cells.take(order) for name, cells in table.columns.items()}
        return self._finished(table)

    def _certain_and_doubtful(self, columns: list[Any]) -> tuple[Mask, Mask]:
        """The rows that are data for certain, and the other rows that are not empty."""
        keep = np.zeros(len(columns[0]), dtype=bool)
        for column in columns:
            if len(open_rows := np.flatnonzero(~keep)) > len(keep) / 8:
                keep |= _filled(column)
            elif len(open_rows):
                keep[open_rows] = _filled(column.take(open_rows))
        first = columns[0]
        check = np.zeros(len(first), dtype=bool)
        for total in ("otal", "OTAL"):
            if may_contain(first, total):
                check |= pc.match_substring(first, total).to_numpy()
        if self.header:
            check |= pc.equal(first, self.header[0]).to_numpy()
        if len(columns) < len(self.names):
            check |= pc.starts_with(first, "# ").to_numpy()
        for extra in columns[len(self.names) :]:
            check |= _filled(extra)
        return keep & ~check, keep & check

    def _finished(self, table: Table) -> Table:
        """Check and name the columns, which until now go by their numbers."""
        columns, table.columns = table.columns.values(), {}
        for number, (title, column) in enumerate(zip(self.names, columns, strict=True)):
            if not title and not _filled(column).any():
                continue
            if number >= width(self.names):
                cause = f"field {number + 1} has no name in the header."
                raise table.error(int(_filled(column).argmax()), f"{cause} {self.remedy}")
            table.columns[title or f"(column {number + 1})"] = column
        drop_footer(table)
        return table

    def _from_batches(self, batches: Iterable[Batch]) -> Table:
        """The table of these data rows. Columns that a batch lacks are empty there."""
        table, places, n_rows = self.table, [], 0
        chunks: list[list[Any]] = [[] for _ in self.names]
        for batch in batches:
            places.append(batch.places)
            check_table(table.name, n_rows := n_rows + len(batch.places), len(self.names))
            empty = [pa.repeat("", len(batch.places))] if len(batch.columns) < len(chunks) else []
            for own, column in zip_longest(chunks, batch.columns):
                own += empty if column is None else column.chunks
        if not n_rows:
            raise InputError(
                f"{table.name} has a header but no rows. Export it again with its data."
            )
        table.places = np.concatenate(places)
        table.columns = {str(n): pa.chunked_array(own, pa.string()) for n, own in enumerate(chunks)}
        return table

    def _data_rows(self, rows: Iterable[Row], above: Sequence[float] = ()) -> Iterator[Row]:
        """Skip and note the rows that are not data, and refuse one that is too wide.

        `above` holds the places of the first two rows of data that are not among `rows`.
        """
        table, size = self.table, len(self.names)
        kept = repeats = skipped = 0
        for line, cells in rows:
            if cells == self.header:
                repeats += 1
                continue
            if len(cells) > size and width(cells) > size:
                cause = f"{width(cells)} fields, but the header has {width(self.names)}."
                raise InputError(f"{table.origin} {line}: {cause} {self.remedy}")
            comment = len(cells) < size and cells[0][:2] == "# " and self.names[0][:1] != "#"
            if comment or (_is_total(cells) and kept + sum(at < line for at in above) > 1):
                if (skipped := skipped + 1) <= _MAX_NOTES:
                    what = "a comment" if comment else "a row of totals"
                    table.notes.append(f"{table.origin} {line}: skipped as {what}.")
            else:
                kept += 1
                yield line, cells
        if (more := skipped - _MAX_NOTES) > 0:
            table.notes.append(f"{table.name}: skipped {more:,} more comments or rows of totals.")
        if repeats:
            table.notes.append(f"{table.name}: skipped {counted(repeats, 'repeat')} of the header.")


def _told_apart(names: list[str], place: str) -> list[str]:
    """Number a name that a form repeats for each item. A mere pair is taken for a slip."""
    counts, seen = Counter(names), Counter[str]()
    if twice := [name for name, count in counts.items() if name and count == 2]:
        raise InputError(f'{place}: two columns are called "{twice[0]}". Rename one.')
    told = []
    for name in names:
        seen[name] += 1
        told.append(f"{name} [{seen[name]}]" if name and counts[name] > 1 else name)
    return told


def _batches(rows: Iterator[Row], n_columns: int) -> Iterator[Batch]:
    """Convert rows to columns a part at a time, since Python strings take far more memory."""
    places: list[int] = []
    records: list[tuple[str, ...]] = []
    widest = 0
    for line, cells in chain(rows, [(0, [])]):  # an empty row marks the end
        if len(cells) > widest:
            widest = len(cells)
        if places and (not cells or len(places) * widest > _CELLS_PER_BATCH):
            columns = islice(zip_longest(*records, fillvalue=""), n_columns)
            yield Batch(np.array(places), [pa.chunked_array([c], pa.string()) for c in columns])
            places, records, widest = [], [], len(cells)
        places.append(line)
        records.append(tuple(cells))  # the garbage collector would scan lists again and again


def _filled(column: Any) -> Mask:
    """Which cells hold more than spaces."""
    return (pc.binary_length(column).to_numpy() > 0) & ~pc.utf8_is_space(column).to_numpy()


def _is_total(cells: list[str]) -> bool:
    if cells[0].strip(" :") not in _TOTALS:
        return False
    return all(looks_numeric(cell.strip()) for cell in cells[1:] if cell.strip())
