"""Packs the relocatable archive for CMake and pkg-config. Run by `./dev package`.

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

from devtools.wheel import builder_paths, licenses, private_runtime, private_symbols
from devtools.wheel.private_runtime import patch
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


def _stage_c(built: Path, prefix: Path, top: Path) -> set[Path]:
    """libheadrace.so gets copies of its libraries whose files and symbols have private names."""
    library, folder = top / "lib/libheadrace.so", top / "lib/headrace-c"
    tools = f"{prefix}/bin/x86_64-conda-linux-gnu-"
    subprocess.run([f"{tools}strip", built, "-o", library], check=True)
    originals = _copy_libraries(_needed(library), prefix, folder)
    names = {path.name: f"headrace-{path.name}" for path in sorted(folder.iterdir())}
    for old, new in names.items():
        patch((folder / old).rename(folder / new), "--set-soname", new)
    private = sorted(folder.iterdir())
    for file in (*private, library):
        patch(file, *(word for pair in names.items() for word in ("--replace-needed", *pair)))
    private_runtime.supply_conversions([*private, library], folder, tools)
    runtime = prefix / "lib/libstdc++.so.6"
    private.append(private_runtime.bundle_libstdcxx(runtime, private, library, tools))
    private_symbols.rename(private, library)
    patch(library, "--force-rpath", "--set-rpath", "$ORIGIN/headrace-c")
    builder_paths.erase([*folder.iterdir(), library], [prefix])
    _copy(_ROOT / "tools/c/headrace.h", top / "include/headrace-c/headrace.h")
    return originals | {runtime.resolve()}


def _stage(files: list[str], cli: Path, shared: Path, prefix: Path, top: Path) -> None:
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
    patch(top / "bin/headrace", "--force-rpath", "--set-rpath", "$ORIGIN/../lib/headrace")
    originals |= _stage_c(shared, prefix, top)

    libraries = "\n  ".join(name for name in linked if (bundled / name).exists())
    for pattern, folder in (("*.cmake", "lib/cmake/headrace"), ("*.pc", "lib/pkgconfig")):
        (top / folder).mkdir(parents=True)
        for template in _HERE.glob(pattern):
            text = template.read_text().replace("@LIBRARIES@", libraries)
            (top / folder / template.name).write_text(text.replace("@VERSION@", VERSION))
    _copy(_ROOT / "LICENSE", top / "share/headrace/LICENSE")
    licenses.copy([prefix], originals, top / "share/headrace/licenses")


def pack(files: list[str], cli: Path, shared: Path, prefix: Path, out: Path) -> Path:
    name = f"headrace-{VERSION}-linux-x86_64"
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        _stage(files, cli, shared, prefix, Path(scratch, name))
        packed = Path(scratch, f"{name}.tar.gz")
        with tarfile.open(packed, "w:gz", compresslevel=6) as archive:
            archive.add(Path(scratch, name), name)
        return packed.replace(out / packed.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True, help="the built command")
    parser.add_argument("--shared", type=Path, required=True, help="the built C library")
    parser.add_argument("--prefix", type=Path, required=True, help="the pinned libraries")
    parser.add_argument("--out", type=Path, required=True)
    print(pack(sys.stdin.read().split(), **vars(parser.parse_args())))
