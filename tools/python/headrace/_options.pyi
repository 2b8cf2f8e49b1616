# Written by `./dev stubs`, from the parameters that the C++ library declares.
# fmt: off
# ruff: noqa

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict, TypeVar, overload

from headrace._types import Array, ArrayLike, DTypeLike, PathLike

__all__ = ['LoaderOptions', 'ImageOptions', 'PhotoOptions', 'ArrowOptions']

class LoaderOptions(TypedDict, total=False):
    batch_size: SupportsIndex
    shuffle: bool
    seed: SupportsIndex
    threads: SupportsIndex | None
    drop_last: bool
    rank: SupportsIndex | None
    world_size: SupportsIndex | None
    from_environment: bool
    on_error: Literal['raise', 'skip', 'replace']
    max_errors: SupportsIndex
    weights: SupportsFloat | Sequence[SupportsFloat] | None | Array
    balance_classes: bool
    num_samples: SupportsIndex | None
    channels_last: bool
    prefetch: SupportsIndex | None
    read_threads: SupportsIndex | None
    collate: Literal['stack', 'pad', 'list']
    pad_to_multiple: SupportsIndex
    views: Mapping[str, str] | None

class ImageOptions(TypedDict, total=False):
    exif_orientation: bool | None
    max_pixels: SupportsIndex
    draft: SupportsIndex | None
    color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None
    pages: Literal['first', 'channels'] | None

class PhotoOptions(TypedDict, total=False):
    exif_orientation: bool | None
    max_pixels: SupportsIndex
    draft: SupportsIndex | None
    cache_bytes: SupportsIndex
    cache_folder: PathLike | None
    dtype: DTypeLike | None
    color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None
    pages: Literal['first', 'channels'] | None
    entry_point_bytes: SupportsIndex
    token_variable: str | None
    anonymous: bool
    retries: SupportsIndex
    timeout: SupportsFloat
    remote_cache_bytes: SupportsIndex

class ArrowOptions(TypedDict, total=False):
    exif_orientation: bool | None
    max_pixels: SupportsIndex
    draft: SupportsIndex | None
    cache_bytes: SupportsIndex
    cache_folder: PathLike | None
    dtype: DTypeLike | None
    roles: Mapping[str, str] | None
    color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None
    pages: Literal['first', 'channels'] | None
    entry_point_bytes: SupportsIndex
    token_variable: str | None
    anonymous: bool
    retries: SupportsIndex
    timeout: SupportsFloat
    fill: SupportsFloat
    mask_dtype: DTypeLike | None
    ids: Mapping[int, SupportsIndex] | Sequence[SupportsIndex] | None | Array
    other_ids: SupportsIndex | None
    threshold: SupportsFloat | None
    allow_lossy: bool
    classes: str | Sequence[str] | None | Array
    strict_roles: bool
