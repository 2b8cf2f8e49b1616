"""The `headrace` command, run as users run it."""

import gzip
import hashlib
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

BINARY = os.path.abspath("tools/cli/headrace")
IMAGES = "train-images-idx3-ubyte.gz"


def run(*args, status=0, **options):
    result = subprocess.run([BINARY, *map(str, args)], capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr
    return result


def report(*args, **options):
    return json.loads(run(*args, "--json", **options).stdout)


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


@pytest.fixture
def pixels():
    return np.random.default_rng(0).integers(0, 256, (300, 28, 28), np.uint8)


@pytest.fixture
def source(tmp_path, pixels):
    folder = tmp_path / "my d\xe4ta"
    folder.mkdir()
    (folder / IMAGES).write_bytes(gzip.compress(idx(pixels)))
    (folder / "train-labels-idx1-ubyte").write_bytes(idx((np.arange(300) % 10).astype(np.uint8)))
    return f"mnist:{folder}"


def test_info_shows_the_target_that_the_environment_forces():
    for target in report("info")["simd_available"]:
        assert report("info", env={"HEADRACE_SIMD": target})["simd_target"] == target
    assert "avx3" in report("info")["simd_compiled"]
    assert "HEADRACE_SIMD" in run("info", env={"HEADRACE_SIMD": "mmx"}, status=2).stderr


def test_ops_documents_everything_in_ascii():
    listing = report("ops")
    for entry in listing["operators"] + listing["steps"] + listing["kinds"]:
        text = run("ops", entry["name"], env={"LC_ALL": "C"}).stdout
        assert text.isascii() and entry["summary"] in text
    assert [entry["group"] for entry in report("ops", "pad")["entries"]] == ["operator", "step"]
    assert "--batch-size" in run("export", "--help").stdout


@pytest.mark.parametrize("transform, scale", [("", 1), ("to_tensor()", 255)])
def test_inspect_agrees_with_numpy(source, pixels, transform, scale):
    result = report("inspect", source, "--transform", transform)
    assert (result["count"], result["shape"], result["dtype"]) == (300, [1, 28, 28], "float32")
    assert result["class_counts"] == [30] * 10 and result["percentiles"] == "exact"
    values = (pixels.astype(np.float32) / scale).astype(np.float64)
    (row,) = result["statistics"]
    assert [row["mean"], row["std"]] == pytest.approx([values.mean(), values.std()], rel=1e-9)
    names = ["min", "p1", "p25", "p50", "p75", "p99", "max"]
    assert [row[name] for name in names] == list(np.percentile(values, [0, 1, 25, 50, 75, 99, 100]))


def test_export_gives_the_expected_hashes(data_path, tmp_path):
    expected = json.loads(data_path("expected.json").read_text())["mnist"]["test"]
    run("export", f"mnist:{data_path('mnist')}", "--mode=test", "--out", tmp_path / "a/b")
    for name, key in [("data", "samples"), ("labels", "labels")]:
        array = np.load(tmp_path / f"a/b/{name}.npy")
        assert list(array.shape) == expected[f"{key}_shape"]
        assert hashlib.sha256(array.tobytes()).hexdigest() == expected[f"{key}_sha256"]


def test_export_does_not_depend_on_threads_batches_or_simd(source, tmp_path):
    transform = "random_crop(size=28, padding=4) | to_tensor() | normalize(mean=0.3, std=0.4)"

    def export(*flags, env=None):
        run(
            "export",
            source,
            "--out",
            tmp_path,
            "--shuffle",
            "--transform",
            transform,
            *flags,
            env=env,
        )
        return (tmp_path / "data.npy").read_bytes()

    first = export("--threads", 1)
    assert export("--threads", 16, "--batch-size", 7, env={"HEADRACE_SIMD": "sse2"}) == first
    assert export("--seed", 1) != first


def test_a_failed_export_leaves_nothing_and_harms_nothing(source, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = run(
        "export", source, "--out", tmp_path / "new/out", status=1, preexec_fn=fill_the_disk
    )
    assert "data.npy" in result.stderr and not (tmp_path / "new").exists()

    out = tmp_path / "out"
    run("export", source, "--out", out, "--limit", 5, "--dtype", "uint8")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    assert np.load(out / "data.npy").shape == (5, 1, 28, 28)
    run("export", source, "--out", out, status=1, preexec_fn=fill_the_disk)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


def test_an_interrupted_export_leaves_nothing(source, tmp_path):
    out = tmp_path / "out"
    slow = " | ".join(["pad(padding=500, padding_mode=edge)"] * 4 + ["center_crop(size=8)"])
    with subprocess.Popen(
        [
            BINARY,
            "export",
            source,
            "--out",
            out,
            "--batch-size=1",
            "--transform",
            f"to_tensor() | {slow} | {slow}",
        ]
    ) as process:
        while process.poll() is None and not (out.exists() and any(out.iterdir())):
            time.sleep(0.001)
        process.terminate()
    assert process.returncode == -signal.SIGTERM and not out.exists()


def test_preview_shows_the_samples(source, pixels, tmp_path):
    run(
        "preview",
        source,
        "--out",
        tmp_path / "grid.png",
        "--limit",
        6,
        "--transform",
        "to_tensor()",
    )
    grid = np.asarray(Image.open(tmp_path / "grid.png"))
    assert grid.shape == (2 * 58 + 2, 3 * 58 + 2, 3)
    assert np.array_equal(grid[60:116:2, 60:116:2, 1], pixels[4])
    assert (
        "images"
        in run("preview", source, "--out", "x.png", "--transform=flatten()", status=2).stderr
    )


def test_bench_counts_samples_and_names_a_stage(source):
    result = report("bench", source, "--limit", 1000, "--batch-size", 100, "--seconds", 100)
    assert result["samples"] == 1000 and result["samples_per_second"] > 0
    assert result["limited_by"] in {"read", "transform", "consumer"}


def test_bench_takes_photos_of_unequal_sizes_singly(data_path):
    photos = ["bench", f"folder:{data_path('photos')}", "--limit", 4]
    assert report(*photos)["batch_size"] == 1
    assert report(*photos, "--transform=resize(size=[8,8])", "--batch-size=2")["batch_size"] == 2


def test_a_path_after_its_kind_may_start_at_home(source, tmp_path):
    assert report("check", "mnist:~/my d\xe4ta", env={"HOME": tmp_path})["good"] == 300


def test_export_passes_on_the_loaders_flags(source, pixels, tmp_path):
    run("export", source, "--out", tmp_path, "--channels-last", "--dtype=uint8")
    assert np.array_equal(np.load(tmp_path / "data.npy"), pixels[..., None])


def test_long_work_shows_progress_on_a_terminal_only(source):
    reader, terminal = pty.openpty()
    subprocess.run([BINARY, "bench", source, "--seconds=0.5"], stderr=terminal, check=True)
    os.close(terminal)
    assert b" samples, " in os.read(reader, 1000)
    assert run("bench", source, "--seconds=0.3").stderr == ""


def test_check_lists_each_bad_file_as_text(data_path, tmp_path):
    folder = tmp_path / "photos/daisy"
    folder.mkdir(parents=True)
    photo = sorted(data_path("photos/daisy").iterdir())[0]
    shutil.copyfile(photo, folder / "good.jpg")
    assert report("check", f"folder:{folder.parent}")["bad"] == 0
    (folder / 'cut "\x1b[2J.jpg').write_bytes(photo.read_bytes()[:5000])
    (folder / "page.png").write_text("<html>Gone</html>")

    result = report("check", f"folder:{folder.parent}", status=1)
    assert (result["good"], [bad["index"] for bad in result["bad_samples"]]) == (1, [0, 2])
    text = run("check", f"folder:{folder.parent}", status=1).stdout
    assert "page.png" in text and "\x1b" not in text


@pytest.mark.parametrize(
    "args, message",
    [
        (["frobnicate"], "unknown command 'frobnicate'"),
        (["inspect"], "usage: headrace inspect SOURCE"),
        (["info", "extra"], "unexpected argument 'extra'"),
        (["inspect", "SOURCE", "--bogus"], "unknown flag '--bogus'"),
        (["inspect", "SOURCE", "--seed"], "--seed needs a value"),
        (["inspect", "SOURCE", "--batch-size", "0"], "batch_size must be in"),
        (["inspect", "SOURCE", "--dtype", "float"], "bfloat16"),
        (["inspect", "SOURCE", "--mode", "val"], "train, test"),
        (["inspect", "SOURCE", "--set", "colour=red"], "'colour'"),
        (["inspect", "SOURCE", "--transform", "blur()"], "unknown step 'blur'"),
        (["inspect", "SOURCE", "--transform", "to_tensor()", "--dtype", "uint8"], "uint8"),
        (["inspect", "SOURCE", "dtype=uint8"], "needs --set before it"),
        (["inspect", "SOURCE", "--channels-last"], "unknown flag '--channels-last'"),
        (["check", "SOURCE", "--on-error", "raise"], "unknown flag '--on-error'"),
        (["export", "SOURCE"], "out is required"),
        (["export", "SOURCE", "--out", "--shuffle"], "--out needs a value"),
        (["preview", "SOURCE", "--out", "grid.jpg"], "cannot end in '.jpg'"),
        (["ops", "blur"], "'blur'"),
    ],
)
def test_a_wrong_call_exits_with_2(source, args, message):
    result = run(*[source if arg == "SOURCE" else arg for arg in args], status=2)
    assert message in result.stderr and result.stdout == ""


def test_bad_data_exits_with_1(source, tmp_path):
    assert "t10k-images-idx3-ubyte" in run("inspect", source, "--mode", "test", status=1).stderr
    (tmp_path / "my d\xe4ta" / IMAGES).write_text("<html>Gone</html>")
    error = report("inspect", source, status=1)["error"]
    assert IMAGES in error and "web page" in error


def test_a_folders_oddities_are_named(tmp_path):
    names = [b"caf\xe9", b"caf\xe8", rb"caf\xe9"]
    for name in names:
        (tmp_path / os.fsdecode(name)).mkdir()
        Image.new("L", (2, 2)).save(tmp_path / os.fsdecode(name) / "0.png")
    Image.new("L", (2, 2)).save(tmp_path / "loose.png")
    source = f"folder:{tmp_path}"
    result = run("check", source, "--json")
    assert json.loads(result.stdout)["passed_over"].endswith("loose.png")
    assert result.stderr.count("headrace: warning: ") == 1 and "loose.png" in result.stderr

    limited = report("inspect", source, "--limit", 2)
    assert (limited["count"], limited["inspected"], sum(limited["class_counts"])) == (3, 2, 2)
    assert "class counts and statistics are of the 2" in limited["coverage"]
    assert len(set(limited["classes"])) == 3
    assert r"caf\x5cxe9, caf\xe8, caf\xe9" in run("inspect", source).stdout
