"""Names for the annotations."""

import os
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy.typing as npt

if TYPE_CHECKING:
    import torch


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


Array: TypeAlias = npt.NDArray[Any]
ArrayLike: TypeAlias = "npt.ArrayLike | SupportsDLPack"
DTypeLike: TypeAlias = "npt.DTypeLike | torch.dtype"
PathLike: TypeAlias = "str | bytes | os.PathLike[str] | os.PathLike[bytes]"
