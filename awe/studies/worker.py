"""A process that runs cases one at a time, so that a crash or a hang costs only one of them."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

Task = Callable[[Any], Any]

_IS_POSIX = os.name == "posix"
_ORPHAN_CHECK = 0.25
_scratch: Path | None = None


class Raised(NamedTuple):
    """What a worker answers in place of a result, for its driver to raise."""

    error: Exception


class Worker:
    """The driver's end of such a process. Its first message says that it is ready."""

    def __init__(self, task: Task | bytes) -> None:
        """A pickled `task` gets a new interpreter, since a Dask worker may not fork."""
        self.pipe, theirs = multiprocessing.Pipe()
        self._scratch = tempfile.mkdtemp(prefix="awe-worker-")
        self._process: Any
        if isinstance(task, bytes):
            Path(self._scratch, "task").write_bytes(task)
            start = f"from {__name__} import serve_pickled; serve_pickled()"
            self._process = subprocess.Popen(
                [sys.executable, "-c", start, str(theirs.fileno()), self._scratch],
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            self._wait = self._process.wait
        else:
            # A fork keeps the loaded kernels and the user's code, and needs no `__main__` guard.
            context: Any = multiprocessing.get_context("fork" if _IS_POSIX else None)
            self._process = context.Process(target=_serve, args=(task, theirs, self._scratch))
            self._process.start()
            self._wait = lambda: self._process.join() or self._process.exitcode
        theirs.close()
        self.is_ready = False

    def stop(self) -> str:
        """End the process and all that it started. Returns how it ended."""
        if _IS_POSIX:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        code = self._wait()
        self.pipe.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"


def scratch_folder() -> Path | None:
    """A folder that lasts as long as this worker. None outside a worker."""
    return _scratch


def serve_pickled() -> None:
    pipe, scratch = Connection(int(sys.argv[1])), sys.argv[2]
    try:
        task = pickle.loads(Path(scratch, "task").read_bytes())
    except Exception as error:
        pipe.send(Raised(error))
    else:
        _serve(task, pipe, scratch)


def _serve(task: Task, pipe: Connection, scratch: str) -> None:
    global _scratch
    _scratch = Path(scratch)
    if _IS_POSIX:
        os.setpgrp()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what a case prints must not spoil the driver's JSON
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with_driver, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            pipe.send_bytes(_answer(task, pipe.recv()))
    _end()


def _answer(task: Task, case: Any) -> bytes:
    try:
        return pickle.dumps(task(case))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return pickle.dumps(Raised(error))


def _end_with_driver(driver: int) -> None:
    while os.getppid() == driver:
        time.sleep(_ORPHAN_CHECK)
    _end()


def _end() -> None:
    shutil.rmtree(str(_scratch), ignore_errors=True)
    if _IS_POSIX:
        os.killpg(0, signal.SIGKILL)  # its own group, which `_serve` made
    os._exit(0)
