"""The stand-in for Pillow's C image."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from headrace._auto import budget, checks, cores, operations, switch, tally
from headrace._auto.patching import StandIn
from headrace._auto.recording import Node


class Pending(StandIn):
    """Has a node, until something needs Pillow's own pixels. From then on it passes calls to those.

    Like the image that it stands for it may be changed, and so is never shared by copies.
    """

    readonly = 0
    # A blank canvas has a lock of its own, since threads may paste on it side by side.
    lock: AbstractContextManager[Any] = nullcontext()

    def __init__(self, node: Node) -> None:
        self.mode, self.size, self.bands = node.mode, node.size, len(node.mode)
        if node.ink:
            self.lock = threading.RLock()
        self._become(node)

    def _become(self, node: Node) -> None:
        self.node: Node | None = node
        if not node.is_settled():
            budget.track(self)

    def made(self, reason: str) -> Any:
        """Pillow's own image. Every thread gets the same one."""
        with self.lock:
            self._make(reason)
        return vars(self)["_made"]

    def _make(self, reason: str) -> None:
        if (node := self.node) is not None:
            start = time.perf_counter()
            if node.ink:
                image = cores.fill(node.mode, node.size, cores.colour_of(node.ink))
            elif isinstance(source := node.source, tuple):
                image = cores.of_jpeg(node.mode, node.size, source[0])
            else:
                checks.verify(node, pixels := node.to_bytes())
                start = time.perf_counter()
                image = cores.of_bytes(node.mode, node.size, pixels)
            vars(self).setdefault("_made", image)
            self.node = None
            if not node.ink:
                tally.slow(reason, time.perf_counter() - start)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.made(f"{name} is not recorded"), name)

    def copy(self) -> Any:
        node = self.node
        return self.made("").copy() if node is None else Pending(node)

    def split(self) -> tuple[Any, ...]:
        return tuple(map(self.getband, range(self.bands)))


def node_of(image: Any) -> Node | None:
    """The recording of an image that is nothing else, if `headrace.auto` is on."""
    held = getattr(image, "_im", None)
    if type(held) is not Pending or image.palette or not switch.is_on():
        return None
    is_plain = (image._mode, image._size) == (held.mode, held.size)
    return held.node if is_plain and not getattr(image, "tile", None) else None


def _recorded(name: str, args: tuple[Any, ...]) -> Any:
    """The result of the operation, or None if it is left to Pillow."""
    nodes = [arg.node if type(arg) is Pending else arg for arg in args]
    if not checks.agrees(name, checks.check_operation):
        return None
    try:
        result = getattr(operations, name)(*nodes)
    except (AttributeError, OverflowError, TypeError, ValueError):
        return None
    if "--verify" in switch.flags:
        _expect(name, nodes, result)
    return result


def expected(node: Node) -> Any:
    """Pillow's own result so far, under --verify."""
    if node.ink:
        return cores.fill(node.mode, node.size, cores.colour_of(node.ink))
    return node.expected


def _expect(name: str, nodes: list[Any], result: Any) -> None:
    if result is None:
        return
    first, *rest = (expected(node) if isinstance(node, Node) else node for node in nodes)
    if name in ("blend", "merge"):
        theirs = getattr(cores, name)(first, *rest)
    else:
        theirs = getattr(first, name)(*rest)
        theirs = first if theirs is None else theirs
    if isinstance(result, Node) and result.expected is None and not result.ink:
        result.expected = theirs
    else:
        checks.require(checks.is_same(result, theirs), name)


def _made(name: str, args: tuple[Any, ...]) -> list[Any]:
    reason = f"this kind of {name} is not recorded"
    return [arg.made(reason) if type(arg) is Pending else arg for arg in args]


def _method(name: str, *, changes: bool = False) -> Callable[..., Any]:
    def method(*args: Any) -> Any:
        result = _recorded(name, args)
        if result is None:
            image, *rest = _made(name, args)
            return getattr(image, name)(*rest)
        if changes:
            return args[0]._become(result)
        return Pending(result) if type(result) is Node else result

    return method


def function(name: str) -> Callable[..., Any]:
    """A function of Pillow's C module, which takes stand-ins too."""
    original = getattr(cores, name)

    def either(*args: Any) -> Any:
        if Pending not in map(type, args):
            return original(*args)
        result = _recorded(name, args)
        return original(*_made(name, args)) if result is None else Pending(result)

    return either


for _name in checks.METHODS:
    setattr(Pending, _name, _method(_name))
for _name in ("paste", "transform"):
    setattr(Pending, _name, _method(_name, changes=True))
