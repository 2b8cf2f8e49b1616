"""Photos from a folder to normalised batches, and a resize alone."""

import functools
import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import Image, hr
from devtools.bench.photo_peers import (
    BATCH,
    MEAN,
    STD,
    THREADS,
    DaliEpochs,
    MlxEpochs,
    TurboEpochs,
    data_loader,
    with_albumentations,
)
from devtools.bench.workload import FASTEST, LOADERS, OPERATORS, Contenders, Epochs, Run, workload

NORMALISE = f"to_tensor() | normalize(mean={MEAN}, std={STD})"
TRAINING = f"random_resized_crop(size=224) | random_horizontal_flip() | {NORMALISE}"
EVALUATION = f"resize(size=256) | center_crop(size=224) | {NORMALISE}"
FILES = 2048
FIRST = "headrace, first epoch"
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


class FirstEpochs:
    """Each pass is that of a dataset that has just been opened."""

    def __init__(self, epochs: Epochs) -> None:
        self._make = epochs.make

    def __iter__(self) -> Iterator[Any]:
        return iter(self._make())


def side_by_side(run: Run, size: tuple[int, int], first: int = 0) -> Any:
    """A sheet of photos, so that a large image has real detail."""
    files = sorted(run.source("photos").glob("*/*.jpg"))
    photos = itertools.islice(itertools.cycle(files), first, None)
    sheet = Image.new("RGB", (run.size(size[0]), run.size(size[1])))
    for corner in itertools.product(range(0, sheet.width, 500), range(0, sheet.height, 375)):
        sheet.paste(Image.open(next(photos)).resize((500, 375)), corner)
    return sheet


def subsampled_folder(run: Run) -> Path:
    def write(folder: Path) -> None:
        (folder / "all").mkdir(parents=True)
        for file in sorted(photo_folder(run).glob("*/*"))[: FILES // 2]:
            Image.open(file).convert("RGB").save(folder / "all" / file.name, quality=90)

    return run.file("subsampled", write)


def large_folder(run: Run) -> Path:
    def write(folder: Path) -> None:
        (folder / "all").mkdir(parents=True)
        for number in range(2 * BATCH):
            file = folder / f"all/{number}.jpg"
            if number < 8:
                side_by_side(run, (4000, 3000), 64 * number).save(file, quality=90)
            else:
                shutil.copyfile(file.with_stem(str(number % 8)), file)

    return run.file("large", write)


def in_training(folder: Path) -> Contenders:
    return {
        "headrace": ours(folder, training=True),
        FIRST: Epochs(lambda: FirstEpochs(ours(folder, training=True))),
        "DALI": Epochs(lambda: DaliEpochs(folder, training=True)),
        "TurboLoader": Epochs(lambda: TurboEpochs(folder)),
        "mlx-data": Epochs(lambda: MlxEpochs(folder)),
        "Albumentations": Epochs(lambda: with_albumentations(folder)),
    }


def with_peers(folder: Path, training: bool) -> Contenders:
    return {
        "headrace": ours(folder, training),
        "DALI": Epochs(lambda: DaliEpochs(folder, training)),
        V2: Epochs(lambda: data_loader(folder, training, on_tensors=True)),
        PIL: Epochs(lambda: data_loader(folder, training, on_tensors=False)),
    }


# Each loader draws its own crops, so only the statistics can agree.
ALIKE = dict.fromkeys(["DALI", "TurboLoader", "mlx-data", "Albumentations", V2, PIL], 0.2)


@workload(
    LOADERS,
    "Photos, training: random resized crop 224, flip, normalise, batch 64",
    {(FIRST, "DALI"): 4.6, "DALI": 5.5},
    ALIKE,
)
def photos_training(run: Run) -> Contenders:
    return {**in_training(photo_folder(run)), **with_peers(photo_folder(run), training=True)}


@workload(LOADERS, "Photos, training, at 4:2:0", {"DALI": 5}, ALIKE)
def photos_420(run: Run) -> Contenders:
    return in_training(subsampled_folder(run))


@workload(LOADERS, "Photos, training, of 12 megapixels", {(FIRST, "DALI"): 1.8}, ALIKE)
def photos_large(run: Run) -> Contenders:
    return in_training(large_folder(run))


@workload(
    LOADERS,
    "Photos, evaluation: resize 256, centre crop 224, normalise, batch 64",
    {FASTEST: 2.5},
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
