"""Hooks the line at which Pillow reads a file, and picks out the files that may be recorded."""

import functools
import importlib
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


class Left(Exception):
    """Has the reason why Pillow decodes a file."""


@functools.cache
def _decoding() -> Any:
    """This loads NumPy and the engine, so it waits for the first file."""
    return importlib.import_module("headrace._auto.decoding")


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
                raise Left("the result of load() is used")
            codec = _require_usual(self, pillow)
            node = _decoding().record(self, codec)
        except Left as left:
            reason = str(left)
        else:
            return _decoding().finish(self, node, original)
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
        raise Left(f"a {type(image).__name__} of mode {image.mode} is decoded by Pillow")
    if image.decoderconfig not in ((), (1, 0)):
        raise Left("draft is left to Pillow")
    name, extents, offset, args = image.tile[0]
    is_whole = len(image.tile) == 1 and extents == (0, 0, *image.size) and image._im is None
    if codec == "jpeg":
        is_usual = (offset, args) == (0, (image.mode, ""))
    else:
        is_usual = args == image.mode and not {"interlace", "bbox"} & image.info.keys()
    if not (name == codec and is_whole and is_usual and image.fp and not image.palette):
        raise Left(f"this kind of {image.format} file is decoded by Pillow")
    parts = image.load_read, image.load_prepare, image.load_end, pillow.Image.load
    if (
        not all(belongs_to(part, "PIL") for part in (*parts, pillow._getdecoder))
        or not isinstance(getattr(pillow.core, f"{codec}_decoder", None), types.BuiltinFunctionType)
        or codec in pillow.DECODERS
    ):
        raise Left("the program has changed how Pillow decodes")
    return codec
