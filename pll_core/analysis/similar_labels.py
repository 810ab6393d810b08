"""Pairs of labels that are probably one label."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pll_core.data.answers import ANONYMOUS
from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import OUTCOMES
from pll_core.readers.captions.directory import Directory, name_parts
from pll_core.readers.captions.given_names import FULL_FORMS, MENS_NAMES
from pll_core.readers.captions.vocabulary import RELATIVES, TITLES, WIVES_TITLES
from pll_core.readers.captions.words import given_name_first, key_of
from pll_core.runtime.errors import counted

_MIN_LETTERS, _MAX_LETTERS = 4, 40  # of a word in which a typing slip is looked for
_RARE = 0.2  # the uses of a slip, as a share of the right spelling's
_MAX_FULLER = 3  # names that a short one could stand for; more are no suggestion
_PLURAL = re.compile(r"(?<=[^\W\d]{3})s$")
_MIN_PAIRS = 5
_PARTNERS = 3  # the commonest partners of each label that are tested
_MAX_MIXING = 0.15  # how often one person uses both labels, against chance
_MIN_SHARE = 1 / 3


class Suggestion(NamedTuple):
    """`label` is the less used of the two, or the shorter name."""

    label: str
    into: str
    reason: str


def similar_labels(dataset: Dataset) -> list[Suggestion]:
    """Near-equal spellings, and labels that different annotators give to the same items.

    Among people's names, also shorter forms; but no two names that stand in one caption.
    """
    labels, uses = dataset.labels, dataset.vote_matrix.sum(axis=0).tolist()
    captions = _captions_of_names(dataset)
    found = {(a, b): reason for a, b, reason in (_shorter_names(labels) if captions else ())}
    for a, b in _same_ends(labels) if captions else ():
        if (b, a) not in found:
            found.setdefault((a, b), "It has the same surname, and a form of the same first name.")
    for a, b, reason in (
        *_spelled_alike(labels, uses, people=bool(captions)),
        *_used_alike(dataset),
    ):
        rare, common = sorted((a, b), key=lambda label: (uses[label], -label))
        if (common, rare) not in found:
            found.setdefault((rare, common), reason)
    order = sorted(found, key=lambda pair: (-uses[pair[0]], pair))
    pairs = (Suggestion(labels[a], labels[b], found[a, b]) for a, b in order)
    return [
        pair
        for pair in pairs
        if pair.label not in OUTCOMES
        and pair.into not in OUTCOMES
        and captions[pair.label].isdisjoint(captions[pair.into])
    ]


def _captions_of_names(dataset: Dataset) -> dict[str, set[int]]:
    captions: dict[str, set[int]] = defaultdict(set)
    for number, photo in enumerate(dataset.photos or ()):
        for mention in photo.mentions:
            captions[mention.name].add(number)
    return captions


def _words(label: str) -> list[str]:
    """Without accents, case or punctuation. Signs stay, since "A+" and "A-" differ."""
    letters = unicodedata.normalize("NFKD", label.casefold())
    plain = re.sub(r"[\u0300-\u036f]|(?<=\d)[.,]0+$", "", letters)
    return re.sub(r"(?<!\d)[.,]|[.,](?!\d)|[_'’\"()]|(?<=\D)-(?=\w)", " ", plain).split()


def _spelled_alike(
    labels: tuple[str, ...], uses: list[float], *, people: bool
) -> Iterator[tuple[int, int, str]]:
    """Labels are grouped by keys, so the cost grows with their number and not with its square.

    Most `people` are named only once or twice, so a slip in a full name need not be the rarer.
    """
    words = list(map(_words, labels))
    singular = ("".join(_PLURAL.sub("", word) for word in own) for own in words)
    in_order = (
        "" if re.search(r"\d|>", label) else " ".join(sorted(own))
        for label, own in zip(labels, words, strict=True)
    )
    for reason, keys in (
        ("It differs only in spaces, accents, punctuation or a plural.", enumerate(singular)),
        ("It has the same words in another order.", enumerate(in_order)),
        ("", ((number, key) for number, own in enumerate(words) for key in _less_a_letter(own))),
    ):
        for members in _groups(keys):
            common = max(members, key=lambda label: (uses[label], -label))
            for other in members - {common}:
                if reason or uses[other] <= _RARE * uses[common]:
                    yield other, common, reason or "It is rare, and differs by one letter."
                elif people and len(words[other]) > 1 and len(members) == 2:
                    yield other, common, "It differs by one letter."


def _less_a_letter(words: list[str]) -> set[str]:
    """The label itself and each way to drop a letter of one of its longer words."""
    whole, keys, start = " ".join(words), set(), 0
    for word in words:
        if word.isalpha() and _MIN_LETTERS <= len(word) <= _MAX_LETTERS:
            keys.add(whole)
            keys.update([whole[:n] + whole[n + 1 :] for n in range(start, start + len(word))])
        start += len(word) + 1
    return keys


def _groups(keys: Iterable[tuple[int, str]]) -> Iterable[set[int]]:
    """The sets of several labels that share a key."""
    first: dict[str, int] = {}
    groups: dict[str, set[int]] = {}
    for number, key in keys:
        if key and (other := first.setdefault(key, number)) != number:
            groups.setdefault(key, {other}).add(number)
    return groups.values()


def _shorter_names(labels: tuple[str, ...]) -> Iterator[tuple[int, int, str]]:
    """A surname, a first name or initials, and the few fuller names that they could stand for."""
    number = {label: column for column, label in enumerate(labels)}
    directory = Directory((label, ()) for label in labels)
    for column, label in enumerate(labels):
        key = key_of(label)
        bare = key[1:] if len(key) > 1 and (key[0] in TITLES or key[0] in RELATIVES) else key
        fuller = directory.shortened_to(bare)
        if len(fuller) <= _MAX_FULLER and not _is_husbands(key):
            others = f" It also fits {counted(len(fuller) - 1, 'other name')}." * (len(fuller) > 1)
            for name in sorted(fuller - {label}):
                yield column, number[name], f"It may be a shorter form of that name.{others}"


def _is_husbands(key: tuple[str, ...]) -> bool:
    """Whether this is a name such as "Mrs Robert Lee"."""
    return len(key) > 2 and key[0] in WIVES_TITLES and key[1] in MENS_NAMES


def _same_ends(labels: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """Full names such as "Dr Bob Lee" and "Lee, Robert E.", each with the longest of its kind."""

    def ends(label: str) -> str:
        key = key_of(given_name_first(label))
        if _is_husbands(key):
            return ""
        given, _, surname = name_parts(tuple(dropwhile(TITLES.__contains__, key)) or ("",))
        return f"{FULL_FORMS.get(given[0], given[0])} {surname[-1]}" if given else ""

    for members in _groups(enumerate(map(ends, labels))):
        longest = max(members, key=lambda label: (len(labels[label]), label))
        if len(members) <= _MAX_FULLER:
            yield from ((other, longest) for other in members - {longest})


def _used_alike(dataset: Dataset) -> Iterator[tuple[int, int, str]]:
    """Two words for one class: each person keeps to one, and both land on the same items.

    Classes that are merely confused fail the first test, since the same people use both.
    """
    if (answers := dataset.answers) is None:
        return
    named = answers.annotator[answers.answer] != ANONYMOUS
    item, person = answers.item[answers.answer][named], answers.annotator[answers.answer][named]
    label, ones = answers.label[named], np.ones(int(named.sum()))
    n_items, n_labels = dataset.shape
    by_item = sparse.csc_array((ones, (item, label)), (n_items, n_labels))
    by_person = sparse.csc_array((ones, (person, label)), (len(dataset.annotators), n_labels))
    choices = sparse.csr_array((ones, (item, np.arange(len(item)))), (n_items, len(item)))

    def is_commonest_reply(a: int, b: int, says_b: Any) -> bool:
        """Whether the people who say b mostly say it where the others say a."""
        theirs = choices[by_item[:, [a]].indices].indices
        replies = np.bincount(label[theirs[says_b[person[theirs]]]], minlength=b + 1)
        return replies[b] >= max(_MIN_PAIRS, replies.max(), _MIN_SHARE * replies.sum())

    together = sparse.csr_array(by_item.T @ by_item)
    for a in np.flatnonzero(together.max(axis=1).toarray() >= _MIN_PAIRS).tolist():
        row = slice(*together.indptr[a : a + 2])
        counts = np.where(together.indices[row] == a, 0, together.data[row])
        best = np.argsort(-counts, kind="stable")[:_PARTNERS]
        for b in together.indices[row][best[counts[best] >= _MIN_PAIRS]].tolist():
            of_a, of_b = by_person[:, [a, b]].toarray().T
            if (
                _keep_to_one(of_a, of_b)
                and is_commonest_reply(a, b, of_b > of_a)
                and is_commonest_reply(b, a, of_a > of_b)
            ):
                shared = int(by_item[:, [a]].multiply(by_item[:, [b]]).count_nonzero())
                yield (
                    a,
                    b,
                    (f"Each annotator keeps to one. They meet on {counted(shared, 'item')}."),
                )


def _keep_to_one(of_a: Any, of_b: Any) -> bool:
    """The arguments count each person's uses. Those who used a label once show nothing."""
    total = of_a + of_b
    if min(np.maximum(uses - 1, 0).sum() for uses in (of_a, of_b)) < _MIN_PAIRS:
        return False
    several = total > 1
    mixed = (2 * of_a * of_b / np.maximum(total - 1, 1))[several].sum() / total[several].sum()
    share = of_a[several].sum() / total[several].sum()
    return mixed <= _MAX_MIXING * 2 * share * (1 - share)
