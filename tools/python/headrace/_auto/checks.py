"""Compares an operation with the installed library before its first use, and under --verify."""

import io
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np
from PIL import Image

from headrace._auto import cores, operations, switch, tally
from headrace._auto.recording import Node, of_file, of_ink

SIZE = 37, 29
_WHOLE = (0, 0, *SIZE)
_SIZES = (19, 13), (35, 7), (50, 41), (9, 40)  # Pillow 13 orders its passes by the shape.
_MATRICES = (0.9, 0.31, -2.6, -0.27, 1.1, 3.3), (1.3, 0, -3.2, 0, 0.7, 1.6), (1, 0.3, 0, 0, 1, 0)
_PERSPECTIVE = (0.9, 0.2, -1.5, -0.1, 1.2, 0.7, 0.003, -0.002)

# The arguments of each method of one image.
METHODS: dict[str, Callable[[str], list[tuple[Any, ...]]]] = {
    "convert": lambda mode: [("L" if mode == "RGB" else "RGB", 3)],
    "crop": lambda mode: [((3, 5, 30, 20),), ((-4, 20, 10, 40),)],
    "filter": lambda mode: [operations.SMOOTH],
    "gaussian_blur": lambda mode: [((0.3, 0.3),), ((1.9, 1.1),), ((7.5, 0),)],
    "getband": lambda mode: [(2,)] * (mode == "RGB"),
    "histogram": lambda mode: [()],
    "point": lambda mode: [([i * 7 % 300 - 9 for i in range(256 * len(mode))], None)],
    "resize": lambda mode: [(size, way, _WHOLE) for size in _SIZES for way in range(6)],
    "transpose": lambda mode: [(method,) for method in range(7)],
}

_verdicts: dict[Hashable, bool] = {}


class Difference(BaseException):
    """Stops a program under --verify. It is no Exception, which the program might catch."""


def verify(node: Node, pixels: bytes) -> None:
    if node.expected is not None:
        require(pixels == cores.to_bytes(node.expected), node.step[0])


def require(is_same: bool, what: str) -> None:
    if not is_same:
        raise Difference(f"{tally.line()}: headrace.auto differs from the library, after {what}")


def agrees(name: Hashable, check: Callable[[Any], bool]) -> bool:
    """Gives `check(name)`, which runs once. Whatever it raises counts as a difference."""
    if (verdict := _verdicts.get(name)) is None:
        with switch.turned(False), tally.ignoring():
            try:
                verdict = check(name)
            except Exception:
                verdict = False
        _verdicts[name] = verdict
        if not verdict:
            tally.leave(f"{name} differs from the installed library's, so it is left to that")
    return verdict


def sample(mode: str) -> tuple[Node, Any]:
    """One fixed image of noise, as ours and as Pillow's."""
    count = np.arange(len(mode) * SIZE[0] * SIZE[1], dtype=np.uint32)
    pixels = (count * count * np.uint32(2654435761) >> 24).astype(np.uint8)
    planes = pixels.reshape(SIZE[1], SIZE[0], -1).transpose(2, 0, 1).copy()
    return Node(mode, SIZE, planes), cores.of_bytes(mode, SIZE, pixels.tobytes())


def as_image(core: Any) -> Any:
    return Image.Image()._new(core)


def is_same(ours: Any, theirs: Any) -> bool:
    if not isinstance(ours, Node):
        return bool(ours == theirs)
    is_alike = (ours.mode, ours.size) == (theirs.mode, theirs.size)
    return is_alike and ours.to_bytes() == cores.to_bytes(theirs)


def _canvas(mode: str, size: tuple[int, int]) -> tuple[Node, Any]:
    ink = b"\x50\xc8\x07"[: len(mode)]
    return of_ink(mode, size, ink), cores.fill(mode, size, cores.colour_of(ink))


def _pairs(name: str, mode: str) -> Iterator[tuple[Any, Any]]:
    """Our result and Pillow's, for each call that is tried."""
    node, image = sample(mode)
    if name in METHODS:
        for args in METHODS[name](mode):
            yield getattr(operations, name)(node, *args), getattr(image, name)(*args)
    elif name == "paste":
        ours, theirs = _canvas(mode, (30, 40))
        theirs.paste(image, box := (-3, 4, 34, 33))
        yield operations.paste(ours, node, box), theirs
    elif name == "transform":
        for matrix in (*_MATRICES, _PERSPECTIVE):
            for resample in (0, 2, 3):
                ours, theirs = _canvas(mode, (40, 31))
                rest = len(matrix) - 6, matrix, resample, resample == 2
                theirs.transform(box := (0, 0, 40, 31), image, *rest)
                yield operations.transform(ours, box, node, *rest), theirs
    elif name == "merge" and mode == "RGB":
        bands: Any = [operations.getband(node, band) for band in (2, 0, 1)]
        yield operations.merge(mode, *bands), cores.merge(mode, *map(image.getband, (2, 0, 1)))
    elif name == "blend":
        smooth = operations.filter(node, *operations.SMOOTH), image.filter(*operations.SMOOTH)
        bases: list[Any] = [_canvas(mode, SIZE), smooth, (node, image)]
        if mode == "RGB":
            grey: Any = operations.convert(node, "L")
            bases.append((operations.convert(grey, mode), image.convert("L").convert(mode)))
        for ours, theirs in bases:
            for factor in (0.37, 1.83):
                yield operations.blend(ours, node, factor), cores.blend(theirs, image, factor)


def check_operation(name: str) -> bool:
    return all(is_same(*pair) for mode in ("RGB", "L") for pair in _pairs(name, mode))


def encoded(mode: str, save: Callable[..., None], **options: Any) -> bytes:
    """The sample in a file. `save` is a plug-in's own function, which reads no registry."""
    image, file = as_image(sample(mode)[1]), io.BytesIO()
    image.encoderinfo, image.encoderconfig = options, ()
    save(image, file, "")
    return file.getvalue()


def check_jpeg(kind: tuple[str, str, int, bool]) -> bool:
    from PIL import JpegImagePlugin

    _, mode, subsampling, progressive = kind
    file = encoded(mode, JpegImagePlugin._save, subsampling=subsampling, progressive=progressive)
    return is_same(of_file(mode, SIZE, file), cores.of_jpeg(mode, SIZE, file))
