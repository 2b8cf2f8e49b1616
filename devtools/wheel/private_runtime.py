"""Frees a wheel from the system's C++ runtime, which on the systems of manylinux_2_28 is too old.

The wheel gets a libstdc++ of its own, whose symbols private_symbols.py renames. The unwinder
stays the system's, since exceptions of every library in the process go through one.
"""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

# Named as auditwheel names what it bundles.
LIBSTDCXX = "libstdc++-00000000.so.6"

# Highway takes this from libgcc_s, which has it only since GCC 12.
_HALF = "__extendhfdf2"
_HALF_LIBRARY = "libheadrace_half.so"


def _patch(file: Path, *arguments: str | Path) -> None:
    subprocess.run(["patchelf", *arguments, file], check=True)


def _rename_versions(file: Path) -> None:
    """auditwheel would take these for the system's. Only their hashes' equality matters."""
    content = bytearray(file.read_bytes())
    with file.open("rb") as stream:
        names = ELFFile(stream).get_section_by_name(".dynstr")
        part = slice(names["sh_offset"], names["sh_offset"] + names["sh_size"])
    content[part] = re.sub(
        rb"(?<=\0)(GLIBCXX|CXXABI)(?=_)", lambda name: name[0].lower(), content[part]
    )
    file.write_bytes(content)


def _lower_libgcc_version(file: Path) -> None:
    """Once no symbol has the version GCC_12.0.0, makes the file ask for the oldest in its place."""
    new, old = (
        ELFHashTable.elf_hash(name).to_bytes(4, "little") for name in ("GCC_12.0.0", "GCC_3.0")
    )
    content = bytearray(file.read_bytes().replace(b"GCC_12.0.0\0", b"GCC_3.0\0\0\0\0"))
    with file.open("rb") as stream:
        at = content.index(new, ELFFile(stream).get_section_by_name(".gnu.version_r")["sh_offset"])
    content[at : at + 4] = old
    file.write_bytes(content)


def supply_half(users: Sequence[Path], folder: Path, tools: str) -> None:
    """`tools` starts the name of the target's gcc."""
    for user in (user for user in users if f"\0{_HALF}\0".encode() in user.read_bytes()):
        source = f"double headrace{_HALF}(_Float16 half) {{ return half; }}"
        build = [
            f"{tools}gcc",
            "-xc",
            "-",
            "-shared",
            "-fPIC",
            "-static-libgcc",
            "-s",
            "-o",
            folder / _HALF_LIBRARY,
        ]
        subprocess.run([*map(str, build)], input=source, text=True, check=True)
        _patch(folder / _HALF_LIBRARY, "--remove-rpath")
        _patch(user, "--clear-symbol-version", _HALF, "--add-needed", _HALF_LIBRARY)
        with tempfile.NamedTemporaryFile("w") as table:
            print(_HALF, f"headrace{_HALF}", file=table, flush=True)
            _patch(user, "--rename-dynamic-symbols", table.name)
        _lower_libgcc_version(user)


def bundle_libstdcxx(source: Path, bundled: Sequence[Path], module: Path, tools: str) -> Path:
    """Puts it beside `bundled`, for those and `module`."""
    copy = bundled[0].with_name(LIBSTDCXX)
    subprocess.run([f"{tools}strip", source, "-o", copy], check=True)
    _patch(copy, "--set-soname", LIBSTDCXX)
    for file in (copy, *bundled):
        _patch(file, "--force-rpath", "--set-rpath", "$ORIGIN")
    for file in (copy, *bundled, module):
        _patch(file, "--replace-needed", "libstdc++.so.6", LIBSTDCXX)
        _rename_versions(file)
    return copy
