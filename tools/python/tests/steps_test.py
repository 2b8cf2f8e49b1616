"""Calls of a transform that could give other pixels than were meant."""

import io
import pickle
import random
import struct
import zlib

import headrace as hr
import numpy as np
import pytest
from PIL import Image

from tests.support.python import assert_same_bits

pytestmark = pytest.mark.filterwarnings("error::headrace.HeadraceWarning")

PHOTO = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def test_channels_first_is_stated_and_never_guessed():
    crop, planes = hr.Transform("center_crop(size=32)"), PHOTO.transpose(2, 0, 1)
    for call, argument in ((crop, planes), (crop.resolve, planes.shape)):
        with pytest.raises(ValueError, match=r"looks like \[C,H,W\].*channels_first"):
            call(argument)
    assert_same_bits(crop(planes, channels_first=True), crop(PHOTO))
    assert crop.resolve(planes.shape, channels_first=True) == crop.resolve(PHOTO.shape)
    assert crop(planes, channels_first=False).shape == (60, 32, 32)
    with pytest.raises(ValueError, match="channels_first"):
        crop(np.zeros((13, 40, 60), np.uint8))
    assert crop(np.zeros((40, 40, 200), np.uint8)).shape == (200, 32, 32)


@pytest.mark.parametrize(
    "call", [hr.Transform.__call__, hr.Transform.fresh, lambda crop, x: crop.batch([x, x])[1]]
)
def test_with_no_key_draws_differ_and_follow_pythons_seed(call):
    def draws():
        random.seed(0)
        return [call(hr.Transform("random_crop(size=8)"), PHOTO).tobytes() for _ in range(5)]

    assert draws() == draws() and len(set(draws())) == 5


def test_a_key_or_a_plain_transform_takes_nothing_from_pythons_generator():
    crop, before = hr.Transform("random_crop(size=8)"), random.getstate()
    for key in ("seed", "epoch", "index"):
        assert_same_bits(crop(PHOTO, **{key: 0}), crop(PHOTO, 0, 0, 0))
    hr.Transform("center_crop(size=8)")(PHOTO)
    assert random.getstate() == before


@pytest.mark.parametrize(
    "resize",
    [
        lambda x, alpha: hr.resize(x, (4, 4), alpha=alpha).T,
        lambda x, alpha: hr.Transform(f"resize(size=4, alpha={alpha})")(x),
        lambda x, alpha: hr.Transform(f"random_resized_crop(size=4, alpha={alpha})")(x, seed=0),
    ],
)
@pytest.mark.parametrize("bands", [[200, 0], [200, 200, 200, 0]])
def test_bands_stay_apart_unless_the_last_is_alpha(resize, bands):
    image = np.tile(np.uint8(bands), (16, 16, 1))
    assert resize(image, False)[:, 1, 1].tolist() == bands
    assert not resize(image, True).any()
    with pytest.raises(ValueError, match="alpha=False"):
        resize(image, None)


def test_new_parameters_print_only_if_they_are_set():
    assert not {"alpha", "inplace"} & set(
        str(hr.Transform("resize(size=4) | random_erasing()")).replace("=", " ").split()
    )
    stated = hr.Transform("resize(size=4, alpha=False) | random_erasing(inplace=True)")
    assert "alpha=False" in str(stated) and hr.Transform(str(stated)) == stated


@pytest.mark.parametrize(
    ("steps", "stated", "default", "dtype"),
    [
        ("to_dtype(dtype=float16) | random_horizontal_flip()", None, "float32", "float16"),
        ("to_dtype(dtype=float16) | normalize(mean=1, std=2)", None, "float32", "float16"),
        ("to_tensor() | to_dtype(dtype=float64)", None, "float32", "float64"),
        ("to_dtype(dtype=uint8)", None, "float32", "uint8"),
        ("to_dtype(dtype=uint8) | to_tensor()", None, "float64", "float64"),
        ("to_dtype(dtype=float16)", "float32", "float32", "float32"),
        ("to_dtype(dtype=float32, scale=True)", None, "float16", "float16"),
    ],
)
def test_a_default_dtype_yields_to_the_one_that_a_step_asks_for(steps, stated, default, dtype):
    hr.set_default_dtype(default)
    pair = hr.datasets.Arrays(PHOTO[None], [0], channels_last=True, dtype=stated)
    named = hr.datasets.Fields(image=hr.fields.Image([PHOTO]), dtype=stated)
    stored = pickle.dumps(hr.datasets.Subset(pair, [0]))
    hr.set_default_dtype("float32")
    for dataset in (pair, named, pickle.loads(stored)):
        assert next(iter(hr.Loader(dataset, steps))).data.dtype == dtype
    called = hr.Transform(steps)(PHOTO, 0, dtype=None if dtype in steps else dtype)
    assert_same_bits(pair.sample(0, steps)[0], called)


def test_resize_takes_torchvisions_other_forms():
    assert hr.Transform("resize(size=None, max_size=16)")(PHOTO[:24, :32]).shape == (3, 12, 16)
    assert hr.Transform("resize(size=None, max_size=90)")(PHOTO).shape == (3, 60, 90)
    with pytest.raises(ValueError, match="max_size"):
        hr.Transform("resize(size=None)")
    for known in Image.Resampling:
        by_number = hr.Transform(f"resize(size=8, interpolation={known.value})")
        assert by_number == hr.Transform(f"resize(size=8, interpolation={known.name.lower()})")
    exact = hr.Transform("resize(size=8, interpolation=nearest-exact)")
    assert exact == hr.Transform("resize(size=8, interpolation=nearest)")


def test_errors_have_numpys_types():
    for width in (1.5, "1", None, [[1, 2.5]]):
        with pytest.raises(TypeError, match="pad_width") as error:
            hr.pad([1], width)
        assert isinstance(error.value, ValueError)
    for call in (
        lambda x: hr.median(x, axis=2),
        lambda x: hr.transpose(x, [0, 2]),
        lambda x: hr.squeeze(x, -3),
        lambda x: hr.pad(x, {2: 1}),
    ):
        with pytest.raises(np.exceptions.AxisError, match="outside"):
            call(np.ones((1, 1)))


def png(height, width, interlaced, stream):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced)
    parts = [chunk(b"IHDR", header), chunk(b"IDAT", stream), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


def pillows(file):
    try:
        return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))
    except (OSError, SyntaxError):
        return None


@pytest.mark.parametrize("interlaced", [0, 1])
@pytest.mark.parametrize("shape", [(1, 1), (9, 3), (150, 130)])
def test_a_png_opens_once_its_pixels_are_there(shape, interlaced):
    grey = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    adam7 = [
        (0, 0, 8, 8),
        (0, 4, 8, 8),
        (4, 0, 8, 4),
        (0, 2, 4, 4),
        (2, 0, 4, 2),
        (0, 1, 2, 2),
        (1, 0, 2, 1),
    ]
    passes = [grey[y::down, x::across] for y, x, down, across in adam7] if interlaced else [grey]
    rows = b"".join(b"\0" + row.tobytes() for part in passes if part.size for row in part)
    file = png(*shape, interlaced, zlib.compress(rows))
    assert pillows(file[:-20]) is not None and pillows(file[:-23]) is None
    for cut in range(1, 24):
        if (expected := pillows(file[:-cut])) is not None:
            assert_same_bits(hr.decode_image(file[:-cut]), expected, cut)
        else:
            with pytest.raises(hr.DataError, match="cut off"):
                hr.decode_image(file[:-cut])


def test_a_png_may_understate_its_window():
    rows = (b"\0" + np.random.default_rng(0).bytes(999)) * 8
    file = png(8, 999, 0, b"\x08\x1d" + zlib.compress(rows)[2:])
    # Pillow's verdict here depends on how much it inflates at a time.
    assert_same_bits(hr.decode_image(file), pillows(png(8, 999, 0, zlib.compress(rows))))


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_cannot_claim_far_more_than_it_holds(progressive):
    Image.new("RGB", (16, 16)).save(saved := io.BytesIO(), "JPEG", progressive=progressive)
    file = saved.getvalue().replace(
        struct.pack(">BHH", 8, 16, 16), struct.pack(">BHH", 8, 13000, 13000)
    )
    with pytest.raises(hr.DataError, match="claims 13000 x 13000 pixels"):
        hr.decode_image(file)
