import collections
import contextlib
import math
import random
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar

import numpy as np
import torch
from torch.utils import data
from torch.utils.data._utils.pin_memory import pin_memory

from headrace._auto.patching import intercept, when_imported
from headrace._errors import ArgumentError
from headrace._loader import LoaderStats
from headrace.torch._feed import Feed
from headrace.torch._fetching import marked
from headrace.torch._sources import Opened, as_indices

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


class DataLoaderStats(LoaderStats):
    """The totals are of the batches that were made natively."""

    way: Literal["", "native", "pytorch"]  # That of the last pass.
    reason: str


class DataLoader(data.DataLoader[_T_co]):  # type: ignore[misc]
    """`torch.utils.data.DataLoader`, with its arguments.

    A stock dataset whose steps all translate runs natively, with other draws of the same
    distributions, on `num_workers` threads or with 0 on every core. Anything else runs in PyTorch's
    own loader, with `headrace.auto` at work in its fetching. `stats()` says which way ran, and why.
    """

    __module__ = "headrace.torch"

    # Trainers read the constructor's signature, so that stays PyTorch's.
    _feed: Feed | None = None
    _opened: Opened | None = None
    _earlier: tuple[LoaderStats, ...] = ()
    _way: tuple[str, str] = "", "no pass has begun"

    def _get_iterator(self) -> Any:
        if self._reopen() is not None:
            return _Pass(self)
        return data.DataLoader._get_iterator(marked(self))

    def _reopen(self) -> Feed | None:
        if self._feed is not None:
            self._earlier, self._feed = (self.stats(),), None
        try:
            if self.batch_sampler is None:
                raise ArgumentError("batch_size is None")
            if self.collate_fn is not data.default_collate:
                raise ArgumentError("there is a collate_fn")
            if self.worker_init_fn is not None and self.num_workers > 0:
                raise ArgumentError("there is a worker_init_fn")
            self._opened = self._opened or {}
            size = getattr(self.batch_sampler, "batch_size", None) or 64
            self._feed = Feed(self.dataset, self._opened, self.num_workers or None, size)
        except (OSError, ValueError) as error:
            self._way = "pytorch", str(error)
            return None
        self._feed.pins = self.pin_memory and _can_pin()
        self._way = "native", "the dataset is a stock one, and every step translates"
        return self._feed

    def stats(self) -> DataLoaderStats:
        """Which way the last pass ran and why, and totals over the batches that were native."""
        parts: list[Any] = [*self._earlier, *([] if self._feed is None else self._feed.stats())]
        totals: Any = {key: sum(part[key] for part in parts) for key in _SUMMED}
        last = max(reversed(parts), key=lambda part: part["batches"] > 0, default=_NO_WORK)
        totals |= {key: last[key] for key in _NO_WORK}
        return totals | {"way": self._way[0], "reason": self._way[1]}  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_feed": None, "_opened": None}


_NO_WORK: dict[str, Any] = {"threads": 0, "limited_by": "", "bad_samples": []}
_SUMMED = [key for key in LoaderStats.__annotations__ if key not in _NO_WORK]


def _is_standard(batches: Any) -> bool:
    if type(batches) is not data.BatchSampler or type(batches.sampler) not in _STANDARD_SAMPLERS:
        return False
    # With replacement a RandomSampler draws as it goes, and may have no end to speak of.
    return not (type(batches.sampler) is data.RandomSampler and batches.sampler.replacement)


@contextlib.contextmanager
def _drawing_apart(seed: int) -> Iterator[None]:
    """As in a worker, draws follow from `seed` and leave the training loop's alone."""
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.default_generator.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


def _standard_batches(batches: Any) -> Iterator[Any]:
    indices, size = iter(batches.sampler), batches.batch_size
    order = np.fromiter(indices, np.int64, len(batches.sampler))
    for first in range(0, len(order) - (size - 1 if batches.drop_last else 0), size):
        yield order[first : first + size]
    next(indices, None)  # A RandomSampler draws once more at its end.


class _Pass(Iterator[Any]):
    """One epoch, or with persistent workers all. As PyTorch's does, it goes on after an error.

    It reads the sampler and the generator when PyTorch would, so that the order is PyTorch's.
    """

    def __init__(self, loader: DataLoader[Any]) -> None:
        self._loader, self._feed = marked(loader), loader._feed
        self._reopen: Callable[[], Feed | None] = loader._reopen
        # Each has the sampler's indices, their position, and whether the feed has been given them.
        self._asked: collections.deque[tuple[Any, int, bool]] = collections.deque()
        self._position = 0
        self._start()
        self._seed = int(torch.empty((), dtype=torch.int64).random_(generator=loader.generator))
        if loader.num_workers > 0:
            self._reset(loader)

    def _start(self) -> None:
        sampler = self._loader.batch_sampler
        self._batches = _standard_batches(sampler) if _is_standard(sampler) else iter(sampler)
        # Without workers, PyTorch runs a program's own sampler only as each batch is wanted.
        can_wait = _is_standard(sampler) or self._loader.num_workers > 0
        self._ahead = _BATCHES_AHEAD if can_wait else 1

    def _reset(self, _: Any) -> None:
        """PyTorch calls it to start each later epoch of persistent workers."""
        while self._asked:
            self._take()
        self._start()
        self._ask_ahead()

    def _ask(self, given: Any, position: int) -> None:
        indices = as_indices(given, len(self._loader.dataset))
        if self._feed is None or indices is None or indices.size == 0:
            self._asked.append((given, position, False))
        else:
            self._feed.submit(indices, self._seed, position)
            self._asked.append((given, position, True))

    def _ask_ahead(self) -> None:
        while len(self._asked) < self._ahead and (given := next(self._batches, None)) is not None:
            indices = given if isinstance(given, np.ndarray) else list(given)
            self._ask(indices, self._position)
            self._position += len(indices)

    def _follow_changes(self) -> None:
        """Without workers, PyTorch's next batch shows any change to the dataset."""
        if self._loader.num_workers == 0 and self._feed and self._feed.snapshot.is_stale():
            self._feed, asked = self._reopen(), list(self._asked)
            self._asked.clear()
            for indices, position, _ in asked:
                self._ask(indices, position)

    def _take(self) -> Any:
        timeout = self._loader.timeout
        if self._feed is None or not self._asked[0][2]:
            self._asked.popleft()
            return None
        if not self._feed.wait(timeout or math.inf):
            raise RuntimeError(f"DataLoader timed out after {timeout} seconds")
        self._asked.popleft()
        return self._feed.take()

    def __len__(self) -> int:
        return len(self._loader)

    def __next__(self) -> Any:
        self._ask_ahead()
        self._follow_changes()
        if not self._asked:
            raise StopIteration
        loader, (indices, position, _) = self._loader, self._asked[0]
        if (batch := self._take()) is None:
            # Pillow reads some files otherwise, and its errors are the ones that a program expects.
            fetcher = data._utils.fetch._MapDatasetFetcher(
                loader.dataset, True, loader.collate_fn, False
            )
            listed = indices.tolist() if isinstance(indices, np.ndarray) else indices
            with (
                _drawing_apart(self._seed ^ position)
                if loader.num_workers
                else contextlib.nullcontext()
            ):
                batch = fetcher.fetch(listed)
        return pin_memory(batch) if loader.pin_memory and _can_pin() else batch


def _can_pin() -> bool:
    return bool(torch.cuda.is_available() or torch.xpu.is_available())


def _prepare(original: Callable[..., Any], dataloader: Any, *args: Any, **kwargs: Any) -> Any:
    """Accelerate builds a loader of its own class from the attributes of the one it is given."""
    is_ours = isinstance(dataloader, DataLoader)
    return original(marked(dataloader) if is_ours else dataloader, *args, **kwargs)


when_imported("accelerate.data_loader", lambda m: intercept(m, "prepare_data_loader", _prepare))
