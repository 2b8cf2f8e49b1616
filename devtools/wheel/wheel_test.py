"""The wheel as its users meet it. Run by `./dev package --check`; it needs a package index."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WHEEL = Path(os.environ["HEADRACE_WHEEL"])
PREFIX = os.environ["HEADRACE_PREFIX"]
PYTHON = os.environ["HEADRACE_CLEAN_PYTHON"]
IS_ARM, IS_STABLE = "aarch64" in WHEEL.name, "-abi3-" in WHEEL.name
beside_our_peers = pytest.mark.skipif(
    IS_ARM or not IS_STABLE, reason="the peers are for another Python"
)
slow = pytest.mark.skipif("HEADRACE_SLOW_CHECKS" not in os.environ, reason="it is for .ci/full")
OPENCV = "opencv-python-headless==5.0.0.93"

# Writes a small MNIST, and streams it on two threads.
MAIN_JOB = """
import gzip, numpy as np, headrace as hr
images = np.random.default_rng(0).integers(0, 256, (100, 28, 28), np.uint8)
labels = np.arange(100, dtype=np.uint8) % 10
for name, array in [("images-idx3", images), ("labels-idx1", labels)]:
    header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    with gzip.open(f"train-{name}-ubyte.gz", "wb") as file:
        file.write(header + array.tobytes())
seen = 0
dataset = hr.datasets.MNIST(".")
for batch in hr.Loader(dataset, "to_tensor()", batch_size=16, shuffle=True, threads=2):
    assert (batch.data[:, 0] == images[batch.indices] / np.float32(255)).all()
    assert (batch.labels == labels[batch.indices]).all()
    seen += len(batch.indices)
assert seen == 100
noise = np.random.default_rng(0).random(10**6)
assert hr.percentile(noise, 30) == np.percentile(noise, 30)
"""

# Each is a C++ exception on its way.
ERRORS = """
for fail in (lambda: hr.pad(noise, -1), lambda: hr.decode_image(b"GIF89a"), lambda: hr.cast(noise)):
    try:
        fail()
    except ValueError:
        continue
    raise AssertionError("it has not failed")
"""

NEIGHBOURS = """
for suffix in ("jpg", "png", "webp"):
    PIL.Image.fromarray(np.dstack(images[:3])).save(f"a.{suffix}")
    pixels = hr.decode_image(f"a.{suffix}")
    assert (pixels == np.asarray(PIL.Image.open(f"a.{suffix}"))).all()
    assert cv2.imread(f"a.{suffix}").shape == pixels.shape
assert cv2.resize(np.ones((999, 999), np.uint8), (500, 500)).all()
"""

WITH_PYTORCH = """
x, _ = next(iter(hr.Loader(hr.datasets.MNIST("."), batch_size=50, framework="torch")))
assert torch.nn.functional.conv2d(x, torch.ones(1, 1, 28, 28)).flatten().tolist() == [
    image.sum() for image in images[:50]
]
"""


def run(*command, cwd, **env):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "LD_", "HEADRACE"))}
    done = subprocess.run(command, cwd=cwd, env=kept | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """A new environment with the wheel and what it requires."""
    folder = tmp_path_factory.mktemp("venv")
    if IS_ARM:
        pytest.skip("its interpreter runs under an emulator")
    run(PYTHON, "-m", "venv", folder, cwd=folder)
    run(folder / "bin/pip", "install", "--no-compile", WHEEL, cwd=folder)
    return folder


def test_is_a_small_manylinux_wheel():
    """Its tag is auditwheel's verdict. Debian's oneTBB for Arm needs glibc 2.34."""
    assert WHEEL.name.endswith(
        "-manylinux_2_34_aarch64.whl" if IS_ARM else "-manylinux_2_28_x86_64.whl"
    )
    assert WHEEL.stat().st_size < 15e6


def test_runs_when_it_is_only_unpacked(tmp_path):
    if not IS_ARM:
        pytest.skip("the others are installed")
    zipfile.ZipFile(WHEEL).extractall(tmp_path)
    assert not run(PYTHON, "-c", "import os; os.dup2(1, 2)" + MAIN_JOB + ERRORS, cwd=tmp_path)


def with_old_runtime(venv, program, cwd):
    folder = os.environ["HEADRACE_OLD_RUNTIME"]
    program += "print(open('/proc/self/maps').read())"
    mapped = run(
        venv / "bin/python", "-c", program, cwd=cwd, LD_PRELOAD=f"{folder}/lib/libstdc++.so.6"
    )
    assert set(re.findall(r"\S*/libstdc\+\+\.so\S*", mapped)) == {
        os.path.realpath(f"{folder}/lib/libstdc++.so.6")
    }


def test_runs_with_an_old_libstdcxx(venv, tmp_path):
    with_old_runtime(venv, MAIN_JOB + ERRORS, tmp_path)


@slow
@beside_our_peers
def test_runs_beside_pytorch_with_an_old_libstdcxx(venv, tmp_path):
    """conda-forge's PyTorch needs a new one, so this takes the makers' own wheel."""
    run(
        venv / "bin/pip",
        "install",
        "--no-compile",
        "--target",
        tmp_path,
        "torch==2.8.0",
        cwd=tmp_path,
    )
    for order in ("torch, headrace", "headrace, torch"):
        with_old_runtime(venv, f"import {order}\n{MAIN_JOB}{ERRORS}{WITH_PYTORCH}", tmp_path)


@slow
def test_passes_the_python_tests(venv, beside_peers, tmp_path):
    """Where there are no peers, those tests that need no heavy one."""
    tests, python = (
        [
            ROOT / f
            for f in ("tools/python/tests", "tests/auto", "tests/storage", "tests/differential")
        ],
        sys.executable,
    )
    if not IS_STABLE:
        light = "pillow<13", "pyarrow", "pytest", "webdataset"
        run(venv / "bin/pip", "install", "--target", tmp_path, *light, cwd=tmp_path)
        heavy = re.compile(
            r"^\s*(import|from) (torch|pandas|polars|ml_dtypes|datasets|transformers|timm)",
            re.MULTILINE,
        )
        files = [file for folder in tests[:2] for file in folder.glob("*_test.py")]
        tests = [file for file in files if not heavy.search(file.read_text())]
        python = venv / "bin/python"
    kept = {name: value for name, value in os.environ.items() if name.startswith("HEADRACE")}
    arguments = [
        "-q",
        "--tb=short",
        "-p",
        "no:cacheprovider",
        "-p",
        "tests.support.conftest",
        "--noconftest",
        "--import-mode=importlib",
    ]
    run(
        python,
        "-B",
        "-m",
        "pytest",
        *arguments,
        *tests,
        cwd=ROOT,
        PYTHONPATH=f"{beside_peers if IS_STABLE else tmp_path}:{ROOT}",
        **kept,
    )


def test_has_the_licences_of_what_it_bundles():
    names = zipfile.ZipFile(WHEEL).namelist()
    licensed = {name.split("/")[2] for name in names if ".dist-info/licenses/" in name}
    assert licensed >= {
        "LICENSE",
        "libabseil",
        "libhwy",
        "libjpeg-turbo",
        "nanobind",
        "tbb",
        "libcurl",
    }


def test_no_library_knows_a_path_of_the_builder():
    wheel = zipfile.ZipFile(WHEEL)
    libraries = [name for name in wheel.namelist() if ".so" in name]
    assert any("libcrypto" in name for name in libraries)
    assert not [name for name in libraries if os.fsencode(PREFIX) in wheel.read(name)]


def test_requires_numpy_alone(venv):
    installed = json.loads(run(venv / "bin/pip", "list", "--format=json", cwd=venv))
    names = {package["name"] for package in installed}
    assert names - {"pip", "setuptools"} == {"headrace", "numpy"}


def test_runs_the_main_job_with_nothing_from_the_build(venv, tmp_path):
    program = MAIN_JOB + "print(open('/proc/self/maps').read())"
    mapped = run(venv / "bin/python", "-c", program, cwd=tmp_path, PATH="/usr/bin:/bin")
    assert "headrace.libs/libtbb" in mapped
    assert PREFIX not in mapped and f"{ROOT}/" not in mapped


def test_runs_on_the_oldest_numpy_that_it_allows(venv, tmp_path):
    pip = (venv / "bin/pip", "install", "--no-compile", "--target", tmp_path)
    run(*pip, "numpy==1.26.0", cwd=tmp_path)
    program = MAIN_JOB + "assert np.__version__ == '1.26.0'"
    run(venv / "bin/python", "-W", "error", "-c", program, cwd=tmp_path)


def test_has_the_command(venv):
    version = WHEEL.name.split("-")[1]
    assert version in run(venv / "bin/headrace", "info", cwd=venv)
    assert subprocess.run([venv / "bin/headrace", "no-such-command"]).returncode == 2


@beside_our_peers
def test_mypy_accepts_a_users_program(venv, tmp_path):
    program = shutil.copy(ROOT / "tools/python/tests/typed_program.py", tmp_path)
    python = venv / "bin/python"
    run(
        os.environ["HEADRACE_MYPY"],
        "--strict",
        "--python-executable",
        python,
        program,
        cwd=tmp_path,
    )
    run(python, program, cwd=tmp_path)


def test_bundled_symbols_have_private_names(venv):
    libraries = [*venv.rglob("headrace.libs/*"), *venv.rglob("headrace/_core*.so")]
    symbols = run(f"{PREFIX}/bin/x86_64-conda-linux-gnu-nm", "-Dj", *libraries, cwd=venv).split()
    for start in (
        "jpeg_",
        "png_",
        "WebP",
        "libdeflate_",
        "TIFF",
        "curl_",
        "SSL_",
        "_ZN3hwy",
        "_ZN3tbb",
        "_ZN4absl",
        "_ZNSt",
    ):
        assert any(symbol.startswith(f"headrace_{start}") for symbol in symbols), start
        assert not [symbol for symbol in symbols if symbol.startswith(start)]


@pytest.fixture(scope="module")
def beside_peers(tmp_path_factory):
    if not IS_STABLE:
        return None
    folder = tmp_path_factory.mktemp("site")
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile")
    run(*pip, "--target", folder, WHEEL, OPENCV, cwd=folder)
    return folder


@beside_our_peers
@pytest.mark.parametrize(
    "order", ["headrace, torch, PIL.Image, cv2", "cv2, PIL.Image, torch, headrace"]
)
def test_lives_beside_pytorch_pillow_and_opencv(beside_peers, tmp_path, order):
    program = f"import {order}\n{MAIN_JOB}{NEIGHBOURS}{WITH_PYTORCH}"
    run(sys.executable, "-c", program, cwd=tmp_path, PYTHONPATH=str(beside_peers))
