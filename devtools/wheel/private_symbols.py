"""Gives the bundled libraries' symbols names of their own.

auditwheel renames the files only. A libjpeg, oneTBB or Abseil that some other package has loaded
with RTLD_GLOBAL would still be found first, whatever its version.
"""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile

PREFIX = "headrace_"

_LINKERS_OWN = re.compile(r"_(init|fini|end|edata)$|__bss")


def defined_symbols(library: Path) -> set[str]:
    with library.open("rb") as file:
        return {
            symbol.name
            for symbol in ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
            if isinstance(symbol["st_shndx"], int)
            and symbol.name
            and not _LINKERS_OWN.match(symbol.name)
        }


def rename(bundled: Sequence[Path], module: Path) -> None:
    """Renames what `bundled` defines, in those libraries and in `module`."""
    names = sorted(name for library in bundled for name in defined_symbols(library))
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{name} {PREFIX}{name}\n" for name in dict.fromkeys(names))
        table.flush()
        for file in (*bundled, module):
            subprocess.run(["patchelf", "--rename-dynamic-symbols", table.name, file], check=True)
