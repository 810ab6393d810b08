"""`pll benchmark`."""

import json
from argparse import Namespace
from typing import Any

from pll_core.cli.console import ProgressLine, emit, printable, say
from pll_core.evaluation import peers
from pll_core.evaluation.benchmark import Plan, run_benchmark


def _line(cells: list[Any]) -> bytes:
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    return printable(f"| {' | '.join(shown)} |\n").encode()


def benchmark(options: Namespace) -> None:
    """Rows are printed as they finish, as Markdown tables."""
    plan = Plan(
        options.suite,
        options.method,
        dict(options.set),
        options.folds,
        options.seed,
        options.encoder,
        options.cache,
    )
    header: list[str] = []
    for row in run_benchmark(options.paths, plan, ProgressLine()):
        if options.json:
            emit(f"{json.dumps(row)}\n".encode())
            continue
        if list(row) != header:
            emit(b"\n" * bool(header) + _line(list(row)) + _line(["---"] * len(row)))
            header = list(row)
        emit(_line(list(row.values())))
    if "annotations" in header and len(peers.available()) < 2:
        say('To run crowd-kit and CROWDLAB beside these: pip install ".[peers]"')
