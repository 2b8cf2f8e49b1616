"""The sources of `headrace.datasets.Fields`. Each holds one field of every sample.

Arrays are shared, and not copied. A list of them may differ in size from sample to sample.
"""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from headrace import _core
from headrace._errors import ArgumentError
from headrace._images import document_options, is_file_content
from headrace._names import kept
from headrace._types import DTypeLike
from headrace.datasets._dataset import with_fixed_paths

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import PhotoOptions

__all__ = ["Array", "Boxes", "Field", "Image", "Keypoints", "Mask", "PerObject", "Text"]


class Field:
    """The base of the sources."""

    def _source(self) -> _core.FieldSource:
        """Makes the C++ source from attributes that pickle."""
        raise TypeError("a Field is made by one of the classes of headrace.fields")


def _rows(samples: Any) -> Any:
    """One array as it is, and anything else as a list."""
    if isinstance(samples, str | bytes | os.PathLike) or not isinstance(samples, Iterable):
        raise ArgumentError(f"expected an item for each sample, found {type(samples).__name__}")
    is_numeric = not isinstance(samples, np.ndarray) or samples.dtype.kind not in "OSUT"
    return samples if hasattr(samples, "__dlpack__") and is_numeric else list(samples)


def _kind(item: object) -> str:
    if isinstance(item, str | os.PathLike):
        return "paths"
    return "bytes" if is_file_content(item) else "arrays"


def _pictures(samples: Any) -> tuple[Any, bool]:
    """The samples, and whether they are files."""
    rows = _rows(samples)
    if not isinstance(rows, list):
        return rows, False
    kinds = sorted({_kind(item) for item in rows})
    if len(kinds) > 1:
        raise ArgumentError(f"expected samples of one kind, found {' and '.join(kinds)}")
    if kinds == ["paths"]:
        return [kept(path) for path in rows], True
    if kinds == ["bytes"]:
        return [item if isinstance(item, np.ndarray) else bytes(item) for item in rows], True
    return rows, not kinds


class Image(Field):
    """Images, on which every step acts.

    Parameters
    ----------
    samples : list | array
        Paths, the bytes of files, or arrays of [H,W,C] or [H,W].
    channels_first : bool | None
        Arrays are [C,H,W]. If it is None, a shape that looks so is an error.
    """

    def __init__(
        self,
        samples: Iterable[Any],
        *,
        channels_first: bool | None = None,
        **options: "Unpack[PhotoOptions]",
    ) -> None:
        self._samples, self._are_files = _pictures(samples)
        if "dtype" in options:
            raise ArgumentError("Image: give dtype to Fields")
        if options and not self._are_files:
            raise ArgumentError(f"Image: {', '.join(options)} is for files, not arrays")
        self._channels_first = channels_first
        self._options = with_fixed_paths(options, _core.describe_images()[1])

    def _source(self) -> _core.FieldSource:
        if self._are_files:
            return _core.image_file_source(self._samples, self._options)
        return _core.image_array_source(self._samples, self._channels_first)


class Mask(Field):
    """Ids at the image's pixels, which geometric steps move and never blend.

    Parameters
    ----------
    samples : list | array
        Paths or bytes of image files, which keep the integers that they store; or arrays of [H,W]
        or [objects,H,W].
    fill : float
        What the mask holds where a step or a batch adds a border.
    dtype : dtype | None
        A value that it cannot hold is an error. None means uint8, or for arrays their own.
    ids : dict[int, int] | list[int] | None
        The new id of each that is stored.
    other_ids : int | None
        The new id of those that `ids` lacks. None makes them an error.
    threshold : float | None
        For masks of two classes, such as JPEG files: values of at least this become 1, others 0.
    allow_lossy : bool
        With no threshold, take a lossy file's values for ids, even those that it made up.
    """

    def __init__(
        self,
        samples: Iterable[Any],
        fill: float = 0,
        *,
        dtype: "DTypeLike | None" = None,
        ids: Mapping[int, int] | Sequence[int] | None = None,
        other_ids: int | None = None,
        threshold: float | None = None,
        allow_lossy: bool = False,
    ) -> None:
        self._samples, self._are_files = _pictures(samples)
        self._options = {"fill": fill, "mask_dtype": dtype, "ids": ids, "other_ids": other_ids}
        self._options |= {"threshold": threshold, "allow_lossy": allow_lossy}

    def _source(self) -> _core.FieldSource:
        return _core.mask_source(self._samples, self._are_files, self._options)


class _Numbers(Field):
    def __init__(
        self,
        samples: Any,
        role: str,
        format: str = "xyxy",
        flip_pairs: Iterable[Sequence[int]] = (),
    ) -> None:
        self._arguments = (_rows(samples), role, format, list(flip_pairs))

    def _source(self) -> _core.FieldSource:
        return _core.array_source(*self._arguments)


class Boxes(_Numbers):
    """[objects,4] for each sample, in pixels. `format` is 'xyxy', 'xywh' or 'cxcywh'."""

    def __init__(self, samples: Iterable[Any], format: str = "xyxy") -> None:
        super().__init__(samples, "boxes", format)


class Keypoints(_Numbers):
    """[objects,points,2] for each sample. Each flip swaps the points in `flip_pairs`."""

    def __init__(self, samples: Iterable[Any], *, flip_pairs: Iterable[Sequence[int]] = ()) -> None:
        super().__init__(samples, "keypoints", flip_pairs=flip_pairs)


class PerObject(_Numbers):
    """[objects,...] for each sample. An entry is dropped with its box.

    For values of each keypoint, such as its visibility, give the keypoints' `flip_pairs`.
    """

    def __init__(self, samples: Iterable[Any], *, flip_pairs: Iterable[Sequence[int]] = ()) -> None:
        super().__init__(samples, "per_object", flip_pairs=flip_pairs)


class Array(_Numbers):
    """Numbers that no step changes. `Fields` takes a bare array for this."""

    def __init__(self, samples: Iterable[Any]) -> None:
        rows = _rows(samples)
        if isinstance(rows, list) and len({np.shape(row) for row in rows}) <= 1:
            rows = np.asarray(rows)
            if rows.dtype.kind in "OSUT":
                raise ArgumentError("expected numbers; wrap strings in Text, or paths in Image")
        super().__init__(rows, "array")


class Text(Field):
    """A string for each sample, or a list of them."""

    def __init__(self, samples: Iterable[str] | Iterable[Iterable[str]]) -> None:
        rows = list(_rows(samples))
        self._offsets = None
        if not any(isinstance(row, str) for row in rows):
            lists = [_rows(row) for row in rows]
            self._offsets = [0, *itertools.accumulate(map(len, lists))]
            rows = [text for row in lists for text in row]
        for text in rows:
            if not isinstance(text, str):
                raise ArgumentError(f"Text: expected strings, found {type(text).__name__}")
        self._texts = rows

    def _source(self) -> _core.FieldSource:
        return _core.text_source(self._texts, self._offsets)


document_options(Image, _core.describe_images()[1].params_doc)
