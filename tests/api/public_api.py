"""Compares the names that the manual shows with public_api.txt. Run it as `./dev api [--update]`.

Standard input is Bazel's XML for the public targets. --update adds what is new, and never
removes a line: programs rely on each of them. The arguments before it are the command's binary
and the prefixes of the linters and of the libraries.
"""

import inspect
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any
from xml.etree import ElementTree

import headrace

LIST = Path(__file__).with_name("public_api.txt")


def bazel_lines(xml: str) -> Iterator[str]:
    for rule in ElementTree.fromstring(xml).iter("rule"):
        yield f"label {rule.get('name')}"
        for header in rule.findall("list[@name='hdrs']/label"):
            yield "header headrace" + header.attrib["value"][1:].replace(":", "/")


def cpp_lines(headers: list[str], lint: str, libs: str) -> Iterator[str]:
    """Clang's bindings are in the linters' Python, not in this one."""
    clang = [f"{lint}/bin/clang", "-print-resource-dir"]
    resources = subprocess.check_output(clang, text=True).strip()
    with tempfile.TemporaryDirectory() as include:
        Path(include, "headrace").symlink_to(LIST.parents[2].resolve())
        command = [f"{lint}/bin/python", "-I", str(LIST.with_name("cpp_api.py")), "-std=c++20"]
        command += [f"-I{include}", f"-idirafter{libs}/include", f"-resource-dir={resources}"]
        command += [f"--gcc-toolchain={lint}", f"--sysroot={lint}/x86_64-conda-linux-gnu/sysroot"]
        output = subprocess.check_output(command, input="\n".join(headers), text=True)
    return (f"cpp {line}" for line in output.splitlines())


def python_lines(name: str, item: Any) -> Iterator[str]:
    yield f"python {name}"
    if callable(item):
        try:
            parameters = list(inspect.signature(item).parameters)
        except ValueError:  # A built-in, whose stub is its contract.
            parameters = []
        yield from (
            f"python {name}({parameter})" for parameter in parameters if parameter != "self"
        )
    if isinstance(item, ModuleType | type):
        owners = item.__mro__ if isinstance(item, type) else [item]
        ours = [
            owner for owner in owners if getattr(owner, "__module__", name).startswith("headrace")
        ]
        for member in {member for owner in ours for member in vars(owner) if member[0] != "_"}:
            value = getattr(item, member)
            if not isinstance(value, ModuleType) or value.__name__ == f"{name}.{member}":
                yield from python_lines(f"{name}.{member}", value)


def cli_lines(binary: str) -> Iterator[str]:
    def run(*args: str) -> str:
        return subprocess.run([binary, *args], capture_output=True, text=True, check=True).stdout

    for command in re.findall(r"^  (\w+) ", run("--help"), re.MULTILINE):
        for flag in re.findall(r"^(--[\w-]+) : ", run(command, "--help"), re.MULTILINE):
            yield f"cli {command} {flag}"
    names = {
        entry["name"] for group in json.loads(run("ops", "--json")).values() for entry in group
    }
    for name in names:
        for entry in json.loads(run("ops", name, "--json"))["entries"]:
            yield f"{entry['group']} {name}"
            yield from (f"{entry['group']} {name}({p['name']})" for p in entry["parameters"])


def manual() -> str:
    """The code in its pages, and the programs that they link to."""
    root = LIST.parents[2]
    pages = [root / "README.md", *root.glob("docs/**/*.md")]
    text = "".join(page.read_text() for page in pages if page.name != "architecture.md")
    code = re.findall(r"```.*?```|`[^`\n]+`", text, re.DOTALL)
    linked = re.findall(r"\]\((?:\.\./)*((?:tools|tests)/[\w/]+\.(?:cc|py))\)", text)
    return "\n".join([*code, *((root / name).read_text() for name in linked)])


def is_shown(line: str, code: str, words: set[str]) -> bool:
    """Commands, readers, operators and steps all count, since `--help` lists them."""
    kind, _, name = line.partition(" ")
    if kind == "header":
        return name.removeprefix("headrace/") in code
    if kind == "label":
        return re.sub(r"/(\w+):\1$", r"/\1", name) in code
    parts = re.split(r"::|\.", re.split(r"[ (<]|:(?!:) ", name)[0])
    return kind not in ("cpp", "python") or words.issuperset(parts)


def main(binary: str, lint: str, libs: str, *flags: str) -> int:
    targets = list(bazel_lines(sys.stdin.read()))
    headers = [line.removeprefix("header ") for line in targets if line.startswith("header ")]
    found = {
        *targets,
        *cpp_lines(headers, lint, libs),
        *python_lines("headrace", headrace),
        *cli_lines(binary),
    }
    code = manual()
    words = set(re.findall(r"\w+", code))
    shown = {line for line in found if is_shown(line, code, words)}
    listed = set(LIST.read_text().splitlines())
    if "--update" in flags:
        listed |= shown
        LIST.write_text("".join(f"{line}\n" for line in sorted(listed)))
    for line in sorted(listed - found):
        print(f"removed or changed, which breaks users: {line}")
    for line in sorted(shown - listed):
        print(f"new in the manual; run `./dev api --update`: {line}")
    return 0 if shown <= listed <= found else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
