import contextlib
import dataclasses
import functools
import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from headrace import _core
from headrace._errors import ArgumentError, DataError
from headrace._images import as_planes
from headrace._masked import unmasked
from headrace._types import DTypeLike
from headrace.datasets import _roles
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
        For keys of a dict, or a pair's `labels`: image, mask, boxes, keypoints, per_object, text or
        array. Without one, the key or the value tells. What may be a mask is then an error.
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
        names = getattr(source, "classes", ()) if classes is None else classes
        self._start(
            {
                "source": source,
                "roles": dict(roles or {}),
                "channels_first": channels_first,
                "fill": fill,
                "box_format": box_format,
                "classes": [str(name) for name in names],
                "dtype": dtype,
                "color": color,
                "pages": pages,
                "threshold": threshold,
                "allow_lossy": allow_lossy,
            }
        )

    def _open(self, source: Indexable, roles: dict[str, str], **options: Any) -> _core.Dataset:
        self.source, first = source, source[0]
        is_pair = isinstance(first, tuple | list) and not hasattr(first, "keys")
        values = _telling_values(source, first, is_pair)
        if unknown := sorted(roles.keys() - values.keys()):
            raise ArgumentError(f"roles: a sample has no {unknown[0]!r}, only {list(values)}")
        # A copy must not find other roles, whatever its first sample is.
        roles = self._arguments["roles"] = _find_roles(values, roles, is_pair)
        images = {name: options[name] for name in ("color", "pages")}
        fields = [
            _Field.like(values[name], name, role, options["channels_first"], images)
            for name, role in roles.items()
        ]
        fill, box_format = options["fill"], options["box_format"]
        return _core.python_dataset(
            # A method would close a cycle through C++, which the collector cannot see.
            functools.partial(_read, source, fields, is_pair),
            len(source),
            [(f.name, f.role, f.dtype, f.shape, fill, box_format) for f in fields],
            is_pair,
            options["classes"],
            options["dtype"],
            images,
            {name: options[name] for name in ("threshold", "allow_lossy")},
        )


_IMAGE_NAMES = ("data", "image", "img", "pixel_values")
_CLASS_NAMES = ("label", "labels", "iscrowd")

# A pair's items have no names whose words could tell their roles.
_PAIR_NAMES = {"data": "first item", "labels": "second item"}


def _by_name(sample: Any, is_pair: bool) -> Mapping[str, Any]:
    if not is_pair:
        return sample if hasattr(sample, "keys") else {"image": sample}
    if not isinstance(sample, tuple | list) or len(sample) != 2:
        raise DataError("expected a pair of data and label; for more fields, give a dict")
    return {"data": sample[0], "labels": sample[1]}


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | tuple) and not value


def _telling_values(source: Indexable, first: Any, is_pair: bool) -> dict[str, Any]:
    """The first sample. An empty list shows no dtype or shape, so a later value stands in."""
    values = dict(_by_name(first, is_pair))
    for index in range(1, min(len(source), 64)):
        if not (empty := [name for name, value in values.items() if _is_empty(value)]):
            break
        with contextlib.suppress(Exception):  # A bad sample is for the loader to report.
            later = _by_name(source[index], is_pair)
            values |= {name: later[name] for name in empty}
    return values


def _is_picture(name: str, value: Any) -> bool:
    """Whether a string is an image's path, or an array its pixels."""
    if name in _IMAGE_NAMES or not isinstance(value, str):
        return name in _IMAGE_NAMES
    is_metadata = name.lower().endswith(("file", "id", "name", "path", "url"))
    return name in ("mask", "masks") or (
        not is_metadata and _roles.names_picture(name) and os.path.isfile(value)
    )


def _find_roles(values: dict[str, Any], stated: dict[str, str], is_pair: bool) -> dict[str, str]:
    # These names tell a role also where no sample has an object.
    stated = {name: name for name in ("boxes", "keypoints") if name in values} | stated
    shown = _PAIR_NAMES if is_pair else {name: name for name in values}
    clues = [
        _roles.clue_of(
            shown[name],
            [value],
            stated.get(name) in ("image", "mask")
            or _is_picture(name, value)
            or (is_pair and isinstance(value, str) and os.path.isfile(value)),
        )
        for name, value in values.items()
    ]
    if is_pair:
        stated = {"data": clues[0].by_type} | stated
    own = {text: name for name, text in shown.items()}
    found = _roles.find(
        clues,
        {shown[name]: role for name, role in stated.items()},
        lambda text, role: f"roles={{{own[text]!r}: {role!r}}}",
    )
    return {own[text]: role for text, role in found.items()}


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
        if self.role in ("image", "mask") and _roles.is_file(value):
            return _roles.as_file(value)
        if self.role == "image":
            planes = as_planes(value, self.channels_first)
            if self.dtype is not None and planes.dtype != self.dtype:
                raise DataError(f"{self.name}: it is {planes.dtype}, but the first is {self.dtype}")
            return planes
        is_geometry = self.role in ("boxes", "keypoints")
        array = unmasked(value, np.float32 if is_geometry else None)
        if array.dtype.kind in "OSUT":
            raise DataError(f"{self.name}: expected numbers, found {type(value).__name__}")
        if self.role == "boxes" and array.size == 0:
            return array.reshape(0, 4)
        if self.dtype is None:
            is_class = self.role != "mask" and (
                (self.name in _CLASS_NAMES[:2] and array.dtype.kind in "iu")
                or (self.name in _CLASS_NAMES and _is_empty(value))
            )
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
