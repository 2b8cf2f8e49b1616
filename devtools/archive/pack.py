"""Packs the relocatable archive for CMake's find_package. Run by `./dev package`.

Standard input lists the object files and the public headers, one to a line.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from devtools.wheel import builder_paths, licenses
from devtools.wheel.version import VERSION

_HERE = Path(__file__).parent
_ROOT = _HERE.parents[1]

# A second copy of these would clash with the consumer's compiler's.
_SYSTEM = ("libstdc++", "libgcc_s")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _copy_header(name: str, include: Path) -> None:
    """With the headers that it includes."""
    if not (include / name).exists():
        _copy(_ROOT / name, include / name)
        for other in re.findall(r'#include "headrace/(.*)"', (_ROOT / name).read_text()):
            _copy_header(other, include)


def _needed(binary: Path) -> list[str]:
    return subprocess.check_output(["patchelf", "--print-needed", binary], text=True).split()


def _copy_libraries(names: list[str], prefix: Path, lib: Path) -> set[Path]:
    """Those of `names` that the prefix has, and what they need. Returns the originals."""
    originals = set()
    for name in names:
        source = prefix / "lib" / name
        if source.exists() and not name.startswith(_SYSTEM) and not (lib / name).exists():
            _copy(source, lib / name)
            originals |= {source.resolve()} | _copy_libraries(_needed(source), prefix, lib)
    return originals


def _stage(files: list[str], cli: Path, prefix: Path, top: Path) -> None:
    for header in (name for name in files if name.endswith(".h")):
        _copy_header(header, top / "include/headrace")
    shutil.copytree(prefix / "include/absl", top / "include/absl")

    # In a folder of their own, they shadow nothing where the archive is unpacked.
    bundled = top / "lib/headrace"
    abseil = [path.name for path in sorted(prefix.glob("lib/libabsl_*.so.*"))]
    linked = list(dict.fromkeys(_needed(cli) + abseil))
    originals = _copy_libraries(linked, prefix, bundled)
    builder_paths.erase(bundled.iterdir(), [prefix])
    objects = [name for name in files if name.endswith(".o")]
    subprocess.run(["ar", "qcsD", top / "lib/libheadrace.a", *objects], check=True)

    _copy(cli, top / "bin/headrace")
    (top / "bin/headrace").chmod(0o755)
    relocate = ["patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib/headrace"]
    subprocess.run([*relocate, top / "bin/headrace"], check=True)

    libraries = "\n  ".join(name for name in linked if (bundled / name).exists())
    (top / "lib/cmake/headrace").mkdir(parents=True)
    for template in _HERE.glob("*.cmake"):
        text = template.read_text().replace("@LIBRARIES@", libraries).replace("@VERSION@", VERSION)
        (top / "lib/cmake/headrace" / template.name).write_text(text)
    _copy(_ROOT / "LICENSE", top / "share/headrace/LICENSE")
    licenses.copy([prefix], originals, top / "share/headrace/licenses")


def pack(files: list[str], cli: Path, prefix: Path, out: Path) -> Path:
    name = f"headrace-{VERSION}-linux-x86_64"
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        _stage(files, cli, prefix, Path(scratch, name))
        packed = Path(scratch, f"{name}.tar.gz")
        with tarfile.open(packed, "w:gz", compresslevel=6) as archive:
            archive.add(Path(scratch, name), name)
        return packed.replace(out / packed.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True, help="the built command")
    parser.add_argument("--prefix", type=Path, required=True, help="the pinned libraries")
    parser.add_argument("--out", type=Path, required=True)
    print(pack(sys.stdin.read().split(), **vars(parser.parse_args())))
