from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

_A = TypeVar("_A")


class Batch(tuple[_A, _A]):
    """The pair `(data, labels)`, with one row per sample. The loader never touches it again.

    `indices` has the sample in each row, and `valid` is false for padding and substitutes.
    """

    __module__ = "headrace"

    indices: _A
    valid: _A

    # Trainers rebuild a batch from its two items, and PyTorch's DDP keeps its type only if it
    # looks like a named tuple. The labels' tensor carries the rest across.
    _fields = ("data", "labels")

    def __new__(cls, iterable: Any = (), /, *more: Any) -> Batch[_A]:
        batch = super().__new__(cls, (iterable, *more) if more else iterable)
        if rows := getattr(batch[-1] if batch else None, "_headrace_rows", None):
            batch.indices, batch.valid = rows
        return batch

    def _asdict(self) -> dict[str, _A]:
        return dict(zip(self._fields, self, strict=True))

    @property
    def data(self) -> _A:
        return self[0]

    @property
    def labels(self) -> _A:
        return self[1]

    def to(self, *args: Any, **kwargs: Any) -> Batch[_A]:
        """Gives the arguments to the `to` of `data`, and moves the other three to its device.

        A batch of NumPy arrays has no device, and is returned as it is.
        """
        data: Any = self[0]
        if isinstance(data, np.ndarray):
            return self
        data, non_blocking = data.to(*args, **kwargs), kwargs.get("non_blocking", False)
        rest: list[Any] = [self[1], *([self.indices, self.valid] if hasattr(self, "valid") else [])]
        labels, *rows = (tensor.to(data.device, non_blocking=non_blocking) for tensor in rest)
        return make_batch(data, labels, *rows) if rows else Batch(data, labels)


def make_batch(data: Any, labels: Any, indices: Any, valid: Any) -> Batch[Any]:
    batch: Batch[Any] = tuple.__new__(Batch, (data, labels))
    batch.indices, batch.valid = indices, valid
    if type(labels) is not np.ndarray:
        labels._headrace_rows = indices, valid
    return batch
