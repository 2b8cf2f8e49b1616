"""Whether two contenders did the same work."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt


@dataclass(frozen=True)
class PassSummary:
    """What is the same in any order of the samples."""

    samples: int
    layouts: set[tuple[str, tuple[int, ...]]]  # A sample's dtype and shape.
    labels: Counter[float]
    bit_sum: int  # Of every value's bits, modulo 2^64.
    moments: npt.NDArray[np.float64]  # The mean and deviation of each channel.


def summarize_pass(batches: Iterable[Any]) -> PassSummary:
    samples, bit_sum, count = 0, 0, 0
    layouts = set()
    labels: Counter[float] = Counter()
    sums: Any = 0
    for batch_data, batch_labels in batches:
        data = np.asarray(batch_data)
        samples += len(data)
        layouts.add((data.dtype.name, data.shape[1:]))
        targets = np.asarray(batch_labels)
        bit_sum += int(data.view(f"u{data.itemsize}").sum(dtype=np.uint64))
        planes = data.reshape(*data.shape[:2], -1).astype(np.float64)
        if targets.ndim == 3:  # Masks differ with the crops, so they count as one more channel.
            layouts.add((targets.dtype.name, targets.shape[1:]))
            planes = np.concatenate([planes, targets.reshape(len(data), 1, -1) != 0], axis=1)
        else:
            labels.update(targets.ravel().tolist())
        sums += np.stack([planes.sum(axis=(0, 2)), np.einsum("ncp,ncp->c", planes, planes)])
        count += data.size // data.shape[1]
    mean, square = sums / count
    moments = np.stack([mean, np.sqrt(square - mean**2)])
    return PassSummary(samples, layouts, labels, bit_sum % 2**64, moments)


def tensors_of(batch: Any) -> list[Any]:
    return (
        [t for part in batch for t in tensors_of(part)]
        if isinstance(batch, list | tuple)
        else [batch]
    )


def digest_pass(batches: Iterable[Any]) -> PassSummary:
    """Its sum is a checksum of every tensor's bytes, in order."""
    samples, checksum, layouts = 0, 0, set()
    for batch in batches:
        samples += len(batch[-1])
        for array in map(np.asarray, tensors_of(batch)):
            layouts.add((array.dtype.name, array.shape + array.strides))
            checksum = zlib.crc32(array.tobytes(), checksum)
    return PassSummary(samples, layouts, Counter(), checksum, np.zeros(0))


def disagreement(ours: Any, theirs: Any, tolerance: float | None) -> str | None:
    """How two arrays or PassSummary objects differ. With no tolerance, any bit counts."""
    if isinstance(ours, PassSummary):
        exact = ["samples", "layouts", "labels"] + (["bit_sum"] if tolerance is None else [])
        for name in exact:
            if getattr(ours, name) != getattr(theirs, name):
                return f"{name}: {getattr(theirs, name)} is not {getattr(ours, name)}"
        return None if tolerance is None else disagreement(ours.moments, theirs.moments, tolerance)
    if ours.shape != theirs.shape or (tolerance is None and ours.dtype != theirs.dtype):
        return f"{theirs.dtype} {theirs.shape} is not {ours.dtype} {ours.shape}"
    if tolerance is None:
        nan = (ours != ours) & (theirs != theirs)
        return None if ours[~nan].tobytes() == theirs[~nan].tobytes() else "the bits differ"
    close = np.isclose(ours.astype(float), theirs.astype(float), 0, tolerance, equal_nan=True)
    return None if close.all() else f"{np.sum(~close)} values differ by more than {tolerance}"
