"""Masks against Pillow's nearest, and boxes and keypoints against torchvision v2."""

import os

import headrace as hr
import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional as F

from tests.differential.steps import apply_step, assert_same_distribution, plain_steps
from tests.support.python import assert_same_bits

FULL = os.environ.get("HEADRACE_DIFFERENTIAL") == "full"
f = hr.fields
FILL = 9
PIPELINES = [
    "random_resized_crop(size=[33,47]) | random_horizontal_flip() | random_vertical_flip()",
    "random_horizontal_flip() | resize(size=61, interpolation=bicubic) | center_crop(size=[40,31])",
    "random_crop(size=70, padding=[3,1,0,7], pad_if_needed=True) | random_horizontal_flip()"
    " | color_jitter(brightness=0.5) | sanitize_bounding_boxes(min_size=2, min_area=9)",
    "crop(top=-5, left=9, height=90, width=120) | resize(size=[17,200]) | pad(padding=[-3,2])",
    "random_zoom_out(fill=[1,2,3]) | random_iou_crop() | sanitize_bounding_boxes()"
    " | random_horizontal_flip() | resize(size=[32,32])",
    "random_shortest_size(min_size=[20,50,90], max_size=100) | convert_bounding_box_format("
    "format=CXCYWH) | random_vertical_flip() | clamp_bounding_boxes() | resize(size=30)",
    "scale_jitter(target_size=[64,48]) | convert_bounding_box_format(format=xywh)"
    " | random_crop(size=24, pad_if_needed=True) | random_erasing(p=1) | to_tensor()",
]


def scenes(count, dtype=np.uint8, format="xyxy"):
    random = np.random.default_rng(0)
    for _ in range(count):
        height, width, objects = *random.integers(40, 110, 2), random.integers(0, 6)
        corners = np.sort(random.uniform(0, 1, (objects, 2, 2)), axis=1) * [width, height]
        boxes = torch.tensor(corners.reshape(-1, 4), dtype=torch.float32)
        yield {
            "image": random.integers(0, 256, (height, width, 3), np.uint8),
            "mask": random.integers(10, 100, (height, width)).astype(dtype),
            "masks": random.integers(0, 2, (objects, height, width), np.uint8),
            "boxes": F.convert_bounding_box_format(boxes, "XYXY", format.upper()).numpy(),
            "points": (random.uniform(0, 1, (objects, 3, 2)) * [width, height]).astype(np.float32),
            "labels": random.integers(0, 80, objects),
        }


def dataset_of(samples, format="xyxy"):
    column = lambda name: [sample[name] for sample in samples]  # noqa: E731
    return hr.datasets.Fields(
        image=f.Image(column("image")),
        mask=f.Mask(column("mask"), fill=FILL),
        masks=f.Mask(column("masks")),
        boxes=f.Boxes(column("boxes"), format=format),
        points=f.Keypoints(column("points")),
        labels=f.PerObject(column("labels")),
    )


def move(item, name, arguments, fill=None):
    """One plain step, on a mask as a PIL image or on v2's boxes or keypoints."""
    nearest = {"interpolation": v2.InterpolationMode.NEAREST}
    if name in ("crop", "iou_crop", "resized_crop"):
        region = [arguments[key] for key in ("top", "left", "height", "width")]
        if fill is None:
            item = F.crop(item, *region)
        else:
            item = F.crop(F.pad(item, [200], fill), region[0] + 200, region[1] + 200, *region[2:])
    if name in ("resize", "resized_crop"):
        size = arguments["size"]
        return F.resize(item, size, max_size=arguments.get("max_size"), **nearest)
    if name == "center_crop":
        return F.center_crop(item, arguments["size"])
    if name == "pad":
        return F.pad(item, arguments["padding"], fill or 0)
    return getattr(F, name)(item) if name.endswith("_flip") else item


def expected(sample, resolved, format):
    size = sample["mask"].shape
    mask = Image.fromarray(sample["mask"].astype(np.uint8))
    masks = [Image.fromarray(plane) for plane in sample["masks"]]
    boxes = tv_tensors.BoundingBoxes(sample["boxes"].copy(), format=format, canvas_size=size)
    points = tv_tensors.KeyPoints(sample["points"], canvas_size=size)
    labels = sample["labels"]
    for name, arguments in plain_steps(resolved):
        centres = F.convert_bounding_box_format(boxes, new_format="CXCYWH")[:, :2]
        mask = move(mask, name, arguments, FILL)
        masks = [move(plane, name, arguments, 0) for plane in masks]
        boxes, points = move(boxes, name, arguments), move(points, name, arguments)
        if name == "iou_crop":
            start = torch.tensor([arguments["left"], arguments["top"]])
            end = start + torch.tensor([arguments["width"], arguments["height"]])
            boxes[~((start < centres) & (centres < end)).all(1)] = 0
        if name == "clamp_bounding_boxes":
            boxes = F.clamp_bounding_boxes(boxes)
        if name == "convert_bounding_box_format":
            boxes = F.convert_bounding_box_format(boxes, new_format=arguments["format"].upper())
        if name == "sanitize_bounding_boxes":
            boxes, kept = F.sanitize_bounding_boxes(boxes, **arguments)
            masks = [plane for plane, keep in zip(masks, kept, strict=True) if keep]
            points, labels = tv_tensors.wrap(points[kept], like=points), labels[kept.numpy()]
    mask = np.asarray(mask)
    return {
        "mask": mask.astype(sample["mask"].dtype),
        "masks": np.array(masks, np.uint8).reshape(-1, *mask.shape),
        "boxes": boxes.numpy(),
        "points": points.numpy(),
        "labels": labels,
    }


def compare(text, samples, format="xyxy"):
    dataset = dataset_of(samples, format)
    for index, sample in enumerate(samples):
        resolved = dataset.resolve(index, text, seed=3)
        ours, theirs = dataset.sample(index, text, seed=3), expected(sample, resolved, format)
        alone = hr.Transform(resolved)(sample["image"], dtype="float32")
        assert_same_bits(ours["image"], alone, resolved)
        for name in ("mask", "masks", "labels"):
            assert_same_bits(ours[name], theirs[name], (name, resolved))
        for name in ("boxes", "points"):
            np.testing.assert_allclose(ours[name], theirs[name], 0, 1e-3, err_msg=resolved)


@pytest.mark.parametrize("format", ["xyxy", "xywh", "cxcywh"])
@pytest.mark.parametrize("text", PIPELINES)
def test_every_field_follows_the_resolved_steps(text, format):
    compare(text, list(scenes(300 if FULL else 15, format=format)), format)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "int64", "float32", "complex128"])
def test_a_mask_of_any_dtype_has_the_pixels_of_mode_l(dtype, simd_target):
    for text in PIPELINES[:4]:
        compare(text, list(scenes(3, dtype)))


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("random_zoom_out()", v2.RandomZoomOut()),
        ("random_iou_crop()", v2.RandomIoUCrop()),
        ("scale_jitter(target_size=[50,30])", v2.ScaleJitter((50, 30))),
        (
            "random_shortest_size(min_size=[20,31,60], max_size=70)",
            v2.RandomShortestSize([20, 31, 60], 70),
        ),
    ],
)
def test_draws_have_the_distribution_of_v2(text, step):
    count = 5000 if FULL else 600
    image, boxes = np.zeros((40, 60, 3), np.uint8), [[5.0, 8, 40, 30], [30, 2, 58, 20]]
    dataset = hr.datasets.Fields(image=f.Image([image]), boxes=f.Boxes([boxes]))
    given = tv_tensors.BoundingBoxes(boxes, format="xyxy", canvas_size=(40, 60))
    torch.manual_seed(0)
    ours = (dataset.sample(0, text, seed).values() for seed in range(count))
    theirs = (step(F.to_image(image), given) for _ in range(count))
    facts = lambda draws: [[*x.shape, *b.ravel().tolist()] for x, b in draws]  # noqa: E731
    assert_same_distribution(np.round(facts(ours), 2), np.round(facts(theirs), 2))


@pytest.mark.parametrize("format", ["xyxy", "cxcywh"])
@pytest.mark.parametrize(
    "text",
    [
        "random_rotation(degrees=180, interpolation=bicubic)",
        "random_rotation(degrees=80, expand=True)",
        "random_affine(degrees=30, translate=[0.2,0.2], scale=[0.6,1.5], shear=[-9,9,-9,9])",
        "random_affine(degrees=0, translate=[0.2,0.2], interpolation=bilinear)",
        "random_perspective(p=1)",
    ],
)
def test_every_field_follows_a_warp(text, format):
    samples = list(scenes(300 if FULL else 20, format=format))
    dataset = dataset_of(samples, format)
    for index, sample in enumerate(samples):
        ours, size = dataset.sample(index, text), sample["mask"].shape
        [(name, arguments)] = plain_steps(dataset.resolve(index, text))
        arguments["interpolation"] = "nearest"
        mask = apply_step(Image.fromarray(sample["mask"]), (name, arguments | {"fill": FILL}))
        assert np.mean(ours["mask"] != mask) <= (0.01 if name == "perspective" else 0)
        theirs = {
            "boxes": tv_tensors.BoundingBoxes(sample["boxes"], format=format, canvas_size=size),
            "points": tv_tensors.KeyPoints(sample["points"], canvas_size=size),
        }
        for field, item in theirs.items():
            if len(item):
                moved = getattr(F, name)(item, **arguments).as_subclass(torch.Tensor)
                np.testing.assert_allclose(
                    ours[field], moved, 0, 1e-3, err_msg=f"{field} {arguments}"
                )
