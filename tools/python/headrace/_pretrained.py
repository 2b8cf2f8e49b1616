"""A model's configs, wherever they are, and the library that would read them."""

import functools
import importlib.metadata
import os
import re
import sys
from typing import Any

import numpy as np

from headrace._images import pillow_arithmetic
from headrace._types import PathLike

_CONFIGS = ["config.json", "preprocessor_config.json", "processor_config.json"]


def folder_of(model: PathLike, revision: str | None = None) -> PathLike:
    """`model` itself, unless it is no folder and could be a name on the Hugging Face Hub."""
    name = model.removeprefix("hf-hub:") if isinstance(model, str) else ""
    if os.path.exists(model) or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        if revision is not None:
            raise ValueError(f"from_pretrained: revision needs a name on the Hub, not {model!s}")
        return model
    try:
        hub = importlib.import_module("huggingface_hub")
    except ImportError:
        raise FileNotFoundError(
            f"{name}: there is no such folder. For a name on the Hub, install huggingface_hub"
        ) from None
    return str(hub.snapshot_download(name, revision=revision, allow_patterns=_CONFIGS))


def installed() -> tuple[str, bool, bool, bool]:
    """What else decides the bits here: Pillow's arithmetic, transformers' way with alpha, and
    whether PyTorch has one thread and fuses places."""
    torch = sys.modules.get("torch")
    variant = (torch.get_num_threads() == 1, _fuses_places(torch)) if torch else (False, False)
    return pillow_arithmetic(), transformers_drops_alpha(), *variant


@functools.cache
def _fuses_places(torch: Any) -> bool:
    """This depends on its compiler. A ramp from 0 to 1 is resized into the places themselves."""
    ramp = torch.tensor([[[[0, 1]]]], dtype=torch.float32, device="cpu")
    places = torch.nn.functional.interpolate(ramp, (1, 201), mode="bilinear").numpy().ravel()
    unfused = np.float32(2) / np.float32(201) * np.arange(0.5, 201, dtype=np.float32) - 0.5
    return not np.array_equal(places[60:140], unfused[60:140])


def transformers_drops_alpha() -> bool:
    """Whether a transformers is installed that does not yet lay an image with alpha over white."""
    try:
        version = importlib.metadata.version("transformers")
    except importlib.metadata.PackageNotFoundError:
        return False
    return [int(number) for number in re.findall(r"\d+", version)] < [5, 21]
