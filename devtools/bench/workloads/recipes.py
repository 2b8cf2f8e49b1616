"""Training recipes, from the objects that their users have; and each of their steps alone."""

import functools
import importlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import Image, hr, pillow, timm, torch, torchvision
from devtools.bench.photo_peers import BATCH, MEAN, STD, THREADS
from devtools.bench.workload import (
    FASTEST,
    LOADERS,
    OPERATORS,
    STEPS,
    Contenders,
    Epochs,
    Run,
    copy_of,
    workload,
)
from devtools.bench.workloads.photos import PIL, V2, photo_folder


def loader(module: str, folder: Path, make_transform: Callable[[], Any]) -> Epochs:
    """The contenders differ by the module that DataLoader comes from."""

    transform = make_transform()  # Its imports come before memory is counted.

    def make() -> Any:
        torch.manual_seed(0)  # Persistent workers draw their seeds only once.
        dataset = torchvision.datasets.ImageFolder(folder, transform)
        kind = importlib.import_module(module).DataLoader
        return kind(dataset, BATCH, shuffle=True, num_workers=THREADS, persistent_workers=True)

    return Epochs(make)


@workload(
    LOADERS,
    "timm's recipe, by the one import: bicubic crop 224, rand-m9-mstd0.5-inc1, erasing 0.25",
    {"timm": 7},
    tolerance={"timm": 0.25},
)
def recipe_timm(run: Run) -> Contenders:
    def transform() -> Any:
        policy = {"auto_augment": "rand-m9-mstd0.5-inc1", "re_prob": 0.25, "re_mode": "pixel"}
        return timm.data.create_transform(224, True, interpolation="bicubic", **policy)

    folder = photo_folder(run)
    return {
        "headrace": loader("headrace.torch", folder, transform),
        "timm": loader("torch.utils.data", folder, transform),
    }


@workload(
    LOADERS,
    "torchvision's recipe, by the one import: crop 176, flip, TrivialAugment, erasing 0.1",
    {PIL: 5},
    tolerance={PIL: 0.25},
)
def recipe_trivial_augment(run: Run) -> Contenders:
    def transform() -> Any:
        t = torchvision.transforms
        policy = t.TrivialAugmentWide(interpolation=t.InterpolationMode.BILINEAR)
        ending = [t.ToTensor(), t.Normalize(MEAN, STD), t.RandomErasing(0.1)]
        return t.Compose([t.RandomResizedCrop(176), t.RandomHorizontalFlip(), policy, *ending])

    folder = photo_folder(run)
    return {
        "headrace": loader("headrace.torch", folder, transform),
        PIL: loader("torch.utils.data", folder, transform),
    }


def simclr_view(t: Any) -> Any:
    colours = [t.RandomApply([t.ColorJitter(0.8, 0.8, 0.8, 0.2)], 0.8), t.RandomGrayscale(0.2)]
    geometry = [t.RandomResizedCrop(224), t.RandomHorizontalFlip()]
    return t.Compose([*geometry, *colours, t.GaussianBlur(23)])


class _FirstView:
    """Both views are made and batched. The first stands for them when results are compared."""

    def __init__(self, batches: Any) -> None:
        self._batches = batches

    def set_epoch(self, epoch: int) -> None:
        self._batches.set_epoch(epoch)

    def __iter__(self) -> Any:
        return ((batch[0], batch[-1]) for batch in self._batches)


class _TwoViews:
    def __init__(self, folder: Path, steps: list[Any]) -> None:
        self._photos, self._steps = torchvision.datasets.ImageFolder(folder), steps

    def __len__(self) -> int:
        return len(self._photos)

    def __getitem__(self, index: int) -> Any:
        image, label = self._photos[index]
        once, each = self._steps
        image = once(image)
        return each(image), each(image), label


@workload(
    LOADERS,
    "SimCLR: two views of crop 224, flip, jitter, grey and a blur of 23 taps",
    {FASTEST: 20},
    tolerance={PIL: 0.2, V2: 0.2},
)
def recipe_simclr(run: Run) -> Contenders:
    folder, steps = photo_folder(run), simclr_view(torchvision.transforms)

    def some(dataset: Any) -> range:
        """The peers would take most of a minute for a whole epoch."""
        return range(0, len(dataset), 1 if run.quick else 4)

    def ours() -> Any:
        view = f"{hr.Transform(steps)} | to_tensor()"
        photos = hr.datasets.ImageFolder(folder)
        dataset = hr.datasets.Subset(photos, some(photos))
        options = {"batch_size": BATCH, "shuffle": True, "threads": THREADS}
        return _FirstView(hr.Loader(dataset, {"a": view, "b": view}, **options))  # type: ignore[call-overload]

    def theirs(on_tensors: bool) -> Any:
        t = torchvision.transforms.v2 if on_tensors else torchvision.transforms
        to_float = t.ToDtype(torch.float32, scale=True) if on_tensors else t.ToTensor()
        once = t.ToImage() if on_tensors else t.Compose([])
        photos = _TwoViews(folder, [once, t.Compose([simclr_view(t), to_float])])
        dataset = torch.utils.data.Subset(photos, some(photos))
        options = {"num_workers": THREADS, "persistent_workers": True}
        return _FirstView(torch.utils.data.DataLoader(dataset, BATCH, shuffle=True, **options))

    return {
        "headrace": Epochs(ours),
        PIL: Epochs(lambda: theirs(on_tensors=False)),
        V2: Epochs(lambda: theirs(on_tensors=True)),
    }


TILT = (0.9, 0.1, 2, -0.2, 1.1, 3, 0.001, -0.001)
_STEPS: dict[str, Callable[[Any], Any]] = {
    "rotate(angle=20)": lambda image: image.rotate(20),
    "rotate(angle=20, interpolation=bilinear)": lambda image: image.rotate(20, 2),
    "rotate(angle=20, interpolation=bicubic)": lambda image: image.rotate(20, 3),
    f"warp(matrix={TILT}, interpolation=bilinear)": lambda image: image.transform(
        image.size, 2, TILT, 2
    ),
    "solarize(threshold=100)": lambda image: pillow.ImageOps.solarize(image, 100),
    "autocontrast()": lambda image: pillow.ImageOps.autocontrast(image),
    "equalize()": lambda image: pillow.ImageOps.equalize(image),
    "adjust_gamma(gamma=2)": lambda image: image.point(
        [int(255.999 * (x / 255) ** 2) for x in range(256)] * 3
    ),
    "adjust_sharpness(sharpness_factor=2)": lambda image: pillow.ImageEnhance.Sharpness(
        image
    ).enhance(2),
    "pillow_gaussian_blur(radius=2)": lambda image: image.filter(
        pillow.ImageFilter.GaussianBlur(2)
    ),
}


def _step(text: str, run: Run) -> Contenders:
    def write(path: Path) -> None:
        photo = hr.decode_image(min(run.source("photos").glob("*/*.jpg")))
        np.save(path, hr.resize(photo, (224, 224)) // 8 * 7)  # So that there is contrast to gain.

    pixels = np.load(run.file("photo.npy", write))
    planes = pixels.transpose(2, 0, 1).copy()
    image = functools.cache(lambda: Image.fromarray(pixels))
    step = functools.cache(lambda: hr.Transform(text))
    return {
        "headrace": lambda: step()(planes, channels_first=True).transpose(1, 2, 0),
        "Pillow": lambda: _STEPS[text](image()),
        "floor: plain copy": copy_of(planes),
    }


@workload(OPERATORS, "five colour steps on 12 megapixels", {"Pillow": 3})
def color_chain(run: Run) -> Contenders:
    pixels = run.random(np.uint8, 3000, 4000, 3)
    image = functools.cache(lambda: Image.fromarray(pixels))
    text = (
        "adjust_brightness(brightness_factor=1.2) | adjust_saturation(saturation_factor=0.7) | "
        "solarize(threshold=200) | posterize(bits=6) | invert()"
    )

    def theirs() -> Any:
        enhance, ops = pillow.ImageEnhance, pillow.ImageOps
        changed = enhance.Color(enhance.Brightness(image()).enhance(1.2)).enhance(0.7)
        return ops.invert(ops.posterize(ops.solarize(changed, 200), 6))

    return {"headrace": lambda: hr.Transform(text)(pixels).transpose(1, 2, 0), "Pillow": theirs}


for _text in _STEPS:
    _title = _text.replace(str(TILT), "in perspective").replace("matrix=", "")
    _name = "_".join(["step", *re.findall(r"^\w+|bi\w+", _text)])
    workload(STEPS, _title, {"Pillow": 3}, name=_name)(functools.partial(_step, _text))
