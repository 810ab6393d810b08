"""Groups of duplicates, ordered by the harm that they do."""

import re
from dataclasses import dataclass

import numpy as np

from pll_core.analysis.findings.scan import Scan
from pll_core.analysis.findings.texts import plain_text
from pll_core.data.dataset import Dataset
from pll_core.inference.result import Result
from pll_core.runtime.array_types import Indices

_SPLIT = re.compile(r"((data|dataset)[ _-]?)?(split|subset|partition)([ _-]?name)?", re.I)


@dataclass(frozen=True, eq=False)
class Duplicates:
    """`labels` and `splits` are those that its items have, the label with most support first.

    With `other_texts`, one picture comes with several texts, so its labels may rightly differ.
    """

    rows: Indices
    exact: bool
    labels: tuple[str, ...]
    splits: tuple[str, ...]
    other_texts: bool

    @property
    def conflict(self) -> bool:
        return len(self.labels) > 1

    @property
    def leaks(self) -> bool:
        return len(self.splits) > 1


def duplicates(result: Result, scan: Scan) -> list[Duplicates]:
    """Conflicting labels come first, then groups in several splits, then the largest."""
    dataset, labels, found = result.dataset, result.outcomes, []
    splits, texts = _splits(dataset), dataset.texts if dataset.pictures else None
    # A person's decision outweighs any number of the model's labels.
    weights = np.nan_to_num(result.confidence) + len(labels) * (dataset.fixed >= 0)
    rows = np.flatnonzero(np.bincount(scan.near)[scan.near] > 1)
    rows = rows[np.argsort(scan.near[rows], kind="stable")]
    for group in np.split(rows, np.flatnonzero(np.diff(scan.near[rows])) + 1) if len(rows) else ():
        support: dict[str, float] = {}
        for row in (members := sorted(group.tolist(), key=dataset.items.__getitem__)):
            support[labels[row]] = support.get(labels[row], 0) + weights[row]
        found.append(
            Duplicates(
                np.array(members),
                exact=len(set(scan.exact[group].tolist())) == 1,
                labels=tuple(sorted(filter(None, support), key=lambda n: (-support[n], n))),
                splits=tuple(sorted({splits[row] for row in members} - {""})) if splits else (),
                other_texts=texts is not None and len({plain_text(texts[r]) for r in members}) > 1,
            )
        )
    return sorted(
        found, key=lambda g: (not g.conflict, not g.leaks, -len(g.rows), dataset.items[g.rows[0]])
    )


def _splits(dataset: Dataset) -> list[str]:
    columns = dataset.other_columns()
    names = sorted(filter(_SPLIT.fullmatch, columns), key=lambda name: name.casefold() != "split")
    return [(cell or "").casefold() for cell in columns[names[0]].to_pylist()] if names else []
