"""Decoding, resizing and colour against Pillow itself."""

import io
import itertools
import os
import pickle

import headrace as hr
import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

from tests.differential.steps import PILLOW
from tests.support.python import assert_same_bits

FULL = os.environ.get("HEADRACE_DIFFERENTIAL") == "full"
FILTERS = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]

pytestmark = pytest.mark.filterwarnings("ignore:Palette images")


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def encode(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def pillow_rgb(file, upright=False):
    image = Image.open(io.BytesIO(file))
    if image.mode.startswith("I"):  # The listed departure.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray((ImageOps.exif_transpose(image) if upright else image).convert("RGB"))


def assert_as_pillow(file, context=""):
    try:
        expected = pillow_rgb(file)
    except (OSError, SyntaxError):
        with pytest.raises(hr.DataError):
            hr.decode_image(file)
    else:
        assert_same_bits(hr.decode_image(file), expected, context)


@pytest.mark.parametrize(
    ("folder", "count"),
    [("formats/jpeg", 41), ("formats/png", 161), ("formats/exif", 18), ("photos", 250)],
)
def test_real_files(data_path, folder, count):
    paths = sorted(p for p in data_path(folder).rglob("*") if p.suffix in (".jpg", ".jpeg", ".png"))
    assert len(paths) == count
    for path in paths if FULL or folder.endswith(("jpeg", "png")) else paths[::10]:
        assert_as_pillow(path.read_bytes(), path)


def test_real_orientations(data_path):
    for path in sorted(data_path("formats/exif").rglob("*.jpg"))[:: 1 if FULL else 5]:
        upright = hr.decode_image(path, exif_orientation=True)
        assert_same_bits(upright, pillow_rgb(path.read_bytes(), upright=True), path)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_every_orientation(kind):
    for code in range(10):
        exif = Image.Exif()
        exif[0x112] = code
        file = encode(Image.fromarray(noise(9, 14, 3)), kind, exif=exif)
        assert_same_bits(hr.decode_image(file, exif_orientation=True), pillow_rgb(file, True), code)


def test_written_files():
    image = Image.fromarray(noise(19, 27, 4))
    for kind, modes, options in [
        ("BMP", "1 L P RGB RGBA", {}),
        ("PPM", "1 L RGB", {}),
        ("JPEG", "L RGB CMYK", {"progressive": True}),
        ("WEBP", "RGB RGBA", {"quality": 70}),
        ("WEBP", "RGB RGBA", {"lossless": True}),
        ("WEBP", "RGBA", {"save_all": True, "append_images": [image.rotate(180)]}),
        ("PNG", "RGBA", {"save_all": True, "append_images": [image.rotate(180)]}),
    ]:
        for mode in modes.split():
            file = encode(image.convert(mode), kind, **options)
            assert_same_bits(hr.decode_image(file), pillow_rgb(file), (kind, mode, options))


@pytest.mark.parametrize("most", [1, 6, 100, 255, 256, 1023, 65535])
def test_pnm_depths(most):
    values = np.arange(300) * most // 299
    binary = values.astype(">u2" if most > 255 else "u1").tobytes()
    text = " ".join(map(str, values)).encode()
    for kind, width, body in [(2, 30, text), (3, 10, text), (5, 30, binary), (6, 10, binary)]:
        file = b"P%d %d 10 %d\n%s" % (kind, width, most, body)
        assert_same_bits(hr.decode_image(file), pillow_rgb(file), kind)


def test_jpegs_of_every_size_and_quality(simd_target):
    random = np.random.default_rng(1)
    for case in range(3000 if FULL else 200):
        height, width = random.integers(1, 70, 2)
        pixels = noise(height, width, 3, seed=case)
        if case % 4 == 0:
            pixels = pixels // 128 * 255
        file = encode(
            Image.fromarray(pixels).convert("L" if case % 7 == 0 else "RGB"),
            "JPEG",
            quality=int(random.choice([1, 20, 75, 95, 100])),
            subsampling=case % 3,
            optimize=case % 5 == 0,
            restart_marker_blocks=int(random.choice([0, 0, 1, 5])),
        )
        assert_same_bits(hr.decode_image(file), pillow_rgb(file), case)


@pytest.mark.parametrize("options", [{}, {"restart_marker_blocks": 3}, {"progressive": True}])
def test_damaged_jpeg_data_fares_as_in_pillow(options):
    file = encode(Image.fromarray(noise(40, 56, 3)), "JPEG", **options)
    random = np.random.default_rng(2)
    start = file.index(b"\xff\xda") + 14
    for case in range(3000 if FULL else 200):
        damaged = bytearray(file)
        at = random.integers(start, len(file))
        damaged[at] = 255 if case % 3 == 0 else random.integers(256)
        if case % 5 == 0:
            damaged[at:] = b"\xff\xd9" if case % 2 else b""
        assert_as_pillow(bytes(damaged), case)


def test_draft_is_pillows():
    file = encode(Image.fromarray(noise(131, 205, 3)), "JPEG")
    for side in (66, 65, 32, 16, 1):
        image = Image.open(io.BytesIO(file))
        image.draft("RGB", (side, side))
        assert_same_bits(hr.decode_image(file, draft=side), image, side)


@pytest.mark.parametrize("name", FILTERS)
def test_resize(simd_target, name):
    random = np.random.default_rng(FILTERS.index(name))
    cases = [
        random.integers(1, random.choice([6, 40, 200], 4)) for _ in range(1000 if FULL else 60)
    ]
    for case, (h, w, height, width) in enumerate([*cases, (404, 4, 50, 9), (400, 4, 50, 9)]):
        pixels = noise(h, w, *[(), (2,), (3,), (4,)][case % 4], seed=case)
        expected = Image.fromarray(pixels).resize((width, height), Image.Resampling[name.upper()])
        ours = hr.resize(pixels, (height, width), name, alpha=case % 2 == 1, arithmetic=PILLOW)
        assert_same_bits(ours, expected, (h, w, height, width))


def test_colours(simd_target):
    codes = np.arange(0, 1 << 24, 1 if FULL else 251, dtype="<u4")
    pixels = np.ascontiguousarray(codes.view(np.uint8).reshape(1, -1, 4)[..., :3])
    image = Image.fromarray(pixels)

    def check(text, expected):
        actual = hr.Transform(text)(pixels).transpose(1, 2, 0)
        assert_same_bits(actual, np.atleast_3d(expected), text)

    check("grayscale()", image.convert("L"))
    for factor in (0.31, 1.73):
        for name, enhance in [
            ("brightness", ImageEnhance.Brightness),
            ("contrast", ImageEnhance.Contrast),
            ("saturation", ImageEnhance.Color),
        ]:
            check(f"adjust_{name}({name}_factor={factor})", enhance(image).enhance(factor))
    hue, saturation, value = image.convert("HSV").split()
    for turn in (0, -0.21, 0.5):
        turned = hue.point([(level + int(turn * 255)) % 256 for level in range(256)])
        expected = Image.merge("HSV", (turned, saturation, value)).convert("RGB")
        check(f"adjust_hue(hue_factor={turn})", expected)


def test_hue_at_every_ratio_of_channels(simd_target):
    high, low = np.indices((256, 256), np.uint8)
    for order in itertools.permutations([high, low, np.zeros_like(low)]):
        pixels = np.dstack(order)
        hue, saturation, value = Image.fromarray(pixels).convert("HSV").split()
        turned = hue.point([(level + 51) % 256 for level in range(256)])
        expected = Image.merge("HSV", (turned, saturation, value)).convert("RGB")
        actual = hr.Transform("adjust_hue(hue_factor=0.2)")(pixels).transpose(1, 2, 0)
        assert_same_bits(actual, expected)


def test_paths_bytes_and_lists_of_files(tmp_path):
    pixels, path = noise(5, 6, 3), tmp_path / "image.png"
    Image.fromarray(pixels).save(path)
    for source in (path, str(path), bytearray(path.read_bytes()), np.fromfile(path, np.uint8)):
        assert_same_bits(hr.decode_image(source), pixels)
    dataset = hr.datasets.ImageFiles([path], [[1.5, 2]], dtype="uint8")
    image, label = pickle.loads(pickle.dumps(dataset))[0]
    assert_same_bits(image, pixels.transpose(2, 0, 1))
    assert label.tolist() == [1.5, 2]
    with pytest.raises(hr.DataError, match=r"image\.png: .*max_pixels=29"):
        hr.decode_image(path, max_pixels=29)
    with pytest.raises(TypeError, match="ndarray"):
        hr.decode_image(pixels)
