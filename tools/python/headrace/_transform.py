import os
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from headrace import _core
from headrace._errors import ArgumentError
from headrace._images import is_file_content, is_pillow_image, pillow_arithmetic
from headrace._pretrained import folder_of
from headrace._torchvision import INEXACT, Translator
from headrace._types import Array, ArrayLike, DTypeLike, PathLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from headrace._options import ImageOptions

# An array, a path, or a file's bytes.
Image: TypeAlias = "ArrayLike | PathLike | bytearray | memoryview"


class Transform:
    """Steps applied to a sample, from one line of text:

        random_crop(size=32, padding=4) | random_horizontal_flip() | to_tensor()

    Random steps depend on `seed`, `epoch` and `index` alone, and give what a Loader gives that
    sample. `str()` spells out every parameter. `headrace ops` lists the steps.
    """

    __module__ = "headrace"

    def __init__(self, text: "Steps" = "") -> None:
        if not isinstance(text, str | Transform):
            if not callable(text):
                raise ArgumentError(
                    'transform: expected one line of text, such as "resize(size=8) | to_tensor()", '
                    f"found {type(text).__name__}"
                )
            text = Transform.from_torchvision(text)
        self._handle: _core.Transform = (
            text._handle if isinstance(text, Transform) else _core.parse_transform(text)
        )

    @staticmethod
    def from_torchvision(
        transform: Callable[..., Any], input: Literal["pil", "tensor"] = "pil"
    ) -> "Transform":
        """The steps of one of torchvision's transforms, classic or v2, or of timm's.

        `input` says whether it would be given PIL images or uint8 tensors. What cannot be
        expressed is an error that names it, and a step whose bits would differ gives a warning.
        """
        if input not in ("pil", "tensor"):
            raise ValueError(f"from_torchvision: input: {input!r} is not one of pil, tensor")
        translator = Translator("pil" if input == "pil" else "uint8")
        result = Transform(" | ".join(translator.calls(transform)))
        for name in translator.inexact:
            _core.warn(f"from_torchvision: {name} {INEXACT}")
        return result

    @staticmethod
    def from_pretrained(
        model: PathLike, arithmetic: Literal["pillow12", "pillow13", "torch"] | None = None
    ) -> "Transform":
        """The preprocessing of a model of transformers or timm, from its folder or its hub name.

        For transformers, `torch` means its default backend, and a Pillow its PIL one. None means
        the library's own: `torch`, or for timm the Pillow that is installed.
        """
        return Transform(
            _core.from_pretrained(folder_of(model), arithmetic, pillow_arithmetic()).text()
        )

    def __call__(
        self,
        image: Image,
        seed: int | None = None,
        epoch: int | None = None,
        index: int | None = None,
        *,
        dtype: "DTypeLike | None" = None,
        channels_first: bool | None = None,
        **decoding: "Unpack[ImageOptions]",
    ) -> Array:
        """One image in, [C,H,W] out, in the steps' own dtype or `dtype`.

        The image is [H,W,C] or [H,W]; or a path or a file's bytes, of which only what the steps
        need is decoded, with the options of `decode_image`. `seed`, `epoch` and `index` are 0
        unless given. With `channels_first` an array is [C,H,W]; if that is None, a shape that looks
        so is an error.
        """
        key = self._key(seed, epoch, index)
        given = image if type(image) is np.ndarray and image.ndim != 1 else self._input(image)
        return self._handle.apply(given, key, dtype, channels_first, decoding)

    def batch(
        self,
        images: Iterable[Image],
        seed: int | None = None,
        epoch: int | None = None,
        *,
        out: Any = None,
        pad: bool = False,
        sizes: Array | None = None,
        failures: dict[int, str] | None = None,
        dtype: "DTypeLike | None" = None,
        channels_first: bool | None = None,
        **decoding: "Unpack[ImageOptions]",
    ) -> Any:
        """Many images in, [N,C,H,W] out, on all threads. An error names each input that failed.

        Parameters
        ----------
        out : array | None
            A contiguous array or tensor to write into, and return.
        pad : bool
            Put zeros below and right of each result, up to the size of `out` or of the largest.
        sizes : array | None
            Is given each result's height and width, as [N,2].
        failures : dict | None
            Is given the message of each input that failed, by its position, in place of an error.
            Their rows are zeros.
        """
        if isinstance(images, str | os.PathLike) or is_file_content(images):
            raise ArgumentError("batch: expected a list of images, found one")
        inputs, key = [self._input(image) for image in images], self._key(seed, epoch, None)
        data, found, failed = self._handle.batch(
            inputs, key, dtype, channels_first, decoding, out, pad, failures is not None
        )
        if sizes is not None:
            sizes[...] = found
        if failures is not None:
            failures.update(failed)
        return data

    def _key(self, seed: int | None, epoch: int | None, index: int | None) -> tuple[int, int, int]:
        if seed is None and epoch is None and index is None and self._handle.draws():
            _core.warn(
                f"transform: {self} was called with no seed, epoch or index, so every image gets "
                "the same draws. Give them, or call its method `fresh`"
            )
        return (
            0 if seed is None else seed,
            0 if epoch is None else epoch,
            0 if index is None else index,
        )

    def _input(self, image: Any) -> Any:
        if isinstance(image, os.PathLike):
            return os.fsdecode(image)
        if is_file_content(image):
            return bytes(image)  # It copies a mutable one, which another thread could change.
        # An array of a palette's indices or of CMYK would not tell the step what it holds.
        if is_pillow_image(image) and image.mode != "RGB" and str(self).startswith("to_rgb()"):
            return image.convert("RGB")
        return image

    def fresh(
        self,
        image: ArrayLike,
        *,
        dtype: "DTypeLike | None" = None,
        channels_first: bool | None = None,
    ) -> Array:
        """A call with new draws each time, as torchvision's datasets expect of a transform.

        Its seed comes from Python's `random`, which a DataLoader seeds in each worker.
        """
        return self(image, random.getrandbits(64), dtype=dtype, channels_first=channels_first)

    def resolve(
        self,
        shape: Sequence[int],
        seed: int = 0,
        epoch: int = 0,
        index: int = 0,
        *,
        channels_first: bool | None = None,
    ) -> str:
        """The plain steps that a uint8 image of this [H,W,C] or [H,W] shape gets, as text."""
        return self._handle.resolve(shape, (seed, epoch, index), channels_first)

    def __str__(self) -> str:
        return self._handle.text()

    def __repr__(self) -> str:
        return f"Transform({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if isinstance(other, Transform) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Transform, (str(self),)


Steps: TypeAlias = str | Transform | Callable[..., Any]  # The last is one of torchvision's.
Views: TypeAlias = Mapping[str, Steps]


def text_of(steps: Steps) -> str:
    return steps if isinstance(steps, str) else str(Transform(steps))
