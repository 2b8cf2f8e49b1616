"""A model's configs, wherever they are, and the library that would read them."""

import importlib.metadata
import os
import re

from headrace._types import PathLike

_CONFIGS = ["config.json", "preprocessor_config.json", "processor_config.json"]


def folder_of(model: PathLike) -> PathLike:
    """`model` itself, unless it is no folder and could be a name on the Hugging Face Hub."""
    if not isinstance(model, str) or os.path.exists(model):
        return model
    name = model.removeprefix("hf-hub:")
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        return model
    try:
        hub = importlib.import_module("huggingface_hub")
    except ImportError:
        raise FileNotFoundError(
            f"{model}: there is no such folder. For a name on the Hub, install huggingface_hub"
        ) from None
    return str(hub.snapshot_download(name, allow_patterns=_CONFIGS))


def transformers_drops_alpha() -> bool:
    """Whether a transformers is installed that does not yet lay an image with alpha over white."""
    try:
        version = importlib.metadata.version("transformers")
    except importlib.metadata.PackageNotFoundError:
        return False
    return [int(number) for number in re.findall(r"\d+", version)] < [5, 21]
