"""Counts what runs natively and what does not, over a process and its workers.

Workers add their counts to one file, which has no name, so that nothing is left behind.
"""

import collections
import contextlib
import fcntl
import functools
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeAlias

from headrace._auto import switch

# A row has a count and seconds. Its key has a kind, and then up to two words of that kind's own.
_Rows: TypeAlias = dict[tuple[str, str, str], list[float]]

_SECONDS_BETWEEN_WRITES = 0.5
_MOST_RUNS = 64
_OURS = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD = os.path.dirname(os.__file__), "<frozen"

_rows: _Rows = {}
_runs: list[tuple[tuple[str, ...], float]] = []  # These are counted in bulk, which is quicker.
_shared: tuple[int, int, int] | None = None  # The file's process, descriptor and inode.
_next_write: float | None = None
_thread = threading.local()  # While a call of Pillow's is timed, `reasons` collects its causes.


def _add(rows: _Rows, key: tuple[str, str, str], count: float, seconds: float) -> None:
    row = rows.setdefault(key, [0, 0.0])
    row[0] += count
    row[1] += seconds


@contextlib.contextmanager
def ignoring() -> Iterator[None]:
    """Leaves out this thread's work, which is a check's and not the program's."""
    before = dict(vars(_thread))
    _thread.reasons, _thread.ignores = [], True
    try:
        yield
    finally:
        vars(_thread).clear()
        vars(_thread).update(before)


def native(steps: tuple[str, ...], seconds: float) -> None:
    if not hasattr(_thread, "ignores"):
        _runs.append((steps, seconds))
        if len(_runs) > _MOST_RUNS or _next_write is None or "--report" in switch.flags:
            _write_now_and_then()


def _count_runs() -> None:
    global _runs
    runs, _runs = _runs, []
    for step, count in collections.Counter(step for steps, _ in runs for step in steps).items():
        _add(_rows, ("step", step, ""), count, 0)
    _add(_rows, ("native", "", ""), len(runs), sum(seconds for _, seconds in runs))


def slow(reason: str, seconds: float) -> None:
    """Notes that the line which is running has left work to Pillow."""
    if hasattr(_thread, "reasons"):
        _thread.reasons.append(reason)
    elif switch.is_on():
        _add(_rows, ("line", line(), reason), 1, seconds)
        _write_now_and_then()


def leave(reason: str) -> None:
    """Notes what is left to its library everywhere."""
    _add(_rows, ("left", reason, ""), 1, 0)


def timed(method: Callable[..., Any], is_recorded: Callable[[Any], bool]) -> Callable[..., Any]:
    """Wraps a method of images, so that all its time counts for its line unless it was recorded."""

    @functools.wraps(method)
    def wrapper(image: Any, *args: Any, **kwargs: Any) -> Any:
        if hasattr(_thread, "reasons"):
            return method(image, *args, **kwargs)
        _thread.reasons, start = [], time.perf_counter()
        try:
            return method(image, *args, **kwargs)
        finally:
            reasons = vars(_thread).pop("reasons")
            if reasons or not is_recorded(image):
                usual = f"{method.__name__} is given an image whose pixels Pillow holds"
                slow(reasons[0] if reasons else usual, time.perf_counter() - start)

    return wrapper


def line() -> str:
    """The program's own line that is running, or else that of the library which calls Pillow."""
    frame: Any = sys._getframe(1)
    found = None
    while frame is not None:
        module, file = frame.f_globals.get("__name__") or "", frame.f_code.co_filename
        if module.startswith("torch.utils.data._utils"):
            break
        if not module.startswith("PIL.") and not file.startswith(_OURS):
            if "-packages" not in file and not file.startswith(_STANDARD):
                return f"{file}:{frame.f_lineno}"
            found = found or f"{file.rpartition('-packages/')[2]}:{frame.f_lineno}"
        frame = frame.f_back
    return found or "?"


def share() -> tuple[int, int, int] | None:
    """What a worker needs to join in. It is None if no file can be made."""
    global _shared
    if _shared is None and switch.is_on_by_default:
        import tempfile

        with contextlib.suppress(OSError):
            descriptor, path = tempfile.mkstemp()
            os.unlink(path)
            _shared = os.getpid(), descriptor, os.fstat(descriptor).st_ino
    return _shared


def join(shared: tuple[int, int, int] | None) -> None:
    global _shared, _next_write
    _shared, _next_write = shared, None
    _rows.clear()
    _runs.clear()


@contextlib.contextmanager
def _open_shared() -> Iterator[IO[str]]:
    assert _shared is not None
    path = f"/proc/{_shared[0]}/fd/{_shared[1]}"
    # The program may have closed our descriptor, and opened a file of its own in that place.
    if os.stat(path).st_ino != _shared[2]:
        raise FileNotFoundError(path)
    with open(path, "r+", encoding="ascii") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        yield file


def _merged(file: IO[str], own: _Rows) -> _Rows:
    rows = {key: list(row) for key, row in list(own.items())}
    # A longer, older text may follow, since the file is overwritten and never cut.
    for key, row in json.JSONDecoder().raw_decode(file.read() or "[]")[0]:
        _add(rows, tuple(key), *row)
    return rows


def _write() -> None:
    global _rows
    _count_runs()
    own, _rows = _rows, {}
    with contextlib.suppress(OSError, ValueError), _open_shared() as file:
        text = json.dumps(list(_merged(file, own).items()))
        os.pwrite(file.fileno(), text.encode(), 0)


def _write_now_and_then() -> None:
    global _next_write
    _count_runs()
    if _shared is None or _shared[0] == os.getpid():
        _next_write = 0
        return
    if _next_write is None and (util := sys.modules.get("multiprocessing.util")):
        util.Finalize(None, _write, exitpriority=0)
    if "--report" in switch.flags or time.monotonic() >= (_next_write or 0):
        _next_write = time.monotonic() + _SECONDS_BETWEEN_WRITES
        _write()


def report() -> str:
    _count_runs()
    rows = dict(_rows)
    if _shared is not None:
        with contextlib.suppress(OSError, ValueError), _open_shared() as file:
            rows = _merged(file, _rows)
    total = sum(seconds for _, seconds in rows.values()) or 1
    by_time = sorted(rows.items(), key=lambda item: (-item[1][1], -item[1][0]))
    seconds = rows.get(("native", "", ""), [0, 0])[1]
    steps = [f"{key[1]} {row[0]:,}" for key, row in by_time if key[0] == "step"]
    lines = [
        f"  {row[1] / total:4.0%}  {key[1]}: {key[2]} ({row[0]:,} times)"
        for key, row in by_time
        if key[0] == "line"
    ]
    lines += [f"        {key[1]}" for key, _ in by_time if key[0] == "left"]
    if not any(count for count, _ in rows.values()):
        return "headrace.auto: it has seen no work of Pillow's"
    outcome = "native, and equal to Pillow's" if "--verify" in switch.flags else "native"
    return "\n".join(
        [
            f"headrace.auto: {seconds / total:.0%} of the time in Pillow or here was {outcome}",
            f"Natively, in {seconds:.2f} s: {', '.join(steps) or 'nothing'}",
            f"Not natively:{'' if lines else ' nothing'}",
            *lines,
        ]
    )


os.register_at_fork(before=share, after_in_child=lambda: join(_shared))
