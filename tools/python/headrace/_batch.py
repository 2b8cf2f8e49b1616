from __future__ import annotations

import functools
import sys
from typing import Any, ClassVar, SupportsIndex, TypeVar, overload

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
    # like a named tuple. `_assemble` sees that the attributes above get across.
    _fields: ClassVar[tuple[str, ...]] = ("data", "labels")
    _positions: ClassVar[dict[str, int]] = _PAIR_POSITIONS
    _images: ClassVar[tuple[str, ...]] = ("data",)
    _label: ClassVar[str | None] = "labels"
    _rows: ClassVar[tuple[Any, ...]] = ()

    def __new__(cls, iterable: Any = (), /, *more: Any) -> Batch[_A]:
        batch = super().__new__(cls, (iterable, *more) if more else iterable)
        for rows in (cls._rows, *(getattr(item, "_headrace_rows", ()) for item in batch)):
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
            # A model that takes only its pixels needs no step that would rename them.
            if key == "pixel_values" and key not in self._positions and self._images:
                return self.data
            if key not in self._positions:
                raise KeyError(f"no field is named {key!r}; the fields are {self._fields}")
            key = self._positions[key]
        return tuple.__getitem__(self, key)

    def __contains__(self, item: object) -> bool:
        return item in self._positions if isinstance(item, str) else super().__contains__(item)

    @property
    def data(self) -> _A:
        """The first image, or else the first field."""
        return self[self._positions[self._images[0]] if self._images else 0]

    @property
    def labels(self) -> _A:
        """The field named `labels` or `label`."""
        if self._label is None:
            raise AttributeError(f"no field is named labels or label, among {self._fields}")
        return self[self._positions[self._label]]

    def to(self, *args: Any, **kwargs: Any) -> Batch[_A]:
        """Gives the arguments to the `to` of each image, and moves every other tensor with them.

        A batch of NumPy arrays has no device, and is returned as it is.
        """
        rows = _rows_of(self)
        tensors = [t for field in (*self, *rows) for t in _listed(field) if _is_tensor(t)]
        if not tensors:
            return self
        device = tensors[0].new_empty((0, 0, 0, 0)).to(*args, **kwargs).device
        move = ([device], {"non_blocking": kwargs.get("non_blocking", False)})
        fields = [
            _tensors_to(field, *((args, kwargs) if name in self._images else move))
            for name, field in zip(self._fields, self, strict=True)
        ]
        return _assemble(_kind_of(self), fields, _tensors_to(rows, *move))

    def __reduce__(self) -> tuple[Any, ...]:
        images = self._images if isinstance(self, _NamedBatch) else None
        return make_named_batch, (self._asdict(), _rows_of(self), images, self._label)


class _NamedBatch(Batch[_A]):
    def __new__(cls, /, *items: Any) -> _NamedBatch[_A]:
        # One item is the field itself if a named tuple is being rebuilt.
        is_whole = len(items) == 1 and (len(cls._fields) > 1 or type(items[0]) is tuple)
        return super().__new__(cls, items[0] if is_whole else items)  # type: ignore[return-value]

    def keys(self) -> tuple[str, ...]:
        """The names of the fields, so that `dict(batch)` and `model(**batch)` work."""
        return self._fields


def _is_tensor(item: object) -> bool:
    return hasattr(item, "to")


def _listed(field: Any) -> list[Any]:
    return field if isinstance(field, list) else [field]


def _tensors_to(field: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if isinstance(field, list):
        return [_tensors_to(item, args, kwargs) for item in field]
    return field.to(*args, **kwargs) if _is_tensor(field) else field


def _rows_of(batch: Batch[Any]) -> list[Any]:
    return [vars(batch)[name] for name in _ROWS if name in vars(batch)]


def _kind_of(batch: Batch[Any]) -> Any:
    """The class that the batch shares with the loader's others."""
    return type(batch).__base__ if batch._rows else type(batch)


@functools.cache
def _class_for(
    names: tuple[str, ...], images: tuple[str, ...], label: str | None
) -> type[Batch[Any]]:
    positions = {name: i for i, name in enumerate(names)}
    members = {"_fields": names, "_positions": positions, "_images": images, "_label": label}
    return type("Batch", (_NamedBatch,), members | {"__module__": "headrace"})


@functools.cache
def _register_with_jax(kind: type[Batch[Any]]) -> None:
    """JAX would rebuild a batch from its fields alone. This makes the rest leaves too."""
    count = len(kind._fields)
    sys.modules["jax"].tree_util.register_pytree_node(
        kind,
        lambda batch: ((*batch, *_rows_of(batch)), None),
        lambda _, leaves: _with_rows(kind, leaves[:count], leaves[count:]),
    )


def _with_rows(kind: type[Batch[Any]], fields: Any, rows: Any) -> Batch[Any]:
    batch: Batch[Any] = tuple.__new__(kind, fields)
    vars(batch).update(zip(_ROWS, rows, strict=False))
    return batch


def _assemble(kind: type[Batch[Any]], fields: list[Any], rows: Any) -> Batch[Any]:
    """A trainer's cast replaces each tensor of floats, so one of integers carries the rows.

    Without one, a class of the batch's own does, which takes longer to make.
    """
    if rows and _is_tensor(rows[0]):
        carriers = [each for each in fields if _is_tensor(each) and not each.is_floating_point()]
        if carriers:
            carriers[-1]._headrace_rows = tuple(rows)
        else:
            kind = type("Batch", (kind,), {"_rows": tuple(rows), "__module__": "headrace"})
    elif "jax" in sys.modules:
        _register_with_jax(kind)
    return _with_rows(kind, fields, rows)


def make_batch(fields: list[Any], rows: Any, layout: Any) -> Batch[Any]:
    """`rows` has the attributes of _ROWS, and `layout` the arguments of _class_for, or None."""
    return _assemble(Batch if layout is None else _class_for(*layout), fields, rows)


def make_named_batch(
    fields: dict[str, Any], rows: Any, images: tuple[str, ...] | None, label: str | None = None
) -> Batch[Any]:
    """Pickles call this. A pair has None for `images`, and the oldest name no `label`."""
    label = label or next((name for name in ("labels", "label") if name in fields), None)
    layout = None if images is None else (tuple(fields), images, label)
    return make_batch(list(fields.values()), rows, layout)
