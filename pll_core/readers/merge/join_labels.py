"""Finding a job's labels, and numbering the answers by them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from pll_core.data.answers import ANONYMOUS, Answers
from pll_core.data.labels import natural_key
from pll_core.data.receipt import ADDED_BEFORE, Receipt
from pll_core.readers.merge.latest_answers import LatestAnswers
from pll_core.readers.records.file_content import FileContent, ReadOptions
from pll_core.readers.records.free_text import check_labels
from pll_core.readers.records.raw_answers import RawAnswers
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.limits import MAX_PAIRS
from pll_core.runtime.array_types import Indices, Mask
from pll_core.runtime.errors import InputError, quoted


def label_spellings(
    contents: list[FileContent],
    answers: LatestAnswers,
    gold_labels: Sequence[str],
    n_items: int,
    options: ReadOptions,
    receipt: Receipt,
) -> dict[str, str]:
    """Map each spelling to its label. Raises if there are no answers, or the labels are prose."""
    files = ", ".join(content.receipt.name for content in contents)
    if contents and not receipt.used and ADDED_BEFORE not in receipt.dropped:
        why = ", ".join(f"{count} {reason}" for reason, count in receipt.dropped.items())
        raise InputError(
            f"{files}: no usable answer is left ({why or 'none was given'}). "
            "Check that the right column or question holds the labels."
        )
    declared = [label for content in contents for label in content.labels]
    uses = Counter([*declared, *filter(None, gold_labels)])
    for names, count in zip(answers.labels.values, answers.labels.counts().tolist(), strict=True):
        for name in names:
            uses[name] += count
    chosen = declared or {"label", "candidates"} & options.columns.keys()
    check_labels(files, uses, n_items, chosen=bool(chosen))
    return _commonest_spellings(uses, receipt)


def with_marked_gold(
    gold: tuple[str, ...] | None,
    answers: LatestAnswers,
    item: Indices,
    ids: Categorical[str],
    receipt: Receipt,
) -> Sequence[str]:
    """Add the answers that a tool marks as gold, where they name one label."""
    if not answers.gold.any():
        return gold or ()
    marked: dict[int, set[str]] = defaultdict(set)
    for row, given in zip(item[answers.gold], answers.labels.take(answers.gold), strict=True):
        marked[row].update(given)
    labels = list(gold or [""] * len(ids))
    for row, names in marked.items():
        if len(names) == 1 and not labels[row]:
            labels[row] = next(iter(names))
    if unclear := sorted(ids[row] for row in marked if not labels[row]):
        receipt.note(
            f"The gold answers of {quoted(unclear, 3)} name several labels; they are only votes."
        )
    return labels


def numbered_answers(
    raw: RawAnswers, answers: LatestAnswers, item: Indices, column: dict[str, int]
) -> tuple[Answers, tuple[str, ...]]:
    """The answers with indices in place of names, and the annotators' names."""
    people = raw.annotator.take(answers.rows)
    annotators = tuple(sorted(filter(None, people.values), key=natural_key))
    person = {name: number for number, name in enumerate(annotators)} | {"": ANONYMOUS}
    sets = [sorted({column[name.casefold()] for name in names}) for names in answers.labels.values]
    sizes = np.array([len(labels) for labels in sets], np.intp)
    flat = np.array([label for own in sets for label in own], np.intp)
    starts = sizes.cumsum() - sizes
    answer, at = np.arange(len(item)), starts.take(answers.labels.codes)
    if sizes.max(initial=0) > 1:
        each = sizes.take(answers.labels.codes)
        answer = answer.repeat(each)
        at = (at - (each.cumsum() - each)).repeat(each) + np.arange(len(answer))
    indexed = Answers(
        item=item.astype(np.intp),
        annotator=people.array(person.__getitem__, np.intp),
        count=raw.count.take(answers.rows).astype(float),
        answer=answer,
        label=flat.take(at),
    )
    return indexed, annotators


def offered_labels(
    contents: list[FileContent], ids: Categorical[str], column: dict[str, int]
) -> Mask | None:
    if not any(content.offered for content in contents):
        return None
    if len(ids) * len(column) > MAX_PAIRS:
        raise InputError(
            f"{contents[0].receipt.name}: {len(ids):,} items that each have their own options "
            f"among {len(column):,} labels are too many. Split the job."
        )
    offered = np.zeros((len(ids), len(column)), dtype=bool)
    for content in contents:
        for item, names in content.offered.items():
            known = [column[name.casefold()] for name in names if name.casefold() in column]
            offered[ids.code_of[item], known] = True
    offered[~offered.any(axis=1)] = True
    return None if offered.all() else offered


def spelled_truth(
    truth: tuple[str, ...] | None, labels: Sequence[str], receipt: Receipt
) -> tuple[str, ...] | None:
    """The truth in the labels' spelling. It never adds a label, so it cannot change a result."""
    if truth is None:
        return None
    by_case = {label.casefold(): label for label in labels}
    names = tuple(by_case.get(t.casefold()) or by_case.get(t.removesuffix(".0"), t) for t in truth)
    if unknown := sorted(set(names) - set(by_case.values()) - {""}):
        receipt.note(
            f"True labels that no annotation names, and so count as errors: {quoted(unknown)}."
        )
    return names


def _commonest_spellings(uses: Mapping[str, int], receipt: Receipt) -> dict[str, str]:
    """For each spelling of a label, the commonest one that differs only in letter case."""
    variants = defaultdict(list)
    for label in sorted(uses, key=lambda label: (-uses[label], label.swapcase())):
        variants[label.casefold()].append(label)
    if merged := sorted(names for names in variants.values() if len(names) > 1):
        examples = "; ".join(" = ".join(f'"{name}"' for name in names) for names in merged[:5])
        more = f", and {len(merged) - 5} more" if len(merged) > 5 else ""
        receipt.note(f"Labels that differ only in letter case were merged: {examples}{more}.")
    _note_look_alikes([names[0] for names in variants.values()], receipt)
    return {name: names[0] for names in variants.values() for name in names}


def _note_look_alikes(labels: list[str], receipt: Receipt) -> None:
    """Such as "ash" and "ash.", or "1" and "1.0". Only the user knows whether they are one."""
    alike = defaultdict(list)
    for label in sorted(labels):
        plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
        alike[re.sub(r"(?<=\w)\.$|(?<=\d)[.,]0$", "", plain)].append(label)
    if groups := [quoted(names) for names in alike.values() if len(names) > 1]:
        more = f", and {len(groups) - 5} more" if len(groups) > 5 else ""
        receipt.note(
            f"Labels that look alike were kept apart: {'; '.join(groups[:5])}{more}. "
            "If they mean the same, spell them alike in the file."
        )
