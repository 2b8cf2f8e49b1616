"""One HTTP GET, for the library's download logic."""

import http.client
import urllib.error
import urllib.request
from collections.abc import Iterator

from headrace._core import __version__


def _open(
    url: str, offset: int, timeout: float
) -> http.client.HTTPResponse | urllib.error.HTTPError:
    # Unlike the default opener, this one follows no redirect to another protocol.
    opener = urllib.request.OpenerDirector()
    opener.addheaders = [("User-Agent", f"headrace/{__version__}")]
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    request = urllib.request.Request(url, headers={"Range": f"bytes={offset}-"} if offset else {})
    try:
        response: http.client.HTTPResponse = opener.open(request, timeout=timeout)
    except urllib.error.HTTPError as error:
        return error
    return response


def get(url: str, offset: int, timeout: float) -> Iterator[tuple[int, str, str] | bytes]:
    """Yields the status, Content-Range and Content-Length, then the body in pieces.

    Raises ConnectionError if another try may help, and otherwise a plain OSError.
    """
    try:
        with _open(url, offset, timeout) as response:
            headers = response.headers
            yield (
                response.status or 0,
                headers.get("Content-Range", ""),
                headers.get("Content-Length", ""),
            )
            while piece := response.read1(1 << 18):
                yield piece
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, TimeoutError):
            raise ConnectionError(f"timed out: nothing came for {timeout:g} s") from error
        cut = isinstance(
            cause, ConnectionResetError | ConnectionAbortedError | http.client.IncompleteRead
        )
        raise (ConnectionError if cut else OSError)(str(cause)) from error
