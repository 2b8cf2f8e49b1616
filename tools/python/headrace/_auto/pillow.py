"""Lets Pillow's images hold stand-ins.

Only those of Pillow's functions that are named here are ever given one. All other code, a
program's own patches too, gets real pixels when it reads `image.im`.
"""

import functools
import sys
import types
from collections.abc import Callable
from typing import Any

from PIL import Image

from headrace._auto import checks, cores, operations, pending, switch, tally
from headrace._auto.patching import belongs_to, count_escapes, drops_result
from headrace._auto.pending import Pending, node_of
from headrace._auto.recording import of_ink

_GLOBALS = vars(Image)
_USUAL_BLOCK = 16 << 20
_im: Any = vars(Image.Image)["im"]
_load: Any = Image.Image.load
_paste: Any = Image.Image.paste
_tobytes: Any = Image.Image.tobytes
_FUNCTIONS = {name: pending.function(name) for name in ("blend", "merge")}


def _is_on_blank_canvas(names: dict[str, Any]) -> bool:
    """Pillow's own image could not take a stand-in for the one that is drawn on it."""
    canvas = names["self"]
    node = node_of(canvas)
    is_blank = node is not None and node.ink and type(canvas) is Image.Image
    return bool(is_blank) and not canvas.readonly and names.get("mask") is None


# For each function: how often it passes `image.im` on, and what its variables must then be.
_CALLERS: dict[str, tuple[int, Callable[[dict[str, Any]], bool] | None]] = {
    "__transformer": (1, _is_on_blank_canvas),
    "blend": (2, lambda _: cores.core.blend is _FUNCTIONS["blend"]),
    "convert": (0, None),
    "copy": (0, None),
    "crop": (1, None),
    "filter": (1, lambda names: belongs_to(names["filter"].filter, "PIL")),
    "getchannel": (0, None),
    "histogram": (1, lambda names: names["mask"] is None),
    "merge": (1, lambda _: cores.core.merge is _FUNCTIONS["merge"]),
    "paste": (2, _is_on_blank_canvas),
    "point": (0, None),
    "resize": (0, None),
    "split": (0, None),
    "thumbnail": (1, None),
    "transpose": (0, None),
}
_served: dict[str, bool] = {}


def _can_serve(caller: types.FrameType) -> bool:
    name = caller.f_code.co_name
    if caller.f_globals is not _GLOBALS or name not in _CALLERS or not switch.is_on():
        return False
    escapes, condition = _CALLERS[name]
    if name not in _served:
        # Another version's function might pass the stand-in to C code, which would refuse it.
        _served[name] = count_escapes(caller.f_code, "im") <= escapes
    return _served[name] and (condition is None or condition(caller.f_locals))


def _get_im(image: Any) -> Any:
    held = image._im
    if type(held) is cores.Core:
        return held
    if type(held) is not Pending:
        return _im.fget(image)
    caller = sys._getframe(1)
    if held.node is not None and _can_serve(caller):
        return held
    image._im = made = held.made(f"{_name_of(caller)} needs Pillow's own pixels")
    return made


def _name_of(caller: Any) -> str:
    """The function of Pillow's that the program has called, or else the attribute."""
    name = "Image.im"
    while caller is not None and caller.f_globals.get("__name__", "").startswith(_INNER):
        if caller.f_globals["__name__"].startswith("PIL."):
            name = f"{caller.f_globals['__name__'][4:]}.{caller.f_code.co_name}"
        caller = caller.f_back
    return name


_INNER = ("PIL.", "headrace.")


@functools.wraps(_load)
def load(self: Any) -> Any:
    held = self._im
    if type(held) is Pending and not self.palette and drops_result(sys._getframe(1)):
        return None
    return _load(self)


@functools.wraps(_paste)
def paste(self: Any, *args: Any, **kwargs: Any) -> Any:
    held = self._im
    if type(held) is not Pending:
        return _paste(self, *args, **kwargs)
    with held.lock:
        return _paste(self, *args, **kwargs)


@functools.wraps(_tobytes)
def tobytes(self: Any, *args: Any, **kwargs: Any) -> Any:
    if not args and not kwargs:
        if self._im is None:
            self.load()
        if (node := node_of(self)) is not None:
            checks.verify(node, pixels := node.to_bytes())
            return pixels
    return _tobytes(self, *args, **kwargs)


def _blank(original: Callable[..., Any]) -> Callable[..., Any]:
    """`core.new` or `core.fill`, which gives a stand-in to `Image.new`."""

    def make(mode: Any, size: Any, *colour: Any) -> Any:
        caller = sys._getframe(1)
        is_ours = caller.f_globals is _GLOBALS and caller.f_code.co_name == "new"
        if not is_ours or mode not in ("L", "RGB") or not switch.is_on():
            return original(mode, size, *colour)
        if not (type(size[0]) is type(size[1]) is int and operations.fits(size)):
            return original(mode, size, *colour)
        if cores.core.get_block_size() != _USUAL_BLOCK:  # The program watches Pillow's allocator.
            return original(mode, size, *colour)
        ink = cores.ink_of(original(mode, (1, 1), *colour))
        return Pending(of_ink(mode, (size[0], size[1]), ink))

    return make


_TIMED = """alpha_composite convert copy crop filter getchannel histogram paste point putalpha
    quantize reduce resize rotate save split thumbnail tobytes transform transpose"""


def install() -> None:
    switch.has_recorded = True
    image: Any = Image.Image
    image.im = property(_get_im, _im.fset)
    image.paste = paste
    for hook in (load, tobytes):
        if belongs_to(hook, "PIL"):
            setattr(image, hook.__name__, hook)
    for name, function in {
        **_FUNCTIONS,
        "new": _blank(cores.new),
        "fill": _blank(cores.fill),
    }.items():
        if isinstance(getattr(cores, name), types.BuiltinFunctionType):
            setattr(cores.core, name, function)
    for name in _TIMED.split() if "--report" in switch.flags else ():
        setattr(image, name, tally.timed(getattr(image, name), lambda i: type(i._im) is Pending))
