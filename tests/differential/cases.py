"""Seeded arrays for the comparisons with NumPy.

By default each test runs a tenth of its cases. HEADRACE_DIFFERENTIAL=full runs them all.
"""

import math
import os
from collections.abc import Iterator, Sequence
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt
from numpy.random import Generator

Array = npt.NDArray[Any]
DType = np.dtype[Any]

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
NUMPY_DTYPES = [
    np.dtype(code)
    for code in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
]
DTYPES = [*NUMPY_DTYPES, BFLOAT16]


def cases(full: int) -> Iterator[tuple[int, Generator]]:
    """A generator for each case, so that one can be replayed from its seed."""
    count = full if os.environ.get("HEADRACE_DIFFERENTIAL") == "full" else full // 10
    return ((seed, np.random.default_rng([full, seed])) for seed in range(count))


def pick(rng: Generator, options: Sequence[Any]) -> Any:
    return options[int(rng.integers(len(options)))]


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype == BFLOAT16


def random_values(rng: Generator, dtype: DType, count: int) -> Array:
    """Ordinary values, ties, any bits at all, or ordinary values among extremes."""
    if dtype.kind == "c":
        return random_values(rng, np.dtype(f"f{dtype.itemsize // 2}"), 2 * count).view(dtype)
    style = rng.integers(5)
    if dtype.kind == "b" or style == 0:
        return rng.integers(0, 3, count).astype(dtype)
    if style == 1:
        return np.frombuffer(rng.bytes(count * dtype.itemsize), dtype).copy()
    if is_float(dtype):
        values = (rng.standard_normal(count) * 10.0 ** rng.integers(-3, 4)).astype(dtype)
        info: Any = ml_dtypes.finfo(dtype)
        extremes = [0.0, -0.0, np.inf, -np.inf, np.nan, info.max, info.min, info.smallest_subnormal]
    else:
        info = np.iinfo(dtype)
        values = rng.integers(max(info.min, -1000), min(info.max, 1000), count, dtype)
        extremes = [0, info.min, info.min + 1, info.max, info.max - 1]
    if style == 2:
        places = rng.random(count) < pick(rng, [0.02, 0.3])
        values[places] = rng.choice(np.array(extremes, dtype), places.sum())
    return values


def random_shape(rng: Generator, rank: int, most: int = 4000) -> list[int]:
    shape: list[int] = []
    for _ in range(rank):
        longest = min(pick(rng, [1, 4, 4, 9, 40, 300, most]), most // max(1, math.prod(shape)))
        shape.append(0 if rng.random() < 0.01 else int(rng.integers(1, longest + 1)))
    return [int(size) for size in rng.permutation(shape)]


def random_array(rng: Generator, dtype: DType, shape: Sequence[int]) -> Array:
    """Contiguous, or with permuted, stepped, reversed and repeated axes; sometimes misaligned."""
    rank = len(shape)
    plain = rng.random() < 0.4
    steps = [1 if plain else pick(rng, [1, 1, 1, -1, 2, -3, 0]) for _ in shape]
    order = range(rank) if plain or rng.random() < 0.5 else rng.permutation(rank)
    stored = [shape[axis] * abs(steps[axis]) if steps[axis] else 1 for axis in order]
    x = random_values(rng, dtype, math.prod(stored))
    if rng.random() < 0.1:
        x = np.frombuffer(b"\0" + x.tobytes(), np.uint8)[1:].view(dtype)
    x = x.reshape(stored).transpose(np.argsort(order))
    index: Any = (*(slice(None, None, step or 1) for step in steps), ...)
    return np.broadcast_to(x[index], shape)


def any_array(rng: Generator, dtypes: Sequence[DType], most: int = 4000) -> Array:
    return random_array(rng, pick(rng, dtypes), random_shape(rng, int(rng.integers(6)), most))


def describe(seed: int, x: Array, *more: object) -> str:
    return f"in case {seed}: {x.dtype} {x.shape}, strides {x.strides}, {more}"
