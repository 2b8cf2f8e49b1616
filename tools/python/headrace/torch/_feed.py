"""The batches of one of PyTorch's datasets, by their indices."""

import collections
import contextlib
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import default_collate

from headrace import _core, datasets
from headrace._errors import ArgumentError
from headrace._loader import LoaderStats
from headrace._types import Array
from headrace.datasets._dataset import handle_of
from headrace.torch._recipe import Recipe
from headrace.torch._sources import leaves_of, source_of


@contextlib.contextmanager
def _draws_undone() -> Iterator[None]:
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


class _Part(NamedTuple):
    """The leaves that are treated alike."""

    queue: _core.Queue
    relabel: Any  # Their target_transform.
    has_images: bool


class _Request(NamedTuple):
    indices: Array
    rows: list[tuple[_Part, Array | None]]  # The rows that each part makes. None means all.
    memory: torch.Tensor | None


class Rows(list[Any]):
    """Samples, as `__getitems__` gives them, and the batch that they are views of, if any."""

    batch: Any = None


class Feed:
    """Works on the dataset as it is now. Raises an ArgumentError that says why it cannot."""

    def __init__(self, dataset: Any, *, stacks: bool, threads: int | None, batch_size: int) -> None:
        self.costs: list[str] = []
        self.pins = False
        self._dataset, self._stacks = dataset, stacks
        self._requests: collections.deque[_Request] = collections.deque()
        self._recipes: list[Recipe] = []
        self._row_bytes = 0
        self._has_fallen_back = False
        leaves, leaf, index = leaves_of(dataset)
        alike: dict[Any, list[datasets.Dataset]] = {}
        places = []  # Each leaf's part, and its first index there.
        for each in leaves:
            with _draws_undone():
                way, opened = self._open(each)
            members = alike.setdefault(way, [])
            places.append((list(alike).index(way), sum(map(len, members))))
            members.append(opened)
        part, first = np.array(places).T
        self._part, self._index = part[leaf] if len(alike) > 1 else None, index + first[leaf]
        self._parts = []
        for (text, relabel, *_), members in alike.items():
            whole = members[0] if len(members) == 1 else datasets.Concat(members)
            collate = "stack" if stacks or text is None else "list"
            options = {"transform": text or "", "collate": collate, "batch_size": batch_size}
            queue = _core.Queue(handle_of(whole), options | {"threads": threads})
            self._parts.append(_Part(queue, relabel, text is not None))

    def _open(self, leaf: Any) -> tuple[Any, datasets.Dataset]:
        """What decides the leaf's part, and its samples."""
        source = source_of(leaf)
        if source.first_image is None:
            return (None, None, id(leaf)), source.open(None)
        recipe = Recipe(leaf.transform, source.first_image)
        opened = source.open(recipe.dtype)
        if len(opened) != len(leaf) or len(leaf[0]) != 2:
            raise ArgumentError(f"{type(leaf).__name__} gives other samples than its base class")
        self._recipes.append(recipe)
        self.costs += recipe.costs
        if leaf.target_transform is not None:
            self.costs.append("target_transform runs as Python, in the training loop's thread")
        return (recipe.text, leaf.target_transform, recipe.dtype, opened.labels.dtype), opened

    def __len__(self) -> int:
        """The batches that have been asked for and not taken."""
        return len(self._requests)

    def submit(self, indices: Array, seed: int, position: int) -> None:
        own, memory = self._index[indices], None
        rows: list[tuple[_Part, Array | None]] = [(self._parts[0], None)]
        if self._part is not None:
            chosen = self._part[indices]
            rows = [(self._parts[i], np.flatnonzero(chosen == i)) for i in np.unique(chosen)]
        elif self.pins and self._stacks and self._parts[0].has_images:
            size = len(own) * (self._row_bytes or self._measure_row())
            memory = torch.empty(size, dtype=torch.uint8, pin_memory=True)
        for part, places in rows:
            part.queue.submit(own if places is None else own[places], seed, position, memory)
        self._requests.append(_Request(indices, rows, memory))

    def _measure_row(self) -> int:
        with _draws_undone():
            self._row_bytes = self._dataset[0][0].nbytes
        return self._row_bytes

    def wait(self, seconds: float) -> bool:
        return all(part.queue.wait(seconds) for part, _ in self._requests[0].rows)

    def take(self, *, as_rows: bool) -> Rows:
        """The oldest request. Unless `as_rows`, the list may be empty if it has its batch."""
        request = self._requests.popleft()
        results: list[Any] = []
        for part, _ in request.rows:
            try:
                results.append(part.queue.take()[0])
            except Exception as error:
                results.append(error)
        for result in results:
            if isinstance(result, OSError | ValueError):
                return self._in_python(request.indices, result)
            if isinstance(result, Exception):
                raise result
        rows = Rows()
        if len(results) == 1 and (self._stacks or not request.rows[0][0].has_images):
            rows.batch = self._batch(request, results[0])
        if as_rows or rows.batch is None:
            rows.extend([None] * len(request.indices))
            for (part, places), fields in zip(request.rows, results, strict=True):
                samples = zip(*self._columns(part, fields), strict=True)
                for row, sample in enumerate(samples):
                    rows[row if places is None else places[row]] = sample
        return rows

    def _batch(self, request: _Request, fields: list[Any]) -> list[Any]:
        part, memory, data = request.rows[0][0], request.memory, fields[0]
        if memory is not None and data.data_ptr() == memory.data_ptr():
            # PyTorch keeps a buffer from reuse during a copy only if the tensor is its own.
            data = memory[: data.nbytes].view(data.dtype).view(data.shape)
        if part.relabel is None:
            return [data, *fields[1:]]
        return [data, default_collate(self._columns(part, fields)[1])]

    @staticmethod
    def _columns(part: _Part, fields: list[Any]) -> list[Any]:
        if not part.has_images:
            return fields
        labels = fields[1].tolist()
        return [fields[0], labels if part.relabel is None else list(map(part.relabel, labels))]

    def _in_python(self, indices: Array, error: Exception) -> Rows:
        """Pillow reads some files that headrace does not, and its errors are the expected ones."""
        rows = Rows(self._dataset[index] for index in indices.tolist())
        if not self._has_fallen_back:
            _core.warn(f"DataLoader: {error}. Such batches are made by the dataset itself, slowly")
        self._has_fallen_back = True
        return rows

    def stats(self) -> list[LoaderStats]:
        return [part.queue.stats() for part in self._parts]
