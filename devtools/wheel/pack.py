"""Packs the built package as a self-contained manylinux wheel. Run by `./dev package`."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tomllib
from packaging.version import Version
from pyproject_metadata import StandardMetadata

from devtools.wheel import builder_paths, licenses, private_runtime, private_symbols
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
    probe = (
        "import platform, sys; v = 'cp%d%d' % sys.version_info[:2]; "
        "print(f'{v}-{v}{sys.abiflags}', platform.machine())"
    )
    abi, machine = subprocess.check_output([python, "-I", "-c", probe], text=True).split()
    return f"{'cp312-abi3' if module.name.endswith('.abi3.so') else abi}-linux_{machine}"


def _verdict(wheel: Path) -> str:
    """The oldest platform that auditwheel finds it fit for, and no older than the build's."""
    report = subprocess.check_output(["auditwheel", "show", wheel], text=True)
    glibc, machine = re.findall(r'"manylinux_2_(\d+)_(\w+)"', report)[0]
    return f"manylinux_2_{max(int(glibc), 28)}_{machine}"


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


def pack(
    site: Path, prefixes: list[Path], python: str, out: Path, tools: str, runtime: Path
) -> Path:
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
        module = _only(tree, "headrace/_core*.so")
        private_runtime.supply_conversions([*bundled, module], tree / "headrace.libs", tools)
        bundled.append(private_runtime.bundle_libstdcxx(runtime, bundled, module, tools))
        private_symbols.rename(bundled, module)
        builder_paths.erase([*tree.glob("headrace.libs/*"), module], prefixes)
        licenses.copy(prefixes, bundled, _only(tree, "*.dist-info") / "licenses")
        (work / "final").mkdir()
        _run(*wheel, "pack", tree, "--dest-dir", work / "final")
        packed = _only(work, "final/*.whl")
        _run(*wheel, "tags", "--remove", "--platform-tag", _verdict(packed), packed)
        final = _only(work, "final/*.whl")
        out.mkdir(parents=True, exist_ok=True)
        return Path(shutil.move(final, out / final.name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--site", type=Path, required=True, help="the output of //tools/python:site"
    )
    parser.add_argument(
        "--prefix",
        dest="prefixes",
        action="append",
        type=Path,
        required=True,
        help="pinned libraries",
    )
    parser.add_argument("--python", required=True, help="the interpreter that it was built for")
    parser.add_argument("--tools", required=True, help="the start of the target's gcc and strip")
    parser.add_argument("--runtime", type=Path, required=True, help="the target's libstdc++")
    parser.add_argument("--out", type=Path, required=True)
    print(pack(**vars(parser.parse_args())))
