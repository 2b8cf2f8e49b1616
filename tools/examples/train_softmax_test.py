"""The demo, on the full set and on the excerpt."""

import os
import re
import subprocess

import pytest
from PIL import Image

FULL_SET = "/usr/share/datasets/fashion-mnist"


@pytest.mark.parametrize(
    "folder, count, lowest_accuracy",
    [(FULL_SET, 60000, 80), ("tools/examples/fashion_mnist_excerpt", 1600, 70)],
)
def test_the_demo_learns(folder, count, lowest_accuracy, tmp_path):
    if not os.path.exists(folder):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is missing")
    command = [os.path.abspath(path) for path in ["tools/examples/train_softmax", folder]]
    output = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert f"{count} train" in output and "SIMD target" in output and "samples per second" in output
    assert float(re.search(r"test accuracy: ([\d.]+)%", output)[1]) > lowest_accuracy
    assert Image.open(tmp_path / "fashion_mnist_preview.png").size == (582, 582)
