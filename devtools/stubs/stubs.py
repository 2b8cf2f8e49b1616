"""Writes the type stubs that follow from the declared parameters: `./dev stubs`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from headrace import _core
from headrace._declarations import Declaration, Param
from headrace.datasets._reader import class_name, path_name

_HEADER = """\
# Written by `./dev stubs`, from the parameters that the C++ library declares.
# fmt: off
# ruff: noqa
"""

# A declared type's words. Lists widen, because tuples and arrays serve too.
_TYPES = {
    "array": "ArrayLike",
    "dtype": "DTypeLike",
    "list": "Sequence",
    "dict": "Mapping",
    "int": "SupportsIndex",
    "float": "SupportsFloat",
}
_IMPORTS = """\
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict, TypeVar, overload

from headrace._types import Array, ArrayLike, DTypeLike, PathLike
"""


def _annotation(param: Param) -> str:
    names = _TYPES | ({"str": f"Literal{param.choices}"} if param.choices else {})
    if param.is_path:
        names["str"] = "PathLike"
    text = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), param.type)
    text = text.replace("Mapping[SupportsIndex", "Mapping[int")  # A key's type is invariant.
    return f"{text} | Array" if "Sequence" in text and "ArrayLike" not in text else text


def _parameters(declaration: Declaration, *last: str) -> Iterator[str]:
    def declare(param: Param) -> str:
        default = "" if param.required else f" = {param.default!r}"
        return f"{param.name}: {_annotation(param)}{default}"

    params = declaration.params
    yield from (declare(param) for param in params if param.positional)
    keywords = [declare(param) for param in params if not param.positional]
    keywords += [f"{param.alias}: {_annotation(param)} = ..." for param in params if param.alias]
    if keywords or last:
        yield from ("*", *keywords, *last)


def _definition(name: str, parameters: list[str], result: str, doc: str, indent: str = "") -> str:
    lines = [f"def {name}(", *(f"    {parameter}," for parameter in parameters)]
    lines += [f") -> {result}:", f"    {doc!r}"]
    return "".join(f"{indent}{line}\n" for line in lines)


def _operator(op: Declaration) -> str:
    # A reduction gives a scalar or an array, depending on its arguments' values.
    reduces = any(param.name == "keepdims" for param in op.params)
    forms = [("out: None = None", "Any" if reduces else "Array"), ("out: _Out", "_Out")]
    return "".join(
        "@overload\n"
        + _definition(op.name, ["x: ArrayLike", *_parameters(op, out)], result, op.summary)
        for out, result in forms
    )


def _reader(reader: Declaration) -> str:
    path = "PathLike | Iterable[PathLike]" if reader.name == "tar" else "PathLike"
    parameters = ["self", f"{path_name(reader.name)}: {path}", *_parameters(reader)]
    if reader.name in _core.downloadable():
        parameters[1:] = [
            "path: PathLike | None = None",
            *_parameters(reader, "download: bool = False"),
        ]
    constructor = _definition("__init__", parameters, "None", reader.summary, indent="    ")
    return f"class {class_name(reader.name)}(Reader):\n{constructor}"


def _options(name: str, *declarations: Declaration) -> str:
    positional = ("transform", "columns")
    params = [p for each in declarations for p in each.params if p.name not in positional]
    fields = "".join(f"    {param.name}: {_annotation(param)}\n" for param in params)
    return f"class {name}(TypedDict, total=False):\n{fields}"


def _module(preamble: str, definitions: dict[str, str]) -> str:
    exports = f"__all__ = {list(definitions)}\n"
    return "\n".join([_HEADER, _IMPORTS + preamble, exports, *definitions.values()])


def generate() -> dict[str, str]:
    """The text of each stub, by its path in the package."""
    image, photos = _core.describe_images()
    options = {
        "LoaderOptions": [_core.describe_loader()],
        "ImageOptions": [image],
        "PhotoOptions": [photos],
        "ArrowOptions": [_core.describe_arrow()],
    }
    return {
        "_operators.pyi": _module(
            '\n_Out = TypeVar("_Out", bound=ArrayLike)\n',
            {op.name: _operator(op) for op in _core.describe_operators()},
        ),
        "_options.pyi": _module("", {name: _options(name, *of) for name, of in options.items()}),
        "datasets/_readers.pyi": _module(
            "from headrace.datasets._reader import Reader\n",
            {class_name(reader.name): _reader(reader) for reader in _core.describe_readers()},
        ),
    }


if __name__ == "__main__":
    for name, text in generate().items():
        Path(sys.argv[1], name).write_text(text)
