"""The COCO reader against pycocotools, and on files that are wrong."""

import gzip
import json
import pickle

import headrace as hr
import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from tests.support.python import assert_same_bits


def assert_agrees(folder, file, **options):
    theirs = COCO(file)
    dataset = hr.datasets.Coco(folder, file, masks=True, dtype="uint8", **options)
    assert len(dataset) == len(theirs.imgs)
    for index, image_id in enumerate(sorted(theirs.imgs)):
        sample, objects, image = dataset[index], theirs.imgToAnns[image_id], theirs.imgs[image_id]
        column = lambda key, dtype: np.array([o[key] for o in objects], dtype)  # noqa: E731, B023
        boxes = column("bbox", np.float32).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        masks = np.array([theirs.annToMask(o) for o in objects], np.uint8)
        assert dataset.names[index].endswith(image["file_name"])
        assert_same_bits(sample["image_id"], np.int64(image_id))
        assert_same_bits(sample["boxes"], boxes)
        assert_same_bits(sample["labels"], column("category_id", np.int64))
        assert_same_bits(sample["area"], column("area", np.float32))
        assert_same_bits(sample["iscrowd"], column("iscrowd", np.int64))
        assert_same_bits(sample["masks"], masks.reshape(-1, image["height"], image["width"]))
        if options.get("keypoints"):
            points = column("keypoints", np.float32).reshape(-1, 17, 3)
            assert_same_bits(sample["keypoints"], points[..., :2])
            assert_same_bits(sample["visibility"], points[..., 2].astype(np.uint8))
    return dataset


def test_instances(data_path):
    file = data_path("coco/annotations/instances_train2017.json")
    dataset = assert_agrees(data_path("coco/train2017"), file)
    assert " ".join(dataset.fields) == "image boxes labels area iscrowd image_id masks"
    assert (dataset.classes[1], dataset.classes[12], dataset.classes[90]) == (
        "person",
        "",
        "toothbrush",
    )
    assert sorted(map(len, dataset.labels))[0] == 0 and sum(map(len, dataset.labels)) == 470
    whole = dataset[3]["masks"]
    part = dataset.sample(3, "crop(top=30, left=41, height=99, width=77)")["masks"]
    assert_same_bits(part, whole[:, 30:129, 41:118])
    assert_same_bits(pickle.loads(pickle.dumps(dataset))[3]["masks"], whole)


def test_a_labelling_tools_file(data_path):
    assert_agrees(data_path("voc"), data_path("voc/labelme_coco.json"))


def test_keypoints_swap_sides_unless_told_not_to(data_path):
    paths = (
        data_path("coco/train2017"),
        data_path("coco/annotations/person_keypoints_train2017.json"),
    )
    plain = assert_agrees(*paths, keypoints=True, swap_sides=False)
    swapping = hr.datasets.Coco(*paths, keypoints=True)
    index = max(range(len(plain)), key=lambda i: len(plain.labels[i]))
    before, after = (dataset.sample(index, "horizontal_flip()") for dataset in (plain, swapping))
    other_side = [0, *(i + 1 if i % 2 else i - 1 for i in range(1, 17))]
    for name in ("keypoints", "visibility"):
        assert not np.array_equal(after[name], before[name])
        assert_same_bits(after[name], before[name][:, other_side])


def test_captions(data_path):
    file = data_path("coco/annotations/captions_train2017.json")
    dataset = hr.datasets.Coco(data_path("coco/train2017"), file)
    theirs = json.loads(file.read_text())["annotations"]
    assert dataset.fields == {"image": "image", "captions": "text", "image_id": "array"}
    for batch in hr.Loader(dataset, "center_crop(size=8)", batch_size=16):
        for image_id, captions in zip(batch["image_id"], batch["captions"], strict=True):
            assert captions == [a["caption"] for a in theirs if a["image_id"] == image_id]


IMAGE = {"id": 7, "file_name": "a.png", "height": 23, "width": 31}
OBJECT = {"image_id": 7, "category_id": 1, "bbox": [1, 2, 3, 4], "area": 5, "iscrowd": 0}


def write(folder, annotations, images=(IMAGE,)):
    Image.new("RGB", (31, 23)).save(folder / "a.png")
    numbered = [{"id": i} | annotation for i, annotation in enumerate(annotations)]
    (folder / "a.json").write_text(json.dumps({"images": images, "annotations": numbered}))
    return folder / "a.json"


def test_random_polygons_and_both_forms_of_runs(tmp_path):
    random, shapes = np.random.default_rng(0), []
    for case in range(1500):
        # Tenths of a pixel land on the ties of the rounding, and some corners are outside.
        sizes = random.integers(3, 9, random.integers(1, 4))
        shapes.append([random.uniform(-12, 45, 2 * n).round(case % 3).tolist() for n in sizes])
    for share in (0, 0.02, 0.5, 0.98, 1):
        pixels = np.asfortranarray(random.random((23, 31)) < share, np.uint8)
        edges = np.flatnonzero(np.diff(pixels.ravel("F"), prepend=0, append=2))
        shapes.append({"size": [23, 31], "counts": np.diff(edges, prepend=0).tolist()})
        shapes.append({"size": [23, 31], "counts": coco_mask.encode(pixels)["counts"].decode()})
    assert_agrees(tmp_path, write(tmp_path, [OBJECT | {"segmentation": s} for s in shapes]))


def test_what_a_file_may_leave_out(tmp_path):
    bare = {"image_id": 2**62 + 1, "category_id": 3.0, "bbox": [1, 2, 3, 4], "area": None}
    file = write(tmp_path, [bare], [{"id": 2**62 + 1, "file_name": "a.png"}])
    packed = tmp_path / "a.json.gz"
    packed.write_bytes(gzip.compress(b"\xef\xbb\xbf" + file.read_bytes()))
    sample = hr.datasets.Coco(tmp_path, packed)[0]
    found = [sample[name].tolist() for name in ("labels", "area", "iscrowd", "image_id")]
    assert found == [[3], [12], [0], 2**62 + 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"image_id": 8}, "image_id 8, which no image has"),
        ({"image_id": 7.5}, r"annotations\[0\]: image_id is not an integer"),
        ({"bbox": [1, 2, 3]}, "bbox is not four finite numbers"),
        ({"bbox": [1, 2, 3, float("nan")]}, "bbox is not four finite numbers"),
        ({"segmentation": None}, "it has no segmentation"),
        ({"segmentation": [[1, 2, 3]]}, "3 coordinates"),
        ({"segmentation": [1, 2, 3, 4]}, "no list of polygons"),
        ({"segmentation": [[0, 0, 1e12, 0, 5, 5]]}, "a corner at 1e"),
        ({"segmentation": [[0, 0, 9e6, 0] * 500]}, "13 million pixels long"),
        ({"segmentation": {"size": [23, 31], "counts": [5, 10**6]}}, "a run of 1e"),
        (
            {"segmentation": {"size": [31, 23], "counts": [5]}},
            "31 by 23, but its image is 23 by 31",
        ),
        ({"segmentation": {"size": [10**9, 10**9], "counts": []}}, "claims a size"),
        ({"segmentation": {"size": [23, 31], "counts": "o" * 99}}, "not COCO's letters"),
    ],
)
def test_a_wrong_annotation_is_named(tmp_path, change, cause):
    file = write(tmp_path, [OBJECT | {"segmentation": []} | change])
    with pytest.raises(hr.DataError, match=f"a.json: .*{cause}"):
        hr.datasets.Coco(tmp_path, file, masks=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "bad JSON"),
        ('[{"image_id": 1}]', "expected an object"),
        ('{"images": [{"id": 1, "file_name": "a', "bad JSON at byte"),
        ('{"images": {"id": 1}}', "images is no list of objects"),
        ('{"info": ' + "[" * 10**6, "nest too deeply"),
        ("{}", "lists no images"),
        (
            json.dumps({"images": [IMAGE, IMAGE | {"file_name": "b.png"}]}),
            "two images have the id 7",
        ),
        (json.dumps({"images": [IMAGE | {"height": 10**9}]}), "max_pixels"),
    ],
    ids=range(8),
)
def test_a_wrong_file_is_refused(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(hr.DataError, match=f"a.json: .*{cause}"):
        hr.datasets.Coco(tmp_path, tmp_path / "a.json")


def test_masks_of_absurd_size_are_refused(tmp_path):
    huge = IMAGE | {"height": 13000, "width": 13000}
    file = write(tmp_path, [OBJECT | {"segmentation": []}] * 20, [huge])
    with pytest.raises(hr.DataError, match="image 7: its 20 masks have more than"):
        hr.datasets.Coco(tmp_path, file, masks=True)
    with pytest.raises(hr.DataError, match=r"a.png: it is 23 by 31, but .*a.json says 13000 by"):
        hr.datasets.Coco(tmp_path, file)[0]


def test_a_point_outside_a_crop_or_a_warp_is_not_visible(data_path):
    file = data_path("coco/annotations/person_keypoints_train2017.json")
    dataset = hr.datasets.Coco(data_path("coco/train2017"), file, keypoints=True)
    index = max(range(len(dataset)), key=lambda i: dataset[i]["visibility"].sum())
    before = dataset[index]["visibility"]
    for steps in (
        "center_crop(size=200) | pad(padding=900)",
        "affine(angle=0, translate=[0, 0], scale=3, shear=[0])",
    ):
        cut = dataset.sample(index, steps.partition(" | ")[0])
        inside = ((cut["keypoints"] >= 0) & (cut["keypoints"] < cut["image"].shape[:0:-1])).all(-1)
        assert before[inside].any() and before[~inside].any()
        assert_same_bits(dataset.sample(index, steps)["visibility"], before * inside)


TRIANGLE = [2, 3, 20, 4, 9, 17]


@pytest.mark.parametrize(
    ("image", "change"),
    [
        ({}, {"segmentation": [[[2, 3], [20, 4], [9, 17]]]}),
        ({}, {"segmentation": [[2, 3], [20, 4], [9, 17]]}),
        ({}, {"segmentation": TRIANGLE}),
        ({}, {"bbox": ["2", "3", "18", "14"], "category_id": "1", "image_id": "7"}),
        ({}, {"bbox": None}),
        ({"id": "seven"}, {"image_id": "seven"}),
        ({"file_name": None, "coco_url": "http://images.invalid/train2017/a.png"}, {}),
        ({"file_name": "C:\\labels\\a.png", "height": 23.0}, {"iscrowd": None}),
        ({"file_name": "../elsewhere/a.png"}, {}),
    ],
    ids=str,
)
def test_a_file_as_a_tool_writes_it_gives_what_the_clean_one_gives(tmp_path, image, change):
    clean = OBJECT | {"bbox": [2, 3, 18, 14], "segmentation": [TRIANGLE]}
    wanted = assert_agrees(tmp_path, write(tmp_path, [clean]))[0]
    file = write(tmp_path, [clean | change, clean | {"image_id": 99}], [IMAGE | image])
    file.write_text(file.read_text(), "utf-16")
    found = hr.datasets.Coco(tmp_path, file, masks=True, dtype="uint8")[0]
    for name in ("image", "boxes", "labels", "iscrowd", "masks"):
        assert_same_bits(found[name], wanted[name], name)


@pytest.mark.parametrize("is_upright", [False, True])
def test_the_stated_size_tells_whether_a_photo_was_labelled_upright(tmp_path, is_upright):
    file = write(tmp_path, [OBJECT], [IMAGE | ({"height": 31, "width": 23} if is_upright else {})])
    exif = Image.Exif()
    exif[0x112] = 6
    pixels = np.random.default_rng(0).integers(0, 256, (23, 31, 3), "u1")
    Image.fromarray(pixels).save(tmp_path / "a.png", exif=exif)
    found = hr.datasets.Coco(tmp_path, file, dtype="uint8")[0]["image"].transpose(1, 2, 0)
    assert_same_bits(found, np.rot90(pixels, -is_upright))


def test_many_masks_go_through_the_steps_one_at_a_time_with_the_same_bits(tmp_path):
    """Above 16 MiB they do. The sample of their first few is below that."""
    Image.new("RGB", (640, 480)).save(tmp_path / "b.png")
    image = {"id": 7, "file_name": "b.png", "height": 480, "width": 640}
    objects = [
        OBJECT
        | {"bbox": [7 * i, 5 * i, 60, 50], "segmentation": [[7 * i, 5 * i, 9 * i + 60, 9, 99, 400]]}
        for i in range(70)
    ]
    steps = "rotate(angle=9) | random_resized_crop(size=64) | horizontal_flip()"
    steps += " | sanitize_bounding_boxes()"
    many, few = (
        hr.datasets.Coco(tmp_path, write(tmp_path, part, [image]), masks=True).sample(0, steps)
        for part in (objects, objects[:40])
    )
    assert few["masks"].any() and len(few["masks"]) < len(many["masks"]) < 70
    assert_same_bits(many["masks"][: len(few["masks"])], few["masks"])
