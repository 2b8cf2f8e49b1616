"""What keeps the work in headrace when a trainer makes a loader of its own from ours."""

import math
import os
from typing import Any

import numpy as np
import torch
from torch.utils.data import default_collate, get_worker_info

from headrace import _core, _ranks
from headrace.torch._feed import Feed, Rows


def draw_seed(generator: torch.Generator | None = None) -> int:
    """As PyTorch's loader does at the start of a pass."""
    return int(torch.empty((), dtype=torch.int64).random_(generator=generator))


def collate(samples: list[Any]) -> Any:
    """`default_collate`, without the copy if the samples are a batch already."""
    batch = getattr(samples, "batch", None)
    return default_collate(samples) if batch is None else batch


def open_feed(dataset: Any, costs: list[str], **options: Any) -> Feed | None:
    """Gives one warning of all that does not run natively."""
    try:
        feed = Feed(dataset, **options)
    except ValueError as error:
        _core.warn(f"DataLoader: {error}, so PyTorch does all the work, at its own speed")
        return None
    if costs := list(dict.fromkeys(feed.costs + costs)):
        _core.warn(f"DataLoader: {'. Also, '.join(costs)}")
    return feed


class DatasetProxy:
    """Stands for a dataset, and makes whole batches of it natively."""

    __slots__ = ("__wrapped__", "_feed", "_left", "_process", "_stacks")
    __wrapped__: Any
    _feed: Feed | None

    def __init__(self, dataset: Any, stacks: bool = True) -> None:
        self.__wrapped__ = getattr(dataset, "__wrapped__", dataset)
        self._stacks = stacks
        self._feed, self._process = None, 0
        self._left = 0  # The samples until the dataset is looked at again, as each epoch does.

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in DatasetProxy.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self.__wrapped__, name, value)
            self._left = 0

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return DatasetProxy, (self.__wrapped__, self._stacks)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __len__(self) -> int:
        return len(self.__wrapped__)

    def __add__(self, other: Any) -> Any:
        return self.__wrapped__ + other

    def __getitem__(self, index: Any) -> Any:
        return self.__wrapped__[index]

    def set_epoch(self, epoch: int) -> None:
        """Accelerate calls it before each pass."""
        self._left = 0
        if hasattr(self.__wrapped__, "set_epoch"):
            self.__wrapped__.set_epoch(epoch)

    def __getitems__(self, indices: list[int]) -> list[Any]:
        if self._left <= 0 or self._process != os.getpid():
            worker = get_worker_info()
            threads = max(_core.get_num_threads() // worker.num_workers, 1) if worker else None
            self._feed = open_feed(
                self.__wrapped__, [], stacks=self._stacks, threads=threads, batch_size=len(indices)
            )
            self._left, self._process = len(self) // _ranks.of_process()[1], os.getpid()
        self._left -= len(indices)
        feed = self._feed
        if feed is None:
            whole = getattr(self.__wrapped__, "__getitems__", None)
            return Rows(whole(indices) if whole else map(self.__getitem__, indices))
        # Ctrl-C would leave a request in the feed, so until it is taken the feed counts as stale.
        left, self._left = self._left, 0
        feed.submit(np.asarray(indices, np.int64), draw_seed(), 0)
        feed.wait(math.inf)
        self._left = left
        return feed.take(as_rows=True)
