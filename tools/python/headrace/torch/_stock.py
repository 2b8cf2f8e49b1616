"""Whether a library's objects still do what the library wrote."""

import functools
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from headrace._errors import ArgumentError

_LIBRARIES = {"PIL", "timm", "torch", "torchvision"}
_TRUSTED = {*_LIBRARIES, "numpy", "typing_extensions", *sys.stdlib_module_names} - {"unittest"}

# These do the work of the classes that are translated, or may.
_MODULES = """PIL.Image PIL.ImageEnhance PIL.ImageFile PIL.ImageOps timm.data.auto_augment
    torchvision.transforms.functional torchvision.transforms._functional_pil
    torchvision.transforms._functional_tensor torchvision.transforms.v2.functional"""


def _package_of(value: Any) -> str:
    if isinstance(value, functools.partial):
        return _package_of(value.func)
    # `functools.wraps` copies `__module__`, but not `__globals__`.
    if isinstance(names := getattr(value, "__globals__", None), dict):
        module = names.get("__name__")
    else:
        module = (value if isinstance(value, type) else type(value)).__module__
    package = str(module).partition(".")[0]
    return _package_of(value.__wrapped__) if package == "headrace" and _wraps(value) else package


def _wraps(value: Any) -> bool:
    return hasattr(value, "__wrapped__")


def require_unpatched(objects: Iterable[object]) -> None:
    """Raises an ArgumentError that names a patch of their classes, or of what those call."""
    classes = {kind for each in objects for kind in type(each).__mro__}
    classes = {kind for kind in classes if _package_of(kind) in _LIBRARIES}
    names = {kind.__module__ for kind in classes if _package_of(kind) != "torch"}
    spaces: list[Any] = [*classes]
    if names:
        spaces += [sys.modules[name] for name in {*names, *_MODULES.split()} & sys.modules.keys()]
        spaces += [sys.modules["PIL.Image"].Image]
    for space in spaces:
        for name, value in list(vars(space).items()):
            function = value.__func__ if isinstance(value, staticmethod | classmethod) else value
            if callable(function) and _package_of(function) not in _TRUSTED:
                raise ArgumentError(f"the program has patched {space.__name__}.{name}")


def parts_of(transform: Any) -> Iterator[Any]:
    """The transform and all that it holds: objects, and the lists and dicts that hold them."""
    if isinstance(transform, list | tuple | dict):
        held = transform.values() if isinstance(transform, dict) else transform
    elif type(transform).__module__.partition(".")[0] in _LIBRARIES and callable(transform):
        held = getattr(transform, "__dict__", {}).values()
    else:
        return
    yield transform
    for each in held:
        yield from parts_of(each)


class Snapshot:
    """Tells in microseconds whether these objects or tensors have been changed."""

    def __init__(self, objects: Iterable[Any], tensors: list[Any]) -> None:
        self._versions = [(t, t._version) for t in tensors if not t.is_inference()]
        holders = (x if isinstance(x, list | tuple | dict) else vars(x) for x in objects)
        self._now = [holder for holder in holders if not isinstance(holder, tuple)]
        self._then = [holder.copy() for holder in self._now]

    def is_stale(self) -> bool:
        if any(tensor._version != version for tensor, version in self._versions):
            return True
        try:
            return self._now != self._then
        except (RuntimeError, ValueError):  # An array has been replaced.
            return True
