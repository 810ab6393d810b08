"""Taking the reading of a plain table that clearly wins, or else asking."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pll_core.readers.layouts.list_cells import POSITION, source_of, with_items_unpacked
from pll_core.readers.layouts.lists import read_lists
from pll_core.readers.layouts.long_and_candidates import read_candidates, read_long_votes
from pll_core.readers.layouts.tick_grid import read_tick_grid
from pll_core.readers.layouts.wide import read_indicators, read_person_rows, read_wide_votes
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
from pll_core.readers.structure.by_counts import count_readings, refuse_typo
from pll_core.readers.structure.by_rows import only_reading, row_readings
from pll_core.readers.structure.by_shares import share_readings
from pll_core.readers.structure.by_voters import voter_readings
from pll_core.readers.structure.checks import (
    check_header,
    check_items_in_cells,
    check_repeated_ids,
    check_turned_counts,
    note_alternatives,
)
from pll_core.readers.structure.grouping import asked_label
from pll_core.readers.structure.in_cells import cell_readings
from pll_core.readers.structure.reading import MARGIN, Reading, listed, questions_beside
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.cells import TICKS
from pll_core.readers.tables.role_names import key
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
    table = with_items_unpacked(table, options.columns.get("item", ()))
    sample = _sample(table, options)
    readings = [only] if (only := only_reading(sample)) else _ranked(sample)
    if not readings:
        raise _no_labels(sample)
    check_turned_counts(sample, readings[0])
    check_items_in_cells(sample, readings[0])
    if not _is_clear(readings, options):
        raise _undecided(sample, readings)
    best = readings[0]
    check_header(sample, best)
    if "labels" in best.roles and "labels" not in sample.given and "count" not in best.roles:
        refuse_typo(sample, best.roles["labels"])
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
        return next((reading.score for reading in _ranked(_sample(table, options))), None)
    except InputError:
        return None


def _sample(table: Table, options: ReadOptions) -> Sample:
    return Sample(table, options, Columns(table, options).roles)


def _ranked(sample: Sample) -> list[Reading]:
    """The readings that the user's corrections allow, each once, the best first."""
    allowed = [reading for reading in _proposals(sample) if _is_allowed(reading, sample)]
    distinct: dict[str, Reading] = {}
    for reading in sorted(allowed, key=lambda reading: -reading.score):
        roles = sorted((role, names) for role, names in reading.roles.items() if names)
        distinct.setdefault(repr((reading.layout, reading.transpose, roles)), reading)
    return list(distinct.values())


def _proposals(sample: Sample) -> Iterator[Reading]:
    options, given = sample.options, sample.given
    if (named := _named_candidates(sample)) is not None:
        yield from named
        return
    if given.get("annotators") or given.get("items"):
        yield from voter_readings(sample)
        return
    in_cells = {*given.get("label", ()), *given.get("annotator", ())} - sample.table.columns.keys()
    is_ruled_out = in_cells or options.transpose or options.layout in ("wide", "lists")
    by_rows = [] if is_ruled_out else row_readings(sample)
    by_columns: list[Reading] = []
    if not (in_cells or asked_label(sample) or options.layout in ("long", "lists")):
        may_count = options.layout != "wide" or given.get("labels")
        if may_count and not (options.question or options.transpose):
            by_columns += count_readings(sample)
            by_columns += () if given.get("labels") else share_readings(sample)
        if options.layout != "indicator" and not given.get("labels"):
            by_columns += voter_readings(sample)
    if options.layout in (None, "lists", "indicator") and not given.get("labels"):
        by_columns += cell_readings(sample)
    if shares := {n for r in by_columns if r.holds_shares for n in r.roles["labels"]}:
        by_columns = [r for r in by_columns if shares.isdisjoint(r.roles.get("annotators", ()))]
    # Where rows are clearly answers, what else their columns have in common is beside the point.
    keyed = [r for r in by_rows if r.roles["annotator"] and r.roles["item"] and not r.doubtful]
    keyed = [reading for reading in keyed if reading.score > 2 * MARGIN]
    if any(sample.table.joined_text(reading.roles["item"]).repeats for reading in keyed):
        by_columns = [replace(reading, score=reading.score - 3) for reading in by_columns]
    voting = {name for r in by_columns for name in r.roles.get("annotators", ()) if not r.doubtful}
    for reading in by_rows:  # and the other way round
        is_voter = not voting.isdisjoint(reading.roles["item"])
        yield replace(reading, score=reading.score - 4 * is_voter)
    yield from by_columns


def _named_candidates(sample: Sample) -> list[Reading] | None:
    """The readings if the user or a name says that a column holds candidate sets; else None."""
    given, layout, asked = sample.given, sample.options.layout, asked_label(sample)
    if layout not in (None, "candidates") or {"labels", "annotators", "items"} & given.keys():
        return None
    if sample.options.question and not asked:
        return None
    spread = [name for name in sample.free if re.fullmatch(r"candidate_?\d+", key(name))]
    if spread and _are_ticks(sample, spread):
        spread = []
    named = [[name] for name in sample.free if name_hints.is_usual(name, "candidates")]
    choices = [asked] if asked else [spread] if spread else named
    if layout == "candidates" and not choices:
        others = [n for n in sample.of_kind(Kind.WORD, Kind.NESTED) if n != sample.usual_item]
        choices = [[name] for name in sample.named_labels or others]
    is_set = layout or given.get("candidates") or not asked or asked in named
    if not (choices and is_set) or (sample.named_annotator and not layout and len(choices[0]) == 1):
        return None
    item = given.get("item", listed(sample.usual_item))
    return [Reading("candidates", {"item": item, "candidates": names}, 0) for names in choices]


def _are_ticks(sample: Sample, names: list[str]) -> bool:
    """Whether these columns tick their candidates, and do not list labels such as yes and no."""
    columns = [sample.rows.text(name) for name in names]
    words = {cell.casefold() for cells in columns for cell in cells.values}
    if not words <= TICKS:
        return False
    rows = ([cell for cell in row if cell] for row in zip(*columns, strict=True))
    are_sets = len(words) > 2 and all(len(set(row)) == len(row) for row in rows)
    return not (are_sets and "" not in columns[0] and "" in columns[-1])


def _is_allowed(reading: Reading, sample: Sample) -> bool:
    options, given = sample.options, sample.given
    layouts = (reading.layout, "indicator" if "count" in reading.roles else None)
    if options.layout and options.layout not in layouts:
        return False
    if options.question and reading.layout == "long" and not asked_label(sample):
        return False
    return not (given.get("labels") and "labels" not in reading.roles) and (
        reading.transpose or not options.transpose
    )


def _is_clear(readings: list[Reading], options: ReadOptions) -> bool:
    best = readings[0]
    is_directed = (
        options.layout or options.transpose or {"labels", "annotators"} & set(options.columns)
    )
    if sum(name_hints.is_usual(name, "label") for name in questions_beside(best, readings)) > 1:
        return False
    if len(readings) == 1:
        return not best.doubtful or bool(is_directed)
    return best.score - readings[1].score >= MARGIN and (not best.doubtful or bool(is_directed))


def _undecided(sample: Sample, readings: list[Reading]) -> UndecidedError:
    close = [r for r in readings if r.score > readings[0].score - 2 * MARGIN]
    usual = [n for n in questions_beside(readings[0], readings) if name_hints.is_usual(n, "label")]
    questions = sorted({*questions_beside(readings[0], close), *usual}, key=_position(sample))
    rivals = close if len(close) > 1 else [r for r in readings[:2] if r.score > 0] or close
    alternatives = [
        Alternative(reading.title, _shortest_keywords(sample, reading))
        for reading in rivals[:_MAX_RIVALS]
    ]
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
            ranked = _ranked(_sample(sample.table, options))
        except InputError:
            continue
        if ranked and ranked[0].keywords == reading.keywords and _is_clear(ranked, options):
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
        roles = [reading.roles for reading in _ranked(_sample(table, plain))]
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
