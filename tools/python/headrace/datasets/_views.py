"""Datasets made of other datasets. They share the samples and copy none."""

from collections.abc import Iterable

import numpy as np
import numpy.typing as npt

from headrace import _core
from headrace._errors import ArgumentError
from headrace._types import Array
from headrace.datasets._dataset import Dataset, handle_of


class Subset(Dataset):
    """Sample i is `dataset[indices[i]]`. Indices may repeat, and may not be negative."""

    __module__ = "headrace.datasets"

    def __init__(self, dataset: Dataset, indices: npt.ArrayLike) -> None:
        given = np.asarray(indices)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            raise ArgumentError(
                f"indices: expected a list of integers, found {given.dtype} {list(given.shape)}"
            )
        self._start({"dataset": dataset, "indices": given.astype(np.int64)})

    def _open(self, dataset: Dataset, indices: Array) -> _core.Dataset:
        handle = _core.subset(handle_of(dataset), np.require(indices, np.int64, ["C", "A"]))
        self.dataset, self.indices = dataset, indices
        self.indices.flags.writeable = False
        return handle


class Concat(Dataset):
    """Datasets one after another, with the names of the first.

    Their fields must agree in name, role, dtype and rank, and any classes must too. Only the image
    and the label may have other names, so a pair joins a table of the two.
    """

    __module__ = "headrace.datasets"

    def __init__(self, datasets: Iterable[Dataset]) -> None:
        self._start({"datasets": tuple(datasets)})

    def _open(self, datasets: tuple[Dataset, ...]) -> _core.Dataset:
        handle = _core.concatenate([handle_of(dataset) for dataset in datasets])
        self.datasets = datasets
        return handle


def random_split(
    dataset: Dataset, validation_fraction: float = 0.1, seed: int = 0, stratify: bool = False
) -> tuple[Subset, Subset]:
    """A training and a validation set, which hold each sample once, in the dataset's order.

    With `stratify`, that share of each class is held out, to within one sample.
    """
    options = {"validation_fraction": validation_fraction, "seed": seed, "stratify": stratify}
    train, validation = _core.random_split(handle_of(dataset), options)
    return Subset(dataset, train), Subset(dataset, validation)
