"""Opening any supported file as a table. The content decides the format, not the name."""

import re
from dataclasses import replace

from pll_core.readers.tables.blocks import as_rows
from pll_core.readers.tables.csv import read_delimited
from pll_core.readers.tables.frames import InMemory, read_frame
from pll_core.readers.tables.json import read_json
from pll_core.readers.tables.parquet import read_parquet
from pll_core.readers.tables.source import Source
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text import as_utf8
from pll_core.readers.tables.xlsx import Workbook
from pll_core.readers.tables.xml import is_xml, read_xml
from pll_core.runtime.errors import InputError, quoted


def is_workbook(source: Source) -> bool:
    return not isinstance(source, InMemory) and source.head.startswith(b"PK")


def read_table(source: Source, header: bool | None = None) -> Table:
    """`header` says whether there is one, and is None to detect that."""
    if isinstance(source, InMemory):
        table = read_frame(source)
    elif source.head.startswith(b"PAR1"):
        table = read_parquet(source)
    elif is_workbook(source):
        with source.stream() as stream:
            book = Workbook(source.name, stream)
            table = book.table(book.best_named(), header)
        if others := [title for title in book.titles if title != table.sheet]:
            table.notes.append(
                f'{source.name}: read the sheet "{table.sheet}", and not {quoted(others)}.'
            )
    elif source.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{source.name} is an old or locked Excel file. Save it as xlsx or CSV.")
    else:
        table = _read_text(source, header)
    table.folder = source.folder
    return table


def read_item_table(source: Source) -> Table:
    """Read a table about the items. Without a header, its columns are called x1, x2 and so on."""
    table = read_table(source)
    if not table.numbered:
        return table
    columns = {f"x{name}": cells for name, cells in table.columns.items()}
    notes = [note.replace("called 1, 2", "called x1, x2") for note in table.notes]
    return replace(table, columns=columns, notes=notes, numbered=False)


def _read_text(source: Source, header: bool | None) -> Table:
    content, encoding = as_utf8(source)
    if content.startswith(b"```"):  # pasted from a chat or a README; blanking keeps line numbers
        content = re.sub(rb"(?m)^```.*$", b"", content)
    opening = b"".join(content[:200].split())[:2]
    if source.suffix in (".json", ".jsonl", ".ndjson") or opening in (b'{"', b"[{", b"[]"):
        table = read_json(source.name, content.decode())
    elif is_xml(content):
        table = read_xml(source.name, content.decode())
    elif source.suffix in (".yaml", ".yml", ".arff"):
        raise InputError(f"{source.name}: {source.suffix} files are not read. Save it as CSV.")
    elif not header and (rows := as_rows(source.name, content)):
        table = read_delimited(source.name, rows, has_header=False)
        table.notes.append(f"{source.name}: the first line of each block gave column 1, the item.")
    else:
        table = read_delimited(source.name, content, header)
    if encoding:
        table.notes.append(
            f"{source.name} is not UTF-8 and was read as {encoding}. "
            "If letters look wrong, save it as UTF-8."
        )
    return table
