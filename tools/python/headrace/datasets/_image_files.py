import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from headrace import _core
from headrace._errors import ArgumentError
from headrace._images import document_options
from headrace._names import kept
from headrace._types import ArrayLike, PathLike
from headrace.datasets._dataset import Dataset, with_fixed_paths

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import PhotoOptions


class ImageFiles(Dataset):
    """Images from a list of files.

    Parameters
    ----------
    paths : list[str | os.PathLike]
        One file for each sample.
    labels : array | None
        One for each path, of any shape. Integer scalars leave as int64. None gives the one field
        `image`.
    """

    __module__ = "headrace.datasets"

    def __init__(
        self,
        paths: Iterable[PathLike],
        labels: "ArrayLike | None" = None,
        **options: "Unpack[PhotoOptions]",
    ) -> None:
        if isinstance(paths, str | bytes | os.PathLike):
            raise ArgumentError("paths: expected a list of paths, found one path")
        fixed = with_fixed_paths(options, _core.describe_images()[1])
        self._start({"paths": [kept(path) for path in paths], "labels": labels, **fixed})

    def _open(self, paths: list[str], labels: Any, **options: Any) -> _core.Dataset:
        return _core.image_files(paths, labels, options)


document_options(ImageFiles, _core.describe_images()[1].params_doc)
