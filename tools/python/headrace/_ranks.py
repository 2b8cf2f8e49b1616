"""Which of several processes this one is."""

import sys

from headrace import _core


def of_pytorch() -> tuple[int, int] | None:
    """The rank and world size of PyTorch's process group, if it has several processes."""
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not (distributed.is_available() and distributed.is_initialized()):
        return None
    size = distributed.get_world_size()
    return (distributed.get_rank(), size) if size > 1 else None


def of_process() -> tuple[int, int]:
    """Those, or else the launcher's. Alone, or if its variables make no sense, 0 and 1."""
    return of_pytorch() or _core.launched_rank()
