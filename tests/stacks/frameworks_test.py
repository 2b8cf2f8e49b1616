"""The examples, against the real JAX, Paddle and Ray. run.sh gives it its environment."""

import io
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import headrace as hr
import pyarrow.parquet
import pytest
import torch
import transformers
from PIL import Image

FASHION = "/usr/share/datasets/fashion-mnist"


def run(framework, *arguments):
    prefix = os.environ["HEADRACE_PADDLE_PREFIX"] if framework == "paddle" else sys.prefix
    command = [f"{prefix}/bin/python", *map(str, arguments)]
    return subprocess.check_output(command, text=True, timeout=200)


@pytest.mark.parametrize("framework", ["jax", "paddle"])
def test_training_counts_no_padded_row(framework, monkeypatch):
    # This rank's last step is all padding, in training and in the test.
    monkeypatch.setenv("RANK", "2")
    monkeypatch.setenv("WORLD_SIZE", "3")
    printed = run(framework, f"tools/examples/train_{framework}.py", FASHION)
    right, total = map(int, re.search(r"(\d+) of (\d+) right", printed).groups())
    assert total == 26 * 128 and right > 0.75 * total


@pytest.mark.parametrize(
    ("framework", "address"),
    [
        ("jax", "on_device(batch)[0].unsafe_buffer_pointer()"),
        ("paddle", "as_tensors(batch)[0].data_ptr()"),
    ],
)
def test_images_are_not_copied(framework, address):
    program = (
        f"from tools.examples.train_{framework} import *\n"
        f"batch = next(iter(batches({FASHION!r}, True)))\n"
        f"print({address} == batch.data.ctypes.data)"
    )
    assert run(framework, "-c", program).split()[-1] == "True"


def test_ray_predicts_what_transformers_does(tmp_path):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 24}
    config = transformers.ViTConfig(**sizes, num_labels=50, initializer_range=1.0)
    model = transformers.ViTForImageClassification(config).eval()
    processor = transformers.ViTImageProcessor()
    model.save_pretrained(tmp_path / "model")
    processor.save_pretrained(tmp_path / "model")
    photos = sorted(Path(os.environ["HEADRACE_TEST_DATA"], "photos").glob("*/*.jpg"))[:100]
    files = [photo.read_bytes() for photo in photos]
    table = pyarrow.table({"id": range(len(files)), "image": files})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet")

    paths = [tmp_path / name for name in ("model", "in.parquet", "out")]
    run("ray", "tools/examples/ray_inference.py", *paths)

    images = [Image.open(io.BytesIO(file)).convert("RGB") for file in files]
    expected = model(**processor(images, return_tensors="pt")).logits.argmax(1).tolist()
    written = pyarrow.parquet.read_table(tmp_path / "out").sort_by("id")
    assert written["predicted"].to_pylist() == expected and len(set(expected)) > 3


def test_a_ray_task_gets_its_share_of_the_cpus():
    program = (
        "import ray, headrace as hr\n"
        "ray.init(num_cpus=4)\n"
        "task = ray.remote(lambda: hr.get_num_threads())\n"
        "print(ray.get(task.remote()))"
    )
    assert hr.get_num_threads() > 1 and run("ray", "-c", program).split()[-1] == "1"
