"""Photos with masks, and opening COCO's annotations."""

import contextlib
import io
import itertools
import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import Image, albumentations, cv2, hr, pycocotools, torch, torchvision
from devtools.bench.photo_peers import MEAN, STD, THREADS
from devtools.bench.workload import FASTEST, LOADERS, OPERATORS, Contenders, Epochs, Run, workload
from devtools.bench.workloads.photos import NORMALISE, V2

SIDE, BATCH, FILES = 384, 16, 800
INSTANCES = "annotations/instances_train2017.json"


def masked_photos(run: Run, subsampled: bool) -> Path:
    """The photos of --coco over and over, each with a PNG of its objects' categories."""
    source = run.source("coco")

    def write(folder: Path) -> None:
        coco = hr.datasets.Coco(source / "train2017", source / INSTANCES, masks=True)
        for kind in ("images", "masks"):
            (folder / kind).mkdir(parents=True)
        for number in range(BATCH if run.quick else FILES):
            first = number % len(coco)
            image, mask = folder / f"images/{number}.jpg", folder / f"masks/{number}.png"
            if first < number:
                for path in (image, mask):
                    shutil.copyfile(path.with_stem(str(first)), path)
                continue
            sample = coco[number]
            ids = sample["masks"] * sample["labels"].astype(np.uint8)[:, None, None]
            Image.fromarray(ids.max(0, initial=0)).save(mask)
            if subsampled:
                Image.open(coco.names[number]).save(image, quality=90, subsampling="4:2:0")
            else:
                shutil.copyfile(coco.names[number], image)

    return run.file(f"masked_{subsampled}", write)


class _Pairs:
    def __init__(self, folder: Path, load: Callable[[str, str], Any]) -> None:
        self._folder, self._load = folder, load

    def __len__(self) -> int:
        return len(list((self._folder / "masks").iterdir()))

    def __getitem__(self, index: int) -> Any:
        return self._load(f"{self._folder}/images/{index}.jpg", f"{self._folder}/masks/{index}.png")

    def loader(self) -> Any:
        options = {"num_workers": THREADS, "persistent_workers": True}
        return torch.utils.data.DataLoader(self, BATCH, shuffle=True, **options)


def with_v2(folder: Path) -> Any:
    v2, decode = torchvision.transforms.v2, torchvision.io.decode_image
    geometry = [v2.RandomResizedCrop(SIDE), v2.RandomHorizontalFlip()]
    steps = v2.Compose([*geometry, v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)])
    wrap = torchvision.tv_tensors.Mask
    return _Pairs(
        folder, lambda image, mask: steps(decode(image, mode="RGB"), wrap(decode(mask)[0]))
    ).loader()


def with_albumentations(folder: Path) -> Any:
    a = albumentations
    steps = a.Compose(
        [
            a.RandomResizedCrop((SIDE, SIDE)),
            a.HorizontalFlip(),
            a.Normalize(MEAN, STD),
            a.ToTensorV2(),
        ]
    )

    def load(image: str, mask: str) -> Any:
        pixels, ids = (
            cv2.imread(image, cv2.IMREAD_COLOR_RGB),
            cv2.imread(mask, cv2.IMREAD_UNCHANGED),
        )
        done = steps(image=pixels, mask=ids)
        return done["image"], done["mask"]

    return _Pairs(folder, load).loader()


def _segmentation(subsampled: bool, run: Run) -> Contenders:
    folder = masked_photos(run, subsampled)

    def ours() -> Any:
        dataset = hr.datasets.Segmentation(folder / "images", folder / "masks")
        text = f"random_resized_crop(size={SIDE}) | random_horizontal_flip() | {NORMALISE}"
        return hr.Loader(dataset, text, batch_size=BATCH, shuffle=True, threads=THREADS)

    return {
        "headrace": Epochs(ours),
        V2: Epochs(lambda: with_v2(folder)),
        "Albumentations": Epochs(lambda: with_albumentations(folder)),
    }


for _name, _photos in (("segmentation", "COCO photos"), ("segmentation_420", "The same at 4:2:0")):
    _title = f"{_photos} with PNG masks: random resized crop 384, flip, normalise, batch 16"
    _register = workload(LOADERS, _title, {FASTEST: 4}, {V2: 0.2, "Albumentations": 0.2}, _name)
    _register(partial(_segmentation, _name.endswith("420")))


def full_coco(run: Run) -> Path:
    """The annotations of --coco, repeated up to the count and the size of COCO's training set."""
    source = run.source("coco")

    def write(path: Path) -> None:
        content = json.loads((source / INSTANCES).read_text())
        images, objects = content.pop("images"), content.pop("annotations")
        count = run.size(860_000)
        rounds, step = -(-count // len(objects)), 10**6
        copies = (
            item | {"id": item["id"] * step + i, "image_id": item["image_id"] * step + i}
            for i in range(rounds)
            for item in objects
        )
        content["images"] = [
            item | {"id": item["id"] * step + i} for i in range(rounds) for item in images
        ]
        content["annotations"] = list(itertools.islice(copies, count))
        path.write_text(json.dumps(content, separators=(",", ":")))

    return run.file("instances.json", write)


def _open_coco(masks: bool, run: Run) -> Contenders:
    path, images = full_coco(run), run.source("coco") / "train2017"

    def theirs() -> int:
        with contextlib.redirect_stdout(io.StringIO()):
            return len(pycocotools.COCO(path).imgs)

    return {"headrace": lambda: len(hr.datasets.Coco(images, path, masks)), "pycocotools": theirs}


for _name, _kept in (("open_coco", "boxes"), ("open_coco_masks", "boxes and masks")):
    _title = f"open 860,000 COCO annotations, for {_kept}"
    workload(OPERATORS, _title, {"pycocotools": 3}, name=_name)(
        partial(_open_coco, "masks" in _name)
    )
