"""Paths and URLs that a dataset keeps, to open again."""

from typing import Any, NoReturn

from headrace import _core
from headrace._types import PathLike


class _Secret(str):
    """A URL with a signature or a token in it."""

    def __repr__(self) -> str:
        return repr(_core.redacted(self))

    def __reduce_ex__(self, protocol: Any) -> NoReturn:
        raise TypeError(f"{self!r}: its URL holds a secret, so the dataset cannot be pickled")


def guarded(name: str) -> str:
    return _Secret(name) if any(map(_core.holds_secret, name.split("::"))) else name


def kept(path: PathLike) -> str:
    """Absolute, since a copy of a dataset may open in another working folder."""
    name = _core.absolute_path(path)
    return guarded(name) if "://" in name else name
