"""Shards, their indices and lists of files, on disk and over HTTP."""

import gzip
import itertools
import os
import pickle
import shutil
import threading

import headrace as hr
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.storage.servers import (
    PATTERN,
    PER_SHARD,
    SHARDS,
    contents,
    epoch,
    index,
    loader_of,
    serving,
    write_shards,
)

COUNT = SHARDS * PER_SHARD
SECRET = "made-up-secret"


@pytest.fixture
def folder(tmp_path):
    return write_shards(tmp_path / "served")


@pytest.fixture
def server(folder):
    with serving(folder) as server:
        yield server


@pytest.fixture
def expected(folder):
    return epoch(hr.datasets.TarShards(folder / PATTERN))


def remote(server, **options):
    return hr.datasets.TarShards(f"{server.url}/{PATTERN}", **options)


def test_every_storage_gives_the_same_batches(folder, server, expected):
    for base in (folder, server.url):
        assert (
            epoch(hr.datasets.ImageFiles([f"{base}/{i}.ppm" for i in range(COUNT)], range(COUNT)))
            == expected
        )
    assert epoch(remote(server)) == expected
    assert epoch(pickle.loads(pickle.dumps(remote(server)))) == expected
    for shard in folder.glob("*.tar"):
        shard.with_suffix(".tgz").write_bytes(gzip.compress(shard.read_bytes()))
    assert epoch(hr.datasets.TarShards(f"{server.url}/s-{{0..2}}.tgz")) == expected

    images = [(folder / f"{i}.ppm").read_bytes() for i in range(COUNT)]
    pq.write_table(pa.table({"image": images, "label": range(COUNT)}), folder / "a.parquet")
    batches = loader_of(hr.datasets.Parquet(f"{server.url}/a.parquet"))
    assert contents((batch["image"], batch["label"]) for batch in batches) == expected


def test_a_state_moves_from_disk_to_a_server(folder, server, expected):
    local = loader_of(hr.datasets.TarShards(folder / PATTERN))
    batches = iter(local)
    next(batches), next(batches)
    moved = loader_of(remote(server))
    moved.load_state_dict(local.state_dict())
    assert contents(moved) == expected[2:]


def test_a_copied_index_spares_the_scan(folder, expected, tmp_path):
    index(folder)
    with serving(shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)) as server:
        dataset = remote(server, color="rgb")  # Or it reads the first image too.
        assert {headers.get("Range") for _, headers in server.requests} == {None, "bytes=0-16383"}
        assert len(server.requests) == 2 * SHARDS
        assert epoch(dataset) == expected


def test_without_an_index_the_cache_keeps_one(server):
    remote(server)
    server.requests.clear()
    remote(server, color="rgb")
    assert {headers.get("Range") for _, headers in server.requests} == {None, "bytes=0-16383"}


def test_a_stale_or_damaged_index_is_noticed(folder):
    index(folder)
    write_shards(folder, seed=1)
    with pytest.warns(UserWarning, match="the index is stale"):
        assert hr.datasets.TarShards(folder / PATTERN).names[0] == "1-0"
    (folder / "s-0.tar.index").write_bytes((folder / "s-0.tar.index").read_bytes()[:-1])
    with pytest.warns(UserWarning, match="the index is damaged"):
        assert len(hr.datasets.TarShards(folder / "s-0.tar")) == PER_SHARD


def test_a_change_past_the_head_is_noticed_at_its_sample(folder):
    index(folder)
    shard = folder / "s-0.tar"
    shard.write_bytes(shard.read_bytes().replace(b"0-7.ppm", b"7-0.ppm"))
    with pytest.raises(hr.DataError, match="index"):
        hr.datasets.TarShards(shard)[7]


@pytest.mark.parametrize("fault", ["reset", "short", "hang", 408, 429, 500, 503])
def test_faults_that_pass_are_retried(server, expected, fault):
    calls = itertools.count()
    server.fault = lambda path: fault if next(calls) in (1, 12, 13, 20, 21, 22) else None
    assert epoch(remote(server, timeout=0.5), on_error="skip") == expected
    assert next(calls) > 23


@pytest.mark.parametrize("on_error", ["raise", "skip", "replace"])
def test_a_fault_is_no_bad_sample_and_the_loader_goes_on(server, expected, on_error):
    loader = loader_of(remote(server, retries=1), on_error=on_error)
    server.fault = lambda path: 503 if path == "/s-1.tar" else None
    batches, seen = iter(loader), []
    with pytest.raises(OSError, match=r"s-1\.tar, after 2 tries: HTTP 503"):
        seen.extend(batches)
    server.fault = lambda path: None
    assert contents([*seen, *batches]) == expected


def test_an_object_that_changes_is_noticed(folder, server):
    dataset = remote(server)
    write_shards(folder, seed=1)
    with pytest.raises(hr.DataError, match="changed since it was opened"):
        epoch(dataset, on_error="skip")


def test_a_server_that_ignores_ranges_is_noticed(server):
    server.fault = lambda path: "whole"
    with pytest.raises(OSError, match="ignores ranges"):
        remote(server)


def test_a_missing_file_is_a_bad_sample_and_a_missing_shard_an_error(server):
    files = hr.datasets.ImageFiles([f"{server.url}/{i}.ppm" for i in (0, 99)], [0, 1])
    assert [labels for _, labels in epoch(files, on_error="skip")] == [[0]]
    with pytest.raises(FileNotFoundError, match=r"s-3\.tar"):
        hr.datasets.TarShards(f"{server.url}/s-{{0..3}}.tar")


def test_many_requests_are_in_flight(server):
    dataset, together = remote(server, retries=0), threading.Barrier(10)
    calls = itertools.count()

    def wait_for_ten(path):
        if next(calls) < 10:
            together.wait(60)

    server.fault = wait_for_ten
    assert len(epoch(dataset, threads=1)) == 5


def test_the_cache_of_bytes_makes_later_epochs_local_within_its_limit(server, expected, tmp_path):
    def requests(**options):
        dataset = remote(server, color="rgb", **options)
        server.requests.clear()
        assert epoch(dataset) == expected
        return len(server.requests)

    whole = {"remote_cache_bytes": 1 << 20, "cache_folder": tmp_path / "whole"}
    assert (requests(**whole), requests(**whole)) == (COUNT, 0)
    (file,) = (tmp_path / "whole/remote").glob("*.bytes")
    data = bytearray(file.read_bytes())
    data[-5000] ^= 1
    file.write_bytes(data)
    assert requests(**whole) == 1

    small = {"remote_cache_bytes": 100_000, "cache_folder": tmp_path / "small"}
    assert requests(**small) == COUNT and 0 < requests(**small) < COUNT
    assert sum(file.stat().st_size for file in (tmp_path / "small/remote").iterdir()) <= 100_000


def test_a_token_is_sent_but_never_shown_or_redirected(folder, server, expected, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", SECRET)
    with serving(folder) as other:
        server.fault = lambda path: other.url
        dataset = remote(server, token_variable="SOME_TOKEN")
        assert epoch(dataset) == expected
        assert {headers["Authorization"] for _, headers in server.requests} == {f"Bearer {SECRET}"}
        assert other.requests and SECRET not in str(other.requests)
        server.fault = other.fault = lambda path: 403
        with pytest.raises(PermissionError, match="HTTP 403") as error:
            dataset[0]
    shown = [error.value, dataset, pickle.dumps(dataset), loader_of(dataset).state_dict()]
    assert SECRET not in str(shown)


def test_a_signed_url_is_never_shown(server, expected, tmp_path):
    cache = tmp_path / "cache"
    dataset = hr.datasets.TarShards(
        f"{server.url}/{PATTERN}?signature={SECRET}", cache_folder=cache, remote_cache_bytes=1
    )
    assert epoch(dataset) == expected
    with pytest.raises(TypeError, match="holds a secret") as refusal:
        pickle.dumps(dataset)
    server.fault = lambda path: 400
    with pytest.raises(OSError, match="HTTP 400") as error:
        dataset[0]
    shown = [
        error.value,
        refusal.value,
        dataset,
        dataset.details,
        list(dataset.names),
        *os.walk(cache),
    ]
    assert SECRET not in str(shown)


def test_a_query_is_no_secret_for_its_values(server):
    urls = [f"{server.url}/{i}.ppm?path=/a/b/{name}" for i, name in [(0, "cat"), (0, "monkey")]]
    assert len(pickle.loads(pickle.dumps(hr.datasets.ImageFiles(urls, [0, 1])))) == 2


def test_a_cache_tells_urls_apart_by_their_queries(server, tmp_path):
    def requests(*queries):
        urls = [f"{server.url}/0.ppm?{query}" for query in queries]
        server.requests.clear()
        hr.datasets.ImageFiles(urls, remote_cache_bytes=1 << 20, cache_folder=tmp_path / "cache")[0]
        return sum("If-None-Match" not in headers for _, headers in server.requests)

    assert [requests(query) for query in ("id=1&token=a", "id=1&token=b", "id=2&token=b")] == [
        1,
        0,
        1,
    ]
    with pytest.raises(ValueError, match="differ only in what seems to be a secret"):
        requests("key=a.jpg", "key=b.jpg")


def test_a_token_in_the_clear_goes_through_no_proxy(folder, server, monkeypatch):
    with serving(folder) as proxy:
        for name, value in {
            "SOME_TOKEN": SECRET,
            "http_proxy": proxy.url,
            "no_proxy": "",
            "NO_PROXY": "",
        }.items():
            monkeypatch.setenv(name, value)
        assert len(remote(server, token_variable="SOME_TOKEN")) == COUNT and not proxy.requests
