"""Functions as steps."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numpy as np

from headrace import _core
from headrace._errors import ArgumentError
from headrace._types import Array

_F = TypeVar("_F", bound=Callable[..., Any])

# Each name's latest function, and whether it moves pixels. A notebook defines one many times.
_steps: dict[str, tuple[Callable[..., Any], bool]] = {}


@overload
def step(function: _F, /, *, name: str | None = None, moves_pixels: bool = True) -> _F: ...
@overload
def step(*, name: str | None = None, moves_pixels: bool = True) -> Callable[[_F], _F]: ...
def step(function: Any = None, /, *, name: str | None = None, moves_pixels: bool = True) -> Any:
    """Makes `function(image, rng, **parameters)` a step of any text that is parsed from now on.

    It takes a [C,H,W] array, which it may change or keep, and returns one. `rng` is a NumPy
    Generator that is keyed like any draw, and may be left out. It runs on the loader's threads.

    Parameters
    ----------
    name : str | None
        Its name in text. None means the function's.
    moves_pixels : bool
        False says that it changes only values, so that it can serve samples with masks or boxes.
    """
    if function is None:
        return functools.partial(step, name=name, moves_pixels=moves_pixels)
    chosen = getattr(function, "__name__", "") if name is None else name
    if not callable(function) or not (chosen.isidentifier() and chosen.isascii()):
        raise ArgumentError(f"step: expected a function with a plain name, found {function!r}")
    if chosen not in _steps:
        summary = (inspect.getdoc(function) or "A Python function.").splitlines()[0]
        _core.add_step(chosen, summary, functools.partial(_bind, chosen))
    _steps[chosen] = function, moves_pixels
    return function


def _bind(name: str, given: list[tuple[str, Any]]) -> tuple[Any, dict[str, Any], bool]:
    """What C++ calls for each sample, the keywords that the text spells out, and `moves_pixels`."""
    function, moves_pixels = _steps[name]
    signature = inspect.signature(function)
    draws = "rng" in signature.parameters
    keywords = dict(given)
    if "" in keywords or len(keywords) < len(given):
        raise ArgumentError(f"{name}: give each parameter once, by name")
    try:
        signature.bind(None, **keywords, **({"rng": None} if draws else {}))
    except TypeError as error:
        raise ArgumentError(f"{name}: {error}") from None

    def run(image: Array, seed: int) -> Array:
        drawing = {"rng": np.random.default_rng(seed)} if draws else {}
        result = np.asarray(function(image, **keywords, **drawing))
        if result.dtype.kind in "OSUT":
            raise TypeError(f"{name} must return an array of numbers")
        return result

    defaults = {
        key: parameter.default
        for key, parameter in list(signature.parameters.items())[1:]
        if key != "rng" and isinstance(parameter.default, bool | int | float | str)
    }
    return run, dict(sorted((defaults | keywords).items())), moves_pixels
