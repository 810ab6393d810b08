"""Reading all the files of one job into a dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pll_core.data.dataset import Dataset
from pll_core.data.labels import natural_key
from pll_core.data.metadata import MAX_METADATA_FEATURES
from pll_core.data.receipt import Receipt
from pll_core.readers.files.read_files import read_files
from pll_core.readers.merge.existing_items import ExistingItems
from pll_core.readers.merge.item_files import ItemFiles, read_items, read_known_labels
from pll_core.readers.merge.join_features import feature_names, join_features
from pll_core.readers.merge.join_items import (
    all_items,
    attach_ids,
    join_field,
    join_pictures,
    references,
)
from pll_core.readers.merge.join_labels import (
    label_spellings,
    numbered_answers,
    offered_labels,
    spelled_truth,
    with_marked_gold,
)
from pll_core.readers.merge.join_metadata import join_boxes, join_metadata
from pll_core.readers.merge.latest_answers import latest_answers
from pll_core.readers.merge.outcome_notes import check_used, note_alike_names, note_summaries
from pll_core.readers.merge.returned_tasks import keep_only_answers
from pll_core.readers.records.file_content import FileContent, ItemData, ReadOptions
from pll_core.readers.records.numbered_truth import in_words
from pll_core.readers.records.raw_answers import RawAnswers
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.inputs import Input, input_names, opened
from pll_core.readers.tables.limits import within_memory
from pll_core.readers.tables.text_columns import taken
from pll_core.readers.tools.label_studio_merge import merge_installations
from pll_core.runtime.errors import InputError, counted, quoted


@within_memory()
def read_job(
    inputs: Sequence[Input],
    items: Sequence[Input],
    truth: Input | None,
    gold: Input | None,
    options: ReadOptions,
    existing: Dataset | None = None,
) -> Dataset:
    """With `existing`, the files add to that dataset: they may name its items, and need no answers.

    The outcome then holds only what the files say.
    """
    known_labels = {r: file for r, file in (("truth", truth), ("gold", gold)) if file is not None}
    if not inputs and (existing is None or not (items or known_labels)):
        raise InputError("No file of annotations was given. Name at least one.")
    receipt, names = Receipt(), input_names([*inputs, *items, *known_labels.values()])
    contents = read_files(
        [opened(file, names) for file in dict.fromkeys(inputs)], options, existing
    )
    earlier = ExistingItems(existing)
    for content in contents:
        content.receipt.digest = content.answers.digest()
    earlier.drop_repeated_files(contents, receipt)
    for content in contents:
        receipt.files.append(content.receipt)
        for note in content.notes:
            receipt.note(note)
    receipt.notes += merge_installations([content for content in contents if len(content.answers)])
    keep_only_answers(contents, existing)
    bare_sets = all(content.bare_sets for content in contents)
    raw = RawAnswers.joined([content.answers for content in contents])
    answers = latest_answers(raw, receipt, bare_sets=bare_sets)

    annotated, extra = [content.items for content in contents], ItemFiles(existing)
    own_ids, known = all_items(annotated), all_items(annotated + earlier.sources)
    for file in items:
        read_items(file, names[file], known if existing else own_ids, options, receipt, extra)
    labelled = [read_known_labels(opened(f, names), r, receipt) for r, f in known_labels.items()]
    pa.default_memory_pool().release_unused()  # the tables, before the features are copied
    for data in extra.data + labelled:
        if existing is None:
            attach_ids(data, annotated, own_ids, receipt)
        else:
            earlier.attach_ids(data, annotated, receipt)
    sources = annotated + extra.data
    unnamed = earlier.named_by(labelled, extra.pictures, sources)
    ids = all_items(sources + unnamed) if extra.data or unnamed else own_ids
    ids = own_ids if len(ids) == len(own_ids) else ids
    _note_strangers(labelled, ids, receipt)
    check_used(options, receipt)

    fields = {
        role: join_field(role, sources + labelled, ids)
        for role in ("truth", "gold", "group", "text", "parent")
    }
    item = raw.item.codes_in(ids).take(answers.rows)
    if fields["truth"] or fields["gold"]:
        declared = [*dict.fromkeys([*earlier.labels, *(n for c in contents for n in c.labels)])]
        votes = answers.labels, item, raw.count.take(answers.rows)
        for role in ("truth", "gold"):
            fields[role] = in_words(role, fields[role], *votes, declared, receipt)
    golden = with_marked_gold(fields["gold"], answers, item, ids, receipt)
    spelled = label_spellings(contents, answers, golden, len(ids), options, receipt)
    labels = tuple(sorted(set(spelled.values()), key=natural_key))
    column = {label.casefold(): number for number, label in enumerate(labels)}
    indexed, annotators = numbered_answers(raw, answers, item, column)
    note_alike_names("Annotators", annotators, receipt)
    note_summaries(annotators, receipt)
    note_alike_names("Items", own_ids.values, receipt)
    pictured = earlier.sources + unnamed if extra.pictures else []
    details = {"time": raw.time, "external_id": raw.key}
    details = {name: taken(cells, answers.rows) for name, cells in details.items()}
    if any(kinds := [content.bare_sets for content in contents]):
        is_set = np.repeat(kinds, [len(content.answers) for content in contents])
        indexed = replace(indexed, is_set=is_set[answers.rows])
    metadata, columns = join_metadata(sources, ids), feature_names(sources)
    dataset = Dataset(
        items=tuple(ids.values),
        labels=labels,
        candidates=indexed.sparse_tally(len(ids), len(labels)),
        features=join_features(sources, ids, receipt),
        answers=None if bare_sets else indexed,
        annotators=annotators,
        allowed=offered_labels(contents, ids, column),
        truth=spelled_truth(fields["truth"], (*earlier.labels, *labels), receipt),
        gold=tuple(spelled.get(g, "") for g in golden) if any(golden) else None,
        groups=fields["group"],
        texts=fields["text"],
        pictures=join_pictures(pictured + sources, extra.pictures, ids, receipt),
        receipt=receipt,
        references=references(sources, ids),
        feature_names=columns,
        metadata_table=metadata,
        parents=fields["parent"],
        boxes=join_boxes(sources, ids),
        answer_details=None if bare_sets else pa.table(details),
        features_are_metadata=0 < len(columns) <= MAX_METADATA_FEATURES
        and all(name in source.metadata for source in sources for name in source.feature_names),
        ids_are_positions=any(map(_lacks_ids, contents)),
    )
    return earlier.with_metadata_apart(dataset)


def _lacks_ids(content: FileContent) -> bool:
    return next(iter(content.receipt.columns.get("item", ())), "") in ("", "(position)")


def _note_strangers(labelled: list[ItemData], ids: Categorical[str], receipt: Receipt) -> None:
    for data in labelled:
        if strangers := data.known_ids.take(data.known_ids.codes_in(ids) < 0):
            receipt.note(
                f"{data.name}: left out {counted(len(strangers), 'unknown item')}: "
                f"{quoted(strangers, 3)}."
            )
