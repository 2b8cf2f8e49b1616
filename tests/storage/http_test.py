"""What servers do between a request and its bytes: redirects, quotas, faults and TLS."""

import email.utils
import itertools
import os
import re
import shutil
import subprocess
import threading
import time

import headrace as hr
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from headrace.datasets import ImageFiles, ImageFolder, Manifest, Parquet, TarShards

from tests.storage.servers import (
    PATTERN,
    SHARDS,
    certificate_in,
    epoch,
    index,
    openssl,
    serving,
    write_shards,
)
from tests.support.python import run_python

SECRET = "made-up-secret"


@pytest.fixture
def server(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with serving(write_shards(tmp_path / "served")) as server:
        server.expected = epoch(TarShards(server.folder / PATTERN))
        yield server


def first_of(server, **options):
    """The first image. With `color` stated, opening the dataset reads nothing."""
    return ImageFiles([f"{server.url}/0.ppm"], [0], color="rgb", **options)[0][0]


def test_a_redirects_target_is_kept_until_it_is_refused(server):
    index(server.folder)
    with serving(server.folder) as old, serving(server.folder) as new:
        server.fault = lambda path: old.url
        dataset = TarShards(f"{server.url}/{PATTERN}")
        server.requests.clear()
        assert epoch(dataset) == server.expected and not server.requests
        server.fault, old.fault = (lambda path: new.url), (lambda path: 403)
        assert epoch(dataset) == server.expected
        assert len(server.requests) == SHARDS


@pytest.mark.parametrize("header", ["Retry-After", "dated", "RateLimit"])
def test_a_pause_that_the_server_asks_for_is_obeyed(server, header):
    times = []

    def refuse_once(path):
        times.append(time.time())
        headers = {
            "Retry-After": ("Retry-After", "1"),
            "dated": ("Retry-After", email.utils.formatdate(time.time() + 2, usegmt=True)),
            "RateLimit": ("RateLimit", '"resolvers";r=0;t=1'),
        }
        return (429, b"", [headers[header]]) if len(times) == 1 else None

    server.fault = refuse_once
    assert first_of(server).shape == (3, 50, 60)
    assert len(times) == 2 and times[1] - times[0] >= 1


def test_a_pause_of_hours_is_an_error(server):
    server.fault = lambda path: (429, b"", [("Retry-After", "7200")])
    with pytest.raises(OSError, match="pause of 7200 s"):
        first_of(server)


def test_a_body_that_trickles_times_out(server):
    server.fault = lambda path: "trickle"
    with pytest.raises(OSError, match="too slow"):
        first_of(server, timeout=0.3, retries=0)


@pytest.mark.parametrize("body", [b"<html>Sign in</html>", b"P6 60 50 255 cut off"])
def test_a_wrong_body_is_not_cached(server, tmp_path, body):
    cache = {"remote_cache_bytes": 1 << 20, "cache_folder": tmp_path / "cache"}
    dataset = ImageFiles([f"{server.url}/0.ppm"], [0], color="rgb", **cache)
    server.fault = lambda path: (200, body, [("ETag", '"1"')])
    with pytest.raises(hr.DataError):
        dataset[0]
    server.fault = lambda path: None
    assert dataset[0][0].shape == (3, 50, 60)


@pytest.mark.parametrize("tag", [None, "untagged"])
@pytest.mark.parametrize("cache", ["remote_cache_bytes", "cache_bytes"])
def test_a_cached_file_that_is_replaced_is_read_anew(server, tmp_path, tag, cache):
    server.fault = lambda path: tag
    options = {cache: 1 << 20, "cache_folder": tmp_path / "cache"}
    before = first_of(server, **options)
    write_shards(server.folder, seed=1)
    after = first_of(server, **options)
    assert after.tobytes() == first_of(server).tobytes() != before.tobytes()


@pytest.mark.parametrize("threads", [2, 32])
def test_read_threads_is_taken_as_it_is(server, threads):
    dataset = ImageFiles([f"{server.url}/0.ppm"] * 60, range(60))
    assert hr.Loader(dataset).options["read_threads"] == 128
    lock, flying, peaks = threading.Lock(), [], []

    def count(path):
        with lock:
            flying.append(path)
            peaks.append(len(flying))
        time.sleep(0.02)
        flying.pop()

    server.fault = count
    loader = hr.Loader(dataset, batch_size=60, read_threads=threads, threads=1)
    assert len(list(loader)) == 1 and loader.options["read_threads"] == threads
    assert max(peaks) <= threads + 1  # The worker may read too.


def test_loaders_share_the_descriptors(server):
    program = """
        import resource, sys, headrace as hr
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
        files = hr.datasets.ImageFiles([sys.argv[1]] * 150, range(150), retries=0)
        loaders = [hr.Loader(files, batch_size=50) for _ in range(4)]
        print(sum(len(batch.valid) for step in zip(*loaders) for batch in step))
    """
    server.fault = lambda path: time.sleep(0.02)
    assert run_python(program, f"{server.url}/0.ppm") == "600\n"


@pytest.mark.parametrize("query", [f"X-Amz-Signature={SECRET}&x=1", f"sv=1&sig={SECRET}"])
def test_no_message_holds_a_signature(server, tmp_path, query):
    url = f"{server.url}/none?{query}"
    (tmp_path / "cell.csv").write_text(f"image,label\n{url},a\n")
    (tmp_path / "label.csv").write_text(f"image,a,b\n0.ppm,1,{url}\n")
    (tmp_path / "name.csv").write_text("image,label\nnone.ppm,a\n")
    for attempt in (
        lambda: Manifest(tmp_path / "cell.csv", label="label")[0],
        lambda: Manifest(tmp_path / "label.csv", label=["a", "b"])[0],
        lambda: Manifest(tmp_path / "name.csv", root=url, label="label")[0],
        lambda: Manifest(url),
        lambda: ImageFolder(url),
        lambda: Parquet(url),
        lambda: hr.datasets.Csv(url),
        lambda: hr.datasets.Coco(url, url),
        lambda: hr.decode_image(url),
    ):
        with pytest.raises((OSError, ValueError)) as error:
            attempt()
        assert SECRET not in str(error.value)


def test_a_signed_root_signs_each_file(server, tmp_path):
    (tmp_path / "a.csv").write_text("image,label\n0.ppm,a\n")
    dataset = Manifest(tmp_path / "a.csv", root=f"{server.url}/?sig={SECRET}", label="label")
    assert dataset[0][0].shape == (3, 50, 60)
    assert server.requests[-1][0] == f"/0.ppm?sig={SECRET}"


def rows_of(url, tmp_path):
    return [sample["x"] for sample in Parquet(url, cache_folder=tmp_path / "cache")]


def test_parquet_urls_that_differ_in_a_key_have_their_own_rows(server, tmp_path):
    def serve(path):
        shutil.copy2(server.folder / f"{path[-1]}.parquet", server.folder / "get")

    for name, value in ("a", 1), ("b", 2):
        pq.write_table(pa.table({"x": [value]}), server.folder / f"{name}.parquet")
        os.utime(server.folder / f"{name}.parquet", ns=(1, 1))
    server.fault = serve
    urls = [f"{server.url}/get?key={name}" for name in "ab"]
    assert [rows_of(url, tmp_path) for url in (*urls, urls)] == [[1], [2], [1, 2]]


def test_parquet_that_is_corrected_on_a_server_without_tags(server, tmp_path):
    server.fault = lambda path: "untagged"
    for values in ([1, 2, 3], [1, 3, 2]):
        pq.write_table(pa.table({"x": values}), server.folder / "a.parquet", compression="none")
        assert rows_of(f"{server.url}/a.parquet", tmp_path) == values


def test_a_folder_of_certificates_is_trusted(server, tmp_path, monkeypatch):
    (folder := tmp_path / "trusted").mkdir()
    _, context = certificate_in(folder)
    command = [openssl(), "x509", "-hash", "-noout", "-in", folder / "certificate.pem"]
    name = subprocess.check_output(command, text=True).strip()
    (folder / f"{name}.0").symlink_to("certificate.pem")
    accept = server.get_request
    server.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), None)
    server.url = server.url.replace("http", "https")
    with pytest.raises(OSError, match="SSL_CERT_DIR"):
        first_of(server)
    monkeypatch.setenv("SSL_CERT_DIR", str(folder))
    assert first_of(server).shape == (3, 50, 60)


def test_a_proxy_is_verified_as_a_server_is_and_the_bundle_is_parsed_once(
    server, tmp_path, monkeypatch
):
    certificate, context = certificate_in(tmp_path)
    with serving(server.folder) as proxy:
        accept = proxy.get_request
        proxy.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), None)
        proxy.fault = lambda path: (200, b"P5 1 1 255 x", [("Connection", "close")])
        monkeypatch.setenv("http_proxy", proxy.url.replace("http", "https"))
        with pytest.raises(OSError, match="certificate"):
            first_of(server)
        monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert first_of(server).shape == (3, 1, 1)
        certificate.write_text("")
        assert first_of(server).shape == (3, 1, 1) and not server.requests


@pytest.fixture
def bucket(server, tmp_path, monkeypatch):
    """The server, as S3's endpoint."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": server.url,
        "AWS_CONFIG_FILE": "/dev/null",
        "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
        "AWS_ACCESS_KEY_ID": "made-up-key",
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }.items():
        monkeypatch.setenv(name, value)
    write_shards(server.folder / "bucket")
    return server


def test_a_bucket_in_another_region_is_followed(bucket):
    def region():
        return re.search(r"/\d{8}/([^/]+)/", bucket.requests[-1][1]["Authorization"])[1]

    moved = (301, b"", [("x-amz-bucket-region", "eu-north-1")])
    bucket.fault = lambda path: None if region() == "eu-north-1" else moved
    assert epoch(TarShards(f"s3://bucket/{PATTERN}")) == bucket.expected


@pytest.mark.parametrize("encoding", ["", "<EncodingType>url</EncodingType>"])
def test_keys_are_decoded_only_if_the_reply_says_so(bucket, encoding):
    names = ["a%2Bb&c.tar", "it's+é.tar"]
    keys = (
        ["a%252Bb%26c.tar", "it%27s%2B%C3%A9.tar"]
        if encoding
        else ["a%2Bb&amp;c.tar", "it&#39;s+é.tar"]
    )
    for name in names:
        shutil.copy(bucket.folder / "s-0.tar", bucket.folder / "bucket" / name)

    def listing(path):
        if "list-type" not in path:
            return None
        is_last = "continuation-token=R%26D" in path
        more = (
            "<IsTruncated>true</IsTruncated><NextContinuationToken>R&amp;D</NextContinuationToken>"
        )
        page = f"{encoding}{'' if is_last else more}<Contents><Key>{keys[is_last]}</Key></Contents>"
        return 200, f"<ListBucketResult>{page}</ListBucketResult>".encode()

    bucket.fault = listing
    found = TarShards("s3://bucket/*.tar").names
    assert [shard for shard, _ in itertools.groupby(name.split("/")[3] for name in found)] == names
