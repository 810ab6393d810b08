"""Items x labels as the columns of a table."""

from collections.abc import Sequence

import numpy as np

from pll_core.data.outcomes import NONE, OUTCOMES
from pll_core.runtime.array_types import Matrix, Vector
from pll_core.runtime.errors import InputError
from pll_core.runtime.sparse_rows import SparseRows

_MOST_CELLS = 50_000_000


def label_columns(prefix: str, labels: Sequence[str], values: Matrix) -> dict[str, Vector]:
    """A column ``PREFIX:LABEL`` for each label, and ``PREFIX_none`` for none of the candidates."""
    if isinstance(values, SparseRows) and (cells := len(values) * len(labels)) > _MOST_CELLS:
        raise InputError(
            f"A column for each of {len(labels):,} labels would make {cells:,} cells, and the "
            f"limit is {_MOST_CELLS:,}. Export without them: the table has each item's confidence "
            "and runner-up."
        )
    every = dict(zip(labels, np.asarray(values).T, strict=True))
    columns = {f"{prefix}:{name}": each for name, each in every.items() if name not in OUTCOMES}
    return columns | ({f"{prefix}_none": every[NONE]} if NONE in every else {})
