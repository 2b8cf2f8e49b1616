"""Images as the steps that make them. A recording's value never changes, so any may share it."""

import time
from typing import Any, TypeAlias

import numpy as np

from headrace import _core
from headrace._auto import tally
from headrace._types import Array

Step: TypeAlias = tuple[str, dict[str, Any]]
Size: TypeAlias = tuple[int, int]  # The width comes first, as in Pillow.
Source: TypeAlias = "Array | tuple[bytes, bool]"  # [C,H,W], or a file and whether it is grey.

_POINTWISE = {
    "adjust_brightness",
    "adjust_hue",
    "adjust_saturation",
    "grayscale",
    "lookup",
    "pick_channels",
}
_MOVES = {"crop", "horizontal_flip", "vertical_flip"}

# The engine keeps each step's result until the last is done, so a chain is cut at this many bytes.
# Each step counts for a 32nd at least, which bounds the length.
_MOST_WORK = 32 << 20

bytes_made = 0  # Of all sources so far, by which `budget` paces itself.

# If the last file served several views, the next is decoded whole at once.
_uses_of_last_file = 0
_DECODE: Step = ("decode", {})


class Node:
    """An image of mode L or RGB. It has a source, or else a parent and a step."""

    __slots__ = ("expected", "ink", "mode", "parent", "size", "source", "step", "uses", "work")

    def __init__(self, mode: str, size: Size, source: "Source | None" = None) -> None:
        self.mode, self.size, self.source = mode, size, source
        self.parent: Node | None = None
        self.step: Step = ("", {})
        self.ink: bytes | None = None  # The colour, if there is but one.
        self.expected: Any = None  # Pillow's own image, under --verify.
        self.uses = self.work = 0

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.mode), self.size[1], self.size[0]

    def then(self, name: str, /, mode: str = "", to: Size | None = None, **args: Any) -> "Node":
        if self.work > _MOST_WORK:
            self.settle()
        node = Node(mode or self.mode, to or self.size)
        node.parent, node.step = self, (name, args)
        node.work = self.work + max(3 * node.size[0] * node.size[1], _MOST_WORK // 32)
        return node

    def follows(self, name: str) -> "Node | None":
        """The parent, if this step leads from it."""
        return self.parent if self.step[0] == name else None

    def bytes_held(self) -> int:
        node = self
        while (parent := node.parent) is not None:
            node = parent
        source: Any = node.source
        return 0 if node.ink else len(source[0]) if isinstance(source, tuple) else source.nbytes

    def is_settled(self) -> bool:
        return isinstance(self.source, np.ndarray)

    def settle(self) -> Array:
        """Makes the pixels, and lets go of all that they came from."""
        global bytes_made
        if not isinstance(pixels := self.source, np.ndarray):
            pixels = np.empty(self.shape, np.uint8)
            _replay(*self._plan(settles=True), pixels)
            # Another thread reads the parent and then the source, so it finds one of them.
            self.source, self.parent, self.work = pixels, None, 0
            bytes_made += pixels.nbytes
            if self.expected is not None:
                from headrace._auto import checks

                checks.verify(self, pixels.transpose(1, 2, 0).tobytes())
        return pixels

    def write(self, out: Array, last: list[Step]) -> None:
        """Writes the pixels to `out`, after these further steps."""
        source, steps = self._plan()
        _replay(source, steps + last, out)

    def to_bytes(self) -> bytes:
        """The pixels, as `Image.tobytes` gives them."""
        source, steps = self._plan()
        start = time.perf_counter()
        pixels = _core.replay_to_bytes(source, steps, *self.shape)
        _count(source, steps, start)
        return pixels

    def _plan(self, *, settles: bool = False) -> tuple["Source", list[Step]]:
        """The nearest pixels or file, and the steps from there.

        What is needed once is decoded only as far as its steps show. What is needed a second time
        is settled, so that all later uses share it.
        """
        global _uses_of_last_file
        steps: list[Step] = []
        node, uses_below = self, self.uses if settles else 0
        while True:
            parent, source = node.parent, node.source
            is_shared = node.uses > uses_below
            if node.step is _DECODE and not (settles and node is self):
                is_shared |= node.uses == 0 and _uses_of_last_file > 1 and node is not self
                _uses_of_last_file = node.uses + 1
            if is_shared:
                source = node.settle()
            uses_below = node.uses
            node.uses += not (settles and node is self)
            if source is not None:
                return source, _moves_first(steps[::-1])
            assert parent is not None
            steps.append(node.step)
            node = parent


def of_file(mode: str, size: Size, file: bytes) -> Node:
    global bytes_made
    bytes_made += len(file)
    node = Node(mode, size, (file, mode == "L"))
    node.step = _DECODE
    return node


def of_ink(mode: str, size: Size, ink: bytes) -> Node:
    node = Node(mode, size, np.ndarray((len(ink), size[1], size[0]), np.uint8, ink, 0, (1, 0, 0)))
    node.ink, node.step = ink, ("fill", {})
    return node


def _moves_first(steps: list[Step]) -> list[Step]:
    """Takes crops and flips through pointwise steps, so that they reach the decoder."""
    ordered: list[Step] = []
    place = 0  # Only pointwise steps lie after it.
    for step in steps:
        ordered.insert(place if step[0] in _MOVES else len(ordered), step)
        if step[0] not in _POINTWISE:
            place = place + 1 if step[0] in _MOVES else len(ordered)
    return ordered


def _replay(source: "Source", steps: list[Step], out: Array) -> None:
    start = time.perf_counter()
    _core.replay(source, steps, out)
    _count(source, steps, start)


def _count(source: "Source", steps: list[Step], start: float) -> None:
    names = [step[0] for step in steps] + ["decode"] * isinstance(source, tuple)
    tally.native(tuple(names), time.perf_counter() - start)
