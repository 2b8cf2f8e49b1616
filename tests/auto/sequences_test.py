"""Seeded, random sequences of Pillow's calls give the same, with and without `headrace.auto`.

As a program it knows nothing of headrace, and prints what they give.
Its arguments are the number of rounds, and the files.
"""

import copy
import io
import os
import pickle
import random
import re
import subprocess
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFile, ImageFilter, ImageOps

ENHANCERS = [
    ImageEnhance.Brightness,
    ImageEnhance.Color,
    ImageEnhance.Contrast,
    ImageEnhance.Sharpness,
]
FILTERS = [
    ImageFilter.SMOOTH,
    ImageFilter.SHARPEN,
    ImageFilter.MinFilter(3),
    ImageFilter.BoxBlur(1),
]


def size(r):
    return r.choice([1, 2, 3, *[r.randint(4, 90)] * 20]), r.choice([1, *[r.randint(2, 90)] * 20])


def box(r, image):
    left, top = (r.randint(-side // 8, side * 7 // 8) for side in image.size)
    return left, top, left + r.randint(0, image.width), top + r.randint(0, image.height)


def colour(r, image):
    one = r.randrange(256)
    return r.choice([one, "teal", None, (one, 7, 300)[: len(image.getbands())], (1, 2)])


def matrix(r, image):
    wide, high = (side * r.uniform(-0.5, 0.5) for side in image.size)
    a, b, c, d = (r.uniform(-1.5, 1.5) for _ in range(4))
    return r.choice(
        [
            (1, a / 3, 0, 0, 1, 0),
            (1, 0, wide, 0, 1, 0),
            (1, 0, int(wide), 0, 1, int(high)),
            (a, 0, wide, 0, d, high),
            (a, b, wide, c, d, high),
            (a, b, wide, c, d, high, r.uniform(-0.02, 0.02), r.uniform(-0.02, 0.02)),
        ]
    )


def warp(r, image, _):
    numbers, to = matrix(r, image), r.choice([size(r), tuple(min(s, 300) for s in image.size)])
    return image.transform(to, len(numbers) - 6, numbers, r.choice([0, 2, 3]), 1, colour(r, image))


def letterbox(r, image, _):
    canvas = Image.new(r.choice([image.mode] * 4 + ["RGB", "L"]), size(r), colour(r, image))
    canvas.paste(image, (r.randint(-20, 40), r.randint(-20, 40)))
    return canvas


def poke(r, image, _):
    image.load()[0, 0] = r.randrange(256)


def reshuffle(r, image, other):
    bands = [*image.split(), *other.split()[: r.random() < 0.2]]
    return Image.merge("RGB", r.choices(bands, k=3))


def saved(r, image, _):
    image.save(file := io.BytesIO(), r.choice(["JPEG", "PNG"]))
    return Image.open(file)


def load(_, image, __):
    image.load()


RECORDED = [
    lambda r, a, b: a.crop(box(r, a)),
    lambda r, a, b: a.crop([edge + r.random() for edge in box(r, a)]),
    lambda r, a, b: a.resize(size(r), r.randrange(6)),
    lambda r, a, b: a.resize(np.array(size(r))),
    lambda r, a, b: a.transpose(r.randrange(8)),
    lambda r, a, b: a.rotate(r.uniform(-99, 99), r.choice([0, 2, 3]), r.random() < 0.5),
    lambda r, a, b: a.convert(r.choice(["RGB", "RGB", "L"])),
    lambda r, a, b: a.copy(),
    lambda r, a, b: a.point(lambda value: value * 1.3 - 20),
    lambda r, a, b: a.point([r.randint(-5, 260) for _ in range(r.choice([256, 768]))]),
    lambda r, a, b: a.filter(ImageFilter.GaussianBlur(r.choice([r.uniform(0, 4), (0, 2), 40]))),
    lambda r, a, b: r.choice(ENHANCERS)(a).enhance(r.choice([r.uniform(-0.5, 2.5), 0, 1])),
    lambda r, a, b: r.choice(ENHANCERS)(a).enhance(r.uniform(0, 2)),
    lambda r, a, b: r.choice([ImageOps.autocontrast, ImageOps.equalize, ImageOps.invert])(a),
    lambda r, a, b: ImageOps.solarize(ImageOps.posterize(a, r.randint(1, 8)), r.randrange(256)),
    lambda r, a, b: ImageOps.expand(a, r.randint(-2, 9), colour(r, a)),
    lambda r, a, b: ImageOps.exif_transpose(a),
    lambda r, a, b: a.getchannel(r.randrange(4)),
    lambda r, a, b: a.thumbnail(size(r), reducing_gap=None),
    lambda r, a, b: a.histogram(),
    lambda r, a, b: np.array(a),
    warp,
    letterbox,
    reshuffle,
    load,
]
OTHERS = [
    lambda r, a, b: a.convert(r.choice(["HSV", "RGBA", "P", "1", "F", "CMYK", "none"])),
    lambda r, a, b: a.resize(size(r), box=(0.5, 0, a.width, a.height / 2), reducing_gap=2),
    lambda r, a, b: a.resize(r.choice([(0, 3), (2.5, 3), (-1, 1), (3,)])),
    lambda r, a, b: a.filter(r.choice(FILTERS)),
    lambda r, a, b: a.paste(b, (r.randint(-9, 9), 2), r.choice([None, b.convert("L")])),
    lambda r, a, b: a.paste(colour(r, a), box(r, a)),
    lambda r, a, b: a.putpixel((0, 0), 9),
    lambda r, a, b: a.putalpha(7),
    lambda r, a, b: a.putpalette(range(90)),
    lambda r, a, b: a.thumbnail(size(r)),
    lambda r, a, b: a.draft(r.choice([None, "L"]), size(r)),
    lambda r, a, b: a.seek(1),
    lambda r, a, b: a.close(),
    lambda r, a, b: a.verify(),
    lambda r, a, b: (a == b, a.getbbox(), a.getextrema(), a.getpixel((0, 0))),
    lambda r, a, b: a.histogram(b.convert("L").resize(a.size)),
    lambda r, a, b: a.transform((9, 9), Image.MESH, [((0, 0, 5, 9), (0, 0, 0, 9, 9, 9, 8, 0))] * 2),
    lambda r, a, b: Image.blend(a, r.choice([b, b.convert(a.mode).resize(a.size)]), 0.3),
    lambda r, a, b: ImageChops.add(a, b),
    lambda r, a, b: ImageDraw.Draw(a).line((0, 0, 30, 20), 200),
    lambda r, a, b: ImageOps.exif_transpose(a, in_place=True),
    lambda r, a, b: r.choice([copy.copy, copy.deepcopy])(a),
    lambda r, a, b: pickle.loads(pickle.dumps(a)),
    poke,
    saved,
]


def facts(value):
    """All that shows without making pixels."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.strides, zlib.crc32(value.tobytes())
    if not isinstance(value, Image.Image):
        return zlib.crc32(repr(value).encode())
    info = zlib.crc32(repr(value.info).encode())
    file = getattr(value, "fp", None) is None, len(getattr(value, "tile", ()))
    return (
        type(value).__name__,
        value.mode,
        value.size,
        value.format,
        info,
        file,
        sorted(vars(value)),
    )


def attempt(call, *args):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call(*args)
            said = facts(result)
        except Exception as error:
            result, said = None, re.sub("0x[0-9a-f]+", "", repr(error))
    print(" ", said, [str(w.message) for w in caught if w.category is not ResourceWarning])
    return result


def damaged(r, data):
    data, at = bytearray(data), r.randrange(len(data))
    at = r.choice([at, at % 700, len(data) - 1 - at % 20])
    way = r.randrange(4)
    if way == 0:
        return data[:at]
    data[at : at + 1] = [r.randbytes(1), b"\xff" + r.randbytes(1), b""][way - 1]
    return data


def run(seed, path):
    r = random.Random(f"{seed} {path.name}")
    print(seed, path)
    ImageFile.LOAD_TRUNCATED_IMAGES = r.random() < 0.1
    source = io.BytesIO(damaged(r, path.read_bytes())) if r.random() < 0.3 else path
    images = [attempt(Image.open, source)]
    if images[0] is None or images[0].width * images[0].height > 1 << 19:
        return
    for _ in range(r.randint(1, 9)):
        calls = RECORDED if r.random() < 0.85 else OTHERS
        call, image = r.choice(calls), images[-1] if r.random() < 0.75 else r.choice(images)
        print(" ", call.__name__, call.__code__.co_firstlineno, end="")
        if isinstance(result := attempt(call, r, image, r.choice(images)), Image.Image):
            images.append(result)
    for image in r.sample(images, len(images)):
        attempt(lambda image: (image.tobytes(), bool(image.readonly)), image)


ROUNDS = 40 if os.environ.get("HEADRACE_DIFFERENTIAL") == "full" else 3


@pytest.fixture(scope="module")
def files(data_path):
    """The commonest kinds come more often."""
    kinds = ("exif", "gif", "jpeg", "png", "tiff")
    every = sorted(p for kind in kinds for p in data_path(f"formats/{kind}").rglob("*.*"))
    every = [path for path in every if path.suffix not in (".csv", ".txt", ".md")]
    return (
        every
        + sorted(data_path("photos").glob("*/*.jpg"))[::2]
        + [*data_path("voc").rglob("*.png")]
    )


def output(version, launcher, rounds, files):
    env = dict(os.environ)
    if version == 13:
        if sys.version_info[:2] != (3, 12):
            pytest.skip("the pinned Pillow 13 is for Python 3.12")
        (site,) = Path(env["HEADRACE_PILLOW13_PREFIX"]).glob("lib/python3.12/site-packages")
        env["PYTHONPATH"] = f"{site}:{env['PYTHONPATH']}"
    command = [sys.executable, *launcher, __file__, str(rounds), *files]
    result = subprocess.run(command, capture_output=True, text=True, env=env)
    assert result.returncode == 0, result.stderr[-2000:]
    return re.split(r"\n(?=\d)", result.stdout), result.stderr


@pytest.mark.parametrize("version", [12, 13])
def test_pixels_attributes_and_exceptions_are_pillows(version, files):
    plain, _ = output(version, [], ROUNDS, files)
    ours, _ = output(version, ["-m", "headrace.auto"], ROUNDS, files)
    for theirs, our in zip(plain, ours, strict=True):
        assert our == theirs


@pytest.mark.parametrize("version", [12, 13])
def test_verify_finds_nothing_and_every_step_runs_natively(version, files):
    _, report = output(version, ["-m", "headrace.auto", "--verify", "--report"], 1, files)
    (native,) = re.findall("^Natively.*?: (.*)", report, re.MULTILINE)
    steps = """adjust_saturation adjust_sharpness crop decode grayscale horizontal_flip lookup pad
        pick_channels pillow_gaussian_blur resize swap_axes vertical_flip warp_to"""
    assert sorted(re.findall("[a-z_]+", native)) == steps.split()
    assert "differs" not in report


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        for name in sys.argv[2:]:
            run(seed, Path(name))
