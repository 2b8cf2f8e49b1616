"""Trains a linear classifier of Fashion-MNIST in Paddle.

python train_paddle.py /usr/share/datasets/fashion-mnist

Under a launcher each process gets its share, and `valid` marks the padding of the last step.
Averaging their gradients is left out.
"""

import sys
from typing import Any

import headrace as hr
import paddle


def batches(folder: str, train: bool) -> Any:
    dataset = hr.datasets.FashionMNIST(folder, mode="train" if train else "test")
    return hr.Loader(dataset, "to_tensor()", batch_size=128, shuffle=train, from_environment=True)


def as_tensors(batch: Any) -> Any:
    """DLPack shares the loader's memory, where paddle.to_tensor would copy it."""
    return [paddle.from_dlpack(array) for array in (batch.data, batch.labels, batch.valid)]


def main(folder: str, epochs: int = 5) -> None:
    model = paddle.nn.Sequential(paddle.nn.Flatten(), paddle.nn.Linear(28 * 28, 10))
    optimizer = paddle.optimizer.SGD(0.1, parameters=model.parameters())
    train = batches(folder, train=True)
    for _ in range(epochs):
        for images, labels, valid in map(as_tensors, train):
            each = paddle.nn.functional.cross_entropy(model(images), labels, reduction="none")
            (each * valid.astype(each.dtype)).mean().backward()
            optimizer.step()
            optimizer.clear_grad()
    right = total = 0
    for images, labels, valid in map(as_tensors, batches(folder, train=False)):
        right += int(((model(images).argmax(1) == labels) & valid).sum())
        total += int(valid.sum())
    print(f"{right} of {total} right")


if __name__ == "__main__":
    main(sys.argv[1])
