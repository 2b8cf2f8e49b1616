"""Times headrace and its peers in turn, and checks that their results agree."""

import argparse
import json
import os
import pickle
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.bench import report
from tools.bench.agreement import disagreement
from tools.bench.libraries import hr, library_of
from tools.bench.measure import Report
from tools.bench.results import Row
from tools.bench.workload import FLOOR, OURS, Run, Unavailable, Workload, all_workloads

_ROOT = Path(__file__).parents[2]
_SOURCES = {
    "fashion-mnist": "/usr/share/datasets/fashion-mnist",
    "photos": f"{os.environ.get('HEADRACE_TEST_DATA', _ROOT.parent / 'shared/data')}/photos",
}


class Failure(Exception):
    """A contender has crashed, or its result is not headrace's."""


def _machine() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpu = model[1] if model else platform.machine()
    return f"{cpu}, {len(os.sched_getaffinity(0))} CPUs, SIMD target {hr.get_simd_target()}"


def _python_for(contender: str) -> Path | None:
    prefix = os.environ.get(f"HEADRACE_{library_of(contender).prefix.upper()}_PREFIX")
    python = Path(prefix or "", "bin/python")
    return python if prefix and python.exists() else None


def _measure(workload: Workload, contender: str, run: Run) -> Report:
    output = run.scratch / "report.pickle"
    settings = json.dumps([run.quick, str(run.scratch), run.sources])
    python = str(_python_for(contender))
    command = [
        python,
        "-P",
        "-m",
        "tools.bench.measure",
        workload.name,
        contender,
        settings,
        str(output),
    ]
    # OpenBLAS's idle threads would spin beside the timed ones.
    done = subprocess.run(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    if done.returncode != 0:
        raise Failure(f"{contender} ended with status {done.returncode}")
    measured = Report(**pickle.loads(output.read_bytes()))
    if measured.unavailable:
        raise Unavailable(measured.unavailable)
    return measured


def race(workload: Workload, run: Run, only: str = "") -> Row:
    """Measures headrace, then each other contender whose name matches `only`."""
    ours = _measure(workload, OURS, run)
    timings = dict(ours.timings)
    for name in ours.contenders:
        if name == OURS or not re.search(only, name):
            continue
        if _python_for(name) is None:
            print(f"  {name} is left out: its prefix is not installed")
            continue
        theirs = _measure(workload, name, run)
        timings |= theirs.timings
        if not name.startswith(FLOOR):
            # A quick run has too few samples for their statistics to settle.
            tolerance = workload.tolerance.get(name)
            if run.quick and tolerance is not None and theirs.timings[name].samples:
                tolerance *= 10
            if problem := disagreement(ours.result, theirs.result, tolerance):
                raise Failure(f"{name} and headrace disagree: {problem}")
    return Row(_machine(), timings)


def _print(lines: list[list[str]]) -> None:
    for name, median, spread, memory, ratio, target in lines:
        print(f"  {name:<28}{median:>22}{spread:>8}{memory:>13}{ratio:>13}  {target}".rstrip())


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="", help="run the workloads whose names match this regex")
    add("--list", action="store_true", help="name the workloads, and run none")
    add("--quick", action="store_true", help="only check, on tiny inputs, that all runs and agrees")
    add("--peers", default="", metavar="REGEX", help="race only the contenders that match")
    add("--update", action="store_true", help="write the page after a partial or altered run too")
    for name, default in _SOURCES.items():
        add(f"--{name}", dest=name, default=default, metavar="FOLDER", help=f"default: {default}")
    options = parser.parse_args(argv)
    if options.update and (options.quick or options.peers):
        parser.error("--update needs full-sized runs of every peer")
    for pattern in (options.filter, options.peers):
        try:
            re.compile(pattern)
        except re.error as error:
            parser.error(f"{pattern!r} is not a regex: {error}")
    if not any(re.search(options.filter, name) for name in all_workloads()):
        parser.error(f"no workload matches {options.filter!r}; see --list")
    return options


def main(argv: list[str]) -> int:
    options = _parse(argv)
    workloads = all_workloads()
    sources = {name: getattr(options, name) for name in _SOURCES}
    rows, failed = {}, []
    with tempfile.TemporaryDirectory(prefix="headrace-bench-") as scratch:
        run = Run(options.quick, Path(scratch), sources)
        if not options.list:
            print(_machine())
            _print([report.COLUMNS])
        for name, workload in workloads.items():
            if not re.search(options.filter, name):
                continue
            print(f"{name}: {workload.title}", flush=True)
            if options.list:
                continue
            try:
                rows[name] = race(workload, run, options.peers)
                _print(report.cells(workload, rows[name]))
            except Unavailable as reason:
                print(f"  skipped: {reason}")
            except Failure as failure:
                print(f"  FAILED: {failure}")
                failed.append(name)
    if rows and (options.update or not argv):
        report.update(_ROOT / "docs/performance.md", workloads, rows)
        print("Wrote docs/performance.md")
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
