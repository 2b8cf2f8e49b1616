"""Times headrace and its peers in turn, and checks that their results agree."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from devtools.bench import report
from devtools.bench.race import Failure, machine, race
from devtools.bench.workload import Run, Unavailable, all_workloads

_ROOT = Path(__file__).parents[2]
_DATA = os.environ.get("HEADRACE_TEST_DATA", _ROOT.parent / "shared/data")
_SOURCES = {
    "coco": f"{_DATA}/coco",
    "fashion-mnist": "/usr/share/datasets/fashion-mnist",
    "photos": f"{_DATA}/photos",
}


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
        if not (options.list or options.quick):
            print(machine())
            _print([report.COLUMNS])
        for name, workload in workloads.items():
            if not re.search(options.filter, name):
                continue
            print(f"{name}: {workload.title}", flush=True)
            if options.list:
                continue
            try:
                rows[name] = race(workload, run, options.peers)
                if options.quick:
                    print(f"  ran: {'; '.join(rows[name].timings)}")
                else:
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
