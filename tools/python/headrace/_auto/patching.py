"""Ways to hook a library that a program does not notice."""

import functools
import itertools
import opcode
import sys
import types
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

_POP_TOP, _CACHE = opcode.opmap["POP_TOP"], opcode.opmap.get("CACHE")
_LOAD_ATTR = opcode.opmap["LOAD_ATTR"]
_FILLERS = (_CACHE, opcode.EXTENDED_ARG)
_ATTRIBUTE_LOADS = (_LOAD_ATTR, opcode.opmap.get("LOAD_METHOD"))


class StandIn:
    """The base of `pending.Pending`, for code that must not load the engine to tell one."""

    node: Any


class _Watcher:
    """A finder that finds what the others do, and tells of a module once it has run."""

    def __init__(self) -> None:
        self.callbacks: dict[str, Callable[[types.ModuleType], None]] = {}

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in self.callbacks:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (f.find_spec(name, path, target) for f in later if hasattr(f, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Telling(spec.loader, self.callbacks[name])  # type: ignore[assignment]
        return spec


class _Telling:
    def __init__(self, loader: Any, callback: Callable[[types.ModuleType], None]) -> None:
        self._loader, self._callback = loader, callback

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._callback(module)


_watcher = _Watcher()


def when_imported(name: str, callback: Callable[[types.ModuleType], None]) -> None:
    if sys.modules.get(name) is not None:
        callback(sys.modules[name])
        return
    _watcher.callbacks[name] = callback
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)


def belongs_to(function: Any, *packages: str) -> bool:
    """Whether one of these packages has defined `function`, so that it is no program's patch.

    `__module__` would not tell, since `functools.wraps` copies it. Our own hooks count as what
    they wrap.
    """
    try:
        module = function.__globals__["__name__"]
    except (AttributeError, KeyError):
        return False
    if module.startswith("headrace."):
        return belongs_to(getattr(function, "__wrapped__", None), *packages)
    return module.partition(".")[0] in packages


def _jump(*args: Any, _headrace_hook: Any, **kwargs: Any) -> Any:
    return _headrace_hook(*args, **kwargs)


def intercept(module: Any, name: str, hook: Callable[..., Any], owner: str = "") -> None:
    """Makes the module's own function call `hook(original, ...)`, unless it has been patched.

    The function keeps its identity, since tables, other modules and pickles may refer to it.
    `owner` names its class, if it is a method.
    """
    import inspect  # The library has imported it already.

    function = getattr(getattr(module, owner) if owner else module, name)
    if getattr(function, "__globals__", None) is not vars(module) or function.__closure__:
        return
    original = types.FunctionType(function.__code__, vars(module), name, function.__defaults__)
    original.__kwdefaults__ = function.__kwdefaults__
    functools.update_wrapper(original, function)
    del original.__wrapped__  # type: ignore[attr-defined]
    # These make inspect and TorchScript read the original.
    function.__wrapped__, function.__prepare_scriptable__ = original, lambda: original
    function.__signature__ = inspect.signature(original)
    function.__kwdefaults__ = {"_headrace_hook": functools.partial(hook, original)}
    function.__code__, function.__defaults__ = _jump.__code__.replace(co_name=name), None


def drops_result(caller: types.FrameType) -> bool:
    """Whether the call of `load` that `caller` is making is a statement of its own."""
    if "load" not in caller.f_code.co_names:  # Then C code lies between, and may use the result.
        return False
    code, at = caller.f_code.co_code, caller.f_lasti + 2
    while code[at] == _CACHE:
        at += 2
    return code[at] == _POP_TOP


def count_escapes(code: types.CodeType, attribute: str) -> int:
    """How often `code` reads this attribute for anything but an attribute of that."""
    pairs = zip(code.co_code[::2], code.co_code[1::2], strict=True)
    steps = [pair for pair in pairs if pair[0] not in _FILLERS]
    wanted = code.co_names.index(attribute) << (sys.version_info >= (3, 12))
    return sum(
        step == (_LOAD_ATTR, wanted) and after not in _ATTRIBUTE_LOADS
        for step, (after, _) in itertools.pairwise(steps)
    )
