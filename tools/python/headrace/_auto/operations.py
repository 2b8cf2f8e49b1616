"""The methods of Pillow's C images, as the engine's steps.

Each takes that method's arguments, with nodes for images. It gives None for a call that is left to
Pillow, and may raise a TypeError or ValueError for one that Pillow will refuse.
"""

from operator import index
from typing import Any

from headrace._auto import cores
from headrace._auto.recording import Node, Size, of_ink
from headrace._images import pillow_arithmetic

# Past these, Pillow's MemoryError must come at its own line, and the engine has limits too.
_MOST_PIXELS, _LONGEST_SIDE = 1 << 26, 1 << 15

_FILTERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")
_ARITHMETIC = pillow_arithmetic()
SMOOTH = ((3, 3), 13, 0, (1, 1, 1, 1, 5, 1, 1, 1, 1))

# By Image.Transpose: whether columns, and rows, are flipped, and whether they then change places.
_TURNS = ((1, 0, 0), (0, 1, 0), (1, 0, 1), (1, 1, 0), (0, 1, 1), (0, 0, 1), (1, 1, 1))

_RAMP = bytes(range(256))
_RAMPS = {
    "L": cores.of_bytes("L", (256, 1), _RAMP),
    "RGB": cores.of_bytes("RGB", (256, 1), bytes(value for value in _RAMP for _ in "RGB")),
}


def fits(size: Size) -> bool:
    width, height = size
    return 0 < min(size) <= max(size) < _LONGEST_SIDE and width * height <= _MOST_PIXELS


def _placed(node: Node, left: int, top: int, size: Size, ink: bytes) -> Node:
    """A canvas of one colour, on which `node` has its corner at this place."""
    x0, y0 = max(left, 0), max(top, 0)
    x1, y1 = min(left + node.size[0], size[0]), min(top + node.size[1], size[1])
    if x0 >= x1 or y0 >= y1:
        return of_ink(node.mode, size, ink)
    part = width, height = x1 - x0, y1 - y0
    if part != node.size:
        node = node.then("crop", to=part, top=y0 - top, left=x0 - left, height=height, width=width)
    if part != size:
        node = node.then("pad", to=size, padding=(x0, y0, size[0] - x1, size[1] - y1), fill=(*ink,))
    return node


def crop(node: Node, box: tuple[int, int, int, int]) -> Node | None:
    left, top, right, bottom = box
    size = right - left, bottom - top
    if not fits(size) or max(abs(left), abs(top)) > _MOST_PIXELS:
        return None
    return _placed(node, -left, -top, size, bytes(len(node.mode)))


def paste(canvas: Node, node: Any, box: Any) -> Node | None:
    left, top, right, bottom = map(index, box)
    if not isinstance(node, Node) or not canvas.ink or node.mode != canvas.mode:
        return None
    if (right - left, bottom - top) != node.size or max(abs(left), abs(top)) > _MOST_PIXELS:
        return None
    return _placed(node, left, top, canvas.size, canvas.ink)


def resize(node: Node, size: Any, resample: int, box: Any) -> Node | None:
    width, height = size = tuple(map(index, size))
    # The versions of Pillow disagree on the order of the passes for a very tall image.
    is_tall = node.size[1] > 100 * node.size[0]
    if not fits(size) or tuple(box) != (0, 0, *node.size) or is_tall:
        return None
    name = _FILTERS[index(resample)]
    return node.then(
        "resize", to=size, size=(height, width), interpolation=name, arithmetic=_ARITHMETIC
    )


def transpose(node: Node, method: int) -> Node | None:
    if not 0 <= index(method) < len(_TURNS):
        return None
    columns, rows, swaps = _TURNS[method]
    node = node.then("horizontal_flip") if columns else node
    node = node.then("vertical_flip") if rows else node
    return node.then("swap_axes", to=(node.size[1], node.size[0])) if swaps else node


def transform(
    canvas: Node, box: Any, node: Any, method: int, data: Any, resample: int, clears: bool
) -> Node | None:
    count = {0: 6, 2: 8}.get(method)  # Affine, or in perspective.
    if not isinstance(node, Node) or not canvas.ink or node.mode != canvas.mode:
        return None
    matrix = [float(number) for number in data if isinstance(number, int | float)]
    if tuple(map(index, box)) != (0, 0, *canvas.size) or not len(data) == len(matrix) == count:
        return None
    if not all(abs(number) < _LONGEST_SIDE for number in matrix):
        return None
    return node.then(
        "warp_to",
        to=canvas.size,
        matrix=matrix,
        height=canvas.size[1],
        width=canvas.size[0],
        interpolation=_FILTERS[index(resample)],
        fill=(0,) if clears else (*canvas.ink,),
    )


def convert(node: Node, mode: str, dither: int = 0) -> Node | None:
    index(dither)
    if (node.mode, mode) == ("RGB", "L"):
        return node.then("grayscale", mode="L")
    if (node.mode, mode) != ("L", "RGB"):
        return None
    if node.ink:
        return of_ink("RGB", node.size, node.ink * 3)
    return node.then("pick_channels", mode="RGB", picks=(0, 0, 0))


def getband(node: Node, band: int) -> Node | None:
    if node.mode != "RGB" or not 0 <= index(band) < 3:
        return None
    return node.then("pick_channels", mode="L", picks=(index(band),))


def merge(mode: str, *bands: Node) -> Node | None:
    whole = bands[0].follows("pick_channels")
    if (
        mode != "RGB"
        or whole is None
        or any(b.follows("pick_channels") is not whole for b in bands)
    ):
        return None
    return whole.then("pick_channels", picks=[band.step[1]["picks"][0] for band in bands])


def _looked_up(node: Node, ramp: Any) -> Node:
    """`ramp` is what Pillow makes of each value, so the table has its bits and its errors."""
    return node.then("lookup", table=cores.to_bytes(ramp, "RGB;L" if node.mode == "RGB" else "L"))


def point(node: Node, table: list[int], mode: str | None) -> Node | None:
    if mode not in (None, node.mode):
        return None
    return _looked_up(node, _RAMPS[node.mode].point(table, mode))


def gaussian_blur(node: Node, radii: Any) -> Node | None:
    across, down = radii
    if not all(isinstance(radius, int | float) and 0 <= radius < 1000 for radius in radii):
        return None
    return node.then("pillow_gaussian_blur", radius=(float(across), float(down)))


def filter(node: Node, *kernel: Any) -> Node | None:
    return node.then("adjust_sharpness", sharpness_factor=0) if kernel == SMOOTH else None


def blend(base: Node, node: Node, factor: Any) -> Node | None:
    """Knows the four bases that ImageEnhance makes."""
    if (base.mode, base.size) != (node.mode, node.size) or not isinstance(factor, int | float):
        return None
    if base.ink:
        flat = cores.fill(node.mode, (256, 1), cores.colour_of(base.ink))
        return _looked_up(node, cores.blend(flat, _RAMPS[node.mode], factor))
    if base is node:
        return node if abs(factor) < 1e6 else None
    if not 0 <= factor < 1e6:
        return None
    if base.follows("adjust_sharpness") is node and base.step[1]["sharpness_factor"] == 0:
        return node.then("adjust_sharpness", sharpness_factor=float(factor))
    grey = base.follows("pick_channels")
    if grey is not None and grey.follows("grayscale") is node:
        return node.then("adjust_saturation", saturation_factor=float(factor))
    return None


def histogram(node: Node) -> list[int]:
    # ImageEnhance.Contrast goes on with the image whose grey it measures.
    if (parent := node.follows("grayscale")) is not None:
        parent.settle()
    counts: list[int] = []
    for plane in node.settle():
        pixels = plane.tobytes() if node.ink else plane
        counts += cores.core.map_buffer(pixels, node.size, "raw", 0, ("L", 0, 1)).histogram()
    return counts
