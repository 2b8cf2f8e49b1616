from __future__ import annotations

import inspect
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, TypeVar, overload

from headrace import _core
from headrace._transform import Transform
from headrace._types import Array
from headrace.datasets._dataset import Dataset, handle_of

if TYPE_CHECKING:
    import torch
    from typing_extensions import Unpack

    from headrace._loader_options import LoaderOptions

_A = TypeVar("_A")


class Batch(tuple[_A, _A]):
    """The pair `(data, labels)`, with one row per sample. The loader never touches it again.

    `indices` has the sample in each row, and `valid` is false for padding and substitutes.
    """

    __module__ = "headrace"

    indices: _A
    valid: _A

    @property
    def data(self) -> _A:
        return self[0]

    @property
    def labels(self) -> _A:
        return self[1]


class LoaderStats(TypedDict):
    """Totals over the batches handed out. A stage's seconds are summed over threads."""

    batches: int
    samples: int
    threads: int
    read_seconds: float
    decode_seconds: float
    transform_seconds: float
    wait_seconds: float
    consumer_seconds: float
    limited_by: str
    bad_samples: list[tuple[int, str]]


class Loader(Generic[_A]):
    """Streams a dataset as batches, which threads prepare ahead of time.

    Each pass is the next epoch, also after a `break`. Batches depend on the data, the options
    and the epoch, and never on threads or the CPU.

    Parameters
    ----------
    dataset : Dataset
        One of `headrace.datasets`.
    framework : str, default 'numpy'
        'torch' gives PyTorch tensors over the same memory.
    """

    __module__ = "headrace"

    @overload
    def __init__(
        self: Loader[Array],
        dataset: Dataset,
        transform: str | Transform | None = "",
        *,
        framework: Literal["numpy"] = "numpy",
        **options: Unpack[LoaderOptions],
    ) -> None: ...

    @overload
    def __init__(
        self: Loader[torch.Tensor],
        dataset: Dataset,
        transform: str | Transform | None = "",
        *,
        framework: Literal["torch"],
        **options: Unpack[LoaderOptions],
    ) -> None: ...

    def __init__(
        self,
        dataset: Dataset,
        transform: str | Transform | None = "",
        *,
        framework: str = "numpy",
        **options: Any,
    ) -> None:
        if framework not in ("numpy", "torch"):
            raise ValueError(f"loader: framework: {framework!r} is not one of numpy, torch")
        if transform is not None:
            options["transform"] = (
                transform if isinstance(transform, str) else str(Transform(transform))
            )
        self._dataset = dataset
        self._framework = framework
        self._options = options
        self._handle = _core.Loader(handle_of(dataset), options, framework == "torch")
        self._passes = 0

    @property
    def dataset(self) -> Dataset:
        return self._dataset

    @property
    def options(self) -> dict[str, Any]:
        """Every declared option, with `rank`, `world_size` and `threads` as resolved."""
        return self._handle.options()

    @property
    def epoch(self) -> int:
        """The epoch of the pass under way, and otherwise of the next pass."""
        return self._handle.epoch()

    def __len__(self) -> int:
        """Batches in a whole epoch: the same on every rank."""
        return self._handle.size()

    def __iter__(self) -> Iterator[Batch[_A]]:
        self._handle.start_pass()
        self._passes += 1
        return _Pass(self)

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass `epoch`. Naming the one just restored keeps its position."""
        self._handle.set_epoch(epoch)

    def state_dict(self) -> dict[str, Any]:
        """The position after the last batch handed out, as plain JSON values."""
        state: dict[str, Any] = json.loads(self._handle.save_state())
        return state

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next pass resume there, under any thread count, batch size and world size."""
        self._handle.load_state(json.dumps(dict(state)))

    def stats(self) -> LoaderStats:
        """Where the time has gone, and each sample that was skipped or replaced."""
        return self._handle.stats()

    def __repr__(self) -> str:
        return f"<Loader: {len(self)} batches an epoch, of {self._dataset!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_handle": self._handle.save_state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        to_torch = self._framework == "torch"
        self._handle = _core.Loader(handle_of(self._dataset), self._options, to_torch)
        self._handle.load_state(state["_handle"])


class _Pass(Iterator[Batch[_A]]):
    """One epoch. Unlike a generator, it goes on after a batch has raised."""

    def __init__(self, loader: Loader[_A]) -> None:
        self._loader: Loader[_A] | None = loader
        self._number = loader._passes

    def __next__(self) -> Batch[_A]:
        loader = self._loader
        if loader is None:
            raise StopIteration
        if loader._passes != self._number:
            raise RuntimeError("loader: a newer pass has begun; two at once need two loaders")
        arrays = loader._handle.next()
        if arrays is None:
            self._loader = None
            raise StopIteration
        batch: Batch[_A] = Batch(arrays[:2])
        batch.indices, batch.valid = arrays[2:]
        return batch


def _document_options() -> None:
    declared = _core.describe_loader()
    make = inspect.Parameter
    signature = declared.signature("dataset", make("framework", make.KEYWORD_ONLY, default="numpy"))
    dataset, transform, *rest = signature.parameters.values()
    keywords = [parameter.replace(kind=make.KEYWORD_ONLY) for parameter in rest]
    Loader.__signature__ = inspect.Signature([dataset, transform, *keywords])  # type: ignore[attr-defined]
    Loader.__doc__ = f"{inspect.getdoc(Loader)}\n{declared.params_doc}"


_document_options()
