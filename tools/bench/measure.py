"""One contender of one workload, as a process that race.py drives."""

import math
import multiprocessing
import sys
import time
import timeit
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from tools.bench.agreement import summarize_pass
from tools.bench.libraries import hr, library_of
from tools.bench.workload import OURS, Epochs, Run, Unavailable, all_workloads

# Quick calls are timed in runs this long, which hides the clock's own cost.
_SAMPLE_SECONDS = 0.002

# Other settings of headrace, which a group may ask for.
TWO_THREADS = f"{OURS}, 2 threads"
AVX2 = f"{OURS}, AVX2"
_VARIANTS = {TWO_THREADS: lambda: hr.set_num_threads(2), AVX2: lambda: hr.set_simd_target("avx2")}


def _kilobytes(path: str, key: str) -> int:
    lines = Path(path).read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(key))


class _Memory:
    """The most that the process has grown by, and the most that its workers have held alone."""

    def __init__(self) -> None:
        Path("/proc/self/clear_refs").write_text("5")  # Resets VmHWM.
        self._start = _kilobytes("/proc/self/status", "VmRSS")

    def peak_bytes(self) -> int:
        workers = sum(
            _kilobytes(f"/proc/{child.pid}/smaps_rollup", "Private_Dirty")
            + _kilobytes(f"/proc/{child.pid}/status", "VmHWM")
            - _kilobytes(f"/proc/{child.pid}/status", "VmRSS")
            for child in multiprocessing.active_children()
        )
        return 1024 * (max(0, _kilobytes("/proc/self/status", "VmHWM") - self._start) + workers)


def _drain(batches: Iterable[Any]) -> None:
    for _data, _labels in batches:
        pass


class Contender:
    def start(self, workload_name: str, name: str, run: Run) -> tuple[str, list[str], float]:
        """Sets up and runs once. Gives the library, every contender's name and the seconds."""
        workload = all_workloads()[workload_name]
        library = library_of(name).load(workload.group.threads)
        if name in _VARIANTS:
            _VARIANTS[name]()
            name = OURS
        contenders = workload.contenders(run)
        contender = contenders[name]
        self._memory = _Memory()
        self._result: Callable[[], Any]
        if isinstance(contender, Epochs):
            batches = contender.make()
            self._timer = timeit.Timer(lambda: _drain(batches))
            self._result = lambda: summarize_pass(batches)
        else:
            self._timer = timeit.Timer(contender)
            self._result = lambda: np.asarray(contender())
        self._seconds = self._timer.timeit(1)
        return library, list(contenders), self._seconds

    def take_turn(self, seconds: float) -> list[float]:
        """Times of one call or pass each, for this long and at least once."""
        deadline = time.monotonic() + seconds
        times: list[float] = []
        while not times or time.monotonic() < deadline:
            calls = math.ceil(_SAMPLE_SECONDS / self._seconds)
            self._seconds = self._timer.timeit(calls) / calls
            times.append(self._seconds)
        return times

    def finish(self) -> tuple[int, Any]:
        """The peak bytes so far, and a result to compare."""
        return self._memory.peak_bytes(), self._result()


def serve(connection: Connection) -> None:
    """Calls the methods that the other end names, until it hangs up."""
    contender = Contender()
    while True:
        try:
            method, arguments = connection.recv()
        except EOFError:
            return
        try:
            connection.send(getattr(contender, method)(*arguments))
        except Unavailable as reason:
            connection.send(reason)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
