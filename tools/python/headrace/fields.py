"""The sources of `headrace.datasets.Fields`. Each holds one field of every sample.

Arrays are shared, and not copied. A list of them may differ in size from sample to sample.
"""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from headrace import _core, _pickles
from headrace._errors import ArgumentError
from headrace._images import document_options, in_colours, is_file_content, is_pillow_image
from headrace._masked import unmasked
from headrace._names import kept
from headrace._types import DTypeLike
from headrace.datasets._dataset import with_fixed_paths

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import PhotoOptions

__all__ = ["Array", "Boxes", "Field", "Image", "Keypoints", "Mask", "PerObject", "Text"]


class Field:
    """The base of the sources."""

    _role: str
    _arguments: dict[str, Any]  # The constructor's, by name, in a form that pickles.

    def _source(self) -> _core.FieldSource:
        raise TypeError("a Field is made by one of the classes of headrace.fields")

    def __getstate__(self) -> _pickles.State:
        attributes = _pickles.attributes_of(self, ("_arguments",))
        return _pickles.stamped(arguments=self._arguments, attributes=attributes)

    def __setstate__(self, state: _pickles.State) -> None:
        if "version" not in state:
            state = _pickles.migration().of_field(self, state)
        vars(self).update(_pickles.checked(state)["attributes"], _arguments=state["arguments"])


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


def _pictures(samples: Any) -> Any:
    rows = _rows(samples)
    if not isinstance(rows, list):
        return rows
    kinds = sorted({_kind(item) for item in rows})
    if len(kinds) > 1:
        raise ArgumentError(f"expected samples of one kind, found {' and '.join(kinds)}")
    if kinds == ["paths"]:
        return [kept(path) for path in rows]
    if kinds == ["bytes"]:
        return [item if isinstance(item, np.ndarray) else bytes(item) for item in rows]
    return rows


def _are_files(pictures: Any) -> bool:
    return isinstance(pictures, list) and (not pictures or _kind(pictures[0]) != "arrays")


class Image(Field):
    """Images, on which every step acts.

    Parameters
    ----------
    samples : list | array
        Paths, the bytes of files, PIL images, or arrays of [H,W,C] or [H,W].
    channels_first : bool | None
        Arrays are [C,H,W]. If it is None, a shape that looks so is an error.
    """

    _role = "image"

    def __init__(
        self,
        samples: Iterable[Any],
        *,
        channels_first: bool | None = None,
        **options: "Unpack[PhotoOptions]",
    ) -> None:
        pictures = _pictures(samples)
        if "dtype" in options:
            raise ArgumentError("Image: give dtype to Fields")
        if options and not _are_files(pictures):
            raise ArgumentError(f"Image: {', '.join(options)} is for files, not arrays")
        self._arguments = {"samples": pictures, "channels_first": channels_first}
        self._arguments |= with_fixed_paths(options, _core.describe_images()[1])

    def _source(self) -> _core.FieldSource:
        options = dict(self._arguments)
        samples, channels_first = options.pop("samples"), options.pop("channels_first")
        if _are_files(samples):
            return _core.image_file_source(samples, options)
        if isinstance(samples, list) and any(map(is_pillow_image, samples)):
            samples = [in_colours(each) if is_pillow_image(each) else each for each in samples]
            channels_first = False
        return _core.image_array_source(samples, channels_first)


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

    _role = "mask"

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
        self._arguments = {
            "samples": _pictures(samples),
            "fill": fill,
            "dtype": dtype,
            "ids": ids,
            "other_ids": other_ids,
            "threshold": threshold,
            "allow_lossy": allow_lossy,
        }

    def _source(self) -> _core.FieldSource:
        options = dict(self._arguments)
        samples, options["mask_dtype"] = options.pop("samples"), options.pop("dtype")
        return _core.mask_source(samples, _are_files(samples), options)


class _Numbers(Field):
    def _source(self) -> _core.FieldSource:
        given: dict[str, Any] = {"format": "xyxy", "flip_pairs": []} | self._arguments
        return _core.array_source(
            given["samples"], self._role, given["format"], given["flip_pairs"]
        )


class Boxes(_Numbers):
    """[objects,4] for each sample, in pixels. `format` is 'xyxy', 'xywh' or 'cxcywh'."""

    _role = "boxes"

    def __init__(self, samples: Iterable[Any], format: str = "xyxy") -> None:
        self._arguments = {"samples": _rows(samples), "format": format}


class Keypoints(_Numbers):
    """[objects,points,2] for each sample. Each flip swaps the points in `flip_pairs`."""

    _role = "keypoints"

    def __init__(self, samples: Iterable[Any], *, flip_pairs: Iterable[Sequence[int]] = ()) -> None:
        self._arguments = {"samples": _rows(samples), "flip_pairs": list(flip_pairs)}


class PerObject(_Numbers):
    """[objects,...] for each sample. An entry is dropped with its box.

    For values of each keypoint, give the keypoints' `flip_pairs`. A field whose name ends in
    `visibility` or `visible` follows them by itself.
    """

    _role = "per_object"

    def __init__(self, samples: Iterable[Any], *, flip_pairs: Iterable[Sequence[int]] = ()) -> None:
        self._arguments = {"samples": _rows(samples), "flip_pairs": list(flip_pairs)}


class Array(_Numbers):
    """Numbers that no step changes."""

    _role = "array"

    def __init__(self, samples: Iterable[Any]) -> None:
        rows = _rows(samples)
        if isinstance(rows, list) and len({np.shape(row) for row in rows}) <= 1:
            rows = unmasked(rows)
            if rows.dtype.kind in "OSUT":
                raise ArgumentError("expected numbers; wrap strings in Text, or paths in Image")
        self._arguments = {"samples": rows}


class Text(Field):
    """A string for each sample, or a list of them."""

    _role = "text"

    def __init__(self, samples: Iterable[str] | Iterable[Iterable[str]]) -> None:
        rows = list(_rows(samples))
        if not any(isinstance(row, str) for row in rows):
            rows = [list(_rows(row)) for row in rows]
        self._arguments = {"samples": rows}
        for text in self._flattened()[0]:
            if not isinstance(text, str):
                raise ArgumentError(f"Text: expected strings, found {type(text).__name__}")

    def _flattened(self) -> tuple[list[str], list[int] | None]:
        """The strings, and where each sample's start if it has a list."""
        rows = self._arguments["samples"]
        if any(isinstance(row, str) for row in rows):
            return rows, None
        return [text for row in rows for text in row], [0, *itertools.accumulate(map(len, rows))]

    def _source(self) -> _core.FieldSource:
        return _core.text_source(*self._flattened())


document_options(Image, _core.describe_images()[1].params_doc)
