"""The cases in which headrace is weakest."""

import functools

import numpy as np

from devtools.bench.libraries import Image, hr, torch
from devtools.bench.workload import FASTEST, OPERATORS, Contenders, Run, copy_of, workload


@workload(OPERATORS, "cast 10M float32 to int32", {FASTEST: 1})
def corner_cast(run: Run) -> Contenders:
    x = run.random(np.float32, 10_000_000) * 1000
    return {
        "headrace": lambda: hr.cast(x, np.int32),
        "NumPy": lambda: x.astype(np.int32),
        "floor: plain copy": copy_of(x),
    }


@workload(OPERATORS, "cast every third of 15M float32 to float64", {FASTEST: 1})
def corner_cast_step(run: Run) -> Contenders:
    x = run.random(np.float32, 15_000_000)[::3]
    return {"headrace": lambda: hr.cast(x, np.float64), "NumPy": lambda: x.astype(np.float64)}


@workload(OPERATORS, "transpose complex128 [1000,1000]", {FASTEST: 1})
def corner_transpose(run: Run) -> Contenders:
    x = run.random(np.complex128, 1000, 1000)
    return {
        "headrace": lambda: hr.transpose(x),
        "NumPy": lambda: x.T.copy(),
        "floor: plain copy": copy_of(x),
    }


def _thin(before: tuple[int, int], after: tuple[int, int], run: Run) -> Contenders:
    x = run.random(np.uint8, *before, 3)
    image = functools.cache(lambda: Image.fromarray(x))
    return {
        "headrace": lambda: hr.resize(x, after),
        "Pillow": lambda: image().resize(after[::-1], Image.Resampling.BILINEAR),
    }


for _name, _before, _after in (
    ("corner_narrow", (4000, 2), (2000, 2)),
    ("corner_flat", (2, 4000), (2, 2000)),
):
    _register = workload(
        OPERATORS, f"resize RGB {list(_before)} to {list(_after)}", {FASTEST: 1}, name=_name
    )
    _register(functools.partial(_thin, _before, _after))


@workload(OPERATORS, "resize RGB [2000,2000] to [100,2000], with PyTorch's bits", {FASTEST: 1})
def corner_vertical(run: Run) -> Contenders:
    x, size = run.random(np.uint8, 2000, 2000, 3), (run.size(100), run.size(2000))
    batch = functools.cache(lambda: torch.from_numpy(x[None]).permute(0, 3, 1, 2))
    return {
        "headrace": lambda: hr.resize(x, size, arithmetic="torch"),
        "PyTorch": lambda: torch.nn.functional.interpolate(
            batch(), size, mode="bilinear", antialias=True
        )[0].permute(1, 2, 0),
    }


@workload(OPERATORS, "weighted median of 2M sorted integers with 256 values", {FASTEST: 1})
def corner_weighted(run: Run) -> Contenders:
    x = np.sort(run.random(np.uint8, 2_000_000)).astype(np.int64)
    weights = np.abs(run.random(np.float64, 2_000_000))
    return {
        "headrace": lambda: hr.percentile(x, 50, method="inverted_cdf", weights=weights),
        "NumPy": lambda: np.percentile(x, 50, method="inverted_cdf", weights=weights),
    }
