"""Trains torchvision's SSDlite on COCO's boxes, with SSD's own augmentation.

python train_detection.py coco/train2017 coco/annotations/instances_train2017.json
"""

import argparse

import headrace as hr
import torch
from torchvision.models.detection import ssdlite320_mobilenet_v3_large

STEPS = (
    "random_iou_crop() | random_horizontal_flip() | resize(size=[320,320])"
    " | sanitize_bounding_boxes() | to_tensor()"
)


def train(images: str, annotations: str, epochs: int) -> None:
    dataset = hr.datasets.Coco(images, annotations)
    loader = hr.Loader(dataset, STEPS, batch_size=10, shuffle=True, framework="torch")
    torch.manual_seed(0)
    model = ssdlite320_mobilenet_v3_large(num_classes=len(dataset.classes), weights_backbone=None)
    optimizer = torch.optim.AdamW(model.parameters(), 2e-3)
    for epoch in range(epochs):
        total = 0.0
        for batch in loader:
            objects = zip(batch["boxes"], batch["labels"], strict=True)
            targets = [{"boxes": boxes, "labels": labels} for boxes, labels in objects]
            loss = sum(model(list(batch["image"]), targets).values())
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        print(f"epoch {epoch}: loss {total / len(loader):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images")
    parser.add_argument("annotations")
    parser.add_argument("--epochs", type=int, default=10)
    train(**vars(parser.parse_args()))
