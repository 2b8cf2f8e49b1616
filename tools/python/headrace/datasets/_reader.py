import contextlib
import inspect
import os
from collections.abc import Iterable
from typing import Any, ClassVar

from headrace import _core, _names
from headrace._declarations import Declaration
from headrace._download import download as download_dataset
from headrace._errors import ArgumentError, DataError
from headrace.datasets._dataset import Dataset, with_fixed_paths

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

_PATH_NAMES = {
    "coco": "image_folder",
    "manifest": "csv",
    "segmentation": "image_folder",
    "tar": "pattern",
}

# Hints for the keywords that torchvision's users will try.
_HINTS = {
    "root": "the folder is the first argument",
    "train": "give mode='train' or mode='test'",
    "transform": "give it to the Loader, or to dataset.sample()",
}


class Reader(Dataset):
    """A dataset that one of the C++ library's readers opens from a path."""

    _declaration: ClassVar[Declaration]

    def __init__(self, *values: Any, **keywords: Any) -> None:
        path, options = self._parse(values, keywords)
        if path is None:
            kind = self._declaration.name
            raise ArgumentError(f"{kind}: {path_name(kind)} is required")
        self._start_at(path, options)

    def _parse(
        self, values: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[str | None, dict[str, Any]]:
        """The path, if there is one, and the options. A wrong name is refused before any I/O."""
        kind, params = self._declaration.name, self._declaration.params
        options = self._declaration.by_name(path_name(kind), values, keywords)
        path = options.pop(path_name(kind), None)
        for name in options:
            if not any(name in (param.name, param.alias) for param in params):
                names = ", ".join(inspect.signature(type(self)).parameters)
                advice = _HINTS.get(name, f"the parameters are {names}")
                raise ArgumentError(f"{kind}: unknown parameter {name!r}; {advice}")
        if kind == "tar" and isinstance(path, Iterable) and not isinstance(path, str | bytes):
            path = _join_shards(path)
        options = with_fixed_paths(options, self._declaration)
        return None if path is None else os.fsdecode(path), options

    def _start_at(self, path: str, options: dict[str, Any]) -> None:
        kind = self._declaration.name
        self._start({path_name(kind): path, **options})
        # A copy may open in another working folder, and only the first opening writes.
        self._arguments[path_name(kind)] = (
            _names.guarded(_core.absolute_shards(path)) if kind == "tar" else _names.kept(path)
        )
        self._arguments.pop("save_statistics", None)

    def _open(self, **options: Any) -> _core.Dataset:
        kind = self._declaration.name
        return _core.open_dataset(kind, options.pop(path_name(kind)), options)

    def __repr__(self) -> str:
        path = self._arguments[path_name(self._declaration.name)]
        return f"{super().__repr__()[:-1]}, from {path!r}>"


class KnownReader(Reader):
    """A reader of a published dataset, which may be in the cache and can be downloaded."""

    def __init__(self, *values: Any, download: bool = False, **keywords: Any) -> None:
        name = self._declaration.name
        path, options = self._parse(values, keywords)
        if path is None:
            path = download_dataset(name) if download else _core.find_in_cache(name)
        elif download and not os.path.isfile(path := _core.absolute_path(path)):
            # The MNIST family shares its file names, so each dataset gets a folder of its own.
            root = os.path.normpath(path)
            folder = root if os.path.basename(root) == name else os.path.join(root, name)
            if folder == root or not os.path.isdir(folder):
                with contextlib.suppress(FileNotFoundError, DataError):
                    self._start_at(path, options)
                    return
            path = download_dataset(name, folder)
        self._start_at(path, options)


def _join_shards(shards: Iterable[Any]) -> str:
    names = [os.fsdecode(shard) for shard in shards]
    if not names:
        raise ValueError("tar: the list of shards is empty")
    return "::".join(names)


def class_name(kind: str) -> str:
    return _CLASS_NAMES.get(kind, kind.title().replace("_", ""))


def path_name(kind: str) -> str:
    return _PATH_NAMES.get(kind, "path")


def reader_class(declaration: Declaration) -> type[Reader]:
    first = path_name(declaration.name)
    base, signature = Reader, declaration.signature(first)
    parameters = f"{first} : str | os.PathLike\n    Where the files are.\n{declaration.params_doc}"
    if declaration.name in _core.downloadable():
        path, *others = signature.parameters.values()
        flag = inspect.Parameter("download", inspect.Parameter.KEYWORD_ONLY, default=False)
        base, signature = (
            KnownReader,
            inspect.Signature([path.replace(default=None), *others, flag]),
        )
        parameters = (
            "path : str | os.PathLike | None\n    Where the files are. None means the cache.\n"
            f"{declaration.params_doc.rstrip()}\ndownload : bool, default False\n"
            "    Fetch the files if they are not there.\n"
        )
    namespace = {
        "_declaration": declaration,
        "__module__": "headrace.datasets",
        "__signature__": signature,
        "__doc__": f"{declaration.summary}\n\nParameters\n----------\n{parameters}",
    }
    return type(class_name(declaration.name), (base,), namespace)
