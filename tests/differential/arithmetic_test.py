"""The resize under each arithmetic, against PyTorch and Pillow 13 themselves."""

import os
from pathlib import Path

import headrace as hr
import numpy as np
import pytest
import torch
from torchvision import transforms, tv_tensors
from torchvision.transforms import v2

from tests.differential.steps import PILLOW
from tests.support.python import assert_same_bits, run_python

CASES = 3000 if os.environ.get("HEADRACE_DIFFERENTIAL") == "full" else 150
needs_avx2 = pytest.mark.skipif(
    torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"),
    reason="without AVX2, torchvision resizes through floats",
)


@needs_avx2
@pytest.mark.parametrize("filter", ["nearest", "nearest-exact", "bilinear", "bicubic", "lanczos"])
def test_torch(filter, simd_target):
    rng, unchecked = np.random.default_rng(0), 0
    for case in range(CASES):
        before, after = (rng.integers(1, rng.choice([6, 90, 600]), 2).tolist() for _ in range(2))
        pixels = rng.integers(
            0, 256, (*before, (1, 2, 3, 4, 5 if after[1] > 1 else 3)[case % 5]), np.uint8
        )
        planes = torch.from_numpy(pixels).permute(2, 0, 1).contiguous()
        ours = hr.resize(pixels, after, filter, arithmetic="torch")
        assert ours.shape == (*after, pixels.shape[2])
        try:
            theirs = v2.functional.resize(planes, after, v2.InterpolationMode(filter))
        except RuntimeError as error:  # PyTorch fails an assertion of its own on a rare shape.
            assert "num_channels == unpacked_output.size(0)" in str(error)
            unchecked += 1
            continue
        assert_same_bits(ours, theirs.permute(1, 2, 0), (pixels.shape, after))
    assert unchecked <= CASES // 50


@needs_avx2
@pytest.mark.parametrize("filter", ["nearest", "nearest-exact"])
def test_torch_picks_at_ties_in_small_results_and_large(filter):
    for width in 2, 4, 14, 26, 100:
        pixels = np.arange(width, dtype=np.uint8)[None]
        for size in ([height, to] for height in (1, 100) for to in range(1, 300)):
            theirs = v2.functional.resize(
                torch.from_numpy(pixels)[None], size, v2.InterpolationMode(filter)
            )
            assert_same_bits(hr.resize(pixels, size, filter, arithmetic="torch"), theirs[0], size)


@needs_avx2
@pytest.mark.parametrize("filter", ["nearest-exact", "bilinear", "bicubic"])
def test_v2_on_tensors_is_translated_exactly_and_fuses_with_crops(filter):
    rng = np.random.default_rng(0)
    for _ in range(CASES // 3):
        height, width, side = rng.integers(20, 300, 3).tolist()
        image, mask = (
            rng.integers(0, 256, (height, width, 3), np.uint8),
            rng.integers(0, 99, (height, width), np.uint8),
        )
        steps = v2.Compose([v2.Resize(side, v2.InterpolationMode(filter)), v2.CenterCrop(17)])
        dataset = hr.datasets.Fields(
            image=hr.fields.Image([image]), mask=hr.fields.Mask([mask]), dtype="uint8"
        )
        ours = dataset.sample(0, hr.Transform.from_torchvision(steps, input="tensor"))
        theirs = steps(torch.from_numpy(image).permute(2, 0, 1).contiguous(), tv_tensors.Mask(mask))
        assert_same_bits(ours["image"], theirs[0])
        assert_same_bits(ours["mask"], theirs[1])


def test_the_translator_writes_the_arithmetic_and_other_text_has_none():
    assert f"arithmetic='{PILLOW}'" in str(hr.Transform(v2.Resize(8)))
    assert "arithmetic='torch'" in str(hr.Transform(v2.Compose([v2.ToImage(), v2.Resize(8)])))
    with pytest.raises(hr.ArgumentError, match="other bits than its kernel for tensors"):
        hr.Transform.from_torchvision(transforms.Resize(8), input="tensor")
    crop = "random_resized_crop(size=8, interpolation='nearest-exact'{})"
    assert (
        hr.Transform(crop.format(""))
        .resolve((9, 9, 3))
        .endswith("interpolation='nearest', antialias=True)")
    )
    plain = hr.Transform(crop.format(", arithmetic=torch")).resolve((9, 9, 3))
    assert plain.endswith("interpolation='nearest-exact', antialias=True, arithmetic='torch')")
    with pytest.raises(ValueError, match="arithmetic='torch' has no box filter"):
        hr.Transform("resize(size=8, interpolation=box, arithmetic=torch)")


def test_pillow_13(tmp_path):
    for package in Path(os.environ["HEADRACE_PILLOW13_PREFIX"]).glob(
        "lib/python3.12/site-packages/[pP][iI][lL]*"
    ):
        (tmp_path / package.name).symlink_to(package)
    program = """
        import sys
        import headrace as hr, numpy as np, PIL.Image
        from torchvision import transforms
        from tests.support.python import assert_same_bits

        rng, differ = np.random.default_rng(0), 0
        for case in range(int(sys.argv[1]) * 6):
            hr.set_simd_target(rng.choice(hr.available_simd_targets()).item())
            before, after = (rng.integers(1, n, 2).tolist() for n in rng.choice([6, 90, 400], 2))
            pixels = rng.integers(0, 256, (*before, *[[], [2], [3], [3], [4]][case % 5]), np.uint8)
            theirs = PIL.Image.fromarray(pixels).resize(after[::-1], case % 6)
            options = {"interpolation": case % 6, "alpha": pixels.shape[2:] in ((2,), (4,))}
            ours = hr.resize(pixels, after, arithmetic="pillow13", **options)
            assert_same_bits(ours, theirs, (pixels.shape, after, case % 6))
            deep = rng.integers(0, 65536, before).astype(["u2", "f4"][case // 6 % 2])
            theirs = PIL.Image.fromarray(deep).resize(after[::-1], case % 6)
            assert_same_bits(hr.resize(deep, after, case % 6, arithmetic="pillow13"), theirs)
            differ += (ours != hr.resize(pixels, after, **options)).any()

        pixels = rng.integers(0, 256, (300, 70, 3), np.uint8)
        geometry = [transforms.Resize(40), transforms.CenterCrop(30)]
        steps = transforms.Compose([*geometry, transforms.ToTensor()])
        assert_same_bits(hr.Transform(steps)(pixels), steps(PIL.Image.fromarray(pixels)))
        print(PIL.__version__, differ > case / 10)
    """
    env = os.environ | {"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"}
    assert run_python(program, CASES, env=env) == "13.0.0 True\n"
