from __future__ import annotations

import functools
from typing import Any, ClassVar, SupportsIndex, TypeVar, overload

import numpy as np

_A = TypeVar("_A")

_ROWS = ("indices", "valid", "sizes", "original_sizes")
_PAIR_POSITIONS = {"data": 0, "image": 0, "labels": 1, "label": 1}


class Batch(tuple[_A, ...]):
    """A tuple of fields, with one row per sample. The loader never touches it again.

    It is `(data, labels)`, unless the dataset names its fields or the loader has views. A field
    can be had by name too, as `batch["mask"]`. Per-object fields and text are lists.

    `indices` has the sample in each row, and `valid` is false for padding and substitutes.
    `sizes` and `original_sizes` have each image's height and width before the batch padded it,
    and as it was read. For a pair that is simply stacked they are None.
    """

    __module__ = "headrace"

    indices: _A
    valid: _A
    sizes: Any = None
    original_sizes: Any = None

    # Trainers rebuild a batch from its items, and PyTorch's DDP keeps its type only if it looks
    # like a named tuple. One of its tensors carries the rest across.
    _fields: ClassVar[tuple[str, ...]] = ("data", "labels")
    _positions: ClassVar[dict[str, int]] = _PAIR_POSITIONS

    def __new__(cls, iterable: Any = (), /, *more: Any) -> Batch[_A]:
        batch = super().__new__(cls, (iterable, *more) if more else iterable)
        for item in batch:
            if rows := getattr(item, "_headrace_rows", None):
                vars(batch).update(zip(_ROWS, rows, strict=False))
        return batch

    def _asdict(self) -> dict[str, _A]:
        return dict(zip(self._fields, self, strict=True))

    @overload
    def __getitem__(self, key: SupportsIndex, /) -> _A: ...
    @overload
    def __getitem__(self, key: slice, /) -> tuple[_A, ...]: ...
    @overload
    def __getitem__(self, key: str, /) -> Any: ...
    def __getitem__(self, key: Any, /) -> Any:
        if isinstance(key, str):
            if key not in self._positions:
                raise KeyError(f"no field is named {key!r}; the fields are {self._fields}")
            key = self._positions[key]
        return tuple.__getitem__(self, key)

    def __contains__(self, item: object) -> bool:
        return item in self._positions if isinstance(item, str) else super().__contains__(item)

    @property
    def data(self) -> _A:
        """The first field."""
        return self[0]

    @property
    def labels(self) -> _A:
        """The field named `labels` or `label`."""
        position = self._positions.get("labels", self._positions.get("label"))
        if position is None:
            raise AttributeError(f"no field is named labels or label, among {self._fields}")
        return self[position]

    def to(self, *args: Any, **kwargs: Any) -> Batch[_A]:
        """Gives the arguments to the `to` of the first field, and moves all else to its device.

        With views, each gets the arguments. A batch of NumPy arrays has no device, and is returned
        as it is.
        """
        leading = [_tensors_to(self[i], args, kwargs) for i in self._leading()]
        devices = [t.device for field in leading for t in _listed(field) if _is_tensor(t)]
        if not devices:
            return self
        rest = (devices[:1], {"non_blocking": kwargs.get("non_blocking", False)})
        done = dict(zip(self._leading(), leading, strict=True))
        fields = [done[i] if i in done else _tensors_to(f, *rest) for i, f in enumerate(self)]
        rows = [_tensors_to(vars(self)[name], *rest) for name in _ROWS if name in vars(self)]
        return _assemble(type(self), fields, rows)

    def _leading(self) -> list[int]:
        return [0]


class _NamedBatch(Batch[_A]):
    _views: ClassVar[tuple[str, ...]]

    def __new__(cls, /, *items: Any) -> _NamedBatch[_A]:
        # One item is the field itself if a named tuple is being rebuilt.
        is_whole = len(items) == 1 and (len(cls._fields) > 1 or type(items[0]) is tuple)
        return super().__new__(cls, items[0] if is_whole else items)  # type: ignore[return-value]

    def keys(self) -> tuple[str, ...]:
        """The names of the fields, so that `dict(batch)` and `model(**batch)` work."""
        return self._fields

    def _leading(self) -> list[int]:
        return [self._positions[view] for view in self._views] or [0]

    def __reduce__(self) -> tuple[Any, ...]:
        rows = [vars(self)[name] for name in _ROWS if name in vars(self)]
        return make_named_batch, (self._asdict(), rows, self._views)


def _is_tensor(item: object) -> bool:
    return hasattr(item, "to")


def _listed(field: Any) -> list[Any]:
    return field if isinstance(field, list) else [field]


def _tensors_to(field: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if isinstance(field, list):
        return [_tensors_to(item, args, kwargs) for item in field]
    return field.to(*args, **kwargs) if _is_tensor(field) else field


@functools.cache
def _class_for(names: tuple[str, ...], views: tuple[str, ...]) -> type[Batch[Any]]:
    positions = {name: i for i, name in enumerate(names)}
    members = {"_fields": names, "_positions": positions, "_views": views}
    return type("Batch", (_NamedBatch,), members | {"__module__": "headrace"})


def _assemble(kind: type[Batch[Any]], fields: Any, rows: Any) -> Batch[Any]:
    batch: Batch[Any] = tuple.__new__(kind, fields)
    vars(batch).update(zip(_ROWS, rows, strict=False))
    for field in reversed(batch):
        if rows and _is_tensor(field):
            field._headrace_rows = tuple(rows)
            break
    return batch


def make_batch(data: Any, labels: Any, indices: Any, valid: Any) -> Batch[Any]:
    batch: Batch[Any] = tuple.__new__(Batch, (data, labels))
    batch.indices, batch.valid = indices, valid
    if type(labels) is not np.ndarray:
        labels._headrace_rows = indices, valid
    return batch


def make_named_batch(
    fields: dict[str, Any], rows: Any, views: tuple[str, ...] | None
) -> Batch[Any]:
    """`rows` has the attributes of _ROWS. A pair has None for `views`."""
    kind = Batch if views is None else _class_for(tuple(fields), views)
    return _assemble(kind, fields.values(), rows)
