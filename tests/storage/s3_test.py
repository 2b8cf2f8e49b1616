"""S3, against MinIO and SeaweedFS. The test starts them, with keys that it makes up."""

import contextlib
import json
import os
import pickle
import socket
import subprocess
import sys
import time
from pathlib import Path

import headrace as hr
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest

from tests.storage.servers import PATTERN, epoch, index, serving, write_shards

KEY, SECRET = "made-up-key", "made-up/secret+1"
FOLDER = "bucket/it's é+R&D=b"


def free_ports(count):
    with contextlib.ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def start_minio(root):
    (port,) = free_ports(1)
    variables = {
        "HOME": str(root),
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CI_CD": "on",
    }
    flags = ["server", "--quiet", "--address", f"127.0.0.1:{port}", root / "data"]
    return subprocess.Popen([Path(sys.executable).with_name("minio"), *flags], env=variables), port


def start_seaweedfs(root):
    keys = {"accessKey": KEY, "secretKey": SECRET}
    user = {"name": "test", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (root / "s3.json").write_text(json.dumps({"identities": [user]}))
    parts = ("s3", "master", "volume", "filer")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    flags = "server -s3 -s3.config=s3.json -dir=. -ip=127.0.0.1 -master.telemetry=false"
    flags += " -master.peers=none -master.volumeSizeLimitMB=16 -volume.max=64 -s3.port.iceberg=0"
    flags += " -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    command = [Path(sys.executable).with_name("weed"), *flags.split()]
    command += [f"-{name}={port}" for name, port in ports.items()]
    variables = {"HOME": str(root), "TMPDIR": str(root)}
    server = subprocess.Popen(command, cwd=root, env=variables, stderr=subprocess.DEVNULL)
    return server, ports["s3.port"]


@pytest.fixture(scope="module", params=[start_minio, start_seaweedfs], ids=["minio", "seaweedfs"])
def store(request, tmp_path_factory):
    """Its address, the batches of the shards that it holds, and pyarrow's client."""
    root = tmp_path_factory.mktemp("store")
    server, port = request.param(root)
    with server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
            bucket = pyarrow.fs.S3FileSystem(
                access_key=KEY,
                secret_key=SECRET,
                region="us-east-1",
                endpoint_override=f"127.0.0.1:{port}",
                scheme="http",
                allow_bucket_creation=True,
                allow_delayed_open=True,
                retry_strategy=pyarrow.fs.AwsStandardS3RetryStrategy(10),
            )
            bucket.create_dir("bucket")
            folder = write_shards(root / "shards")
            index(folder)
            pq.write_table(pa.table({"x": [4, 5, 6]}), folder / "a.parquet")
            for file in folder.iterdir():
                with bucket.open_output_stream(f"{FOLDER}/{file.name}") as out:
                    out.write(file.read_bytes())
            for filler in range(1001):  # The shards are then on a listing's second page.
                bucket.open_output_stream(f"{FOLDER}/filler-{filler}.txt").close()
            yield f"http://127.0.0.1:{port}", epoch(hr.datasets.TarShards(folder / PATTERN)), bucket
        finally:
            server.kill()


@pytest.fixture
def expected(store, monkeypatch, tmp_path):
    """No variable or file of the user's own has a say."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", store[0])
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    return store[1]


@pytest.fixture
def keys(expected, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)


def shards(name=PATTERN, **options):
    return hr.datasets.TarShards(f"s3://{FOLDER}/{name}", **options)


@pytest.mark.parametrize("name", [PATTERN, "*.tar", ""])
def test_braces_globs_and_folders(keys, expected, name):
    assert epoch(shards(name)) == expected
    assert SECRET.encode() not in pickle.dumps(shards(name))


def test_files_and_parquet(keys, expected):
    assert (
        epoch(hr.datasets.ImageFiles([f"s3://{FOLDER}/{i}.ppm" for i in range(24)], range(24)))
        == expected
    )
    assert hr.datasets.Parquet(f"s3://{FOLDER}")[2]["x"] == 6


def test_a_profile(expected, store, tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setenv("AWS_PROFILE", "work")
    (tmp_path / "config").write_text(
        f"[profile work]\ns3 =\n  region = no\nendpoint_url = {store[0]}\n"
    )
    (tmp_path / "credentials").write_text(
        f"[work]\naws_access_key_id={KEY}\naws_secret_access_key = {SECRET}\n"
    )
    assert epoch(shards()) == expected


def test_credential_process_is_run_again_when_its_keys_expire(expected, tmp_path):
    def give(secret, expiry):
        (tmp_path / "keys").write_text(
            json.dumps(
                {"Version": 1, "AccessKeyId": KEY, "SecretAccessKey": secret, "Expiration": expiry}
            )
        )

    (tmp_path / "config").write_text(f"[default]\ncredential_process = cat {tmp_path}/keys\n")
    give(SECRET, "2001-01-01T00:00:00Z")
    dataset = shards()
    assert epoch(dataset) == expected
    give("wrong", "2201-01-01T00:00:00.5+01:00")
    time.sleep(1.1)
    with pytest.raises(PermissionError, match="SignatureDoesNotMatch"):
        dataset[0]


def test_refusals_say_why_and_hold_no_secret(keys, monkeypatch):
    with pytest.raises(PermissionError, match="AccessDenied; no AWS keys were sent"):
        shards(anonymous=True)
    with pytest.raises(FileNotFoundError, match=r"none\.tar.*NoSuchKey"):
        shards("none.tar")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    with pytest.raises(PermissionError, match="SignatureDoesNotMatch") as error:
        shards()
    assert "wrong-secret" not in str(error.value) and KEY not in str(error.value)


def test_keys_do_not_follow_a_redirect(keys, expected, tmp_path, monkeypatch):
    write_shards(tmp_path / "open")
    with serving(tmp_path) as first, serving(tmp_path) as second:
        first.fault = lambda path: second.url
        monkeypatch.setenv("AWS_ENDPOINT_URL", first.url)
        monkeypatch.setenv("AWS_SESSION_TOKEN", "made-up-session")
        assert epoch(hr.datasets.TarShards(f"s3://open/{PATTERN}")) == expected
    assert KEY in str(first.requests) and "made-up-session" in str(first.requests)
    assert "made-up" not in str(second.requests)


def test_a_missing_bucket_is_no_bad_sample(keys):
    def rows(*names):
        files = hr.datasets.ImageFiles([f"s3://{name}.ppm" for name in names], range(len(names)))
        return [labels for _, labels in epoch(files, on_error="skip")]

    assert rows(f"{FOLDER}/0", f"{FOLDER}/none") == [[0]]
    with pytest.raises(OSError, match="NoSuchBucket"):
        rows("no-such-bucket/0", "no-such-bucket/1")


LAKE = [
    "a.parquet",
    "b/b.parquet",
    "b/deep/c.parquet",
    "b/.hidden.parquet",
    "b/_temporary/d.parquet",
    "bb/e.parquet",
    "out.parquet/f.parquet",
]


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        ("", [0, 1, 2, 5, 6]),
        ("/", [0, 1, 2, 5, 6]),
        ("/**/*.parquet", [0, 1, 2, 5, 6]),
        ("/*.parquet", [0, 6]),
        ("/b", [1, 2]),
        ("/b/*.parquet", [1]),
        ("/b?/[d-e].parquet", [5]),
        ("/{bb,b/deep}/*.parquet", [5, 2]),
        ("/out.parquet", [6]),
        ("/b/_temporary", [4]),
    ],
)
def test_a_pattern_gives_the_same_files_in_every_storage(keys, store, tmp_path, pattern, files):
    for number, name in enumerate(LAKE):
        (tmp_path / "lake" / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"x": [number]}), tmp_path / "lake" / name)
        pq.write_table(pa.table({"x": [number]}), f"bucket/lake/{name}", filesystem=store[2])
    for root in (f"{tmp_path}/lake", f"file://{tmp_path}/lake", "s3://bucket/lake"):
        assert [sample["x"] for sample in hr.datasets.Parquet(root + pattern)] == files, root
