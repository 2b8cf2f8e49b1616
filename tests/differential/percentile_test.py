"""Percentile and its kin against NumPy, on every SIMD target.

The cases where headrace departs from NumPy have stated values in kernels/percentile.
"""

import math

import headrace as hr
import numpy as np
import pytest

from tests.differential.cases import NUMPY_DTYPES, cases, describe, pick, random_array, random_shape
from tests.support.python import assert_same_bits

pytestmark = [
    pytest.mark.usefixtures("simd_target"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]

REAL = [dtype for dtype in NUMPY_DTYPES if dtype.kind != "c"]
FLOATS = [dtype for dtype in REAL if dtype.kind == "f"]
SELECTING = ["inverted_cdf", "closest_observation", "lower", "higher", "nearest"]
INTERPOLATING = [
    "averaged_inverted_cdf",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "midpoint",
]


def random_input(rng, most_slices):
    """An array and its `axis`, with slices of a length for each algorithm."""
    length = pick(rng, [4, 20, 70, 300, 1200, 1200, 6000, 40_000, pick(rng, [50, 300_000])])
    reduced = random_shape(rng, pick(rng, [0, 1, 1, 1, 1, 2, 2, 3]), length)
    if reduced and length > 300:
        reduced[0] = int(rng.integers(length // 3, length)) // max(1, math.prod(reduced[1:])) + 1
    reduced = [max(size, 1) for size in reduced]
    room = min(most_slices, max(pick(rng, [20_000, 120_000]) // math.prod(reduced), 1))
    kept = [max(size, 1) for size in random_shape(rng, pick(rng, [0, 1, 1, 2]), room)]
    order = [int(axis) for axis in rng.permutation(len(reduced) + len(kept))]
    shape = [[*reduced, *kept][axis] for axis in order]
    x = random_array(rng, pick(rng, pick(rng, [REAL, FLOATS])), shape)

    axes = [order.index(i) - x.ndim * (rng.random() < 0.2) for i in range(len(reduced))]
    if not kept and rng.random() < 0.7:
        return x, None
    return x, axes[0] if len(axes) == 1 else tuple(axes)


def random_q(rng, whole, length, takes_grids):
    """A plain number, a NumPy scalar, a list or an array."""

    def level():
        on_a_value = int(rng.integers(length + 1)) / pick(rng, [length, max(length - 1, 1)])
        fraction = pick(rng, [rng.random(), rng.random(), min(on_a_value, 1), 0.5, 0.0, 1.0])
        return pick(rng, [fraction * whole, round(fraction * 100) * whole / 100])

    count = pick(rng, [1, 2, 2, 3, 5, 8, 40])
    forms = [
        level,
        level,
        lambda: int(rng.integers(whole + 1)),
        lambda: np.float64(level()),
        lambda: [level() for _ in range(count)],
        lambda: [level() for _ in range(count)],
        lambda: rng.integers(whole + 1, size=count).tolist(),
        lambda: np.array([level() for _ in range(2 * count)]).reshape([2] * takes_grids + [-1]),
    ]
    return pick(rng, forms)()


def without_wrapping(x):
    """An input for both, and the same values in a dtype whose differences NumPy gets right."""
    if x.dtype == np.int64 and (np.abs(x // 2) >= 2**61).any():
        x = x // 4
    return x, x.astype(np.int64) if x.dtype.kind in "bi" else x


def assert_agrees(result, expected, x, axis, omits_nan, context):
    """Equal, but for 0 and -0, and where NumPy's arithmetic on extremes is not finite."""
    assert np.isscalar(result) == np.isscalar(expected) or x.ndim == 0, context
    result, expected = np.asarray(result), np.asarray(expected)
    if x.dtype.kind == "f":
        if np.isnan(expected).any() and expected.dtype == x.dtype:
            result = result.astype(x.dtype)  # In NumPy, a NaN result can narrow the dtype.
        extreme = np.asarray((np.abs(x) > np.finfo(x.dtype).max / 2).any(axis))
        if not omits_nan:
            extreme &= ~np.isnan(x).any(axis)
        excused = ~np.isfinite(expected).reshape(-1, extreme.size) & extreme.ravel()
        expected = np.where(excused.reshape(expected.shape), result, expected) + 0
        result = result + 0
    assert_same_bits(result, expected, context)


def slice_length(x, axis):
    return x.size // np.empty_like(x, bool).any(axis).size


@pytest.mark.parametrize("name", ["percentile", "quantile", "nanpercentile", "nanquantile"])
def test_methods(name):
    omits_nan = name.startswith("nan")
    for seed, rng in cases(3000 + len(name) + omits_nan):
        x, axis = random_input(rng, 60 if omits_nan else 4000)
        length = slice_length(x, axis)
        q = random_q(rng, 100 if "percent" in name else 1, length, not omits_nan)
        method = pick(rng, [*SELECTING, *INTERPOLATING, "linear", "linear"])
        if x.dtype == np.float16 and length > 65000 and type(q) in (int, float):
            q = [q]  # NumPy's weight would overflow at the last value.
        whole_q = "quantile" in name and np.asarray(q).dtype.kind == "i"
        theirs = x
        if method in INTERPOLATING and not (whole_q and method == "linear"):
            x, theirs = without_wrapping(x)
        options = {"axis": axis, "method": method, "keepdims": rng.random() < 0.2}

        result = getattr(hr, name)(x, q, **options)
        expected = getattr(np, name)(theirs, q, **options)
        if x.dtype == bool and theirs is not x:
            expected = expected.astype(np.float64)
        assert_agrees(result, expected, x, axis, omits_nan, describe(seed, x, q, options))


@pytest.mark.parametrize("name", ["median", "nanmedian"])
def test_medians(name):
    for seed, rng in cases(1000 + len(name)):
        x, axis = random_input(rng, 4000)
        options = {"axis": axis, "keepdims": rng.random() < 0.2}
        result, expected = getattr(hr, name)(x, **options), getattr(np, name)(x, **options)
        assert_agrees(result, expected, x, axis, name == "nanmedian", describe(seed, x, options))


def test_narrow_q_promotes_and_rounds_as_in_numpy():
    for seed, rng in cases(600):
        # Positions this short are exact in float16, where NumPy computes them.
        x = random_array(rng, pick(rng, REAL[1:]), [int(rng.integers(1, 30)), 9])
        if x.dtype.kind == "i":
            x = x // 2
        q = (rng.integers(0, 17, 3) / 16).astype(pick(rng, ["f2", "f4"]))
        method = pick(rng, ["linear", "hazen", "weibull", "midpoint", "averaged_inverted_cdf"])
        result, expected = (module.quantile(x, q, 0, method=method) for module in (hr, np))
        assert_agrees(result, expected, x, 0, False, describe(seed, x, q, method))


@pytest.mark.parametrize("name", ["percentile", "nanquantile"])
def test_weights(name):
    for seed, rng in cases(600 + len(name)):
        x, axis = random_input(rng, 60)
        q = random_q(rng, 100 if "percent" in name else 1, slice_length(x, axis), False)
        if rng.random() < 0.2:
            q = np.asarray(q, np.float32)
        axes = range(x.ndim) if axis is None or rng.random() < 0.5 else np.atleast_1d(axis)
        axes = [int(i) % x.ndim for i in axes]
        shape = [x.shape[i] for i in axes]
        if shape == list(x.shape):
            axes = sorted(axes)
        whole = rng.integers(rng.integers(2), 4, shape).astype(pick(rng, REAL))
        weights = pick(rng, [np.asarray(whole), np.asarray(rng.random(shape))])
        # NumPy's nan forms do not broadcast weights themselves.
        sizes = [size if i in axes else 1 for i, size in enumerate(x.shape)]
        spread = np.broadcast_to(weights.transpose(np.argsort(axes)).reshape(sizes), x.shape)

        options = {"axis": axis, "method": "inverted_cdf"}
        try:
            expected = getattr(np, name)(x, q, weights=spread, **options)
        except ValueError:
            with pytest.raises(ValueError, match="weights sum to 0"):
                getattr(hr, name)(x, q, weights=weights, **options)
            continue
        result = getattr(hr, name)(x, q, weights=weights, **options)
        context = describe(seed, x, q, axis, weights.dtype, weights.shape)
        assert_same_bits(result + x.dtype.type(0), expected + x.dtype.type(0), context)
