"""AWS's profile files, beside botocore. It only builds a URL here, and sends nothing."""

import json
import os
import re
import urllib.parse

import botocore.config
import botocore.session
import headrace as hr
import pytest

from tests.storage.servers import serving

KEYS = "aws_access_key_id = {0}-key\naws_secret_access_key = {0}-secret\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    for name in [name for name in os.environ if re.search("^AWS_|_proxy$", name, re.I)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    with serving(tmp_path) as server:
        server.fault = lambda path: (200, b"P5 1 1 255 x")
        # A wrong endpoint is then still no request to another machine.
        monkeypatch.setenv("https_proxy", server.url)
        server.named = server.url.replace("127.0.0.1", "localhost")
        yield server


def ours(server):
    """The host, path, key, region and token of headrace's request."""
    hr.datasets.ImageFiles(["s3://bucket/a.pgm"], [0], color="rgb", retries=0)[0]
    path, headers = server.requests[-1]
    key, _, region = re.search(r"Credential=([^,]+)", headers["Authorization"])[1].split("/")[:3]
    return headers["Host"], path, key, region, headers.get("x-amz-security-token")


def botocores():
    config = botocore.config.Config(signature_version="s3v4")
    client = botocore.session.Session().create_client("s3", config=config)
    url = urllib.parse.urlsplit(
        client.generate_presigned_url("get_object", {"Bucket": "bucket", "Key": "a.pgm"})
    )
    query = dict(urllib.parse.parse_qsl(url.query))
    key, _, region = query["X-Amz-Credential"].split("/")[:3]
    return url.netloc, url.path, key, region, query.get("X-Amz-Security-Token")


@pytest.mark.parametrize(
    ("config", "credentials"),
    [
        (
            "[default]\nendpoint_url = URL/other\nservices = mine\n"
            "[services mine]\nsts =\n  endpoint_url = URL/sts\ns3 =\n  endpoint_url = URL\n",
            f"[default]\n{KEYS.format('a')}",
        ),
        (
            "[default]\nendpoint_url = URL\ns3 =\n  addressing_style = virtual\n",
            f"[default]\n{KEYS.format('a')}",
        ),
        (f"[profile default]\nregion = eu-west-3\nendpoint_url = URL\n{KEYS.format('a')}", ""),
        (
            "[default]\r\nRegion: eu-west-3\r\nendpoint_url: URL\r\n",
            f"[default]\n{KEYS.format('a').replace(' =', ':')}",
        ),
        (
            f"[default]\nendpoint_url = URL\n{KEYS.format('a')}aws_session_token = stale\n",
            f"[default]\n{KEYS.format('b')}",
        ),
        (
            f"[default]\nendpoint_url = URL\n{KEYS.format('a')}aws_session_token = own\n",
            "[default]\nregion = ap-south-1\n",
        ),
    ],
    ids=["services", "virtual", "profile default", "colons", "both files", "keys in config"],
)
def test_a_profile_means_what_it_does_to_botocore(server, tmp_path, config, credentials):
    (tmp_path / "config").write_text(config.replace("URL", server.named))
    (tmp_path / "credentials").write_text(credentials)
    assert ours(server) == botocores()


def test_a_file_that_botocore_refuses_is_refused_without_its_text(server, tmp_path):
    (tmp_path / "credentials").write_text("[default]\nmade-up-secret\n")
    with pytest.raises(botocore.exceptions.ConfigParseError):
        botocores()
    with pytest.raises(ValueError, match="credentials: line 2") as error:
        ours(server)
    assert "made-up" not in str(error.value)


@pytest.mark.parametrize(
    "way",
    ["role_arn = arn:x\nsource_profile = a", "sso_role_name = r", "web_identity_token_file = t"],
)
def test_a_role_is_an_error_whose_lines_work(server, tmp_path, monkeypatch, way):
    """A script stands in for AWS's command, and answers only for the role's profile."""
    (tmp_path / "config").write_text(f"[profile work]\nendpoint_url = {server.url}\n{way}\n")
    monkeypatch.setenv("AWS_PROFILE", "work")
    with pytest.raises(ValueError, match="only AWS's own tools") as error:
        ours(server)
    advice, lines = str(error.value).split("\n", 1)
    with (tmp_path / "config").open("a") as config:
        config.write(lines)
    monkeypatch.setenv(*re.search(r"set (\w+)=([\w-]+)", advice).groups())
    keys = json.dumps({"Version": 1, "AccessKeyId": "role-key", "SecretAccessKey": "s"})
    wanted = "configure export-credentials --profile work"
    (tmp_path / "aws").write_text(f"#!/bin/sh\n[ \"$*\" = '{wanted}' ] && echo '{keys}'\n")
    (tmp_path / "aws").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert ours(server)[2] == "role-key" and ours(server) == botocores()


def test_a_process_that_would_run_itself_is_refused(server, tmp_path):
    (tmp_path / "config").write_text(
        "[default]\ncredential_process = aws configure export-credentials\n"
    )
    with pytest.raises(ValueError, match="--profile OTHER"):
        ours(server)
