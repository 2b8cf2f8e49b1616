"""PyTorch's datasets as headrace's. A class is known by its `__getitem__`, so a subclass that
keeps that method is known too."""

import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch

from headrace import datasets
from headrace._errors import ArgumentError
from headrace._types import Array


class Source(NamedTuple):
    open: Callable[[Any], datasets.Dataset]  # Takes the dtype that images leave in.
    first_image: Any = None  # As the transform would be given it.


def _files(samples: list[Any], load: Callable[[Any], Any]) -> Source:
    paths = [os.fspath(sample[0]) for sample in samples]
    labels = np.asarray([sample[1] for sample in samples])
    return Source(
        lambda dtype: datasets.ImageFiles(paths, labels, dtype=dtype, color="rgb"), load(paths[0])
    )


def _image_folder(dataset: Any) -> Source:
    folder = sys.modules["torchvision.datasets.folder"]
    is_pillow = sys.modules["torchvision"].get_image_backend() == "PIL"
    if dataset.loader not in (folder.pil_loader, is_pillow and folder.default_loader):
        raise ArgumentError(f"{type(dataset).__name__} has a loader of its own")
    return _files(dataset.samples, dataset.loader)


def _timm_folder(dataset: Any) -> Source:
    is_usual = dataset.input_img_mode == "RGB" and not dataset.load_bytes
    if _method_of(dataset.reader) != "timm.ReaderImageFolder" or not is_usual:
        raise ArgumentError("timm's ImageDataset does not read RGB images from a folder")
    pillow = sys.modules["PIL.Image"]
    return _files(dataset.reader.samples, lambda path: pillow.open(path).convert("RGB"))


def _in_memory(data: Any, labels: Any) -> Source:
    images = np.asarray(data)
    pixels = images if images.ndim == 4 else images[..., None]
    return Source(
        lambda dtype: datasets.Arrays(pixels, np.array(labels), dtype=dtype, channels_last=True),
        sys.modules["PIL.Image"].fromarray(images[0]),
    )


def _mnist(dataset: Any) -> Source:
    if not getattr(dataset, "compat", True):
        raise ArgumentError("QMNIST has compat=False")
    labels = np.asarray(dataset.targets).astype(np.int64)
    return _in_memory(dataset.data, labels[:, 0] if labels.ndim == 2 else labels)


def _tensors(dataset: Any) -> Source:
    if any(not t.is_cpu or t.requires_grad or t.layout != torch.strided for t in dataset.tensors):
        raise ArgumentError("TensorDataset holds more than plain tensors on the CPU")
    fields = {f"tensor{i}": tensor for i, tensor in enumerate(dataset.tensors)}
    return Source(lambda _: datasets.Fields(fields))


_SOURCES: dict[str, Callable[[Any], Source]] = {
    "timm.ImageDataset": _timm_folder,
    "torch.TensorDataset": _tensors,
    "torchvision.CIFAR10": lambda dataset: _in_memory(dataset.data, dataset.targets),
    "torchvision.DatasetFolder": _image_folder,
    "torchvision.MNIST": _mnist,
    "torchvision.QMNIST": _mnist,
}


def _method_of(dataset: object) -> str:
    """The library and the class that its samples come from."""
    kind = type(dataset)
    owner = next(c for c in kind.__mro__ if c is object or vars(c).keys() & _READING)
    return f"{owner.__module__.partition('.')[0]}.{owner.__name__}"


_READING = {"__getitem__", "__getitems__", "__iter__"}


def is_known(dataset: object) -> bool:
    return _method_of(dataset) in {*_SOURCES, "torch.ConcatDataset", "torch.Subset"}


def source_of(leaf: Any) -> Source:
    """Raises an ArgumentError that says why there is none."""
    if len(leaf) == 0:
        raise ArgumentError(f"{type(leaf).__name__} is empty")
    return _SOURCES[_method_of(leaf)](leaf)


def leaves_of(dataset: Any) -> tuple[list[Any], Array, Array]:
    """The datasets under any Subset and ConcatDataset; and each sample's leaf and index there."""
    dataset = getattr(dataset, "__wrapped__", dataset)
    if _method_of(dataset) == "torch.Subset":
        leaves, leaf, index = leaves_of(dataset.dataset)
        chosen = np.asarray(dataset.indices, np.int64)
        return leaves, leaf[chosen], index[chosen]
    if _method_of(dataset) == "torch.ConcatDataset":
        leaves, numbers, indices = [], [], []
        for below, leaf, index in map(leaves_of, dataset.datasets):
            numbers.append(leaf + len(leaves))
            indices.append(index)
            leaves += below
        return leaves, np.concatenate(numbers), np.concatenate(indices)
    if isinstance(dataset, torch.utils.data.IterableDataset):
        raise ArgumentError(f"{type(dataset).__name__} is an IterableDataset")
    if not is_known(dataset):
        raise ArgumentError(f"{type(dataset).__name__} has a __getitem__ of its own")
    return [dataset], np.zeros(len(dataset), np.int32), np.arange(len(dataset))
