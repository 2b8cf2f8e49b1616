import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from headrace import _core
from headrace._errors import ArgumentError
from headrace._torchvision import INEXACT, Translator
from headrace._types import Array, ArrayLike, DTypeLike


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

    def __call__(
        self,
        image: ArrayLike,
        seed: int | None = None,
        epoch: int | None = None,
        index: int | None = None,
        *,
        dtype: "DTypeLike | None" = None,
        channels_first: bool | None = None,
    ) -> Array:
        """One [H,W,C] or [H,W] image in, [C,H,W] out, in the steps' own dtype or `dtype`.

        `seed`, `epoch` and `index` are 0 unless given. With `channels_first` the image is [C,H,W];
        if that is None, a shape that looks so is an error.
        """
        if seed is None and epoch is None and index is None and self._handle.draws():
            _core.warn(
                f"transform: {self} was called with no seed, epoch or index, so every image gets "
                "the same draws. Give them, or call its method `fresh`"
            )
        key = (
            0 if seed is None else seed,
            0 if epoch is None else epoch,
            0 if index is None else index,
        )
        return self._handle.apply(image, key, dtype, channels_first)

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
