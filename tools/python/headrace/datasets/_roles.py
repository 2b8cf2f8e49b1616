"""Describes Python's values to the one rule that finds roles, which is in C++."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from headrace import _core
from headrace._images import is_file_content, is_pillow_image


class Clue(NamedTuple):
    name: str
    by_type: str
    dtype: Any = "uint8"
    shape: Sequence[int] = ()
    files: Sequence[str | bytes] = ()
    has_palette: bool = False


def is_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or is_file_content(value)


def as_file(value: Any) -> str | bytes:
    """A file's path as a string, or its content as bytes."""
    return bytes(value) if is_file_content(value) else os.fsdecode(value)


def clue_of(name: str, samples: Sequence[Any], is_picture: bool = False) -> Clue:
    """From a field's first few samples. With `is_picture`, a string is a path."""
    first = samples[0]
    if is_pillow_image(first):
        # Some photos are grey, so one in colour makes the field one of colour.
        has_colour = any(len(each.getbands()) > 2 for each in samples if is_pillow_image(each))
        shape = [3 if has_colour else 1, first.height, first.width]
        return Clue(name, "image", shape=shape, has_palette=first.mode == "P")
    if isinstance(first, os.PathLike | bytes) or (is_picture and is_file(first)):
        return Clue(name, "image", files=[as_file(each) for each in samples[:1]])
    array = np.asarray(first)
    if array.dtype.kind in "OSUT":
        return Clue(name, "text" if array.dtype.kind in "UT" else "array")
    by_type = "image" if is_picture and array.ndim in (2, 3) else "array"
    return Clue(name, by_type, array.dtype.newbyteorder("="), list(array.shape))


def names_picture(name: str) -> bool:
    """Whether the words of `name` make a field an image or a mask."""
    clues = Clue(name, "image"), Clue(name, "array", shape=[1, 1])
    as_picture, as_array = (find([clue], {}, lambda *_: "")[name] for clue in clues)
    return as_picture == "mask" or as_array == "image"


def find(
    clues: list[Clue], stated: Mapping[str, str], advise: Callable[[str, str], str]
) -> dict[str, str]:
    """Each field's role. `advise` writes the argument that gives a name a role."""
    described = [
        (*clue[:3], list(clue.shape), list(clue.files), clue.has_palette) for clue in clues
    ]
    found = _core.find_roles(described, dict(stated), advise)
    return {clue.name: role for clue, (role, _) in zip(clues, found, strict=True)}
