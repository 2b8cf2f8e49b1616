"""Transform text, taken apart and run by the libraries that are its references."""

import ast
import functools
import re
from typing import Any

import headrace as hr
import numpy as np
import torch
from PIL import Image, ImageFilter
from torchvision.transforms import InterpolationMode, functional, v2

# Text without an arithmetic means Pillow 12's, so a comparison with a later one names that.
PILLOW: Any = f"pillow{Image.__version__.partition('.')[0]}"

Step = tuple[str, dict[str, Any]]

_NAMED_OTHERWISE = {
    "horizontal_flip": "hflip",
    "vertical_flip": "vflip",
    "grayscale": "to_grayscale",
}


def as_installed(text: str) -> str:
    """`text`, with resizes that have the arithmetic of the installed Pillow."""
    named = rf"\g<0>arithmetic={PILLOW}, "
    return text if PILLOW == "pillow12" else re.sub(r"resize(d_crop)?\(", named, text)


def plain_steps(text: str) -> list[Step]:
    """The name and the arguments of each step."""

    def value(node: ast.expr) -> Any:
        return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)

    calls: Any = [ast.parse(call.strip(), mode="eval").body for call in text.split("|") if call]
    return [(call.func.id, {k.arg: value(k.value) for k in call.keywords}) for call in calls]


def apply_step(image: Any, step: Step) -> Any:
    name, arguments = step
    if "interpolation" in arguments:
        arguments["interpolation"] = InterpolationMode(arguments["interpolation"])
    if arguments.get("fill", 0) is None:
        del arguments["fill"]
    if "fill" in arguments:
        fill = np.array(arguments["fill"], int).tolist()
        arguments["fill"] = tuple(fill) if isinstance(fill, list) else fill
    arguments.pop("alpha", None)
    if arguments.get("arithmetic") == PILLOW:
        del arguments["arithmetic"]
    if name == "center_crop":
        return functional.center_crop(image, arguments["size"])
    if name == "erase":
        box = [arguments[key] for key in ("top", "left", "height", "width")]
        return functional.erase(image, *box, torch.tensor(arguments["value"]).reshape(-1, 1, 1))
    if name == "to_dtype":
        dtype = getattr(torch, arguments["dtype"])
        return v2.functional.to_dtype(functional.pil_to_tensor(image), dtype, arguments["scale"])
    if name == "pillow_gaussian_blur":
        return image.filter(ImageFilter.GaussianBlur(arguments["radius"]))
    if name == "warp":
        matrix, fill = arguments["matrix"], arguments.get("fill", 0)
        method = Image.Transform.AFFINE if len(matrix) == 6 else Image.Transform.PERSPECTIVE
        resample = functional.pil_modes_mapping[arguments["interpolation"]]
        fill = fill if isinstance(fill, tuple) else (fill,) * len(image.getbands())
        return image.transform(image.size, method, matrix, resample, fillcolor=fill)
    return getattr(functional, _NAMED_OTHERWISE.get(name, name))(image, **arguments)


def expected(transform: hr.Transform, image: Any, **key: Any) -> Any:
    """What the libraries make of a PIL image, with the draws that `transform` makes."""
    shape = (image.height, image.width, len(image.getbands()))
    result = functools.reduce(apply_step, plain_steps(transform.resolve(shape, **key)), image)
    return result if torch.is_tensor(result) else functional.pil_to_tensor(result)


def assert_same_distribution(ours: Any, theirs: Any) -> None:
    """Kolmogorov and Smirnov's test on each column, at a level of about one in a million."""
    for a, b in zip(np.sort(ours, axis=0).T, np.sort(theirs, axis=0).T, strict=True):
        points = np.concatenate([a, b])
        shares = [np.searchsorted(side, points, "right") / len(side) for side in (a, b)]
        assert np.abs(shares[0] - shares[1]).max() < 2.7 * np.sqrt(1 / len(a) + 1 / len(b))
