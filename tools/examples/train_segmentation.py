"""Trains a small network to find the people in COCO's photos.

python train_segmentation.py coco/train2017 coco/annotations/instances_train2017.json
"""

import argparse

import headrace as hr
import torch
from torch import nn

PERSON = 1
STEPS = "random_resized_crop(size=96, scale=[0.5,1]) | random_horizontal_flip() | to_tensor()"


def block(inputs: int, outputs: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def train(images: str, annotations: str, epochs: int) -> None:
    dataset = hr.datasets.Coco(images, annotations, masks=True)
    loader = hr.Loader(dataset, STEPS, batch_size=10, shuffle=True, framework="torch")
    torch.manual_seed(0)
    layers = [block(3, 16, 2), block(16, 32, 2), block(32, 32, 2), nn.Conv2d(32, 2, 1)]
    model = nn.Sequential(*layers, nn.Upsample(scale_factor=8, mode="bilinear"))
    optimizer = torch.optim.AdamW(model.parameters(), 3e-3)
    for epoch in range(epochs):
        total = 0.0
        for batch in loader:
            objects = zip(batch["masks"], batch["labels"], strict=True)
            people = torch.stack([masks[labels == PERSON].any(0) for masks, labels in objects])
            loss = nn.functional.cross_entropy(model(batch["image"]), people.long())
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        print(f"epoch {epoch}: loss {total / len(loader):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images")
    parser.add_argument("annotations")
    parser.add_argument("--epochs", type=int, default=20)
    train(**vars(parser.parse_args()))
