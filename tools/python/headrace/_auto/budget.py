"""Keeps an image that a program holds on to from costing more than Pillow's would."""

import collections
import os
import weakref
from typing import Any

from headrace._auto import recording

# An image that has outlived two sweeps counts as kept.
_BYTES_BETWEEN_SWEEPS = 1 << 20
_IMAGES_BETWEEN_SWEEPS = 512

# A kept photo of full size is cheaper as its file, up to this much in all. Each counts for a
# thousandth at least, which bounds the length of a sweep.
_MOST_BYTES = 64 << 20

_new: collections.deque[weakref.ref[Any]] = collections.deque()
_old: collections.deque[weakref.ref[Any]] = collections.deque()
_next_sweep = 0


def track(image: Any) -> None:
    """`image` is a stand-in, whose node may hold a file or a larger image."""
    _new.append(weakref.ref(image))
    if recording.bytes_made >= _next_sweep or len(_new) > _IMAGES_BETWEEN_SWEEPS:
        _sweep()


def _take(queue: collections.deque[weakref.ref[Any]]) -> list[tuple[Any, recording.Node]]:
    """Empties the queue, and gives the entries that are still pending. Threads may share it."""
    taken = []
    try:
        while True:
            entry = queue.popleft()
            node = getattr(entry(), "node", None)
            if node is not None and not node.is_settled():
                taken.append((entry, node))
    except IndexError:
        return taken


def _sweep() -> None:
    global _next_sweep
    total, kept = 0, []
    for entry, node in reversed(_take(_old)):
        held = node.bytes_held()
        total += max(held, _MOST_BYTES // 1024)
        if held > len(node.mode) * node.size[0] * node.size[1] or total > _MOST_BYTES:
            node.settle()
        else:
            kept.append(entry)
    _old.extend(reversed(kept))
    _old.extend(entry for entry, _ in _take(_new))
    _next_sweep = recording.bytes_made + _BYTES_BETWEEN_SWEEPS


def _settle_all() -> None:
    """Otherwise each worker would decode these again, in every epoch."""
    pending = _take(_old) + _take(_new)
    while pending:
        pending.pop()[1].settle()


os.register_at_fork(before=_settle_all)
