"""PyTorch's stock datasets as headrace's. A class is known by its `__getitem__`, so a subclass
that keeps that method is known too."""

import operator
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import torch

from headrace import _core, datasets
from headrace._errors import ArgumentError
from headrace._types import Array

# By a dataset's id: all that it was opened from, and the result.
Opened: TypeAlias = dict[int, tuple[Any, datasets.Dataset]]


class _Files(datasets.Dataset):
    """Fails on a file that Pillow reads otherwise, so that the user's dataset makes its batch."""

    def __init__(self, samples: list[Any], **options: Any) -> None:
        if set(map(type, samples)) - {list, tuple} or set(map(len, samples)) != {2}:
            raise ArgumentError("a sample is not a path and a label")
        paths, labels = (list(map(operator.itemgetter(i), samples)) for i in range(2))
        try:
            self._start({"paths": paths, "labels": _labels(labels), **options})
        except TypeError:
            raise ArgumentError("a sample's first item is no path") from None

    def _open(self, paths: list[str], labels: Array, **options: Any) -> _core.Dataset:
        return _core.image_files(paths, labels, options, checks_every_depth=True)


def _labels(labels: Any) -> Array:
    """Only these are collated into one int64 each."""
    is_array = isinstance(labels, np.ndarray | torch.Tensor)
    if is_array or not set(map(type, labels)) - {int, np.int64}:
        array = np.array(labels.numpy() if isinstance(labels, torch.Tensor) else labels)
        if array.dtype == np.int64 and array.ndim == 1:
            return array
    raise ArgumentError("the labels are not plain integers")


def _files(dataset: Any, samples: list[Any], dtype: Any, opened: Opened) -> datasets.Dataset:
    """A million paths take long to open, and little time to compare."""
    limit = sys.modules["PIL.Image"].MAX_IMAGE_PIXELS or 10**12
    options = {"dtype": dtype, "max_pixels": min(int(limit), 10**12)}
    earlier = opened.get(id(dataset))
    if earlier is not None and earlier[0][0] == options and _are_same(earlier[0][1], samples):
        return earlier[1]
    files = _Files(samples, **options)
    if list not in set(map(type, samples)):  # A list could change unseen.
        opened[id(dataset)] = (options, list(samples)), files
    return files


def _are_same(before: list[Any], now: list[Any]) -> bool:
    return len(before) == len(now) and all(map(operator.is_, before, now))


def _image_folder(dataset: Any, dtype: Any, opened: Opened) -> datasets.Dataset:
    folder = sys.modules["torchvision.datasets.folder"]
    is_pillow = sys.modules["torchvision"].get_image_backend() == "PIL"
    is_stock = getattr(folder.pil_loader, "__globals__", None) is vars(folder)
    if not is_stock or dataset.loader not in (
        folder.pil_loader,
        is_pillow and folder.default_loader,
    ):
        raise ArgumentError(f"{type(dataset).__name__} has a loader of its own")
    return _files(dataset, dataset.samples, dtype, opened)


def _timm_folder(dataset: Any, dtype: Any, opened: Opened) -> datasets.Dataset:
    is_usual = dataset.input_img_mode == "RGB" and not dataset.load_bytes
    is_usual &= not getattr(dataset, "additional_features", None)
    if _method_of(dataset.reader) != "timm.ReaderImageFolder" or not is_usual:
        raise ArgumentError("timm's ImageDataset does not read just RGB images from a folder")
    return _files(dataset, dataset.reader.samples, dtype, opened)


def _in_memory(data: Any, labels: Array, dtype: Any) -> datasets.Dataset:
    images = np.asarray(data)
    if images.dtype != np.uint8 or images.ndim < 3 or images.shape[3:] not in ((), (3,)):
        raise ArgumentError("the images are not grey or RGB bytes")
    pixels = images if images.ndim == 4 else images[..., None]
    return datasets.Arrays(pixels, labels, dtype=dtype, channels_last=True)


def _cifar(dataset: Any, dtype: Any, _: Opened) -> datasets.Dataset:
    return _in_memory(dataset.data, _labels(dataset.targets), dtype)


def _mnist(dataset: Any, dtype: Any, _: Opened) -> datasets.Dataset:
    if not getattr(dataset, "compat", True):
        raise ArgumentError("QMNIST has compat=False")
    labels = np.asarray(dataset.targets).astype(np.int64)
    is_wide = _method_of(dataset) == "torchvision.QMNIST"
    return _in_memory(dataset.data, _labels(labels[:, 0] if is_wide else labels), dtype)


def _tensors(dataset: Any, *_: Any) -> datasets.Dataset:
    for tensor in dataset.tensors:
        is_plain = type(tensor) is torch.Tensor and tensor.layout == torch.strided
        if not is_plain or not tensor.is_cpu or tensor.requires_grad:
            raise ArgumentError("TensorDataset holds more than plain tensors on the CPU")
    return datasets.Fields({f"tensor{i}": tensor for i, tensor in enumerate(dataset.tensors)})


_SOURCES: dict[str, Callable[[Any, Any, Opened], datasets.Dataset]] = {
    "timm.ImageDataset": _timm_folder,
    "torch.TensorDataset": _tensors,
    "torchvision.CIFAR10": _cifar,
    "torchvision.DatasetFolder": _image_folder,
    "torchvision.MNIST": _mnist,
    "torchvision.QMNIST": _mnist,
}
_READING = {"__getitem__", "__getitems__", "__iter__", "__getattribute__"}


def _method_of(dataset: object) -> str:
    """The library and the class that its samples come from."""
    owner = next(kind for kind in type(dataset).__mro__ if vars(kind).keys() & _READING)
    is_own = getattr(dataset, "__dict__", {}).keys() & _READING
    return "" if is_own else f"{owner.__module__.partition('.')[0]}.{owner.__name__}"


def has_images(leaf: Any) -> bool:
    return _method_of(leaf) != "torch.TensorDataset"


def open_leaf(leaf: Any, dtype: Any, opened: Opened) -> datasets.Dataset:
    """Images leave in `dtype`. Raises a ValueError that says why it cannot be opened."""
    if len(leaf) == 0:
        raise ArgumentError(f"{type(leaf).__name__} is empty")
    result = _SOURCES[_method_of(leaf)](leaf, dtype, opened)
    if len(result) != len(leaf):
        raise ArgumentError(f"{type(leaf).__name__} has another length than its base class")
    return result


class Tree:
    """The datasets under any Subset and ConcatDataset; and each sample's leaf and index there.

    A dataset that is reached twice is two leaves, whose samples draw apart.
    """

    def __init__(self, dataset: Any) -> None:
        self.leaves: list[Any] = []
        self.datasets: list[Any] = []
        self.leaf, self.index = self._walk(dataset)

    def _walk(self, dataset: Any) -> tuple[Array, Array]:
        self.datasets.append(dataset)
        kind, name = _method_of(dataset), type(dataset).__name__
        if kind == "torch.Subset":
            leaf, index = self._walk(dataset.dataset)
            chosen = as_indices(dataset.indices, len(index))
            if chosen is None:
                raise ArgumentError("a Subset has an index that its dataset lacks")
            return leaf[chosen], index[chosen]
        if kind == "torch.ConcatDataset":
            leaves, indices = zip(*map(self._walk, dataset.datasets), strict=True)
            if np.cumsum(list(map(len, indices))).tolist() != dataset.cumulative_sizes:
                raise ArgumentError("a member of a ConcatDataset has changed its length")
            return np.concatenate(leaves), np.concatenate(indices)
        if isinstance(dataset, torch.utils.data.IterableDataset):
            raise ArgumentError(f"{name} is an IterableDataset")
        if kind not in _SOURCES:
            raise ArgumentError(f"{name} has a __getitem__ of its own")
        self.leaves.append(dataset)
        return np.full(len(dataset), len(self.leaves) - 1, np.int32), np.arange(len(dataset))


def as_indices(given: Any, length: int) -> Array | None:
    """None unless all are integers within a dataset of this length."""
    try:
        indices = np.asarray(given)
    except (TypeError, ValueError):
        return None
    if indices.ndim != 1 or indices.size == 0 or indices.dtype.kind not in "iu":
        return np.zeros(0, np.int64) if indices.shape == (0,) else None
    is_within = -length <= indices.min() and indices.max() < length
    return indices.astype(np.int64, copy=False) if is_within else None
