"""TIFF, GIF, `color` and images of 16 and 32 bits, against Pillow, tifffile and NumPy."""

import io

import headrace as hr
import numpy as np
import pytest
import tifffile
import torchvision.transforms.functional as tv
from PIL import Image

from tests.differential.steps import PILLOW
from tests.support.python import assert_same_bits

MODES = {"rgb": "RGB", "gray": "L", "rgba": "RGBA"}
FILTERS = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]


def deep(dtype, shape, seed=0):
    random = np.random.default_rng(seed)
    if dtype == "u2":
        return random.choice([0, 65535, *random.integers(0, 65536, 4)], shape).astype(dtype)
    return (random.normal(size=shape) * 1000).astype(dtype)


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, **({"photometric": "minisblack"} | options))
    return file.getvalue()


@pytest.mark.parametrize("color", MODES)
@pytest.mark.parametrize("kind", ["tiff", "gif", "png"])
def test_files_have_pillows_pixels(data_path, kind, color):
    compared = 0
    for path in sorted(data_path(f"formats/{kind}").glob(f"*.{kind[:3]}*")):
        # The x files are corrupt. Pillow compares this one's transparent grey before it scales it.
        if path.name.startswith("x") or (color == "rgba" and path.name == "tbbn0g04.png"):
            continue
        image = Image.open(path)
        mode, expected = image.mode, np.asarray(image.convert("RGBA").convert(MODES[color]))
        found = hr.decode_image(path, color=color)
        if mode.startswith("I;16"):
            assert_same_bits(found[..., 0], (np.asarray(image) >> 8).astype("u1"), path)
        else:
            assert_same_bits(found, expected.reshape(*expected.shape[:2], -1), path)
        compared += 1
    assert compared >= 3


@pytest.mark.parametrize(
    "name", ["16bit.MM.deflate.tif", "16bit.cropped.tif", "tiff_16bit_RGB.tiff", "hopper.tif"]
)
def test_unchanged_has_the_files_numbers(data_path, name):
    path = data_path(f"formats/tiff/{name}")
    expected = np.atleast_3d(tifffile.imread(path))
    assert_same_bits(hr.decode_image(path, color="unchanged"), expected)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f4"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tile": (16, 32)},
        {"rowsperstrip": 5, "compression": "zlib"},
        {"byteorder": ">"},
        {"bigtiff": True},
    ],
)
def test_many_bands(dtype, options):
    pixels = deep(dtype if dtype != "u1" else "u2", (37, 45, 13)).astype(dtype)
    for file in (
        tiff(pixels, planarconfig="contig", **options),
        tiff(pixels.transpose(2, 0, 1), planarconfig="separate", **options),
    ):
        assert_same_bits(hr.decode_image(file, color="unchanged"), pixels)


def test_a_scan_keeps_its_levels_from_a_folder_to_a_batch(tmp_path):
    pixels = deep("u2", (20, 30)) >> 4
    (tmp_path / "a").mkdir()
    for name in ("1.png", "2.tif"):
        Image.fromarray(pixels).save(tmp_path / "a" / name)
    for cache_bytes in (0, 1 << 20, 1 << 20):
        dataset = hr.datasets.ImageFolder(tmp_path, color="unchanged", cache_bytes=cache_bytes)
        ((images, _),) = hr.Loader(
            dataset,
            transform="crop(top=2, left=3, height=9, width=8) | horizontal_flip()",
            batch_size=2,
        )
        assert_same_bits(images, np.tile(pixels[2:11, 10:2:-1], (2, 1, 1, 1)).astype("f4"))


def test_a_folder_lists_gifs(tmp_path):
    (tmp_path / "a").mkdir()
    for name in ("1.png", "2.gif"):
        Image.new("RGB", (3, 2)).save(tmp_path / "a" / name)
    assert hr.datasets.ImageFolder(tmp_path)[1][0].shape == (3, 2, 3)
    assert len(hr.datasets.ImageFolder(tmp_path, extensions=[".png"])) == 1


@pytest.mark.parametrize("kind", ["TIFF", "GIF"])
@pytest.mark.parametrize("color", ["rgb", "unchanged"])
def test_limits_and_damage(kind, color):
    Image.fromarray((deep("u2", (40, 50)) >> 8).astype("u1")).save(file := io.BytesIO(), kind)
    with pytest.raises(hr.DataError, match="max_pixels"):
        hr.decode_image(file.getvalue(), max_pixels=1999, color=color)
    for length in (8, 40, len(file.getvalue()) - 100):
        with pytest.raises(hr.DataError, match=kind):
            hr.decode_image(file.getvalue()[:length], color=color)


@pytest.mark.parametrize("dtype", ["u2", "f4"])
@pytest.mark.parametrize("name", FILTERS)
def test_resize(simd_target, dtype, name):
    random = np.random.default_rng(1)
    for seed in range(12):
        height, width, *size = map(int, random.integers(1, 80, 4))
        pixels = deep(dtype, (height, width, seed % 5 + 1), seed)
        bands = [
            Image.fromarray(band).resize(size[::-1], Image.Resampling[name.upper()])
            for band in pixels.transpose(2, 0, 1)
        ]
        ours = hr.resize(pixels, size, name, arithmetic=PILLOW)
        assert_same_bits(ours, np.dstack(bands), (pixels.shape, size))
        step = hr.Transform(
            f"resize(size={size}, interpolation='{name}', arithmetic={PILLOW}) | "
            f"crop(top={size[0] // 2}, left={size[1] // 3}, height=1, width=1)"
        )
        assert_same_bits(
            step(pixels)[:, 0, 0].astype(dtype), np.dstack(bands)[size[0] // 2, size[1] // 3]
        )


@pytest.mark.parametrize("dtype", ["u2", "f4"])
@pytest.mark.parametrize("name", ["nearest", "bilinear", "bicubic"])
def test_warps_follow_mode_f(simd_target, dtype, name):
    pixels, mode = deep(dtype, (31, 43, 5)), tv.InterpolationMode(name)
    corners = {
        "startpoints": [[0, 0], [42, 0], [42, 30], [0, 30]],
        "endpoints": [[3, 1], [40, 4], [38, 29], [1, 25]],
    }
    for step, arguments in [
        ("rotate", {"angle": 23.5, "expand": True}),
        ("affine", {"angle": -70, "translate": [2, 3], "scale": 1.3, "shear": [5, 0]}),
        ("perspective", corners),
    ]:
        warp = getattr(tv, step)
        expected = np.stack(
            [
                warp(Image.fromarray(band.astype("f4")), **arguments, interpolation=mode, fill=700)
                for band in pixels.transpose(2, 0, 1)
            ]
        )
        if dtype == "u2":
            expected = np.rint(expected).clip(0, 65535)
        text = ", ".join(f"{key}={value}" for key, value in arguments.items())
        found = hr.Transform(f"{step}({text}, interpolation='{name}', fill=700)")(pixels)
        assert_same_bits(found.astype(dtype), expected.astype(dtype), step)


@pytest.mark.parametrize("dtype", ["u2", "f4"])
@pytest.mark.parametrize("per_channel", [True, False])
def test_percentile_stretch(simd_target, dtype, per_channel):
    pixels = np.random.default_rng(2).gamma(2, 500, (37, 41, 3)).astype(dtype)
    if dtype == "f4":
        pixels[3, 4] = np.nan
    bands = pixels.transpose(2, 0, 1)
    low, high = np.nanpercentile(
        bands, [5, 98], axis=(1, 2) if per_channel else None, keepdims=True
    ).astype("f8")
    found = hr.Transform(f"percentile_stretch(low=5, per_channel={per_channel})")(pixels)
    assert_same_bits(found, ((bands - low) / (high - low)).clip(0, 1).astype("f4"))


def test_a_flat_image_stretches_to_zero():
    assert not hr.Transform("percentile_stretch()")(np.full((4, 5, 1), 9, "u2")).any()
