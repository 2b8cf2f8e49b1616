"""Datasets of named fields: what each source gives, and what it refuses."""

import io
import pickle
import tarfile

import headrace as hr
import numpy as np
import pytest
from PIL import Image

from tests.support.python import assert_same_bits

f = hr.fields
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
IDS = np.arange(48, dtype=np.uint8).reshape(6, 8)


def encode(image, format="PNG", **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        file, format, **options
    )
    return file.getvalue()


def put(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(image))
    return path


def with_palette(ids):
    image = Image.fromarray(ids)
    image.putpalette(bytes(range(255, 63, -1)))
    return image


def mask_of(file, **options):
    return hr.datasets.Fields(mask=f.Mask([file], **options))[0]["mask"]


def test_fields_from_paths_bytes_arrays_and_strings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "a.png", PIXELS)
    dataset = hr.datasets.Fields(
        {"from a path": f.Image(["a.png"] * 2)},
        encoded=f.Image([encode(PIXELS)] * 2),
        raw=f.Image(np.stack([PIXELS] * 2)),
        boxes=f.Boxes([[[1, 2, 3, 4]], []]),
        kinds=f.PerObject([[7], []]),
        caption=f.Text(["caf\xe9", ""]),
        tags=f.Text([[], ["x", "y"]]),
        label=np.array([1, 0], np.uint8),
        weight=[0.5, 2.0],
        classes=["no", "yes"],
        dtype="uint8",
    )
    monkeypatch.chdir("/")
    for copy in (dataset, pickle.loads(pickle.dumps(dataset))):
        first, second = copy
        for name in ("from a path", "encoded", "raw"):
            assert_same_bits(first[name], PIXELS.transpose(2, 0, 1))
        assert_same_bits(first["boxes"], np.float32([[1, 2, 3, 4]]))
        assert_same_bits(second["boxes"], np.zeros((0, 4), np.float32))
        assert_same_bits(second["kinds"], np.zeros(0, np.int64))
        assert [first["caption"], first["tags"], second["tags"]] == ["caf\xe9", [], ["x", "y"]]
        assert_same_bits(first["label"], np.int64(1))
        assert_same_bits(copy.labels, np.int64([1, 0]))
        assert copy.names == [str(tmp_path / "a.png")] * 2
    assert list(dataset.fields.values())[2:6] == ["image", "boxes", "per_object", "text"]
    assert hr.datasets.Fields(x=[1, 2], names=["p", "q"]).names == ["p", "q"]
    with pytest.raises(AttributeError, match="no field is named labels or label"):
        _ = hr.datasets.Fields(x=[1, 2]).labels


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (lambda: {}, "no fields"),
        (lambda: {"a": [1, 2], "b": [1]}, "'b' has 1 samples, but 'a' has 2"),
        (lambda: {"a": ["x"]}, "a: expected numbers; wrap strings in Text"),
        (
            lambda: {"a": f.Boxes([np.zeros((2, 5))])},
            r"a: the role boxes needs float32 \[objects,4\]",
        ),
        (lambda: {"a": f.Boxes([[]], format="yolo")}, "not one of xyxy"),
        (lambda: {"a": f.Mask([IDS], fill=256)}, "a: fill 256 does not fit uint8"),
        (lambda: {"a": f.Mask([IDS, IDS.astype(int)])}, "sample 1 is int64"),
        (lambda: {"a": f.Image([np.zeros((3, 9, 9))])}, "looks like"),
        (lambda: {"a": f.Image(["a.png", b"x"])}, "one kind"),
        (lambda: {"a": f.Image("a.png")}, "an item for each sample"),
        (lambda: {"a": f.Keypoints([np.zeros((1, 3, 2))], flip_pairs=[(1, 3)])}, "flip_pairs"),
        (lambda: {"a": f.Image([b"x"], draft=9), "b": f.Boxes([[]])}, "draft"),
    ],
)
def test_wrong_fields_are_refused(fields, cause):
    with pytest.raises(ValueError, match=cause):
        hr.datasets.Fields(**fields())


def test_fields_that_disagree_are_errors_of_their_sample():
    dataset = hr.datasets.Fields(
        boxes=f.Boxes([[[0, 0, 1, 1]], [[0, 0, 1, np.nan]], []]),
        labels=f.PerObject([[1, 2], [1], []]),
    )
    with pytest.raises(
        hr.DataError, match=r"sample 0: 'labels' is .2. and 'boxes' .* number of objects"
    ):
        dataset[0]
    with pytest.raises(hr.DataError, match="sample 1: a box is not finite"):
        dataset[1]
    assert dataset[2]["boxes"].shape == (0, 4)


@pytest.mark.parametrize(
    ("file", "ids"),
    [
        (encode(IDS), IDS),
        (encode(with_palette(IDS)), IDS),
        (encode(with_palette(IDS), transparency=3), IDS),
        (encode(with_palette(IDS % 4), bits=2), IDS % 4),
        (encode(with_palette(IDS), "BMP"), IDS),
        (encode(IDS % 2 == 1), IDS % 2),
        (encode(IDS % 2 == 1, "PPM"), IDS % 2),
        (encode(IDS.astype(np.uint16)), IDS),
        (encode(np.dstack([IDS] * 3)), IDS),
        (encode(np.dstack([IDS, 255 - IDS])), IDS),
        (b"P5 8 6 47 " + IDS.tobytes(), IDS),
    ],
    ids=range(11),
)
def test_a_mask_keeps_its_integers(file, ids):
    assert_same_bits(mask_of(file), ids)
    assert_same_bits(mask_of(file, dtype="int64"), ids.astype(np.int64))


def test_every_palette_and_grey_png_of_the_suite(data_path):
    files = sorted(data_path("formats/png").glob("**/bas?[03][gp]*.png"))
    assert len(files) == 18
    for file in files:
        scale = {"0g02": 85, "0g04": 17}.get(file.stem[4:], 1)  # Pillow stretches these.
        assert_same_bits(
            mask_of(file, dtype="int32"), np.asarray(Image.open(file)).astype(np.int32) // scale
        )


def test_a_value_that_does_not_fit_fails_under_any_crop(simd_target):
    deep = IDS.astype(np.uint16)
    deep[5, 7] = 300
    assert_same_bits(mask_of(encode(deep), dtype="uint16"), deep)
    for mask, cause in [
        (f.Mask([encode(deep)]), "300 does not fit uint8"),
        (f.Mask([deep], dtype="uint8"), "300 does not fit uint8"),
        (f.Mask([encode(IDS + 100)], dtype="int8"), "128 does not fit int8"),
        (f.Mask([encode(IDS)], ids=range(47)), "47 is not in ids"),
        (f.Mask([encode(PIXELS)]), "has a colour in row 0"),
    ]:
        dataset = hr.datasets.Fields(image=f.Image([PIXELS]), mask=mask)
        with pytest.raises(hr.DataError, match=f"sample 0: .*{cause}"):
            dataset.sample(0, "crop(top=0, left=0, height=1, width=1)")


def test_a_table_maps_ids(simd_target):
    expected = np.full((6, 8), 255, np.uint8)
    expected[0, 7], expected[1, 0] = 0, 1
    for file in (encode(IDS), encode(IDS.astype(np.uint16)), IDS):
        assert_same_bits(mask_of(file, ids={7: 0, 8: 1}, other_ids=255), expected)
    assert_same_bits(mask_of(encode(IDS), ids=-np.arange(48), dtype="int64"), -IDS.astype(np.int64))
    with pytest.raises(ValueError, match="ids: -1 does not fit uint8"):
        mask_of(encode(IDS), ids={0: -1})


def test_voc(data_path):
    masks = data_path("voc/SegmentationClass")
    dataset = hr.datasets.Segmentation(data_path("voc/JPEGImages"), masks, fill=255, dtype="uint8")
    assert dataset.fields == {"image": "image", "mask": "mask"}
    for sample, name, file in zip(dataset, dataset.names, sorted(masks.iterdir()), strict=True):
        assert_same_bits(sample["image"], np.asarray(Image.open(name)).transpose(2, 0, 1))
        assert_same_bits(sample["mask"], np.asarray(Image.open(file)))
    assert (dataset.sample(0, "pad(padding=2)")["mask"][:2] == 255).all()


def test_segmentation_pairs_by_relative_stem(tmp_path):
    for number, city in enumerate(["ulm", "aachen"]):
        put(tmp_path / city / "0_leftImg8bit.png", PIXELS)
        put(tmp_path / city / "0_gtFine_labelIds.png", IDS + number)
        put(tmp_path / city / "0_gtFine_color.png", PIXELS)
    suffixes = {"image_suffix": "_leftImg8bit", "mask_suffix": "_gtFine_labelIds"}
    dataset = hr.datasets.Segmentation(tmp_path, tmp_path, **suffixes)
    assert [sample["mask"][0, 0] for sample in dataset] == [1, 0]

    put(tmp_path / "ulm/0_gtFine_labelIds.png", IDS[:5])
    with pytest.raises(hr.DataError, match=r"ulm/0_gtFine_labelIds.png\) is \[5,8\].*same height"):
        dataset[1]
    for name, partner in [("1_leftImg8bit.png", "mask"), ("2_gtFine_labelIds.png", "image")]:
        alone = put(tmp_path / name, IDS)
        with pytest.raises(FileNotFoundError, match=f"{name}: it has no {partner}"):
            hr.datasets.Segmentation(tmp_path, tmp_path, **suffixes)
        assert (
            len(hr.datasets.Segmentation(tmp_path, tmp_path, skip_unpaired=True, **suffixes)) == 2
        )
        alone.unlink()


@pytest.fixture
def manifest(tmp_path):
    for number, name in enumerate(["007.png", "b.png", "c.d.png"]):
        put(tmp_path / "train" / name, np.full_like(PIXELS, number))
    (tmp_path / "labels.csv").write_text(
        "id,breed,tags,digit,age,height\n"
        "c.d,pug,haze water,3,1.5,20\n007,akita,,0,2,30\nb.png,pug,water,9,0.25,40\n"
    )
    return lambda **options: hr.datasets.Manifest(
        tmp_path / "labels.csv", root=tmp_path / "train", **options
    )


@pytest.mark.parametrize(
    ("options", "labels", "classes"),
    [
        ({"label": "breed"}, np.int64([1, 0, 1]), ["akita", "pug"]),
        (
            {"label": "breed", "classes": ["pug", "x", "akita"]},
            np.int64([0, 2, 0]),
            ["pug", "x", "akita"],
        ),
        (
            {"label": "tags", "separator": " "},
            np.float32([[1, 1], [0, 0], [0, 1]]),
            ["haze", "water"],
        ),
        ({"label": "digit"}, np.int64([3, 0, 9]), []),
        ({"label": "age"}, np.float32([1.5, 2, 0.25]), []),
        ({"label": ["age", "height"]}, np.float32([[1.5, 20], [2, 30], [0.25, 40]]), []),
    ],
)
def test_a_manifests_labels(manifest, options, labels, classes):
    dataset = manifest(image="id", **options)
    assert [image[0, 0, 0] for image, _ in dataset] == [2, 0, 1]
    assert_same_bits(dataset.labels, labels)
    assert dataset.classes == classes


def test_a_manifests_mistakes_are_named(manifest):
    assert list(manifest()[0]) == ["image"]
    for options, cause in [
        ({"label": "bred"}, "labels.csv: label: .*'bred'"),
        ({"label": "tags"}, "line 3: the label is missing"),
        ({"label": ["age", "breed"]}, "line 2: 'pug' is no number"),
        ({"label": "breed", "classes": ["pug"]}, "line 3: 'akita' is not one of classes"),
        ({"image": "breed"}, "line 2: .* has no images named 'pug'"),
    ]:
        with pytest.raises(ValueError, match=cause):
            manifest(**options)


def test_images_without_labels(tmp_path):
    paths = [put(tmp_path / name, PIXELS) for name in ("a.png", "b.png", "deep/a.png")]
    for dataset in (
        hr.datasets.ImageFolder(tmp_path, labelled=False),
        hr.datasets.ImageFiles(paths),
    ):
        assert dataset.names == list(map(str, paths))
        [(images,)] = hr.Loader(pickle.loads(pickle.dumps(dataset)), batch_size=3)
        assert images.shape == (3, 3, 6, 8)


def test_shards_with_any_members(tmp_path):
    def npy(array):
        np.save(file := io.BytesIO(), array)
        return file.getvalue()

    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for key in range(3):
            members = {
                "bmp" if key else "png": encode(PIXELS, "BMP" if key else "PNG"),
                "seg.png": encode(with_palette(IDS)),
                "txt": "caf\xe9\n".encode("latin-1" if key == 2 else "utf-8"),
                "json": b'{"a": 1}',
                "boxes.npy": npy(np.ones((key, 4))),
                "npy": npy(np.float16([key, 1])),
                "cls": str(key).encode(),
            }
            for ending, body in members.items():
                member = tarfile.TarInfo(f"k{key}.{ending}")
                member.size = len(body)
                archive.addfile(member, io.BytesIO(body))
    fields = {"image": "png;bmp", "mask": "seg.png", "again": "mask:seg.png", "caption": "txt"}
    fields |= {"meta": "json", "boxes": "boxes.npy", "vector": "npy", "label": "cls"}
    dataset = hr.datasets.TarShards(tmp_path / "a.tar", fields=fields, fill=255)
    assert " ".join(dataset.fields.values()) == "image mask mask text text boxes array array"
    assert dataset.names == ["k0", "k1", "k2"] and dataset.labels.tolist() == [0, 1, 2]
    loader = hr.Loader(dataset, "pad(padding=1)", batch_size=3, on_error="skip")
    [batch] = loader
    assert_same_bits(batch["mask"], np.stack([np.pad(IDS, 1, constant_values=255)] * 2))
    assert (batch["caption"], batch["meta"]) == (["caf\xe9\n"] * 2, ['{"a": 1}'] * 2)
    assert [boxes.tolist() for boxes in batch["boxes"]] == [[], [[2, 2, 2, 2]]]
    assert_same_bits(batch["vector"], np.float16([[0, 1], [1, 1]]))
    assert "k2.txt: the text is not UTF-8" in loader.stats()["bad_samples"][0][1]
    for wrong, cause in [
        ("pyd", "does not tell a role"),
        ("boxes:png", "cannot hold"),
        ("jpg", "no field"),
    ]:
        with pytest.raises(ValueError, match=cause):
            hr.datasets.TarShards(tmp_path / "a.tar", fields={"x": wrong})
