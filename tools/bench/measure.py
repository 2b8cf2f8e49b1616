"""Measures one contender of one workload, as a process of its own."""

import json
import math
import multiprocessing
import pickle
import statistics
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tools.bench.agreement import summarize_pass
from tools.bench.libraries import hr, library_of
from tools.bench.results import Timing
from tools.bench.workload import OURS, Epochs, Run, Unavailable, Workload, all_workloads

_LEAST_SECONDS = 0.6
_LEAST_REPEATS = 3
_SHORTEST_SAMPLE = 0.002


@dataclass
class Report:
    contenders: list[str] = field(default_factory=list)
    timings: dict[str, Timing] = field(default_factory=dict)
    result: Any = None
    unavailable: str = ""


def _kilobytes(path: str, key: str) -> int:
    lines = Path(path).read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(key))


class _Memory:
    """The most that the process has grown by, and what its workers hold alone."""

    def __init__(self) -> None:
        Path("/proc/self/clear_refs").write_text("5")  # Resets VmHWM.
        self._start = _kilobytes("/proc/self/status", "VmRSS")

    def peak_bytes(self) -> int:
        workers = sum(
            _kilobytes(f"/proc/{child.pid}/smaps_rollup", "Private_Dirty")
            for child in multiprocessing.active_children()
        )
        return 1024 * (max(0, _kilobytes("/proc/self/status", "VmHWM") - self._start) + workers)


def _time(call: Callable[[], object], quick: bool) -> tuple[float, float]:
    """The median seconds of a call, and their spread."""
    timer = timeit.Timer(call)
    times = [timer.timeit(1)]
    calls = 1
    while not quick and times[0] * calls < _SHORTEST_SAMPLE:
        calls = math.ceil(1.5 * _SHORTEST_SAMPLE / times[0])
        times = [timer.timeit(calls) / calls]
    deadline = time.monotonic() + (0 if quick else _LEAST_SECONDS)
    while len(times) < _LEAST_REPEATS or time.monotonic() < deadline:
        times.append(timer.timeit(calls) / calls)
    low, median, high = statistics.quantiles(times, method="inclusive")
    return median, (high - low) / median


def _drain(batches: Iterable[Any]) -> None:
    for _data, _labels in batches:
        pass


def _variants() -> Iterator[str]:
    """Puts headrace in each of the other settings that the page reports."""
    hr.set_num_threads(2)
    yield f"{OURS}, 2 threads"
    hr.set_num_threads(1)
    if hr.get_simd_target() != "avx2" and "avx2" in hr.available_simd_targets():
        hr.set_simd_target("avx2")
        yield f"{OURS}, AVX2"


def measure(workload: Workload, name: str, run: Run) -> Report:
    library = library_of(name).load(workload.group.threads)
    contenders = workload.contenders(run)
    contender = contenders[name]
    report = Report(list(contenders))
    memory = _Memory()
    samples = None
    if isinstance(contender, Epochs):
        batches = contender.make()
        _drain(batches)
        call: Callable[[], Any] = lambda: _drain(batches)  # noqa: E731
    else:
        call = contender
        call()

    seconds, spread = _time(call, run.quick)
    peak_bytes = memory.peak_bytes()
    if isinstance(contender, Epochs):
        report.result = summarize_pass(batches)
        samples = report.result.samples
    else:
        report.result = np.asarray(call())
    report.timings[name] = Timing(library, seconds, spread, peak_bytes, samples)
    if name == OURS and workload.group.variants:
        for variant in _variants():
            seconds, spread = _time(call, run.quick)
            report.timings[variant] = Timing(library, seconds, spread, memory.peak_bytes(), samples)
    return report


def main(workload: str, contender: str, settings: str, output: str) -> None:
    quick, scratch, sources = json.loads(settings)
    try:
        report = measure(all_workloads()[workload], contender, Run(quick, Path(scratch), sources))
    except Unavailable as reason:
        report = Report(unavailable=str(reason))
    Path(output).write_bytes(pickle.dumps(vars(report)))


if __name__ == "__main__":
    main(*sys.argv[1:])
