"""A dataset's transform as text, with Python steps for what cannot be translated."""

import itertools
import sys
import weakref
from typing import Any

import numpy as np
import torch

from headrace._errors import ArgumentError
from headrace._images import as_planes, is_pillow_image
from headrace._step import step
from headrace._torchvision import Translator, members_of
from headrace._torchvision.translator import Form
from headrace._types import Array


class _InPython:
    """One of the user's transforms, which is given the type of image that it would have had."""

    def __init__(self, transform: Any, kind: type) -> None:
        self.transform, self.kind = transform, kind

    def __call__(self, image: Array) -> Array:
        if issubclass(self.kind, torch.Tensor):
            given = torch.from_numpy(image).as_subclass(self.kind)
        else:
            pixels = image[0] if len(image) == 1 else image.transpose(1, 2, 0)
            given = sys.modules["PIL.Image"].fromarray(pixels)
        result = self.transform(given)
        return np.asarray(result) if isinstance(result, torch.Tensor) else as_planes(result)


_in_python: weakref.WeakValueDictionary[int, _InPython] = weakref.WeakValueDictionary()
_numbers = itertools.count()


@step
def dataloader_transform(image: Array, number: int) -> Array:
    """A transform that headrace.torch.DataLoader runs as Python."""
    return _in_python[number](image)


def _form_of(image: Any) -> Form | None:
    if is_pillow_image(image):
        return "pil" if image.mode in ("L", "RGB") else None
    if not isinstance(image, torch.Tensor) or image.ndim != 3:
        return None
    return {torch.uint8: "uint8", torch.float32: "float"}.get(image.dtype)  # type: ignore[return-value]


class Recipe:
    """Only a run shows what Python code returns, so `image` is taken through the transform."""

    def __init__(self, transform: Any, image: Any) -> None:
        self.costs: list[str] = []
        self._steps: list[_InPython] = []  # The text's numbers are good while these live.
        calls: list[str] = []
        members = [] if transform is None else members_of(transform)
        for position, member in enumerate(members):
            form = _form_of(image)
            if form is None:
                raise ArgumentError(_cannot_go_on(members[position - 1], image))
            calls += self._calls(member, form, type(image))
            image = member(image)
        if not isinstance(image, torch.Tensor):
            raise ArgumentError(_cannot_go_on(transform, image))
        if image.dtype == torch.float64:  # to_tensor() would then divide in float64 too.
            raise ArgumentError("the transform gives float64")
        self.text = " | ".join(calls)
        self.dtype = image.dtype

    def _calls(self, transform: Any, form: Form, kind: type) -> list[str]:
        try:
            return list(Translator(form).calls(transform))
        except ArgumentError as error:
            self.costs.append(
                f"{error}. So it runs as Python, where threads take turns at the GIL, and any "
                "draws that it makes do not repeat"
            )
            number = next(_numbers)
            self._steps.append(_in_python.setdefault(number, _InPython(transform, kind)))
            return [f"dataloader_transform(number={number})"]


def _cannot_go_on(transform: Any, result: Any) -> str:
    name = getattr(transform, "__name__", type(transform).__name__)
    return f"the transform {name} gives {type(result).__name__}, which the next stage cannot take"
