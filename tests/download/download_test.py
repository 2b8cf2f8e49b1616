"""Downloads from a loopback server, through the CLI and through Python."""

import base64
import contextlib
import http.server
import os
import pickle
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import headrace as hr
import pytest


class Handler(http.server.BaseHTTPRequestHandler):
    """Answers each request in the next way of the server's script, and repeats the last."""

    def do_GET(self):
        server = self.server
        way = server.script[min(len(server.log), len(server.script) - 1)]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.log.append((self.path, start))
        server.secrets.append(self.headers.get("Authorization"))
        with contextlib.suppress(ConnectionError):
            self.answer(way, 0 if way == "ignore range" else start, server.body)

    def answer(self, way, start, body):
        if isinstance(way, int):
            return self.send_error(way)
        if way == "silence":
            return self.server.closing.wait()
        if way == "redirect":
            self.send_response(302)
            self.send_header("Location", self.server.moved_to)
            return self.end_headers()
        body = {"page": b"<html>Gone</html>", "wrong": body[::-1]}.get(way, body)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.end_headers()
        while way == "trickle" and not self.server.closing.wait(0.02):
            self.wfile.write(body[start : start + 1])
            start += 1
        if way == "slow":
            self.server.closing.wait(0.5)
        self.wfile.write(body[start : start + 1000] if way in ("cut", "stall") else body[start:])
        return way == "stall" and self.server.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(data_path, tmp_path, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body = data_path("housing/housing.data").read_bytes()
        server.script, server.log, server.closing = ["whole"], [], threading.Event()
        server.secrets, server.moved_to = [], "/moved"
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.file = tmp_path / "cache/uci_housing/housing.data"
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("HEADRACE_MIRROR", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def refusing_url():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def through_cli(**options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    result = subprocess.run(
        ["tools/cli/headrace", "download", "uci_housing", *flags], capture_output=True, text=True
    )
    if result.returncode != 0:
        assert result.returncode == 1
        raise OSError(result.stderr)


def through_python(**options):
    hr.download("uci_housing", **options)


@pytest.fixture(params=[through_cli, through_python])
def download(request):
    return request.param


def assert_complete(server):
    assert server.file.read_bytes() == server.body
    assert list(server.file.parent.iterdir()) == [server.file]


@pytest.mark.parametrize(
    ("script", "offsets"),
    [
        (["whole"], [0]),
        (["cut", "cut", "whole"], [0, 1000, 2000]),
        (["cut", "ignore range"], [0, 1000]),
        (["cut", 416, "whole"], [0, 1000, 0]),
        (["cut", "page", "whole"], [0, 1000, 1000]),
        (["cut", "redirect", "whole"], [0, 1000, 1000]),
        ([503, "whole"], [0, 0]),
        ([404, "whole"], [0, 0]),
        (["page", "whole"], [0, 0]),
        (["wrong", "whole"], [0, 0]),
    ],
)
def test_recovers(server, download, script, offsets):
    server.script = script
    download()
    assert_complete(server)
    assert [offset for _, offset in server.log] == offsets


def test_a_stall_times_out_and_resumes(server, download):
    server.script = ["stall", "whole"]
    download(timeout=1.5)
    assert_complete(server)
    assert server.log[-1][1] == 1000


@pytest.mark.parametrize(
    ("way", "cause", "requests"),
    [
        (404, "HTTP status 404", 2),
        (503, "HTTP status 503", 4),
        ("page", "a web page", 2),
        ("wrong", "checksum", 2),
        ("redirect", "redirect|302", None),
    ],
)
def test_gives_up_and_leaves_nothing(server, download, way, cause, requests):
    server.script = [way]
    with pytest.raises(OSError, match=f"housing.data: .*({cause})"):
        download(retries=1)
    assert list(server.file.parent.iterdir()) == []
    assert requests in (None, len(server.log))


def test_silence_times_out(server, download):
    server.script = ["silence"]
    with pytest.raises(OSError, match="timed out"):
        download(retries=0, timeout=0.1)


def test_the_next_run_resumes(server, download):
    server.script = ["cut", 404, 404, "whole"]
    with pytest.raises(OSError, match="404"):
        download()
    assert not server.file.exists()
    download()
    assert_complete(server)
    assert server.log[-1] == ("/housing.data", 1000)


def test_fetches_only_what_is_missing_or_wrong(server, download):
    download()
    download()
    assert len(server.log) == 1
    server.file.write_bytes(server.body[:500])
    download()
    assert_complete(server)


def test_two_at_once_fetch_once(server, download):
    server.script = ["slow"]
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(download), pool.submit(download)]:
            job.result()
    assert_complete(server)
    assert len(server.log) == 1


def test_without_a_network_it_says_what_to_put_where(server, download, refusing_url):
    with pytest.raises(OSError, match=f"put housing.data .* in {server.file.parent}"):
        download(mirror=refusing_url)
    download(mirror=f"{refusing_url},{server.url}")
    assert_complete(server)


def test_uses_a_proxy(server, download, refusing_url, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    download(mirror=refusing_url)
    assert server.log == [(f"{refusing_url}/housing.data", 0)]


def test_follows_all_proxy_and_ranges_in_no_proxy(server, download, refusing_url, monkeypatch):
    monkeypatch.setenv("all_proxy", server.url)
    download(mirror=refusing_url)
    server.file.unlink()
    monkeypatch.setenv("all_proxy", refusing_url)
    monkeypatch.setenv("no_proxy", "example.invalid, 127.0.0.0/8")
    download()
    assert server.log == [(f"{refusing_url}/housing.data", 0), ("/housing.data", 0)]


def test_a_password_goes_to_its_own_server_alone(server, download):
    mirror = server.url.replace("//", "//ann:open%2Fsesame@")
    server.script = ["redirect", "whole", "redirect", "whole"]
    download(mirror=mirror)
    server.file.unlink()
    server.moved_to = server.url.replace("127.0.0.1", "localhost")
    download(mirror=mirror)
    assert server.secrets == [f"Basic {base64.b64encode(b'ann:open/sesame').decode()}"] * 3 + [None]


@pytest.mark.parametrize("password", ["sesame", "sesame/x", "x,sesame,x", "[sesame", "x sesame"])
@pytest.mark.parametrize("scheme", ["http", "ftp"])
def test_no_message_holds_a_password(server, password, scheme):
    server.script = [404]
    mirror = server.url.replace("http://", f"{scheme}://ann:{password}@")
    with pytest.raises((OSError, ValueError)) as error:
        through_python(mirror=mirror)
    command = ["tools/cli/headrace", "download", "uci_housing", f"--mirror={mirror}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0 and "sesame" not in result.stderr + str(error.value)


def test_a_mirror_that_trickles_is_left(server, download):
    server.script = ["trickle", "whole"]
    download(timeout=0.5)
    assert_complete(server)
    assert [path for path, _ in server.log] == ["/housing.data", "/uci_housing/housing.data"]


def test_a_slow_mirror_gets_another_turn_if_no_other_serves(server, download):
    server.script = ["trickle", 404, "whole"]
    download(timeout=0.5)
    assert_complete(server)


def test_verifies_tls(server, download, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    openssl = Path(sys.executable).with_name("openssl")
    subprocess.run(
        [openssl, *request.split(), "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = server.get_request
    server.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), None)
    url = server.url.replace("http", "https")

    with pytest.raises(OSError, match="certificate"):
        download(mirror=url)
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    download(mirror=url)
    assert_complete(server)


def test_a_dataset_downloads_only_when_asked(server, tmp_path):
    with pytest.raises(FileNotFoundError, match="download=True"):
        hr.datasets.UCIHousing()
    with pytest.raises(FileNotFoundError):
        hr.datasets.UCIHousing(tmp_path / "root")
    assert server.log == []

    assert len(hr.datasets.UCIHousing(download=True)) == 404
    assert len(pickle.loads(pickle.dumps(hr.datasets.UCIHousing(mode="test")))) == 102
    assert len(hr.datasets.UCIHousing(server.file, download=True)) == 404
    assert len(server.log) == 1
    assert len(hr.datasets.UCIHousing(tmp_path / "root", download=True)) == 404
    assert (tmp_path / "root/uci_housing/housing.data").read_bytes() == server.body


def test_progress_is_reported_and_can_interrupt(server):
    def interrupt(*_):
        raise KeyboardInterrupt

    server.script = ["stall", "whole"]
    with pytest.raises(KeyboardInterrupt):
        hr.download("uci_housing", progress=interrupt)
    seen = []
    hr.download("uci_housing", progress=lambda *now: seen.append(now))
    assert seen[-1] == ("housing.data", 49082, 49082)


def test_the_command_of_the_python_package_downloads(server):
    command = [sys.executable, "-m", "headrace", "download", "uci_housing"]
    assert str(server.file.parent) in subprocess.check_output(command, text=True)
    assert_complete(server)
