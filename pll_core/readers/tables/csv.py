"""CSV and TSV, with the separator detected.

Python's `csv` defines how a record is read, and finds the header. Arrow is faster and gives the
same cells for plainly quoted rows of one width, so `csv` reads only the rows that are not.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pll_core.readers.tables.header import SAMPLE, Row, header_position, width
from pll_core.readers.tables.role_names import header_score
from pll_core.readers.tables.rows import Batch, TableBuilder
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text_columns import may_contain
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.errors import InputError

_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
_MIN_LINES = 50  # of one width, for a call to Arrow to be worth its cost
_MAX_LINE_BYTES = 2**19  # a line must fit in one of Arrow's blocks
_QUOTED = r'"(?:(?:[^" ]|"")(?:[^"]|"")*)?"'
csv.field_size_limit(2**31 - 1)  # tools put whole JSON documents in one cell


def read_delimited(name: str, content: bytes, has_header: bool | None = None) -> Table:
    """Read a table from UTF-8 text with LF line ends."""
    if hint := re.match(rb'"?sep=([^\n"\x80-\xff])"?[,;\t]*(?=\n)', content, re.IGNORECASE):
        separator, content = hint[1].decode(), content[hint.end() :]  # Excel's own hint
    else:
        separator = _separator(content[:2_000_000])
    remedy = f"Put quotes around values that contain a {_SEPARATORS.get(separator, 'separator')}."
    rows = _Records(name, content, separator).rows()
    head = list(islice(rows, SAMPLE))
    if separator in " \t" and has_header is not False and _has_row_names(head):
        head[0][1].insert(0, "")
    builder = TableBuilder(name, head, "line", remedy, has_header)
    first = builder.first_rows if separator in _SEPARATORS else []
    if first and (body := _regular_body(content, separator, first)):
        table = builder.from_columns([body])
    elif first and (mixed := _mixed_body(name, content, separator, first)):
        table = builder.from_columns(*mixed)
    else:
        table = builder.from_rows(chain(builder.first_rows, rows))
    table.separator = separator
    return table


def _separator(sample: bytes) -> str:
    """The best of the usual separators, or else a space if that gives every row the same width."""
    marks = [mark for mark in _SEPARATORS if mark == "," or mark.encode() in sample]
    scores = {mark: _separator_score(sample, mark) for mark in marks}
    best = max(scores, key=scores.__getitem__)
    is_tied = "\t" in scores and scores["\t"][:2] == scores[best][:2] and scores["\t"][2] > 1
    if is_tied and f"{best}\t".encode() not in sample:
        return "\t"  # lists in cells have the other marks in every row too, but never a tab
    if scores[best][2] > 1:
        return best
    lines = (line.decode(errors="ignore").strip() for line in islice(io.BytesIO(sample), SAMPLE))
    widths = [len(row) for row in csv.reader(lines, delimiter=" ", skipinitialspace=True) if row]
    even = len(widths) > 2 and len(set(widths[1:])) == 1 and 0 <= widths[1] - widths[0] <= 1
    return " " if even and widths[0] > 1 else best


def _has_row_names(head: list[Row]) -> bool:
    """Whether the header has no field for a first column of row names, as R writes it."""
    rows = [cells for _, cells in head[1:]]
    wider = len(rows) > 1 and all(width(cells) == len(head[0][1]) + 1 > 2 for cells in rows)
    return wider and len({cells[0] for cells in rows}) == len(rows)


def _separator_score(sample: bytes, separator: str) -> tuple[int, float, int]:
    """Rank a separator by known names in the header, then rows that fit it, then its width."""
    lines = (line.decode(errors="ignore") for line in io.BytesIO(sample))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    filled = (row for row in islice(enumerate(reader), 4 * SAMPLE) if width(row[1]))
    rows = list(islice(filled, SAMPLE))
    if not rows:
        return 0, 0, 0
    at = header_position(rows)
    header, body = rows[at][1], [*rows[at + 1 :], *islice(filled, at)]
    named = width(header)
    matching = sum(named <= len(cells) and width(cells) <= len(header) for _, cells in body)
    share = matching / max(len(body), 1)
    return header_score(header), share + (named > 1) - 0.3 * bool(at), named


class _Records:
    """Reads records with `csv`. `line` is the number of the first line not yet read."""

    def __init__(self, name: str, content: bytes, separator: str) -> None:
        self.name, self.stream, self.separator = name, io.BytesIO(content), separator
        self.size, self.line, self._unclosed_until = len(content), 1, 0

    def rows(self, until: Mask | None = None) -> Iterator[Row]:
        """The non-empty records, each with its first line; up to a line that `until` marks."""
        stream = self.stream
        while (start := stream.tell()) < self.size and (until is None or not until[self.line]):
            # Within the reach of an unclosed quote, lines are tried singly, to keep time linear.
            lines = map(
                bytes.decode, islice(stream, 1 if self.line < self._unclosed_until else None)
            )
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
            first = self.line
            try:
                for cells in reader:
                    line, self.line, start = self.line, first + reader.line_num, stream.tell()
                    if cells and (cells[0].strip() or width(cells)):
                        yield line, cells
                    if until is not None and until[self.line]:
                        return
            except csv.Error:
                self._unclosed_until = max(self._unclosed_until, first + reader.line_num - 1)
                stream.seek(start)
                text = stream.readline().decode().removesuffix("\n")
                self.line += 1
                yield self.line - 1, _misquoted(self.name, text, self.line - 1, self.separator)


def _regular_body(content: bytes, separator: str, first: list[Row]) -> Batch | None:
    """The rows from `first[0]` on, if all are well quoted and equally wide."""
    line = first[0][0]
    start = sum(map(len, islice(io.BytesIO(content), line - 1)))
    body = memoryview(content)[start:]
    quoted = content.find(b'"', start) >= 0
    if quoted and not _well_quoted(pa.scalar(body, pa.large_binary()), separator).as_py():
        return None
    fields, spaced = mode(len(cells) for _, cells in first), content.find(b" ", start) >= 0
    try:
        columns = _parsed(body, separator, fields, quoted=quoted, spaced=spaced)
    except pa.ArrowInvalid:
        return None
    lines = np.arange(line, line + len(columns[0]))
    if quoted and (broken := [column for column in columns if may_contain(column, "\n")]):
        lines[1:] += np.cumsum(sum(pc.count_substring(c, "\n").to_numpy() for c in broken))[:-1]
    return Batch(lines, columns)


def _mixed_body(
    name: str, content: bytes, separator: str, first: list[Row]
) -> tuple[list[Batch], list[Row]] | None:
    """The rows from `first[0]` on: a batch for each common width, and then the other rows.

    None if so many are irregular that they had better be read one at a time.
    """
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0, 0], ends[ends < len(content)], [len(content)]])  # from line 1
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content)]
    lines = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)
    widths = _plain_widths(lines, separator, quoted=b'"' in content)
    widths[: first[0][0]] = 0
    widths[np.diff(offsets) > _MAX_LINE_BYTES] = 0
    widths[np.bincount(widths)[widths] < _MIN_LINES] = 0
    if np.count_nonzero(widths) < (len(widths) - first[0][0]) / 2:
        return None
    records, others, plain = (
        _Records(name, content, separator),
        list[Row](),
        np.append(widths > 0, True),
    )
    for line in np.flatnonzero(widths == 0)[first[0][0] :].tolist():
        if line >= records.line:
            records.stream.seek(int(offsets[line]))
            records.line = line
            others += records.rows(until=plain)
            widths[line : records.line] = 0  # a quoted cell may hold lines that look plain
    batches, spaced = [], b" " in content
    for fields in np.flatnonzero(np.bincount(widths)[1:]) + 1:
        chosen = lines.filter(widths == fields)
        text = chosen.buffers()[2][: chosen.total_values_length]
        columns = _parsed(text, separator, int(fields), quoted=False, spaced=spaced)
        batches.append(Batch(np.flatnonzero(widths == fields), columns))
    return batches, others


def _plain_widths(lines: Any, separator: str, *, quoted: bool) -> Indices:
    """Each line's number of fields, or 0 unless it is a whole and well-quoted record."""
    widths = pc.count_substring(lines, separator).to_numpy(writable=True, zero_copy_only=False) + 1
    if quoted:
        at = np.flatnonzero(pc.match_substring(lines, '"').to_numpy(zero_copy_only=False))
        own, mark = lines.take(at), rf"\x{ord(separator):02x}"
        bare = pc.replace_substring_regex(own, rf"(^|{mark}){_QUOTED}", r"\1")
        whole = _well_quoted(own, separator).to_numpy(zero_copy_only=False)
        widths[at] = whole * (pc.count_substring(bare, separator).to_numpy() + 1)
    return widths


def _parsed(text: Any, separator: str, fields: int, *, quoted: bool, spaced: bool) -> list[Any]:
    """Arrow's columns for this text. An empty line gives a row of empty cells."""
    names, block = [str(number) for number in range(fields)], 2**20 * min(1 + fields // 16, 1024)
    columns = pa.csv.read_csv(
        pa.BufferReader(text),
        pa.csv.ReadOptions(use_threads=len(text) > block, block_size=block, column_names=names),
        pa.csv.ParseOptions(
            delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
        ),
        pa.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    ).columns
    for number in range(fields if spaced else 0):
        columns[number] = pc.ascii_ltrim(columns[number], " ")  # as `skipinitialspace` does
    return columns


def _well_quoted(text: Any, separator: str) -> Any:
    """Whether each quoted field ends at its closing quote, and has no space around its start."""
    ends = rf"\x{ord(separator):02x}\n"
    field = rf'(?:{_QUOTED}| *(?:[^" {ends}][^{ends}]*)?)'
    return pc.match_substring_regex(text, rf"^(?:{field}[{ends}])*{field}$")


def _misquoted(name: str, line: str, number: int, separator: str) -> list[str]:
    """Split a line whose quotes are part of its text, as in: "Heat" is long."""
    if separator != "\t" and line.count('"') % 2:
        raise InputError(
            f"{name}, line {number}: a quote opens and is not closed. "
            'Close it, and write a quote inside a quoted value as "".'
        )
    mark = re.escape(separator)
    fields = re.findall(rf' *"((?:[^"]|"")*)" *{mark}|([^{mark}]*){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in fields]
