"""Fine-tunes a pretrained ResNet-18 with timm's recipe, on a folder of photos for each class.

python fine_tune.py photos [--loader torch]
"""

import argparse
import random
import time
from typing import Any

import numpy as np
import timm
import torch
from torch.utils.data import Subset
from torchvision.datasets import ImageFolder


def fine_tune(folder: str, loader: str, seed: int, epochs: int, size: int) -> None:
    if loader == "headrace":
        from headrace.torch import DataLoader
    else:
        from torch.utils.data import DataLoader  # type: ignore[no-redef]

    torch.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed)
    recipe = {"auto_augment": "rand-m9-mstd0.5-inc1", "re_prob": 0.25, "re_mode": "pixel"}
    augmented, plain = (
        ImageFolder(
            folder, timm.data.create_transform(size, trains, interpolation="bicubic", **recipe)
        )
        for trains in (True, False)
    )
    everything = range(len(plain))
    training: Any = DataLoader(
        Subset(augmented, [i for i in everything if i % 3]), 20, shuffle=True, drop_last=True
    )
    held_out: Any = DataLoader(Subset(plain, everything[::3]), 50)

    classes = len(plain.classes)
    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True, num_classes=classes)
    mix = timm.data.Mixup(mixup_alpha=0.2, cutmix_alpha=1, prob=0.5, num_classes=classes)
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, epochs * len(training))
    start = time.perf_counter()
    for _ in range(epochs):
        for images, labels in training:
            mixed, targets = mix(images, labels)
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(mixed), targets).backward()
            optimizer.step()
            schedule.step()

    model.eval()
    with torch.no_grad():
        right = torch.cat([model(images).argmax(1) == labels for images, labels in held_out])
    print(f"accuracy {right.float().mean():.1%}, after {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--loader", choices=["headrace", "torch"], default="headrace")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--size", type=int, default=128)
    fine_tune(**vars(parser.parse_args()))
