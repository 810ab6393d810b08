"""Readings with a column per label, which holds ticks or counts of votes."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pll_core.readers.layouts.wide import LABEL_PREFIX
from pll_core.readers.records import name_hints
from pll_core.readers.records.agreement import correlation_support, sum_steadiness
from pll_core.readers.records.column_roles import suspect_name
from pll_core.readers.structure.beside_counts import out_of_total, ticks_by_person, without_strays
from pll_core.readers.structure.column_groups import stem
from pll_core.readers.structure.derived import agreement_flag, is_winner, share_covered, summing_run
from pll_core.readers.structure.reading import Reading
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.structure.uneven_counts import (
    are_contested,
    has_a_code,
    has_a_measure,
    lacks_zeros_by_chance,
)
from pll_core.readers.tables.cells import TICKS, is_true
from pll_core.readers.tables.numbers import Numbers
from pll_core.readers.tables.role_names import key
from pll_core.runtime.array_types import Vector
from pll_core.runtime.errors import quoted

Counts = dict[str, Vector]


def count_readings(sample: Sample) -> Iterator[Reading]:
    if given := sample.given.get("labels"):
        roles = sample.item_roles | {"labels": given}
        if sample.options.layout == "wide":
            yield Reading("wide", roles, 0)
        elif total := sample.given.get("count"):
            yield Reading("indicator", roles | {"count": total}, 0)
        else:
            yield Reading("indicator", roles | _annotator_role(sample), 0)
        return
    item = sample.item_roles["item"]
    names = [n for n in sample.free if n not in item and n != sample.named_annotator]
    found = {name: values for name in names if (values := _as_counts(sample, name)) is not None}
    usable = {
        name: values
        for name, values in found.items()
        if not suspect_name(sample.table, name) and name not in sample.named_labels
    }
    prefixed = [n for n in names if LABEL_PREFIX.match(n) and not re.match("is|has", key(n))]
    is_prefixed = len(prefixed) > 1 and 2 * len(set(prefixed) & found.keys()) > len(prefixed)
    if is_prefixed:
        usable = {name: found[name] for name in prefixed if name in found}
    if len(usable) == 1 and (total := sample.given.get("count")) and not sample.named_labels:
        roles = sample.item_roles | {"labels": list(usable), "count": total}
        yield Reading("indicator", roles, sample.item_score + 2 * name_hints.USUAL)
    if len(usable) < 2:
        return
    labels, score, is_sure = _label_columns(sample, usable)
    if is_prefixed and not is_sure and _are_counts(usable):
        labels = [n for n in usable if n in labels or not name_hints.is_summary(n)]
    counts = np.nan_to_num(np.array([usable[name] for name in labels]).T)
    if counts.max() <= 1 and len(labels) > 1 and not is_sure:
        labels = [*labels, *(name for name in prefixed if name not in found)]  # reading refuses it
    are_answers = counts.max() > 1 and all(map(name_hints.is_an_answer, labels))
    # Candidate sets are seldom empty, while label_1 and label_2 may well both say no.
    is_numbered = len(set(map(stem, labels))) == 1 and len(sample) >= 20
    is_prefixed &= not (is_numbered and counts.max() <= 1 and counts.any(axis=1).mean() < 0.95)
    score += 3 * is_prefixed + name_hints.USUAL * are_answers + max(sample.item_score, 0)
    has_own_label = not all(_sums_up(sample, n, labels, counts) for n in sample.named_labels)
    if has_own_label:
        score -= (2.5 if counts.max() > 1 else 7) if is_sure else 4
    elif sample.named_labels:
        score += 2
    if counts.max() <= 1 and agreement_flag(counts.astype(int)) is not None:
        score -= 5
    is_series = sum(map(name_hints.is_one_person, labels)) > 1
    score -= 6 * (sample.named_annotator is not None and counts.max() > 1) + 2 * is_series
    notes = []
    if is_sure and (others := [name for name in usable if name not in labels]):
        notes.append(
            f"{sample.table.name}: {quoted(labels, 4)} add up as votes do, so {quoted(others)} "
            "is no label. If it is, name the labels with --column labels=A,B."
        )
    roles = sample.item_roles | {"labels": labels}
    if counts.max() <= 1 and sample.named_annotator:
        roles |= _annotator_role(sample)
        score += name_hints.USUAL
    is_unproven = not is_sure and counts.max() > 1 and sum_steadiness(counts) >= 0.4
    is_agreed = (
        counts.max() > 1 and len(sample) >= 20 and (not is_unproven or are_contested(counts))
    )
    doubtful = score - sample.item_score < 2.5 and not (is_agreed and has_own_label)
    doubtful |= is_unproven and sample.table.numbered
    is_named = is_prefixed or are_answers
    doubtful |= is_unproven and not is_named and has_a_code(counts)
    if is_unproven and not is_named and len(sample) < 20:
        doubtful |= has_a_measure(counts)
        notes.append(
            f"{sample.table.name}: {quoted(labels, 4)} were read as counts of votes, although "
            "their totals differ. If they are not, name the right columns with --column "
            "annotators=A,B or --column label=NAME."
        )
    yield (plain := Reading("indicator", roles, score, doubtful, notes=notes, is_agreed=is_agreed))
    may_have_strays = (
        counts.max() > 1 and not (is_sure or is_named) and (is_agreed or not has_own_label)
    )
    if may_have_strays and (fewer := without_strays(labels, counts)) != labels:
        yield replace(
            plain,
            roles=roles | {"labels": fewer},
            score=max(score, 3) + 0.5,
            doubtful=not is_agreed,
            notes=[],
        )
    yield from ticks_by_person(sample, usable, plain)
    if not is_sure and not sample.named_annotator:
        yield from out_of_total(sample, usable, plain)


def _are_counts(found: Counts) -> bool:
    """Whether the numbers above 1 are neither a typo among ticks nor a column of another kind."""
    counting = [values for values in found.values() if (values > 1).any()]
    if len(counting) != 1:
        return bool(counting)
    (own,) = counting
    may_be_typo = (own > 1).sum() == 1 and (own <= 1).sum() > 1
    return len(own) < 8 and not may_be_typo


def _annotator_role(sample: Sample) -> dict[str, list[str]]:
    return {"annotator": [sample.named_annotator]} if sample.named_annotator else {}


def _as_counts(sample: Sample, name: str) -> Vector | None:
    """The sample's cells as whole numbers from 0 up, with NaN for gaps; None for anything else."""
    if sample.kind(name) not in (Kind.NUMBER, Kind.WORD, Kind.EMPTY):
        return None
    cells = sample.cells(name)
    words = {cell.casefold() for cell in cells.values}
    if all(word.isdecimal() and len(word) < 10 for word in words - {""}):
        return cells.array(lambda cell: cell or "nan", float)
    if words <= TICKS or words <= {"1", "-1"}:
        return cells.array(lambda cell: is_true(cell) if cell else np.nan, float)
    return None


def _label_columns(sample: Sample, found: Counts) -> tuple[list[str], float, bool]:
    """The columns of labels, their points, and whether their sums prove them."""
    names, matrix = list(found), np.nan_to_num(np.array(list(found.values())).T)
    run = summing_run(matrix)
    if run and (matrix[:, run.start : run.stop].max() > 1 or run.stop - run.start == len(names)):
        is_proof = len(sample) >= 8 + len(names) / 8 or run.stop - run.start + (
            run.total is not None
        ) == len(names)
        if is_proof:
            return names[run.start : run.stop], 8.0 if len(sample) > 3 else 4.5, True
    ticks = [name for name in names if not (found[name] > 1).any()]
    covered = share_covered(np.array([found[name] > 0 for name in ticks]).T) if ticks else 0
    is_telling = len(sample) >= 8 or " ".join(ticks) in " ".join(names)  # they stand together
    if covered < 0.95 and len(sample) >= 20 and len(names) - len(ticks) > 1:
        is_telling &= sum_steadiness(matrix[:, ~np.isin(names, ticks)]) > 0.6  # else those count
    if len(ticks) == len(names) or (len(ticks) > 1 and covered > 0.8 and is_telling):
        ticks = (
            plain if len(plain := [n for n in ticks if not name_hints.is_summary(n)]) > 1 else ticks
        )
        chosen = np.array([found[name] for name in ticks]).T
        has_gaps = np.isnan(chosen).mean() > 0.1 and (chosen == 0).any()
        agreeing = correlation_support(chosen if has_gaps else np.nan_to_num(chosen))
        rise_together = (
            np.nansum(chosen) > 0.25 * np.isfinite(chosen).sum()
            and sum_steadiness(np.nan_to_num(chosen)) > 2
        )
        return (
            ticks,
            3.5
            + 1.5 * (covered > 0.8)
            - 1.5 * has_gaps
            - 3 * max(agreeing * (covered < 1), rise_together),
            False,
        )
    numbers = {name: own for name, own in found.items() if sample.kind(name) is not Kind.WORD}
    names = _without_summaries(numbers if len(numbers) > 1 else found)
    counts = np.array([found[name] for name in names]).T
    filled = np.nan_to_num(counts)
    steadiness, has_gaps = sum_steadiness(filled), np.isnan(counts).mean() > 0.1
    if len(sample) >= 8 and steadiness < 0.4 and not (has_gaps and (counts == 0).any()):
        return names, 6.0 - 2 * has_gaps, False
    mixed = (counts == 0).any(axis=0) & (counts > 0).any(axis=0)  # chosen on some items only
    is_plausible = (counts == 0).any() and not has_gaps and (len(sample) < 8 or mixed.sum() > 1)
    rising = 2 * correlation_support(counts) + (len(sample) > 4 and steadiness > 1.15)
    if len(sample) >= 8:
        is_plausible |= not has_gaps and lacks_zeros_by_chance(filled)
    elif are_contested(filled):
        rising = 0  # they rise with the items' totals
    return names, (3.5 if is_plausible else 1.0) - rising, False


def _without_summaries(found: Counts) -> list[str]:
    """Leave out totals and winners, by their names or values, and numbers that are never 0."""
    series = {stem(name) for name in found}
    names = [n for n in found if not (name_hints.is_summary(n) or name_hints.is_total(n))]
    for name in names[:2] + names[-3:] if len(series) > 1 else ():
        rest = [other for other in names if other != name]
        if len(rest) > 1 and name in names:
            others = np.nan_to_num(np.array([found[other] for other in rest]).T)
            own = np.nan_to_num(found[name])
            apart = len(own) >= 8 and own.min() > 0 and (others == 0).any(axis=0).all()
            is_far = own.min() > 2 * others.sum(axis=1).max() and (others == 0).any()
            apart &= sum_steadiness(others) < 0.4 or (own >= others.sum(axis=1)).all()
            is_stray = is_far or (apart and sum_steadiness(others) < 0.8)
            # Without a common label, some items would have no votes.
            if is_winner(own, others) or (
                is_stray and (others.any(axis=1).all() or own.min() > 99)
            ):
                names = rest
    return names if len(names) > 1 else list(found)


def _sums_up(sample: Sample, label: str, names: list[str], counts: Vector) -> bool:
    """Whether a column of labels is the truth or the winner beside these counts."""
    cells = sample.cells(label)
    values = {value.casefold() for value in cells.values} - {""}
    known = {LABEL_PREFIX.sub("", name, count=1).casefold() for name in names}
    if len(values) > 1 and values <= known:
        return True
    is_numeric = all(value.isdecimal() and len(value) < 10 for value in cells.values)
    return is_numeric and counts.max() > 1 and is_winner(cells.array(float, float), counts)


def refuse_typo(sample: Sample, labels: list[str]) -> None:
    """Raise for a column of 0 and 1 with a few stray values, lest it become a feature."""
    table, numbers = sample.table, Numbers(sample.table)
    ticks = (sample.cells(name).values for name in labels)
    if not all(cell.casefold() in TICKS or cell == "-1" for cells in ticks for cell in cells):
        return
    for name in sample.of_kind(Kind.NUMBER):
        if (
            name in (*labels, *sample.item_roles["item"])
            or (values := numbers.column(name)) is None
        ):
            continue
        is_tick = np.isin(values, (0, 1))
        stray = ~is_tick & ~np.isnan(values)
        if is_tick.sum() > 1 and 0 < stray.sum() <= max(1, len(values) // 50):
            raise table.error(
                int(stray.argmax()),
                f'column "{name}" holds 0 and 1, but here {values[stray][0]:g}. Correct it, '
                "or name the label columns with --column labels=A,B.",
            )
