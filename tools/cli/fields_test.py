"""The commands on datasets of named fields."""

import json
import os
import subprocess

import headrace as hr
import numpy as np
import pytest
from PIL import Image

from tests.support.python import assert_same_bits

CAPTION = 'a "cat"\x1b[2J </svg>\n\u732b'


def run(*args, status=0):
    command = [os.path.abspath("tools/cli/headrace"), *map(str, args)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stdout


def report(*args, **options):
    return json.loads(run(*args, "--json", **options))


@pytest.fixture
def coco(tmp_path):
    def source(box=(10, 20, 30, 20), *settings):
        Image.new("RGB", (80, 60), (200, 200, 200)).save(tmp_path / "a.png")
        images = [{"id": i, "file_name": "a.png", "height": 60, "width": 80} for i in (1, 2)]
        shape = {
            "segmentation": [[50, 5, 70, 5, 70, 15, 50, 15]],
            "keypoints": [60, 50, 2, 5, 5, 0],
        }
        annotations = [{"image_id": 2, "category_id": 1, "bbox": box} | shape]
        annotations += [{"image_id": 1, "caption": CAPTION}]
        categories = [{"id": 1, "name": "cat"}]
        content = {"images": images, "annotations": annotations, "categories": categories}
        (tmp_path / "a.json").write_text(json.dumps(content))
        flags = (f"annotation_file={tmp_path}/a.json", "masks=True", "keypoints=True", *settings)
        return f"coco:{tmp_path}", *(part for flag in flags for part in ("--set", flag))

    return source


def test_preview_draws_over_the_transformed_image(coco, tmp_path):
    out = tmp_path / "grid.png"
    found = report("preview", *coco(), "--transform", "horizontal_flip()", "--out", out)
    assert found["texts"] == [{"sample": 0, "field": "captions", "text": CAPTION}]
    drawn = (np.asarray(Image.open(out)) != 200).any(2)
    assert not drawn[2:62, 2:82].any()
    expected = np.zeros((60, 80), bool)
    expected[20:40, 10:40] = True
    expected[21:39, 11:39] = False
    expected[5:15, 50:70] = expected[48:53, 58:63] = True
    assert_same_bits(drawn[2:62, 84:164], expected[:, ::-1])


def test_inspect_shows_fields_boxes_and_texts(coco):
    found = report("inspect", *coco())
    assert found["fields"][1] == {
        "name": "boxes",
        "role": "boxes",
        "dtype": "float32",
        "shape": [None, 4],
    }
    assert found["objects"][0] == {
        "field": "boxes",
        "boxes": 1,
        "mean_per_sample": 0.5,
        "most_per_sample": 1,
        "samples_without": 1,
    }
    assert found["class_counts"] == [0, 1] and found["texts"][0]["first"] == CAPTION
    text = run("inspect", *coco())
    assert "\x1b" not in text and r"\x1b[2J" in text


def test_inspect_shows_the_class_shares_of_masks(data_path):
    masks = data_path("voc/SegmentationClass")
    pixels = np.concatenate([np.asarray(Image.open(file)).ravel() for file in masks.iterdir()])
    ids, counts = np.unique(pixels, return_counts=True)
    source = f"segmentation:{data_path('voc/JPEGImages')}"
    found = report("inspect", source, "--set", f"mask_folder={masks}")["mask_classes"]
    assert [(row["id"], row["share"]) for row in found] == list(
        zip(ids, counts / counts.sum(), strict=True)
    )


def test_check_finds_boxes_outside_their_image(coco):
    assert report("check", *coco((10, 20, 70.01, 40)))["boxes_outside"] == []
    for box in [(10, 20, 71, 20), (-1, 0, 5, 5), (10, 20, 5, -5)]:
        [stray] = report("check", *coco(box), status=1)["boxes_outside"]
        assert (stray["index"], stray["object"], stray["corners"][0]) == (1, 0, box[0])


def test_export_writes_each_field(coco, tmp_path):
    out, text = tmp_path / "out", "resize(size=[6,8])"
    found = report("export", *coco(), "--transform", text, "--out", out)
    dataset = hr.datasets.Coco(tmp_path, tmp_path / "a.json", masks=True, keypoints=True)
    assert [row["field"] for row in found["files"]] == list(dataset.fields)
    assert json.loads((out / "captions.json").read_text()) == [[CAPTION], []]
    for name in dataset.fields.keys() - {"captions"}:
        values = np.load(out / f"{name}.npy")
        if name not in ("image", "image_id"):
            values = np.split(values, np.load(out / f"{name}.offsets.npy")[1:-1])
        for index in range(2):
            assert_same_bits(values[index], dataset.sample(index, text)[name])


def test_a_fields_name_stays_in_the_folder(data_path, tmp_path):
    shard = data_path("formats/webdataset/sample.tgz")
    settings = ["--set", "fields={'../x': png, n: cls}", "--set", f"cache_folder={tmp_path}/cache"]
    run(
        "export",
        f"tar:{shard}",
        *settings,
        "--out",
        tmp_path / "out",
        "--limit",
        7,
        "--batch-size",
        5,
    )
    assert sorted(os.listdir(tmp_path / "out")) == ["%2E%2E%2Fx.npy", "n.npy"]
    assert len(np.load(tmp_path / "out/n.npy")) == 7
