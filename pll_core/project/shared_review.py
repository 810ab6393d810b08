"""A project under review: the state that all its reviewers in this process share."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from pll_core.data.dataset import Dataset
from pll_core.inference.pipeline import refit, run
from pll_core.inference.result import Recipe, Result
from pll_core.methods.base.problem import FitCache
from pll_core.project import background_jobs
from pll_core.review import audit
from pll_core.review.admission import Outcome, Seen
from pll_core.review.apply_decisions import apply_decisions
from pll_core.review.decisions import CANCEL, Decision
from pll_core.review.queue import Neighbours
from pll_core.runtime.cache import Cache
from pll_core.runtime.errors import InputError, quoted
from pll_core.runtime.progress import Progress, silent
from pll_core.storage.decision_log import DecisionLog
from pll_core.storage.store import ProjectStore

CLAIM_SECONDS = 300
OLDER_DATA = (
    "This run was made on older data: since then data was added or taken back, or labels were "
    "merged or struck out. It shows the items and labels as they were. Run again to bring it up "
    "to date."
)
_PAUSE_SECONDS = 1.5  # after the last decision, before the model learns from it
_MAX_WAIT = 20.0
_KEPT_RESULTS = 3


class SharedReview:
    def __init__(self, store: ProjectStore) -> None:
        self.store, self.log = store, DecisionLog(store.folder)
        self.moved: dict[int, int] = {}  # how many labels each run's last update changed
        self._claims: dict[tuple[str, str], tuple[str, float]] = {}  # by pool and item
        self._fit_caches: Cache[FitCache] = Cache(1)
        self._neighbours: Cache[Neighbours] = Cache(2)
        self._results: dict[int, tuple[Any, Result]] = {}
        self._last_decision = 0.0

    def _fit_cache(self, dataset: Dataset) -> FitCache:
        entry = self._fit_caches.get(dataset)
        return entry.value if entry else self._fit_caches.put(dataset, None, FitCache())

    def neighbours(self, run_id: int) -> Neighbours:
        """Among the items that this run was made on."""
        data = self.store.data(run_id)
        if entry := self._neighbours.get(data.dataset):
            return entry.value
        if (stored := data.derived_from_features.read("neighbours")) is None:
            stored = vars(Neighbours.of(data.dataset))
            data.derived_from_features.write("neighbours", stored)
        return self._neighbours.put(data.dataset, None, Neighbours(**stored))

    def settled(self) -> dict[str, str]:
        """Item to the label that its reviewers agree on."""
        with self.log.lock:
            return self.log.state.settled()

    def add_run(self, recipe: Recipe, progress: Progress = silent) -> int:
        """Run on the present data, with the reviewed items held fixed."""
        settled, data = self.settled(), self.store.data()
        dataset = data.dataset
        result = run(dataset.with_reviewed(settled), recipe, progress, self._fit_cache(dataset))
        progress(1, "Saving")
        return self.store.add_run(result, data.version)

    def result(self, run_id: int | None = None) -> Result:
        """A run's labels under the decisions so far, recalibrated by its audit."""
        run_id = run_id or self.store.default_run()
        stored, older = self.store.result(run_id), self.store.is_on_older_data(run_id)
        with self.log.lock:
            state = self.log.state
            kept, basis = self._results.pop(run_id, None), (stored, state, state.size, older)
            if kept is None or kept[0] != basis:
                own = audit.audit_in_force((a for a in self.log.audits if a.run == run_id), state)
                result = apply_decisions(stored, state.verdicts, own.checks(state) if own else [])
                if older:
                    fit = replace(result.fit, notes=[OLDER_DATA, *result.notes])
                    result = replace(result, fit=fit)
                kept = basis, result
            self._results = dict([*self._results.items(), (run_id, kept)][-_KEPT_RESULTS:])
            return kept[1]

    def record(
        self,
        run_id: int,
        reviewer: str,
        mode: str,
        lines: Sequence[tuple[str, str, str]],
        batch: str,
        seen: Seen,
    ) -> Outcome:
        """Write what a reviewer decided on a view of this run, and let the run learn from it."""
        known = self.store.data(run_id).dataset.positions
        if unknown := [item for _, item, _ in lines if item not in known]:
            raise InputError(f"This run's data has no item {quoted(unknown)}. Reload the page.")
        outcome = self.log.record(reviewer, mode, lines, batch, seen)
        self.learn_soon(run_id)
        return outcome

    def last_action(self, reviewer: str, mode: str) -> list[Decision]:
        """The lines of the reviewer's last action in this mode that still stands, if any."""
        with self.log.lock:
            return next(iter(self.log.state.recent(reviewer, 1, mode)), [])

    def undo(self, run_id: int, reviewer: str, target: str, batch: str = "") -> Outcome:
        """Take back the action that the reviewer was shown. `saved` has the lines taken back."""
        undone = self.log.undo(reviewer, target, batch)
        self.learn_soon(run_id)
        return Outcome(undone, (), "That was taken back already." * bool(target and not undone))

    def start_audit(
        self,
        size: int,
        run_id: int | None = None,
        seed: int | None = None,
        after: int | None = None,
    ) -> bool:
        """Draw an audit, unless one has been started since the audit numbered `after`."""
        run_id = run_id or self.store.default_run()
        drawn = audit.draw(self.result(run_id), size, np.random.default_rng(seed))
        return self.log.add_audit(run_id, *drawn, after)

    def open_audit(self, run_id: int) -> audit.Audit | None:
        """The newest audit, if it is not cancelled and items of this run's data still await it."""
        known = self.store.data(run_id).dataset.positions.keys()
        with self.log.lock:
            state = self.log.state
            for newest in self.log.audits[:1]:
                if not (newest.mode in state.cancelled or known.isdisjoint(newest.pending(state))):
                    return newest
        return None

    def cancel_audit(self, cancelled: audit.Audit, reviewer: str) -> None:
        """Its answers stay as decisions, but give no figure."""
        with self.log.lock:
            if not cancelled.pending(self.log.state):
                raise InputError("That audit was completed meanwhile, so its figure stays.")
            self.log.record(reviewer, cancelled.mode, [(CANCEL, "", "")], f"no {cancelled.mode}")

    def latest_estimate(self) -> tuple[audit.Audit, audit.Estimate] | None:
        with self.log.lock:
            found = audit.audit_in_force(self.log.audits, state := self.log.state)
            estimate = found.estimate(state) if found else None
        return (found, estimate) if found and estimate else None

    def claim(self, holder: str, items: Iterable[str], count: int = 1, pool: str = "") -> list[str]:
        """The first of these items that nobody else holds, instead of the holder's earlier ones.

        Only holders in the same `pool` are in each other's way. The queue and the grid share one.
        """
        with self.log.lock:
            now = time.monotonic()
            self._claims = {i: c for i, c in self._claims.items() if c[0] != holder and c[1] > now}
            free = (item for item in items if (pool, item) not in self._claims)
            taken = list(islice(free, count))
            self._claims |= {(pool, item): (holder, now + CLAIM_SECONDS) for item in taken}
            return taken

    def unlearned(self, run_id: int | None = None) -> int:
        """How many items' decisions this run has not seen."""
        dataset = self.store.result(run_id or self.store.default_run()).dataset
        seen = zip(dataset.items, dataset.reviewed or ("",) * len(dataset.items), strict=True)
        settled = self.settled()
        return sum(settled.get(item, "").casefold() != label.casefold() for item, label in seen)

    def update(self, run_id: int, progress: Progress = silent) -> None:
        """Refit a run in place with the decisions, and count the other labels that move."""
        settled, data, before = self.settled(), self.store.data(run_id), self.store.result(run_id)
        dataset = data.dataset
        after = refit(before, dataset.with_reviewed(settled), progress, self._fit_cache(dataset))
        if self.store.data(run_id).key != data.key or self.store.is_on_older_data(run_id):
            return  # the data changed meanwhile
        self.store.replace_run(run_id, after, data.version.labels)
        open_ = np.flatnonzero((after.dataset.fixed < 0) & (before.dataset.fixed < 0))
        self.moved[run_id] = sum(before.outcomes[row] != after.outcomes[row] for row in open_)

    def update_job(self, run_id: int) -> background_jobs.Job | None:
        return background_jobs.find((self.store.folder, "update", run_id))

    def learns(self, run_id: int) -> bool:
        """Whether the run follows the decisions. One on older data stays as it is."""
        return self.store.result(run_id).method.can_update and not self.store.is_on_older_data(
            run_id
        )

    def learn_soon(self, run_id: int) -> None:
        """Update a run in the background, once the reviewers pause."""
        self._last_decision = time.monotonic()

        def work(progress: Progress) -> None:
            while self.learns(run_id):
                began, wanted = time.monotonic(), self._last_decision
                while (now := time.monotonic()) < min(
                    self._last_decision + _PAUSE_SECONDS, began + _MAX_WAIT
                ):
                    progress(0, "Waiting for a pause")
                    time.sleep(max(min(0.2, began + _MAX_WAIT - now), 0))
                if self.unlearned(run_id):
                    self.update(run_id, progress)
                elif wanted == self._last_decision:
                    return

        background_jobs.start((self.store.folder, "update", run_id), work)
