"""Takes the builder's folders out of bundled libraries.

conda writes its prefix into them. OpenSSL would read its configuration from there, and load any
code that this names, so whoever can make that folder on a user's machine would own the process.
"""

import os
from collections.abc import Iterable
from pathlib import Path


def erase(libraries: Iterable[Path], prefixes: Iterable[Path]) -> None:
    """Each prefix becomes a path of the same length, below which no file can exist."""
    names = sorted({os.fsencode(prefix) for prefix in prefixes}, key=len, reverse=True)
    for library in libraries:
        content = library.read_bytes()
        for name in names:
            content = content.replace(name, b"/dev/null".ljust(len(name), b"/")[: len(name)])
        library.write_bytes(content)
