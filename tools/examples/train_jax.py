"""Trains a linear classifier of Fashion-MNIST in JAX.

python train_jax.py /usr/share/datasets/fashion-mnist

Under a launcher each process gets its share, and `valid` marks the padding of the last step.
Averaging their gradients is left out.
"""

import sys
from typing import Any

import headrace as hr
import jax
import jax.numpy as jnp


def batches(folder: str, train: bool) -> Any:
    dataset = hr.datasets.FashionMNIST(folder, mode="train" if train else "test")
    return hr.Loader(dataset, "to_tensor()", batch_size=128, shuffle=train, from_environment=True)


def on_device(batch: Any) -> Any:
    """On the CPU, the images stay where the loader put them."""
    return jax.device_put((batch.data, batch.labels, batch.valid), may_alias=True)


def scores(weights: Any, images: Any) -> Any:
    return images.reshape(len(images), -1) @ weights


def loss(weights: Any, images: Any, labels: Any, valid: Any) -> Any:
    each = -jax.nn.log_softmax(scores(weights, images))[jnp.arange(len(labels)), labels]
    return jnp.mean(each * valid)


def main(folder: str, epochs: int = 5) -> None:
    step = jax.jit(lambda weights, *batch: weights - 0.1 * jax.grad(loss)(weights, *batch))
    weights, train = jnp.zeros((28 * 28, 10)), batches(folder, train=True)
    for _ in range(epochs):
        for batch in train:
            weights = step(weights, *on_device(batch))
    right = total = 0
    for images, labels, valid in map(on_device, batches(folder, train=False)):
        right += int(jnp.sum(scores(weights, images).argmax(1) == labels, where=valid))
        total += int(valid.sum())
    print(f"{right} of {total} right")


if __name__ == "__main__":
    main(sys.argv[1])
