"""Packs the built package as a self-contained manylinux wheel. Run by `./dev package`."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tomllib
from packaging.version import Version
from pyproject_metadata import StandardMetadata

from devtools.wheel import licenses, private_symbols
from devtools.wheel.version import VERSION

_ROOT = Path(__file__).parents[2]


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{done.stdout}{done.stderr}{command} failed")


def _only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def _tag(module: Path, python: str) -> str:
    if module.name.endswith(".abi3.so"):
        return "cp312-abi3-linux_x86_64"
    probe = "import sys; v = 'cp%d%d' % sys.version_info[:2]; print(f'{v}-{v}{sys.abiflags}')"
    return subprocess.check_output([python, "-I", "-c", probe], text=True).strip() + "-linux_x86_64"


def _stage(site: Path, python: str, folder: Path) -> None:
    """Lays out the package and its metadata."""
    for source in site.rglob("*"):
        if source.is_file():
            target = folder / source.relative_to(site)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)

    project = tomllib.loads((_ROOT / "pyproject.toml").read_text())
    metadata = StandardMetadata.from_pyproject(project, _ROOT)
    metadata.version = Version(VERSION)
    info = folder / f"headrace-{VERSION}.dist-info"
    (info / "licenses").mkdir(parents=True)
    shutil.copyfile(_ROOT / "LICENSE", info / "licenses/LICENSE")
    (info / "METADATA").write_bytes(bytes(metadata.as_rfc822()))
    scripts = "".join(f"{name} = {target}\n" for name, target in metadata.scripts.items())
    (info / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")
    tag = _tag(_only(folder, "headrace/_core*.so"), python)
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: headrace\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )


def pack(site: Path, prefix: Path, python: str, out: Path) -> Path:
    wheel = (sys.executable, "-m", "wheel")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        _stage(site, python, work / "staged")
        _run(*wheel, "pack", work / "staged", "--dest-dir", work)
        _run("auditwheel", "repair", _only(work, "*.whl"), "--wheel-dir", work / "repaired")
        repaired = _only(work, "repaired/*.whl")
        _run(*wheel, "unpack", repaired, "--dest", work / "unpacked")

        tree = _only(work, "unpacked/*")
        bundled = sorted(tree.glob("headrace.libs/*"))
        private_symbols.rename(bundled, _only(tree, "headrace/_core*.so"))
        licenses.copy(prefix, bundled, _only(tree, "*.dist-info") / "licenses")
        (work / "final").mkdir()
        _run(*wheel, "pack", tree, "--dest-dir", work / "final")
        final = _only(work, "final/*.whl")
        out.mkdir(parents=True, exist_ok=True)
        return Path(shutil.move(final, out / final.name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--site", type=Path, required=True, help="the output of //tools/python:site"
    )
    parser.add_argument("--prefix", type=Path, required=True, help="the pinned libraries")
    parser.add_argument("--python", required=True, help="the interpreter that it was built for")
    parser.add_argument("--out", type=Path, required=True)
    print(pack(**vars(parser.parse_args())))
