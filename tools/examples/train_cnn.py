"""Trains a small PyTorch CNN on Fashion-MNIST. Only the lines that build the loader differ.

python train_cnn.py /usr/share/datasets/fashion-mnist
python train_cnn.py TORCHVISION_ROOT --loader torchvision
"""

import argparse
import time
from typing import Any

import headrace as hr
import torch
from torch import nn


def headrace_loader(folder: str, train: bool) -> Any:
    dataset = hr.datasets.FashionMNIST(folder, mode="train" if train else "test")
    transform = "to_tensor() | normalize(mean=[0.286], std=[0.353])"
    return hr.Loader(dataset, transform, batch_size=128, shuffle=train, framework="torch")


def torchvision_loader(folder: str, train: bool) -> Any:
    from torchvision import datasets, transforms

    transform = transforms.Compose([transforms.ToTensor(), transforms.Normalize([0.286], [0.353])])
    dataset = datasets.FashionMNIST(folder, train=train, transform=transform)
    return torch.utils.data.DataLoader(dataset, batch_size=128, shuffle=train, num_workers=2)


def fit(train: Any, test: Any, epochs: int) -> None:
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Conv2d(1, 16, 5, stride=2, padding=2),
        nn.ReLU(),
        nn.Conv2d(16, 32, 3, stride=2, padding=1),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(32 * 7 * 7, 10),
    )
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, epochs * len(train))
    for epoch in range(epochs):
        start = time.perf_counter()
        for images, labels in train:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images), labels).backward()
            optimizer.step()
            schedule.step()
        with torch.no_grad():
            right = sum(int((model(images).argmax(1) == labels).sum()) for images, labels in test)
        seconds = time.perf_counter() - start
        print(f"epoch {epoch}: test accuracy {right / len(test.dataset):.2%}, {seconds:.1f} s")


if __name__ == "__main__":
    loaders = {"headrace": headrace_loader, "torchvision": torchvision_loader}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--loader", choices=loaders, default="headrace")
    parser.add_argument("--epochs", type=int, default=2)
    options = parser.parse_args()
    make = loaders[options.loader]
    fit(make(options.folder, True), make(options.folder, False), options.epochs)
