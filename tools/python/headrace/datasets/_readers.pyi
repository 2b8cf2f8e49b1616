# Written by `./dev stubs`, from the parameters that the C++ library declares.
# fmt: off
# ruff: noqa

from collections.abc import Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict, TypeVar, overload

from headrace._types import Array, ArrayLike, DTypeLike, PathLike
from headrace.datasets._reader import Reader

__all__ = ['Cifar10', 'Cifar100', 'EMNIST', 'FashionMNIST', 'ImageFolder', 'KMNIST', 'MNIST', 'TarShards']

class Cifar10(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        'Colour images of 10 classes, 32x32.'

class Cifar100(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: Literal['train', 'test'] | None = None,
        labels: Literal['fine', 'coarse'] = 'fine',
        dtype: DTypeLike | None = None,
    ) -> None:
        'Colour images of 100 classes in 20 groups, 32x32.'

class EMNIST(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: Literal['train', 'test'] | None = None,
        split: Literal['byclass', 'bymerge', 'balanced', 'letters', 'digits', 'mnist'] | None = None,
        upright: bool = True,
        dtype: DTypeLike | None = None,
    ) -> None:
        'Handwritten letters and digits, 28x28, from IDX files.'

class FashionMNIST(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        'Ten kinds of clothing, 28x28, from IDX files.'

class ImageFolder(Reader):
    def __init__(
        self,
        path: PathLike,
        allow_empty: bool = False,
        exif_orientation: bool = False,
        max_pixels: SupportsIndex = 178956970,
        draft: SupportsIndex | None = None,
        cache_bytes: SupportsIndex = 0,
        cache_folder: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        'Images in a subfolder for each class.'

class KMNIST(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        'Ten cursive hiragana, 28x28, from IDX files.'

class MNIST(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        'Handwritten digits, 28x28, from IDX files.'

class TarShards(Reader):
    def __init__(
        self,
        path: PathLike,
        image_field: str | None = None,
        label_field: str | None = 'cls',
        exif_orientation: bool = False,
        max_pixels: SupportsIndex = 178956970,
        draft: SupportsIndex | None = None,
        cache_bytes: SupportsIndex = 0,
        cache_folder: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        'WebDataset shards of images, by path, glob or brace pattern.'
