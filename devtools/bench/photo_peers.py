"""The usual recipes for photos in a folder, as each peer's users write them."""

import math
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import (
    albumentations,
    cv2,
    dali,
    mlx_data,
    torch,
    torchvision,
    turboloader,
)

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
BATCH, THREADS = 64, 2


def data_loader(folder: Path, training: bool, on_tensors: bool) -> Any:
    steps = torchvision.transforms.v2 if on_tensors else torchvision.transforms
    if training:
        geometry = [steps.RandomResizedCrop(224), steps.RandomHorizontalFlip()]
    else:
        geometry = [steps.Resize(256), steps.CenterCrop(224)]
    to_float = steps.ToDtype(torch.float32, scale=True) if on_tensors else steps.ToTensor()
    transform = steps.Compose([*geometry, to_float, steps.Normalize(MEAN, STD)])
    dataset = torchvision.datasets.ImageFolder(folder, transform)
    if on_tensors:
        dataset.loader = lambda path: torchvision.io.decode_image(path, mode="RGB")
    return torch.utils.data.DataLoader(
        dataset, BATCH, shuffle=training, num_workers=THREADS, persistent_workers=True
    )


class DaliEpochs:
    """DALI's own ImageNet recipe, on the CPU. Its batches are not copied."""

    def __init__(self, folder: Path, training: bool) -> None:
        fn = dali.fn
        self._pipeline = dali.Pipeline(BATCH, THREADS, device_id=None, seed=0)
        with self._pipeline:
            files, labels = fn.readers.file(
                file_root=str(folder), shuffle_after_epoch=training, name="files"
            )
            filtering = {"interp_type": dali.types.INTERP_LINEAR, "antialias": True}
            if training:
                images = fn.decoders.image_random_crop(
                    files, random_area=[0.08, 1], random_aspect_ratio=[3 / 4, 4 / 3]
                )
                images = fn.resize(images, size=[224, 224], **filtering)
            else:
                images = fn.resize(fn.decoders.image(files), resize_shorter=256, **filtering)
            images = fn.crop_mirror_normalize(
                images,
                crop=[224, 224],
                mean=[255 * value for value in MEAN],
                std=[255 * value for value in STD],
                mirror=fn.random.coin_flip() if training else 0,
            )
            self._pipeline.set_outputs(images, labels)
        self._pipeline.build()

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        for _ in range(math.ceil(self._pipeline.epoch_size("files") / BATCH)):
            images, labels = self._pipeline.run()
            yield images.as_tensor(), labels.as_tensor()


def with_albumentations(folder: Path) -> Any:
    a = albumentations
    steps = a.Compose(
        [
            a.RandomResizedCrop((224, 224)),
            a.HorizontalFlip(),
            a.Normalize(MEAN, STD),
            a.ToTensorV2(),
        ]
    )
    dataset = torchvision.datasets.ImageFolder(folder, lambda image: steps(image=image)["image"])
    dataset.loader = lambda path: cv2.imread(path, cv2.IMREAD_COLOR_RGB)
    return torch.utils.data.DataLoader(
        dataset, BATCH, shuffle=True, num_workers=THREADS, persistent_workers=True
    )


def _labelled(folder: Path) -> list[tuple[Path, int]]:
    classes = enumerate(sorted(folder.iterdir()))
    return [(file, label) for label, each in classes for file in sorted(each.iterdir())]


class MlxEpochs:
    """It has no step that normalises, so NumPy does, on its threads."""

    def __init__(self, folder: Path) -> None:
        mean, std = (np.array(each, np.float32)[:, None, None] for each in (MEAN, STD))
        scale, shift = 1 / (255 * std), mean / std

        def normalise(batch: Any) -> Any:
            result = np.multiply(batch.transpose(0, 3, 1, 2), scale, order="C")
            return np.subtract(result, shift, out=result)

        rows = [{"image": bytes(file), "label": label} for file, label in _labelled(folder)]
        crops = mlx_data.buffer_from_vector(rows).shuffle().to_stream().load_image("image")
        crops = crops.image_random_area_crop("image", (0.08, 1.0), (3 / 4, 4 / 3))
        images = crops.image_resize("image", 224, 224).image_random_h_flip("image", 0.5)
        self._batches = (
            images.batch(BATCH).key_transform("image", normalise).prefetch(THREADS, THREADS)
        )

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        self._batches.reset()
        return ((batch["image"], batch["label"]) for batch in self._batches)


class TurboEpochs:
    """It reads a tar, and gives indices in place of labels."""

    def __init__(self, folder: Path) -> None:
        files, labels = zip(*_labelled(folder), strict=True)
        path = folder.with_suffix(".tar")
        with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as tar:
            for number, file in enumerate(files):
                tar.add(file, f"{number:06}.jpg")
        self._labels = np.array(labels)
        self._loader = turboloader.DataLoader(
            str(path),
            BATCH,
            THREADS,
            shuffle=True,
            transform=turboloader.ImageNetNormalize(),
            image_size=224,
            output_format="numpy_chw",
            antialias=True,
            train_aug=True,
        )

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return ((images, self._labels[facts["indices"]]) for images, facts in self._loader)
