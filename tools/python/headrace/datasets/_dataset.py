import functools
from typing import Any

from headrace import _core
from headrace._errors import DataError
from headrace._types import Array


class Dataset:
    """The base of every dataset. Images are [C,H,W], and class labels int64.

    A pickle holds the arguments that opened the dataset, and opens it again.
    """

    __module__ = "headrace.datasets"

    def __init__(self) -> None:
        self._handle = self._open()
        self._info = self._handle.info()

    def _open(self) -> _core.Dataset:
        """Makes the C++ dataset from attributes that pickle."""
        raise TypeError("a Dataset is made by one of the classes of headrace.datasets")

    def __len__(self) -> int:
        return self._handle.size()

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
    def labels(self) -> Array:
        """Every label, in one read-only array. No sample is read for it."""
        labels = self._handle.labels()
        labels.flags.writeable = False
        return labels

    def __repr__(self) -> str:
        shape = ",".join("?" if size is None else str(size) for size in self.sample_shape)
        facts = [self._info["split"], f"{len(self)} samples of {self.dtype} [{shape}]"]
        if self.classes:
            facts.append(f"{len(self.classes)} classes")
        return f"<{type(self).__name__}: {', '.join(filter(None, facts))}>"

    def __getstate__(self) -> dict[str, Any]:
        derived = ("_handle", "_info", "labels")
        kept = {name: value for name, value in vars(self).items() if name not in derived}
        return {"attributes": kept, "content": self._content()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["attributes"])
        Dataset.__init__(self)
        if self._content() != state["content"]:
            raise DataError(f"{self!r} has changed since it was pickled")

    def _content(self) -> tuple[int, int]:
        return self._handle.size(), self._handle.fingerprint()
