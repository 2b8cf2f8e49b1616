"""Frees a wheel from the system's C++ runtime, which on the systems of manylinux_2_28 is too old.

The wheel gets a libstdc++ of its own, whose symbols private_symbols.py renames. The unwinder
stays the system's, since exceptions of every library in the process go through one.
"""

import itertools
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

# Named as auditwheel names what it bundles.
LIBSTDCXX = "libstdc++-00000000.so.6"

# Highway takes these from libgcc_s, which has them only since the version that each names.
_CONVERSIONS = [
    ("__extendhfdf2", "GCC_12.0.0", "_Float16", "double"),
    ("__extendbfsf2", "GCC_13.0.0", "__bf16", "float"),
]


def patch(file: Path, *arguments: str | Path) -> None:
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


def _lower_libgcc_version(file: Path, version: str) -> None:
    """Once no symbol has that version, makes the file ask for the oldest in its place."""
    oldest = "GCC_3.0"
    new, old = (ELFHashTable.elf_hash(name).to_bytes(4, "little") for name in (version, oldest))
    name = f"{version}\0".encode()
    content = bytearray(file.read_bytes().replace(name, oldest.encode().ljust(len(name), b"\0")))
    with file.open("rb") as stream:
        at = content.index(new, ELFFile(stream).get_section_by_name(".gnu.version_r")["sh_offset"])
    content[at : at + 4] = old
    file.write_bytes(content)


def supply_conversions(users: Sequence[Path], folder: Path, tools: str) -> None:
    """`tools` starts the name of the target's gcc."""
    for user, (symbol, version, narrow, wide) in itertools.product(users, _CONVERSIONS):
        if f"\0{symbol}\0".encode() not in user.read_bytes():
            continue
        library = folder / f"libheadrace{symbol}.so"
        source = f"{wide} headrace{symbol}({narrow} value) {{ return value; }}"
        build = [f"{tools}gcc", "-xc", "-", "-shared", "-fPIC", "-static-libgcc", "-s"]
        subprocess.run([*build, "-o", str(library)], input=source, text=True, check=True)
        patch(library, "--remove-rpath")
        patch(user, "--clear-symbol-version", symbol, "--add-needed", library.name)
        with tempfile.NamedTemporaryFile("w") as table:
            print(symbol, f"headrace{symbol}", file=table, flush=True)
            patch(user, "--rename-dynamic-symbols", table.name)
        _lower_libgcc_version(user, version)


def bundle_libstdcxx(source: Path, bundled: Sequence[Path], module: Path, tools: str) -> Path:
    """Puts it beside `bundled`, for those and `module`."""
    copy = bundled[0].with_name(LIBSTDCXX)
    subprocess.run([f"{tools}strip", source, "-o", copy], check=True)
    patch(copy, "--set-soname", LIBSTDCXX)
    for file in (copy, *bundled):
        patch(file, "--force-rpath", "--set-rpath", "$ORIGIN")
    for file in (copy, *bundled, module):
        patch(file, "--replace-needed", "libstdc++.so.6", LIBSTDCXX)
        _rename_versions(file)
    return copy
