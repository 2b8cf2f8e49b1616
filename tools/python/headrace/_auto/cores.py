"""Pillow's own C images, by its C module alone, so that a program's patches see no extra call."""

from typing import Any

from PIL import Image

from headrace._auto.recording import Size

core: Any = Image.core

# The module's own, which `pillow` replaces.
new, fill, blend, merge = core.new, core.fill, core.blend, core.merge
Core = type(new("L", (1, 1)))


def _decoded(decoder: Any, mode: str, size: Size, data: bytes) -> Any:
    image = new(mode, size)
    decoder.setimage(image, (0, 0, *size))
    _, error = decoder.decode(data)
    decoder.cleanup()
    if error < 0:
        raise OSError(f"decoder error {error}")
    return image


def of_bytes(mode: str, size: Size, pixels: bytes) -> Any:
    return _decoded(core.raw_decoder(mode, mode), mode, size, pixels)


def of_jpeg(mode: str, size: Size, file: bytes) -> Any:
    return _decoded(core.jpeg_decoder(mode, mode, ""), mode, size, file)


def to_bytes(image: Any, layout: str = "") -> bytes:
    encoder = core.raw_encoder(image.mode, layout or image.mode)
    encoder.setimage(image, (0, 0, *image.size))
    pixels: bytes = encoder.encode(4 * image.size[0] * image.size[1])[2]
    return pixels


def ink_of(image: Any) -> bytes:
    pixel = image.getpixel((0, 0))
    return bytes(pixel if image.mode == "RGB" else [pixel])


def colour_of(ink: bytes) -> Any:
    return tuple(ink) if len(ink) > 1 else ink[0]
