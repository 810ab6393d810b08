"""Long work in a background thread, so that it outlives the page that started it."""

import logging
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from pll_core.errors import InputError
from pll_core.progress import Progress

_log = logging.getLogger(__name__)
_jobs: dict[Hashable, "Job"] = {}
_lock = threading.Lock()


class _CancelledError(Exception):
    pass


@dataclass
class Job:
    """`problem` says, once the job has ended, why it gave nothing; it is "" after a success."""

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
            raise _CancelledError
        self.done, self.step = float(done), step

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._report)
        except _CancelledError:
            self.problem = "The run was cancelled. Earlier results are unchanged."
        except InputError as error:
            self.problem = str(error)
        except MemoryError:
            self.problem = (
                "The machine ran out of memory. Split the job, or use the automatic method."
            )
        except Exception as error:
            _log.exception("A background job failed")
            self.problem = f"The run failed ({type(error).__name__}). The terminal has the details."
        finally:
            self.ended.set()


def start(key: Hashable, work: Callable[[Progress], object]) -> Job:
    """Start the work, unless a job with this key is still running."""
    with _lock:
        if key not in _jobs or not _jobs[key].running:
            _jobs[key] = Job()
            threading.Thread(target=_jobs[key]._run, args=(work,), daemon=True).start()
        return _jobs[key]


def find(key: Hashable) -> Job | None:
    """The latest job with this key, running or ended."""
    return _jobs.get(key)


def is_running(key: Hashable) -> bool:
    job = find(key)
    return job is not None and job.running
