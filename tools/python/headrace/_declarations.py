"""Parameters as the C++ library declares them, and the Python that follows from them."""

import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple

from headrace._errors import ArgumentError


class Param(NamedTuple):
    name: str
    alias: str
    type: str
    choices: list[str]
    required: bool
    default: Any
    positional: bool
    is_path: bool


class Declaration(NamedTuple):
    name: str
    summary: str
    params: list[Param]
    params_doc: str

    def signature(self, first: str, *last: inspect.Parameter) -> inspect.Signature:
        """The signature of a call that takes `first`, the declared parameters, then `last`."""
        make = inspect.Parameter
        declared = [
            make(
                param.name,
                make.POSITIONAL_OR_KEYWORD if param.positional else make.KEYWORD_ONLY,
                default=make.empty if param.required else param.default,
            )
            for param in self.params
        ]
        return inspect.Signature([make(first, make.POSITIONAL_OR_KEYWORD), *declared, *last])

    def by_name(
        self, first: str, values: Sequence[Any], keywords: dict[str, Any]
    ) -> dict[str, Any]:
        """The arguments of a call that takes `first`, then the declared parameters."""
        names = [first, *(param.name for param in self.params if param.positional)]
        if len(values) > len(names):
            raise ArgumentError(
                f"{self.name}: takes at most {len(names)} positional arguments, not {len(values)}"
            )
        named = dict(zip(names, values, strict=False))
        for name in named.keys() & keywords.keys():
            raise ArgumentError(f"{self.name}: {name} is given twice")
        return named | keywords
