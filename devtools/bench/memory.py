"""How much memory a contender takes, in this process and in its workers."""

import contextlib
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_SAMPLE_SECONDS = 0.005


def _bytes(pid: int, file: str, key: str) -> int:
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(key))


def _shared_bytes(pids: Iterable[int]) -> int:
    """Found by descriptor, because a batch that waits in a queue is mapped by no process."""
    sizes = {}
    for pid in pids:
        for link in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):  # It has just been closed.
                if os.readlink(link).startswith(("/dev/shm/", "/memfd:")):
                    facts = link.stat()
                    sizes[facts.st_ino] = 512 * facts.st_blocks
    return sum(sizes.values())


def _held_with_workers() -> int:
    """A page that several of the processes share counts once."""
    pids = [os.getpid(), *(child.pid for child in multiprocessing.active_children() if child.pid)]
    return sum(_bytes(pid, "smaps_rollup", "Pss_Anon") for pid in pids) + _shared_bytes(pids)


class Memory:
    """Measures growth from the moment that it is made."""

    def __init__(self) -> None:
        Path("/proc/self/clear_refs").write_text("5")  # Resets VmHWM.
        self._resident = _bytes(os.getpid(), "status", "VmRSS")
        self._held = _held_with_workers()

    def own_peak(self) -> int:
        """The most that this process alone has grown by."""
        return max(0, _bytes(os.getpid(), "status", "VmHWM") - self._resident)

    def peak_with_workers(self, work: Callable[[], object]) -> int:
        """The kernel keeps no peak for a group, so if there are workers this samples `work`."""
        peak, done = self.own_peak(), threading.Event()

        def sample() -> None:
            nonlocal peak
            while True:
                peak = max(peak, _held_with_workers() - self._held)
                if done.wait(_SAMPLE_SECONDS):
                    return

        if multiprocessing.active_children():
            with ThreadPoolExecutor(1) as pool:
                sampling = pool.submit(sample)
                try:
                    work()
                finally:
                    done.set()
                sampling.result()
        return peak
