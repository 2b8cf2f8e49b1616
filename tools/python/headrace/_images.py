import importlib.util
import inspect
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from headrace import _core, _pillow
from headrace._errors import ArgumentError
from headrace._masked import unmasked
from headrace._types import Array, PathLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import ImageOptions


def decode_image(
    source: "PathLike | bytes | bytearray | memoryview | Array", **options: "Unpack[ImageOptions]"
) -> Array:
    """An image as [H,W,C]: by default Pillow's RGB.

    headrace reads JPEG, PNG, WebP, TIFF, GIF, BMP and PNM, and hands any other format to Pillow.

    Parameters
    ----------
    source : str | os.PathLike | bytes
        A path, or a file's content, which may also be a uint8 array of one axis.
    """
    if isinstance(source, str | os.PathLike):
        return _core.decode_file(source, dict(options))
    if not is_file_content(source):
        raise ArgumentError(
            f"decode_image: expected a path or a file's bytes, found {type(source).__name__}"
        )
    # bytes() copies a mutable source, which another thread could change during the decode.
    return _core.decode_bytes(bytes(source), dict(options))


def is_file_content(value: object) -> bool:
    is_vector = isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim == 1
    return is_vector or isinstance(value, bytes | bytearray | memoryview)


def is_pillow_image(value: object) -> bool:
    return hasattr(value, "getbands")


def pillow_arithmetic() -> str:
    """That of the Pillow that is installed, if any."""
    version = (
        importlib.import_module("PIL").__version__ if importlib.util.find_spec("PIL") else "12"
    )
    return "pillow13" if int(version.partition(".")[0]) >= 13 else "pillow12"


class _PlanesWithMode(np.ndarray[Any, Any]):
    """Keeps a PIL image's mode, which says that the last plane is alpha."""

    mode: str


def in_colours(image: Any) -> Any:
    """A PIL image whose array holds grey or RGB, and not a palette's indices or inks."""
    if image.mode in ("L", "RGB", "LA", "RGBA", "I", "I;16", "F"):
        return image
    return image.convert("RGB")


def as_planes(image: Any, channels_first: bool | None = None) -> Array:
    """A [C,H,W] view of a PIL image, a PyTorch tensor, or an array that is [H,W,C] by default."""
    if is_pillow_image(image):
        image, channels_first = in_colours(image), False
        if image.mode in ("LA", "RGBA"):
            planes = _core.image_planes(np.asarray(image), False).view(_PlanesWithMode)
            planes.mode = image.mode
            return planes
    elif hasattr(image, "is_cuda"):
        channels_first = True
    return _core.image_planes(unmasked(image), channels_first)


def document_options(documented: Any, params_doc: str) -> None:
    """Ends a docstring's parameters with those that the library declares."""
    documented.__doc__ = f"{inspect.getdoc(documented)}\n{params_doc}"


document_options(decode_image, _core.describe_images()[0].params_doc)
_core.register_pillow(_pillow.read_header, _pillow.decode)
