"""Takes the place of a decode, at the line where Pillow would read the file."""

import functools
import io
import sys
import time
import types
from typing import Any

from headrace._auto import switch, tally
from headrace._auto.patching import StandIn, belongs_to, drops_result

_CLASSES = {
    ("PIL.JpegImagePlugin", "JpegImageFile"): "jpeg",
    ("PIL.MpoImagePlugin", "MpoImageFile"): "jpeg",
    ("PIL.PngImagePlugin", "PngImageFile"): "zip",
}

# By the luma's samples across and down for each of chroma, the encoder's option that gives them.
_SUBSAMPLINGS = {(1, 1): 0, (2, 1): 1, (2, 2): 2}


class _Left(Exception):
    """Has the reason why Pillow decodes a file."""


def hook(module: Any) -> None:
    original, pillow = module.ImageFile.load, module.Image
    if not isinstance(vars(pillow.Image).get("im"), property):
        raise ImportError("images are recorded from Pillow 11 on")
    if not belongs_to(original, "PIL"):
        tally.leave("the program has patched ImageFile.load, so Pillow decodes every file")
        return

    @functools.wraps(original)
    def load(self: Any) -> Any:
        if not self.tile:
            is_pending = isinstance(self._im, StandIn) and not self.palette
            return None if is_pending and drops_result(sys._getframe(1)) else original(self)
        if not switch.is_on():
            return original(self)
        try:
            if not drops_result(sys._getframe(1)):
                raise _Left("the result of load() is used")
            node = _record(self, pillow)
        except _Left as left:
            reason = str(left)
        else:
            return _finish(self, node, original)
        start = time.perf_counter()
        try:
            return original(self)
        finally:
            tally.slow(reason, time.perf_counter() - start)

    module.ImageFile.load = load


def _require_usual(image: Any, pillow: Any) -> str:
    """Gives the name of Pillow's decoder, if nothing would make it do other than ours does."""
    codec = _CLASSES.get((type(image).__module__, type(image).__name__))
    if codec is None or image.mode not in ("L", "RGB"):
        raise _Left(f"a {type(image).__name__} of mode {image.mode} is decoded by Pillow")
    if image.decoderconfig not in ((), (1, 0)):
        raise _Left("draft is left to Pillow")
    name, extents, offset, args = image.tile[0]
    is_whole = len(image.tile) == 1 and extents == (0, 0, *image.size) and image._im is None
    if codec == "jpeg":
        is_usual = (offset, args) == (0, (image.mode, ""))
    else:
        is_usual = args == image.mode and not {"interlace", "bbox"} & image.info.keys()
    if not (name == codec and is_whole and is_usual and image.fp and not image.palette):
        raise _Left(f"this kind of {image.format} file is decoded by Pillow")
    parts = image.load_read, image.load_prepare, image.load_end, pillow.Image.load
    if (
        not all(belongs_to(part, "PIL") for part in (*parts, pillow._getdecoder))
        or not isinstance(getattr(pillow.core, f"{codec}_decoder", None), types.BuiltinFunctionType)
        or codec in pillow.DECODERS
    ):
        raise _Left("the program has changed how Pillow decodes")
    return codec


def _record(image: Any, pillow: Any) -> Any:
    """The node of a file that Pillow would read without an error."""
    codec = _require_usual(image, pillow)
    from headrace import _core
    from headrace._auto import checks, operations, recording

    if not operations.fits(image.size):
        raise _Left("an image of this size is decoded by Pillow")
    try:
        image.fp.seek(0)
        # A stream may go on far beyond its first image.
        file = _read(image.fp, 4 * image.width * image.height + (1 << 20))
    except Exception:
        raise _Left("the file cannot be read") from None
    node = recording.of_file(image.mode, image.size, file)
    if codec == "zip":
        if not checks.agrees("PNG", _check_png):
            raise _Left("the PNG decoder differs from Pillow's")
        try:
            node.settle()  # Only a decode shows whether a PNG is damaged.
        except (OSError, ValueError):
            raise _Left("the PNG file may be damaged") from None
        return node
    if _core.sound_jpeg_shape(file) != node.shape:
        raise _Left("the JPEG file is unusual, or may be damaged")
    subsampling = _SUBSAMPLINGS.get(image.layer[0][1:3], 0)
    if not checks.agrees(
        ("JPEG", image.mode, subsampling, "progressive" in image.info), checks.check_jpeg
    ):
        raise _Left("the JPEG decoder differs from Pillow's")
    return node


def _read(file: Any, most: int) -> bytes:
    """Asks for little at first, since read() takes memory for all that is asked for."""
    data = bytes(file.read(min(most, 1 << 20)))
    return data + file.read(most - len(data)) if len(data) == 1 << 20 else data


def _finish(image: Any, node: Any, original: Any) -> None:
    """Leaves the image and its file as Pillow's `load` does."""
    from headrace._auto import checks, pending, pillow  # noqa: F401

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

    from headrace._auto import checks, recording

    file = checks.encoded("RGB", PngImagePlugin._save)
    ours, theirs = (PngImagePlugin.PngImageFile(io.BytesIO(file)) for _ in range(2))
    node = recording.of_file("RGB", checks.SIZE, file)
    node.settle()
    _finish(ours, node, type(ours).load)
    theirs.load()
    return vars(ours).keys() == vars(theirs).keys() and checks.is_same(node, theirs.im)
