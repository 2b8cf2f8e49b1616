"""A model's folder, under headrace and under its own library."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import headrace as hr
import numpy as np
from PIL import Image
from transformers import AutoImageProcessor

from tests.differential.steps import PILLOW
from tests.support.python import assert_same_bits


def awkward_files(huge: bool = False) -> Iterator[bytes]:
    """Ordinary, grey, with alpha, tiny and very tall; and on request of 12 megapixels."""
    shapes = [(375, 500, 3), (333, 251, 3), (241, 230), (250, 303, 4), (5, 7, 3), (1900, 17, 3)]
    rng = np.random.default_rng(0)
    for shape in shapes + [(3000, 4000, 3)] * huge:
        file = io.BytesIO()
        Image.fromarray(rng.integers(0, 256, shape, np.uint8)).save(
            file, "png" if shape[-1] == 4 else "jpeg"
        )
        yield file.getvalue()


def assert_same(transform: hr.Transform, theirs: Any, files: list[bytes]) -> None:
    for file in files:
        image = Image.open(io.BytesIO(file))
        assert_same_bits(transform(file), theirs(image.convert("RGB")), (image, str(transform)))


def assert_same_as_transformers(model: str | Path, files: list[bytes]) -> None:
    backends: dict[str, Any] = {"torchvision": None, "pil": PILLOW}
    for backend, arithmetic in backends.items():
        processor = AutoImageProcessor.from_pretrained(model, backend=backend)
        assert_same(
            hr.Transform.from_pretrained(model, arithmetic),
            lambda image, run=processor: run(image, return_tensors="pt")["pixel_values"][0],
            files,
        )
