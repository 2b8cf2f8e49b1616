"""torchvision's colour functions on Pillow's images, each as one step.

Hue and grey would go through NumPy. The others would be recorded anyway, but as up to five calls.
"""

from collections.abc import Callable
from typing import Any

from PIL import Image, ImageEnhance

from headrace._auto import checks, switch
from headrace._auto.patching import belongs_to, intercept
from headrace._auto.pending import Pending, expected, node_of
from headrace._auto.recording import Node


def _adjusting(name: str, least: float, most: float) -> Callable[[Node, Any], Node | None]:
    step, parameter = f"adjust_{name}", f"{name}_factor"

    def record(node: Node, factor: Any) -> Node | None:
        is_usual = isinstance(factor, float) and least <= factor <= most
        return node.then(step, **{parameter: float(factor)}) if is_usual else None  # type: ignore[arg-type]

    return record


def _grey(node: Node, channels: Any) -> Node | None:
    is_usual = type(channels) is int and channels == 3
    return node.then("grayscale", num_output_channels=3) if is_usual else None


def _hook(
    record: Callable[[Node, Any], Node | None],
    tried: tuple[Any, ...],
    enhancer: str = "",
) -> Callable[..., Any]:
    """The hook of a function of an image and one more argument, which is checked with `tried`."""

    def is_stock(image: Any) -> bool:
        if not enhancer:
            return belongs_to(image.convert, "PIL") and belongs_to(Image.merge, "PIL")
        kind = getattr(ImageEnhance, enhancer)
        used = kind.__init__, getattr(kind, "enhance", None), Image.blend, image.convert
        return all(belongs_to(function, "PIL") for function in used)

    def result_of(node: Node, image: Any) -> Any:
        result = checks.as_image(Pending(node))
        result.info = image.info.copy() if enhancer == "Color" else {}
        return result

    def hook(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        def check(_: str) -> bool:
            node, core = checks.sample("RGB")
            image = checks.as_image(core)
            image.info["dpi"] = 1
            for argument in tried:
                ours: Any = record(node, argument)
                theirs = original(image, argument)
                if (
                    not checks.is_same(ours, theirs.im)
                    or result_of(ours, image).info != theirs.info
                ):
                    return False
            return True

        given = (*args, *kwargs.values())
        node = node_of(args[0]) if args and len(given) == 2 else None
        if node is None or node.mode != "RGB" or "transparency" in args[0].info:
            return original(*args, **kwargs)
        result = record(node, given[1]) if is_stock(args[0]) else None
        if result is None or not checks.agrees(original.__name__, check):
            return original(*args, **kwargs)
        if "--verify" in switch.flags:
            with switch.turned(False):
                result.expected = original(checks.as_image(expected(node)), given[1]).im
        return result_of(result, args[0])

    return hook


def hook(module: Any) -> None:
    enhancers = {"brightness": "Brightness", "contrast": "Contrast", "saturation": "Color"}
    for name, enhancer in enhancers.items():
        intercept(module, f"adjust_{name}", _hook(_adjusting(name, 0, 1e6), (0.37, 1.83), enhancer))
    intercept(module, "adjust_hue", _hook(_adjusting("hue", -0.5, 0.5), (-0.31, 0.07)))
    intercept(module, "to_grayscale", _hook(_grey, (3,)))
