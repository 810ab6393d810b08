"""Finding the benchmark sets under some paths, and running on each what suits it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pll_core.analysis.scoring.measurements import MeasurementCache, Row
from pll_core.benchmarks import (
    archive,
    candidate_sets,
    crowd,
    missing_labels,
    more_votes,
    review,
    speed,
)
from pll_core.benchmarks.findings.suite import planted_findings
from pll_core.benchmarks.papers import real
from pll_core.benchmarks.papers.protocols import QUICK_ITEMS
from pll_core.benchmarks.papers.sweeps import sweeps
from pll_core.benchmarks.plan import Plan
from pll_core.benchmarks.ranking_agreement import agreement
from pll_core.benchmarks.scale import suite as scale
from pll_core.benchmarks.waits.suite import waits
from pll_core.benchmarks.what_if import agreement_with_runs
from pll_core.data.dataset import Dataset
from pll_core.readers.load import load
from pll_core.runtime.errors import InputError
from pll_core.runtime.progress import Progress

_TABLES = (".csv", ".tsv", ".csv.gz", ".parquet")


def run_benchmark(
    paths: Sequence[Path], plan: Plan, cache: MeasurementCache, left_out: list[str]
) -> Iterator[Row]:
    """The suite's rows as they finish. `left_out` gains the sets that are over the plan's size."""
    if plan.suite == "waits":
        yield from waits([found for path in paths for found in _find(path, False)], plan, cache)
        return
    if plan.suite == "archive":
        yield from archive.suite([found for path in paths for found in _find(path, False)], plan)
        return
    if not paths and plan.suite == "scale":
        yield from scale.simulated(plan)
        return
    if not paths:
        raise InputError("Name a file with true labels, or a folder of such files.")
    sets = _sets(paths, plan, cache.progress, left_out)
    if plan.suite == "findings":
        yield from planted_findings([each[:2] for each in sets], plan.seed, cache.progress)
        return
    if plan.suite == "sweeps":
        yield from sweeps([(name, dataset) for name, dataset, _ in sets], plan, cache)
        return
    for name, dataset, simulate in sets:
        if not any(dataset.truth or ()):
            raise InputError(
                f'{name} has no true labels to score with. Add a "truth" column, or, if its one '
                "label an item is the true one, use --suite sweeps."
            )
        yield from _run(name, dataset, simulate, plan, cache)


def _sets(
    paths: Sequence[Path], plan: Plan, progress: Progress, left_out: list[str]
) -> Iterator[tuple[str, Dataset, bool]]:
    most, any_kept = plan.most_items or (QUICK_ITEMS if plan.quick else None), False
    for path in [found for given in paths for found in _find(given, plan.suite == "sweeps")]:
        for name, dataset, simulate in _datasets(path, plan, progress):
            if most and len(dataset.items) > most:
                left_out.append(name)
            else:
                any_kept = True
                yield name, dataset, simulate
    if not any_kept:
        raise InputError(f"Every set has more than {most:,} items. Raise --max-items.")


def _find(path: Path, tables: bool) -> list[Path]:
    """The benchmark sets at a path. A set is a file, or a folder that has a truth.csv."""
    if not path.is_dir() or (path / "truth.csv").exists():
        return [path]
    inside = sorted(path.iterdir(), key=lambda entry: entry.name.casefold())
    ends = (".mat", *_TABLES * tables)
    if sets := [p for p in inside if p.name.lower().endswith(ends) or (p / "truth.csv").exists()]:
        return sets
    kinds = ".mat file or table" if tables else ".mat file"
    raise InputError(f"{path} holds no {kinds} and no folder with a truth.csv. Check the path.")


def _datasets(path: Path, plan: Plan, progress: Progress) -> Iterator[tuple[str, Dataset, bool]]:
    """The datasets of one set: each with its name, and whether to simulate its annotations."""
    options: dict[str, Any] = {
        "image_encoder": plan.encoder,
        "text_encoder": plan.encoder,
        "progress": progress,
    }
    if not path.is_dir():
        yield Path(path.name.removesuffix(".gz")).stem, load(path, **options), False
        return
    name, options["truth"] = path.resolve().name, path / "truth.csv"
    items = [file for file in (path / "features.csv", path / "items.csv") if file.exists()]
    if plan.suite == "findings":  # it needs the pictures or texts themselves
        yield name, load(path / "truth.csv", items=items[-1:], **options), False
        return
    annotations = [
        file for file in sorted(path.glob("*.csv")) if file not in (*items, path / "truth.csv")
    ]
    for file in sorted(annotations, key=lambda file: file.name != "votes.csv"):
        title = name if file.name == "votes.csv" else f"{name}/{file.stem}"
        yield title, load(file, items=items, **options), False
        if len(items) == 2 and plan.suite not in ("ranking", "scale", "more-votes"):
            yield f"{title}, raw items", load(file, items=items[1], **options), False
    if not annotations:
        yield name, load(path / "truth.csv", items=items, **options), True


def _run(
    name: str, dataset: Dataset, simulate: bool, plan: Plan, cache: MeasurementCache
) -> Iterator[Row]:
    dataset = replace(dataset, gold=None)
    on_sets = dataset.answers is None
    if on_sets and dataset.features is None:
        raise InputError(f"{name} has no features, so no test accuracy can be measured. Add some.")
    if plan.suite in ("real", "sensitivity"):
        if not on_sets:
            raise InputError(
                f"{name} holds votes or single labels, and --suite {plan.suite} needs candidate "
                "sets. Use --suite accuracy for votes, or --suite sweeps for single labels."
            )
        table = real.real_table if plan.suite == "real" else real.sensitivity
        yield from table(name, dataset, plan, cache)
    elif plan.suite == "ranking":
        yield from () if simulate else agreement(name, dataset, plan, cache)
    elif plan.suite == "speed":
        for method in () if simulate else plan.methods or ("auto",):
            if method == "pll-if-svm" and dataset.features is not None:
                yield speed.impact_speed(name, dataset, plan.seed)
            else:
                yield speed.fit_cost(name, dataset, method, plan.seed)
    elif plan.suite == "scale":
        yield from () if simulate else scale.on_a_set(name, dataset, plan)
    elif plan.suite == "review":
        yield from () if simulate else review.effort(name, dataset, plan.seed, cache)
    elif plan.suite == "more-votes":
        single = dataset.answers is not None and dataset.answers.sizes.max() == 1
        yield from (
            more_votes.replays(name, dataset, plan.seed, cache) if single and not simulate else ()
        )
    elif plan.suite == "what-if":
        yield from () if simulate else [agreement_with_runs(name, dataset, plan.seed)]
    elif plan.suite == "none":
        yield from missing_labels.gains(name, dataset, plan.seed, cache) if on_sets else ()
    elif plan.suite == "departures":
        for method in (plan.methods or candidate_sets.METHODS) if on_sets else ():
            yield from candidate_sets.departures(
                name, dataset, method, plan.folds or 5, plan.seed, cache
            )
    elif on_sets:
        for method in plan.methods or candidate_sets.METHODS:
            yield candidate_sets.accuracy(
                name, dataset, method, plan.settings, plan.folds, plan.seed, cache
            )
    elif simulate:
        yield from crowd.captions(
            name, dataset, plan.methods or ("auto", "majority"), plan.settings, plan.seed, cache
        )
    else:
        yield from crowd.votes(
            name, dataset, plan.methods or crowd.METHODS, plan.settings, plan.seed, cache
        )
