"""Puts `headrace.auto` to work in the fetching of certain loaders, and nowhere else."""

from collections.abc import Callable
from typing import Any

from torch.utils.data import get_worker_info
from torch.utils.data._utils import fetch

from headrace import _auto
from headrace._auto import switch


class _Marked:
    """A `collate_fn`, by which a fetcher knows its loader. Whoever rebuilds a loader keeps it."""

    def __init__(self, collate_fn: Callable[[Any], Any]) -> None:
        self.collate_fn = collate_fn
        _auto.install()

    def __call__(self, samples: Any) -> Any:
        return self.collate_fn(samples)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.collate_fn, name)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _Marked, (self.collate_fn,)


def marked(loader: Any) -> Any:
    """A copy of `loader`, whose batches are fetched with `headrace.auto` on."""
    twin = object.__new__(type(loader))
    vars(twin).update(vars(loader), collate_fn=_Marked(loader.collate_fn))
    return twin


def _hook(fetcher: Any) -> None:
    original = fetcher.fetch

    def fetch(self: Any, indices: Any) -> Any:
        if type(self.collate_fn) is not _Marked or switch.is_paused():
            return original(self, indices)
        # A worker does nothing but fetch, and sends its batches from another thread.
        switch.is_on_by_default |= get_worker_info() is not None
        with switch.turned(True):
            return original(self, indices)

    fetcher.fetch = fetch


_hook(fetch._MapDatasetFetcher)
_hook(fetch._IterableDatasetFetcher)
