import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from headrace import _core, fields
from headrace._types import DTypeLike
from headrace.datasets import _roles
from headrace.datasets._dataset import Dataset


class Fields(Dataset):
    """A dataset of named fields, each from one of `headrace.fields` or from a bare array:

        Fields(image=fields.Image(paths), mask=fields.Mask(masks, fill=255), weight=array)

    Beside an image, a bare array's name and shape tell its role, as in every reader.

    Parameters
    ----------
    sources : dict | None
        Fields whose names cannot be keywords. They come first.
    classes : list[str]
        The name of each label or id.
    dtype : dtype | None
        What images are cast to, after any transform. None means the default dtype.
    names : list[str] | None
        Each sample's name. None means the path of its first file.
    """

    __module__ = "headrace.datasets"

    def __init__(
        self,
        sources: Mapping[str, Any] | None = None,
        /,
        *,
        classes: Sequence[str] = (),
        dtype: "DTypeLike | None" = None,
        names: Iterable[str] | None = None,
        **named: Any,
    ) -> None:
        given = dict(sources or {}, **named)
        bare = {name for name, source in given.items() if not isinstance(source, fields.Field)}
        for name in bare:
            with _naming(name):
                given[name] = fields.Array(given[name])
        for name, role in _roles_of(given, bare).items():
            if name in bare and role != "array":
                given[name] = _CLASSES[role](given[name]._arguments["samples"])
        listed = None if names is None else list(map(str, names))
        self._start({"sources": given, "classes": list(classes), "dtype": dtype, "names": listed})

    def _open(
        self,
        sources: dict[str, fields.Field],
        classes: list[str],
        dtype: Any,
        names: list[str] | None,
    ) -> _core.Dataset:
        opened = {}
        for name, source in sources.items():
            with _naming(name):
                opened[name] = source._source()
        return _core.field_dataset(opened, classes, dtype, names)


_CLASSES: dict[str, Any] = {
    kind._role: kind
    for kind in (
        fields.Array,
        fields.Boxes,
        fields.Image,
        fields.Keypoints,
        fields.Mask,
        fields.PerObject,
    )
}


def _roles_of(sources: dict[str, fields.Field], bare: set[str]) -> dict[str, str]:
    """The roles that the rule finds. It is empty where none could be other than `array`."""
    if not any(isinstance(source, fields.Image) for source in sources.values()):
        return {}
    firsts = {name: source._arguments["samples"][:8] for name, source in sources.items()}
    if not all(map(len, firsts.values())) or not any(np.ndim(firsts[name][0]) for name in bare):
        return {}
    stated = {name: source._role for name, source in sources.items() if name not in bare}
    clues = [
        _roles.clue_of(name, first, is_picture=name not in bare)
        if stated.get(name, "image") == "image"
        else _roles.Clue(name, "array")
        for name, first in firsts.items()
    ]
    return _roles.find(
        clues, stated, lambda name, role: f"{name}=fields.{_CLASSES[role].__name__}(...)"
    )


@contextlib.contextmanager
def _naming(field: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        error.args = (f"{field}: {error}",)
        raise
