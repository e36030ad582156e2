"""Running a command on one thread, and what it cost."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"),
    "1",
)


@dataclass
class Cost:
    cpu_minutes: float
    peak_gigabytes: float
    seconds: float


def run_module(*arguments: object) -> Cost:
    return run_python("-m", *arguments)


def run_python(*arguments: object, **variables: str) -> Cost:
    """With its output on standard error."""
    command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    environment = os.environ | ONE_THREAD | variables
    child = subprocess.Popen(command, env=environment, stdout=sys.stderr)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    unit = 1 if sys.platform == "darwin" else 1024
    minutes = (usage.ru_utime + usage.ru_stime) / 60
    return Cost(minutes, usage.ru_maxrss * unit / 1e9, time.perf_counter() - start)


def require_one_thread() -> None:
    """Starts this program again if need be, since thread pools are sized on import."""
    if not ONE_THREAD.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | ONE_THREAD)
