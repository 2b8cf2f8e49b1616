import os
from typing import Any, ClassVar

from headrace import _core
from headrace._declarations import Declaration
from headrace._types import PathLike
from headrace.datasets._dataset import Dataset

# A kind that is not listed gets its own name in CamelCase.
_CLASS_NAMES = {
    "emnist": "EMNIST",
    "fashion_mnist": "FashionMNIST",
    "folder": "ImageFolder",
    "kmnist": "KMNIST",
    "mnist": "MNIST",
    "tar": "TarShards",
    "uci_housing": "UCIHousing",
}


class Reader(Dataset):
    """A dataset that one of the C++ library's readers opens from a path."""

    _declaration: ClassVar[Declaration]

    def __init__(self, path: PathLike, *values: Any, **options: Any) -> None:
        self._path = os.fsdecode(path)
        self._options = self._declaration.by_name(values, options)
        super().__init__()
        # A copy may open under another working directory and default dtype.
        if not os.path.isabs(self._path):
            self._path = os.path.join(os.getcwd(), self._path)
        if any(param.name == "dtype" for param in self._declaration.params):
            self._options["dtype"] = self.dtype

    def _open(self) -> _core.Dataset:
        return _core.open_dataset(self._declaration.name, self._path, self._options)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, from {self._path!r}>"


def class_name(kind: str) -> str:
    return _CLASS_NAMES.get(kind, kind.title().replace("_", ""))


def reader_class(declaration: Declaration) -> type[Reader]:
    namespace = {
        "_declaration": declaration,
        "__module__": "headrace.datasets",
        "__signature__": declaration.signature("path"),
        "__doc__": f"{declaration.summary}\n\nParameters\n----------\n"
        f"path : str | os.PathLike\n    Where the files are.\n{declaration.params_doc}",
    }
    return type(class_name(declaration.name), (Reader,), namespace)
