# Written by `./dev stubs`, from the parameters that the C++ library declares.
# fmt: off
# ruff: noqa

from collections.abc import Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict, TypeVar, overload

from headrace._types import Array, ArrayLike, DTypeLike, PathLike
from headrace.datasets._reader import Reader

__all__ = []
