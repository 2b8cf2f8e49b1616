"""Runs the clang-tidy that is its argument on the files that standard input lists.

Most of a run goes on the headers, so about a dozen files are read as one. Files that define the
same private name are kept apart. A group that still does not compile is halved.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

_LARGEST_GROUP = 14

# The name that an unindented line declares.
_DECLARED = re.compile(
    r"^(?=\w)(?!namespace|template|static_assert|[A-Z_]+\()(?:struct |class |enum (?:class )?)?"
    r"(?:[\w:<>,*& ]+?[ *&])??(\w+)(?:\(| [={:]| final|\[|;)",
    re.MULTILINE,
)
# Clang's own warnings then cover every file, without a build of their own.
_KEPT = re.compile(r"-D(?!_FORTIFY)|-I|-std=|-W(?!invalid-pch|no-free-nonheap|unused-but)")


def groups_of(files: list[str]) -> list[list[str]]:
    groups: list[tuple[list[str], set[str]]] = []
    # Tests go together, so that fewer groups read GoogleTest.
    for file in sorted(files, key=lambda file: (file.endswith("_test.cc"), file)):
        names = set(_DECLARED.findall(Path(file).read_text()))
        for members, taken in groups:
            if len(members) < _LARGEST_GROUP and not names & taken:
                members.append(file)
                taken |= names
                break
        else:
            groups.append(([file], names))
    return [members for members, _ in groups]


def flags_of(commands: list[Any]) -> list[str]:
    flags: dict[tuple[str, ...], None] = {}
    for command in commands:
        words = command["arguments"]
        for word, following in zip(words, [*words[1:], ""], strict=True):
            if word in ("-isystem", "-iquote"):
                flags[word, following] = None
            elif _KEPT.match(word):
                flags[word,] = None
    # One Highway target is enough to read each line once.
    return [word for flag in flags for word in flag] + ["-DHWY_COMPILE_ONLY_STATIC"]


def faults_in(files: list[str], tidy: str, commands: dict[str, Any]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # The configuration reports on paths that hold "/headrace/".
        Path(folder, "headrace").symlink_to(Path.cwd())
        unit = Path(folder, "group.cc")
        unit.write_text("".join(f'#include "headrace/{file}"\n' for file in files))
        run = [tidy, "--quiet", f"--config-file={Path.cwd()}/.clang-tidy", str(unit), "--"]
        run += [f"-I{folder}", *flags_of([commands[file] for file in files])]
        where = commands[files[0]]["directory"]
        result = subprocess.run(run, cwd=where, capture_output=True, text=True)
    if result.returncode == 0:
        return ""
    if len(files) == 1 or "[clang-diagnostic-error]" not in result.stdout:
        return (result.stdout + result.stderr).replace(f"{folder}/headrace/", "")
    half = len(files) // 2
    return faults_in(files[:half], tidy, commands) + faults_in(files[half:], tidy, commands)


def main(tidy: str) -> int:
    listed = json.loads(Path("compile_commands.json").read_text())
    commands = {os.path.relpath(command["file"]): command for command in listed}
    groups = groups_of([file for file in sys.stdin.read().splitlines() if file in commands])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = "".join(pool.map(lambda group: faults_in(group, tidy, commands), groups))
    print(faults, end="", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
