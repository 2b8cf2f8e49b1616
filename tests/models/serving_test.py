"""Real models' configs, and a real model's logits."""

import io
import subprocess

import headrace as hr
import huggingface_hub
import numpy as np
import pytest
import timm
import torch
import transformers
from PIL import Image

from tests.differential.processors import assert_same, assert_same_as_transformers, awkward_files


@pytest.fixture(scope="module")
def files(data_path):
    photos = sorted(data_path("photos").glob("*/*.jpg"))[::10]
    return [*awkward_files(huge=True), *(path.read_bytes() for path in photos)]


@pytest.mark.parametrize(
    "name",
    [
        "google/vit-base-patch16-224",
        "microsoft/resnet-50",
        "facebook/dinov2-small",
        "facebook/detr-resnet-50",
        "google/siglip-base-patch16-224",
    ],
)
def test_transformers(name, files):
    assert_same_as_transformers(name, files)


@pytest.mark.parametrize(
    "name",
    ["HuggingFaceTB/SmolVLM-256M-Instruct", "facebook/sam-vit-base", "facebook/detr-resnet-50"],
)
def test_every_output(name, files):
    transform = hr.Transform.from_pretrained(name, revision="main")
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    for batch in (files[:1], files[1:3], files[6:8]):
        ours = transform.process(batch, framework="torch")
        images = [Image.open(io.BytesIO(file)).convert("RGB") for file in batch]
        theirs = processor(images, return_tensors="pt")
        assert ours.keys() == theirs.keys()
        assert all(torch.equal(ours[key], theirs[key]) for key in ours)


def test_a_vision_language_model_gives_the_same_logits(data_path):
    name, size = "HuggingFaceTB/SmolVLM-256M-Instruct", {"longest_edge": 1024}
    photo = str(min(data_path("photos/sunflowers").glob("*.jpg")))
    theirs = transformers.AutoProcessor.from_pretrained(name)(
        text="<image>This flower is a", images=[photo], size=size, return_tensors="pt"
    )
    ours = hr.Transform.from_pretrained(name, size=size).process(photo, framework="torch")
    text = {key: theirs[key] for key in ("input_ids", "attention_mask")}
    model = transformers.AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32)
    with torch.no_grad():
        assert torch.equal(model(**text, **ours).logits, model(**theirs).logits)


def test_timm(files):
    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k")
    theirs = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    assert_same(hr.Transform.from_pretrained("timm/resnet18.a1_in1k"), theirs, files)


def test_the_cpp_example_gives_the_logits_of_the_python_path(data_path, tmp_path):
    folder = huggingface_hub.snapshot_download(
        "microsoft/resnet-50", allow_patterns=["*.json", "*.safetensors"]
    )
    photos = sorted(data_path("photos/daisy").glob("*.jpg"))[:3]
    exif = Image.Exif()
    exif[0x112] = 6  # As a phone stores a portrait.
    Image.open(photos[0]).rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    photos.append(tmp_path / "phone.jpg")
    subprocess.run(["tools/examples/serve", folder, tmp_path / "input.npy", *photos], check=True)
    model = transformers.AutoModelForImageClassification.from_pretrained(folder)
    processor = transformers.AutoImageProcessor.from_pretrained(folder)
    with torch.no_grad():
        ours = model(torch.from_numpy(np.load(tmp_path / "input.npy"))).logits
        theirs = model(**processor([str(path) for path in photos], return_tensors="pt")).logits
    assert torch.equal(ours, theirs)
    assert "daisy" in [model.config.id2label[label] for label in ours.argmax(1).tolist()]
