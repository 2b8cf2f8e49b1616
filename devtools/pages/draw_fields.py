"""Draws docs/fields.png: ./dev python -m devtools.pages.draw_fields

Its scenes are pasted together from the Fashion-MNIST excerpt, so that the picture may be published.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import headrace as hr
import numpy as np

ROOT = Path(__file__).parents[2]
SCENES, SIDE = 6, 64
STEPS = "resize(size=128) | random_rotation(degrees=20) | random_horizontal_flip()"


def main() -> None:
    items = hr.datasets.FashionMNIST(ROOT / "tools/examples/fashion_mnist_excerpt")
    images, masks = np.zeros((2, SCENES, SIDE, SIDE), np.uint8)
    boxes, labels = [], []
    for number in range(3 * SCENES):
        pixels, label = items[number]
        scene, (top, left) = number // 3, [(4, 4), (6, 33), (33, 17)][number % 3]
        place = scene, slice(top, top + 28), slice(left, left + 28)
        images[place], masks[place] = pixels[0], (pixels[0] > 20) * (label + 1)
        rows, columns = np.nonzero(masks[place])
        boxes.append(
            [left + columns.min(), top + rows.min(), left + columns.max() + 1, top + rows.max() + 1]
        )
        labels.append(label + 1)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "scenes.npz")
        np.savez(
            source,
            image=images[:, None],
            mask=masks,
            boxes=np.reshape(boxes, (SCENES, 3, 4)),
            labels=np.reshape(labels, (SCENES, 3)),
        )
        flags = ["--transform", STEPS, "--out", str(ROOT / "docs/fields.png")]
        subprocess.run(
            [sys.executable, "-m", "headrace", "preview", str(source), *flags], check=True
        )


if __name__ == "__main__":
    main()
