"""S3, against a MinIO server that the test starts, with keys that it makes up."""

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
FOLDER = "bucket/a é+&=b"


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    """Its address, and the batches of the shards that it holds."""
    root = tmp_path_factory.mktemp("minio")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host = f"127.0.0.1:{address[1]}"
    variables = {
        "HOME": str(root),
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CI_CD": "on",
    }
    command = [
        Path(sys.executable).with_name("minio"),
        "server",
        "--quiet",
        "--address",
        host,
        root / "data",
    ]
    with subprocess.Popen(command, env=variables) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(address) == 0:
                        break
                time.sleep(0.05)
            os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
            bucket = pyarrow.fs.S3FileSystem(
                access_key=KEY,
                secret_key=SECRET,
                region="us-east-1",
                endpoint_override=host,
                scheme="http",
                allow_bucket_creation=True,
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
                bucket.open_output_stream(f"{FOLDER}/filler-{filler}").close()
            yield f"http://{host}", epoch(hr.datasets.TarShards(folder / PATTERN))
        finally:
            server.kill()


@pytest.fixture
def expected(minio, monkeypatch, tmp_path):
    """No variable or file of the user's own has a say."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio[0])
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    return minio[1]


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


def test_a_profile(expected, minio, tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setenv("AWS_PROFILE", "work")
    (tmp_path / "config").write_text(
        f"[profile work]\ns3 =\n  region = no\nendpoint_url = {minio[0]}\n"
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
