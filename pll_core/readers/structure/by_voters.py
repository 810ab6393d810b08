"""Readings in which a group of columns holds votes: a column per annotator, or per item."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from pll_core.readers.records import name_hints
from pll_core.readers.records.agreement import correlation_support, row_agreement
from pll_core.readers.records.name_hints import USUAL, is_one_person, is_summary, is_usual
from pll_core.readers.structure.column_groups import (
    codes_of,
    groups,
    parts_of_grid,
    stem,
)
from pll_core.readers.structure.derived import (
    agreement_flag,
    extremes,
    follows_majority,
    has_twin,
    likely_truth,
    majority_evidence,
)
from pll_core.readers.structure.form_columns import about_the_person, beside_series
from pll_core.readers.structure.panels import other_panels
from pll_core.readers.structure.patterns import pattern_readings
from pll_core.readers.structure.reading import AGREEMENT, MARGIN, Reading, listed
from pll_core.readers.structure.sample import Kind, Sample
from pll_core.readers.structure.uneven_counts import are_contested, has_clear_winners
from pll_core.readers.tables.cells import TICKS, is_true
from pll_core.readers.tables.role_names import NAMES, key
from pll_core.readers.tables.table import unnamed
from pll_core.runtime.array_types import Indices, Matrix
from pll_core.runtime.errors import quoted

_SHARED_WORDS = 3.0  # the points for columns that use the same words, which numbers do by chance
_MAX_SCALE, _ENOUGH_ROWS = 12, 50
_SURELY_DERIVED, _MAYBE_DERIVED = 8.0, 1.5


def voter_readings(sample: Sample) -> Iterator[Reading]:
    given, options = sample.given, sample.options
    if given.get("annotators"):
        is_counted = given.get("count") and not given.get("item")
        counted = {"item": [], "count": given["count"]} if is_counted else {}
        yield Reading("wide", sample.item_roles | {"annotators": given["annotators"]} | counted, 0)
        return
    if given.get("items"):
        yield Group(sample, given["items"]).transposed()
        return
    found = [Group(sample, names) for names in groups(sample)[:12]]
    if question := options.question:
        asked = [[n for n in g.names if question.casefold() in n.casefold()] for g in found]
        found = [Group(sample, names) for names in asked if len(names) > 1]
    if not found and (options.layout == "wide" or options.transpose) and not question:
        kinds = sample.of_kind(Kind.WORD, Kind.NUMBER)
        others = (*sample.item_roles["item"], sample.named_annotator)
        names = [name for name in kinds if name not in others and not unnamed(name)]
        found = [Group(sample, names)] if names else []
    of_names = [group for group in found if group.holds_names]
    for group in found:
        if group in of_names and len(found) > len(of_names):
            continue
        if options.transpose:
            yield from group.with_fewer_items(group.transposed())
            continue
        partner = [own.names for own in of_names if own is not group]
        parts = (group, *(Group(sample, names) for names in parts_of_grid(group.names)))
        yield from (upright := [reading for part in parts for reading in part.readings(partner)])
        if len(group.names) > 3 and not options.layout:
            turned = group.transposed()
            if upright and group.may_lie_either_way:
                turned.score = max(turned.score, max(own.score for own in upright) - 1)
            if turned.score > 0:
                yield from group.with_fewer_items(turned)


class Group:
    """Columns with one vocabulary."""

    def __init__(self, sample: Sample, names: list[str]) -> None:
        self.sample, self.names = sample, names
        self.codes, self.values = codes_of(sample, names)
        self.words = set(self.values) - {""}
        self.is_binary = self.words <= TICKS or self.words <= {"1", "-1"}
        self.is_numeric = all(sample.kind(n) in (Kind.NUMBER, Kind.EMPTY) for n in names)

    @cached_property
    def holds_names(self) -> bool:
        """Whether these are columns such as worker_1 and worker_2 that name who voted."""
        within = row_agreement(self.codes)
        is_series = len(set(map(stem, self.names))) == 1
        word = re.sub(r"_?\d+", "", key(self.names[0]))
        about_people = is_series and (name_hints.annotator_hint(word) or word.endswith("_id"))
        about_people = about_people or all(map(is_one_person, self.names))
        return bool(about_people and within.equal == 0 < within.expected - 1)

    @property
    def may_lie_either_way(self) -> bool:
        """Whether the many columns could be items, though rows agree too, as biased people's do."""
        is_flat = len(self.names) > max(2 * len(self.sample.table), 20)
        is_named = all(map(is_one_person, self.names))
        return is_flat and not is_named and row_agreement(self.codes.T).z > 3

    def _support(self, *, transposed: bool = False) -> float:
        """The clearest agreement: on the values, on those other than -1, or on a scale."""
        codes = self.codes.T if transposed else self.codes
        within = row_agreement(codes)
        if not self.is_numeric:
            return within.support
        if len(self.words) > _MAX_SCALE and within.kappa < 0.25 and "-1" not in self.words:
            return within.support / 4  # as with measurements that happen to be whole numbers
        supports = [within.support]
        if "-1" in self.words and len(self.words) > 2:
            abstains = codes == self.values.index("-1")
            supports.append(row_agreement(np.where(abstains, -1, codes)).support)
        if 2 < len(self.words) <= _MAX_SCALE:
            supports.append(correlation_support(self._numbers(codes)))
        return max(supports)

    def _numbers(self, codes: Indices) -> Matrix:
        numbers = [float(value.replace(",", ".") or "nan") for value in self.values]
        return np.array([*numbers, np.nan])[codes]

    @cached_property
    def _base_score(self) -> float:
        """The points that do not depend on which way the table lies."""
        worded = not self.is_numeric and not self.is_binary
        has_gaps = (self.codes < 0).mean() > 0.1 and len(self.words) > 1
        return 1 + _SHARED_WORDS * worded + 1.5 * (has_gaps and not worded)

    def _label_beside(self, voters: list[str]) -> float:
        """Points lost to a column that is named like labels, unless it sums up these votes."""
        others = [name for name in self.sample.named_labels if name not in self.names]
        is_voter = set(self.sample.named_labels) & set(voters)
        if self.is_binary and not (others or is_voter) and len(self.sample) < _ENOUGH_ROWS:
            votes = self.codes[:, np.isin(self.names, voters)]
            named = (self.codes[:, self.names.index(name)] for name in self.sample.named_labels)
            if any(follows_majority(label, votes) for label in named):
                return -2.5 * (1 - row_agreement(votes).support)  # a few rows show little agreement
        return 2.5 * bool(others or is_voter or self._has_unlike_label(voters))

    def _has_unlike_label(self, voters: list[str]) -> bool:
        """Whether the labels beside these numbers can be neither their majority nor the truth.

        The labels then often have a value that none of the columns ever has, or they agree far
        less with columns of 0 and 1 than those do with each other.
        """
        named = [name for name in self.names if name in self.sample.named_labels]
        votes = self.codes[:, np.isin(self.names, voters)]
        if not named or any(self.sample.kind(name) is not Kind.NUMBER for name in voters):
            return False
        label, used = self.codes[:, self.names.index(named[0])], np.unique(votes[votes >= 0])
        if not {self.values[at] for at in used} <= {"0", "1"}:
            is_foreign = (label >= 0) & ~np.isin(label, used)
            is_mean = any(re.search(r"\d[.,]\d", self.values[at]) for at in set(label[is_foreign]))
            return bool(is_foreign.sum() > max(4, 0.15 * len(label))) and not is_mean
        pairs = np.c_[np.repeat(label, votes.shape[1]), votes.ravel()]
        return row_agreement(pairs).kappa < row_agreement(votes).kappa / 2

    def readings(self, partners: list[list[str]]) -> Iterator[Reading]:
        voters = self._voters()
        if len(voters) < 2 and self.sample.options.layout != "wide":
            return
        group = self if voters == self.names else Group(self.sample, voters)
        evidence = (
            majority_evidence(group.codes)
            if min(len(voters) - 2, len(self.sample) - 9) > 0
            else [0.0]
        )
        # Of columns that never leave the majority, the last is the likeliest to be worked out.
        likeliest = voters[
            -1 if evidence[-1] >= 0.75 * max(evidence) > 0 else int(np.argmax(evidence))
        ]
        is_series = sum(stem(name) == stem(likeliest) for name in voters) > 1
        strength = (
            0 if is_series else evidence[voters.index(likeliest)] / (1 if len(voters) > 3 else 2)
        )
        strength /= 1 if likeliest in (voters[0], voters[-1]) else 2  # summaries stand at an end
        if len(voters) == 3:  # someone who is never alone against two may just be careful
            strength = min(strength * (strength > _SURELY_DERIVED), _SURELY_DERIVED - 1)
        has_gaps = [(own < 0).any() for own in group.codes.T]
        if strength and likeliest == voters[-1] and all(has_gaps[:-1]) and not has_gaps[-1]:
            strength = max(strength, _MAYBE_DERIVED)
        if strength and likeliest == voters[-1] and has_twin(group.codes):
            strength = max(strength, _MAYBE_DERIVED)
        whole = self._reading(group, partners)
        at = likely_truth(group.codes) if strength < _MAYBE_DERIVED else None
        at = at if at is not None and self._stands_apart(voters, at) else None
        if at is not None and name_hints.annotator_hint(voters[at]):  # a person, such as "expert"
            whole.notes.append(
                f'{self.sample.table.name}: "{voters[at]}" votes, but is right so often that it '
                "may be the truth. If it is, name it with --column truth=NAME."
            )
            voters, at = voters[:at] + voters[at + 1 :], None
        if strength < _SURELY_DERIVED:
            yield whole
            yield from pattern_readings(self.sample, group.codes, whole)
        if strength >= _MAYBE_DERIVED:
            rest = [name for name in voters if name != likeliest]
            reading = self._reading(Group(self.sample, rest), partners)
            reading.score = whole.score + 0.5
            yield reading
        elif at is not None:
            reading = self._reading(Group(self.sample, voters[:at] + voters[at + 1 :]), partners)
            yield replace(
                reading, roles=reading.roles | {"truth": [voters[at]]}, score=whole.score, notes=[]
            )
        common = Counter(map(stem, voters)).most_common(1)[0][0]
        series = [name for name in voters if stem(name) == common]
        if max(len(voters) / 2, len(voters) - 4, 2) <= len(series) < len(voters) - (strength > 0):
            reading = self._reading(Group(self.sample, series), partners)
            yield replace(reading, score=whole.score + 0.5)  # the others may be known labels
        for names in other_panels(self.names, self.codes, group.names, is_numeric=self.is_numeric):
            yield replace(self._reading(Group(self.sample, names), partners), score=whole.score)
        within = row_agreement(group.codes)
        if not (self.is_numeric or self.is_binary) and within.equal == 0 < within.expected - 3:
            roles = self.sample.item_roles | {"candidates": voters}
            yield Reading("candidates", roles, whole.score + 1)  # as with first and second choices

    def _stands_apart(self, voters: list[str], at: int) -> bool:
        has_truth = "truth" in self.sample.given or self.sample.table.find(*NAMES["truth"])
        return not has_truth and sum(stem(name) == stem(voters[at]) for name in voters) == 1

    def _voters(self) -> list[str]:
        """The columns less those whose names or values show that they sum up the votes."""
        people = list(filter(is_one_person, self.names))
        if len(people) > 1:
            return people
        flag = agreement_flag(self.codes) if self.is_binary else None
        voters = [n for at, n in enumerate(self.names) if at != flag and not is_summary(n)]
        if not self.sample.table.find("x", "n"):
            voters = [name for name in voters if not re.fullmatch("y|y_true|target", key(name))]
        if self.is_numeric and 2 < len(self.words) <= 100:
            ratings = self._numbers(self.codes[:, np.isin(self.names, voters)])
            ends = {voters[at] for at in extremes(ratings)}
            stems = Counter(map(stem, voters))
            voters = [name for name in voters if name not in ends or stems[stem(name)] > 1]
        plain = [name for name in voters if not is_usual(name, "label")]
        # A series may start without a number: label, label2 or, from pandas, label.1 and label_x.
        firsts = {
            re.sub(r"(\.1|_x|_?2)$", "", name) for name in plain if not _follows_one(name, plain)
        }
        return plain if len(plain) > 1 and firsts.isdisjoint(set(voters) - set(plain)) else voters

    def _reading(self, voters: "Group", partners: list[list[str]]) -> Reading:
        sample, names, support = self.sample, voters.names, voters._support()
        is_series = len(set(map(stem, names))) == 1 and name_hints.label_hint(names[0]) > 0
        hint = USUAL + 1 if all(map(is_one_person, names)) else (USUAL - 1) * is_series
        score = voters._base_score + hint + AGREEMENT * support + max(sample.item_score, 0)
        score -= 0 if hint else self._label_beside(names)
        score -= 3 * all(map(name_hints.is_about_an_answer, names))
        score -= 6 * (sample.named_annotator is not None) + 4 * (len(voters.words) < 2 and not hint)
        score -= voters.is_numeric and len(voters.words) > 0.6 * (voters.codes >= 0).sum()
        doubtful = not hint and voters._base_score < _SHARED_WORDS and support < 0.5
        # In a few rows, counts of votes agree as well as ratings do, since their totals differ.
        may_count = voters.is_numeric and "0" in voters.words and len(sample) < min(len(names), 8)
        doubtful |= may_count and not (hint or voters.is_binary)
        if doubtful and voters._look_like_counts():
            score -= AGREEMENT * support  # uneven counts share their zeros and small numbers
        if voters.is_binary and not hint:
            doubtful |= not voters._are_alike_in_ticks()
            ticked = np.isin(voters.codes, [n for n, v in enumerate(voters.values) if is_true(v)])
            # Candidate sets are never empty. In a few rows, people may never all say no either.
            may_be_chance = len(sample) < 50 and support > 0.9
            score -= (MARGIN - may_be_chance) * (len(sample) >= 20 and ticked.any(axis=1).all())
        if sample.table.numbered and not sample.item_roles["item"]:  # an unexplained first column
            doubtful |= (
                sample.free[0] not in self.names and sample.kind(sample.free[0]) is Kind.WORD
            )
        roles = sample.item_roles | {"annotators": names}
        for partner in partners:
            roles |= {"annotator_names": partner} if len(partner) == len(names) else {}
        notes = []
        if others := [name for name in self.names if name not in names]:
            notes.append(
                f"{sample.table.name}: {quoted(others)} seems to sum up the votes or to be the "
                "truth, and so does not vote. If it does, name it with --column annotators=A,B."
            )
        is_agreed = support > 0.9 and row_agreement(voters.codes).kappa > 0.25
        is_agreed &= not all(map(name_hints.is_about_an_answer, names))
        return Reading("wide", roles, score, doubtful, notes=notes, is_agreed=is_agreed)

    def _look_like_counts(self) -> bool:
        """Whether the numbers are surely counts, or may be and agree no more than by chance."""
        is_whole = all(word.isdecimal() and len(word) < 10 for word in self.words)
        if not is_whole or len(self.names) < 2 or (self.codes < 0).any():
            return False
        counts = self._numbers(self.codes)
        is_chance = row_agreement(self.codes).z < 1 and correlation_support(counts) < 0.1
        return has_clear_winners(counts) if is_chance else are_contested(counts)

    def _are_alike_in_ticks(self) -> bool:
        """Whether the columns say yes about equally often, as people do and unlike labels."""
        ticked = np.isin(self.codes, [n for n, value in enumerate(self.values) if is_true(value)])
        given = (self.codes >= 0).sum(axis=0)
        shares = (ticked.sum(axis=0) / np.maximum(given, 1))[given >= 10]
        return not len(shares) or bool(shares.max() <= 2.5 * shares.min() + 0.02)

    def transposed(self) -> Reading:
        """The reading with a row per annotator."""
        sample, forced = self.sample, self.sample.options.transpose or "items" in self.sample.given
        names = [name for name in self.names if forced or not is_summary(name)]
        notes = []
        if "items" not in sample.given and (others := beside_series(names)):
            names = [name for name in names if name not in others]
            notes.append(
                f"{sample.table.name}: {quoted(others)} stands apart from the numbered columns, "
                "and so is no item. If it is, name all the items with --column items=A,B."
            )
        person = sample.named_annotator
        if person is None and "annotator" not in sample.given:
            words = [n for n in sample.of_kind(Kind.WORD) if n not in self.names]
            person = next(filter(sample.is_distinct, words), sample.row_item)
        support, across = self._support(transposed=True), self._support()
        has_sign = sample.named_annotator is not None and (
            len(sample.table.text(person).values) > 0.8 * len(sample.table)
        )
        is_long = len(names) >= len(sample.table)
        score = self._base_score + AGREEMENT * support + max(sample.item_score, 0) / 2
        score += (1 if is_long else -2) + (USUAL + 6) * has_sign - self._label_beside(names)
        is_timed = bool(sample.of_kind(Kind.TIME) or sample.table.find(*NAMES["time"]))
        score += 3 * all(name.endswith("]") for name in names)  # the rows of a form's grid
        score += 1.5 * is_timed - 5 * all(map(is_one_person, names))
        zeros = (self.codes == self.values.index("0")).mean() if "0" in self.words else 0
        # Columns per label are mostly 0 too, but their rows do not agree as people do.
        are_people = is_long and zeros < 0.75 and row_agreement(self.codes.T).kappa > 0.3
        score -= 3 * (zeros > 0.55 and not (are_people and len(names) >= 20)) + self.is_binary
        if not forced and not has_sign and (support < across + 0.2 or sample.named_annotator):
            score = min(score, 0)
        doubtful = not forced and (support < 0.5 or not (is_long or has_sign))
        roles = {"annotator": listed(person), "items": names}
        score += forced * np.log2(max(len(names), 1)) * 2
        return Reading("wide", roles, score, doubtful, True, notes)

    def with_fewer_items(self, turned: Reading) -> Iterator[Reading]:
        """That reading, and a rival without the questions that may be about the person."""
        yield turned
        names = turned.roles["items"]
        if personal := about_the_person(names, self.codes[:, np.isin(self.names, names)]):
            roles = turned.roles | {"items": [name for name in names if name not in personal]}
            yield replace(turned, roles=roles, score=turned.score + 0.1)


def _follows_one(name: str, names: list[str]) -> bool:
    return name.endswith("2") and f"{name[:-1]}1" in names
