"""The steps against torchvision itself: their bits on PIL images, and their draws."""

import os
import re

import headrace as hr
import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from torchvision import transforms
from torchvision.transforms import v2

from tests.differential.steps import as_installed, assert_same_distribution, expected
from tests.support.python import assert_same_bits

FULL = os.environ.get("HEADRACE_DIFFERENTIAL") == "full"
DRAWS = 20000 if FULL else 1500
NORMALISE = "to_tensor() | normalize(mean=[0.485,0.456,0.406], std=[0.229,0.224,0.225])"
TRAINING = f"random_resized_crop(size=224) | random_horizontal_flip() | {NORMALISE}"
EVALUATION = f"resize(size=256) | center_crop(size=224) | {NORMALISE}"


@pytest.mark.parametrize(
    "text",
    [
        "resize(size=20) | center_crop(size=[15,18]) | to_dtype(dtype=float32, scale=True)",
        "resize(size=31, max_size=40, interpolation=bicubic) | center_crop(size=36)",
        "random_horizontal_flip() | resize(size=21, interpolation=nearest) | random_crop(size=17)",
        "random_vertical_flip() | random_resized_crop(size=[9,30], interpolation=lanczos)",
        "random_resized_crop(size=16, scale=[0.9,1], ratio=[2,3], interpolation=box)",
        "resized_crop(top=-3, left=5, height=30, width=60, size=11, interpolation=hamming)",
        "random_crop(size=40, padding=[1,2,3,4], pad_if_needed=True, fill=7)",
        "random_crop(size=12, padding=4, padding_mode=reflect) | random_horizontal_flip()",
        "pad(padding=[3,-2], padding_mode=edge) | pad(padding=5, padding_mode=symmetric)",
        "pad(padding=[2,-1,-3,4]) | crop(top=2, left=-4, height=50, width=9) | resize(size=8)",
        "color_jitter(brightness=0.8, contrast=0.8, saturation=0.8, hue=0.5)",
        "random_grayscale(p=0.5) | random_resized_crop(size=14) | grayscale(num_output_channels=3)",
        f"grayscale(num_output_channels=3) | {NORMALISE} | random_erasing(value=[1,-2,0.1])",
        "to_tensor() | random_erasing(p=1) | random_horizontal_flip()",
    ],
)
def test_bits(text):
    transform, random = hr.Transform(as_installed(text)), np.random.default_rng(0)
    for index in range(600 if FULL else 30):
        shape = (*random.integers(12, 60, 2), *([3] if index % 4 else []))
        pixels = random.integers(0, 256, shape, np.uint8)
        wanted = expected(transform, Image.fromarray(pixels), index=index)
        assert_same_bits(transform(pixels, index=index), wanted, (shape, index))


@pytest.mark.parametrize("text", [TRAINING, EVALUATION])
def test_a_loader_over_real_photos(data_path, tmp_path, text):
    text = as_installed(text)
    theirs = torchvision.datasets.ImageFolder(data_path("photos"))
    ours = hr.datasets.ImageFolder(data_path("photos"), cache_bytes=5 << 20, cache_folder=tmp_path)
    assert (ours.classes, ours.labels.tolist()) == (theirs.classes, theirs.targets)
    chosen = range(0, len(ours), 1 if FULL else 10)
    loader = hr.Loader(hr.datasets.Subset(ours, chosen), transform=text, batch_size=8, seed=3)
    for epoch in range(2):
        for batch in loader:
            for image, index in zip(next(iter(batch)), batch.indices, strict=True):
                key = {"seed": 3, "epoch": epoch, "index": int(index)}
                wanted = expected(hr.Transform(text), theirs[chosen[index]][0], **key)
                assert_same_bits(image, wanted, key)


def drawn(text, shape):
    torch.manual_seed(0)
    transform = hr.Transform(text)
    return [transform.resolve(shape, index=index) for index in range(DRAWS)]


def box_features(boxes):
    return [(top, left, h, w, h * w, h / max(w, 1)) for top, left, h, w in boxes]


def boxes_in(texts):
    return [map(int, re.findall(r"(?:top|left|height|width)=(\d+)", text)) for text in texts]


@pytest.mark.parametrize("shape", [(375, 500), (30, 400)])
def test_random_resized_crop_draws(shape):
    ours = boxes_in(drawn("random_resized_crop(size=8)", shape))
    step, image = transforms.RandomResizedCrop(8), torch.empty(1, *shape)
    theirs = [step.get_params(image, step.scale, step.ratio) for _ in ours]
    assert_same_distribution(box_features(ours), box_features(theirs))


def test_random_erasing_draws():
    ours = boxes_in(filter(None, drawn("random_erasing(ratio=[0.3,1.5])", (60, 90))))
    assert len(ours) == pytest.approx(DRAWS / 2, rel=0.1)
    step, image = transforms.RandomErasing(ratio=(0.3, 1.5)), torch.empty(1, 60, 90)
    theirs = [step.get_params(image, step.scale, step.ratio, [0.0])[:4] for _ in ours]
    assert_same_distribution(box_features(ours), box_features(theirs))

    noise = hr.Transform("to_tensor() | erase(i=0, j=0, h=60, w=90, v='random')")
    values = noise(np.zeros((60, 90), np.uint8)).reshape(-1, 1)
    assert_same_distribution(values, torch.randn(5400, 1).numpy())


def test_color_jitter_draws():
    names = ["brightness", "contrast", "saturation", "hue"]
    ours, theirs = [], []
    step = transforms.ColorJitter(0.4, 1.5, (0.2, 0.7), 0.1)
    text = "color_jitter(brightness=0.4, contrast=1.5, saturation=[0.2,0.7], hue=0.1)"
    for plain in drawn(text, (4, 4, 3)):
        factors = dict(re.findall(r"(\w+)_factor=([^)]+)", plain))
        ours.append([*map(names.index, factors), *(float(factors[name]) for name in names)])
        order, *values = step.get_params(*(getattr(step, name) for name in names))
        theirs.append([*order.tolist(), *values])
    assert_same_distribution(ours, theirs)
    grey = sum(map(bool, drawn("random_grayscale()", (4, 4, 3))))
    assert grey == pytest.approx(DRAWS * transforms.RandomGrayscale().p, rel=0.3)


def mixed_batches(text, images, dtype):
    """Pairs of the two images, with the labels 0 and 1."""
    data, labels = np.tile(images, (DRAWS, 1, 1, 1)), np.tile([0, 1], DRAWS)
    dataset = hr.datasets.Arrays(data, labels, classes=["a", "b"], dtype=dtype)
    return hr.Loader(dataset, transform=text, batch_size=2, framework="torch")


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
def test_mixup(dtype):
    images = np.random.default_rng(0).integers(0, 256, (2, 3, 4, 5), np.uint8)
    x, y = torch.from_numpy(images).to(getattr(torch, dtype)), torch.tensor([0, 1])
    step, shares = v2.MixUp(alpha=0.4, num_classes=2), []
    for data, labels in mixed_batches("mixup(alpha=0.4)", images, dtype):
        shares.append([labels[0, 0].item()])
        if len(shares) <= 50:
            params = {"lam": shares[-1][0], "labels": y, "batch_size": 2}
            assert torch.equal(data, step.transform(x, params))
            assert torch.equal(labels, step.transform(y, params))
    torch.manual_seed(0)
    assert_same_distribution(shares, step._dist.sample([DRAWS]).numpy())


def test_cutmix():
    images = np.stack([np.zeros((3, 20, 31), np.uint8), np.ones((3, 20, 31), np.uint8)])
    x, y = torch.from_numpy(images), torch.tensor([0, 1])
    step, ours = v2.CutMix(num_classes=2), []
    for data, labels in mixed_batches("cutmix()", images, "uint8"):
        rows, columns = np.nonzero(data[0, 0].numpy())
        box = (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if len(rows) else (0, 0, 0, 0)
        params = {"box": box, "lam_adjusted": 1 - len(rows) / 620, "labels": y, "batch_size": 2}
        assert torch.equal(data, step.transform(x, params))
        assert torch.equal(labels, step.transform(y, params))
        ours.append((*box, params["lam_adjusted"]))
    torch.manual_seed(0)
    draws = [step.make_params([x]) for _ in ours]
    theirs = [
        (*d["box"], d["lam_adjusted"]) if d["lam_adjusted"] < 1 else (0, 0, 0, 0, 1) for d in draws
    ]
    assert_same_distribution(ours, theirs)
