"""The Parquet files that a name stands for, wherever they are."""

import fnmatch
import glob
import io
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from headrace import _core
from headrace._errors import DataError


class ParquetFile(NamedTuple):
    name: str  # It holds no secret.
    version: str  # It changes with the content.
    open: Callable[[], Any]  # Gives what pyarrow can read.


class _RemoteFile(io.RawIOBase):
    def __init__(self, storage: _core.Storage, url: str, size: int, identity: int) -> None:
        self._storage, self._url, self._size, self._identity = storage, url, size, identity
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        count = min(self._size - self._position, self._size if size < 0 else size)
        if count <= 0:
            return b""
        data, _, identity = self._storage.read(self._url, self._position, count)
        if identity != self._identity:
            raise DataError(f"{_core.redacted(self._url)}: it has changed while it was being read")
        self._position += len(data)
        return data


def _is_data(name: str) -> bool:
    return name.endswith((".parquet", ".parq", ".pq")) and not os.path.basename(name).startswith(
        (".", "_")
    )


def _local(pattern: str) -> list[ParquetFile]:
    def describe(path: str) -> ParquetFile:
        facts = os.stat(path)
        version = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
        return ParquetFile(os.path.realpath(path), version, lambda: path)

    if os.path.isdir(pattern):
        paths = list(filter(_is_data, glob.glob(f"{glob.escape(pattern)}/**", recursive=True)))
    else:
        paths = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
    return [describe(path) for path in sorted(paths)]


def _remote(url: str, options: dict[str, Any]) -> list[ParquetFile]:
    storage = _core.Storage(url, options)

    def describe(each: str) -> ParquetFile:
        _, size, identity = storage.read(each, 0, 4)
        name = _core.redacted(each) if _core.holds_secret(each) else each
        return ParquetFile(name, str(identity), lambda: _RemoteFile(storage, each, size, identity))

    if not url.startswith("s3://"):
        return [describe(url)]
    is_glob = glob.has_magic(url)
    if not is_glob and _is_data(url):
        return [describe(url)]
    names = storage.match(url if is_glob else url.rstrip("/") + "/")
    return [describe(name) for name in names if is_glob or _is_data(name)]


def _elsewhere(url: str, pyarrow: Any) -> list[ParquetFile]:
    """Through pyarrow's own file systems, such as gs:// and hf://."""
    system, path = pyarrow.fs.FileSystem.from_uri(url)
    found = [system.get_file_info(path)]
    if not found[0].is_file:
        folder = re.sub(r"/[^/]*[*?[].*", "", path)
        below = system.get_file_info(pyarrow.fs.FileSelector(folder, recursive=True))
        wanted = _is_data if folder == path else lambda name: fnmatch.fnmatchcase(name, path)
        found = sorted((each for each in below if wanted(each.path)), key=lambda each: each.path)

    def describe(info: Any) -> ParquetFile:
        name = f"{url.partition(':')[0]}://{info.path}"
        return ParquetFile(
            name, f"{info.size} {info.mtime_ns}", lambda: system.open_input_file(info.path)
        )

    return [describe(info) for info in found]


def find(pattern: str, remote_options: dict[str, Any], pyarrow: Any) -> list[ParquetFile]:
    """In order of name."""
    if pattern.startswith(("http://", "https://", "s3://")):
        files = _remote(pattern, remote_options)
    else:
        files = _elsewhere(pattern, pyarrow) if "://" in pattern else _local(pattern)
    if not files:
        raise FileNotFoundError(f"{_core.redacted(pattern)}: found no Parquet files")
    return files
