import importlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from headrace import _core, _names
from headrace._errors import ArgumentError, DataError
from headrace._images import document_options
from headrace._types import PathLike
from headrace.datasets._dataset import Dataset, with_fixed_paths
from headrace.datasets._parquet_copies import opened, tables_of
from headrace.datasets._parquet_files import ParquetFile, find
from headrace.datasets._parquet_layout import choose_split, partitions

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import ArrowOptions


class Parquet(Dataset):
    """Parquet files, with a field for each column. It needs pyarrow.

    Random access needs a copy of the chosen columns in Arrow's format, about as large as they are
    uncompressed. It is made once in the cache, and again if a file changes.

    Parameters
    ----------
    pattern : str | os.PathLike | list
        A file, a folder, a glob or a URL, with any braces; or a list of them.
    split : str | None
        Which split of a folder or a glob to take, by its files' names, or 'all'. None refuses one
        that has several.
    progress : function | None
        Is called with the files that have been copied, which may be a fraction, and their count.
        None shows that on a terminal.
    """

    __module__ = "headrace.datasets"

    _progress: Callable[[float, int], object] | None = None

    def __init__(
        self,
        pattern: "PathLike | Sequence[PathLike]",
        columns: Sequence[str] | None = None,
        *,
        split: str | None = None,
        progress: Callable[[float, int], object] | None = None,
        **options: "Unpack[ArrowOptions]",
    ) -> None:
        given = [pattern] if isinstance(pattern, str | bytes | os.PathLike) else pattern
        names = [os.fsdecode(each) for each in given]
        patterns = [_names.guarded(name) if "://" in name else _names.kept(name) for name in names]
        if isinstance(columns, str):
            columns = [columns]
        known = {param.name for param in _core.describe_arrow().params}
        for name in sorted(options.keys() - known):  # Before hours of copying.
            raise ArgumentError(f"Parquet: unknown parameter {name!r}")
        fixed = with_fixed_paths(options, _core.describe_arrow())
        self._progress = progress
        try:
            self._start({"pattern": patterns, "columns": columns, "split": split, **fixed})
        finally:
            del self._progress  # It need not pickle.

    def _open(self, pattern: list[str], split: str | None, **options: Any) -> _core.Dataset:
        pyarrow, columns = import_pyarrow(), options["columns"]
        files = files_of(pattern, split, options)
        keys = partitions(files, pyarrow)
        if columns is not None:
            _check_columns(files[0], columns, list(keys), pyarrow)
        tables = tables_of(files, columns, options.get("cache_folder"), self._progress, pyarrow)
        if options.get("classes") is None:
            _check_classes(files, tables)
        parts = []
        for i, (file, table) in enumerate(zip(files, tables, strict=True)):
            part = _conformed(table, tables[0].schema, file, pyarrow)
            for key, values in keys.items():
                if key not in part.column_names:
                    part = part.append_column(key, pyarrow.repeat(values[i], len(table)))
            parts.append(part)
        return _core.arrow_dataset(pyarrow.concat_tables(parts).__arrow_c_stream__(), options)


def import_pyarrow() -> Any:
    try:
        for part in ("fs", "ipc", "parquet"):
            importlib.import_module(f"pyarrow.{part}")
    except ImportError as error:
        raise ImportError("Parquet needs pyarrow: pip install 'headrace[parquet]'") from error
    return sys.modules["pyarrow"]


def files_of(patterns: list[str], split: str | None, options: dict[str, Any]) -> list[ParquetFile]:
    names = [param.name for param in _core.describe_remote().params]
    remote = {name: options[name] for name in names if name in options}
    files = [
        file
        for pattern in patterns
        for name in _core.expand_braces(pattern)
        for file in choose_split(find(name, remote, import_pyarrow()), split, _core.redacted(name))
    ]
    if not files:
        raise ValueError("Parquet: the list of files is empty")
    return files


def _check_columns(first: ParquetFile, columns: list[str], keys: list[str], pyarrow: Any) -> None:
    """A misspelt name must not cost hours of copying."""
    with opened(first, pyarrow) as source:
        names = source.schema_arrow.names + keys
    for column in columns:
        if not any(column == name or column.startswith(f"{name}.") for name in names):
            raise ValueError(f"columns: there is no {column!r}, only {names}")


def class_names(schema: Any) -> dict[str, list[str]]:
    """The names of each ClassLabel in Hugging Face's metadata, by its place in the features."""

    def walk(feature: Any, place: str) -> Iterator[tuple[str, list[str]]]:
        if isinstance(feature, list) and feature:
            yield from walk(feature[0], place)
        elif isinstance(feature, dict) and isinstance(feature.get("names"), list):
            yield place, feature["names"]
        elif isinstance(feature, dict):
            for key, inner in feature.items():
                yield from walk(inner, place if key == "feature" else f"{place}.{key}")

    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return dict(pair for name in schema.names for pair in walk(features.get(name), name))
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}


def _check_classes(files: list[ParquetFile], tables: list[Any]) -> None:
    seen: dict[str, tuple[ParquetFile, list[str]]] = {}
    for file, table in zip(files, tables, strict=True):
        for column, names in class_names(table.schema).items():
            first, known = seen.setdefault(column, (file, names))
            if names != known:
                raise DataError(
                    f"{file.name}: its {column!r} numbers the classes {names[:5]}, but "
                    f"{first.name} numbers {known[:5]}. Open each with the files that agree with "
                    "it, or if the numbers do mean the same, name them with classes=[...]"
                )


def _conformed(table: Any, schema: Any, file: ParquetFile, pyarrow: Any) -> Any:
    """With the first file's columns, as pyarrow's dataset has it. One that it lacks is null."""
    if table.schema == schema:
        return table
    columns = []
    for field in schema:
        if field.name not in table.column_names:
            columns.append(pyarrow.nulls(len(table), field.type))
            continue
        try:
            columns.append(table[field.name].cast(field.type))
        except pyarrow.ArrowException as error:
            raise DataError(
                f"{file.name}: its column {field.name!r} cannot become {field.type}, as in the "
                f"first file: {error}. Leave it out with columns"
            ) from error
    return pyarrow.Table.from_arrays(columns, schema=schema)


document_options(Parquet, _core.describe_arrow().params_doc)
