"""Long work in a background thread, so that it outlives the page that started it."""

import logging
import threading
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from pll_core.runtime.errors import CancelledError, InputError, describe_failure
from pll_core.runtime.progress import Progress

_log = logging.getLogger(__name__)
_jobs: dict[Hashable, "Job"] = {}
_lock = threading.Lock()
_MAX_ENDED_JOBS = 1000
starter = ContextVar("starter", default="")  # the visitor on whose behalf this thread starts jobs


@dataclass(eq=False)
class Job:
    """The state of one background job. `problem` says why it failed, and is "" otherwise."""

    owner: str = field(default_factory=starter.get)
    done: float = 0.0
    step: str = "Starting"
    problem: str = ""
    ended: threading.Event = field(default_factory=threading.Event)
    cancelled: threading.Event = field(default_factory=threading.Event)

    @property
    def running(self) -> bool:
        return not self.ended.is_set()

    def _report(self, done: float, step: str) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.done, self.step = float(done), step

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._report)
        except Exception as error:
            self.problem = describe_failure(error)
            if not isinstance(error, CancelledError | InputError | MemoryError):
                _log.exception("A background job failed")
        finally:
            self.ended.set()


def start(key: Hashable, work: Callable[[Progress], object]) -> Job:
    """Start the work, unless a job with this key is still running.

    So a key must say all that decides the outcome. A project's keys are its folder, or tuples that
    begin with it.
    """
    with _lock:
        if key not in _jobs or not _jobs[key].running:
            _jobs.pop(key, None)
            for old in [old for old, job in _jobs.items() if not job.running][:-_MAX_ENDED_JOBS]:
                del _jobs[old]
            _jobs[key] = Job()
            threading.Thread(target=_jobs[key]._run, args=(work,), daemon=True).start()
        return _jobs[key]


def find(key: Hashable) -> Job | None:
    """The latest job with this key, running or ended."""
    return _jobs.get(key)


def is_running(key: Hashable) -> bool:
    job = find(key)
    return job is not None and job.running


def ended_jobs() -> set[Job]:
    with _lock:
        return {job for job in _jobs.values() if not job.running}


def stop_all(folder: Path) -> None:
    """Cancel everyone's jobs on this project, and wait until they have ended."""
    with _lock:
        keys = [key for key in _jobs if (key[0] if isinstance(key, tuple) else key) == folder]
        found = [_jobs[key] for key in keys]
    for job in found:
        job.cancelled.set()
    for job in found:
        job.ended.wait()
