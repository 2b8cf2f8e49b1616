"""Input past each limit of docs/limits.md, under caps on memory and CPU time."""

import gzip
import io
import json
import resource
import struct
import subprocess
import tarfile
import zipfile
import zlib

import pytest

IMAGES, LABELS = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"
MIB = 1 << 20


def headrace(*args):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = ["tools/cli/headrace", *map(str, args), "--threads=1"]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)


def bomb(start, filler=b"\0", mebibytes=4096):
    """Gzip members that inflate to `start` and then gigabytes of `filler`."""
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * mebibytes


def idx(*shape):
    return struct.pack(f">HBB{len(shape)}I", 0, 8, len(shape), *shape)


def zip_that_claims(size):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", "1,2")
    content = packed.getvalue()
    at = content.index(b"PK\1\2") + 24
    return content[:at] + struct.pack("<I", size) + content[at + 4 :]


def tar_header(size):
    member = tarfile.TarInfo("data_batch_1")
    member.size = size
    return member.tobuf()


def png_that_claims(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n\0\0\0\r"
        + header
        + struct.pack(">I", zlib.crc32(header))
        + b"\0\0\0\1IDAT"
        + bytes(5)
    )


CASES = {
    "claimed count": ("mnist", IMAGES, lambda: idx(2**32 - 1, 28, 28), "claims"),
    "element count": ("mnist", IMAGES, lambda: idx(*[2**32 - 1] * 3), "no file can hold"),
    "more than claimed": ("mnist", IMAGES, lambda: bomb(idx(1, 28, 28)), "far more"),
    "inflated size": ("mnist", IMAGES, lambda: bomb(idx(2**22, 32, 32)), "MAX_INFLATED_BYTES"),
    "inflated tar": ("cifar10", "t.tgz", lambda: bomb(tar_header(4096 * MIB)), "INFLATED_BYTES"),
    "inflated twice": (
        "cifar10",
        "test_batch",
        lambda: gzip.compress(bomb(b"\x80\2")),
        "MAX_INFLATED_BYTES",
    ),
    "zip size": ("csv", "t.zip", lambda: zip_that_claims(2**32 - 2), "MAX_INFLATED_BYTES"),
    "tar header": ("tar", "t.tar", lambda: tarfile.TarInfo("n" * 2 * MIB).tobuf(), "limit"),
    "pixels": ("folder", "a/b.png", lambda: png_that_claims(50000), "max_pixels"),
    "first line": ("csv", "t.csv", lambda: bomb(b"1,", b"1"), "max_line_bytes"),
    "later line": ("csv", "t.csv", lambda: bomb(b"1,2\n" * 9000, b"1"), "max_line_bytes"),
    "open quote": ("csv", "t.csv", lambda: bomb(b"1,2\n" * 9000 + b'"', b"1,2\n"), "never closed"),
    "columns": ("csv", "t.csv", lambda: (b"1," * 2 * MIB + b"1\n") * 4, "max_columns"),
    "name": ("csv", "t.csv", lambda: b"x" * MIB + b",y\n1,2\n", "limit of 65536"),
    "pickle depth": ("cifar10", "test_batch", lambda: b"\x80\2" + b"(" * MIB, "limit of 64"),
    "pickle objects": ("cifar10", "test_batch", lambda: b"\x80\2" + b"N" * 20 * MIB, "objects"),
    "pickle texts": ("cifar10", "test_batch", lambda: b"\x80\2" + b"Vx\n" * 4 * MIB, "texts"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_past_a_limit_is_refused(tmp_path, case):
    kind, name, content, cause = CASES[case]
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content())
    (tmp_path / LABELS).write_bytes(idx(1) + b"\0")
    result = headrace("inspect", f"{kind}:{tmp_path if kind == 'folder' else path}")
    assert result.returncode == 1, result.stderr
    assert name in result.stderr
    assert cause in result.stderr


def test_nested_brackets_are_refused():
    result = headrace("inspect", "mnist", "--transform", "pad(padding=" + "[" * 50000)
    assert result.returncode == 2
    assert "32" in result.stderr


def test_the_inflated_limit_can_be_set(tmp_path, monkeypatch):
    (path := tmp_path / "t.csv").write_bytes(gzip.compress(b"1,2\n" * 1000))
    for limit, status in [("3999", 1), ("4000", 0), ("much", 2)]:
        monkeypatch.setenv("HEADRACE_MAX_INFLATED_BYTES", limit)
        assert headrace("inspect", path).returncode == status


def test_member_names_lead_nowhere(tmp_path, monkeypatch):
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "a/cache"))
    with tarfile.open(path := tmp_path / "set.tgz", "w:gz") as archive:
        for name, content in [(IMAGES, idx(1, 1, 1) + b"x"), (LABELS, idx(1) + b"\0")]:
            member = tarfile.TarInfo(f"../{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    assert headrace("inspect", path).returncode == 0
    assert list(tmp_path.iterdir()) == [path]


def test_names_stay_text(tmp_path):
    name = '\x1b]0;"</svg>\\\a'
    path = tmp_path / "\x1b[2J.csv"
    path.write_text(f"{name},y\n1,{name}\n2,b\n")
    options = ["--set", "target=y", "--set", "categorical=y"]
    for result in [headrace("inspect", path, *options), headrace("inspect", path)]:
        assert "\\x1b" in result.stdout + result.stderr
        assert "\x1b" not in result.stdout + result.stderr
    report = json.loads(headrace("inspect", path, *options, "--json").stdout)
    assert json.dumps(name) in json.dumps(report)
