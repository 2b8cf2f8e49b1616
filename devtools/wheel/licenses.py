"""The licences of what a wheel bundles, from the packages that the pinned prefixes were made of."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

# Compiled into the module itself.
_COMPILED_IN = {"dlpack", "fast_float", "nanobind", "nlohmann_json", "rapidjson"}


def _stem(name: str) -> str:
    """Without the version, and the hash that auditwheel adds: libpng16-0123abcd.so.16.59.0."""
    return re.sub(r"(-[0-9a-f]{8})?\.so\..*", ".so.", name)


def copy(prefixes: Iterable[Path], bundled: Iterable[Path], destination: Path) -> None:
    """Makes a folder in `destination` for each package that has a part in the wheel.

    Of prefixes that have the same package, the last counts.
    """
    records = [
        (prefix, json.loads(path.read_text()))
        for prefix in prefixes
        for path in prefix.glob("conda-meta/*.json")
    ]
    owners = {_stem(file): record["name"] for _, record in records for file in record["files"]}
    wanted = _COMPILED_IN | {owners[_stem(f"lib/{library.name}")] for library in bundled}
    packages = {record["name"]: (prefix, record) for prefix, record in records}
    for name in wanted:
        prefix, record = packages[name]
        source = Path(record["extracted_package_dir"], "info/licenses")
        if not source.is_dir():
            source = prefix / "share/licenses" / name.replace("cxx", "c++")
        if not source.is_dir():
            raise SystemExit(f"{source} is gone. Remove {prefix}, so that it is installed again.")
        shutil.copytree(source, destination / name)
