"""Loaders of datasets that fit in memory."""

import ctypes
import functools
import gzip
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from devtools.bench.libraries import Image, hr, torch, torchvision
from devtools.bench.workload import LOADERS, Contenders, Epochs, Run, workload

Array = npt.NDArray[Any]
BATCH = 256
TRAIN_FILES = ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz")
FASHION = {"mean": [0.286], "std": [0.353]}
CIFAR = {"mean": [0.4914, 0.4822, 0.4465], "std": [0.247, 0.2435, 0.2616]}


def _fashion_mnist(run: Run) -> Path:
    def write_noise(folder: Path) -> None:
        folder.mkdir()
        arrays = run.random(np.uint8, 48, 28, 28), run.random(np.uint8, 48) % 10
        for name, array in zip(TRAIN_FILES, arrays, strict=True):
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            (folder / name).write_bytes(gzip.compress(header + array.tobytes()))

    return run.file("fashion-mnist", write_noise) if run.quick else run.source("fashion-mnist")


def _read_idx(folder: Path) -> tuple[Array, Array]:
    images, labels = (gzip.decompress((folder / name).read_bytes()) for name in TRAIN_FILES)
    return (
        np.frombuffer(images, np.uint8, offset=16).reshape(-1, 1, 28, 28),
        np.frombuffer(labels, np.uint8, offset=8).astype(np.int64),
    )


def _normalize_text(moments: dict[str, list[float]]) -> str:
    return "to_tensor() | normalize(mean={mean}, std={std})".format(**moments)


def _normalize(images: Array, moments: dict[str, list[float]]) -> Array:
    x = images.astype(np.float32)
    x /= np.float32(255)
    x -= np.array(moments["mean"], np.float32)[:, None, None]
    x /= np.array(moments["std"], np.float32)[:, None, None]
    return x


class _NumpyLoader:
    """Whole-batch NumPy calls, as a user who has tired of DataLoader writes them."""

    def __init__(self, gather: Callable[[Array], Array], labels: Array, threads: int) -> None:
        self._gather, self._labels, self._threads = gather, labels, threads
        self._generator = np.random.default_rng(0)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        order = self._generator.permutation(len(self._labels))
        steps = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
        if self._threads == 1:
            yield from map(self._batch, steps)
            return
        with ThreadPoolExecutor(self._threads) as pool:
            yield from pool.map(self._batch, steps)

    def _batch(self, indices: Array) -> tuple[Array, Array]:
        return self._gather(indices), self._labels[indices]


class _PilImages:
    """Does for each sample what torchvision's MNIST and CIFAR10 do."""

    def __init__(self, images: Array, labels: Array, transform: Any) -> None:
        self._images = images.transpose(0, 2, 3, 1).squeeze().copy()
        self._labels, self._transform = labels.tolist(), transform

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, index: int) -> tuple[Any, int]:
        return self._transform(Image.fromarray(self._images[index])), self._labels[index]


def _data_loader(images: Array, labels: Array, moments: dict[str, list[float]], *first: Any) -> Any:
    steps = torchvision.transforms
    transform = steps.Compose([*first, steps.ToTensor(), steps.Normalize(**moments)])
    return torch.utils.data.DataLoader(
        _PilImages(images, labels, transform),
        BATCH,
        shuffle=True,
        num_workers=2,
        persistent_workers=True,
    )


@workload(
    LOADERS, "Fashion-MNIST: shuffle, normalise, batch 256", {"DataLoader": 200, "NumPy": 2.5}
)
def fashion_mnist(run: Run) -> Contenders:
    folder = _fashion_mnist(run)

    def by_hand(threads: int) -> _NumpyLoader:
        images, labels = _read_idx(folder)
        return _NumpyLoader(lambda rows: _normalize(images[rows], FASHION), labels, threads)

    return {
        "headrace": Epochs(
            lambda: hr.Loader(
                hr.datasets.FashionMNIST(folder),
                _normalize_text(FASHION),
                batch_size=BATCH,
                shuffle=True,
            )
        ),
        "DataLoader": Epochs(lambda: _data_loader(*_read_idx(folder), FASHION)),
        "NumPy": Epochs(lambda: by_hand(1)),
        "NumPy, 2 threads": Epochs(lambda: by_hand(2)),
    }


@workload(LOADERS, "The same as named fields", {"headrace, as a pair": 0.9})
def fashion_mnist_fields(run: Run) -> Contenders:
    images, labels = _read_idx(_fashion_mnist(run))

    def epochs(open_dataset: Callable[[], Any]) -> Epochs:
        steps = _normalize_text(FASHION)
        return Epochs(lambda: hr.Loader(open_dataset(), steps, batch_size=BATCH, shuffle=True))

    return {
        "headrace": epochs(
            lambda: hr.datasets.Fields(image=hr.fields.Image(images[:, 0]), label=labels)
        ),
        "headrace, as a pair": epochs(lambda: hr.datasets.Arrays(images, labels)),
    }


@workload(
    LOADERS,
    "CIFAR-sized noise: shuffle, reflect-pad 4 and crop, flip, normalise, batch 256",
    {"DataLoader": 100, "NumPy": 5},
    tolerance=dict.fromkeys(["DataLoader", "NumPy", "NumPy, 2 threads"], 0.005),
)
def augmented_cifar(run: Run) -> Contenders:
    # Rows grow brighter downwards, so a wrong padding or crop moves the statistics.
    images = run.random(np.uint8, 50_000, 3, 32, 32) // 2
    images += np.arange(0, 128, 4, dtype=np.uint8)[:, None]
    if run.quick:
        images = np.tile(images, (20, 1, 1, 1))  # Enough draws for those to settle.
    labels = np.arange(len(images)) % 10

    def by_hand(threads: int) -> _NumpyLoader:
        padded = np.pad(images, [(0, 0), (0, 0), (4, 4), (4, 4)], "reflect")
        windows = np.lib.stride_tricks.sliding_window_view(padded, (32, 32), axis=(2, 3))
        generator = np.random.default_rng(0)

        def gather(rows: Array) -> Array:
            top, left = generator.integers(9, size=(2, len(rows)))
            crops = windows[rows, :, top, left]
            flip = generator.random(len(rows)) < 0.5
            crops[flip] = crops[flip, ..., ::-1]
            return _normalize(crops, CIFAR)

        return _NumpyLoader(gather, labels, threads)

    def data_loader() -> Any:
        crop = torchvision.transforms.RandomCrop(32, padding=4, padding_mode="reflect")
        flip = torchvision.transforms.RandomHorizontalFlip()
        return _data_loader(images, labels, CIFAR, crop, flip)

    augment = "random_crop(size=32, padding=4, padding_mode=reflect) | random_horizontal_flip()"
    return {
        "headrace": Epochs(
            lambda: hr.Loader(
                hr.datasets.Arrays(images, labels),
                f"{augment} | {_normalize_text(CIFAR)}",
                batch_size=BATCH,
                shuffle=True,
            )
        ),
        "DataLoader": Epochs(data_loader),
        "NumPy": Epochs(lambda: by_hand(1)),
        "NumPy, 2 threads": Epochs(lambda: by_hand(2)),
    }


def _inflate(library: ctypes.CDLL, folder: Path) -> None:
    library.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
    inflater = ctypes.c_void_p(library.libdeflate_alloc_decompressor())
    for name in TRAIN_FILES:
        packed = (folder / name).read_bytes()
        out = np.empty(int.from_bytes(packed[-4:], "little"), np.uint8)
        sizes = ctypes.c_size_t(len(packed)), ctypes.c_size_t(out.size)
        if library.libdeflate_gzip_decompress(
            inflater, packed, sizes[0], out.ctypes, sizes[1], None
        ):
            raise OSError(f"libdeflate cannot inflate {name}")
    library.libdeflate_free_decompressor(inflater)


@workload(
    LOADERS,
    "Fashion-MNIST: from its gzip files to the first batch",
    {"floor: libdeflate alone": 0.5},
)
def first_batch(run: Run) -> Contenders:
    folder = _fashion_mnist(run)
    libdeflate = ctypes.CDLL(f"{sys.prefix}/lib/libdeflate.so.0")

    def ours() -> Array:
        dataset = hr.datasets.FashionMNIST(folder)
        return next(iter(hr.Loader(dataset, _normalize_text(FASHION), batch_size=BATCH))).data

    return {
        "headrace": ours,
        "NumPy": lambda: _normalize(_read_idx(folder)[0][:BATCH], FASHION),
        "floor: libdeflate alone": functools.partial(_inflate, libdeflate, folder),
    }
