from __future__ import annotations

import inspect
import json
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, TypeVar, overload

from headrace import _core, _pickles, _ranks
from headrace._batch import Batch, make_batch
from headrace._samplers import BatchSampler, Sampler
from headrace._transform import Steps, Views, text_of
from headrace._types import Array
from headrace.datasets._dataset import Dataset, handle_of

if TYPE_CHECKING:
    import torch
    from typing_extensions import Unpack

    from headrace._options import LoaderOptions

_A = TypeVar("_A")


class LoaderStats(TypedDict):
    """Totals over the batches handed out. A stage's seconds are summed over threads."""

    batches: int
    samples: int
    threads: int
    read_seconds: float
    decode_seconds: float
    transform_seconds: float
    python_seconds: float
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

    _pass: weakref.ref[_Pass[_A]] | None = None

    # `skip_first_batches` copies it, and has a default that a DataLoader refuses.
    prefetch_factor = None

    @overload
    def __init__(
        self: Loader[Array],
        dataset: Dataset,
        transform: Steps | Views | None = "",
        *,
        framework: Literal["numpy"] = "numpy",
        **options: Unpack[LoaderOptions],
    ) -> None: ...

    @overload
    def __init__(
        self: Loader[torch.Tensor],
        dataset: Dataset,
        transform: Steps | Views | None = "",
        *,
        framework: Literal["torch"],
        **options: Unpack[LoaderOptions],
    ) -> None: ...

    def __init__(
        self,
        dataset: Dataset,
        transform: Steps | Views | None = "",
        *,
        framework: str = "numpy",
        **options: Any,
    ) -> None:
        if framework not in ("numpy", "torch"):
            raise ValueError(f"loader: framework: {framework!r} is not one of numpy, torch")
        if isinstance(transform, Mapping):
            options["views"] = transform
        elif transform is not None:
            options["transform"] = text_of(transform)
        if isinstance(views := options.get("views"), Mapping):
            options["views"] = {name: text_of(steps) for name, steps in views.items()}
        self._dataset = dataset
        self._framework = framework
        self._options = options
        self._open()
        self._passes = 0

    def _open(self, state: str | None = None) -> None:
        options = self._options
        place = _ranks.of_pytorch() if options.get("from_environment") else None
        if place and not options.get("rank") and options.get("world_size") in (None, 1):
            options = options | {
                "from_environment": False,
                "rank": place[0],
                "world_size": place[1],
            }
        self._check_rank()
        handle = _core.Loader(handle_of(self._dataset), options, self._framework == "torch")
        if state is not None:
            handle.load_state(state)
        self._handle = handle

    def _check_rank(self) -> None:
        """A process group may begin after the loader is made, so each pass asks again."""
        if (processes := _ranks.of_process()[1]) > 1:
            names = self._options.keys() & {"rank", "world_size", "from_environment"}
            _core.check_rank({name: self._options[name] for name in names}, processes)

    def _running_pass(self) -> _Pass[_A] | None:
        batches = None if self._pass is None else self._pass()
        return None if batches is None or batches._loader is None else batches

    def _follow_launcher(self) -> None:
        """Takes the rank that this process has got since, as when Lightning starts the others."""
        alone = self._options.get("from_environment") and self._handle.place()[1] == 1
        if alone and _ranks.of_process()[1] > 1:
            # The state is then that of the next pass, also if the last was left unfinished.
            self._handle.start_pass()
            self._open(self._handle.save_state())
            self._passes += 1
            self._pass = None

    @property
    def dataset(self) -> Dataset:
        return self._dataset

    @property
    def options(self) -> dict[str, Any]:
        """Every declared option, with `rank`, `world_size` and `threads` as resolved.

        Over 65,536 weights come as an array, unless they were given as a list.
        """
        self._follow_launcher()
        options = self._handle.options()
        if isinstance(weights := self._options.get("weights"), list | tuple):
            options["weights"] = [float(weight) for weight in weights]
        return options

    @property
    def epoch(self) -> int:
        """The epoch of the pass under way, and otherwise of the next pass."""
        return self._handle.epoch()

    def __len__(self) -> int:
        """Batches in a whole epoch: the same on every rank."""
        self._follow_launcher()
        return self._handle.size()

    def __iter__(self) -> Iterator[Batch[_A]]:
        return self._begin_pass()

    def _begin_pass(self) -> _Pass[_A]:
        self._check_rank()
        self._follow_launcher()
        self._handle.start_pass()
        self._passes += 1
        batches = _Pass(self)
        self._pass = weakref.ref(batches)
        return batches

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass `epoch`. Naming the one just restored keeps its position.

        A loop that has had a batch goes on unchanged.
        """
        if not self._running_pass():
            self._handle.leave_pass()
        self._handle.set_epoch(epoch)

    @property
    def sampler(self) -> Sampler:
        """For trainers, which call its `set_epoch`."""
        return Sampler(self)

    @property
    def batch_sampler(self) -> BatchSampler:
        """For Accelerate's `skip_first_batches`. It gives no indices."""
        return BatchSampler(self)

    @property
    def collate_fn(self) -> Callable[[object], Batch[_A]]:
        """The other half of `batch_sampler`."""
        return self._take_offered

    def _take_offered(self, _samples: object) -> Batch[_A]:
        batches = self._running_pass()
        if batches is None or batches.offered == 0:
            raise RuntimeError(
                "loader: collate_fn works only with its batch_sampler, and no workers"
            )
        dropped, batches.offered = batches.offered - 1, 0
        if dropped:
            self._skip_first(dropped)
        return next(batches)

    def _skip_first(self, count: int) -> None:
        """Moves the pass to after the epoch's first `count` batches, unless it is past them."""
        state = self.state_dict()
        _, world_size, batch_size = self._handle.place()
        # Only reading tells which steps have had all their samples skipped, and gave no batch.
        if world_size == 1 and self._options.get("on_error") == "skip" and state["position"] == 0:
            for _ in range(count):
                if self._handle.next() is None:
                    return
            return
        position = min(count * world_size * batch_size, state["order"]["length"])
        self.load_state_dict(state | {"position": max(position, state["position"])})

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

    def __getstate__(self) -> _pickles.State:
        private = ("_dataset", "_framework", "_options", "_handle", "_pass", "_passes")
        return _pickles.stamped(
            arguments={"dataset": self._dataset, "framework": self._framework, **self._options},
            state=self.state_dict(),
            attributes=_pickles.attributes_of(self, private),
        )

    def __setstate__(self, state: _pickles.State) -> None:
        if "version" not in state:
            state = _pickles.migration().of_loader(state)
        vars(self).update(_pickles.checked(state)["attributes"])
        self._options, self._passes = dict(state["arguments"]), 0
        self._dataset, self._framework = (
            self._options.pop("dataset"),
            self._options.pop("framework"),
        )
        self._open(json.dumps(state["state"]))


class _Pass(Iterator[Batch[_A]]):
    """One epoch. Unlike a generator, it goes on after a batch has raised."""

    def __init__(self, loader: Loader[_A]) -> None:
        self._loader: Loader[_A] | None = loader
        self._number = loader._passes
        self.offered = 0  # By the BatchSampler, since the last batch was taken.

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
        return make_batch(*arrays)


def _document_options() -> None:
    declared = _core.describe_loader()
    make = inspect.Parameter
    signature = declared.signature("dataset", make("framework", make.KEYWORD_ONLY, default="numpy"))
    dataset, transform, *rest = signature.parameters.values()
    keywords = [parameter.replace(kind=make.KEYWORD_ONLY) for parameter in rest]
    Loader.__signature__ = inspect.Signature([dataset, transform, *keywords])  # type: ignore[attr-defined]
    Loader.__doc__ = f"{inspect.getdoc(Loader)}\n{declared.params_doc}"


_document_options()
