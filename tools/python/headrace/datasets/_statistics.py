import os

from headrace import _core
from headrace._types import Array, ArrayLike, DTypeLike, PathLike


class TableStatistics:
    """What `Csv(..., save_statistics=path)` wrote, for rows that come from no file.

    Attributes
    ----------
    features
        The names of a row's values, in order.
    categories
        The texts of each categorical feature. A row gives such a text by its position.
    """

    __module__ = "headrace.datasets"

    def __init__(self, path: PathLike) -> None:
        self._handle = _core.load_table_statistics(os.fsdecode(path))
        columns = self._handle.features()
        self.features = [name for name, _ in columns]
        self.categories = {name: texts for name, texts in columns if texts}

    def __call__(self, rows: ArrayLike, dtype: "DTypeLike | None" = None) -> Array:
        """Fills, scales and encodes one row or a matrix of them. NaN is a missing value."""
        return self._handle.apply(rows, dtype)
