import math
import os
import signal
import time

import numba
import psutil
import pytest

import awe
from awe.studies.pool import Lost
from awe.studies.runner import Runner


def test_results_keep_their_order_and_errors_reach_the_caller():
    with Runner(2) as runner:
        assert runner.map(math.sqrt, [9, 1, 4]) == [3, 1, 2]
        with pytest.raises(ValueError, match="domain"):
            runner.map(math.sqrt, [1, -1, 4])
        with pytest.raises(awe.SolveError, match="exit status 3"):
            runner.map(os._exit, [3])
        assert runner.map(math.sqrt, [16]) == [4]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_case_that_hangs_or_crashes_fails_alone(workers):
    def misbehave(case):
        if case == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        return time.sleep(1000) if case == "hangs" else case

    before = psutil.Process().children()
    with Runner(workers, timeout=0.5) as runner:
        found = runner.map(misbehave, [1, "killed", 2, "hangs", 3], lost=lambda lost: lost)
    assert [one.status if isinstance(one, Lost) else one for one in found] == [
        *(1, "crashed", 2, "timeout", 3)
    ]
    assert psutil.Process().children() == before


def test_a_case_whose_worker_is_killed_once_is_run_again(tmp_path):
    def unlucky(case):
        if not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return case

    with Runner(1) as runner:
        assert runner.map(unlucky, [1, 2]) == [1, 2]


def test_compiling_is_no_part_of_a_cases_time():
    def compile_slowly(case):
        with numba.core.compiler_lock.global_compiler_lock:
            time.sleep(1.2)
        return case

    with Runner(1, timeout=0.5) as runner:
        assert runner.map(compile_slowly, [1]) == [1]


def test_only_a_few_cases_are_drawn_ahead():
    cases = ((k, k) for k in range(10**9))
    with Runner(2) as runner:
        next(runner.stream(abs, cases))
    assert next(cases)[0] < 5
