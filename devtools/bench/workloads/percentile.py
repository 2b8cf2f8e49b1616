"""Percentiles: the usual shapes, then orders that defeat simple selection."""

from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from devtools.bench.libraries import hr, torch
from devtools.bench.workload import FASTEST, OPERATORS, Contenders, Run, workload

Array = npt.NDArray[Any]
LONG = 10_000_000

# PyTorch finds positions and interpolates in float32.
TORCH = {"PyTorch": 1e-4}


def _contenders(x: Array, q: float | list[float], axis: Any = None) -> dict[str, Callable[[], Any]]:
    return {
        "headrace": lambda: hr.percentile(x, q, axis),
        "NumPy": lambda: np.percentile(x, q, axis),
        "floor: one read": x.max,
    }


def _with_torch(x: Array, axis: int) -> Contenders:
    return _contenders(x, 50, axis) | {"PyTorch": lambda: torch.from_numpy(x).quantile(0.5, axis)}


@workload(OPERATORS, "percentile of 10M float32, q=50", {FASTEST: 30}, TORCH)
def percentile_one(run: Run) -> Contenders:
    return _with_torch(run.random(np.float32, LONG), 0)


@workload(OPERATORS, "percentile of 10M float32, five q", {FASTEST: 20})
def percentile_five(run: Run) -> Contenders:
    return _contenders(run.random(np.float32, LONG), [1, 25, 50, 75, 99])


@workload(OPERATORS, "percentile float32 [1000,10000], axis 0", {FASTEST: 8}, TORCH)
def percentile_columns(run: Run) -> Contenders:
    return _with_torch(run.random(np.float32, 1000, 10_000), 0)


@workload(OPERATORS, "percentile float32 [100000,64], axis 1", {FASTEST: 10}, TORCH)
def percentile_rows(run: Run) -> Contenders:
    return _with_torch(run.random(np.float32, 100_000, 64), 1)


@workload(OPERATORS, "nanpercentile float32 [10000,64], axis 1, 5% NaN", {FASTEST: 12}, TORCH)
def percentile_nan_rows(run: Run) -> Contenders:
    x = run.random(np.float32, 10_000, 64)
    x[np.random.default_rng(1).random(x.shape) < 0.05] = np.nan
    return {
        "headrace": lambda: hr.nanpercentile(x, 50, 1),
        "NumPy": lambda: np.nanpercentile(x, 50, 1),
        "PyTorch": lambda: torch.from_numpy(x).nanquantile(0.5, 1),
    }


@workload(OPERATORS, "percentile uint8 [2160,3840,3], axes (0,1), q=[2,98]", {FASTEST: 20})
def percentile_channels(run: Run) -> Contenders:
    return _contenders(run.random(np.uint8, 2160, 3840, 3), [2, 98], (0, 1))


def _add_order(name: str, period: int) -> None:
    def contenders(run: Run) -> Contenders:
        return _contenders((np.arange(run.size(LONG)) % period).astype(np.float32), 50)

    title = f"percentile of 10M float32, {name.replace('_', '-')}"
    workload(OPERATORS, title, {FASTEST: 1}, name=f"percentile_{name}")(contenders)


_add_order("sorted", LONG)
_add_order("constant", 1)
_add_order("two_valued", 2)
_add_order("periodic", 1024)
