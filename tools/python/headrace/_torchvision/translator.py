import re
import sys
from typing import Any, Literal, TypeAlias

from headrace import _core
from headrace._errors import ArgumentError
from headrace._images import pillow_arithmetic
from headrace._torchvision import timm_rules
from headrace._torchvision.calls import Call, Options, call, require

# What the library would hold at some point: a PIL image, or a tensor of bytes or of floats.
Form: TypeAlias = Literal["pil", "uint8", "float"]

_ON_PIL = (
    "headrace has other bits than its kernel for tensors. Put it where the image is a PIL image: "
    "with input='pil', and before ToImage or PILToTensor"
)

# Classes whose step has their name, by what the step is exact on. First, any image.
_MOVES = {
    "CenterCrop", "ClampBoundingBoxes", "ConvertBoundingBoxFormat", "CutMix", "MixUp", "Normalize",
    "Pad", "RandomCrop", "RandomErasing", "RandomHorizontalFlip", "RandomIoUCrop",
    "RandomVerticalFlip", "RandomZoomOut", "SanitizeBoundingBoxes",
}  # fmt: skip
# Bytes, as a PIL image or a tensor.
_BYTE_MAPS = {"RandomEqualize", "RandomInvert", "RandomPosterize", "RandomSolarize"}
# PIL images.
_RESIZES = {"RandomResizedCrop", "RandomShortestSize", "Resize", "ScaleJitter"}
_OTHERS = {
    "AutoAugment", "ColorJitter", "GaussianBlur", "Grayscale", "RandAugment",
    "RandomAdjustSharpness", "RandomAffine", "RandomAutocontrast", "RandomGrayscale",
    "RandomPerspective", "RandomRotation", "TrivialAugmentWide",
}  # fmt: skip
_SPELT_OTHERWISE = {
    "CutMix": "cutmix",
    "GaussianBlur": "random_gaussian_blur",
    "MixUp": "mixup",
    "RandomIoUCrop": "random_iou_crop",
}
_HOLDERS = {"RandomApply", "RandomChoice", "RandomOrder"}

# What every torch.nn.Module has, and what constructors work out from other attributes.
_NOT_OPTIONS = re.compile(
    r"training|_(parameters|buffers|modules|non_persistent_buffers_set|\w*hooks?\w*|log_ratio|dist)"
)


def _library_of(transform: object) -> str:
    """Empty for any other class, a subclass too, since it may act otherwise."""
    module = type(transform).__module__
    prefixes = {
        "torchvision.transforms.v2.": "v2",
        "torchvision.transforms.": "classic",
        "timm.data.": "timm",
        "torch.nn.modules.": "torch",
    }
    return next((name for prefix, name in prefixes.items() if module.startswith(prefix)), "")


def _has_hooks(transform: object) -> bool:
    return any(getattr(transform, f"_forward{when}_hooks", None) for when in ("", "_pre"))


def members_of(transform: Any) -> list[Any]:
    """The transforms that are applied in turn: those of a Compose, or this one."""
    name = type(transform).__name__
    if not _library_of(transform) or name not in ("Compose", "Sequential") or _has_hooks(transform):
        return [transform]
    held = transform.transforms if name == "Compose" else transform
    return [member for each in held for member in members_of(each)]


def _snake_case(name: str) -> str:
    return _SPELT_OTHERWISE.get(name) or re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def _is_fixed_and_inexact(name: str, options: Options) -> bool:
    """Whether a step has nothing to draw, and would give a tensor other bits than headrace does."""
    if name == "RandomAdjustSharpness" and options["sharpness_factor"] * 256 % 1 == 0:
        return False  # Neither kernel rounds its products with such a factor.
    if name in ("RandomAdjustSharpness", "RandomAutocontrast", "RandomGrayscale"):
        return bool(options["p"] == 1)
    neutral = {
        "ColorJitter": {"brightness": 1, "contrast": 1, "saturation": 1, "hue": 0},
        "GaussianBlur": {"sigma": 0},
        "RandomAffine": {"degrees": 0, "scale": 1, "shear": 0},
        "RandomRotation": {"degrees": 0},
    }.get(name, {})
    ranges = {key: list(options[key]) for key in neutral if options[key] is not None}
    changes = [key for key, bounds in ranges.items() if set(bounds) != {neutral[key]}]
    draws = any(bounds[::2] != bounds[1::2] for bounds in ranges.values())
    draws |= any(options.get("translate") or [])
    draws |= name == "ColorJitter" and len(changes) > 1  # It draws their order.
    return bool(changes) and not draws


class Translator:
    """Follows an image through transforms, since what each does depends on its form.

    If it `is_exact`, a random step too must have its library's bits under the same draws.
    """

    def __init__(self, form: Form, *, is_exact: bool = False) -> None:
        self.form, self._is_exact = form, is_exact
        self._half: str | None = None  # The dtype's name, while a tensor has floats of 16 bits.

    @property
    def dtype(self) -> str:
        return self._half or ("float32" if self.form == "float" else "uint8")

    def calls(self, transform: Any) -> list[Call]:
        """Raises an ArgumentError that names what cannot be expressed."""
        calls = []
        for member in members_of(transform):
            name = getattr(member, "__name__", type(member).__name__)
            try:
                for each in self._calls_of(member, _library_of(member), name):
                    _core.parse_transform(each)
                    calls.append(each)
            except ValueError as error:
                raise ArgumentError(f"{name}: {error}") from None
        return calls

    def _calls_of(self, transform: Any, library: str, name: str) -> list[Call]:
        if not library or _has_hooks(transform):
            raise ArgumentError("it runs Python code, of which `headrace.step` can make a step")
        if self._is_exact and name.lower() in ("cutmix", "mixup"):
            raise ArgumentError("it takes a batch")
        options = {k: v for k, v in vars(transform).items() if not _NOT_OPTIONS.fullmatch(k)}
        if library == "timm":
            return self._of_timm(name, options)
        if name in _HOLDERS:
            options.pop("transforms", None)
            held = [self._as_one(each) for each in transform.transforms]
            return [call(_snake_case(name), transforms=held, **options)]
        if name == "Normalize" and self._half:
            return self._normalize_half(self._half, options)
        if name in _MOVES | _BYTE_MAPS | _RESIZES | _OTHERS:
            self._check_form(name, options)
            self._adapt(transform, library, name, options)
            return [call(_snake_case(name), **options)]
        calls = self._conversion(library, name, options)
        for key in options:
            raise ArgumentError(f"{key} cannot be expressed")
        return calls

    def _as_one(self, transform: Any) -> Call:
        before = self.form, self._half
        calls = self.calls(transform)
        if (self.form, self._half) != before:
            raise ArgumentError("a branch that changes the image's type cannot be expressed")
        return calls[0] if len(calls) == 1 else call("compose", transforms=calls)

    def _expect(self, *forms: Form) -> None:
        if self.form not in forms:
            given = "a PIL image" if self.form == "pil" else f"a {self.form} tensor"
            raise ArgumentError(f"it cannot be expressed for {given}")

    def _check_form(self, name: str, options: Options) -> None:
        if name in ("Normalize", "MixUp"):
            self._expect("float")
        elif name in ("RandomErasing", "CutMix"):
            self._expect("uint8", "float")
        elif name not in _MOVES | {"GaussianBlur"}:
            self._expect("pil", "uint8")
        if self.form != "pil" and _is_fixed_and_inexact(name, options):
            raise ArgumentError(f"it draws nothing, and {_ON_PIL}")
        if (
            self.form != "pil"
            and self._is_exact
            and name in _OTHERS - {"GaussianBlur", "Grayscale"}
        ):
            raise ArgumentError(_ON_PIL)

    def _adapt(self, transform: Any, library: str, name: str, options: Options) -> None:
        """Changes the attributes that are not as the step takes them."""
        if "_fill" in options:
            options["fill"] = self._image_fill(options.pop("_fill"), name in _MOVES)
        if "interpolation" in options:
            options["interpolation"] = _filter(options["interpolation"])
        if name in _RESIZES:
            self._adapt_resize(name, library, options)
        for key in options.keys() & {"policies", "_policies"}:
            require(options, key, transform._get_policies(transform.policy))
        if "_labels_getter" in options:
            options.pop("labels_getter", None)
            options["labels_getter"] = options.pop("_labels_getter").__name__
            require(options, "labels_getter", "_find_labels_default_heuristic")
        require(options, "clamping_mode", "auto")
        if name == "ColorJitter":
            options |= {key: 0 for key, value in options.items() if value is None}
        elif name == "Grayscale" and self.form != "pil":
            options["luma"] = library
        elif name == "RandomErasing" and options["value"] is None:
            options["value"] = "random"
        elif name == "RandomIoUCrop":
            options["sampler_options"] = options.pop("options")
        elif name == "ConvertBoundingBoxFormat" and isinstance(options["format"], str):
            options["format"] = options["format"].lower()
        elif name == "RandomCrop" and library == "v2" and options["padding"]:
            left, right, top, bottom = options["padding"]
            options["padding"] = [left, top, right, bottom]

    def _adapt_resize(self, name: str, library: str, options: Options) -> None:
        self._expect("pil", "uint8")
        antialias, is_pillow = options.pop("antialias", True), self.form == "pil"
        options["interpolation"] = _filter(options["interpolation"])
        options["arithmetic"] = pillow_arithmetic() if is_pillow else "torch"
        if is_pillow or options["interpolation"] in ("nearest", "nearest-exact", 0):
            return
        if not antialias:
            raise ArgumentError(f"antialias={antialias} cannot be expressed for a tensor")
        # The classic classes go through floats.
        if library != "v2" and (self._is_exact or "Random" not in name):
            raise ArgumentError(f"{_ON_PIL}. Or take v2.Resize, whose bits headrace has")

    def _image_fill(self, fills: dict[Any, Any], needs_one: bool) -> Any:
        """From v2's value for each type of input."""
        named = {f"{k.__module__}.{k.__name__}": v for k, v in fills.items() if k != "others"}
        own = "PIL.Image.Image" if self.form == "pil" else "torchvision.tv_tensors._image.Image"
        fill = named.pop(own, fills.get("others"))
        for kind, value in named.items():
            if value and not kind.endswith(".Image"):
                raise ArgumentError(f"fill: give {value} to the field, and not for {kind} here")
        return 0 if fill is None and needs_one else fill

    def _conversion(self, library: str, name: str, options: Options) -> list[Call]:
        if name == "ImageClassification":
            return self._of_weights(options)
        if name == "ToTensor":
            self._expect("pil")
            self.form = "float"
            return [call("to_tensor")]
        if name in ("ToDtype", "ConvertImageDtype"):
            return self._cast(library, options.pop("dtype"), options.pop("scale", True))
        if name == "RGB":
            return [call("to_rgb" if self.form == "pil" else "grayscale_to_rgb")]
        if name in ("PILToTensor", "ToImage"):
            self.form = "uint8" if self.form == "pil" else self.form
        elif name == "ToPILImage":
            self._expect("pil", "uint8")
            require(options, "mode", None)
            self.form = "pil"
        elif name not in ("Identity", "ToPureTensor"):
            raise ArgumentError("headrace has no such step")
        return []

    def _cast(self, library: str, dtype: Any, scale: bool) -> list[Call]:
        self._expect("uint8", "float")
        name = str(dtype).removeprefix("torch.")
        if name == "uint8" and self.form == "uint8":
            return []
        # The classic class divides, where v2 multiplies.
        divides = library == "classic" and self.form == "uint8"
        if name not in (["float32"] if divides else ["float16", "bfloat16", "float32"]):
            raise ArgumentError(f"dtype={dtype} cannot be expressed")
        self.form, self._half = "float", None if name == "float32" else name
        return [call("to_tensor") if divides else call("to_dtype", dtype=name, scale=scale)]

    @staticmethod
    def _normalize_half(dtype: str, options: Options) -> list[Call]:
        """torchvision rounds the mean, the std and the difference to the tensor's dtype."""
        torch = sys.modules["torch"]
        mean, std = (
            torch.as_tensor(options.pop(key), dtype=getattr(torch, dtype)).tolist()
            for key in ("mean", "std")
        )
        cast = call("to_dtype", dtype=dtype)
        subtract = call("normalize", mean=mean, std=1, **options)
        return [subtract, cast, call("normalize", mean=0, std=std), cast]

    def _of_weights(self, options: Options) -> list[Call]:
        """What `weights.transforms()` gives for a classifier."""
        resize = {"size": options.pop("resize_size"), "antialias": options.pop("antialias")}
        resize["interpolation"] = options.pop("interpolation")
        self._adapt_resize("ImageClassification", "classic", resize)
        self.form = "float"
        return [
            call("resize", **resize),
            call("center_crop", size=options.pop("crop_size")),
            call("to_tensor"),
            call("normalize", mean=options.pop("mean"), std=options.pop("std")),
        ]

    def _of_timm(self, name: str, options: Options) -> list[Call]:
        if name == "MaybeToTensor" and not options:
            return self._conversion("classic", "ToTensor", {}) if self.form == "pil" else []
        if name == "MaybePILToTensor" and not options:
            return self._conversion("classic", "PILToTensor", {})
        if name == "RandomResizedCropAndInterpolation":
            given = options.pop("interpolation")
            crops = []
            for each in given if isinstance(given, list | tuple) else [given]:
                crop = options | {"interpolation": each}
                self._adapt_resize(name, "timm", crop)
                crops.append(call("random_resized_crop", **crop))
            return crops if len(crops) == 1 else [call("random_choice", transforms=crops)]
        if name == "RandAugment":
            self._expect("pil")
            return [timm_rules.rand_augment(options)]
        if name == "ResizeKeepRatio":
            self._adapt_resize(name, "timm", options)
            return [call("resize_keep_ratio", **timm_rules.keeping_ratio(options))]
        if name == "CenterCropOrPad":
            require(options, "padding_mode", "constant")
            return [call("center_crop", **options)]
        if name == "RandomErasing":
            self._expect("float")
            return [timm_rules.erasing(options)]
        if name == "Mixup":  # It takes a loader's batch, whatever form the images had.
            return [timm_rules.mixing(options)]
        raise ArgumentError("headrace has no such step")


def _filter(interpolation: Any) -> Any:
    return getattr(interpolation, "value", interpolation)
