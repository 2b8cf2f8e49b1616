"""timm's objects whose attributes are not a step's parameters as they stand."""

import math
import sys
from typing import Any

import numpy as np

from headrace._errors import ArgumentError
from headrace._torchvision.calls import Call, Options, call, require


def erasing(options: Options) -> Call:
    least, most = (round(math.exp(bound), 12) for bound in options.pop("log_aspect_ratio"))
    noise = options.pop("per_pixel"), options.pop("rand_color")
    options["mode"] = "pixel" if noise[0] else "rand" if noise[1] else "const"
    del options["device"]
    require(options, "num_splits", 0, 1)
    return call("timm_random_erasing", min_aspect=least, max_aspect=most, **options)


def mixing(options: Options) -> Call:
    for name, only in {"mode": "batch", "cutmix_minmax": None, "correct_lam": True}.items():
        require(options, name, only)
    options["p"] = options.pop("mix_prob") * options.pop("mixup_enabled")
    alphas = {name: options.pop(f"{name}_alpha") for name in ("mixup", "cutmix")}
    switch = options.pop("switch_prob")
    options |= {"partner": "reversed", "multi_label": options.get("multi_label") or None}
    own = {"mixup": {}, "cutmix": {"odd_sides": True}}
    ways = [call(name, alpha=a, **options, **own[name]) for name, a in alphas.items() if a > 0]
    return (
        ways[0]
        if len(ways) == 1
        else call("random_choice", transforms=ways, p=[1 - switch, switch])
    )


def keeping_ratio(options: Options) -> Options:
    """The parameters of resize_keep_ratio, from the attributes of a ResizeKeepRatio."""
    options["rule"] = "contain" if options["longest"] else "cover"
    require(options, "longest", 0, 1)
    for kind in ("scale", "aspect"):
        require(options, f"random_{kind}_prob", 0)
        del options[f"random_{kind}_range"]
    del options["random_scale_area"]
    return options


def rand_augment(options: Options) -> Call:
    operations = options.pop("ops")
    settings = [_settings_of(operation) for operation in operations]
    if any(other != settings[0] for other in settings):
        raise ArgumentError("ops whose settings differ cannot be expressed")
    numbers, keywords = settings[0]
    parts = [f"{key}{np.format_float_positional(n, trim='-')}" for key, n in numbers.items()]
    parts += [f"n{options.pop('num_layers')}", *_set_of(operations, options.pop("choice_weights"))]
    return call("timm_rand_augment", config="-".join(["rand", *parts]), **keywords, **options)


def _settings_of(operation: Any) -> tuple[dict[str, float], Options]:
    numbers = {
        "m": operation.magnitude,
        "mstd": 101 if operation.magnitude_std == math.inf else operation.magnitude_std,
        "mmax": operation.magnitude_max or 10,
        "p": operation.prob,
    }
    resample = operation.kwargs["resample"]
    if isinstance(resample, list | tuple) and sorted(resample) != [2, 3]:
        raise ArgumentError(f"interpolation={resample!r} cannot be expressed")
    return numbers, {
        "interpolation": None if isinstance(resample, list | tuple) else resample,
        "fill": operation.kwargs["fillcolor"],
        "translate_pct": operation.hparams.get("translate_pct", 0.45),
    }


def _set_of(operations: list[Any], weights: Any) -> list[str]:
    """The part of a config that gives these operations."""
    make = sys.modules["timm.data.auto_augment"].rand_augment_transform
    for parts in ([], ["inc1"], ["t3a"], ["t3aw"], ["tweights"]):
        known = make("-".join(["rand", *parts]), {})
        works = [[(op.aug_fn, op.level_fn) for op in ops] for ops in (known.ops, operations)]
        if works[0] == works[1] and np.array_equal(known.choice_weights, weights):
            return parts
    raise ArgumentError("a list of ops that no config names cannot be expressed")
