import inspect
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from headrace import _core
from headrace._errors import ArgumentError
from headrace._types import Array, PathLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import ImageOptions


def decode_image(
    source: "PathLike | bytes | bytearray | memoryview | Array", **options: "Unpack[ImageOptions]"
) -> Array:
    """A JPEG, PNG, WebP, BMP or PNM image as uint8 [H,W,3]: Pillow's `convert("RGB")`.

    Parameters
    ----------
    source : str | os.PathLike | bytes
        A path, or a file's content, which may also be a uint8 array of one axis.
    """
    if isinstance(source, str | os.PathLike):
        return _core.decode_file(source, dict(options))
    is_vector = isinstance(source, np.ndarray) and source.dtype == np.uint8 and source.ndim == 1
    if not is_vector and not isinstance(source, bytes | bytearray | memoryview):
        raise ArgumentError(
            f"decode_image: expected a path or a file's bytes, found {type(source).__name__}"
        )
    # bytes() copies a mutable source, which another thread could change during the decode.
    return _core.decode_bytes(bytes(source), dict(options))


def document_options(documented: Any, params_doc: str) -> None:
    """Ends a docstring's parameters with those that the library declares."""
    documented.__doc__ = f"{inspect.getdoc(documented)}\n{params_doc}"


document_options(decode_image, _core.describe_images()[0].params_doc)
