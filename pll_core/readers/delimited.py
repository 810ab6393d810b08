"""CSV and TSV, with the separator detected."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from pll_core.errors import InputError
from pll_core.readers.grid import SAMPLE, Row, header_position, table_from_rows, width
from pll_core.readers.roles import header_score
from pll_core.readers.table import Table

_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
csv.field_size_limit(2**31 - 1)  # tools put whole JSON documents in one cell


def read_delimited(name: str, text: str) -> Table:
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):  # Excel's own hint
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda mark: _fit(text[:2_000_000], mark))
    remedy = f"Put quotes around values that contain a {_SEPARATORS.get(separator, separator)}."
    table = table_from_rows(name, _rows(name, text, separator), "line", remedy)
    table.separator = separator
    return table


def _fit(text: str, separator: str) -> tuple[int, float, int]:
    """A known header counts most, then rows that match it in width, then the width."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = [(n, cells) for n, cells in islice(enumerate(reader), 4 * SAMPLE) if width(cells)]
    if not rows:
        return 0, 0, 0
    at = header_position(rows[:SAMPLE])
    header, body = rows[at][1], rows[at + 1 : at + SAMPLE]
    matching = sum(width(header) <= len(c) and width(c) <= len(header) for _, c in body)
    share = matching / max(len(body), 1)
    return header_score(header), share + (width(header) > 1) - 0.3 * bool(at), width(header)


def _rows(name: str, text: str, separator: str) -> Iterator[Row]:
    """The non-empty records, each with the line on which it starts."""
    lines = text.split("\n")
    done = 0
    while done < len(lines):
        offset = done
        rest = (lines[number] + "\n" for number in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if cells and (cells[0].strip() or width(cells)):
                    yield done + 1, cells
                done = offset + reader.line_num
            return
        except csv.Error:
            yield done + 1, _misquoted(name, lines[done], done + 1, separator)
            done += 1


def _misquoted(name: str, line: str, number: int, separator: str) -> list[str]:
    """A line whose quotes are part of its text, as in: "Heat" is long."""
    if separator != "\t" and line.count('"') % 2:
        raise InputError(
            f"{name}, line {number}: a quote opens and is not closed. "
            'Close it, and write a quote inside a quoted value as "".'
        )
    mark = re.escape(separator)
    fields = re.findall(rf' *"((?:[^"]|"")*)" *{mark}|([^{mark}]*){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in fields]
