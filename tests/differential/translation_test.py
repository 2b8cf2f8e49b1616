"""`from_torchvision`: each object's text gives what the object gives, or is refused by name."""

import inspect
import os
import random
import re
import warnings
from pathlib import Path

import headrace as hr
import numpy as np
import pytest
import timm.data
import torch
from PIL import Image
from torchvision import models, transforms, tv_tensors
from torchvision.transforms import functional, v2

from tests.differential.steps import assert_same_distribution
from tests.support.python import assert_same_bits

DRAWS = 5000 if os.environ.get("HEADRACE_DIFFERENTIAL") == "full" else 400
RAMP = np.add.outer(np.add.outer(np.arange(30) * 3, np.arange(41) * 2), [0, 20, 40])
PIXELS = (RAMP + np.random.default_rng(0).integers(0, 40, RAMP.shape)).astype(np.uint8)
IMAGE = Image.fromarray(PIXELS)
translate = hr.Transform.from_torchvision

# `T` is either of torchvision's modules.
BOTH = [
    "T.Resize(20), T.CenterCrop((15, 18)), T.ToTensor(), T.Normalize([0.4, 0.5, 0.6], [0.2] * 3)",
    "T.Resize(20, 3, max_size=24, antialias=None), T.PILToTensor(), "
    "T.ConvertImageDtype(torch.float)",
    "T.Pad((1, 2, 3, 4), (5, 6, 7)), T.Pad(2, padding_mode='reflect'), T.Grayscale(3)",
    "T.RandomCrop(28, (1, 2, 3, 9), fill=255), T.RandomHorizontalFlip(0.2), T.RandomVerticalFlip()",
    "T.RandomCrop((35, 20), pad_if_needed=True, padding_mode='edge')",
    "T.RandomResizedCrop(9, (0.3, 0.6), interpolation=T.InterpolationMode.BICUBIC)",
    "T.RandomApply([T.ColorJitter(0.4, hue=0.1), T.RandomGrayscale(0.3)], 0.8)",
    "T.RandomChoice([T.RandomInvert(1), T.Compose([T.RandomSolarize(99), T.Pad(3)])], [1, 3])",
    "T.RandomOrder([T.RandomPosterize(2, 1), T.RandomEqualize(), T.RandomAutocontrast(0.3)])",
    "T.RandomAdjustSharpness(5), T.GaussianBlur(5, (0.5, 1))",
    "T.RandomRotation((10, 80), expand=True, fill=(0, 99, 255))",
    "T.RandomAffine(20, (0.1, 0.3), (0.7, 1.2), (-9, 9, 0, 20), center=(4, 5))",
    "T.RandomPerspective(0.7, 0.8, fill=255)",
    "T.RandAugment(3, 12)",
    "T.TrivialAugmentWide()",
    "T.AutoAugment(T.AutoAugmentPolicy.CIFAR10)",
    "T.ToTensor(), T.RandomErasing(0.7, value='random'), T.RandomErasing(value=(1, 2, 3))",
]
OTHERS = [
    "v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Identity(), v2.ToPureTensor()",
    "v2.RandomZoomOut({Image.Image: (1, 2, 3), 'others': 0}), v2.ScaleJitter((40, 50), (0.5, 1))",
    "v2.RandomShortestSize([20, 25], 30), v2.PILToTensor(), v2.ToPILImage()",
    "models.ResNet50_Weights.DEFAULT.transforms(crop_size=20, resize_size=24)",
    "timm.data.create_transform(16, crop_pct=0.9, interpolation='bicubic')",
    "timm.data.create_transform((3, 16, 24), interpolation='bicubic')",
    "timm.data.create_transform(16, crop_mode='border')",
    "timm.data.create_transform(16, True, re_prob=0.6, re_mode='pixel', re_count=2)",
    "timm.data.create_transform(16, True, color_jitter=None, re_prob=0.9, re_mode='rand')",
    "timm.data.create_transform(16, True, auto_augment='rand-m9-mstd0.5-inc1', normalize=False)",
    "timm.data.create_transform(16, True, auto_augment='rand-n3-m8-mstd101-tweights-p0.8')",
    "torch.nn.Sequential(transforms.RandomHorizontalFlip(), transforms.CenterCrop(9))",
]


def build(members, module=v2):
    names = {"T": module, "models": models, "timm": timm, "tv_tensors": tv_tensors}
    with warnings.catch_warnings(action="ignore"):
        return module.Compose(eval(f"[{members}]", globals() | names))


def planes(result):
    return (result if torch.is_tensor(result) else functional.pil_to_tensor(result)).numpy()


def features(image):
    x = image.astype(float)
    roughness = np.abs(np.diff(x)).mean()
    halves = [x[..., : x.shape[2] // 2].mean(), x[:, : x.shape[1] // 2].mean()]
    return np.round([*x.shape, x.mean(), x.std(), x[0].mean(), roughness, *halves], 2)


@pytest.mark.parametrize(
    ("members", "module"),
    [*((members, m) for members in BOTH for m in (transforms, v2)), *((m, v2) for m in OTHERS)],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_the_text_gives_what_the_object_gives(members, module):
    theirs = build(members, module)
    ours = translate(theirs)
    assert hr.Transform(str(ours)) == ours == hr.Transform(theirs)
    if not ours._handle.draws():
        return assert_same_bits(ours(PIXELS), planes(theirs(IMAGE)))
    torch.manual_seed(0), random.seed(0), np.random.seed(0)
    assert_same_distribution(
        [features(ours(PIXELS, index=index)) for index in range(DRAWS)],
        [features(planes(theirs(IMAGE))) for _ in range(DRAWS)],
    )


@pytest.mark.parametrize("module", [transforms, v2])
@pytest.mark.parametrize(
    "members",
    [
        "T.RandomEqualize(1), T.RandomPosterize(3, 1), T.RandomSolarize(99, 1), T.RandomInvert(1)",
        "T.Pad(3, 9), T.CenterCrop(20), T.RandomVerticalFlip(1), T.ConvertImageDtype(torch.float)",
        "T.Grayscale(), T.Grayscale(3), v2.Resize(20), T.Resize(9, T.InterpolationMode.NEAREST)",
        "T.RandomRotation(0), T.ColorJitter(), T.RandomAffine(0), T.RandomGrayscale(0)",
        "T.RandomAdjustSharpness(2.5, 1), T.Grayscale(), v2.RGB()",
        "v2.ToDtype(torch.float16, scale=True), T.Normalize([0.48, 0.45, 0.4], [0.229] * 3)",
        "v2.ToDtype(torch.bfloat16), T.Normalize([99.9], [57.3]), v2.ToDtype(torch.float32)",
    ],
)
def test_steps_that_draw_nothing_are_exact_on_tensors(members, module):
    theirs = build(members, module)
    ours = translate(theirs, input="tensor")
    assert_same_bits(ours(PIXELS, 0), theirs(functional.pil_to_tensor(IMAGE)))


@pytest.mark.parametrize("module", [transforms, v2])
def test_the_grey_of_every_colour_on_a_tensor(module):
    colours = np.indices((256, 256, 256), np.uint8).reshape(3, 4096, 4096)
    ours = translate(module.Grayscale(), input="tensor")(colours, channels_first=True)
    assert_same_bits(ours, module.Grayscale()(torch.from_numpy(colours)))


@pytest.mark.parametrize(
    "members",
    [
        "transforms.Resize(20)",
        "models.ResNet50_Weights.DEFAULT.transforms(crop_size=20, resize_size=24)",
        "timm.data.create_transform((3, 16, 24))",
        "T.GaussianBlur(1, 0.8)",
        "T.RandomRotation((30, 30))",
        "T.RandomAffine(0, shear=(5, 5, 9, 9))",
        "T.ColorJitter(contrast=(2, 2))",
        "T.RandomAutocontrast(1)",
        "T.RandomApply([T.RandomAdjustSharpness(0.3, 1)], 1)",
        "transforms.RandomGrayscale(1)",
    ],
)
def test_a_step_on_tensors_that_draws_nothing_and_would_differ_is_refused(members):
    theirs = build(members)
    with pytest.raises(hr.ArgumentError, match=r"other bits .* input='pil'"):
        translate(theirs, input="tensor")
    with pytest.raises(hr.ArgumentError, match="before ToImage"):
        translate(build(f"T.ToImage(), {members}"))
    assert_same_bits(translate(theirs, input="pil")(PIXELS), planes(theirs(IMAGE)))


@pytest.mark.parametrize("module", [transforms, v2])
def test_a_random_step_on_tensors_is_that_for_pil_images(module):
    theirs = build(
        "T.RandomRotation(9), T.ColorJitter((2, 2), (2, 2)), T.RandAugment(), T.GaussianBlur(3), "
        "T.RandomAffine((5, 5), (0.1, 0)), T.RandomAutocontrast(), T.RandomGrayscale()",
        module,
    )
    with warnings.catch_warnings(action="error"):
        assert translate(theirs, input="tensor") == translate(theirs)
        assert "torch" in str(translate(module.RandomResizedCrop(9), input="tensor"))


def test_the_steps_of_boxes():
    members = (
        "T.RandomIoUCrop(trials=9), T.SanitizeBoundingBoxes(2), T.ClampBoundingBoxes(), "
        "T.ConvertBoundingBoxFormat('XYWH'), T.ToImage(), T.CutMix(num_classes=3)"
    )
    assert translate(build(members)) == hr.Transform(
        "random_iou_crop(sampler_options=[0,0.1,0.3,0.5,0.7,0.9,1], trials=9)"
        " | sanitize_bounding_boxes(min_size=2) | clamp_bounding_boxes()"
        " | convert_bounding_box_format(format=xywh) | cutmix(num_classes=3)"
    )


class Bigger(transforms.Resize):
    pass


def with_attribute(step, **attributes):
    vars(step).update(attributes)
    return step


def hooked(step):
    step.register_forward_hook(print)
    return step


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("T.Lambda(abs)", "Lambda: headrace has no such step"),
        ("Bigger(8)", "Bigger: it runs Python code"),
        ("hooked(T.Resize(8))", "Resize: it runs Python code"),
        ("T.RandomApply([T.ElasticTransform()])", "RandomApply: ElasticTransform: "),
        ("with_attribute(T.CenterCrop(8), anchor='left')", "CenterCrop: .*anchor"),
        ("with_attribute(T.ToImage(), copy=True)", "ToImage: copy cannot"),
        ("with_attribute(T.AutoAugment(), _policies=[])", r"_policies=\[\] cannot"),
        ("T.ToImage(), T.Resize(8, antialias=False)", "Resize: antialias=False"),
        ("T.ToTensor(), T.Resize(8)", "Resize: .* for a float tensor"),
        ("T.ToTensor(), T.ToPILImage()", "ToPILImage: .* for a float tensor"),
        ("T.Normalize([0], [1])", "Normalize: .* for a PIL image"),
        ("T.RandomApply([T.ToImage()])", "changes the image's type"),
        ("T.Pad(1, {tv_tensors.Mask: 255, 'others': 0})", "Pad: fill: give 255 to the field"),
        ("T.SanitizeBoundingBoxes(labels_getter=len)", "labels_getter='len'"),
        ("T.ToImage(), T.ToDtype(torch.int16)", "dtype=torch.int16"),
        ("T.ToTensor(), timm.data.Mixup(mode='elem')", "Mixup: mode='elem'"),
        ("timm.data.rand_augment_transform('rand', {}, ['Rotate'])", "a list of ops"),
    ],
)
def test_what_cannot_be_expressed_is_named(members, message):
    with pytest.raises(hr.ArgumentError, match=message):
        translate(build(members))


def test_the_manual_lists_every_transform_on_its_right_side():
    page = Path("docs/recipes.md").read_text()
    native, python = (set(re.findall(r"`([A-Z]\w+)`", "".join(re.findall(pattern, page, re.M))))
                      for pattern in (r"^\| Native.*", r"^\| Python.*"))  # fmt: skip
    classes = {
        name: kind
        for module in (transforms, v2)
        for name, kind in vars(module).items()
        if isinstance(kind, type) and "__call__" in dir(kind) and name != "Transform"
    }
    assert native | python == classes.keys() and not native & python
    arguments = {
        "size": 8, "padding": 1, "degrees": 10, "bits": 4, "threshold": 99, "sharpness_factor": 2,
        "kernel_size": 3, "mean": [0.5], "std": [0.5], "dtype": torch.float32, "format": "XYWH",
        "transforms": [v2.RandomInvert()], "min_size": 8, "target_size": (8, 8),
    }  # fmt: skip
    for name, kind in classes.items():
        if name in python:
            with pytest.raises(hr.ArgumentError, match="has no such step"):
                translate(kind.__new__(kind))
            continue
        needed = [
            p.name for p in inspect.signature(kind).parameters.values() if p.default is p.empty
        ]
        options = {"num_classes": 3} if name in ("CutMix", "MixUp") else {}
        step = kind(**{key: arguments[key] for key in needed}, **options)
        on_tensors = {
            "ConvertImageDtype",
            "CutMix",
            "RandomErasing",
            "ToDtype",
            "ToPILImage",
        }
        before = [v2.PILToTensor()] if name in on_tensors else []
        if name in ("MixUp", "Normalize"):
            before = [transforms.ToTensor()]
        assert isinstance(translate(v2.Compose([*before, step])), hr.Transform), name
