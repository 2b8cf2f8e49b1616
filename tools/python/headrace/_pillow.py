"""The decoder for formats that only Pillow and its plug-ins read. Any thread may call it.

Each function gives a string, which is the cause, for a file that Pillow finds damaged.
"""

import importlib
import io
import os
import threading
from typing import Any

import numpy as np

from headrace._types import Array

# Pillow runs Ghostscript on an EPS file, and an IPTC file may hold one.
_UNSAFE = ("EPS", "IPTC")

# A child that is forked while a loader's thread imports a module would wait for it for ever.
_importing = threading.RLock()
os.register_at_fork(
    before=_importing.acquire, after_in_parent=_importing.release, after_in_child=_importing.release
)


def _module(name: str) -> Any:
    with _importing:
        try:
            module = importlib.import_module(name)
        except ImportError:
            return None
        if name == "PIL.Image":
            module.init()
        return module


def _open(file: bytes) -> Any:
    """None if nothing that is installed knows the format."""
    if (pillow := _module("PIL.Image")) is None:
        return None
    try:
        formats = [name for name in pillow.ID if name not in _UNSAFE]
        return pillow.open(io.BytesIO(file), formats=formats)
    except pillow.UnidentifiedImageError:
        # This plug-in need not be registered, which would change the program's own Pillow.
        heif = _module("pillow_heif") if file[4:8] == b"ftyp" else None
        return heif.HeifImageFile(io.BytesIO(file)) if heif and heif.is_supported(file) else None


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        raise error
    is_limit = type(error).__name__ == "DecompressionBombError"
    cure = " Both max_pixels and PIL.Image.MAX_IMAGE_PIXELS must allow it" if is_limit else ""
    return ascii(f"Pillow cannot read it: {error}{cure}")[1:-1]


def _is_lossy(image: Any, file: bytes) -> bool:
    if image.format == "JPEG2000":
        # The 14th byte of the coding style, which follows the size, names the wavelet.
        style = file.find(b"\xff\x52\x00", file.find(b"\xff\x4f\xff\x51"))
        return file[style + 13 : style + 14] != b"\1"
    return image.format in ("AVIF", "HEIF", "JPEG", "JXL", "MPO")


def _orientation(image: Any) -> int:
    # Pillow turns a TIFF by itself.
    try:
        code = 1 if image.format == "TIFF" else image.getexif().get(0x112)
    except Exception:  # Damaged metadata means upright, as in the other formats.
        return 1
    return int(code) if code in range(1, 9) else 1


def _dtype(image: Any) -> np.dtype[Any]:
    name = _module("PIL.ImageMode").getmode(image.mode).typestr
    return np.dtype("u1" if image.mode == "1" else name[1:])


def read_header(file: bytes) -> tuple[np.dtype[Any], list[int], bool, bool, int] | str | None:
    """The members of C++'s `ExternalDecoder::Header`."""
    try:
        if (image := _open(file)) is None:
            return None
        shape = [len(image.getbands()), image.height, image.width]
        has_alpha = image.mode in ("LA", "RGBA")
        return _dtype(image), shape, has_alpha, _is_lossy(image, file), _orientation(image)
    except Exception as error:  # Plug-ins raise every kind.
        return _cause(error)


def decode(file: bytes, bands: int) -> Array | str:
    """[H,W,C]. `bands` numbers C++'s `ExternalDecoder::Bands`."""
    try:
        image = _open(file)
        if mode := ("RGB", "RGBA", None)[bands]:
            if image.mode.startswith("I;16"):
                image = _module("PIL.Image").fromarray((np.asarray(image) >> 8).astype("u1"))
            if image.mode == "LAB":
                _module("PIL.ImageCms")  # convert() would import it without the lock.
            image = image if image.mode == mode else image.convert(mode)
        pixels = np.asarray(image)
        return np.atleast_3d(pixels != 0 if image.mode == "1" else pixels).astype(
            _dtype(image), copy=False
        )
    except Exception as error:
        return _cause(error)
