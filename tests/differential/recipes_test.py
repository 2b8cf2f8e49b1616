"""Warps, tones, blurs and policies, against Pillow, torchvision and timm themselves."""

import itertools
import os
import random

import headrace as hr
import numpy as np
import pytest
import torch
from PIL import Image
from timm.data import Mixup, rand_augment_transform
from timm.data.mixup import mixup_target
from torchvision import transforms
from torchvision.transforms import autoaugment, functional

from tests.differential.steps import PILLOW, as_installed, assert_same_distribution, expected
from tests.support.python import assert_same_bits

FULL = os.environ.get("HEADRACE_DIFFERENTIAL") == "full"
FILTERS = ["nearest", "bilinear", "bicubic"]


def images(count, channels=(3, 3, 1)):
    """Noise over all or part of the range, some of it flat."""
    rng = np.random.default_rng(count)
    for index in range(count):
        shape = (*rng.integers(1, 70, 2), channels[index % len(channels)])
        low, high = (0, 255) if index % 2 else np.sort(rng.integers(0, 256, 2))
        pixels = rng.integers(low, high + 1, shape, np.uint8)
        yield index, pixels, Image.fromarray(pixels[..., 0] if shape[2] == 1 else pixels)


def compare(text, count, **options):
    transform = hr.Transform(text)
    for index, pixels, image in images(count * (20 if FULL else 1), **options):
        ours = transform(pixels, index=index, channels_first=False)
        wanted = expected(transform, image, index=index, channels_first=False)
        assert_same_bits(
            ours, wanted, transform.resolve(pixels.shape, 0, 0, index, channels_first=False)
        )


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize(
    "step",
    [
        "random_rotation(degrees=180, fill=7, ",
        "random_rotation(degrees=400, expand=True, ",
        "random_rotation(degrees=30, center=[3,9.5], expand=True, ",
        *(
            f"rotate(angle={angle}, expand={e}, "
            for angle in (0, 90, 180, -90)
            for e in (True, False)
        ),
        "random_affine(degrees=50, translate=[0.3,0.3], scale=[0.3,3], shear=[-20,20,-9,9], ",
        "random_affine(degrees=0, translate=[0.5,0.5], fill=200, ",
        "random_affine(degrees=0, scale=[0.001,4], center=[1,2], ",
        "affine(angle=3, scale=0.0005, ",
        "warp(matrix=[1,0.27,0,0,1,0], fill=128, ",
        "warp(matrix=[1,0,-7.3,0,1,0], ",
        "warp(matrix=[0.9,0.1,2,-0.2,1.1,3,0.004,-0.003], fill=1, ",
        "random_horizontal_flip() | random_crop(size=20, pad_if_needed=True) | rotate(angle=9, ",
    ],
)
def test_warps(step, filter, simd_target):
    compare(f"{step}interpolation={filter})", 12)


@pytest.mark.parametrize("filter", FILTERS)
def test_warps_with_alpha(filter):
    compare(f"random_rotation(degrees=90, interpolation={filter}, alpha=True)", 20, channels=(2, 4))


@pytest.mark.parametrize("filter", FILTERS)
def test_perspective(filter, simd_target):
    """LAPACK leaves noise in a coefficient that is 0, which can move a rare pixel."""
    transform = hr.Transform(
        f"resize(size=[64,80]) | random_perspective(p=1, interpolation={filter})"
    )
    same = []
    for index, pixels, image in images(1000 if FULL else 50):
        key = {"index": index, "channels_first": False}
        same.append(np.mean(transform(pixels, **key) == expected(transform, image, **key).numpy()))
    assert np.mean(np.equal(same, 1)) > 0.9 and min(same) > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "invert()",
        "autocontrast()",
        "equalize()",
        *(f"solarize(threshold={threshold})" for threshold in (0, 1, 127.5, 255, 256)),
        *(f"posterize(bits={bits})" for bits in (0, 1, 5, 8)),
        *(f"adjust_sharpness(sharpness_factor={factor})" for factor in (0, 0.3, 1, 1.9, 40)),
        "adjust_gamma(gamma=0.45)",
        "adjust_gamma(gamma=2.2, gain=0.7)",
        "random_pillow_gaussian_blur()",
        "random_pillow_gaussian_blur(radius=[0,50])",
        "pillow_gaussian_blur(radius=[0,3])",
        "trivial_augment_wide(interpolation=bilinear)",
        "rand_augment(num_ops=4, magnitude=20, fill=9) | auto_augment(policy=svhn)",
    ],
)
def test_values(text, simd_target):
    if text == "posterize(bits=0)" and PILLOW != "pillow12":
        pytest.skip("this Pillow refuses it")
    compare(text, 15)


@pytest.mark.parametrize("taps", [1, 3, [5, 9], 23])
def test_gaussian_blur_is_within_a_level(taps):
    transform = hr.Transform(
        as_installed(
            f"resize(size=[30,45]) | random_gaussian_blur(kernel_size={taps}, sigma=[0.1,5])"
        )
    )
    for index, pixels, image in images(30):
        key = {"index": index, "channels_first": False}
        gaps = abs(transform(pixels, **key) - expected(transform, image, **key).numpy().astype(int))
        assert gaps.max() <= 1 and gaps.mean() < 0.01


def test_gaussian_blur_of_floats():
    pixels = np.random.default_rng(0).integers(0, 256, (20, 31, 3), np.uint8)
    theirs = functional.gaussian_blur(functional.to_tensor(pixels), 7)
    ours = hr.Transform("to_tensor() | gaussian_blur(kernel_size=7)")(pixels)
    np.testing.assert_allclose(ours, theirs, 0, 1e-6)


PIXELS = np.random.default_rng(1).integers(20, 230, (23, 37, 3), np.uint8)
IMAGE = Image.fromarray(PIXELS)


def our_results(step, count):
    transform = hr.Transform.from_torchvision(step)
    return {transform(PIXELS, index=i).transpose(1, 2, 0).tobytes() for i in range(count)}


def results_at(step, image, space, name, bin):
    magnitudes, is_signed = space[name]
    magnitude = float(magnitudes[bin]) if magnitudes.ndim else 0.0
    for sign in (1, -1)[: 1 + is_signed]:
        yield autoaugment._apply_op(image, name, sign * magnitude, step.interpolation, step.fill)


def test_the_operations_of_trivial_augment_and_rand_augment():
    step = transforms.TrivialAugmentWide(interpolation=transforms.InterpolationMode.BILINEAR)
    space = step._augmentation_space(31)
    results = [results_at(step, IMAGE, space, *op) for op in itertools.product(space, range(31))]
    assert our_results(step, 15000) == {image.tobytes() for each in results for image in each}
    for magnitude in range(31):
        step = transforms.RandAugment(1, magnitude, fill=(1, 2, 3))
        space = step._augmentation_space(31, PIXELS.shape[:2])
        results = [results_at(step, IMAGE, space, name, magnitude) for name in space]
        assert our_results(step, 400) == {image.tobytes() for each in results for image in each}


@pytest.mark.parametrize("policy", list(transforms.AutoAugmentPolicy))
def test_the_pairs_of_auto_augment(policy):
    step, theirs = transforms.AutoAugment(policy), set()
    space = step._augmentation_space(10, PIXELS.shape[:2])
    for pair in step.policies:
        results = [IMAGE]
        for name, chance, bin in pair:
            changed = [new for old in results for new in results_at(step, old, space, name, bin)]
            results = results * (chance < 1) + changed * (chance > 0)
        theirs |= {image.tobytes() for image in results}
    assert our_results(step, 25000) == theirs


@pytest.mark.parametrize(
    "config", ["m9", "m9-inc1", "m3-inc1", "m10-t3a", "m7-t3aw", "m15-mmax20-inc1", "m0"]
)
def test_the_operations_of_timm(config):
    step = rand_augment_transform(f"rand-n1-p1-{config}", {"img_mean": (124, 116, 104)})
    random.seed(0)
    theirs = {operation(IMAGE).tobytes() for operation in step.ops for _ in range(60)}
    assert our_results(step, 3000) == theirs


@pytest.mark.parametrize("config", ["inc0", "inc1", "inc1-inc0", "t3a-inc0", "inc0-tweights"])
def test_a_config_is_read_as_timm_reads_it(config):
    ours = hr.Transform(f"timm_rand_augment(config='rand-m3-{config}', fill=[128, 128, 128])")
    theirs = hr.Transform.from_torchvision(rand_augment_transform(f"rand-m3-{config}", {}))
    for index in range(200):
        assert ours.resolve(PIXELS.shape, index=index) == theirs.resolve(PIXELS.shape, index=index)


@pytest.mark.parametrize("alphas", [(0.8, 0), (0, 1), (0.8, 1)])
def test_timm_mixes_with_the_reversed_batch(alphas):
    step = Mixup(*alphas, prob=0.8, switch_prob=0.3, num_classes=4)
    pixels = np.broadcast_to(np.float32([0, 1, 4, 16])[:, None, None, None], (4, 1, 12, 17))
    dataset = hr.datasets.Arrays(np.tile(pixels, (1500, 1, 1, 1)), np.tile(np.arange(4), 1500))
    text = hr.Transform.from_torchvision(transforms.Compose([transforms.ToTensor(), step]))

    def features(data, labels):
        return np.round([*data.mean((1, 2, 3)), data.std(), data[0].std(), *labels.ravel()], 4)

    ours = [features(*batch) for batch in hr.Loader(dataset, text, batch_size=4)]
    np.random.seed(0)
    theirs = [step(torch.tensor(pixels), torch.arange(4)) for _ in ours]
    assert_same_distribution(ours, [features(x.numpy(), y.numpy()) for x, y in theirs])


def test_timms_rectangle_may_have_odd_sides():
    """With so large an alpha the share is a half, which gives 5 by 5 of 8 by 8."""
    step = Mixup(0, 1e6, num_classes=2)
    pixels = np.tile(np.float32([0, 1])[:, None, None, None], (900, 1, 8, 8))
    loader = hr.Loader(hr.datasets.Arrays(pixels, np.arange(1800) % 2), step, batch_size=2)
    np.random.seed(0)
    theirs = [step(torch.tensor(pixels[:2]), torch.arange(2))[0].numpy() for _ in loader]
    assert {data.tobytes() for data, _ in loader} == {data.tobytes() for data in theirs}


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("alphas", [(1, 0), (0, 1)])
@pytest.mark.parametrize("last", [1, 3, 5])
def test_timm_mixes_a_last_batch_of_odd_size(last, alphas, multi_label):
    step = Mixup(*alphas, num_classes=11, multi_label=multi_label)
    values = np.arange(6 + last)
    pixels = np.tile(np.float32(values)[:, None, None, None], (1, 1, 30, 30))
    labels = np.eye(11, dtype=np.int64)[values] if multi_label else values
    _, (data, targets) = hr.Loader(hr.datasets.Arrays(pixels, labels), step, batch_size=6)
    share = 1 if last == 1 else (values[-1] - data[0].mean(dtype=float)) / (last - 1)
    assert last == 1 or share < 1
    mixed = share * values[6:] + (1 - share) * values[:5:-1]
    np.testing.assert_allclose(data.mean((1, 2, 3), float), mixed, 0, 1e-5)
    wanted = mixup_target(torch.tensor(labels[6:]), 11, share, 0.1, multi_label)
    np.testing.assert_allclose(targets, wanted, 0, 1e-5)
