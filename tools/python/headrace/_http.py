"""One HTTP GET, for the library's download logic."""

import base64
import http.client
import ipaddress
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator

from headrace._core import __version__, warn


def _is_in_range(host: str, entry: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return False


class _Proxies(urllib.request.ProxyHandler):
    """Adds what curl has and urllib lacks: `all_proxy`, and address ranges in `no_proxy`."""

    def __init__(self) -> None:
        given = urllib.request.getproxies_environment()
        self._exempt = given.get("no", "").replace(",", " ").split()
        chosen = {scheme: given.get(scheme, given.get("all")) for scheme in ("http", "https")}
        super().__init__({scheme: proxy for scheme, proxy in chosen.items() if proxy})

    def proxy_open(self, req: urllib.request.Request, proxy: str, type: str) -> object:
        host = urllib.parse.urlsplit(req.full_url).hostname or ""
        if any(_is_in_range(host, entry) for entry in self._exempt):
            return None
        if proxy.lower().startswith("socks"):
            warn(
                "download: a SOCKS proxy is not used from Python. "
                "Set http_proxy and https_proxy to an HTTP one"
            )
            return None
        # Without a scheme urllib would take that of the request.
        return super().proxy_open(req, proxy if "://" in proxy else f"http://{proxy}", type)


class _Credentials(urllib.request.BaseHandler):
    """Sends a URL's user and password to its own server, and to no other after a redirect."""

    def __init__(self, url: urllib.parse.SplitResult) -> None:
        self._url = url

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        ours, asked = self._url, urllib.parse.urlsplit(request.full_url)
        same = (ours.scheme, ours.hostname, ours.port) == (asked.scheme, asked.hostname, asked.port)
        if same and ours.username is not None:
            secret = urllib.parse.unquote_to_bytes(f"{ours.username}:{ours.password or ''}")
            request.add_unredirected_header(
                "Authorization", f"Basic {base64.b64encode(secret).decode()}"
            )
        return request

    https_request = http_request


def _open(
    url: str, offset: int, timeout: float
) -> http.client.HTTPResponse | urllib.error.HTTPError:
    # Unlike the default opener, this one follows no redirect to another protocol.
    opener, parts = urllib.request.OpenerDirector(), urllib.parse.urlsplit(url)
    opener.addheaders = [("User-Agent", f"headrace/{__version__}")]
    for handler in (
        _Proxies(),
        _Credentials(parts),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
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
        # Their messages quote the URL, which may hold a password.
        if isinstance(cause, ValueError | http.client.InvalidURL) and not isinstance(
            cause, OSError
        ):
            raise OSError("the URL, or that of a proxy or a redirect, is malformed") from None
        cut = isinstance(
            cause, ConnectionResetError | ConnectionAbortedError | http.client.IncompleteRead
        )
        raise (ConnectionError if cut else OSError)(str(cause)) from error
