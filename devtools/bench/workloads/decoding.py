"""Whole images from their bytes."""

import functools
import io
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import Image, cv2, hr, torch, torchvision
from devtools.bench.workload import FASTEST, OPERATORS, Contenders, Run, workload


def _decoding(suffix: str, options: dict[str, Any], run: Run) -> Contenders:
    def write(folder: Path) -> None:
        folder.mkdir()
        photos = sorted(run.source("photos").glob("*/*.jpg"))
        for number, photo in enumerate(photos[:: len(photos) // 10][:10]):
            Image.open(photo).convert("RGB").resize((480, 360)).save(
                folder / f"{number}.{suffix}", **options
            )

    files = [bytearray(file.read_bytes()) for file in sorted(run.file(suffix, write).iterdir())]
    decoders = {
        "headrace": lambda file: hr.decode_image(file),
        "Pillow": lambda file: np.asarray(Image.open(io.BytesIO(file))),
        "OpenCV": lambda file: cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB),
        "torchvision": lambda file: (
            torchvision.io.decode_image(torch.frombuffer(file, dtype=torch.uint8))
            .numpy()
            .transpose(1, 2, 0)
        ),
    }
    return {
        name: functools.partial(lambda each: [*map(each, files)], decode)
        for name, decode in decoders.items()
    }


@workload(OPERATORS, "decode ten RGB PNGs of 480 by 360", {FASTEST: 2})
def decode_png(run: Run) -> Contenders:
    return _decoding("png", {}, run)


@workload(OPERATORS, "decode ten progressive JPEGs of 480 by 360", {FASTEST: 1.3})
def decode_progressive(run: Run) -> Contenders:
    return _decoding("jpg", {"progressive": True, "quality": 90}, run)
