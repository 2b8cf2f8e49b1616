"""Takes the place of Pillow's decode of a JPEG or PNG file."""

import io
from typing import Any

from headrace import _core
from headrace._auto import checks, operations, pending, pillow, recording, switch
from headrace._auto.files import Left

# By the luma's samples across and down for each of chroma, the encoder's option that gives them.
_SUBSAMPLINGS = {(1, 1): 0, (2, 1): 1, (2, 2): 2}


def record(image: Any, codec: str) -> recording.Node:
    """The node of a file that Pillow would read without an error."""
    if not operations.fits(image.size):
        raise Left("an image of this size is decoded by Pillow")
    try:
        image.fp.seek(0)
        # A stream may go on far beyond its first image.
        file = _read(image.fp, 4 * image.width * image.height + (1 << 20))
    except Exception:
        raise Left("the file cannot be read") from None
    node = recording.of_file(image.mode, image.size, file)
    if codec == "zip":
        if _first_pixels_of_png(file) != image.tile[0][2]:
            raise Left("the PNG image lies within another file")
        if not checks.agrees("PNG", _check_png):
            raise Left("the PNG decoder differs from Pillow's")
        try:
            node.settle()  # Only a decode shows whether a PNG is damaged.
        except (OSError, ValueError):
            raise Left("the PNG file may be damaged") from None
        return node
    if _core.sound_jpeg_shape(file) != node.shape:
        raise Left("the JPEG file is unusual, or may be damaged")
    subsampling = _SUBSAMPLINGS.get(image.layer[0][1:3], 0)
    if not checks.agrees(
        ("JPEG", image.mode, subsampling, "progressive" in image.info), checks.check_jpeg
    ):
        raise Left("the JPEG decoder differs from Pillow's")
    return node


def _first_pixels_of_png(file: bytes) -> int | None:
    """Where they start, if the file is a PNG from its first byte on."""
    at = 8
    while at < len(file) and file[at + 4 : at + 8] != b"IDAT":
        at += 12 + int.from_bytes(file[at : at + 4], "big")
    return at + 8 if file.startswith(b"\x89PNG\r\n\x1a\n") else None


def _read(file: Any, most: int) -> bytes:
    """Asks for little at first, since read() takes memory for all that is asked for."""
    data = bytes(file.read(min(most, 1 << 20)))
    return data + file.read(most - len(data)) if len(data) == 1 << 20 else data


def finish(image: Any, node: recording.Node, original: Any) -> None:
    """Leaves the image and its file as Pillow's `load` does."""
    if "--verify" in switch.flags:
        original(image)
        node.expected, image._im = image._im, pending.Pending(node)
        if node.is_settled():
            checks.verify(node, node.to_bytes())
        return
    offset = image.tile[0][2]
    image._im, image.map, image.tile, image.readonly = pending.Pending(node), None, [], 0
    if image.format == "PNG":
        # Pillow then skips the pixels, and reads the chunks that follow them.
        image.fp.seek(offset)
        image._PngImageFile__idat = image._PngImageFile__prepare_idat
        image.load_end()
    if image._exclusive_fp and image._close_exclusive_fp_after_loading:
        image.fp.close()
    image.fp = None


def _check_png(_: str) -> bool:
    from PIL import PngImagePlugin

    file = checks.encoded("RGB", PngImagePlugin._save)
    ours, theirs = (PngImagePlugin.PngImageFile(io.BytesIO(file)) for _ in range(2))
    node = recording.of_file("RGB", checks.SIZE, file)
    node.settle()
    finish(ours, node, type(ours).load)
    theirs.load()
    return vars(ours).keys() == vars(theirs).keys() and checks.is_same(node, theirs.im)


pillow.install()
