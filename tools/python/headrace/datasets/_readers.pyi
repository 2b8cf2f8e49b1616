# Written by `./dev stubs`, from the parameters that the C++ library declares.
# fmt: off
# ruff: noqa

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict, TypeVar, overload

from headrace._types import Array, ArrayLike, DTypeLike, PathLike
from headrace.datasets._reader import Reader

__all__ = ['Cifar10', 'Cifar100', 'Coco', 'Csv', 'EMNIST', 'FashionMNIST', 'ImageFolder', 'KMNIST', 'Manifest', 'MNIST', 'Npy', 'Npz', 'Segmentation', 'TarShards', 'UCIHousing']

class Cifar10(Reader):
    def __init__(
        self,
        path: PathLike | None = None,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
        *,
        download: bool = False,
    ) -> None:
        'Colour images of 10 classes, 32x32.'

class Cifar100(Reader):
    def __init__(
        self,
        path: PathLike | None = None,
        mode: Literal['train', 'test'] | None = None,
        labels: Literal['fine', 'coarse'] = 'fine',
        dtype: DTypeLike | None = None,
        *,
        download: bool = False,
    ) -> None:
        'Colour images of 100 classes in 20 groups, 32x32.'

class Coco(Reader):
    def __init__(
        self,
        image_folder: PathLike,
        annotation_file: PathLike,
        masks: bool = False,
        keypoints: bool = False,
        swap_sides: bool | None = None,
        exif_orientation: bool | None = None,
        max_pixels: SupportsIndex = 178956970,
        draft: SupportsIndex | None = None,
        cache_bytes: SupportsIndex = 0,
        cache_folder: PathLike | None = None,
        dtype: DTypeLike | None = None,
        *,
        color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None = None,
        pages: Literal['first', 'channels'] | None = None,
        entry_point_bytes: SupportsIndex = 536870912,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
        remote_cache_bytes: SupportsIndex = 0,
    ) -> None:
        "A folder of images, with boxes, masks, keypoints or captions in COCO's JSON."

class Csv(Reader):
    def __init__(
        self,
        path: PathLike,
        target: str | SupportsIndex | Sequence[str | SupportsIndex] | Array = [],
        features: str | SupportsIndex | Sequence[str | SupportsIndex] | Array = [],
        exclude: str | SupportsIndex | Sequence[str | SupportsIndex] | Array = [],
        categorical: str | SupportsIndex | Sequence[str | SupportsIndex] | Array = [],
        one_hot: bool = False,
        missing: Literal['error', 'drop', 'fill', 'keep'] = 'error',
        fill: Literal['mean', 'median'] = 'mean',
        fill_value: SupportsFloat | None = None,
        scale: Literal['range', 'deviation', 'percentiles'] | None = None,
        percentiles: SupportsFloat | Sequence[SupportsFloat] | Array = [25.0, 75.0],
        statistics: PathLike | None = None,
        save_statistics: PathLike | None = None,
        mode: Literal['train', 'test'] = 'train',
        test_fraction: SupportsFloat = 0.0,
        seed: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        skip_lines: SupportsIndex | None = None,
        skip_after_header: SupportsIndex = 0,
        missing_values: str | Sequence[str] | None | Array = None,
        max_line_bytes: SupportsIndex = 16777216,
        max_columns: SupportsIndex = 1048576,
        keep_empty_rows: bool | None = None,
        *,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
    ) -> None:
        'Any numeric table in delimited text.'

class EMNIST(Reader):
    def __init__(
        self,
        path: PathLike | None = None,
        mode: Literal['train', 'test'] | None = None,
        split: Literal['byclass', 'bymerge', 'balanced', 'letters', 'digits', 'mnist'] | None = None,
        upright: bool = True,
        dtype: DTypeLike | None = None,
        *,
        download: bool = False,
    ) -> None:
        'Handwritten letters and digits, 28x28, from IDX files.'

class FashionMNIST(Reader):
    def __init__(
        self,
        path: PathLike | None = None,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
        *,
        download: bool = False,
    ) -> None:
        'Ten kinds of clothing, 28x28, from IDX files.'

class ImageFolder(Reader):
    def __init__(
        self,
        path: PathLike,
        allow_empty: bool = False,
        exif_orientation: bool | None = None,
        max_pixels: SupportsIndex = 178956970,
        draft: SupportsIndex | None = None,
        cache_bytes: SupportsIndex = 0,
        cache_folder: PathLike | None = None,
        dtype: DTypeLike | None = None,
        *,
        color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None = None,
        pages: Literal['first', 'channels'] | None = None,
        entry_point_bytes: SupportsIndex = 536870912,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
        remote_cache_bytes: SupportsIndex = 0,
        classes: str | Sequence[str] | None | Array = None,
        extensions: str | Sequence[str] | None | Array = None,
        labelled: bool = True,
    ) -> None:
        'Images in a subfolder for each class.'

class KMNIST(Reader):
    def __init__(
        self,
        path: PathLike | None = None,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
        *,
        download: bool = False,
    ) -> None:
        'Ten cursive hiragana, 28x28, from IDX files.'

class Manifest(Reader):
    def __init__(
        self,
        csv: PathLike,
        root: PathLike | None = None,
        image: str | None = None,
        label: str | Sequence[str] | None | Array = None,
        classes: str | Sequence[str] | None | Array = None,
        separator: str | None = None,
        suffix: str | None = None,
        delimiter: str | None = None,
        exif_orientation: bool | None = None,
        max_pixels: SupportsIndex = 178956970,
        draft: SupportsIndex | None = None,
        cache_bytes: SupportsIndex = 0,
        cache_folder: PathLike | None = None,
        dtype: DTypeLike | None = None,
        *,
        decimal: str | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        skip_lines: SupportsIndex | None = None,
        skip_after_header: SupportsIndex = 0,
        max_line_bytes: SupportsIndex = 16777216,
        max_columns: SupportsIndex = 1048576,
        color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None = None,
        pages: Literal['first', 'channels'] | None = None,
        entry_point_bytes: SupportsIndex = 536870912,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
        remote_cache_bytes: SupportsIndex = 0,
    ) -> None:
        'Images that a CSV table names, with their labels.'

class MNIST(Reader):
    def __init__(
        self,
        path: PathLike | None = None,
        mode: Literal['train', 'test'] | None = None,
        dtype: DTypeLike | None = None,
        *,
        download: bool = False,
    ) -> None:
        'Handwritten digits, 28x28, from IDX files.'

class Npy(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: str = 'train',
        dtype: DTypeLike | None = None,
        *,
        data: str | None = None,
        labels: str | None = None,
        channels_last: bool | None = None,
        roles: Mapping[str, str] | None = None,
        strict_roles: bool = True,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
    ) -> None:
        "An array of NumPy's, or a folder of them such as export writes."

class Npz(Reader):
    def __init__(
        self,
        path: PathLike,
        mode: str = 'train',
        dtype: DTypeLike | None = None,
        *,
        data: str | None = None,
        labels: str | None = None,
        channels_last: bool | None = None,
        roles: Mapping[str, str] | None = None,
        strict_roles: bool = True,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
    ) -> None:
        "An archive of NumPy's arrays, such as MedMNIST's."

class Segmentation(Reader):
    def __init__(
        self,
        image_folder: PathLike,
        mask_folder: PathLike,
        fill: SupportsFloat = 0.0,
        mask_dtype: DTypeLike | None = None,
        ids: Mapping[int, SupportsIndex] | Sequence[SupportsIndex] | None | Array = None,
        other_ids: SupportsIndex | None = None,
        image_suffix: str = '',
        mask_suffix: str = '',
        skip_unpaired: bool = False,
        classes: str | Sequence[str] | Array = [],
        exif_orientation: bool | None = None,
        max_pixels: SupportsIndex = 178956970,
        draft: SupportsIndex | None = None,
        cache_bytes: SupportsIndex = 0,
        cache_folder: PathLike | None = None,
        dtype: DTypeLike | None = None,
        *,
        threshold: SupportsFloat | None = None,
        allow_lossy: bool = False,
        color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None = None,
        pages: Literal['first', 'channels'] | None = None,
        entry_point_bytes: SupportsIndex = 536870912,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
        remote_cache_bytes: SupportsIndex = 0,
        extensions: str | Sequence[str] | None | Array = None,
    ) -> None:
        'A folder of images, each with a mask of the same name.'

class TarShards(Reader):
    def __init__(
        self,
        pattern: PathLike | Iterable[PathLike],
        image_field: str | None = None,
        label_field: str | None = 'cls',
        exif_orientation: bool | None = None,
        max_pixels: SupportsIndex = 178956970,
        draft: SupportsIndex | None = None,
        cache_bytes: SupportsIndex = 0,
        cache_folder: PathLike | None = None,
        dtype: DTypeLike | None = None,
        *,
        color: Literal['rgb', 'gray', 'rgba', 'unchanged'] | None = None,
        pages: Literal['first', 'channels'] | None = None,
        entry_point_bytes: SupportsIndex = 536870912,
        token_variable: str | None = None,
        anonymous: bool = False,
        retries: SupportsIndex = 8,
        timeout: SupportsFloat = 30.0,
        remote_cache_bytes: SupportsIndex = 0,
        fields: Mapping[str, str] | None = None,
        fill: SupportsFloat = 0.0,
        mask_dtype: DTypeLike | None = None,
        ids: Mapping[int, SupportsIndex] | Sequence[SupportsIndex] | None | Array = None,
        other_ids: SupportsIndex | None = None,
        threshold: SupportsFloat | None = None,
        allow_lossy: bool = False,
        allow_missing_end: bool = False,
        strict_roles: bool = True,
    ) -> None:
        'WebDataset shards, by path or URL, with braces or a glob.'

class UCIHousing(Reader):
    def __init__(
        self,
        path: PathLike | None = None,
        mode: Literal['train', 'test'] = 'train',
        dtype: DTypeLike | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        skip_lines: SupportsIndex | None = None,
        skip_after_header: SupportsIndex = 0,
        missing_values: str | Sequence[str] | None | Array = None,
        max_line_bytes: SupportsIndex = 16777216,
        max_columns: SupportsIndex = 1048576,
        keep_empty_rows: bool | None = None,
        *,
        download: bool = False,
    ) -> None:
        'Boston house prices: 13 normalised features and a target.'
