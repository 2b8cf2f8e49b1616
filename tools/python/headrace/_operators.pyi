# Written by `./dev stubs`, from the parameters that the C++ library declares.
# fmt: off
# ruff: noqa

from collections.abc import Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict, TypeVar, overload

from headrace._types import Array, ArrayLike, DTypeLike, PathLike

_Out = TypeVar("_Out", bound=ArrayLike)

__all__ = ['cast', 'transpose']

@overload
def cast(
    x: ArrayLike,
    dtype: DTypeLike,
    *,
    out: None = None,
) -> Array:
    'Converts to another dtype, as astype does.'
@overload
def cast(
    x: ArrayLike,
    dtype: DTypeLike,
    *,
    out: _Out,
) -> _Out:
    'Converts to another dtype, as astype does.'

@overload
def transpose(
    x: ArrayLike,
    axes: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    *,
    out: None = None,
) -> Array:
    'Permutes the axes, into a contiguous array.'
@overload
def transpose(
    x: ArrayLike,
    axes: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    *,
    out: _Out,
) -> _Out:
    'Permutes the axes, into a contiguous array.'
