"""Marks for "no answer", such as NA, - or -1, told from labels by whether people agree on them."""

import re
from functools import cache, lru_cache

import numpy as np

from pll_core.readers.records.agreement import Agreement, agreement
from pll_core.readers.records.file_content import Alternative, ReadOptions, UndecidedError
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.cells import plain_number
from pll_core.runtime.array_types import Indices

MARKS = frozenset(
    {
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "#null!",
        "nan",
        "<na>",
        "null",
        "\\n",
        "nil",
        "-",
        "--",
        "–",
        "—",
        ".",
        "?",
        "*",
    }
)
_MARK_OR_LABEL = frozenset({"none", "missing", "skip", "skipped", "abstain", "-1"})
_CODES = frozenset({"-9", "-99", "-999", "99", "999"})
_WHOLE = re.compile(r"-?\d{1,9}")
_MAX_VOTES, _ENOUGH_MARKS = 30_000, 15


def without(cells: Categorical[str], marks: "frozenset[str] | tuple[str, ...]") -> Categorical[str]:
    """The cells with these marks made empty, in any letter case."""
    if not (folded := _folded(marks)):
        return cells
    plain = list(map(str.casefold, cells.values))
    if re.search(r"\d", "".join(folded)):
        plain = list(map(plain_number, plain))
    if folded.isdisjoint(plain):
        return cells
    found = {cell for cell, own in zip(cells.values, plain, strict=True) if own in folded}
    return cells.map(lambda cell: "" if cell in found else cell)


@lru_cache
def _folded(marks: "frozenset[str] | tuple[str, ...]") -> set[str]:
    return {plain_number(mark.strip().casefold()) for mark in marks} - {""}


def are_codes(values: list[str]) -> bool:
    """Whether these are several codes of two capitals, among which NA may well be one."""
    return len(values) > 1 + ("" in values) and all(re.fullmatch("([A-Z]{2})?", v) for v in values)


def find_marks(
    file: str, item: Indices, cells: Categorical[str], options: ReadOptions, *, gaps: int | None
) -> tuple[str, ...]:
    """The marks among these votes that stand for no answer. Raises if the user has to say.

    `gaps` counts the empty cells if these are a wide table's. A mark may stand in their place if
    there are none, or it far outnumbers them. Otherwise it is in doubt only if it swamps the rest.
    """
    if options.missing is not None:
        return options.missing
    shares = dict(zip(cells.values, cells.counts() / max(len(cells), 1), strict=True))
    shares.pop("", None)
    found: list[str] = []

    @cache
    def sample() -> tuple[Indices, Categorical[str]]:
        sampled = np.arange(item.max(initial=0) + 1) % (1 + len(item) // _MAX_VOTES) == 0
        rows = np.flatnonzero(sampled.take(item))
        return item[rows], cells.take(rows)

    for value in sorted(shares, key=shares.__getitem__, reverse=True)[:50]:
        folded = plain_number(value.casefold())
        is_full = gaps is not None and (not gaps or shares[value] * len(cells) > max(2 * gaps, 10))
        usual = folded in MARKS or _is_code(folded, list(shares))
        suspect = usual or (folded in _MARK_OR_LABEL and "-2" not in cells)
        if not (suspect or is_full) or (shares[value] < 0.4 and not (is_full and suspect)):
            count = shares[value] * len(cells) / (1 if is_full else 3)
            is_odd = count >= _ENOUGH_MARKS and _is_off_scale(folded, list(shares))
            if is_odd or (is_full and count >= 2 * _ENOUGH_MARKS and 2 < len(shares) <= 12):
                own, rest = _agreements(*sample(), found, value)
                if rest.support > 0.9 and own.kappa < min(
                    0.03, rest.kappa / (10 if is_odd else 40)
                ):
                    raise _undecided(file, value, shares[value], found)
            continue
        if folded in _MARK_OR_LABEL - {"-1"} and len(shares) - len(found) == 2:
            continue  # without it, there would be nothing to choose from
        own, rest = _agreements(*sample(), found, value)
        unshared = rest.support > 0.9 and own.kappa < rest.kappa / 4
        shared = own.support > 0.5 and own.kappa > rest.kappa / 2
        if is_full and value == "NA" and are_codes(list(shares)):
            if gaps or shared or own.kappa > max(rest.kappa / 2, 0.2):
                continue  # a code among codes, as for North America
            unclear = not unshared
            found += [value] * unshared
        elif not is_full:
            unclear = (usual or own.pairs > 200) and own.kappa < 0.05 and unshared
        elif (usual and not (shared and shares[value] > 0.1 and folded in MARKS)) or (
            folded == "-1" and unshared
        ):
            found.append(value)
            continue
        elif suspect:
            # Gaps agree somewhat too, where some items had fewer annotators than others.
            is_common = shares[value] > (0.2 if rest.support > 0.9 else 0.45)
            unclear = usual or (not shared and (unshared or is_common))
        else:
            unclear = unshared and own.kappa < 0.03 and len(shares) - len(found) > 2
        if unclear:
            raise _undecided(file, value, shares[value], found)
    return tuple(found)


def _undecided(file: str, value: str, share: float, found: list[str]) -> UndecidedError:
    return UndecidedError(
        f'{file}: "{value}" fills {share:.0%} of the answers, and could be a label '
        "or a mark for no answer.",
        [
            Alternative(f'"{value}" means no answer', {"missing": (*found, value)}),
            Alternative(f'"{value}" is a label', {"missing": tuple(found) or ("",)}),
        ],
    )


def _is_off_scale(value: str, values: list[str]) -> bool:
    """Whether this is 0, a number well beyond the other labels, or a lone word among numbers."""
    others = [other for other in map(plain_number, values) if other.casefold() != value]
    if not 2 <= len(others) <= 100:
        return False
    numbers = [int(other) for other in others if _WHOLE.fullmatch(other)]
    if value == "0" or len(numbers) < len(others):
        return value == "0"
    if not _WHOLE.fullmatch(value):
        return not re.search(r"\d", value)
    return not min(numbers) - 1 <= int(value) <= max(numbers) + 1


def _is_code(value: str, values: list[str]) -> bool:
    """Whether this is a number such as -1 or 99 that lies off the scale of the other labels."""
    if value not in _CODES and value != "-1":
        return False
    others = [v for v in map(plain_number, values) if v != value and v.casefold() not in MARKS]
    numbers = [int(other) for other in others if other.lstrip("-").isdecimal()]
    if not numbers:
        return bool(others)
    if value == "-1":
        return min(numbers) >= 0 and max(numbers) > 1
    return max(map(abs, numbers)) < abs(int(value)) / 2


def _agreements(
    item: Indices, cells: Categorical[str], found: list[str], value: str
) -> tuple[Agreement, Agreement]:
    """The agreement on whether a vote is this value, and that among the other votes."""
    cells = without(cells, tuple(found))
    rows = np.flatnonzero(cells.where())
    item, codes = item[rows], cells.codes[rows]
    marked = codes == cells.code_of.get(value, -1)
    return agreement(item, marked.astype(np.int8)), agreement(item[~marked], codes[~marked])
