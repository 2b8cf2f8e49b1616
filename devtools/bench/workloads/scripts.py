"""Data code as scripts write it, plain and under `headrace.auto`."""

import importlib
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import Image, datasets, pillow, timm, torch, torchvision
from devtools.bench.photo_peers import MEAN, STD, THREADS
from devtools.bench.workload import OURS, SCRIPTS, Contenders, Epochs, Run, workload
from devtools.bench.workloads.photos import photo_folder

PLAIN = "script, plain"
_Files = list[Path]


class _Own:
    """A dataset that headrace knows nothing of."""

    def __init__(self, items: list[Any], make: Callable[[Any], Any]) -> None:
        self._items, self._make = items, make

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> Any:
        return self._make(self._items[index]), index


def _loader(dataset: Any, **options: Any) -> Any:
    options = {"num_workers": THREADS, "persistent_workers": True} | options
    return torch.utils.data.DataLoader(dataset, 32, shuffle=True, **options)


def _photos(files: _Files, transform: Callable[[Any], Any], **options: Any) -> Any:
    return _loader(_Own(files, lambda path: transform(Image.open(path).convert("RGB"))), **options)


def _tail() -> list[Any]:
    return [torchvision.transforms.ToTensor(), torchvision.transforms.Normalize(MEAN, STD)]


def _usual() -> Any:
    t = torchvision.transforms
    return t.Compose([t.RandomResizedCrop(224), t.RandomHorizontalFlip(), *_tail()])


def _under_auto(make: Callable[[], Any]) -> Callable[[], Any]:
    def start_and_make() -> Any:
        importlib.import_module("headrace.auto")
        return make()

    return start_and_make


def script(title: str, target: float) -> Callable[[Callable[[_Files], Any]], None]:
    def register(make: Callable[[_Files], Any]) -> None:
        def contenders(run: Run) -> Contenders:
            files = sorted(photo_folder(run).glob("*/*.jpg"))
            # Both take these imports before their memory is counted.
            for module in ("torchvision.transforms.v2", "timm.data", "datasets", "PIL.ImageFilter"):
                importlib.import_module(module)
            torch.set_num_threads(1)
            return {
                OURS: Epochs(_under_auto(lambda: make(files))),
                PLAIN: Epochs(lambda: make(files)),
            }

        workload(SCRIPTS, title, {PLAIN: target}, name=f"script_{make.__name__}")(contenders)

    return register


@script("Random resized crop 224, flip, ToTensor, Normalize", 3.5)
def imagenet(files: _Files) -> Any:
    return _photos(files, _usual())


@script("ImageFolder: bicubic resize 256, centre crop, a Lambda, the same tail", 3.5)
def evaluation(files: _Files) -> Any:
    t = torchvision.transforms
    steps = [t.Resize(256, t.InterpolationMode.BICUBIC), t.CenterCrop(224)]
    steps += [t.Lambda(lambda image: image.convert("RGB")), *_tail()]
    return _loader(torchvision.datasets.ImageFolder(files[0].parents[1], t.Compose(steps)))


@script("torchvision v2 on PIL images, with TrivialAugmentWide and ToDtype", 3)
def v2(files: _Files) -> Any:
    t = torchvision.transforms.v2
    steps = [t.RandomResizedCrop(224), t.RandomHorizontalFlip()]
    steps += [t.TrivialAugmentWide(interpolation=t.InterpolationMode.BILINEAR), t.PILToTensor()]
    steps += [t.ToDtype(torch.float32, scale=True), t.Normalize(MEAN, STD)]
    return _photos(files, t.Compose(steps))


@script("timm's RandAugment recipe", 3.5)
def rand_augment(files: _Files) -> Any:
    policy = {"auto_augment": "rand-m9-mstd0.5-inc1", "re_prob": 0.25, "re_mode": "pixel"}
    return _photos(files, timm.data.create_transform(224, True, interpolation="bicubic", **policy))


@script("Multi-crop as in DINO: two large and six small views, jitter, grey, blur, solarize", 5)
def multi_crop(files: _Files) -> Any:
    t = torchvision.transforms

    def view(size: int, scale: tuple[float, float], blurs: float, solarizes: float = 0) -> Any:
        def finish(image: Any) -> Any:
            if random.random() < blurs:
                image = image.filter(pillow.ImageFilter.GaussianBlur(random.uniform(0.1, 2)))
            return pillow.ImageOps.solarize(image) if random.random() < solarizes else image

        crop = t.RandomResizedCrop(size, scale, interpolation=t.InterpolationMode.BICUBIC)
        colours = t.RandomApply([t.ColorJitter(0.4, 0.4, 0.2, 0.1)], 0.8), t.RandomGrayscale(0.2)
        return t.Compose([crop, t.RandomHorizontalFlip(), *colours, finish, *_tail()])

    views = [view(224, (0.4, 1), 1), view(224, (0.4, 1), 0.1, 0.2)]
    views += [view(96, (0.05, 0.4), 0.5)] * 6
    return _photos(files[::4], lambda image: [each(image) for each in views])


def _padded(rows: list[Any]) -> Any:
    height, width = (max(image.shape[axis] for image, _ in rows) for axis in (1, 2))
    batch = torch.zeros(len(rows), 3, height, width)
    for row, (image, _) in zip(batch, rows, strict=True):
        row[:, : image.shape[1], : image.shape[2]].copy_(image)
    return batch, torch.tensor([label for _, label in rows])


@script("Detection: flip, resize to about 550, and a collate_fn that pads", 2.5)
def detection(files: _Files) -> Any:
    t = torchvision.transforms
    sizes = t.RandomChoice([t.Resize(side, max_size=800) for side in range(480, 640, 32)])
    steps = t.Compose([t.RandomHorizontalFlip(), sizes, *_tail()])
    return _photos(files[::4], steps, collate_fn=_padded)


@script("Hugging Face datasets, with set_transform and a collate_fn that stacks", 3)
def hugging_face(files: _Files) -> Any:
    def stacked(rows: list[Any]) -> Any:
        labels = torch.tensor([row["label"] for row in rows])
        return torch.stack([row["pixels"] for row in rows]), labels

    columns = {"image": [file.read_bytes() for file in files], "label": range(len(files))}
    table, steps = datasets.Dataset.from_dict(columns), _usual()
    table = table.cast_column("image", datasets.Image())
    table.set_transform(lambda b: b | {"pixels": [steps(x.convert("RGB")) for x in b["image"]]})
    return _loader(table, collate_fn=stacked)


@script("Image.new and paste to a square, a resize to 336, then np.array", 2.5)
def letterbox(files: _Files) -> Any:
    def square(image: Any) -> Any:
        side = max(image.size)
        canvas = Image.new("RGB", (side, side), (122, 116, 104))
        canvas.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
        return np.array(canvas.resize((336, 336)))

    return _photos(files, square)


@script("Photos shrunk once into a list, which new workers read in every epoch", 0.95)
def shrunk(files: _Files) -> Any:
    t = torchvision.transforms
    images = [Image.open(file).convert("RGB").resize((128, 128)) for file in files]
    steps = t.Compose([t.RandomCrop(112), t.RandomHorizontalFlip(), *_tail()])
    return _loader(_Own(images, steps), persistent_workers=False)


@script("CIFAR-sized arrays: fromarray, pad and crop, flip, the same tail", 0.95)
def cifar(files: _Files) -> Any:
    t = torchvision.transforms
    arrays = np.random.default_rng(0).integers(0, 256, (4 * len(files), 32, 32, 3), np.uint8)
    steps = t.Compose([Image.fromarray, t.RandomCrop(32, 4), t.RandomHorizontalFlip(), *_tail()])
    return _loader(_Own(list(arrays), steps))
