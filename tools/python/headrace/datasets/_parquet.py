import contextlib
import fcntl
import importlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from headrace import _core, _names
from headrace._errors import ArgumentError, DataError
from headrace._images import document_options
from headrace._types import PathLike
from headrace.datasets._dataset import Dataset, with_fixed_paths
from headrace.datasets._parquet_files import ParquetFile, find

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import ParquetOptions

# Version 1 of a copy is an Arrow stream, which unlike an Arrow file lets dictionaries change.
_SUFFIX = "v1.arrows"
_BATCH_BYTES = 32 << 20


class Parquet(Dataset):
    """Parquet files, with a field for each column. It needs pyarrow.

    Random access needs a copy of the chosen columns in Arrow's format, about as large as they are
    uncompressed. It is made once in the cache, and again if a file changes.

    Parameters
    ----------
    pattern : str | os.PathLike | list
        A file, a folder, a glob or a URL, or a list of them.
    progress : function | None
        Is called with the files that have been copied, which may be a fraction, and their count.
        None shows that on a terminal.
    """

    __module__ = "headrace.datasets"

    def __init__(
        self,
        pattern: "PathLike | Sequence[PathLike]",
        columns: Sequence[str] | None = None,
        *,
        progress: Callable[[float, int], object] | None = None,
        **options: "Unpack[ParquetOptions]",
    ) -> None:
        given = [pattern] if isinstance(pattern, str | bytes | os.PathLike) else pattern
        names = [os.fsdecode(each) for each in given]
        self._patterns = [
            _names.guarded(name) if "://" in name else _names.kept(name) for name in names
        ]
        if isinstance(columns, str):
            columns = [columns]
        self._options = with_fixed_paths(options, _core.describe_arrow()) | {"columns": columns}
        known = {
            p.name
            for each in (_core.describe_arrow(), _core.describe_remote())
            for p in each.params
        }
        for name in sorted(options.keys() - known):  # Before hours of copying.
            raise ArgumentError(f"Parquet: unknown parameter {name!r}")
        self._progress = progress
        try:
            super().__init__()
        finally:
            del self._progress  # It need not pickle.
        self._options["dtype"] = self.dtype

    def _open(self) -> _core.Dataset:
        pyarrow = _import_pyarrow()
        options: dict[str, Any] = dict(self._options)
        remote = {
            p.name: options.pop(p.name) for p in _core.describe_remote().params if p.name in options
        }
        files = [file for each in self._patterns for file in find(each, remote, pyarrow)]
        if not files:
            raise ValueError("Parquet: the list of files is empty")
        columns = options["columns"]
        keys = [(f"{file.name} {columns and sorted(columns)}", file.version) for file in files]
        copies = _core.cache_entries(options.get("cache_folder"), "parquet", _SUFFIX, keys)
        _make_missing(files, copies, columns, getattr(self, "_progress", None) or _show, pyarrow)
        tables = [pyarrow.ipc.open_stream(pyarrow.memory_map(copy)).read_all() for copy in copies]
        for file, table in zip(files, tables, strict=True):
            if table.schema != tables[0].schema:
                raise DataError(f"{file.name}: its columns differ from those of {files[0].name}")
        return _core.arrow_dataset(pyarrow.concat_tables(tables).__arrow_c_stream__(), options)


def _import_pyarrow() -> Any:
    try:
        for part in ("fs", "ipc", "parquet"):
            importlib.import_module(f"pyarrow.{part}")
    except ImportError as error:
        raise ImportError("Parquet needs pyarrow: pip install 'headrace[parquet]'") from error
    return sys.modules["pyarrow"]


def _show(done: float, total: int) -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        ending = "\n" if done == total else ""
        print(
            f"\rheadrace: copying Parquet to Arrow, {done / total:.0%}", end=ending, file=sys.stderr
        )


@contextlib.contextmanager
def _claim(copy: str, waits: bool) -> Iterator[Any]:
    """The empty file that is to become `copy`. None if that exists, or is in other hands."""
    part = f"{copy}.part"
    with open(part, "ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        except BlockingIOError:
            yield None
            return
        # Whoever held it has renamed it, or given up and removed it.
        if not (os.path.exists(part) and os.path.samestat(os.stat(part), os.fstat(file.fileno()))):
            yield None
            return
        try:
            file.truncate(0)
            is_wanted = not os.path.exists(copy)
            yield file if is_wanted else None
            if is_wanted:
                file.flush()
                os.fsync(file.fileno())
                os.rename(part, copy)
                return
        except BaseException:
            os.unlink(part)
            raise
        os.unlink(part)


def _make_missing(
    files: list[ParquetFile],
    copies: list[str],
    columns: Sequence[str] | None,
    progress: Callable[[float, int], object],
    pyarrow: Any,
) -> None:
    """Ranks share the work: each first passes over the files that others are at, then waits."""
    missing = {
        copy: file for file, copy in zip(files, copies, strict=True) if not os.path.exists(copy)
    }
    total, waits = len(missing), False
    while missing:
        for copy, file in list(missing.items()):
            with _claim(copy, waits) as out:
                for share in _convert(file, columns, out, pyarrow) if out else ():
                    progress(total - len(missing) + share, total)
            if os.path.exists(copy):
                del missing[copy]
                progress(total - len(missing), total)
        waits = True


def _convert(
    file: ParquetFile, columns: Sequence[str] | None, out: Any, pyarrow: Any
) -> Iterator[float]:
    """Yields the share that is done, before each batch."""
    try:
        # With a buffer it reads a page at a time, and not a whole row group.
        with pyarrow.parquet.ParquetFile(
            file.open(), buffer_size=8 << 20, pre_buffer=False
        ) as source:
            facts, schema = source.metadata, source.schema_arrow
            names = schema.names
            if columns is not None:
                names = [n for n in names if any(c == n or c.startswith(f"{n}.") for c in columns)]
                for column in columns:
                    if not any(column == n or column.startswith(f"{n}.") for n in names):
                        raise ValueError(f"columns: there is no {column!r}, only {schema.names}")
                schema = pyarrow.schema(map(schema.field, names), schema.metadata)
            groups = map(facts.row_group, range(facts.num_row_groups))
            row_bytes = max((g.total_byte_size / max(g.num_rows, 1) for g in groups), default=1)
            rows, done = min(int(_BATCH_BYTES / max(row_bytes, 1)) + 1, 1 << 16), 0
            with pyarrow.ipc.new_stream(out, schema) as writer:
                # A batch of nested columns cannot span row groups.
                for group in range(facts.num_row_groups):
                    for batch in source.iter_batches(rows, [group], names, use_threads=False):
                        yield done / facts.num_rows
                        writer.write_batch(batch)
                        done += len(batch)
    except (pyarrow.ArrowInvalid, OSError) as error:
        # pyarrow reports damage as either, with no errno. Storage's own errors name the file.
        if getattr(error, "errno", None) or _core.redacted(file.name) in str(error):
            raise
        raise DataError(f"{file.name}: {error}") from error


document_options(Parquet, _core.describe_arrow().params_doc + _core.describe_remote().params_doc)
