"""Reading a user's list of names. An entry is a name, with any aliases after it, parted by "|"."""

import re
from collections.abc import Iterable

from pll_core.readers.captions.words import key_of
from pll_core.readers.tables.cells import clean
from pll_core.readers.tables.open_table import is_workbook, read_table
from pll_core.readers.tables.source import Source
from pll_core.readers.tables.table import Table
from pll_core.readers.tables.text import as_utf8
from pll_core.runtime.errors import InputError, quoted

_NAME = ("name", "names", "full name", "person", "people", "label")
_GIVEN = ("first name", "given name", "forename", "first")
_SURNAME = ("last name", "surname", "family name", "last")
_MAX_PARTS = 2  # of several words each, as in "García Márquez, Gabriel José"
_ALIASES = re.compile(r"alias|aka\b|also|nick|other.?name|maiden|variant", re.IGNORECASE)


def people_of(entries: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Each entry's name and aliases. Entries with one name, in any letter case, are one person."""
    people: dict[str, tuple[str, list[str]]] = {}
    for entry in entries:
        if parts := [" ".join(clean(part).split()) for part in entry.split("|") if clean(part)]:
            people.setdefault(parts[0].casefold(), (parts[0], []))[1].extend(parts[1:])
    return list(people.values())


def read_name_list(source: Source) -> list[str]:
    """The entries of a text file with a person on each line, or of a table with a header."""
    if is_workbook(source) or source.suffix in (".parquet", ".json", ".jsonl"):
        entries = _from_table(source)
    else:
        lines = as_utf8(source)[0].decode().rstrip().split("\n")
        top = next((number for number, line in enumerate(lines) if line.strip()), 0)
        heading = [
            cell.strip(' "').replace("_", " ") for cell in re.split("[,;\t]", lines[top].casefold())
        ]
        has_header = not {*_NAME, *_SURNAME}.isdisjoint(heading)
        has_cells = any(re.search('[,;\t"]', line) for line in lines)
        if (source.suffix in (".csv", ".tsv") and has_cells) or (has_header and len(heading) > 1):
            entries = _from_table(source)
        else:
            entries = _from_lines(source, lines, top + has_header)
    entries = ["|".join([name, *aliases]) for name, aliases in people_of(entries)]
    if not entries:
        raise InputError(f"{source.name} holds no names. Write one person on each line.")
    return entries


def _from_lines(source: Source, lines: list[str], start: int) -> list[str]:
    """A list in one line would be read as one person, and everyone would get that label."""
    entries = [re.sub("[;\t]", "|", line) for line in lines[start:]]
    for number, (line, entry) in enumerate(zip(lines[start:], entries, strict=True), start + 1):
        parts = entry.split("|")[0].split(",") if len(entries) > 1 else re.split("[,;]", line)
        if sum(len(key_of(part)) > 1 for part in parts) > _MAX_PARTS:
            raise InputError(
                f'{source.name}, line {number}: "{line.strip()[:60]}" seems to name several '
                'people. Write one person on each line, with any aliases after "|".'
            )
    return entries


def _from_table(source: Source) -> list[str]:
    table = read_table(source, header=True)
    name, given, surname = table.find(*_NAME), table.find(*_GIVEN), table.find(*_SURNAME)
    if surname and (given or name) and not (given and name):
        names = map(" ".join, zip(table.text(given or name), table.text(surname), strict=True))
        return _with_aliases(table, names)
    if name:
        return _with_aliases(table, table.text(name))
    if len(table.columns) > 1:
        raise InputError(
            f"{source.name}: it is not clear which of {quoted(table.columns)} holds the names. "
            'Give that column the header "name", and one of other spellings the header "aliases".'
        )
    table = read_table(source, header=False)
    return list(table.text(next(iter(table.columns))))


def _with_aliases(table: Table, names: Iterable[str]) -> list[str]:
    columns = [table.text(column) for column in table.columns if _ALIASES.match(column)]
    return [
        "|".join([name, *(re.sub("[;,]", "|", cell) for cell in cells)])
        for name, *cells in zip(names, *columns, strict=True)
        if name.strip()
    ]
