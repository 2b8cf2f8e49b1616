"""One contender of one workload, as a process that race.py drives."""

import math
import multiprocessing
import resource
import sys
import time
import timeit
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from devtools.bench.agreement import PassSummary, digest_pass, summarize_pass, tensors_of
from devtools.bench.libraries import hr, library_of, torch
from devtools.bench.memory import Memory
from devtools.bench.workload import AVX2, OURS, TWO_THREADS, Epochs, Run, Unavailable, all_workloads

# Quick calls are timed in runs this long, which hides the clock's own cost.
_SAMPLE_SECONDS = 0.002

_VARIANTS = {TWO_THREADS: lambda: hr.set_num_threads(2), AVX2: lambda: hr.set_simd_target("avx2")}


def _drain(batches: Iterable[Any]) -> None:
    for _data, _labels in batches:
        pass


def _touch(batches: Iterable[Any]) -> None:
    """Reads a value of each page, as any consumer must."""
    for batch in batches:
        for tensor in tensors_of(batch):
            tensor.view(-1)[:: 4096 // tensor.itemsize].sum()


def _cpu_seconds() -> float:
    """Of this process, its workers, and those that have ended."""
    # Linux numbers a process's CPU clock in this way.
    clocks = [~child.pid << 3 | 2 for child in multiprocessing.active_children() if child.pid]
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + sum(map(time.clock_gettime, clocks)) + sum(ended[:2])


def _digest(script: Epochs) -> PassSummary:
    torch.manual_seed(0)
    return digest_pass(script.make())


def _rewound(loader: Any) -> Any:
    """Settings of headrace must agree in every bit, however many passes each has had time for."""
    if hasattr(loader, "set_epoch"):
        loader.set_epoch(0)
    else:
        torch.manual_seed(0)
    return loader


def _wait_until_idle() -> None:
    """A loader that prefetches its next pass would take the cores from the next contender."""
    interval, deadline = 0.02, time.monotonic() + 5
    while time.monotonic() < deadline:
        before = time.process_time()
        time.sleep(interval)
        if time.process_time() - before < interval / 10:
            return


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
        memory = Memory()
        self._result: Callable[[], Any]
        self._peak_bytes: Callable[[], int]
        self._may_prefetch = isinstance(contender, Epochs)
        if isinstance(contender, Epochs) and workload.group.is_of_scripts:
            batches = contender.make()
            self._timer = timeit.Timer(
                lambda: _touch(batches), "import gc; gc.enable()", _cpu_seconds
            )
            self._seconds = self._timer.timeit(1)
            self._result = lambda: _digest(contender)
            self._peak_bytes = lambda: memory.peak_with_workers(lambda: _touch(batches))
        elif isinstance(contender, Epochs):
            batches = contender.make()
            self._timer = timeit.Timer(lambda: _drain(batches))
            self._seconds = self._timer.timeit(1)
            self._result = lambda: summarize_pass(
                _rewound(batches) if name.startswith(OURS) else batches
            )
            self._peak_bytes = lambda: memory.peak_with_workers(lambda: _drain(batches))
        else:
            self._timer = timeit.Timer(contender)
            self._seconds = self._timer.timeit(1)
            self._result = lambda: np.asarray(contender())
            # Repeats would add what an allocator keeps of earlier results.
            one_call = memory.own_peak()
            self._peak_bytes = lambda: one_call
        self._rest()
        return library, list(contenders), self._seconds

    def take_turn(self, seconds: float) -> list[float]:
        """Times of one call or pass each, for this long and at least once."""
        deadline = time.monotonic() + seconds
        times: list[float] = []
        while not times or time.monotonic() < deadline:
            calls = math.ceil(_SAMPLE_SECONDS / self._seconds)
            self._seconds = self._timer.timeit(calls) / calls
            times.append(self._seconds)
        self._rest()
        return times

    def _rest(self) -> None:
        if self._may_prefetch:
            _wait_until_idle()

    def finish(self) -> tuple[int, Any]:
        """The peak bytes of one call or of all passes, and a result to compare."""
        return self._peak_bytes(), self._result()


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
