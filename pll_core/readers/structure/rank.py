"""Gathering the readings of a plain table that the corrections allow, the best first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from pll_core.readers.layouts.fields import with_fields
from pll_core.readers.layouts.list_cells import source_of, with_items_unpacked
from pll_core.readers.records import name_hints
from pll_core.readers.records.column_roles import Columns
from pll_core.readers.records.file_content import (
    ReadOptions,
)
from pll_core.readers.structure.author import has_author
from pll_core.readers.structure.by_counts import count_readings
from pll_core.readers.structure.by_rows import only_reading, row_readings
from pll_core.readers.structure.by_shares import share_readings
from pll_core.readers.structure.by_voters import voter_readings
from pll_core.readers.structure.grouping import asked_label
from pll_core.readers.structure.in_cells import cell_readings
from pll_core.readers.structure.reading import MARGIN, Reading, listed
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.tables.cells import TICKS, label_sets
from pll_core.readers.tables.role_names import ANSWER_ROLES, key
from pll_core.readers.tables.table import Table


def weighed(table: Table, options: ReadOptions) -> tuple[Sample, list[Reading]]:
    """The ranked readings of the table, or of it with its records opened if they hold the votes."""
    named = [*chain.from_iterable(options.columns.values()), *listed(options.question)]
    inside = {n for given in named if not table.find(given) for n in (given, *given.split(","))}
    opened = with_fields(table, inside) if inside else table
    if any(opened.find(name) and not table.find(name) for name in inside):
        return (sample := sample_of(opened, options)), ranked(sample)
    table = with_items_unpacked(table, options.columns.get("item", ()))
    sample = sample_of(table, options)
    if only := only_reading(sample):
        return sample, [only]
    readings = ranked(sample)
    if any(options.columns.get(role) for role in ANSWER_ROLES) or options.question:
        return sample, readings
    opened = with_fields(table)
    if opened is table or not all(opened.find(name) for name in named if table.find(name)):
        return sample, readings
    others = ranked(inner := sample_of(opened, options))
    is_better = others and _reads_fields(others[0], next(iter(readings), None), table)
    return (inner, others) if is_better else (sample, readings)


def _reads_fields(own: Reading, plain: Reading | None, table: Table) -> bool:
    """Whether a reading of the opened table uses its fields, and explains more than `plain`."""
    fields = {r for r, names in own.roles.items() if not set(names) <= table.columns.keys()}
    sources = {source_of(table, name) for role in fields for name in own.roles[role]}
    if any(table.text(name)[0][:1] not in "[{" for name in sources):  # labels may look like that
        return {"annotator", "label"} <= fields and own.score > 3 * MARGIN and not own.doubtful
    if plain is None:
        return bool(fields)
    if plain.is_agreed and plain.layout == "lists" and "annotators" in own.roles:
        return False  # the same votes, under longer names
    closed = {source_of(table, name) for name in plain.roles.get("label", ())}
    return bool(fields) and (own.score > plain.score + 1 or not closed.isdisjoint(sources))


def sample_of(table: Table, options: ReadOptions) -> Sample:
    return Sample(table, options, Columns(table, options).roles)


def ranked(sample: Sample) -> list[Reading]:
    """The readings that the user's corrections allow, each once, the best first."""
    allowed = [reading for reading in _proposals(sample) if _is_allowed(reading, sample)]
    allowed = [r for r in allowed if not _was_handed_out(r, sample.table)] or allowed
    distinct: dict[str, Reading] = {}
    for reading in sorted(allowed, key=lambda reading: -reading.score):
        roles = sorted((role, names) for role, names in reading.roles.items() if names)
        distinct.setdefault(repr((reading.layout, reading.transpose, roles)), reading)
    return list(distinct.values())


def _was_handed_out(reading: Reading, table: Table) -> bool:
    """Whether some of the answers would be the same in every person's copy of the table."""
    names = [name for role in ANSWER_ROLES for name in reading.roles.get(role, ())]
    return bool(table.handed_out) and any(source_of(table, n) in table.handed_out for n in names)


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
    if has_author(sample, by_rows):
        sample = sample.without_annotator()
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
    counted = {name for r in by_columns if r.is_agreed for name in r.roles.get("labels", ())}
    by_rows = [reading for reading in by_rows if counted.isdisjoint(reading.roles["item"])]
    # Where rows are clearly answers, what else their columns have in common is beside the point.
    keyed = [r for r in by_rows if r.roles["annotator"] and r.roles["item"] and not r.doubtful]
    keyed = [reading for reading in keyed if reading.score > 2 * MARGIN]
    if any(sample.table.joined_text(reading.roles["item"]).repeats for reading in keyed):
        by_columns = [replace(reading, score=reading.score - 3) for reading in by_columns]
    voting = {name for r in by_columns for name in r.roles.get("annotators", ()) if not r.doubtful}
    for reading in by_rows:  # and the other way round
        is_voter = not voting.isdisjoint(reading.roles["item"])
        yield replace(reading, score=reading.score - 4 * is_voter)
    yield from _with_rivals_raised(sample, by_columns, by_rows)


def _with_rivals_raised(
    sample: Sample, by_columns: list[Reading], by_rows: list[Reading]
) -> Iterator[Reading]:
    """Columns that clearly agree are not passed over for as many others, or for a lone label."""
    agreed = [reading for reading in by_columns if reading.is_agreed and not reading.doubtful]
    lone = [reading for reading in by_rows if agreed and _is_lone_label(sample, reading)]
    for reading in by_columns:
        own = reading.roles.get("annotators", [])
        others = [
            other
            for other in agreed
            if len(theirs := other.roles.get("annotators", [])) == len(own)
            and set(own).isdisjoint(theirs)
            and not all(map(name_hints.is_one_person, theirs))
        ]
        rivals = [*others, *lone] if reading in agreed else []
        yield replace(reading, score=max([reading.score, *(rival.score - 1 for rival in rivals)]))


def _is_lone_label(sample: Sample, reading: Reading) -> bool:
    """Whether a column such as "category" gives each item one label, and no annotator does."""
    roles = reading.roles
    if roles["annotator"] or "label" not in roles or key(roles["label"][0]) in ("label", "labels"):
        return False
    if roles["item"] and sample.table.joined_text(roles["item"]).repeats:
        return False
    return max(map(len, label_sets(sample.cells(*roles["label"]), expect_sets=True).values)) < 2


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
