"""Runs an image processor of transformers natively, when it is given recorded images."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from headrace import _core, _pretrained
from headrace._auto import checks, switch, tally
from headrace._auto.patching import belongs_to, intercept
from headrace._auto.pending import expected, node_of
from headrace._transform import Transform

_MOST_CONFIGS = 64

# These say how the library works, or what it gives its tensors in, and not what they hold.
_NOT_OPTIONS = {"return_tensors", "disable_grouping", "device", "input_data_format"}

# By a processor's class, attributes and options: its transform, or the reason why it has none.
_transforms: dict[str, Transform | str] = {}


def _is_stock(processor: Any) -> bool:
    """A subclass, a model's own code or a patch might do anything."""
    kind = type(processor)
    if not kind.__module__.startswith("transformers.models."):
        return False
    classes = [each for each in kind.__mro__ if each.__module__.startswith("transformers.")]
    members = [value for each in (processor, *classes) for value in vars(each).values()]
    functions = [value for value in members if hasattr(value, "__globals__")]
    return all(belongs_to(function, "transformers", "huggingface_hub") for function in functions)


def _is_same(ours: dict[str, Any], theirs: Any) -> bool:
    torch = sys.modules["torch"]
    return ours.keys() == theirs.keys() and all(
        value.dtype == theirs[name].dtype and torch.equal(value, theirs[name])
        if torch.is_tensor(value)
        else value == theirs[name]
        for name, value in ours.items()
    )


def _run(transform: Transform, groups: list[list[Any]], is_nested: bool) -> dict[str, Any]:
    """`groups` has [C,H,W] arrays."""
    images = groups if is_nested else groups[0]
    return transform.process(images, framework="torch", channels_first=True)


def _probed(processor: Any, options: dict[str, Any]) -> Transform | str:
    given = {key: value for key, value in options.items() if key not in _NOT_OPTIONS}
    if "size" in given:  # The library lets these attributes win over a call's size.
        limits = {key: getattr(processor, key, None) for key in ("min_pixels", "max_pixels")}
        given = {key: value for key, value in limits.items() if value is not None} | given
    try:
        keywords = {"overrides": json.dumps(given, default=dict)}
        config = json.dumps(processor.to_dict(), default=dict)
        transform = Transform(_core.from_config(config, keywords, _pretrained.installed()).text())
        # Two shapes show the padding and the order, and one is enlarged in any case.
        noise = np.tile(checks.sample("RGB")[0].settle(), (1, 12, 14))
        arrays = [noise[:, :331, :500], noise[:, :90, :70]]
        pillow = sys.modules["PIL.Image"]
        images = [pillow.fromarray(array.transpose(1, 2, 0)) for array in arrays]
        with switch.turned(False), tally.ignoring():
            try:
                theirs = processor.preprocess(images, **options)
            except (RuntimeError, ValueError):  # It may not join images of two shapes.
                theirs, arrays = processor.preprocess(images[:1], **options), arrays[:1]
        if _is_same(_run(transform, [arrays], is_nested=False), theirs):
            return transform
    except Exception as error:  # Whatever is wrong, the library will say so itself.
        return str(error)
    return "it differs from the installed library's"


def _transform_of(processor: Any, options: dict[str, Any]) -> Transform | str:
    if options.get("return_tensors") != "pt" or options.get("device") not in (None, "cpu"):
        return "its results are not PyTorch's tensors on the CPU"
    if getattr(processor, "backend", None) != "torchvision" or not _is_stock(processor):
        return "it is a subclass, a patched one, or not of the default backend"
    threads = sys.modules["torch"].get_num_threads()
    key = repr((type(processor), vars(processor), options, threads == 1))
    if key not in _transforms and len(_transforms) < _MOST_CONFIGS:
        _transforms[key] = _probed(processor, options)
    return _transforms.get(key, "the program has too many configs")


def _preprocess(
    original: Callable[..., Any], self: Any, images: Any, *args: Any, **options: Any
) -> Any:
    listed = list(images) if isinstance(images, list | tuple) else [images]
    is_nested = bool(listed) and all(isinstance(each, list | tuple) for each in listed)
    groups = listed if is_nested else [listed]
    flat = [image for group in groups for image in group]
    for image in flat if switch.is_on() else ():
        if getattr(image, "_im", True) is None and belongs_to(image.load, "PIL"):
            image.load()
    # LLaVA-OneVision passes on the sizes of the groups, and other classes their annotations.
    sizes = list(map(len, groups)) if is_nested else [1] * len(flat)
    has_more = any(arg is not None and not (type(arg) is list and arg == sizes) for arg in args)
    if has_more or not flat or not all(node_of(x) and "transparency" not in x.info for x in flat):
        return original(self, images, *args, **options)
    transform, start = _transform_of(self, options), time.perf_counter()
    if isinstance(transform, str):
        result = original(self, images, *args, **options)
        tally.slow(f"{type(self).__name__}: {transform}", time.perf_counter() - start)
        return result
    nodes: Any = [list(map(node_of, group)) for group in groups]
    arrays = [[node.settle() for node in group] for group in nodes]
    start = time.perf_counter()
    try:
        outputs = _run(transform, arrays, is_nested)
    except ValueError:  # The program expects the library's own error.
        return original(self, images, *args, **options)
    tally.native((type(self).__name__,), time.perf_counter() - start)
    if "--verify" in switch.flags:
        real = [[checks.as_image(expected(node)) for node in group] for group in nodes]
        theirs = original(self, real if is_nested else real[0], *args, **options)
        checks.require(_is_same(outputs, theirs), type(self).__name__)
    return importlib.import_module("transformers.image_processing_base").BatchFeature(outputs)


def hook(module: Any) -> None:
    intercept(module, "preprocess", _preprocess, "BaseImageProcessor")
