"""Taking the reading of a plain table that clearly wins, or else asking."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pll_core.readers.layouts.list_cells import POSITION, source_of
from pll_core.readers.layouts.lists import read_lists
from pll_core.readers.layouts.long_and_candidates import read_candidates, read_long_votes
from pll_core.readers.layouts.tick_grid import read_tick_grid
from pll_core.readers.layouts.wide import (
    read_indicators,
    read_person_rows,
    read_wide_votes,
    with_rows_repeated,
)
from pll_core.readers.records import name_hints
from pll_core.readers.records.column_roles import Columns
from pll_core.readers.records.file_content import (
    Alternative,
    FileContent,
    NoLabelsError,
    ReadOptions,
    UndecidedError,
    pick_question,
)
from pll_core.readers.structure.by_counts import refuse_typo
from pll_core.readers.structure.checks import (
    check_crossed_labels,
    check_header,
    check_items_in_cells,
    check_repeated_ids,
    check_turned_counts,
    note_alternatives,
)
from pll_core.readers.structure.grouping import asked_label
from pll_core.readers.structure.rank import ranked, sample_of, weighed
from pll_core.readers.structure.reading import MARGIN, Reading, questions_beside
from pll_core.readers.structure.sample import Sample
from pll_core.readers.tables.table import Table
from pll_core.runtime.errors import InputError, quoted

LAYOUTS = {
    "candidates": read_candidates,
    "long": read_long_votes,
    "wide": read_wide_votes,
    "indicator": read_indicators,
    "lists": read_lists,
}
_MAX_RIVALS = 3


def read_plain(table: Table, options: ReadOptions) -> FileContent:
    """Read a table that is no tool's export. Raises `UndecidedError` if no reading clearly wins."""
    if options.transpose and options.layout == "indicator":
        table, options = table.transposed(), replace(options, transpose=False)
    sample, readings = weighed(table, options)
    if not readings:
        raise _no_labels(sample)
    check_turned_counts(sample, readings[0])
    check_crossed_labels(sample, readings[0])
    check_items_in_cells(sample, readings[0])
    if not _is_clear(readings, options):
        raise _undecided(sample, readings)
    best = readings[0]
    check_header(sample, best)
    if "labels" in best.roles and "labels" not in sample.given and "count" not in best.roles:
        refuse_typo(sample, best.roles["labels"])
    table = sample.table
    if "annotators" in best.roles and "count" in best.roles:
        table = with_rows_repeated(table, *best.roles["count"])
    columns = Columns(table, options)
    row_is_answer = best.layout == "long" or ("annotator" in best.roles and best.layout != "lists")
    unused = () if row_is_answer else ("annotator", "time", "annotation", "status", "count")
    for role in ("candidates", "label", *unused):
        columns.roles.pop(role, None)
    columns.roles |= best.roles
    columns.notes += best.notes
    reader = read_person_rows if "items" in best.roles else LAYOUTS[best.layout]
    if best.layout == "wide" and "labels" in best.roles:
        reader = read_tick_grid
    content = reader(columns, replace(options, transpose=best.transpose))
    check_repeated_ids(content, best, options)
    content.receipt.reading |= best.keywords
    note_alternatives(content, readings, sample)
    return content


def best_score(table: Table, options: ReadOptions) -> float | None:
    """The points of the table's best reading; None if it has none."""
    try:
        return next((reading.score for reading in ranked(sample_of(table, options))), None)
    except InputError:
        return None


def _is_clear(readings: list[Reading], options: ReadOptions) -> bool:
    best = readings[0]
    is_directed = (
        options.layout or options.transpose or {"labels", "annotators"} & set(options.columns)
    )
    if sum(name_hints.is_usual(name, "label") for name in questions_beside(best, readings)) > 1:
        return False
    if len(readings) == 1:
        return not best.doubtful or bool(is_directed)
    leads = all(best.score - r.score >= MARGIN - 0.25 * r.doubtful for r in readings[1:])
    return leads and (not best.doubtful or bool(is_directed))


def _undecided(sample: Sample, readings: list[Reading]) -> UndecidedError:
    close = [r for r in readings if r.score > readings[0].score - 2 * MARGIN]
    usual = [n for n in questions_beside(readings[0], readings) if name_hints.is_usual(n, "label")]
    questions = sorted({*questions_beside(readings[0], close), *usual}, key=_position(sample))
    rivals = close if len(close) > 1 else [r for r in readings[:2] if r.score > 0] or close
    rivals = rivals[:_MAX_RIVALS]
    shown = {reading.layout for reading in rivals}
    floor = max(readings[0].score - 2.5 * MARGIN, MARGIN)
    # The variants of one layout must not hide another.
    rivals += [r for r in readings if r.layout not in shown and r.score > floor][:1]
    alternatives = [Alternative(r.title, _shortest_keywords(sample, r)) for r in rivals]
    name = sample.table.name
    is_rest_agreed = all(
        (r.layout, r.roles.get("item"), r.transpose)
        == (close[0].layout, close[0].roles.get("item"), close[0].transpose)
        for r in close[:_MAX_RIVALS]
    )
    if len(questions) > 1 and is_rest_agreed:
        alternatives = [Alternative(f'Labels in "{q}"', {"question": q}) for q in questions]
        return UndecidedError(f"{name} holds several questions.", alternatives, questions)
    cause = "can be read in several ways" if len(rivals) > 1 else "shows too little of its layout"
    return UndecidedError(f"{name} {cause}.", alternatives)


def _position(sample: Sample) -> Callable[[str], tuple[int, str]]:
    """A key that sorts columns, and fields inside them, as the table has them."""
    names = list(sample.table.columns)
    return lambda name: (names.index(source_of(sample.table, name) or names[0]), name)


def _shortest_keywords(sample: Sample, reading: Reading) -> dict[str, Any]:
    """The fewest corrections that make this reading the clear winner."""
    roles = reading.roles
    tries: list[dict[str, Any]] = [{"transpose": True}] if reading.transpose else []
    tries += [{"question": names[0]} for r in ("label", "candidates") if (names := roles.get(r))]
    tries += [{"layout": reading.layout}, {"columns": roles}]
    for keywords in tries:
        options = sample.options.changed(keywords)
        try:
            found = ranked(sample_of(sample.table, options))
        except InputError:
            continue
        if found and found[0].keywords == reading.keywords and _is_clear(found, options):
            return keywords
    return reading.keywords


def _no_labels(sample: Sample) -> InputError:
    table, options = sample.table, sample.options
    for role in ("label", "annotator"):
        for name in sample.given.get(role, ()):
            if name != POSITION and name not in table.columns:
                source = source_of(table, name)
                return InputError(f'{table.name}: the cells of "{source}" have no field "{name}".')
    if options.question and not asked_label(sample):
        plain = replace(options, question=None)
        roles = [reading.roles for reading in ranked(sample_of(table, plain))]
        known = [name for own in roles for name in own.get("label", own.get("candidates", ()))]
        pick_question(table.name, dict.fromkeys(known or table.columns), options.question)
    if len(table.columns) == 1 and all(" " in cell for cell in sample.cells(*table.columns).values):
        return NoLabelsError(
            f"{table.name}: no labels were found, and its lines do not split into the same "
            "columns. If the first line only gives sizes or a title, delete it. If the file holds "
            "only texts, pass it with --items."
        )
    return NoLabelsError(
        f"{table.name}: no labels were found in the columns {quoted(table.columns, 12)}. "
        'Call the column of labels "candidates" or "label", or name it with --column label=NAME. '
        "If the file holds only features, pass it with --items."
    )
