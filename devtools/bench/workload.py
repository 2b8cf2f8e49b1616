"""What a workload is. Any module of `workloads/` may add one:

    @workload(OPERATORS, "flip float32 [4096,4096]", {FASTEST: 2})
    def flip(run: Run) -> Contenders:
        x = run.random(np.float32, 4096, 4096)
        return {
            "headrace": lambda: hr.flip(x),
            "NumPy": lambda: np.flip(x).copy(),
            "floor: plain copy": copy_of(x),
        }

The function runs once for each contender, in a new process, and only that contender is called.
The first word of a contender's name picks its entry in `libraries.LIBRARIES`. A floor shows what
the hardware allows, and is no peer.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

OURS = "headrace"
# Other settings of headrace, which a group may ask for.
TWO_THREADS = f"{OURS}, 2 threads"
AVX2 = f"{OURS}, AVX2"
FLOOR = "floor: "
FASTEST = "the fastest peer"
# A key is a peer, or one of headrace's other contenders and a peer.
Targets = Mapping[str | tuple[str, str], float]


@dataclass(frozen=True)
class Group:
    title: str
    threads: int
    # Also time headrace on two threads and on AVX2, where those would differ.
    variants: bool = False
    # Time the CPU of the process and its workers, touch each batch, and require the same batches.
    is_of_scripts: bool = False


OPERATORS = Group("Operators and readers, on one thread", threads=1, variants=True)
SMALL_CALLS = Group("Calls on tiny arrays", threads=1)
LOADERS = Group("Loaders, on two threads or workers", threads=2, variants=True)
STEPS = Group("Steps on a photo of 224 by 224, on one thread", threads=1)
GROWTH = Group("Growth: the same work at ten times the size", threads=2)
SCRIPTS = Group("Scripts with no edit, by CPU time, with two workers", 1, is_of_scripts=True)
GROUPS = [SCRIPTS, LOADERS, OPERATORS, STEPS, SMALL_CALLS, GROWTH]


@dataclass(frozen=True)
class Epochs:
    """A contender that is timed by passes over the (data, labels) batches of `make()`.

    The first pass is not timed, so workers have started and caches are full.
    """

    make: Callable[[], Iterable[Any]]


Contenders = Mapping[str, Callable[[], Any] | Epochs]


class Unavailable(Exception):
    """A workload's data is not on this machine."""


@dataclass(frozen=True)
class Run:
    """Where a workload gets its input. Every contender gets the same."""

    quick: bool
    scratch: Path
    sources: Mapping[str, str]

    def size(self, full: int) -> int:
        """`full`, but small in a quick run."""
        return min(full, 48) if self.quick else full

    def random(self, dtype: npt.DTypeLike, *shape: int, seed: int = 0) -> npt.NDArray[Any]:
        """Normal floats, or integers from the dtype's whole range."""
        generator, sizes = np.random.default_rng(seed), [self.size(size) for size in shape]
        kind: Any = np.dtype(dtype)
        if kind.kind not in "iu":
            return generator.standard_normal(sizes).astype(kind)
        limits = np.iinfo(kind)
        values: npt.NDArray[Any] = generator.integers(limits.min, limits.max, sizes, kind, True)
        return values

    def file(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file or folder, which `write` makes the first time that it is asked for."""
        path = self.scratch / name
        if not path.exists():
            write(path)
        return path

    def source(self, name: str) -> Path:
        """The folder of the command's `--NAME` option."""
        path = Path(self.sources[name])
        if not path.is_dir():
            raise Unavailable(f"{path} is missing; name a folder with --{name}")
        return path


@dataclass(frozen=True)
class Workload:
    name: str
    group: Group
    title: str
    targets: Targets
    tolerance: Mapping[str, float]
    contenders: Callable[[Run], Contenders]


_WORKLOADS: dict[str, Workload] = {}
_Setup = Callable[[Run], Contenders]


def workload(
    group: Group,
    title: str,
    targets: Targets,
    tolerance: Mapping[str, float] | None = None,
    name: str | None = None,
) -> Callable[[_Setup], _Setup]:
    """Registers a workload, under its function's name unless `name` is given.

    `targets` says how many times as fast as a contender, or as FASTEST, headrace should be. A
    peer's result must have headrace's bits, unless `tolerance` gives it a greatest absolute
    difference. For Epochs, that applies to the mean and deviation of each channel.
    """

    def register(contenders: _Setup) -> _Setup:
        key = name or contenders.__name__
        if key in _WORKLOADS:
            raise ValueError(f"two workloads are named {key}")
        _WORKLOADS[key] = Workload(key, group, title, targets, tolerance or {}, contenders)
        return contenders

    return register


def all_workloads() -> dict[str, Workload]:
    folder = Path(__file__).with_name("workloads")
    for module in pkgutil.iter_modules([str(folder)]):
        importlib.import_module(f"devtools.bench.workloads.{module.name}")
    return _WORKLOADS


def copy_of(x: npt.NDArray[Any]) -> Callable[[], None]:
    """The floor of an operator that moves `x`: a copy into memory that is already mapped."""
    out = x.copy()
    return lambda: np.copyto(out, x)
