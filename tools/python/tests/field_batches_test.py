"""Batches of named fields, of unequal images and of views."""

import io
import pickle

import headrace as hr
import numpy as np
import pytest
from PIL import Image

from tests.support.python import assert_same_bits

f = hr.fields
STEPS = "random_horizontal_flip() | to_tensor() | normalize(mean=0.5, std=0.2)"
CROP = "random_resized_crop(size=8) | sanitize_bounding_boxes()"


def scenes(count=10, bad=()):
    random = np.random.default_rng(0)
    sizes = [(9 + 3 * (i % 4), 20 - i % 7) for i in range(count)]
    masks = []
    for i, size in enumerate(sizes):
        Image.fromarray(random.integers(0, 9, size, np.uint8)).save(file := io.BytesIO(), "PNG")
        masks.append(file.getvalue()[: 50 if i in bad else None])
    return hr.datasets.Fields(
        image=f.Image([random.integers(0, 256, (*size, 3), np.uint8) for size in sizes]),
        mask=f.Mask(masks, fill=255),
        boxes=f.Boxes([[[1, 2, 6 + j, 8] for j in range(i % 3)] for i in range(count)]),
        masks=f.Mask([np.ones((i % 3, *size), bool) for i, size in enumerate(sizes)]),
        caption=f.Text([f"scene {i}" for i in range(count)]),
        label=np.arange(count) % 2,
    )


def rows_of(batches):
    def plain(value):
        return value if isinstance(value, str) else (np.shape(value), value.tobytes())

    return [
        (index, *(plain(field[row]) for field in batch))
        for batch in batches
        for row, index in enumerate(batch.indices)
        if batch.valid[row]
    ]


def test_a_batch_is_a_tuple_of_its_fields():
    dataset = scenes()
    batch = next(iter(hr.Loader(dataset, CROP, batch_size=4, seed=5)))
    for copy in (batch, pickle.loads(pickle.dumps(batch))):
        image, mask, boxes, _, caption, label = copy
        assert isinstance(copy, hr.Batch) and list(dict(copy)) == list(dataset.fields)
        assert copy["mask"] is mask and copy.data is image and copy.labels is label
        assert (image.shape, mask.shape, type(boxes)) == ((4, 3, 8, 8), (4, 8, 8), list)
        assert caption[3] == "scene 3" and "mask" in copy and "depth" not in copy
        assert copy.sizes.tolist() == [[8, 8]] * 4 and copy.original_sizes[1].tolist() == [12, 19]
    for row in range(4):
        for name, value in dataset.sample(row, CROP, seed=5).items():
            assert_same_bits(batch[name][row], value)
    with pytest.raises(KeyError, match="no field is named 'depth'"):
        batch["depth"]
    with pytest.raises(AttributeError, match="no field is named labels or label"):
        _ = next(iter(hr.Loader(hr.datasets.Fields(x=[1])))).labels


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("multiple", [1, 16])
def test_padding_is_at_the_bottom_and_right(multiple, channels_last, simd_target):
    dataset = scenes()
    options = {"pad_to_multiple": multiple, "channels_last": channels_last}
    for batch in hr.Loader(dataset, STEPS, batch_size=4, collate="pad", **options):
        full = -(-batch.sizes.max(0) // multiple) * multiple
        for row, index in enumerate(batch.indices):
            sample = dataset.sample(index, STEPS)
            assert batch.sizes[row].tolist() == list(sample["mask"].shape)
            margins = [(0, spare) for spare in full - batch.sizes[row]]
            image = np.pad(sample["image"], [(0, 0), *margins])
            assert_same_bits(
                batch["image"][row], image.transpose(1, 2, 0) if channels_last else image
            )
            assert_same_bits(
                batch["mask"][row], np.pad(sample["mask"], margins, constant_values=255)
            )
            assert_same_bits(batch["masks"][row], np.pad(sample["masks"], [(0, 0), *margins]))
            assert_same_bits(batch["boxes"][row], sample["boxes"])


def test_unequal_images_come_as_a_list_or_are_an_error():
    dataset = scenes()
    [batch] = hr.Loader(dataset, STEPS, batch_size=10, collate="list")
    for row in range(10):
        for name, value in dataset.sample(row, STEPS).items():
            assert_same_bits(batch[name][row], value)
    assert isinstance(batch["mask"], list) and batch.labels.shape == (10,)
    with pytest.raises(ValueError, match=r"in the field 'image': sample 0 is .* set collate"):
        next(iter(hr.Loader(dataset, batch_size=2)))


def test_a_pair_can_be_padded_too(data_path):
    photos = hr.datasets.ImageFolder(data_path("photos"), dtype="uint8")
    batch = next(iter(hr.Loader(photos, "resize(size=32)", batch_size=5, collate="pad")))
    images, labels = batch
    assert images.shape == (5, 3, *batch.sizes.max(0)) and labels is batch["labels"]
    assert batch.original_sizes.tolist() == [list(photos[i][0].shape[1:]) for i in range(5)]


def test_views_have_draws_of_their_own(data_path):
    photos = hr.datasets.ImageFolder(data_path("photos"))
    crop = "random_resized_crop(size=16) | color_jitter(brightness=0.4)"
    views = {"a": crop, "b": hr.Transform(crop), "whole": "resize(size=[8,8])"}
    loader = hr.Loader(photos, views, batch_size=4, shuffle=True)
    a, b, whole, labels = batch = next(iter(pickle.loads(pickle.dumps(loader))))
    assert not np.array_equal(a, b) and labels is batch.labels and b is batch["b"]
    for row, index in enumerate(batch.indices):
        assert_same_bits(whole[row], photos.sample(index, views["whole"])[0])
        assert_same_bits(b[row], photos.sample(index, {"b": crop})["b"])


def test_each_view_has_its_own_masks_and_boxes():
    dataset = scenes()
    views = {"left": "horizontal_flip()", "plain": ""}
    batch = next(iter(hr.Loader(dataset, views, batch_size=3, collate="list")))
    moving = ("", ".mask", ".boxes", ".masks")
    assert batch.keys() == (*(view + name for view in views for name in moving), "caption", "label")
    for view, text in views.items():
        for name in moving:
            assert_same_bits(batch[view + name][2], dataset.sample(2, text)[name[1:] or "image"])
    with pytest.raises(ValueError, match="two views or fields are named 'caption'"):
        hr.Loader(dataset, {"caption": ""})
    with pytest.raises(ValueError, match=r"view 'a': .*unknown step"):
        hr.Loader(dataset, {"a": "blurr()"})


def test_several_images_get_the_same_draws():
    images = np.random.default_rng(0).integers(0, 256, (6, 12, 12, 3), np.uint8)
    boxes = f.Boxes([[[1, 1, 5, 5]]] * 6)
    text = "random_crop(size=8) | random_horizontal_flip() | color_jitter(hue=0.3)"
    both = hr.datasets.Fields(left=f.Image(images), right=f.Image(images), boxes=boxes)
    [one] = hr.Loader(hr.datasets.Fields(image=f.Image(images), boxes=boxes), text, batch_size=6)
    [(left, right, moved)] = hr.Loader(both, text, batch_size=6)
    assert_same_bits(left, one[0])
    assert_same_bits(right, one[0])
    assert_same_bits(moved, one[1])
    unequal = hr.datasets.Fields(low=f.Image(images[:, :9]), high=f.Image(images))
    assert unequal.sample(0, "center_crop(size=4) | random_vertical_flip()")["low"].shape == (
        3,
        4,
        4,
    )
    with pytest.raises(ValueError, match="random_crop: a random step needs images of one size"):
        hr.Loader(unequal, text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("to_tensor() | mixup()", "mixup or cutmix cannot serve the mask in the field 'mask'"),
        ("random_crop(size=8, padding=2, padding_mode=reflect)", "reflect .* field 'boxes'"),
    ],
)
def test_a_step_that_cannot_serve_a_field_says_so_at_once(text, cause):
    with pytest.raises(ValueError, match=cause):
        hr.Loader(scenes(), text)


def test_what_steps_need_of_a_dataset():
    images = f.Image([np.zeros((4, 4 + i, 3), np.uint8) for i in range(2)])
    with pytest.raises(ValueError, match="random_iou_crop: needs a dataset with boxes"):
        hr.Loader(hr.datasets.Fields(image=images), "random_iou_crop()")
    with pytest.raises(ValueError, match="a transform needs an image"):
        hr.Loader(hr.datasets.Fields(x=[1, 2]), "to_tensor()")
    labelled = hr.datasets.Fields(id=[5, 6], image=images, label=[0, 1], classes=["a", "b"])
    [batch] = hr.Loader(labelled, "mixup()", batch_size=2, collate="pad")
    assert batch["label"].shape == (2, 2) and batch["id"].tolist() == [5, 6]


def test_ranks_threads_and_resume_give_the_same_rows():
    dataset = scenes(23)
    make = lambda **options: hr.Loader(dataset, CROP, shuffle=True, seed=2, **options)  # noqa: E731
    whole = rows_of(make(batch_size=5, threads=1))
    assert rows_of(make(batch_size=3, threads=4)) == whole
    ranks = [rows_of(make(batch_size=4, rank=rank, world_size=2)) for rank in range(2)]
    assert sorted(ranks[0] + ranks[1]) == sorted(whole)
    first, second = make(batch_size=5), make(batch_size=7)
    start = rows_of([next(iter(first))])
    second.load_state_dict(first.state_dict())
    assert start + rows_of(second) == whole
    with pytest.raises(ValueError, match="another dataset"):
        hr.Loader(scenes(22), CROP, shuffle=True, seed=2).load_state_dict(first.state_dict())


@pytest.mark.parametrize("collate", ["stack", "pad", "list"])
def test_a_row_enters_only_if_all_its_fields_do(collate):
    options = {"batch_size": 4, "collate": collate}
    good = [row for row in rows_of(hr.Loader(scenes(), CROP, **options)) if row[0] not in (0, 5)]
    for on_error in ("skip", "replace"):
        loader = hr.Loader(scenes(bad=(0, 5)), CROP, on_error=on_error, **options)
        batches = list(loader)
        assert rows_of(batches) == good
        assert [len(batch["caption"]) for batch in batches] == (
            [3, 3, 2] if on_error == "skip" else [4, 4, 2]
        )
        assert [index for index, _ in loader.stats()["bad_samples"]] == [0, 5]


def test_subsets_joins_and_weights():
    dataset = scenes()
    train, held = hr.datasets.random_split(dataset, 0.4, stratify=True)
    assert sorted(held.labels) == [0, 0, 1, 1]
    joined = hr.datasets.Concat([held, train])
    assert joined[4]["caption"] == f"scene {train.indices[0]}" and joined.fields == dataset.fields
    [batch] = hr.Loader(joined, CROP, batch_size=10, weights=np.eye(10)[0])
    assert set(batch["caption"]) == {joined[0]["caption"]}
    assert len(list(hr.Loader(dataset, CROP, balance_classes=True))) == 10
    with pytest.raises(ValueError, match="it has other fields"):
        hr.datasets.Concat([dataset, hr.datasets.Fields(x=[1])])
