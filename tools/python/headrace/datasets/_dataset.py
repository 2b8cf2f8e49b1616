import contextlib
import functools
import operator
import os
from collections.abc import Iterator, Mapping
from typing import Any, SupportsIndex

from headrace import _core, _names, _pickles
from headrace._declarations import Declaration
from headrace._errors import ArgumentError, DataError
from headrace._transform import Steps, Transform, Views, text_of

_NO_STEPS = Transform()


class Dataset:
    """The base of every dataset. Images from files are [C,H,W], and class labels int64.

    A sample is a pair of data and label, or for a dataset that names its fields, a dict.

    A pickle holds the arguments that opened the dataset, and opens it again.
    """

    __module__ = "headrace.datasets"

    def __init__(self) -> None:
        self._start({})

    def _start(self, arguments: dict[str, Any]) -> None:
        """`arguments` are the constructor's, by name, in a form that pickles."""
        self._arguments = arguments
        self._handle = self._open(**arguments)
        self._info = self._handle.info()
        self._info["default_dtype"] = _core.get_default_dtype()

    def _open(self, *_: Any, **arguments: Any) -> _core.Dataset:
        raise TypeError("a Dataset is made by one of the classes of headrace.datasets")

    def __len__(self) -> int:
        return self._handle.size()

    def __getitem__(self, index: SupportsIndex) -> Any:
        return self.sample(index)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def sample(
        self,
        index: SupportsIndex,
        transform: Steps | Views = _NO_STEPS,
        seed: int = 0,
        epoch: int = 0,
    ) -> Any:
        """A sample, with the bits that a Loader gives it in that epoch. Views give a dict."""
        key = (seed, epoch, self._position(index))
        if isinstance(transform, Mapping):
            views = {name: text_of(steps) for name, steps in transform.items()}
            return _core.sample_fields(self._handle, key, views)
        steps = transform if isinstance(transform, Transform) else Transform(transform)
        return _core.sample_fields(self._handle, key, steps._handle)

    def resolve(self, index: SupportsIndex, transform: Steps, seed: int = 0, epoch: int = 0) -> str:
        """The plain steps that a sample gets, as text. It reads the sample, for its boxes."""
        key = (seed, epoch, self._position(index))
        return _core.resolve_steps(self._handle, key, Transform(transform)._handle)

    def _position(self, index: SupportsIndex) -> int:
        position, size = operator.index(index), self._handle.size()
        if not -size <= position < size:
            raise IndexError(f"index {position} is outside a dataset of {size} samples")
        return position % size

    @property
    def fields(self) -> dict[str, str]:
        """The role of each field, by name. A pair has `data` and `labels`."""
        return dict(self._info["fields"])

    @property
    def classes(self) -> list[str]:
        """The name of each class label, or an empty list."""
        return list(self._info["classes"])

    @property
    def columns(self) -> list[str]:
        """The name of each of a table's features, or an empty list."""
        return list(self._info["columns"])

    @property
    def details(self) -> dict[str, str]:
        """What the reader found or assumed, such as a table's delimiter."""
        return dict(self._info["details"])

    @property
    def dtype(self) -> str:
        """The name of the dtype that samples are cast to, after any transform."""
        return str(self._info["dtype"])

    @property
    def sample_shape(self) -> tuple[int | None, ...]:
        """A sample's shape before any transform. None marks an axis that varies."""
        return tuple(self._info["sample_shape"])

    @functools.cached_property
    def labels(self) -> Any:
        """Every label, in one read-only array. No image is read for it.

        Of named fields it is `labels` or `label`, and a list if that has an entry per object.
        """
        if not self._info["has_labels"]:
            raise AttributeError(f"no field is named labels or label, among {tuple(self.fields)}")
        labels = _core.all_labels(self._handle)
        if not isinstance(labels, list):
            labels.flags.writeable = False
        return labels

    @property
    def names(self) -> list[str]:
        """Each sample's path, or its key in a shard, or an empty list. Do not change it."""
        if "names" not in self._info:
            self._info["names"] = self._handle.names()
        names: list[str] = self._info["names"]
        return names

    def __repr__(self) -> str:
        shape = ",".join("?" if size is None else str(size) for size in self.sample_shape)
        facts = [self._info["split"], f"{len(self)} samples of {self.dtype} [{shape}]"]
        if not self._info["is_pair"]:
            facts[1] = f"{len(self)} samples of {'/'.join(self._info['fields'])}"
        if self.classes:
            facts.append(f"{len(self.classes)} classes")
        return f"<{type(self).__name__}: {', '.join(filter(None, facts))}>"

    def __getstate__(self) -> _pickles.State:
        private = ("_arguments", "_handle", "_info", "labels")
        return _pickles.stamped(
            arguments=self._arguments,
            default_dtype=self._info["default_dtype"],
            size=self._handle.size(),
            fingerprint=self._handle.fingerprint(),
            attributes=_pickles.attributes_of(self, private),
        )

    def __setstate__(self, state: _pickles.State) -> None:
        if "version" not in state:
            _pickles.migration().restore_dataset(self, state)
            return
        vars(self).update(_pickles.checked(state)["attributes"])
        with _default_dtype(state["default_dtype"]):
            self._start(dict(state["arguments"]))
        content = self._handle.size(), self._handle.fingerprint()
        if content != (state["size"], state["fingerprint"]):
            raise DataError(f"{self!r} has changed since it was pickled")


@contextlib.contextmanager
def _default_dtype(dtype: str) -> Iterator[None]:
    """A worker that was spawned has not seen its parent's `set_default_dtype`."""
    before = _core.get_default_dtype()
    if dtype != before:
        _core.set_default_dtype(dtype)
    try:
        yield
    finally:
        if dtype != before:
            _core.set_default_dtype(before)


def with_fixed_paths(options: Mapping[str, Any], declaration: Declaration) -> dict[str, Any]:
    """With each path absolute, since a copy of a dataset may open in another working folder."""
    paths = {param.name for param in declaration.params if param.is_path}

    def fixed(name: str, value: Any) -> Any:
        if name in paths and isinstance(value, str | bytes | os.PathLike):
            return _names.kept(value)
        return _names.guarded(value) if isinstance(value, str) and "://" in value else value

    return {name: fixed(name, value) for name, value in options.items()}


def handle_of(dataset: Dataset) -> _core.Dataset:
    """What C++ reads, for a dataset whose samples Python has no hand in."""
    kind = type(dataset)
    if not isinstance(dataset, Dataset):
        raise ArgumentError(f"dataset: expected one of headrace.datasets, found {kind.__name__}")
    for name in ("__getitem__", "__len__", "sample"):
        if getattr(kind, name) is not getattr(Dataset, name):
            raise ArgumentError(
                f"dataset: {kind.__name__}.{name} would be ignored, since samples are read in C++"
            )
    return dataset._handle
