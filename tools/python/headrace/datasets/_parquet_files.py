"""The Parquet files that a name stands for, wherever they are."""

import functools
import hashlib
import io
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from headrace import _core
from headrace._errors import DataError


class ParquetFile(NamedTuple):
    name: str  # It holds no secret.
    source: str  # It tells the file from any other, and may hold a secret.
    version: str  # It changes with the content.
    open: Callable[[], Any]  # Gives a path or a file, for pyarrow to read.
    below: str = ""  # Its path from the folder that was given, or empty if it was named itself.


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
        data, _, identity, _ = self._storage.read(self._url, self._position, count)
        if identity != self._identity:
            raise DataError(f"{_core.redacted(self._url)}: it has changed while it was being read")
        self._position += len(data)
        return data


def _digest(open_file: Callable[[], Any]) -> str:
    """The version of a file whose storage tells none. A size alone would miss a correction."""
    digest = hashlib.sha256()
    with open_file() as file:
        while piece := file.read(8 << 20):
            digest.update(piece)
    return digest.hexdigest()


class _OwnStorage:
    """Disks, HTTP and S3."""

    def __init__(self, pattern: str, remote_options: dict[str, Any]) -> None:
        self._storage = _core.Storage(pattern, remote_options)

    def find(self, pattern: str) -> tuple[str, list[str]]:
        return self._storage.find(pattern)

    def read(self, name: str, count: int) -> bytes:
        return self._storage.read(name, 0, count)[0]

    def describe(self, name: str) -> ParquetFile:
        if "://" not in name:
            facts = os.stat(name)
            version = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
            return ParquetFile(name, os.path.realpath(name), version, lambda: name)
        _, size, identity, is_vouched = self._storage.read(name, 0, 4)
        opener = functools.partial(_RemoteFile, self._storage, name, size, identity)
        version = str(identity) if is_vouched else _digest(opener)
        shown = _core.redacted(name) if _core.holds_secret(name) else name
        return ParquetFile(shown, _core.unsigned_name(name), version, opener)


class _ArrowStorage:
    """pyarrow's file systems, such as gs:// and hf://."""

    def __init__(self, pattern: str, pyarrow: Any) -> None:
        self._fs, self._url, self._infos = pyarrow.fs, pattern, dict[str, Any]()
        # pyarrow would take a wildcard for the start of a query, or refuse it.
        place, query = re.fullmatch(r"(.*?)(\?[\w-]+=.*)?", pattern, re.S).groups("")  # type: ignore[union-attr]
        wild = re.search(r"/[^/]*[*?[].*", place)
        fixed = place[: wild.start()] if wild else place
        self._system, self._path = pyarrow.fs.FileSystem.from_uri(fixed + query)
        self._wild = wild[0] if wild else ""
        self._prefix = _core.redacted(fixed).rstrip("/").removesuffix(self._path.rstrip("/"))

    def find(self, _: str) -> tuple[str, list[str]]:
        # An fsspec file system remembers its listings.
        if fsspec := self._fsspec():
            fsspec.invalidate_cache()
        whole = self._system.get_file_info(self._path)
        if whole.is_file and not self._wild:
            self._infos = {whole.path: whole}
            return "", [whole.path]
        selector = self._fs.FileSelector(self._path, allow_not_found=True, recursive=True)
        below = self._system.get_file_info(selector)
        self._infos = {info.path: info for info in below if info.is_file}
        return _core.select_files(self._path.rstrip("/") + self._wild, list(self._infos))

    def read(self, name: str, count: int) -> bytes:
        with self._system.open_input_file(name) as file:
            return bytes(file.read(count))

    def describe(self, name: str) -> ParquetFile:
        info, opener = self._infos[name], functools.partial(self._system.open_input_file, name)
        facts = fsspec.info(name) if (fsspec := self._fsspec()) else {}
        marks = [facts.get(key) for key in ("blob_id", "ETag", "etag", "md5Hash", "generation")]
        marks = [mark for mark in (*marks, info.mtime_ns) if mark] or [_digest(opener)]
        # A URL's options may choose the server.
        source = f"{_core.unsigned_name(self._url)} {name}"
        return ParquetFile(self._prefix + name, source, f"{info.size} {marks}", opener)

    def _fsspec(self) -> Any:
        return getattr(getattr(self._system, "handler", None), "fs", None)


_Storage = _OwnStorage | _ArrowStorage


def _is_data(storage: _Storage, name: str) -> bool:
    """Hive, Athena and Presto give their files no ending, so the content must tell."""
    if name.lower().endswith((".parquet", ".parq", ".pq")):
        return True
    has_other_ending = re.search(r"\.(?!gz$|snappy$|zstd?$)[a-z][a-z0-9]{1,4}$", name.lower())
    return not has_other_ending and storage.read(name, 4) == b"PAR1"


def _is_private(below: str, pattern: str) -> bool:
    """Whether the file is a writer's own, as in `_temporary`, and the pattern does not ask."""
    asks = any(part.startswith("_") for part in pattern.split("/"))
    return not asks and any(part.startswith("_") and "=" not in part for part in below.split("/"))


def _refuse_stale_files(storage: _Storage, folder: str, names: list[str]) -> None:
    """A Delta table keeps the files that it has replaced, so its folder has rows twice."""
    for name in names:
        is_log = "/_delta_log/" in name and name.endswith(".json")
        if is_log and re.search(rb'^\{\s*"remove"', storage.read(name, 1 << 26), re.M):
            raise DataError(
                f"{_core.redacted(folder)}: this Delta table still holds files that it has "
                "replaced. Give its current ones: Parquet(deltalake.DeltaTable(path).file_uris())"
            )


def find(pattern: str, remote_options: dict[str, Any], pyarrow: Any) -> list[ParquetFile]:
    """The files of a name without braces, in order of name."""
    is_own = "://" not in pattern or pattern.startswith(("http://", "https://", "s3://"))
    storage = _OwnStorage(pattern, remote_options) if is_own else _ArrowStorage(pattern, pyarrow)
    folder, names = storage.find(pattern)
    if names and not folder:
        return [storage.describe(names[0])]
    _refuse_stale_files(storage, folder, names)
    wildcards = re.search(r"[^/]*[*?[].*|$", pattern)[0]  # type: ignore[index]
    files = [
        storage.describe(name)._replace(below=name[len(folder) :])
        for name in names
        if not _is_private(name[len(folder) :], wildcards) and _is_data(storage, name)
    ]
    if not files:
        raise FileNotFoundError(f"{_core.redacted(pattern)}: found no Parquet files")
    return files
