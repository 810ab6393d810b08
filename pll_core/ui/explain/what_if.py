"""What if it were this label: which other labels would change."""

import threading
from weakref import ref

import numpy as np
import streamlit as st

from pll_core.analysis.explain.what_if import Outcome, WhatIf
from pll_core.data.dataset import Dataset
from pll_core.inference.result import Result
from pll_core.runtime.cache import Cache
from pll_core.runtime.errors import counted
from pll_core.runtime.progress import Progress
from pll_core.ui import address
from pll_core.ui.cookies import visitor
from pll_core.ui.explain import bars, tiles
from pll_core.ui.explain.background import wait_warning, work_for
from pll_core.ui.explain.evidence import contenders
from pll_core.ui.explain.frame import ShownRun, section, side_by_side
from pll_core.ui.widgets import text

_MAX_CHANGES = 20
_refits: Cache[WhatIf] = Cache(12, capacity=200_000)
# Kept by dataset, not by result: a colleague's review must not discard a refit of minutes.
_outcomes: Cache[tuple[Outcome, ref[Result]]] = Cache(64)
_refit_locks: dict[str, threading.Lock] = {}  # by visitor: a refit takes as much memory as a run


def show(runs: list[ShownRun], row: int) -> None:
    result = runs[0].result
    names, likely = result.dataset.labels, contenders(runs, row)
    if len(names) < 2:
        return
    labels = [*likely.tolist(), *np.setdiff1d(np.arange(len(names)), likely).tolist()]
    section(
        "What if it were another label?",
        "Compares the run with and without this item settled on the label. The project does not "
        "change.",
    )
    options = [names[label] for label in labels]
    rival = options[int(labels[0] == result.fit.labels[row])]
    name = st.selectbox(
        "Suppose that it is", options, width=320, **address.choice("supposed", options, rival)
    )
    for shown in side_by_side(runs):
        if outcome := _outcome(shown, row, name):
            _report(shown.result.dataset, outcome)


def _outcome(shown: ShownRun, row: int, name: str) -> Outcome | None:
    project, result, question = shown.project, shown.result, (shown.run.id, row, name)
    dataset, lock = shown.data.dataset, _refit_locks.setdefault(visitor(), threading.Lock())

    def work(progress: Progress) -> None:
        while not lock.acquire(timeout=0.2):
            progress(0, "Waiting for your other refit")
        try:
            kept = _refits.get(result)
            what_if = kept.value if kept else WhatIf(result.dataset)
            _refits.put(result, None, what_if, len(dataset.items))
            outcome = what_if.outcome(shown.fitted, row, name, progress)
            _outcomes.put(dataset, question, (outcome, ref(result)))
        finally:
            lock.release()

    found = _outcomes.get(dataset, question)
    if found is None or found.value[1]() is not result:
        verb = "See what would change" if found is None else "Refit with the newer reviews"
        updates = result.method.can_update and not result.recipe.distinct_groups
        button = verb + wait_warning(result.seconds * (0.5 if updates else 2))
        work_for((project.folder, "what if", *question), work, button, now=False)
        found = _outcomes.get(dataset, question)
    return found.value[0] if found else None


def _report(dataset: Dataset, outcome: Outcome) -> None:
    def chip(label: int) -> str:
        return text.chip(outcome.names[label] if label >= 0 else "no label", label)

    def line(at: int) -> tuple[int, str]:
        shift = tiles.amount(f"{bars.share(outcome.was[at])} → {bars.share(outcome.becomes[at])}")
        labels = chip(outcome.after[at])
        if at < outcome.changed:
            labels = tiles.tagged({"from": chip(outcome.before[at]), "to": labels})
        return int(outcome.rows[at]), labels + shift

    changed, shifted = range(outcome.changed), range(outcome.changed, len(outcome.rows))
    if changed:
        text.notes([f"{counted(len(changed), 'other label')} would change."])
        some = f"The {_MAX_CHANGES} largest changes. " * (len(changed) > _MAX_CHANGES)
        text.faint(f"{some}The percentages are the probability of the new label, before and after.")
        st.html(tiles.strip(dataset, map(line, changed[:_MAX_CHANGES]), roomy=True))
    else:
        still = "" if shifted else " None would gain or lose a point of probability."
        text.notes([f"No other label would change.{still}"])
    if shifted:
        text.faint("These would keep their labels, but gain or lose the most probability.")
        st.html(tiles.strip(dataset, map(line, shifted), roomy=True))
    if outcome.estimated:
        text.faint(
            "This is an estimate, made by the quick update that follows a decision. A new run also "
            "tunes the model again, and may change other labels that are close to a tie."
        )
