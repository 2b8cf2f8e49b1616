"""Images in a column of Arrow, pandas or polars, which C++ reads where they lie."""

import importlib
from collections.abc import Mapping
from typing import Any

from headrace import _core


def as_dataset(column: Any, decoding: Mapping[str, Any]) -> _core.Dataset | None:
    """A dataset of the column's images. It is None if the column holds Python's objects."""
    library = type(column).__module__.partition(".")[0]
    if library == "polars" and hasattr(column, "to_frame") and not column.dtype.is_object():
        table = column.to_frame("image")
    elif library == "pandas" and hasattr(getattr(column, "array", None), "__arrow_array__"):
        table = importlib.import_module("pyarrow").table({"image": column.array.__arrow_array__()})
    elif library == "pyarrow" and hasattr(column, "null_count"):
        table = importlib.import_module("pyarrow").table({"image": column})
    else:
        return None
    options = {**decoding, "roles": {"image": "image"}, "color": decoding.get("color") or "rgb"}
    return _core.arrow_dataset(table.__arrow_c_stream__(), options) if len(column) else None
