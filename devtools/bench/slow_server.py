"""Serves ranges of a folder's files on the loopback address, each after a delay.

It prints its port, and ends when its standard input does. It costs far less than http.server, which
matters because it shares the CPUs with its client.
"""

import asyncio
import re
import sys
from pathlib import Path
from typing import cast


class Connection(asyncio.Protocol):
    def __init__(self, files: dict[bytes, memoryview], delay: float) -> None:
        self._files, self._delay, self._unread = files, delay, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if self._unread.endswith(b"\r\n\r\n"):
            asyncio.get_running_loop().call_later(self._delay, self._answer, self._unread)
            self._unread = b""

    def _answer(self, request: bytes) -> None:
        body = self._files.get(request.split()[1][1:])
        head = "200 OK"
        if body is None:
            head, body = "404 Not Found", memoryview(b"")
        elif asked := re.search(rb"Range: bytes=(\d+)-(\d+)", request):
            first, last = int(asked[1]), min(int(asked[2]), len(body) - 1)
            head = f"206 Partial Content\r\nContent-Range: bytes {first}-{last}/{len(body)}"
            body = body[first : last + 1]
        head = f'HTTP/1.1 {head}\r\nETag: "1"\r\nContent-Length: {len(body)}\r\n\r\n'
        self._transport.writelines([head.encode(), body])


async def serve(folder: Path, delay: float) -> None:
    files = {file.name.encode(): memoryview(file.read_bytes()) for file in folder.iterdir()}
    loop = asyncio.get_running_loop()
    server = await loop.create_server(
        lambda: Connection(files, delay), "127.0.0.1", 0, backlog=1024
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1]), float(sys.argv[2])))
