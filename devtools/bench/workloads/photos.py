"""Photos from a folder to normalised batches, and a resize alone."""

import functools
import itertools
import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import Image, dali, hr, torch, torchvision
from devtools.bench.workload import LOADERS, OPERATORS, Contenders, Epochs, Run, workload

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
NORMALISE = f"to_tensor() | normalize(mean={MEAN}, std={STD})"
TRAINING = f"random_resized_crop(size=224) | random_horizontal_flip() | {NORMALISE}"
EVALUATION = f"resize(size=256) | center_crop(size=224) | {NORMALISE}"
BATCH, THREADS, FILES = 64, 2, 2048
V2, PIL = "DataLoader, v2", "DataLoader, PIL"


def photo_folder(run: Run) -> Path:
    """The JPEGs of --photos, copied over and over or cut short, to a whole number of batches."""
    source = run.source("photos")

    def write(folder: Path) -> None:
        files = sorted(p for p in source.glob("*/**/*") if p.suffix.lower() in (".jpg", ".jpeg"))
        count = BATCH if run.quick else FILES
        chosen = itertools.cycle(files[:: max(1, len(files) // count)])
        for number, file in zip(range(count), chosen, strict=False):
            label = folder / file.relative_to(source).parts[0]
            label.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, label / f"{number:05}.jpg")

    return run.file("photos", write)


def ours(folder: Path, training: bool, **options: Any) -> Epochs:
    return Epochs(
        lambda: hr.Loader(
            hr.datasets.ImageFolder(folder, **options),
            transform=TRAINING if training else EVALUATION,
            batch_size=BATCH,
            shuffle=training,
            threads=THREADS,
        )
    )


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


def with_peers(folder: Path, training: bool) -> Contenders:
    return {
        "headrace": ours(folder, training),
        "DALI": Epochs(lambda: DaliEpochs(folder, training)),
        V2: Epochs(lambda: data_loader(folder, training, on_tensors=True)),
        PIL: Epochs(lambda: data_loader(folder, training, on_tensors=False)),
    }


# Each loader draws its own crops, so only the statistics can agree.
@workload(
    LOADERS,
    "Photos, training: random resized crop 224, flip, normalise, batch 64",
    {"DALI": 2, V2: 2.5},
    tolerance={"DALI": 0.2, V2: 0.2, PIL: 0.2},
)
def photos_training(run: Run) -> Contenders:
    return with_peers(photo_folder(run), training=True)


@workload(
    LOADERS,
    "Photos, evaluation: resize 256, centre crop 224, normalise, batch 64",
    {"DALI": 2, V2: 2.5},
    tolerance={"DALI": 0.02, V2: 0.02},
)
def photos_evaluation(run: Run) -> Contenders:
    return with_peers(photo_folder(run), training=False)


@workload(
    LOADERS,
    "Photos, training, later epochs from the cache of pixels",
    {"DALI": 8},
    tolerance={"DALI": 0.2},
)
def photos_cached(run: Run) -> Contenders:
    folder = photo_folder(run)
    return {
        "headrace": ours(folder, True, cache_bytes=4 << 30, cache_folder=run.scratch / "cache"),
        "DALI": Epochs(lambda: DaliEpochs(folder, training=True)),
    }


@workload(
    OPERATORS,
    "resize uint8 [375,500,3] to [256,341], bilinear",
    {"Pillow": 4},
)
def resize_photo(run: Run) -> Contenders:
    x = run.random(np.uint8, 375, 500, 3)
    height, width = 256, 341
    image = functools.cache(lambda: Image.fromarray(x))
    return {
        "headrace": lambda: hr.resize(x, (height, width)),
        "Pillow": lambda: image().resize((width, height), Image.Resampling.BILINEAR),
    }
