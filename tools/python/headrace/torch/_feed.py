"""The batches of one of PyTorch's stock datasets, by their indices."""

import collections
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import default_collate

from headrace import _core, datasets
from headrace._errors import ArgumentError
from headrace._loader import LoaderStats
from headrace._torchvision import Translator
from headrace._types import Array
from headrace.datasets._dataset import handle_of
from headrace.torch._sources import Opened, Tree, has_images, open_leaf
from headrace.torch._stock import Snapshot, parts_of, require_unpatched


class _Request(NamedTuple):
    rows: list[tuple[_core.Queue, Array | None]]  # The rows that each queue makes. None means all.
    memory: torch.Tensor | None


def _translate(leaf: Any) -> tuple[str, Any]:
    """The text of a leaf's transform, and the dtype that it gives."""
    name = type(leaf).__name__
    if vars(leaf).get("target_transform", True) is not None:
        raise ArgumentError(f"{name} has a target_transform")
    if vars(leaf).get("transform") is None:
        raise ArgumentError(f"{name} has no transform")
    translator = Translator("pil", is_exact=True)
    text = " | ".join(translator.calls(leaf.transform))
    if translator.form == "pil":
        raise ArgumentError("the transform gives a PIL image")
    if torch.get_default_dtype() is not torch.float32:
        raise ArgumentError(f"the default dtype is {torch.get_default_dtype()}")
    return text, getattr(torch, translator.dtype)


class Feed:
    """Works on the dataset as it is now. Raises a ValueError that says why it cannot.

    `opened` has the lists of files that an earlier pass opened, and is given those of this one.
    """

    def __init__(self, dataset: Any, opened: Opened, threads: int | None, batch_size: int) -> None:
        self.pins = False
        self._requests: collections.deque[_Request] = collections.deque()
        self._row_bytes = 0
        tree = Tree(dataset)
        distinct = {id(leaf): leaf for leaf in tree.leaves}
        ways = {
            key: _translate(x) if has_images(x) else ("", None, key) for key, x in distinct.items()
        }
        transforms = [vars(leaf).get("transform") for leaf in distinct.values()]
        objects = [*tree.datasets, *parts_of(transforms)]
        require_unpatched([*objects, *(vars(leaf).get("reader") for leaf in tree.leaves)])
        self.snapshot = Snapshot(
            objects, [t for x in distinct.values() for t in vars(x).get("tensors", ())]
        )

        alike: dict[Any, list[datasets.Dataset]] = {}
        places = []  # Each leaf's queue, and its first index there.
        sources = {key: open_leaf(leaf, ways[key][1], opened) for key, leaf in distinct.items()}
        for key in map(id, tree.leaves):
            members = alike.setdefault(ways[key], [])
            places.append((list(alike).index(ways[key]), sum(map(len, members))))
            members.append(sources[key])
        for gone in opened.keys() - distinct.keys():
            del opened[gone]
        queue, first = np.array(places).T
        self._queue = queue[tree.leaf] if len(alike) > 1 else None
        self._index = tree.index + first[tree.leaf]
        self._has_images = all(map(has_images, distinct.values()))
        self._queues = []
        for (text, *_), members in alike.items():
            whole = members[0] if len(members) == 1 else datasets.Concat(members)
            options = {"transform": text, "batch_size": batch_size, "threads": threads}
            self._queues.append(_core.Queue(handle_of(whole), options))

    def submit(self, indices: Array, seed: int, position: int) -> None:
        own, memory = self._index[indices], None
        rows: list[tuple[_core.Queue, Array | None]] = [(self._queues[0], None)]
        if self._queue is not None:
            chosen = self._queue[indices]
            rows = [(self._queues[i], np.flatnonzero(chosen == i)) for i in np.unique(chosen)]
        elif self.pins and self._row_bytes:
            memory = torch.empty(len(own) * self._row_bytes, dtype=torch.uint8, pin_memory=True)
        for queue, places in rows:
            queue.submit(own if places is None else own[places], seed, position, memory)
        self._requests.append(_Request(rows, memory))

    def wait(self, seconds: float) -> bool:
        return all(queue.wait(seconds) for queue, _ in self._requests[0].rows)

    def take(self) -> Any:
        """The oldest batch that was asked for. It is None if a sample of it has failed."""
        rows, memory = self._requests.popleft()
        results = list(map(_take, (queue for queue, _ in rows)))
        if None in results:
            return None
        if len(results) > 1:
            samples: dict[int, Any] = {}
            for (_, places), fields in zip(rows, results, strict=True):
                samples.update(zip(places, zip(*fields, strict=True), strict=True))  # type: ignore[arg-type]
            return default_collate([samples[row] for row in sorted(samples)])
        data, *others = results[0]
        if memory is not None and data.data_ptr() == memory.data_ptr():
            # PyTorch keeps a buffer from reuse during a copy only if the tensor is its own.
            data = memory[: data.nbytes].view(data.dtype).view(data.shape)
        self._row_bytes = data.nbytes // len(data) if self._has_images else 0
        return [data, *others]

    def stats(self) -> list[LoaderStats]:
        return [queue.stats() for queue in self._queues]


def _take(queue: _core.Queue) -> Any:
    try:
        return queue.take()[0]
    except (OSError, ValueError):
        return None
