"""Reading each of a job's files of annotations, with what they show about each other."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import compress

from pll_core.data.dataset import Dataset
from pll_core.readers.arrays.numpy_files import is_array
from pll_core.readers.detect_format import check_options, read_matrix, read_rows
from pll_core.readers.files.copies import mark_handed_out
from pll_core.readers.files.earlier_readings import as_before, like_table
from pll_core.readers.files.one_each import name_annotators, refuse_clashing_ids, repeat_each_other
from pll_core.readers.files.parts import has_parts, read_parts
from pll_core.readers.merge.returned_tasks import returned_question
from pll_core.readers.records.choice_errors import QuestionError
from pll_core.readers.records.file_content import (
    Alternative,
    FileContent,
    NoLabelsError,
    ReadOptions,
    UndecidedError,
)
from pll_core.readers.tables.open_table import read_table
from pll_core.readers.tables.role_names import FILE_NAME
from pll_core.readers.tables.source import Source
from pll_core.readers.tables.table import Table
from pll_core.readers.tools.label_studio_tasks import ID_FIELDS
from pll_core.runtime.errors import InputError, quoted

_MAX_HEADER = 2000


def read_files(
    sources: Sequence[Source], options: ReadOptions, existing: Dataset | None = None
) -> list[FileContent]:
    """A file that is like one of `existing` is read as that was, unless `options` differ."""
    check_options(options)
    contents: list[FileContent] = []
    parted: list[tuple[str, list[FileContent]]] = []
    are_plain = [not (is_array(source) or has_parts(source)) for source in sources]
    plain = [_table(source, options, existing) for source in compress(sources, are_plain)]
    mark_handed_out(plain)
    for source, is_plain in zip(sources, are_plain, strict=True):
        if is_plain:
            contents.append(_read(plain.pop(0), options, existing))
        elif is_array(source):
            contents.append(read_matrix(source, options))
        else:
            tables, titles = read_parts(source, options)
            mark_handed_out(tables)
            own = _read_parts(tables, titles, options, existing)
            contents += own
            parted += [(source.name, own)] * (len(own) > 1 and not options.sheet)
    if options.sheet and not any(content.receipt.sheets for content in contents):
        raise InputError("A sheet was named, but no file of annotations is a workbook or a zip.")
    refuse_clashing_ids(contents)
    name_annotators(contents, options)
    for name, own in parted:
        _ask_about_versions(name, own)
    return contents


def _table(source: Source, options: ReadOptions, existing: Dataset | None) -> Table:
    """The table. A first row is an answer if it was so before, and it holds a known label."""
    table = read_table(source, options.header)
    if existing and options.header is None and not set(existing.labels).isdisjoint(table.columns):
        headerless = [f for f in existing.receipt.files if f.reading.get("header") is False]
        if headerless and like_table(bare := read_table(source, header=False), headerless):
            return bare
    return table


def _read_parts(
    tables: list[Table], titles: list[str], options: ReadOptions, existing: Dataset | None
) -> list[FileContent]:
    contents, unused = [], list[str]()
    for table in tables:
        try:
            contents.append(content := _read(table, options, existing))
        except NoLabelsError:  # such as the empty form that each annotator copied
            if len(unused) + 1 == len(tables) or options.sheet:
                raise
            unused.append(table.name)
            continue
        content.receipt.sheets, content.receipt.reading["sheet"] = titles[:200], [table.sheet]
    contents[0].notes += [f"No labels were found in {quoted(unused)}."] * bool(unused)
    return contents


def _read(table: Table, options: ReadOptions, existing: Dataset | None) -> FileContent:
    like = like_table(table, existing.receipt.files if existing else [])
    used = as_before(like, table, options, existing.labels) if like and existing else options
    content = _read_rows(table, used, existing)
    if like and used != options and _differs_from_detected(content, table, options):
        content.notes.append(f"{table.name} was read as {like.name} was.")
    reading = content.receipt.reading
    given = {name: v for name, v in asdict(used).items() if v not in (None, (), {}, False)}
    roles = {r: list(names) for r, names in used.columns.items() if list(names) != [FILE_NAME]}
    roles |= reading.get("columns", {})
    reading |= {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}
    reading["columns"] = roles
    reading |= {"header": False} if table.numbered else {}
    reading |= {"one_annotator": True} if like and like.reading.get("one_annotator") else {}
    content.receipt.header = list(table.columns)[:_MAX_HEADER]
    return content


def _read_rows(table: Table, options: ReadOptions, existing: Dataset | None) -> FileContent:
    """In a flat export of our own tasks, the data fields that went out are no questions."""
    try:
        return read_rows(table, options)
    except QuestionError as error:
        is_ours = ID_FIELDS[1] in table.columns and options.question is None
        if not (is_ours and (question := returned_question(error.options, existing))):
            raise
        others = [name for name in error.options if name != question]
    content = read_rows(table, replace(options, question=question))
    if existing is None:
        content.notes.append(
            f"{table.name}: {quoted(others)} was taken for task data; --question can pick it."
        )
    return content


def _differs_from_detected(content: FileContent, table: Table, options: ReadOptions) -> bool:
    try:
        detected = read_rows(replace(table, notes=[]), options)
    except InputError:
        return True
    return detected.answers.digest() != content.answers.digest()


def _ask_about_versions(file: str, parts: list[FileContent]) -> None:
    if repeat_each_other(parts):
        titles = [content.receipt.reading["sheet"][0] for content in parts]
        raise UndecidedError(
            f"{file}: {quoted(titles, 4)} hold answers on the same items by the same people.",
            [
                *(Alternative(f'Read only "{title}"', {"sheet": [title]}) for title in titles[:4]),
                Alternative("Read them all as one job", {"sheet": titles}),
            ],
        )
