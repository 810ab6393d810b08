"""Opening any supported file as a table. The content decides the format, not the name."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pll_core.errors import InputError, quoted
from pll_core.readers.cells import clean
from pll_core.readers.delimited import read_delimited
from pll_core.readers.grid import SAMPLE, Row, table_from_rows, width
from pll_core.readers.json_table import read_json
from pll_core.readers.roles import header_score
from pll_core.readers.source import MAX_BYTES, Source
from pll_core.readers.table import Table, cell_text, text_column


def read_table(source: Source) -> Table:
    start = source.content[:8]
    if start.startswith(b"PAR1"):
        table = _read_parquet(source)
    elif start.startswith(b"PK"):
        table = _read_workbook(source)
    elif start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{source.name} is an old or locked Excel file. Save it as xlsx or CSV.")
    else:
        text, guessed = source.text()
        if text.startswith("```"):  # pasted from a chat or a README; blanking keeps line numbers
            text = re.sub(r"(?m)^```.*$", "", text)
        opening = "".join(text[:200].split())
        is_json = source.suffix in (".json", ".jsonl", ".ndjson") or opening[:2] in (
            '{"',
            "[{",
            "[]",
        )
        table = (read_json if is_json else read_delimited)(source.name, text)
        if guessed:
            table.notes.append(
                f"{source.name} is not UTF-8 and was read as {guessed}. "
                "If letters look wrong, save it as UTF-8."
            )
    table.folder = source.folder
    return table


def _read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    try:
        stored = parquet.read_table(pa.BufferReader(source.content))
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(f"{source.name}: the Parquet file is damaged. Export it again.") from None
    if not stored.num_rows:
        raise InputError(f"{source.name} has no rows. Export it again with its data.")
    columns = {}
    for name, cells in zip(stored.column_names, stored.columns, strict=True):
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            columns[clean(name)] = cells
        elif pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
            columns[clean(name)] = pc.cast(cells, pa.large_string())
        else:
            columns[clean(name)] = text_column(map(cell_text, cells.to_pylist()))
    return Table(source.name, columns, range(1, stored.num_rows + 1), "row")


def _read_workbook(source: Source) -> Table:
    """The sheet with the most recognisable header, or else the first that has data."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{source.name} unpacks to more than 2 GB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(
                io.BytesIO(source.content), read_only=True, data_only=True
            )
            heads = {s.title: list(islice(_sheet_rows(s), SAMPLE)) for s in book.worksheets}
            scores = {t: max(header_score(c) for _, c in head) for t, head in heads.items() if head}
            title = max(scores, key=scores.__getitem__, default=book.worksheets[0].title)
            remedy = "Give that column a name, or clear the cell."
            table = table_from_rows(source.name, _sheet_rows(book[title]), "row", remedy)
    except InputError:
        raise
    except Exception:  # openpyxl lets the errors of its zip and XML parsers through
        raise InputError(
            f"{source.name} is not a readable xlsx workbook. Save it again as xlsx or CSV; "
            "if it is a zip of pictures, pass it with --items."
        ) from None
    if others := [other for other in scores if other != title]:
        table.notes.append(f'{source.name}: read the sheet "{title}", and not {quoted(others)}.')
    return table


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would hide rows
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = [cell_text(value) for value in values]
        if width(cells):
            yield number, cells[: width(cells)]
