import sys
import time
from collections.abc import Callable

from headrace import _core
from headrace._types import PathLike


class _TerminalProgress:
    def __init__(self) -> None:
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._last = time.monotonic()
        self._shown = False

    def __call__(self, file: str, done: int, total: int) -> None:
        if not self._on_terminal or time.monotonic() - self._last < 0.2:
            return
        self._last, self._shown = time.monotonic(), True
        of_total = f" of {total / 1e6:.1f}" if total else ""
        print(f"\r{file}: {done / 1e6:.1f}{of_total} MB\033[K", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def download(
    name: str,
    out: "PathLike | None" = None,
    *,
    mirror: str | None = None,
    timeout: float = 30,
    retries: int = 3,
    min_speed: float = 10_000,
    progress: Callable[[str, int, int], object] | None = None,
) -> str:
    """Fetches a known dataset, such as "mnist", verifies it, and returns its folder.

    Files that are already there and sound are not fetched again, and a cut transfer resumes.

    Parameters
    ----------
    out
        The folder for the files. None means the dataset's folder in the cache.
    mirror
        URLs to use instead of the built-in ones, separated by commas. None means
        HEADRACE_MIRROR, if that is set.
    timeout
        The seconds to wait for a connection, or for more bytes.
    retries
        Further tries of one URL that bring nothing new, before the next.
    min_speed
        A mirror that sends fewer bytes a second than this, for `timeout` seconds, is left for
        the next.
    progress
        Called with a file's name, its bytes so far, and its size or 0. None shows a line on
        standard error, if that is a terminal.
    """
    options = {
        "out": out,
        "mirror": mirror,
        "timeout": timeout,
        "retries": retries,
        "min_speed": min_speed,
    }
    line = _TerminalProgress()
    try:
        return _core.download(name, options, progress or line)
    finally:
        line.clear()
