"""Benchmark cells, kept on disk so that an interrupted run resumes."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from pll_core.dataset import Dataset
from pll_core.files import written_whole
from pll_core.progress import Progress

Row: TypeAlias = dict[str, Any]


@cache
def _code_digest() -> str:
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for part in ("numerics", "features", "methods", "review", "evaluation"):
        for file in sorted((package / part).glob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _data_digest(dataset: Dataset) -> str:
    digest = hashlib.sha256(repr((dataset.truth, dataset.groups)).encode())
    answers = () if dataset.answers is None else vars(dataset.answers).values()
    for values in (dataset.candidates, dataset.features, *answers):
        if values is not None:
            digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


class Cells:
    """A cell is reused only if its data, its description and the methods' code are unchanged."""

    def __init__(self, folder: Path | None, progress: Progress) -> None:
        self.folder, self.progress = folder, progress

    def get(self, dataset: Dataset, description: str, measure: Callable[[], Row]) -> Row:
        file = None
        if self.folder:
            key = hashlib.sha256((_code_digest() + _data_digest(dataset) + description).encode())
            file = self.folder / f"{key.hexdigest()[:32]}.json"
        if file and file.exists():
            return json.loads(file.read_text(encoding="utf-8"))
        self.progress(0, description)
        row = measure()
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(file) as stream:
                stream.write(json.dumps(row).encode())
        return row
