import dataclasses
import functools
import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from headrace import _core
from headrace._errors import ArgumentError, DataError
from headrace._images import as_planes, is_file_content, is_pillow_image
from headrace._types import DTypeLike
from headrace.datasets._dataset import Dataset


class Indexable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


class FromPython(Dataset):
    """A dataset over anything with `__len__` and `__getitem__`, which the loader's threads call.

    A sample is an image, a pair of data and label, or a dict. The first shows which. An image is a
    path or a file's bytes, which are decoded without the GIL; a PIL image; or an array.

    Parameters
    ----------
    roles : dict[str, str] | None
        For keys of a dict: image, mask, boxes, keypoints, per_object, text or array. Without one,
        the key or the value tells.
    channels_first : bool | None
        NumPy's images are [C,H,W], as PyTorch's always are. If it is None, a shape that looks so
        is an error.
    fill : float
        What masks hold where a step or a batch adds a border.
    box_format : str
        xyxy, xywh or cxcywh.
    classes : list[str] | None
        The name of each label. None means the source's `classes`, if it has them.
    dtype : dtype | None
        What images are cast to, after any transform. None means the default dtype.
    color, pages : str | None
        For image files, as in `ImageFolder`.
    threshold : float | None
    allow_lossy : bool
        For mask files, as in `Segmentation`.
    """

    __module__ = "headrace.datasets"

    def __init__(
        self,
        source: Indexable,
        *,
        roles: Mapping[str, str] | None = None,
        channels_first: bool | None = None,
        fill: float = 0,
        box_format: str = "xyxy",
        classes: Sequence[str] | None = None,
        dtype: "DTypeLike | None" = None,
        color: str | None = None,
        pages: str | None = None,
        threshold: float | None = None,
        allow_lossy: bool = False,
    ) -> None:
        if not (hasattr(source, "__len__") and hasattr(source, "__getitem__")):
            raise ArgumentError(f"source: {type(source).__name__} lacks __len__ or __getitem__")
        if len(source) == 0:
            raise ValueError("source: it is empty, so nothing shows what a sample holds")
        self.source = source
        first = source[0]
        self._is_pair = isinstance(first, tuple | list) and not hasattr(first, "keys")
        values = _by_name(first, self._is_pair)
        given = {"labels": "array"} if self._is_pair else {}
        if unknown := sorted((roles or {}).keys() - values.keys()):
            raise ArgumentError(f"roles: a sample has no {unknown[0]!r}, only {list(values)}")
        found = {name: _role_of(name, value) for name, value in values.items()} | given
        if "boxes" in (found | dict(roles or {})).values():
            found |= dict.fromkeys(_PER_OBJECT & values.keys(), "per_object")
        self._images = {"color": color, "pages": pages}
        self._masks = {"threshold": threshold, "allow_lossy": allow_lossy}
        self._fields = [
            _Field.like(values[name], name, role, channels_first, self._images)
            for name, role in (found | dict(roles or {})).items()
        ]
        names = getattr(source, "classes", ()) if classes is None else classes
        chosen = _core.get_default_dtype() if dtype is None else dtype
        self._arguments = (fill, box_format, [str(name) for name in names], chosen)
        super().__init__()

    def _open(self) -> _core.Dataset:
        fill, box_format, classes, dtype = self._arguments
        # Not a method, or C++ would close a cycle that the collector cannot see.
        read = functools.partial(_read, self.source, self._fields, self._is_pair)
        described = [(f.name, f.role, f.dtype, f.shape, fill, box_format) for f in self._fields]
        return _core.python_dataset(
            read,
            len(self.source),
            described,
            self._is_pair,
            classes,
            dtype,
            self._images,
            self._masks,
        )


_PER_OBJECT = frozenset({"labels", "area", "iscrowd"})


def _by_name(sample: Any, is_pair: bool) -> Mapping[str, Any]:
    if not is_pair:
        return sample if hasattr(sample, "keys") else {"image": sample}
    if not isinstance(sample, tuple | list) or len(sample) != 2:
        raise DataError("expected a pair of data and label; for more fields, give a dict")
    return {"data": sample[0], "labels": sample[1]}


def _is_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or is_file_content(value)


def _role_of(name: str, value: Any) -> str:
    if name in ("mask", "masks"):
        return "mask"
    if name in ("boxes", "keypoints"):
        return name
    is_named = name in ("data", "image", "img", "pixel_values")
    if isinstance(value, os.PathLike | bytes) or is_pillow_image(value):
        return "image"
    if is_named and (isinstance(value, str) or np.ndim(value) in (2, 3)):
        return "image"
    return "text" if np.asarray(value).dtype.kind in "UT" else "array"


@dataclasses.dataclass
class _Field:
    name: str
    role: str
    channels_first: bool | None
    dtype: Any = None
    shape: Sequence[int] = ()  # -1 for an axis that may vary.

    @staticmethod
    def like(
        first: Any, name: str, role: str, channels_first: bool | None, images: dict[str, Any]
    ) -> "_Field":
        field = _Field(name, role, channels_first)
        value = field.convert(first)
        if role == "text":
            field.dtype, field.shape = "uint8", [] if isinstance(first, str) else [-1]
        elif isinstance(value, str | bytes) and role == "image":
            field.dtype, channels = _core.field_of_files(value, images)
            field.shape = [channels, -1, -1]
        elif isinstance(value, str | bytes):
            field.dtype, field.shape = "uint8", [-1, -1]
        else:
            field.dtype, field.shape = value.dtype, list(value.shape)
            varies = {"image": [-2, -1], "mask": range(value.ndim), "array": []}.get(role, [0])
            for axis in varies if value.ndim else []:
                field.shape[axis] = -1
        return field

    def convert(self, value: Any) -> Any:
        """As C++ takes it: an array, a list of strings, a file's bytes, or its path as a string."""
        if self.role == "text":
            return [value] if isinstance(value, str) else list(value)
        if self.role in ("image", "mask") and _is_file(value):
            return bytes(value) if is_file_content(value) else os.fsdecode(value)
        if self.role == "image":
            planes = as_planes(value, self.channels_first)
            if self.dtype is not None and planes.dtype != self.dtype:
                raise DataError(f"{self.name}: it is {planes.dtype}, but the first is {self.dtype}")
            return planes
        is_geometry = self.role in ("boxes", "keypoints")
        array = np.asarray(value, np.float32 if is_geometry else None)
        if array.dtype.kind in "OSUT":
            raise DataError(f"{self.name}: expected numbers, found {type(value).__name__}")
        if self.role == "boxes" and array.size == 0:
            return array.reshape(0, 4)
        if self.dtype is None:
            is_class = self.name in ("label", "labels") and array.dtype.kind in "iu"
            return array.astype(np.int64) if is_class else array
        if array.dtype == self.dtype:
            return array
        # Python's numbers and empty lists have no dtype of their own.
        cast = array.astype(self.dtype)
        if not np.array_equal(cast, array, equal_nan=array.dtype.kind == "f"):
            raise DataError(f"{self.name}: {self.dtype}, the first sample's dtype, cannot hold it")
        return cast


def _read(source: Indexable, fields: list[_Field], is_pair: bool, index: int) -> list[Any]:
    values = _by_name(source[index], is_pair)
    return [field.convert(values[field.name]) for field in fields]
