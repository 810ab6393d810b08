"""Telling an item's author from an annotator, where a column such as "user_id" could be either."""

from pll_core.readers.records.agreement import row_agreement
from pll_core.readers.records.name_hints import item_hint, may_be_author
from pll_core.readers.structure.by_counts import count_readings
from pll_core.readers.structure.by_voters import voter_readings
from pll_core.readers.structure.column_groups import codes_of
from pll_core.readers.structure.grouping import asked_label
from pll_core.readers.structure.in_cells import cell_readings
from pll_core.readers.structure.reading import Reading, listed
from pll_core.readers.structure.sample import Kind, Sample


def has_author(sample: Sample, by_rows: list[Reading]) -> bool:
    """Whether the named annotator is about the item, since each row is one and has many votes."""
    person, options = sample.named_annotator, sample.options
    if "annotator" in sample.given or not (person and may_be_author(person)):
        return False
    if options.transpose or options.layout == "long" or len(sample.cells(person).values) < 3:
        return False
    ids = listed(sample.row_item) or sample.of_kind(Kind.PROSE)
    items = [reading.roles["item"] for reading in by_rows if reading.is_agreed]
    if not any(map(sample.is_distinct, ids)) or any(item_hint(item[0]) > 0 for item in items):
        return False
    is_form = any(r.transpose and not r.doubtful for r in voter_readings(sample))
    votes = _columns_of_votes(sample.without_annotator(), is_form=is_form)
    return bool(votes) and all(votes.issuperset(item) for item in items)


def _columns_of_votes(sample: Sample, *, is_form: bool) -> set[str]:
    """The columns or fields that clearly hold several people's votes in each row."""
    found = {n for r in cell_readings(sample) if r.is_agreed for n in r.roles["label"]}
    if asked_label(sample):
        return found
    groups = [reading.roles["labels"] for reading in count_readings(sample) if reading.is_agreed]
    for reading in () if is_form else voter_readings(sample):
        names = reading.roles.get("annotators")
        if names and row_agreement(codes_of(sample, names)[0]).support > 0.9:
            groups.append(names)
    return found.union(*(names for names in groups if set(names).isdisjoint(sample.named_labels)))
