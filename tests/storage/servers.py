"""A server on the loopback address that fails on request, and shards to serve."""

import contextlib
import http.server
import io
import re
import ssl
import subprocess
import sys
import tarfile
import threading
import time
import urllib.parse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import headrace as hr
import numpy as np
from PIL import Image

from tests.support.python import run_python

SHARDS, PER_SHARD = 3, 8
PATTERN = "s-{0..2}.tar"


def write_shards(folder: Path, seed: int = 0) -> Path:
    """Each image is also a file of its own. They are too large for a shard's head to hold many."""
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(seed)
    for shard in range(SHARDS):
        with tarfile.open(folder / f"s-{shard}.tar", "w") as tar:
            for i in range(shard * PER_SHARD, (shard + 1) * PER_SHARD):
                Image.fromarray(random.integers(0, 256, (50, 60, 3), "u1")).save(
                    folder / f"{i}.ppm"
                )
                for field, data in ("ppm", (folder / f"{i}.ppm").read_bytes()), ("cls", b"%d" % i):
                    member = tarfile.TarInfo(f"{seed}-{i}.{field}")
                    member.size = len(data)
                    tar.addfile(member, io.BytesIO(data))
    return folder


def index(folder: Path) -> None:
    run_python("from headrace.__main__ import main; exit(main())", "index", folder / PATTERN)


def loader_of(dataset: Any, **options: Any) -> Any:
    return hr.Loader(
        dataset,
        transform="random_resized_crop(size=8)",
        batch_size=5,
        shuffle=True,
        seed=3,
        **options,
    )


def contents(batches: Any) -> list[tuple[bytes, Any]]:
    return [(images.tobytes(), labels.tolist()) for images, labels in batches]


def epoch(dataset: Any, **options: Any) -> list[tuple[bytes, Any]]:
    return contents(loader_of(dataset, **options))


class Handler(http.server.BaseHTTPRequestHandler):
    server: "Server"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args: Any) -> None:
        pass

    def answer(
        self, status: int, body: bytes = b"", headers: Any = (), sent: int | None = None
    ) -> None:
        self.send_response(status)
        for header in [("Content-Length", str(len(body))), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body[:sent])

    def do_GET(self) -> None:
        server = self.server
        server.requests.append((self.path, dict(self.headers)))
        fault = server.fault(self.path)
        if fault in ("hang", "reset"):
            time.sleep(1.5 if fault == "hang" else 0)
            self.close_connection = True
            return None
        if isinstance(fault, int):
            return self.answer(fault, str(self.headers).encode())
        if isinstance(fault, tuple):
            return self.answer(*fault)
        if fault == "trickle":
            self.answer(200, bytes(1000), sent=0)
            for _ in range(1000):
                self.wfile.write(b"x")
                time.sleep(0.05)
            return None
        if fault and fault.startswith("http"):
            return self.answer(302, headers=[("Location", fault + self.path)])
        file = server.folder / urllib.parse.unquote(self.path.partition("?")[0][1:])
        if not file.is_file():
            return self.answer(404)
        data, status = file.read_bytes(), 200
        headers = [("ETag", f'"{file.stat().st_mtime_ns}"')]
        if fault == "untagged":
            headers.clear()
        elif self.headers.get("If-None-Match") == headers[0][1]:
            return self.answer(304, headers=headers)
        if fault != "whole" and (
            asked := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        ):
            first, last = int(asked[1]), min(int(asked[2]), len(data) - 1)
            headers.append(("Content-Range", f"bytes {first}-{last}/{len(data)}"))
            data, status = data[first : last + 1], 206
        self.close_connection = fault == "short"
        return self.answer(status, data, headers, len(data) // 2 if fault == "short" else None)


class Server(http.server.ThreadingHTTPServer):
    """`fault` gives for a path a status, a whole answer, a URL to go to, a fault's name or None."""

    request_queue_size = 512

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.requests: list[tuple[str, dict[str, str]]] = []
        self.fault: Callable[[str], int | str | tuple[Any, ...] | None] = lambda path: None
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, *args: Any) -> None:
        pass  # A client may hang up.


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[Server]:
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def certificate_in(folder: Path) -> tuple[Path, ssl.SSLContext]:
    """A self-signed certificate for the loopback address, and a server's context for it."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    command = [openssl(), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, context


def openssl() -> Path:
    return Path(sys.executable).with_name("openssl")
