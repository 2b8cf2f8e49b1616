"""torchvision's functions that leave Pillow for NumPy or for tensors. timm calls them too."""

import sys
import time
import types
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from PIL import Image

from headrace import _core
from headrace._auto import checks, switch, tally
from headrace._auto.patching import StandIn, belongs_to, intercept
from headrace._auto.recording import Node
from headrace._types import Array

_Original = Callable[..., Any]

_is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)


def _is_eager() -> bool:
    """Whether nothing traces or overrides the operations that a hook would skip."""
    return not (
        _is_compiling()
        or torch._C._get_tracing_state()
        or torch._C._len_torch_function_stack()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._functorch.peek_interpreter_stack()
    )


def _node_of(image: Any, *methods: str) -> Node | None:
    """The image's recording, unless the program has replaced one of these methods."""
    if not isinstance(getattr(image, "_im", None), StandIn) or "transparency" in image.info:
        return None
    if not all(belongs_to(getattr(image, name), "PIL") for name in methods):
        return None
    node: Node | None = sys.modules["headrace._auto.pillow"].node_of(image)
    return node


def _view(tensor: torch.Tensor) -> Array:
    """`tensor.numpy()` would forbid resizing the tensor ever after."""
    strides = [4 * stride for stride in tensor.stride()]
    layout = {"shape": (*tensor.shape,), "strides": (*strides,), "typestr": "<f4"}
    layout |= {"data": (tensor.data_ptr(), False), "version": 3}  # type: ignore[dict-item]
    return np.asarray(types.SimpleNamespace(__array_interface__=layout))


def _is_same(ours: torch.Tensor, theirs: torch.Tensor) -> bool:
    is_alike = (ours.dtype, ours.stride()) == (theirs.dtype, theirs.stride())
    return is_alike and np.array_equal(_view(ours), _view(theirs), equal_nan=True)


def _tensor_of(node: Node) -> torch.Tensor:
    channels, height, width = node.shape
    strides = (height * width if channels > 1 else 1, width, 1)
    out = torch.empty_strided(node.shape, strides, dtype=torch.float32)
    node.write(_view(out), ("to_tensor", {}))
    return out


def _to_tensor(original: _Original, pic: Any) -> Any:
    def check(_: str) -> bool:
        samples = map(checks.sample, ("RGB", "L"))
        return all(_is_same(_tensor_of(n), original(checks.as_image(i))) for n, i in samples)

    if _is_compiling() or not isinstance(pic, Image.Image) or not switch.is_on():
        return original(pic)
    if getattr(pic, "_im", True) is None:
        pic.load()
    node = _node_of(pic, "tobytes")
    is_usual = node and min(node.size) > 1 and torch.get_default_dtype() is torch.float32
    if not (node and is_usual and _is_eager() and checks.agrees("to_tensor", check)):
        return original(pic)
    tensor = _tensor_of(node)
    if node.expected is not None:
        checks.require(_is_same(tensor, original(checks.as_image(node.expected))), "to_tensor")
    return tensor


def _normalized(tensor: torch.Tensor, mean: Any, std: Any) -> torch.Tensor:
    start = time.perf_counter()
    out = torch.empty_like(tensor)
    _core.replay(_view(tensor), [("normalize", {"mean": mean, "std": std})], _view(out))
    tally.native(["normalize"], time.perf_counter() - start)
    return out


def _numbers(values: Any) -> Any:
    """Three floats, or None."""
    if type(values) is torch.Tensor and values.is_cpu and not values.requires_grad:
        values = values.tolist()
    is_three = type(values) in (list, tuple) and len(values) == 3
    return values if is_three and all(type(value) is float for value in values) else None


def _normalize(original: _Original, *args: Any, **kwargs: Any) -> Any:
    def check(_: str) -> bool:
        planar = _tensor_of(checks.sample("RGB")[0])
        numbers = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
        tensors = planar, planar.permute(1, 2, 0).contiguous().permute(2, 0, 1)
        return all(_is_same(_normalized(t, *numbers), original(t, *numbers)) for t in tensors)

    if _is_compiling() or not args or type(args[0]) is not torch.Tensor or not switch.is_on():
        return original(*args, **kwargs)
    given = dict(zip(("tensor", "mean", "std", "inplace"), args, strict=False), **kwargs)
    tensor, mean, std = args[0], _numbers(given.get("mean")), _numbers(given.get("std"))
    if mean and std and not given.get("inplace") and _is_eager() and _is_plain_rgb(tensor):
        try:
            if checks.agrees(f"{original.__module__}.normalize", check):
                out = _normalized(tensor, mean, std)
                if "--verify" in switch.flags:
                    checks.require(_is_same(out, original(*args, **kwargs)), "normalize")
                return out
        except ValueError:  # torchvision has its own answer to such a mean or std.
            pass
    return original(*args, **kwargs)


def _is_plain_rgb(tensor: torch.Tensor) -> bool:
    if tensor.dtype is not torch.float32 or not tensor.is_cpu or tensor.requires_grad:
        return False
    if tensor.layout is not torch.strided or tensor.is_nested or tensor.is_neg():
        return False
    if tensor.ndim != 3 or torch.autograd.forward_ad._current_level >= 0:
        return False
    channels, height, width = tensor.shape
    is_dense = tensor.stride() in ((height * width, width, 1), (1, 3 * width, 3))
    return channels == 3 and min(height, width) > 1 and is_dense


def _recolouring(record: Callable[[Node, Any], Node | None], *tried: Any) -> Callable[..., Any]:
    """The hook of a function of an image and one more argument, which is checked with `tried`."""

    def hook(original: _Original, *args: Any, **kwargs: Any) -> Any:
        def check(_: str) -> bool:
            node, image = checks.sample("RGB")
            pairs = ((record(node, each), original(checks.as_image(image), each)) for each in tried)
            return all(
                checks.is_same(ours, theirs.im) and not theirs.info for ours, theirs in pairs
            )

        node = _node_of(args[0], "convert", "split", "tobytes") if args else None
        rest = [*args[1:], *kwargs.values()]
        result = record(node, rest[0]) if node is not None and len(rest) == 1 else None
        if node is None or result is None or not checks.agrees(original.__name__, check):
            return original(*args, **kwargs)
        pending = sys.modules["headrace._auto.pending"]
        if "--verify" in switch.flags:
            with switch.turned(False):
                result.expected = original(checks.as_image(pending.expected(node)), *rest).im
        return checks.as_image(pending.Pending(result))

    return hook


def _hue(node: Node, factor: Any) -> Node | None:
    is_usual = node.mode == "RGB" and isinstance(factor, float) and -0.5 <= factor <= 0.5
    return node.then("adjust_hue", hue_factor=float(factor)) if is_usual else None


def _grey(node: Node, channels: Any) -> Node | None:
    is_usual = node.mode == "RGB" and type(channels) is int and channels == 3
    return node.then("grayscale", num_output_channels=3) if is_usual else None


def hook_pillow_functions(module: Any) -> None:
    intercept(module, "adjust_hue", _recolouring(_hue, -0.31, 0.07))
    intercept(module, "to_grayscale", _recolouring(_grey, 3))


def hook_to_tensor(module: Any) -> None:
    intercept(module, "to_tensor", _to_tensor)


def hook_normalize(module: Any) -> None:
    intercept(module, "normalize", _normalize)


def hook_v2(module: Any) -> None:
    intercept(module, "normalize_image", _normalize)


_is_eager()  # If this version of PyTorch cannot tell, the import fails and nothing is hooked.
