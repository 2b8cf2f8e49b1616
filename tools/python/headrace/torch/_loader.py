import math
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
import torch
from torch.utils import data
from torch.utils.data._utils.pin_memory import pin_memory

from headrace import _core
from headrace._loader import LoaderStats
from headrace._types import Array
from headrace.torch._feed import Feed
from headrace.torch._proxy import DatasetProxy, collate, draw_seed, open_feed
from headrace.torch._sources import is_known

_T_co = TypeVar("_T_co", covariant=True)

_BATCHES_AHEAD = 3

# These draw a whole epoch at once, so nothing is lost by taking it as one array.
_STANDARD_SAMPLERS = (
    data.DistributedSampler,
    data.RandomSampler,
    data.SequentialSampler,
    data.SubsetRandomSampler,
    data.WeightedRandomSampler,
)


class DataLoader(data.DataLoader[_T_co]):  # type: ignore[misc]
    """`torch.utils.data.DataLoader`, with its arguments and its batches, but for the draws.

    Each pass translates the dataset and its transform as they then are, and runs them on threads:
    `num_workers` of them, or with 0 as many as there are cores. One warning names each part that
    has to run as Python, or in PyTorch's own loader.
    """

    __module__ = "headrace.torch"

    _feed: Feed | None = None
    _earlier: tuple[LoaderStats, ...] = ()

    # Trainers read the constructor's signature, so that stays PyTorch's.
    def __setattr__(self, name: str, value: Any) -> None:
        if name == "dataset" and is_known(getattr(value, "__wrapped__", value)):
            value = DatasetProxy(value)
        if name == "collate_fn" and type(self.dataset) is DatasetProxy:
            value = collate if value is data.default_collate else value
            self.dataset._stacks = value is collate
        super().__setattr__(name, value)

    def __iter__(self) -> Any:
        feed = self._open()
        if self._feed is not None:
            self._earlier = (self.stats(),)
        self._feed = feed
        return super().__iter__() if feed is None else _Pass(self, feed)

    def _open(self) -> Feed | None:
        if self.batch_sampler is None:
            _core.warn(
                "DataLoader: batch_size is None, so PyTorch does all the work, at its own speed"
            )
            return None
        stacks = self.collate_fn is collate
        return open_feed(
            getattr(self.dataset, "__wrapped__", self.dataset),
            [] if stacks else ["collate_fn runs as Python, in the training loop's thread"],
            stacks=stacks,
            threads=self.num_workers or None,
            batch_size=getattr(self.batch_sampler, "batch_size", None) or 64,
        )

    def stats(self) -> LoaderStats:
        """Totals over the batches that headrace has made in this loader's own passes."""
        parts: list[Any] = [*self._earlier, *([] if self._feed is None else self._feed.stats())]
        totals: Any = {key: sum(part[key] for part in parts) for key in _SUMMED}
        last = max(reversed(parts), key=lambda part: part["batches"] > 0, default=_NO_WORK)
        return totals | {key: last[key] for key in _NO_WORK}  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_feed": None}


_NO_WORK: dict[str, Any] = {"threads": 0, "limited_by": "", "bad_samples": []}
_SUMMED = [key for key in LoaderStats.__annotations__ if key not in _NO_WORK]


def _batches_of(sampler: Any) -> Iterator[Array]:
    if type(sampler) is not data.BatchSampler or type(sampler.sampler) not in _STANDARD_SAMPLERS:
        return (np.asarray(list(indices), np.int64) for indices in sampler)
    order, size = np.fromiter(sampler.sampler, np.int64), sampler.batch_size
    end = len(order) - (size - 1 if sampler.drop_last else 0)
    return (order[first : first + size] for first in range(0, end, size))


class _Pass(Iterator[Any]):
    """One epoch. As PyTorch's does, it goes on after a batch has raised."""

    def __init__(self, loader: DataLoader[Any], feed: Feed) -> None:
        self._loader, self._feed = loader, feed
        self._seed, self._position = draw_seed(loader.generator), 0
        self._batches = _batches_of(loader.batch_sampler)
        feed.pins = loader.pin_memory and _can_pin()
        self._ask_ahead()

    def _ask_ahead(self) -> None:
        while (
            len(self._feed) < _BATCHES_AHEAD and (indices := next(self._batches, None)) is not None
        ):
            self._feed.submit(indices, self._seed, self._position)
            self._position += len(indices)

    def __len__(self) -> int:
        return len(self._loader)

    def __next__(self) -> Any:
        loader, feed = self._loader, self._feed
        self._ask_ahead()
        if not feed:
            raise StopIteration
        if not feed.wait(loader.timeout or math.inf):
            raise RuntimeError(f"DataLoader timed out after {loader.timeout} seconds")
        batch = loader.collate_fn(feed.take(as_rows=loader.collate_fn is not collate))
        return pin_memory(batch) if feed.pins else batch


def _can_pin() -> bool:
    return bool(torch.cuda.is_available() or torch.xpu.is_available())
