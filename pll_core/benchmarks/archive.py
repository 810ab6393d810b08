"""Naming the faces of an archive from embeddings, and how the cost grows with its size."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from pll_core.analysis.scoring.measurements import Row
from pll_core.analysis.scoring.metrics import calibration_error
from pll_core.benchmarks.captioned import captioned_archive
from pll_core.benchmarks.plan import Plan
from pll_core.benchmarks.scale.isolated_run import in_new_process
from pll_core.data.dataset import Dataset
from pll_core.inference.pipeline import disambiguate
from pll_core.readers.load import load
from pll_core.runtime.errors import InputError

SIZES = (20_000, 200_000)
_NAMED, _ABSENT = 0.85, 0.33  # the share of faces that a caption names, and of captions with more


def simulated_archive(
    faces: int, people: int, width: int = 128, noise: float = 0.7, seed: int = 0
) -> Dataset:
    """Photos of one to four people, a few of whom appear very often.

    The true label is empty for a face that its caption does not name. The item's id ends with the
    number of its person.
    """
    rng = np.random.default_rng(seed)
    fame = 1 / np.arange(1, people + 1) ** 0.8
    person = rng.permutation(
        np.r_[np.arange(people), rng.choice(people, faces - people, p=fame / fame.sum())]
    )
    photo = np.repeat(np.arange(faces), rng.choice([1, 2, 3, 4], faces, p=[0.35, 0.35, 0.2, 0.1]))[
        :faces
    ]
    again = np.ones(faces, dtype=bool)  # nobody is twice in a photo, so a repeat gets its own
    again[np.unique(photo * people + person, return_index=True)[1]] = False
    photo[again] = photo.max() + 1 + np.arange(again.sum())
    named, more = rng.random(faces) < _NAMED, np.flatnonzero(rng.random(photo.max() + 1) < _ABSENT)
    cells = np.r_[photo[named], more], np.r_[person[named], rng.choice(person, len(more))]
    captions = sparse.csr_array((np.ones(len(cells[0])), cells), (photo.max() + 1, people))
    features = rng.standard_normal((people, width), np.float32)[person]
    features += np.float32(noise) * rng.standard_normal((faces, width), np.float32)
    labels = tuple(f"person {number}" for number in range(people))
    return Dataset(
        tuple(f"face {row} of {own}" for row, own in enumerate(person)),
        labels,
        captions[photo],
        features,
        truth=tuple(
            labels[p] * bool(on) for p, on in zip(person, captions[photo, person], strict=True)
        ),
        groups=tuple(map(str, photo)),
    )


def suite(folders: Sequence[Path], plan: Plan) -> Iterator[Row]:
    """Each folder's archive, or without any the simulated ones."""
    if not folders:
        yield from growth(plan.seed)
    for folder in folders:
        if (folder / "embeddings.npy").exists():
            yield embedded_archive(folder, plan.seed)
        elif (folder / "captions.csv").exists():
            yield from captioned_archive(folder, plan.seed)
        else:
            raise InputError(
                f"{folder} has neither embeddings.npy nor captions.csv. See docs/benchmarks.md."
            )


def growth(seed: int) -> Iterator[Row]:
    """Each size has a quarter as many people as faces, and is fitted in a new process."""
    rows: list[Row] = []
    for faces in SIZES:
        rows.append({"set": "simulated"} | in_new_process(_simulated, faces, seed))
        yield rows[-1] | {"times the first": rows[-1]["seconds"] / rows[0]["seconds"]}


def embedded_archive(folder: Path, seed: int) -> Row:
    """The folder has candidates.csv, embeddings.npy and truth.csv, where no label means none."""
    return {"set": folder.resolve().name} | in_new_process(_embedded, folder, seed)


def _simulated(faces: int, seed: int) -> Row:
    return _measured(simulated_archive(faces, faces // 4, seed=seed), seed)


def _embedded(folder: Path, seed: int) -> Row:
    files = {"items": folder / "embeddings.npy", "truth": folder / "truth.csv"}
    return _measured(
        load(folder / "candidates.csv", items=files["items"], truth=files["truth"]), seed
    )


def _measured(dataset: Dataset, seed: int) -> Row:
    started = time.process_time()
    result = disambiguate(dataset, distinct_groups=True, allow_none=True, seed=seed)
    seconds = time.process_time() - started
    truth = np.array(dataset.truth, dtype=object)
    right = np.array(result.labels, dtype=object) == truth
    return {
        "faces": len(dataset.items),
        "names": len(dataset.labels),
        "right": float(right.mean()),
        "unnamed found": float(right[truth == ""].mean()),
        "calibration error": calibration_error(result.confidence, right),
        "seconds": seconds,
    }
