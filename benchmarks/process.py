"""Running a command on one thread, what it cost, and on which CPU."""

import os
import platform
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"),
    "1",
)
_EXTENSIONS = "avx2", "avxvnni", "avx512bw", "avx512vnni", "amx-int8", "dotprod"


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


def require_one_core() -> None:
    """For this process and its children, where the system allows it."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def describe_cpu() -> str:
    """With the instructions that matter, and any limit on those that are compiled."""
    info, features = Path("/proc/cpuinfo"), get_host_cpu_features()
    found = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    parts = [
        f"{found[1] if found else platform.machine()} ({get_host_cpu_name()})",
        " ".join(filter(features.get, _EXTENSIONS)),
        *(f"{n}={value}" for n, value in os.environ.items() if "NUMBA_CPU" in n),
    ]
    return ", ".join(filter(None, parts))
