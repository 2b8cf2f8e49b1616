"""The operators that move or convert elements: pad, transpose, cast and normalize."""

from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from devtools.bench.libraries import hr, torch
from devtools.bench.workload import FASTEST, OPERATORS, Contenders, Run, copy_of, workload

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def _pad_planes(run: Run, mode: Literal["constant", "reflect"]) -> Contenders:
    x = run.random(np.float32, 64, 3, 224, 224)
    widths = ((0, 0), (0, 0), (4, 4), (4, 4))
    return {
        "headrace": lambda: hr.pad(x, widths, mode),
        "NumPy": lambda: np.pad(x, widths, mode),
        "PyTorch": lambda: torch.nn.functional.pad(torch.from_numpy(x), (4, 4, 4, 4), mode),
        "floor: plain copy": copy_of(x),
    }


@workload(OPERATORS, "pad float32 [64,3,224,224] by 4, constant", {FASTEST: 2.5})
def pad_constant(run: Run) -> Contenders:
    return _pad_planes(run, "constant")


@workload(OPERATORS, "pad float32 [64,3,224,224] by 4, reflect", {FASTEST: 2.5})
def pad_reflect(run: Run) -> Contenders:
    return _pad_planes(run, "reflect")


@workload(OPERATORS, "pad uint8 [256,32,32,3] by 4, reflect", {FASTEST: 6})
def pad_pixels(run: Run) -> Contenders:
    x = run.random(np.uint8, 256, 32, 32, 3)
    widths = ((0, 0), (4, 4), (4, 4), (0, 0))

    def channels_last() -> Any:
        planes = torch.from_numpy(x).permute(0, 3, 1, 2)
        return torch.nn.functional.pad(planes, (4, 4, 4, 4), "reflect").permute(0, 2, 3, 1)

    return {
        "headrace": lambda: hr.pad(x, widths, "reflect"),
        "NumPy": lambda: np.pad(x, widths, "reflect"),
        "PyTorch": channels_last,
        "floor: plain copy": copy_of(x),
    }


@workload(OPERATORS, "pad float32 [1024,1024] by 8, median", {FASTEST: 10})
def pad_median(run: Run) -> Contenders:
    x = run.random(np.float32, 1024, 1024)
    return {"headrace": lambda: hr.pad(x, 8, "median"), "NumPy": lambda: np.pad(x, 8, "median")}


@workload(OPERATORS, "transpose float32 [4096,4096]", {FASTEST: 5})
def transpose(run: Run) -> Contenders:
    x = run.random(np.float32, 4096, 4096)
    return {
        "headrace": lambda: hr.transpose(x),
        "NumPy": lambda: x.T.copy(),
        "PyTorch": lambda: torch.from_numpy(x).T.contiguous(),
        "floor: plain copy": copy_of(x),
    }


@workload(OPERATORS, "cast 10M float32 to float16", {FASTEST: 1})
def cast(run: Run) -> Contenders:
    x = run.random(np.float32, 10_000_000)
    return {
        "headrace": lambda: hr.cast(x, np.float16),
        "NumPy": lambda: x.astype(np.float16),
        "PyTorch": lambda: torch.from_numpy(x).half(),
    }


@workload(OPERATORS, "normalize uint8 NHWC [64,224,224,3] to float32 NCHW", {FASTEST: 8})
def normalize(run: Run) -> Contenders:
    x = run.random(np.uint8, 64, 224, 224, 3)
    mean, std = (np.array(values, np.float32)[:, None, None] for values in (MEAN, STD))
    out = np.ones(x.size, np.float32)

    # Both peers allocate once, then work in place.
    def with_numpy() -> npt.NDArray[np.float32]:
        y = x.transpose(0, 3, 1, 2).astype(np.float32, order="C")
        y /= 255
        y -= mean
        y /= std
        return y

    def with_torch() -> Any:
        planes = torch.from_numpy(x).permute(0, 3, 1, 2)
        y = planes.to(torch.float32, memory_format=torch.contiguous_format)
        return y.div_(255).sub_(torch.from_numpy(mean)).div_(torch.from_numpy(std))

    return {
        "headrace": lambda: hr.normalize(x, MEAN, STD),
        "NumPy": with_numpy,
        "PyTorch": with_torch,
        "floor: plain fill": lambda: out.fill(1),
    }
