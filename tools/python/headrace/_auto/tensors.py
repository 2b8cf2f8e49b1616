"""The end of a pipeline in torchvision or timm: to a tensor, and normalised."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from headrace import _core
from headrace._auto import checks, switch, tally
from headrace._auto.patching import belongs_to, intercept
from headrace._auto.pending import node_of
from headrace._auto.recording import Node, Step
from headrace._types import Array

_Original = Callable[..., Any]

_is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)


def _is_eager() -> bool:
    """Whether nothing traces or overrides the operations that a hook would skip."""
    return not (
        torch._C._get_tracing_state()
        or torch._C._len_torch_function_stack()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._functorch.peek_interpreter_stack()
    )


def _view(tensor: torch.Tensor) -> Array:
    return _core.view_floats(tensor.data_ptr(), tensor.shape, tensor.stride())


def _is_same(ours: torch.Tensor, theirs: torch.Tensor) -> bool:
    layouts = [(type(each), each.dtype, each.shape, each.stride()) for each in (ours, theirs)]
    return layouts[0] == layouts[1] and np.array_equal(_view(ours), _view(theirs), equal_nan=True)


def _loaded_node(image: Any) -> Node | None:
    """The recording of an image that may become a float32 tensor in one pass."""
    if getattr(image, "_im", True) is None and belongs_to(getattr(image, "load", None), "PIL"):
        image.load()
    node = node_of(image)
    if node is None or min(node.size) < 2 or not belongs_to(image.tobytes, "PIL"):
        return None
    return node if torch.get_default_dtype() is torch.float32 and _is_eager() else None


def _tensor_of(node: Node, steps: list[Step], *, is_interleaved: bool = False) -> torch.Tensor:
    channels, height, width = shape = node.shape
    is_planar = channels > 1 and not is_interleaved
    strides = (height * width, width, 1) if is_planar else (1, width * channels, channels)
    out = torch.empty_strided(shape, strides, dtype=torch.float32)
    node.write(_core.view_floats(out.data_ptr(), shape, strides), steps)
    return out


def _in_place_of(
    name: Any, node: Node, ours: Callable[[Node], torch.Tensor], theirs: _Original
) -> torch.Tensor | None:
    """`ours(node)`, unless that differs from what `theirs` makes of Pillow's image."""

    def check(_: Any) -> bool:
        sample, image = checks.sample(node.mode)
        return _is_same(ours(sample), theirs(checks.as_image(image)))

    if not checks.agrees((name, node.mode), check):
        return None
    tensor = ours(node)
    if node.expected is not None:
        with switch.turned(False):
            checks.require(_is_same(tensor, theirs(checks.as_image(node.expected))), "to_tensor")
    return tensor


_DIVIDES: Step = "to_tensor", {}
_MULTIPLIES: Step = "to_dtype", {"scale": True}


def _to_tensor(original: _Original, pic: Any) -> Any:
    if not _is_compiling() and (node := _loaded_node(pic)) is not None:
        tensor = _in_place_of("to_tensor", node, lambda n: _tensor_of(n, [_DIVIDES]), original)
        if tensor is not None:
            return tensor
    return original(pic)


def _normalizing(mean: Any, std: Any) -> Step | None:
    """None unless each is three floats of the usual kind."""
    if type(mean) is type(std) is torch.Tensor and mean.dtype is std.dtype is torch.float32:
        is_plain = mean.is_cpu and std.is_cpu and not (mean.requires_grad or std.requires_grad)
        mean, std = (mean.tolist(), std.tolist()) if is_plain else (None, None)
    if not (type(mean) in (list, tuple) and type(std) in (list, tuple)):
        return None
    if not (len(mean) == len(std) == 3 and {*map(type, mean), *map(type, std)} <= {float, int}):
        return None
    is_usual = min(std) > 1e-9 and sum(std) + sum(map(abs, mean)) < 1e9
    return ("normalize", {"mean": mean, "std": std}) if is_usual else None


def _normalized(tensor: torch.Tensor, step: Step) -> torch.Tensor:
    start = time.perf_counter()
    out = torch.empty_like(tensor)
    _core.replay(_view(tensor), [step], _view(out))
    tally.native(("normalize",), time.perf_counter() - start)
    return out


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


def _normalize(original: _Original, *args: Any, **kwargs: Any) -> Any:
    def check(_: str) -> bool:
        numbers: Any = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}
        node = checks.sample("RGB")[0]
        tensors = [_tensor_of(node, [_DIVIDES], is_interleaved=way) for way in (False, True)]
        pairs = ((_normalized(t, ("normalize", numbers)), original(t, **numbers)) for t in tensors)
        return all(_is_same(*pair) for pair in pairs)

    if _is_compiling() or not args or type(args[0]) is not torch.Tensor or not switch.is_on():
        return original(*args, **kwargs)
    given = dict(zip(("tensor", "mean", "std", "inplace"), args, strict=False), **kwargs)
    is_usual = not given.get("inplace") and _is_eager() and _is_plain_rgb(args[0])
    step = _normalizing(given.get("mean"), given.get("std")) if is_usual else None
    if step is None or not checks.agrees(f"{original.__module__}.normalize", check):
        return original(*args, **kwargs)
    out = _normalized(args[0], step)
    if "--verify" in switch.flags:
        checks.require(_is_same(out, original(*args, **kwargs)), "normalize")
    return out


class _Tail(NamedTuple):
    """Transforms that end with a Normalize, and which can be one pass with the recording."""

    scaling: Step
    is_interleaved: bool
    functions: tuple[tuple[str, str], ...]  # What they call, by module and name.


_T = "torchvision.transforms"
_CLASSIC = _Tail(
    _DIVIDES,
    False,
    ((f"{_T}.functional", "to_tensor"), (f"{_T}.functional", "normalize")),
)
_CONVERTED = _Tail(
    _DIVIDES,
    True,
    tuple((f"{_T}.functional", n) for n in ("pil_to_tensor", "convert_image_dtype", "normalize")),
)
_V2 = _Tail(
    _MULTIPLIES,
    True,
    tuple(
        (f"{_T}.v2.functional", n) for n in ("pil_to_tensor", "to_image", "to_dtype", "normalize")
    ),
)
_NORMALIZE, _V2_END = (
    f"{_T}.transforms.Normalize",
    (f"{_T}.v2._misc.ToDtype", f"{_T}.v2._misc.Normalize"),
)
_TAILS: dict[tuple[str, ...], _Tail] = {
    (f"{_T}.transforms.ToTensor", _NORMALIZE): _CLASSIC,
    (f"{_T}.transforms.PILToTensor", f"{_T}.transforms.ConvertImageDtype", _NORMALIZE): _CONVERTED,
    ("timm.data.transforms.MaybeToTensor", _NORMALIZE): _CLASSIC,
    (f"{_T}.v2._type_conversion.PILToTensor", *_V2_END): _V2,
    (f"{_T}.v2._type_conversion.ToImage", *_V2_END): _V2,
}
_STARTS = {names[0].rpartition(".")[2]: len(names) for names in _TAILS}


def _is_stock(transform: Any) -> bool:
    if not isinstance(transform, torch.nn.Module):
        return belongs_to(type(transform).__call__, "timm", "torchvision")
    methods = transform.forward, getattr(type(transform), "transform", transform.forward)
    has_hooks = transform._forward_hooks or transform._forward_pre_hooks
    return not has_hooks and all(belongs_to(method, "torchvision") for method in methods)


def _fused(transforms: Sequence[Any], image: Any) -> torch.Tensor | None:
    """What these transforms make of a recorded image, or None."""
    node = _loaded_node(image)
    if node is None or node.mode != "RGB":
        return None
    names = tuple(f"{type(each).__module__}.{type(each).__name__}" for each in transforms)
    tail, module = _TAILS.get(names), torch.nn.modules.module
    if tail is None or module._global_forward_hooks or module._global_forward_pre_hooks:
        return None
    functions = (getattr(sys.modules[owner], name) for owner, name in tail.functions)
    if not all(map(_is_stock, transforms)) or not all(
        belongs_to(f, "torchvision") for f in functions
    ):
        return None
    cast, last = transforms[-2:]
    step = _normalizing(last.mean, last.std)
    is_to_unit = tail is _CLASSIC or (
        cast.dtype is torch.float32 and getattr(cast, "scale", True) is True
    )
    if step is None or not is_to_unit:
        return None

    def ours(node: Node) -> torch.Tensor:
        tensor = _tensor_of(node, [tail.scaling, step], is_interleaved=tail.is_interleaved)
        is_wrapped = names[0].endswith("ToImage")
        return sys.modules["torchvision.tv_tensors"].Image(tensor) if is_wrapped else tensor

    def theirs(image: Any) -> Any:
        for transform in transforms:
            image = transform(image)
        return image

    return _in_place_of(names, node, ours, theirs)


def _compose(original: _Original, self: Any, *inputs: Any, **named: Any) -> Any:
    """Compose's own loop, but with a tail as one pass."""
    if _is_compiling() or named or len(inputs) != 1 or not switch.has_recorded:
        return original(self, *inputs, **named)
    transforms = self.transforms
    if type(transforms) is not list or not transforms:
        return original(self, *inputs)
    value, skipped = inputs[0], 0
    for place, transform in enumerate(transforms):
        count = _STARTS.get(type(transform).__name__, 0)
        if count and (tensor := _fused(transforms[place : place + count], value)) is not None:
            value, skipped = tensor, place + count
        elif place >= skipped:
            value = transform(value)
    return value


def hook_to_tensor(module: Any) -> None:
    intercept(module, "to_tensor", _to_tensor)


def hook_normalize(module: Any) -> None:
    intercept(module, "normalize_image" if ".v2." in module.__name__ else "normalize", _normalize)


def hook_compose(module: Any) -> None:
    intercept(module, "forward" if ".v2." in module.__name__ else "__call__", _compose, "Compose")


_is_eager()  # If this version of PyTorch cannot tell, the import fails and nothing is hooked.
