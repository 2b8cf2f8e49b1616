"""A model's preprocessing, and PyTorch's resize."""

import functools
import io
import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import Image, cv2, hr, torch, torchvision, transformers
from devtools.bench.workload import FASTEST, OPERATORS, OURS, TWO_THREADS, Contenders, Run, workload
from devtools.bench.workloads.photos import side_by_side


@workload(OPERATORS, "CLIP's preprocessing of 50 photos, one by one from JPEG bytes", {FASTEST: 3})
def serve_clip(run: Run) -> Contenders:
    def write(folder: Path) -> None:
        folder.mkdir()
        (folder / "preprocessor_config.json").write_text(
            '{"image_processor_type": "CLIPImageProcessor"}'
        )

    folder = run.file("clip", write)
    files = [path.read_bytes() for path in sorted(run.source("photos").glob("*/*.jpg"))[::5][:50]]
    ours = functools.cache(lambda: hr.Transform.from_pretrained(folder))
    theirs = functools.cache(lambda: transformers.AutoImageProcessor.from_pretrained(folder))

    def last_of(serve: Any) -> Any:
        for file in files:
            result = serve(file)
        return result

    def through(decode: Any) -> Any:
        return last_of(lambda file: theirs()(decode(file), return_tensors="pt")["pixel_values"][0])

    def as_tensor(file: bytes) -> Any:
        return torchvision.io.decode_jpeg(
            torch.frombuffer(bytearray(file), dtype=torch.uint8), "RGB"
        )

    return {
        "headrace": lambda: last_of(ours()),
        "transformers, from Pillow": lambda: through(lambda file: Image.open(io.BytesIO(file))),
        "transformers, from torchvision": lambda: through(as_tensor),
    }


def _sheet(run: Run, size: tuple[int, int]) -> bytes:
    name = f"sheet{size[0]}.jpg"
    return run.file(name, lambda path: side_by_side(run, size).save(path, quality=90)).read_bytes()


@workload(
    OPERATORS,
    "a JPEG of 12 megapixels, shrunk to 896",
    {FASTEST: 3, (TWO_THREADS, OURS): 1.6},
    tolerance={"OpenCV": 255},  # It has another filter.
)
def shrink_large(run: Run) -> Contenders:
    file, size = _sheet(run, (4000, 3000)), (896, 1194)
    writable = bytearray(file)
    text = f"resize(size={size}, interpolation=bicubic, arithmetic=torch)"

    def with_torchvision() -> Any:
        pixels = torchvision.io.decode_jpeg(torch.frombuffer(writable, dtype=torch.uint8))
        return torch.nn.functional.interpolate(pixels[None], size, mode="bicubic", antialias=True)[
            0
        ]

    def with_opencv() -> Any:
        pixels = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB)
        return cv2.resize(pixels, size[::-1], interpolation=cv2.INTER_AREA).transpose(2, 0, 1)

    return {
        "headrace": lambda: hr.Transform(text)(file),
        "torchvision": with_torchvision,
        "OpenCV": with_opencv,
    }


_MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "qwen": ("Qwen2VL", {}),
    "siglip2": ("Siglip2", {}),
    "smolvlm": (
        "SmolVLM",
        {"size": {"longest_edge": 2048}, "max_image_size": {"longest_edge": 512}},
    ),
    "llava_next": ("LlavaNext", {"size": {"shortest_edge": 336}, "crop_size": 336}),
}


def _process(model: str, size: tuple[int, int], run: Run) -> Contenders:
    def write_config(folder: Path) -> None:
        folder.mkdir()
        config = {"image_processor_type": f"{_MODELS[model][0]}ImageProcessor", **_MODELS[model][1]}
        (folder / "preprocessor_config.json").write_text(json.dumps(config))

    folder = run.file(model, write_config)
    file = _sheet(run, size)
    ours = functools.cache(lambda: hr.Transform.from_pretrained(folder))
    theirs = functools.cache(lambda: transformers.AutoImageProcessor.from_pretrained(folder))
    return {
        "headrace": lambda: ours().process(file)["pixel_values"],
        "transformers": lambda: theirs()(Image.open(io.BytesIO(file)), return_tensors="pt")[
            "pixel_values"
        ],
    }


for _model, (_label, _size, _target) in itertools.product(
    _MODELS, [("small", (500, 375), 3), ("1080p", (1920, 1080), 3.5), ("large", (4000, 3000), 5)]
):
    _what = f"{_MODELS[_model][0]}'s inputs, from the JPEG bytes of {_size[0]} by {_size[1]}"
    _add = workload(OPERATORS, _what, {"transformers": _target}, name=f"process_{_model}_{_label}")
    _add(functools.partial(_process, _model, _size))


def _resize(before: tuple[int, int], after: tuple[int, int], mode: Any, run: Run) -> Contenders:
    x = run.random(np.uint8, *before, 3)
    # Channels last, in which PyTorch is fastest.
    batch = functools.cache(lambda: torch.from_numpy(x[None]).permute(0, 3, 1, 2))
    return {
        "headrace": lambda: hr.resize(x, after, mode, arithmetic="torch"),
        "PyTorch": lambda: torch.nn.functional.interpolate(
            batch(), after, mode=mode, antialias=True
        )[0].permute(1, 2, 0),
    }


for _name, _before, _after, _mode in (
    ("small", (375, 500), (256, 341), "bilinear"),
    ("up", (375, 500), (800, 1066), "bilinear"),
    ("medium", (1080, 1440), (224, 298), "bicubic"),
    ("huge", (3000, 4000), (224, 298), "bicubic"),
    ("extreme", (3000, 4000), (12, 16), "bicubic"),
):
    _title = f"resize uint8 {[*_before, 3]} to {list(_after)}, {_mode}, as PyTorch".replace(
        ", 3]", ",3]"
    )
    _lead = 1 if _name == "extreme" else 2
    _register = workload(OPERATORS, _title, {"PyTorch": _lead}, name=f"resize_torch_{_name}")
    _register(functools.partial(_resize, _before, _after, _mode))
