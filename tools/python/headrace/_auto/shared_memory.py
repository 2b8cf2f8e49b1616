"""Reuses the shared memory in which a DataLoader's workers send their batches.

Fresh memory costs a page fault for each 4 KB, on both sides. So a worker keeps its segments, the
consumer keeps them mapped, and two bytes at the head of each say what may be done with it. They are
files in memory with no name: /dev/shm does not limit them, and they end with their last user.
"""

import contextlib
import ctypes
import functools
import os
import sys
import threading
import weakref
from collections.abc import Callable
from multiprocessing.reduction import DupFd
from typing import Any

import torch

from headrace import _core
from headrace._auto import switch
from headrace._auto.patching import intercept
from headrace._types import Array

_IS_SENT, _IS_RETIRED = 0, 1
_HEAD = 4096
_FEWEST_BYTES = 1 << 16

# A segment retires once so many loans for each segment have passed it by, since a consumer may keep
# every batch. If it was free and would have fitted, a loan counts for more, so spare ones soon go.
_MOST_IDLE, _IDLE_IF_SPARE = 16, 4
_MOST_SEGMENTS = 64  # Each takes a descriptor.

# A batch that its collate_fn has made in private memory must be copied. Above this size, a segment
# that waits beside it would raise the worker's peak too far, so its segment serves only once.
_MOST_BYTES_COPIED = 32 << 20


def _when_dropped(held: object, call: Callable[..., None], *args: Any) -> None:
    finalizer: Any = weakref.finalize(held, call, *args)
    finalizer.atexit = False


class _Segment:
    def __init__(self, capacity: int) -> None:
        self.file = _core.new_memory_file()
        _when_dropped(self, os.close, self.file)
        os.ftruncate(self.file, _HEAD + capacity)
        self.memory = _core.map_shared(self.file, _HEAD + capacity, False)
        self.key = os.urandom(16)
        self.loan: Callable[[], Any] = lambda: None
        self.idle = 0

    def is_free(self) -> bool:
        return self.loan() is None and not self.memory[_IS_SENT]


_lock = threading.RLock()
_segments: list[_Segment] = []  # A worker's, with the last that was lent at the end.
_mapped: dict[bytes, Array] = {}  # The consumer's.
_forks = 0


def _storage_over(view: Array) -> Any:
    storage: Any = torch.frombuffer(view, dtype=torch.uint8).untyped_storage()
    # PyTorch may move the storage elsewhere, while a NumPy array still shows this memory.
    storage._headrace_view, storage.is_shared = view, lambda: True
    return storage


def _lend(size: int) -> Any:
    """A storage in a segment that nobody else uses. Raises an OSError if there is none."""
    with _lock:
        free = [s for s in _segments if size <= len(s.memory) - _HEAD <= 4 * size and s.is_free()]
        chosen = free.pop() if free else None
        for other in _segments:
            other.idle = 0 if other is chosen else other.idle + 1
            if other.idle > _MOST_IDLE * len(_segments):
                other.memory[_IS_RETIRED] = 1
        for other in free:
            other.idle += _IDLE_IF_SPARE - 1
        _segments[:] = [s for s in _segments if s is not chosen and not s.memory[_IS_RETIRED]]
        if len(_segments) >= _MOST_SEGMENTS:
            raise OSError("every segment is in use")
        # Pages that are never touched cost nothing, and the room serves batches of varying size.
        _segments.append(segment := chosen or _Segment(2 * size))
        view = segment.memory[_HEAD : _HEAD + size]
        segment.loan = weakref.ref(view)
    storage = _storage_over(view)
    storage._headrace_segment = segment
    return storage


def _applies(size: int) -> bool:
    worker = sys.modules.get("torch.utils.data._utils.worker")
    if size < _FEWEST_BYTES or not switch.is_on() or not (worker and worker.get_worker_info()):
        return False
    # A program chooses the other strategy because it has no descriptors to spare.
    return bool(torch.multiprocessing.get_sharing_strategy() == "file_descriptor")


def _segment_with(storage: Any) -> _Segment | None:
    """The segment that holds the storage or a copy of it, marked as sent."""
    size, lent = storage.nbytes(), storage
    if not hasattr(storage, "_headrace_segment"):
        if storage.is_shared() or not _applies(size):
            return None
        if size > _MOST_BYTES_COPIED:
            once = _Segment(size)
            once.memory[_IS_RETIRED] = 1
            # Writing takes no page faults.
            with open(once.file, "r+b", closefd=False) as file:
                file.seek(_HEAD)
                file.write((ctypes.c_char * size).from_address(storage.data_ptr()))
            return once
        (lent := _lend(size)).copy_(storage)
    elif storage.data_ptr() != storage._headrace_view.ctypes.data:  # share_memory_() has moved it.
        return None
    segment: _Segment = lent._headrace_segment
    segment.memory[_IS_SENT] = 1
    return segment


def _reduce(original: Callable[[Any], Any], storage: Any) -> Any:
    # One that is sent again is no batch, and PyTorch's way copies it just once more.
    if storage.device.type == "cpu" and not hasattr(storage, "_headrace_is_sent"):
        with contextlib.suppress(OSError):
            if (segment := _segment_with(storage)) is not None:
                storage._headrace_is_sent = True
                sizes = len(segment.memory), storage.nbytes()
                return _rebuild, (DupFd(segment.file), segment.key, *sizes)
    return original(storage)


def _rebuild(descriptor: Any, key: bytes, capacity: int, size: int) -> Any:
    file = descriptor.detach()
    try:
        memory = _mapped.get(key)
        if memory is None:
            memory = _mapped[key] = _core.map_shared(file, capacity, capacity == _HEAD + size)
    finally:
        os.close(file)
    for other, held in list(_mapped.items()):
        if held[_IS_RETIRED]:
            _mapped.pop(other, None)
    view = memory[_HEAD : _HEAD + size]
    _when_dropped(view, _give_back, memory, _forks)
    return _storage_over(view)


def _give_back(memory: Array, forks: int) -> None:
    if forks == _forks:
        memory[_IS_SENT] = 0
    else:  # The other side of a fork may still hold the batch.
        memory[_IS_RETIRED] = 1


def _count_fork() -> None:
    global _forks
    _forks += 1


def _start_afresh() -> None:
    global _lock
    _lock = threading.RLock()
    _segments.clear()
    _mapped.clear()


def hook_sending(reductions: Any) -> None:
    kind: Any = torch.UntypedStorage
    original = kind._new_shared.__func__

    @functools.wraps(original)
    def new_shared(cls: Any, size: int, *, device: Any = "cpu") -> Any:
        if _applies(size) and torch.device(device).type == "cpu":
            with contextlib.suppress(OSError):
                return _lend(size)
        return original(cls, size, device=device)

    intercept(reductions, "reduce_storage", _reduce)
    kind._new_shared = classmethod(new_shared)
    os.register_at_fork(before=_count_fork, after_in_child=_start_afresh)


def hook_loader(module: Any) -> None:
    kind = module._MultiProcessingDataLoaderIter
    original, forget = kind._shutdown_workers, _mapped.clear

    @functools.wraps(original)
    def shut_down(self: Any) -> None:
        try:
            original(self)
        finally:
            forget()

    kind._shutdown_workers = shut_down
