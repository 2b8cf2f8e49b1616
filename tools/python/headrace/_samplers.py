"""The parts of a DataLoader that trainers reach for. A Loader has no real sampler."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from headrace._loader import Loader


class Sampler:
    """Takes the epoch from Lightning, or from a script written for DistributedSampler."""

    def __init__(self, loader: Loader[Any]) -> None:
        self._loader = loader

    def set_epoch(self, epoch: int) -> None:
        self._loader.set_epoch(epoch)


class BatchSampler(Sampler):
    """Lets Accelerate's `skip_first_batches` resume a loader.

    Accelerate makes a new DataLoader of this sampler's later items and the loader's `collate_fn`.
    Each item is an empty list, so the DataLoader reads no sample. `collate_fn` then gives the
    loader's next batch, after skipping one for each item that was dropped.
    """

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[list[int]]:
        batches = self._loader._begin_pass()
        for _ in range(len(self)):
            batches.offered += 1
            yield []
        if batches.offered == 0:
            next(batches, None)  # The loader sees the end, as after a `for` loop.
