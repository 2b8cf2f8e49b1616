"""Copies of Parquet files in Arrow's format, which allows random access."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from headrace import _core
from headrace._errors import DataError
from headrace.datasets._parquet_files import ParquetFile

# A copy is an Arrow stream, which unlike an Arrow file lets dictionaries change.
_SUFFIX = "arrows"
_FORMAT = 2
# A stream that is cut off between two batches looks whole, so its schema counts its rows.
_ROWS = b"headrace.rows"
_BATCH_BYTES = 32 << 20


def tables_of(
    files: list[ParquetFile],
    columns: Sequence[str] | None,
    cache_folder: Any,
    progress: Callable[[float, int], object] | None,
    pyarrow: Any,
) -> list[Any]:
    """Each file's mapped copy, with those of `columns` that it has. A damaged one is made again."""
    chosen = columns and sorted(columns)
    keys = [(f"{file.source} {chosen}", f"{_FORMAT} {file.version}") for file in files]
    copies = _core.cache_entries(cache_folder, "parquet", _SUFFIX, keys)
    tables = {copy: _read(copy, pyarrow) for copy in copies}
    _make_missing(files, copies, columns, progress or _show, pyarrow)
    for file, copy in zip(files, copies, strict=True):
        if tables[copy] is None:
            tables[copy] = _read(copy, pyarrow)
        if tables[copy] is None:
            raise DataError(f"{file.name}: its new copy, {copy}, is damaged; check that disk")
    return [tables[copy] for copy in copies]


def _read(copy: str, pyarrow: Any) -> Any:
    """None if the copy is missing, or was damaged and has been removed."""
    if not os.path.exists(copy):
        return None
    with contextlib.suppress(pyarrow.ArrowInvalid, OSError):
        table = pyarrow.ipc.open_stream(pyarrow.memory_map(copy)).read_all()
        if (table.schema.metadata or {}).get(_ROWS) == b"%d" % table.num_rows:
            return table
    with contextlib.suppress(FileNotFoundError):
        os.unlink(copy)
    return None


def _show(done: float, total: int) -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        ending = "\n" if done == total else ""
        print(
            f"\rheadrace: copying Parquet to Arrow, {done / total:.0%}", end=ending, file=sys.stderr
        )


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
    total = len(missing)

    def write(file: ParquetFile, descriptor: int) -> None:
        with open(descriptor, "wb", closefd=False) as out:
            for share in _convert(file, columns, out, pyarrow):
                progress(total - len(missing) + share, total)

    for waits in (False, True):
        for copy, file in list(missing.items()):
            if _core.make_cache_entry(copy, functools.partial(write, file), waits):
                del missing[copy]
                progress(total - len(missing), total)


def _convert(
    file: ParquetFile, columns: Sequence[str] | None, out: Any, pyarrow: Any
) -> Iterator[float]:
    """Yields the share that is done, before each batch."""
    with opened(file, pyarrow) as source:
        facts, schema = source.metadata, source.schema_arrow
        names = schema.names
        if columns is not None:
            names = [n for n in names if any(c == n or c.startswith(f"{n}.") for c in columns)]
        metadata = (schema.metadata or {}) | {_ROWS: b"%d" % facts.num_rows}
        schema = pyarrow.schema(map(schema.field, names), metadata)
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


@contextlib.contextmanager
def opened(file: ParquetFile, pyarrow: Any) -> Iterator[Any]:
    """pyarrow's reader of the file. Damage that it finds is a DataError with the file's name."""
    try:
        # With a buffer it reads a page at a time, and not a whole row group.
        with pyarrow.parquet.ParquetFile(
            file.open(), buffer_size=8 << 20, pre_buffer=False
        ) as source:
            yield source
    except (pyarrow.ArrowInvalid, OSError) as error:
        # pyarrow reports damage as either, with no errno. Storage's own errors name the file.
        if getattr(error, "errno", None) or _core.redacted(file.name) in str(error):
            raise
        raise DataError(f"{file.name}: {error}") from error
