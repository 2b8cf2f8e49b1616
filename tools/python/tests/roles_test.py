"""One rule finds the roles in every reader."""

import io
import pickle
import tarfile

import headrace as hr
import numpy as np
import pyarrow as pa
import pytest
from headrace.datasets import Arrow, Fields, FromPython, Subset, TarShards
from PIL import Image

from tests.support.python import assert_same_bits

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), "u1")
IDS = PIXELS[..., 0] % 2 * 9
PHOTO, GREY = Image.fromarray(PIXELS), Image.fromarray(IDS)
PALETTE = PHOTO.quantize(4)


def png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def from_python(pictures, roles, _):
    return FromPython([pictures], roles=roles)


def from_arrow(pictures, roles, _):
    return Arrow(pa.table({name: [png(image)] for name, image in pictures.items()}), roles=roles)


def from_shards(pictures, roles, folder):
    with tarfile.open(folder / "s.tar", "w") as tar:
        for number, image in enumerate(pictures.values()):
            member = tarfile.TarInfo(f"0.{number}.png")
            member.size = len(png(image))
            tar.addfile(member, io.BytesIO(png(image)))
    stated = {name: f"{role}:" for name, role in (roles or {}).items()}
    fields = {name: f"{stated.get(name, '')}{i}.png" for i, name in enumerate(pictures)}
    return TarShards(folder / "s.tar", fields=fields)


READERS = pytest.mark.parametrize("read", [from_python, from_arrow, from_shards])


@READERS
@pytest.mark.parametrize("name", ["mask", "seg_mask", "gtSeg", "segmentation_2", "MASK_a"])
@pytest.mark.parametrize("ids", [GREY, PALETTE])
def test_the_words_of_a_name_tell_a_mask(read, name, ids, tmp_path):
    dataset = read({"image": PHOTO, name: ids}, None, tmp_path)
    assert dataset.fields == {"image": "image", name: "mask"}
    assert_same_bits(
        dataset.sample(0, "resize(size=[12,16])")[name], np.repeat(np.repeat(ids, 2, 0), 2, 1)
    )


@READERS
@pytest.mark.parametrize("name", ["label", "annotation", "damask"])
@pytest.mark.parametrize("ids", [GREY, PALETTE])
def test_a_picture_that_may_be_a_mask_needs_a_role(read, name, ids, tmp_path):
    pictures = {"image": PHOTO, name: ids}
    with pytest.raises(ValueError, match=f"'{name}' may be a mask.*'{name}': 'mask"):
        read(pictures, None, tmp_path)
    for role in ("mask", "image"):
        assert read(pictures, {name: role}, tmp_path).fields[name] == role


@READERS
@pytest.mark.parametrize("picture", [PHOTO, GREY])
def test_like_pictures_stay_images(read, picture, tmp_path):
    dataset = read({"left": picture, "right": picture}, None, tmp_path)
    assert set(dataset.fields.values()) == {"image"}


@pytest.mark.parametrize("ids", [GREY, IDS, png(GREY)], ids=["pil", "array", "file"])
def test_a_pair_of_image_and_mask(ids):
    with pytest.raises(ValueError, match=r"may be a mask.*roles=\{'labels': 'mask'\}"):
        FromPython([(PHOTO, ids)])
    dataset = FromPython([(PHOTO, ids)], roles={"labels": "mask"})
    [(_, masks)] = hr.Loader(dataset, "horizontal_flip()")
    assert_same_bits(masks[0], IDS[:, ::-1])
    for twin in (dataset, Subset(dataset, [0]), pickle.loads(pickle.dumps(dataset))):
        assert_same_bits(twin[0][1], IDS)


@pytest.mark.parametrize("picture", [PHOTO, GREY, PIXELS, PIXELS.astype("f4")])
def test_both_of_a_pair_of_like_pictures_move(picture):
    left, right = FromPython([(picture, picture)]).sample(0, "random_crop(size=3)")
    assert_same_bits(left, right)


@pytest.mark.parametrize("label", [3, 0.5, [0, 1, 1], np.ones((5, 4))])
def test_a_pairs_label_needs_no_role(label):
    assert_same_bits(FromPython([(PHOTO, label)]).sample(0, "center_crop(size=2)")[1], label)


def test_other_things_that_are_called_masks_stay_as_they_are():
    sample = {"image": PHOTO, "attention_mask": np.ones(5, int), "mask_path": "a.png"}
    assert list(FromPython([sample]).fields.values()) == ["image", "array", "text"]


def test_a_bare_array_beside_an_image_has_a_role_too():
    images = hr.fields.Image([PIXELS])
    assert Fields(image=images, seg=IDS[None], w=np.ones((1, 2))).fields["seg"] == "mask"
    with pytest.raises(ValueError, match=r"truth=fields.Mask\(...\).*truth=fields.Array"):
        Fields(image=images, truth=IDS[None])
    assert Fields(image=images, truth=hr.fields.Array(IDS[None])).fields["truth"] == "array"


@pytest.mark.parametrize("later", [[], [{"boxes": [[0, 0, 2, 2]], "labels": [7], "area": [0.5]}]])
def test_a_first_sample_without_objects(later):
    samples = [{"boxes": [], "labels": [], "area": []}, *later]
    dataset = FromPython([sample | {"image": PHOTO} for sample in samples])
    assert [sample["labels"].dtype for sample in dataset] == [np.int64] * len(samples)
    assert dataset[-1]["area"].tolist() == samples[-1]["area"]


@pytest.mark.parametrize("mode", ["P", "1", "CMYK"])
def test_a_pil_image_gives_its_colours(mode):
    image = PHOTO.convert(mode)
    ours = Fields(image=hr.fields.Image([image]), dtype="uint8")[0]["image"]
    assert_same_bits(ours.transpose(1, 2, 0), image.convert("RGB"))


def test_masked_values_never_count():
    masked = np.ma.masked_equal([1, 2, 99], 99)
    for attempt in (
        lambda: hr.median(masked),
        lambda: hr.Transform()(np.ma.masked_equal(IDS, 9)),
        lambda: hr.percentile([masked, masked], 50),
        lambda: hr.pad(masked, 1, "mean"),
        lambda: hr.datasets.Arrays(masked[:, None], [0, 1, 2]),
        lambda: Fields(x=[masked]),
        lambda: FromPython([{"x": masked}]),
    ):
        with pytest.raises(ValueError, match=r"masked.*filled"):
            attempt()
    assert hr.median(masked.compressed()) == hr.median(masked[:2]) == 1.5
    assert hr.median(masked.filled(0)) == 1
