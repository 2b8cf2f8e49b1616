"""Runs one workload. Its contenders take turns, so a machine whose speed drifts slows all alike."""

import contextlib
import multiprocessing
import os
import platform
import re
import statistics
import subprocess
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from devtools.bench.agreement import PassSummary, disagreement
from devtools.bench.libraries import hr, library_of
from devtools.bench.results import Row, Timing
from devtools.bench.workload import AVX2, FLOOR, OURS, TWO_THREADS, Run, Unavailable, Workload

_SECONDS_EACH = 0.6
_FEWEST_TURNS, _MOST_TURNS = 3, 20


class Failure(Exception):
    """A contender has crashed, or its result is not headrace's."""


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpu = model[1] if model else platform.machine()
    return f"{cpu}, {len(os.sched_getaffinity(0))} CPUs, SIMD target {hr.get_simd_target()}"


def _python_for(contender: str) -> Path | None:
    prefix = os.environ.get(f"HEADRACE_{library_of(contender).prefix.upper()}_PREFIX")
    python = Path(prefix or "", "bin/python")
    return python if prefix and python.exists() else None


class _Entrant:
    """The near end of a measure.Contender."""

    def __init__(self, name: str, connection: Connection, workload: Workload, run: Run) -> None:
        self.name, self._connection = name, connection
        self.library, self.rivals, self.first_seconds = self.ask("start", workload.name, name, run)
        self.times: list[float] = []

    def ask(self, method: str, *arguments: object) -> Any:
        try:
            self._connection.send((method, arguments))
            answer = self._connection.recv()
        except (EOFError, ConnectionError):
            raise Failure(f"{self.name} has crashed") from None
        if isinstance(answer, Unavailable):
            raise answer
        return answer


@contextlib.contextmanager
def _enter(name: str, workload: Workload, run: Run) -> Iterator[_Entrant]:
    near, far = multiprocessing.Pipe()
    command = [str(_python_for(name)), "-P", "-m", "devtools.bench.measure", str(far.fileno())]
    # OpenBLAS's idle threads would spin beside the timed ones.
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=env, pass_fds=[far.fileno()]), near:
        far.close()
        yield _Entrant(name, near, workload, run)


def _variants(workload: Workload, run: Run) -> list[str]:
    if run.quick or not workload.group.variants:
        return []
    variants = [TWO_THREADS] if workload.group.threads == 1 else []
    if hr.get_simd_target() != "avx2" and "avx2" in hr.available_simd_targets():
        variants.append(AVX2)
    return variants


def _take_turns(entrants: list[_Entrant], quick: bool) -> None:
    slowest = max(entrant.first_seconds for entrant in entrants)
    turns = min(max(int(_SECONDS_EACH / slowest), _FEWEST_TURNS), _MOST_TURNS)
    for _ in range(_FEWEST_TURNS if quick else turns):
        for entrant in entrants:
            entrant.times += entrant.ask("take_turn", 0 if quick else _SECONDS_EACH / turns)


def _conclude(entrants: list[_Entrant], workload: Workload, quick: bool) -> dict[str, Timing]:
    timings, expected = {}, None
    for entrant in entrants:
        peak_bytes, result = entrant.ask("finish")
        samples = result.samples if isinstance(result, PassSummary) else None
        tolerance = workload.tolerance.get(entrant.name)
        if quick and samples and tolerance is not None:
            tolerance *= 10  # So few samples have looser statistics.
        if entrant.name == OURS:
            expected = result
        elif not entrant.name.startswith(FLOOR) and (
            problem := disagreement(expected, result, tolerance)
        ):
            raise Failure(f"{entrant.name} and headrace disagree: {problem}")
        low, median, high = statistics.quantiles(entrant.times, method="inclusive")
        spread = (high - low) / median
        timings[entrant.name] = Timing(entrant.library, median, spread, peak_bytes, samples)
    return timings


def race(workload: Workload, run: Run, only: str = "") -> Row:
    """Measures headrace beside each other contender whose name matches `only`."""
    with contextlib.ExitStack() as stack:
        entrants = [stack.enter_context(_enter(OURS, workload, run))]
        for name in (*_variants(workload, run), *entrants[0].rivals):
            if name == OURS or not re.search(only, name):
                continue
            if _python_for(name) is None:
                print(f"  {name} is left out: its prefix is not installed")
                continue
            entrants.append(stack.enter_context(_enter(name, workload, run)))
        _take_turns(entrants, run.quick)
        return Row(machine(), _conclude(entrants, workload, run.quick))
