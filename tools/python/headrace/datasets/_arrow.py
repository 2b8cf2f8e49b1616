from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from headrace import _core
from headrace._errors import ArgumentError
from headrace._images import document_options
from headrace.datasets._dataset import Dataset, with_fixed_paths

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import ArrowOptions


class Arrow(Dataset):
    """A table with a field for each column, whose memory it shares and does not copy.

    Parameters
    ----------
    source : table
        A Hugging Face Dataset, or anything with `__arrow_c_stream__`, as pyarrow's, polars' and
        pandas' tables have.
    """

    __module__ = "headrace.datasets"

    def __init__(
        self, source: Any, columns: Sequence[str] | None = None, **options: "Unpack[ArrowOptions]"
    ) -> None:
        fixed = with_fixed_paths(options, _core.describe_arrow())
        self._start({"source": source, "columns": columns, **fixed})

    def _open(self, source: Any, **options: Any) -> _core.Dataset:
        if hasattr(source, "_indices") and hasattr(source, "features"):
            return _of_hugging_face(source, options)
        if not hasattr(source, "__arrow_c_stream__"):
            splits = f"; choose a split of {list(source)}" if isinstance(source, dict) else ""
            raise ArgumentError(f"Arrow: expected a table, found {type(source).__name__}{splits}")
        return _core.arrow_dataset(source.__arrow_c_stream__(), options)


def _of_hugging_face(source: Any, options: dict[str, Any]) -> _core.Dataset:
    if source.format["type"] == "custom":
        raise ArgumentError(
            "Arrow: the source's transform would be ignored. Give steps to the Loader"
        )
    has_all = source.format["output_all_columns"] or source.format["columns"] == source.column_names
    if options["columns"] is None and not has_all:
        options = options | {"columns": source.format["columns"]}
    table = source.data.table.replace_schema_metadata(source.features.arrow_schema.metadata)
    whole = _core.arrow_dataset(table.__arrow_c_stream__(), options)
    # A selection or a shuffle leaves the table as it is, and keeps indices beside it.
    if source._indices is None:
        return whole
    return _core.subset(whole, np.array(source._indices.column(0), np.int64))


document_options(Arrow, _core.describe_arrow().params_doc)
