from collections.abc import Sequence
from typing import Any

from headrace import _core
from headrace._types import ArrayLike, DTypeLike
from headrace.datasets._dataset import Dataset


class Arrays(Dataset):
    """A dataset over arrays in memory, of any strides, which it shares and does not copy.

    Parameters
    ----------
    data : array
        Sample i is `data[i]`. Images are [N,C,H,W]. [N,H,W] gives samples of [H,W], and
        `data[:, None]` gives them a channel axis.
    labels : array
        One for each sample, of any shape. Integer scalars leave as int64.
    classes : list[str]
        The name of each label. If given, every label must index it.
    dtype : dtype | None
        What samples are cast to, after any transform. None means the default dtype.
    channels_last : bool
        `data` holds images as [N,H,W,C]. They still leave as [C,H,W].
    """

    __module__ = "headrace.datasets"

    def __init__(
        self,
        data: ArrayLike,
        labels: ArrayLike,
        *,
        classes: Sequence[str] = (),
        dtype: "DTypeLike | None" = None,
        channels_last: bool = False,
    ) -> None:
        options = {"classes": list(classes), "dtype": dtype, "channels_last": bool(channels_last)}
        self._start({"data": data, "labels": labels, **options})

    def _open(
        self, data: Any, labels: Any, classes: list[str], dtype: Any, channels_last: bool
    ) -> _core.Dataset:
        return _core.array_dataset(data, labels, classes, dtype, channels_last)
