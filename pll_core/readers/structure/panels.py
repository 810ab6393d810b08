"""Other choices of annotators among columns of one vocabulary, going by who agrees with whom."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from pll_core.readers.records.agreement import row_agreement
from pll_core.readers.records.name_hints import USUAL, is_one_person, label_hint
from pll_core.readers.structure.column_groups import stem
from pll_core.runtime.array_types import Indices

_MIN_ROWS, _MAX_IDLE = 50, 20


def other_panels(
    names: list[str], codes: Indices, voters: list[str], *, is_numeric: bool
) -> Iterator[list[str]]:
    """The voters with further columns that agree with them, or less those that do not.

    `codes` has a column for each of `names`. One further column alone is more likely the truth.
    """
    if len(codes) < _MIN_ROWS:
        return
    if (within := row_agreement(codes[:, np.isin(names, voters)])).support < 0.9:
        return

    def agrees(name: str, share: float) -> bool:
        others = codes[:, np.isin(names, [voter for voter in voters if voter != name])]
        pairs = np.c_[np.repeat(codes[:, names.index(name)], others.shape[1]), others.ravel()]
        return row_agreement(pairs[pairs.min(axis=1) >= 0]).kappa > share * within.kappa

    if all(map(is_one_person, voters)):
        idle = [name for name in names if name not in voters and 0 <= label_hint(name) < USUAL]
        if len(more := [name for name in idle[:_MAX_IDLE] if agrees(name, 0.5)]) > 1:
            yield [name for name in names if name in (*voters, *more)]
    elif is_numeric and len(voters) > 2:  # unlike words, numbers share their values by chance
        stems = Counter(map(stem, voters))
        ends = [name for name in {*voters[:2], *voters[-2:]} if stems[stem(name)] == 1]
        strays = [name for name in ends if not agrees(name, 0.2)]
        if 0 < len(strays) < len(voters) - 1:
            yield [name for name in voters if name not in strays]
