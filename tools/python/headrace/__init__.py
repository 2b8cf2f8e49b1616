"""Dataset files to batches of tensors, and array operators with NumPy's bits."""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from headrace._api import *  # noqa: F403
    from headrace._core import __version__ as __version__
else:
    # The names load on first use. `headrace.auto` starts before a script does, and must not import
    # NumPy before that script has set the variables which NumPy reads.
    def _load() -> None:
        api = vars(_importlib.import_module("headrace._api"))
        names = [name for name in api if name[0] != "_"]
        globals().update({name: api[name] for name in [*names, "__version__"]}, __all__=names)

    def __getattr__(name: str) -> object:
        if name in ("_core", "datasets", "fields"):
            return _importlib.import_module(f"headrace.{name}")
        if name in ("__all__", "__version__") or not name.startswith(("_", "auto", "torch")):
            _load()
        if name not in globals():
            raise AttributeError(f"module 'headrace' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _load()
        return list(globals())
