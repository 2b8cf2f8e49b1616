"""Seeded comparisons with NumPy, on every SIMD target."""

import headrace as hr
import numpy as np
import pytest

from tests.differential.cases import (
    DTYPES,
    NUMPY_DTYPES,
    any_array,
    cases,
    describe,
    is_float,
    pick,
    random_array,
    random_shape,
)
from tests.support.python import assert_same_bits

pytestmark = [
    pytest.mark.usefixtures("simd_target"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]

COPYING_MODES = ["constant", "edge", "wrap", "reflect", "symmetric"]
ORDER_STATISTICS = ["minimum", "maximum", "median"]


def saturated(x, dtype):
    """astype where NumPy defines it, and headrace's rule elsewhere."""
    if dtype.kind not in "iu" or x.dtype.kind in "biu":
        return x.astype(dtype)
    whole, info = np.trunc(x.real.astype(np.float64)), np.iinfo(dtype)
    inside = (whole >= info.min) & (whole < info.max + 1)
    result = np.where(inside, x, np.zeros((), x.dtype)).astype(dtype)
    result[~inside & (whole > 0)] = info.max
    result[~inside & (whole < 0)] = info.min
    return result


def test_cast():
    for seed, rng in cases(3600):
        source, target = DTYPES[seed % 15], DTYPES[seed // 15 % 15]
        x = any_array(rng, [source])
        assert_same_bits(hr.cast(x, target), saturated(x, target), describe(seed, x, target))


def test_transpose_of_small_planes():
    for seed, rng in cases(400):
        x = random_array(rng, pick(rng, DTYPES), rng.integers(2, 17, 3).tolist())
        assert_same_bits(hr.transpose(x, (0, 2, 1)), x.transpose(0, 2, 1), describe(seed, x))


def test_transpose():
    for seed, rng in cases(2000):
        x = any_array(rng, DTYPES, 20000)
        axes = [int(axis) - x.ndim * (rng.random() < 0.2) for axis in rng.permutation(x.ndim)]
        axes = pick(rng, [axes, axes, None])
        result = hr.transpose(x, axes)
        assert result.flags.c_contiguous
        assert_same_bits(result, np.transpose(x, axes), describe(seed, x, axes))


def assert_same_view(result, expected, x, context):
    assert_same_bits(result, expected, context)
    assert np.may_share_memory(result, x) == np.may_share_memory(expected, x), context


def test_reshape():
    for seed, rng in cases(1500):
        x = any_array(rng, DTYPES)
        shape = [1]
        for size in x.shape if rng.random() < 0.7 else x.shape[::-1]:
            factor = pick(rng, [d for d in range(1, 8) if size % d == 0])
            for part in (factor, size // factor):
                shape += [shape.pop() * part] if rng.random() < 0.4 else [part]
        if x.size and rng.random() < 0.5:
            shape[rng.integers(len(shape))] = -1
        assert_same_view(hr.reshape(x, shape), x.reshape(shape), x, describe(seed, x, shape))


def test_squeeze_unsqueeze_and_flatten():
    for seed, rng in cases(500):
        x = any_array(rng, DTYPES)
        ones = tuple(axis for axis in range(x.ndim) if x.shape[axis] == 1 and rng.random() < 0.5)
        added = tuple(-1 - int(axis) for axis in rng.permutation(x.ndim + 2)[:2])
        context = describe(seed, x, ones, added)
        assert_same_view(hr.squeeze(x), np.squeeze(x), x, context)
        assert_same_view(hr.squeeze(x, ones), np.squeeze(x, ones), x, context)
        assert_same_view(hr.unsqueeze(x, added), np.expand_dims(x, added), x, context)
        assert_same_view(hr.flatten(x), x.reshape(-1), x, context)


def per_side(rng, rank, draw):
    """Values from `draw` in one of the forms that broadcast."""
    rows, columns = pick(rng, [(0, 0), (0, 1), (0, 2), (1, 2), (rank, 1), (rank, 2), (rank, 2)])
    if rows:
        return [[draw() for _ in range(columns)] for _ in range(rows)]
    return tuple(draw() for _ in range(columns)) if columns else draw()


def random_number(rng, dtype):
    """A Python number that the dtype can hold."""
    if dtype.kind == "c" and rng.random() < 0.5:
        return complex(*rng.standard_normal(2))
    return pick(rng, [int, float])(rng.uniform(0 if dtype.kind == "u" else -100, 100))


def random_pad(rng, x, mode):
    most = pick(rng, [2, 5, 12, 90]) if x.ndim < 3 else pick(rng, [2, 4]) + 4 * (x.ndim == 3)
    widths = per_side(rng, x.ndim, lambda: int(rng.integers(most)) * (rng.random() < 0.8))
    if x.ndim and rng.random() < 0.3:
        axes = range(rng.integers(-x.ndim, 0), pick(rng, [0, 0, -1]))
        widths = {axis: (int(rng.integers(most)), int(rng.integers(most))) for axis in axes}
    if rng.random() < 0.3 or mode in ("edge", "wrap"):
        return widths, {}
    if mode in ("reflect", "symmetric"):
        return widths, {"reflect_type": pick(rng, ["even", "odd", "odd"])}
    if mode not in ("constant", "linear_ramp"):
        return widths, {"stat_length": per_side(rng, x.ndim, lambda: int(rng.integers(1, 30)))}
    values = per_side(rng, x.ndim, lambda: random_number(rng, x.dtype))
    if x.dtype.kind != "c" and rng.random() < 0.2:
        values = np.abs(np.array(values, pick(rng, ["i1", "i2", "f2", "f4"])))
    return widths, {"constant_values" if mode == "constant" else "end_values": values}


def comparable(padded, mode):
    """In order statistics 0 equals -0, and a complex number with any NaN is NaN."""
    if mode not in ORDER_STATISTICS or padded.dtype.kind not in "fc":
        return padded
    return np.where(np.isnan(padded), np.nan, padded + 0).astype(padded.dtype)


@pytest.mark.parametrize("mode", [*COPYING_MODES, *ORDER_STATISTICS, "mean", "linear_ramp"])
def test_pad(mode):
    for seed, rng in cases(1000):
        x = any_array(rng, DTYPES if mode in COPYING_MODES else NUMPY_DTYPES)
        if x.dtype.kind in "iu" and x.itemsize == 8 and mode in ("mean", "median", "linear_ramp"):
            x = x // 2  # Or the float64 result could round past the dtype's range.
        widths, options = random_pad(rng, x, mode)
        context = describe(seed, x, widths, options)
        try:
            expected = np.pad(x.copy(order="C"), widths, mode, **options)
        except (ValueError, TypeError):
            if x.ndim:
                with pytest.raises(ValueError, match="is empty"):
                    hr.pad(x, widths, mode, **options)
            continue
        result = hr.pad(x, widths, mode, **options)
        assert_same_bits(comparable(result, mode), comparable(expected, mode), context)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES, ids=str)
def test_pad_of_many_short_rows(dtype):
    modes = [("constant", {"constant_values": 1}), ("mean", {}), ("maximum", {})]
    for seed, rng in cases(100):
        shape = [40, *rng.integers(1, 10, rng.integers(1, 3)).tolist()]
        x = random_array(rng, dtype, shape)
        if dtype.kind in "iu" and x.itemsize == 8:
            x = x // 2
        widths = [(0, 0), *rng.integers(0, pick(rng, [3, 30]), (x.ndim - 1, 2)).tolist()]
        for mode, options in [*modes, ("reflect", {"reflect_type": "odd"})]:
            result = hr.pad(x, widths, mode, **options)
            expected = np.pad(x.copy(order="C"), widths, mode, **options)
            context = describe(seed, x, widths, mode)
            assert_same_bits(comparable(result, mode), comparable(expected, mode), context)


@pytest.mark.parametrize("dtype", ["i8", "f2", "f4", "f8", "c8"])
def test_long_means_add_in_numpys_order(dtype):
    for seed, rng in cases(20):
        length = int(rng.integers(8000, 40000))
        shape = pick(rng, [(length,), (3, length), (length, 1), (length, 3), (2, length, 1)])
        x = (rng.standard_normal(shape) * (2.0**55 if dtype == "i8" else 1)).astype(dtype)
        assert_same_bits(hr.pad(x, 1, "mean"), np.pad(x, 1, "mean"), describe(seed, x))


def test_pad_refuses_a_function_as_its_mode():
    with pytest.raises(TypeError, match="pad: mode"):
        hr.pad(np.ones(2), 1, lambda lane, widths, axis, options: None)


def test_normalize():
    real = [dtype for dtype in DTYPES if dtype.kind != "c"]
    for seed, rng in cases(1200):
        layout, channels = pick(rng, ["NHWC", "NCHW", "HWC", "CHW"]), int(rng.integers(1, 7))
        sizes = dict(zip("NHW", [int(rng.integers(1, 4)), *random_shape(rng, 2, 600)], strict=True))
        shape = [sizes.get(letter, channels) for letter in layout]
        x = random_array(rng, pick(rng, [np.dtype(np.uint8), pick(rng, real)]), shape)
        mean, std = rng.uniform(0.01, 2, (2, pick(rng, [1, channels, channels])))
        scale = pick(rng, [255, 1, 127.5, 65535])
        dtype = pick(rng, [np.dtype(np.float32), pick(rng, list(filter(is_float, DTYPES)))])

        work = np.float64 if dtype == np.float64 else np.float32
        planes = x if layout.endswith("HW") else np.moveaxis(x, -1, -3)
        shift, spread = (values.astype(work)[:, None, None] for values in (mean, std))
        expected = ((planes.astype(work) / work(scale) - shift) / spread).astype(dtype)
        result = hr.normalize(x, mean.tolist(), std.tolist(), scale, layout, dtype)
        assert_same_bits(result, expected, describe(seed, x, layout, dtype))
