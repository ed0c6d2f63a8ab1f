"""Run independent cases on the local cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Self, TypeVar

from awe.core.errors import InputError, Problem, SolveError, Source

Case = TypeVar("Case")
Result = TypeVar("Result")
Progress = Callable[[str], None]


class Runner:
    """A pool of `workers` processes, by default one for each core. One worker is this process.

    Tasks, cases and results must pickle. Use it in a `with` block, which ends the processes.
    """

    def __init__(self, workers: int | None = None, progress: Progress | None = None) -> None:
        if workers is not None and workers < 1:
            raise InputError(Problem(Source(path="workers"), f"found {workers}", "Give 1 or more."))
        self.workers, self._progress = workers or usable_cores(), progress
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            # After Ctrl-C or an error, nobody waits for the cases that are still running.
            processes = list(self._pool._processes.values())
            self._pool.shutdown(wait=False, cancel_futures=True)
            for process in processes:
                process.terminate()

    def map(
        self, task: Callable[[Case], Result], cases: Iterable[Case], label: str = "cases"
    ) -> list[Result]:
        """The result of each case, in their order."""
        cases, results = list(cases), {}
        if self.workers == 1 or len(cases) == 1:
            finished = ((index, task(case)) for index, case in enumerate(cases))
        else:
            pool = self._started(len(cases))
            futures = {pool.submit(task, case): index for index, case in enumerate(cases)}
            finished = ((futures[future], future.result()) for future in as_completed(futures))
        try:
            for index, result in finished:
                results[index] = result
                if self._progress:
                    self._progress(f"{len(results)} of {len(cases)} {label}")
        except BrokenProcessPool:
            raise SolveError("A worker process died. Try again with fewer workers.") from None
        return [results[index] for index in range(len(cases))]

    def _started(self, cases: int) -> ProcessPoolExecutor:
        # A fork keeps the loaded kernels and the user's laws, and needs no `__main__` guard.
        method = "fork" if "fork" in multiprocessing.get_all_start_methods() else None
        self._pool = self._pool or ProcessPoolExecutor(
            min(self.workers, cases), multiprocessing.get_context(method), _leave_interrupts
        )
        return self._pool


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _leave_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
