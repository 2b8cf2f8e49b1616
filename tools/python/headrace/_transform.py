import json
import os
import random
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from headrace import _columns, _core, _pickles, _pretrained
from headrace._errors import ArgumentError
from headrace._images import is_file_content, is_pillow_image
from headrace._torchvision import Translator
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
    sample. With none of them, each call draws afresh. `str()` gives text that parses back to it.
    `headrace ops` lists the steps.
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
        expressed is an error that names it. So is a step on tensors that draws nothing, and whose
        bits would differ.
        """
        if input not in ("pil", "tensor"):
            raise ValueError(f"from_torchvision: input: {input!r} is not one of pil, tensor")
        translator = Translator("pil" if input == "pil" else "uint8")
        return Transform(" | ".join(translator.calls(transform)))

    @staticmethod
    def from_pretrained(
        model: PathLike,
        arithmetic: Literal["pillow12", "pillow13", "torch"] | None = None,
        *,
        use_test_size: bool = False,
        revision: str | None = None,
        **overrides: Any,
    ) -> "Transform":
        """The preprocessing of a model of transformers or timm, from its folder or its hub name.

        For transformers, `torch` means its default backend, and a Pillow its PIL one. None means
        the library's own: `torch`, or for timm the Pillow that is installed. `use_test_size` takes
        a timm model's `test_input_size` and `test_crop_pct`, if it has them. `revision` pins a
        model on the Hub. Other keywords, such as `max_pixels` or `size`, take the place of the
        keys of a transformers config.
        """
        options: dict[str, Any] = {"arithmetic": arithmetic, "use_test_size": use_test_size}
        if overrides:
            options["overrides"] = json.dumps(overrides, default=_as_json)
        folder = _pretrained.folder_of(model, revision)
        return Transform(_core.from_pretrained(folder, options, _pretrained.installed()).text())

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
        need is decoded, with the options of `decode_image`. With no `seed`, `epoch` or `index` it
        draws as `fresh` does. If one is given, the others are 0. With `channels_first` an array is
        [C,H,W]; if that is None, a shape that looks so is an error.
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
            A contiguous array or tensor to write into, and return. It must not overlap an input.
        pad : bool
            Put zeros below and right of each result, up to the size of `out` or of the largest.
        sizes : array | None
            Is given each result's height and width, as [N,2].
        failures : dict | None
            Is given the message of each input that failed, by its position, in place of an error.
            Their rows are zeros. If all fail, an axis that would depend on the input is empty.
        """
        if isinstance(images, str | os.PathLike) or is_file_content(images):
            raise ArgumentError("batch: expected a list of images, found one")
        key, tolerates = self._key(seed, epoch, None), failures is not None
        data, found, failed = self._handle.batch(
            _columns.as_dataset(images, decoding) or list(images),
            self._input,
            key,
            dtype,
            channels_first,
            decoding,
            out,
            pad,
            tolerates,
        )
        if sizes is not None:
            sizes[...] = found
        if failures is not None:
            failures.update(failed)
        return data

    def process(
        self,
        images: Any,
        seed: int | None = None,
        epoch: int | None = None,
        *,
        dtype: "DTypeLike | None" = None,
        framework: Literal["numpy", "torch"] = "numpy",
        failures: dict[int, str] | None = None,
        channels_first: bool | None = None,
        **decoding: "Unpack[ImageOptions]",
    ) -> dict[str, Any]:
        """Every tensor that a model's image processor gives, under its keys, on all threads.

        Parameters
        ----------
        images : image | list | column
            One image, many, or a column of Arrow, NumPy, pandas or polars. A list of lists has the
            images of each conversation, for a family that groups them.
        dtype : dtype | None
            What `pixel_values` is cast to.
        failures : dict | None
            Is given the message of each image that failed, by its position, in place of an error.
            Those images are left out. If all fail, the result is empty.
        """
        if framework not in ("numpy", "torch"):
            raise ValueError(f"process: framework: {framework!r} is not one of numpy, torch")
        groups: list[int] = []
        inputs = _columns.as_dataset(images, decoding) or (
            [images] if _is_one(images) else list(images)
        )
        if isinstance(inputs, list) and any(isinstance(each, list | tuple) for each in inputs):
            if not all(isinstance(each, list | tuple) for each in inputs):
                raise ArgumentError("process: expected a list of images, or of lists of them")
            groups, inputs = list(map(len, inputs)), [x for group in inputs for x in group]
        outputs, failed = self._handle.process(
            inputs,
            self._input,
            self._key(seed, epoch, None),
            dtype,
            channels_first,
            decoding,
            groups,
            failures is not None,
            framework == "torch",
        )
        if failures is not None:
            failures.update(failed)
        return outputs

    def shapes(self, height: int, width: int) -> dict[str, tuple[int, ...]]:
        """The shapes that `process` gives for one upright RGB image of this size."""
        return self._handle.shapes(height, width)

    def _key(self, seed: int | None, epoch: int | None, index: int | None) -> tuple[int, int, int]:
        if seed is None and epoch is None and index is None and self._handle.draws():
            seed = random.getrandbits(64)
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
        if image is None:
            raise ArgumentError("image: expected a path, a file's bytes or pixels, found None")
        # An array would not tell to_rgb of a palette, of CMYK or of a colour that is transparent.
        if is_pillow_image(image) and (image.mode != "RGB" or "transparency" in image.info):
            first = str(self).partition(" | ")[0]
            if first.startswith("to_rgb("):
                return (_over_white(image) if "over_white=True" in first else image).convert("RGB")
        return image

    def fresh(
        self,
        image: ArrayLike,
        *,
        dtype: "DTypeLike | None" = None,
        channels_first: bool | None = None,
    ) -> Array:
        """A call with no seed, epoch or index, and so with new draws each time.

        Its seed comes from Python's `random`, which a DataLoader seeds in each worker.
        """
        return self(image, dtype=dtype, channels_first=channels_first)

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

    def __getstate__(self) -> _pickles.State:
        attributes = _pickles.attributes_of(self, ("_handle",))
        return _pickles.stamped(text=str(self), attributes=attributes)

    def __setstate__(self, state: _pickles.State) -> None:
        vars(self).update(_pickles.checked(state)["attributes"])
        Transform.__init__(self, state["text"])


def _is_one(images: Any) -> bool:
    if isinstance(images, str | os.PathLike) or is_file_content(images) or is_pillow_image(images):
        return True
    return images is None or getattr(images, "ndim", None) in (2, 3)


def _as_json(value: Any) -> Any:
    """NumPy's numbers and arrays, and transformers' own sizes."""
    return value.tolist() if hasattr(value, "tolist") else dict(value)


def _over_white(image: Any) -> Any:
    if "A" not in image.getbands() and image.info.get("transparency") is None:
        return image
    ground = sys.modules["PIL.Image"].new("RGBA", image.size, "white")
    ground.alpha_composite(image.convert("RGBA"))
    return ground


Steps: TypeAlias = str | Transform | Callable[..., Any]  # The last is one of torchvision's.
Views: TypeAlias = Mapping[str, Steps]


def text_of(steps: Steps) -> str:
    return steps if isinstance(steps, str) else str(Transform(steps))
