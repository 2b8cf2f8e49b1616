import copy
import gc
import pickle
import weakref

import headrace as hr
import numpy as np
import pytest

from tests.support.python import assert_same_bits

IMAGES = np.random.default_rng(0).integers(0, 256, (10, 3, 4, 5), np.uint8)
LABELS = np.arange(10, dtype=np.int32) % 2


@pytest.fixture
def pets():
    return hr.datasets.Arrays(IMAGES, LABELS, classes=["cat", "dog"])


def assert_same_samples(actual, expected):
    assert len(actual) == len(expected)
    for ours, theirs in zip(actual, expected, strict=True):
        assert_same_bits(ours[0], theirs[0])
        assert_same_bits(ours[1], theirs[1])


def test_describes_itself(pets):
    assert (len(pets), pets.classes, pets.dtype) == (10, ["cat", "dog"], "float32")
    assert pets.sample_shape == (3, 4, 5)
    assert repr(pets) == "<Arrays: 10 samples of float32 [3,4,5], 2 classes>"
    assert_same_bits(pets.labels, LABELS.astype(np.int64))


@pytest.mark.parametrize("index", [0, 9, -1, -10, np.uint8(3)])
def test_indexing(pets, index):
    image, label = pets[index]
    assert_same_bits(image, IMAGES[index].astype(np.float32))
    assert type(label) is np.int64 and label == LABELS[index]


@pytest.mark.parametrize("index", [10, -11, 2**70])
def test_an_index_outside_is_an_index_error(pets, index):
    with pytest.raises(IndexError, match=f"index {index} is outside"):
        pets[index]


def test_a_sample_is_the_callers_own():
    data = IMAGES.copy()
    hr.datasets.Arrays(data, LABELS, dtype=np.uint8)[0][0][...] = 0
    assert_same_bits(data, IMAGES)


def test_arrays_are_shared_while_needed_and_no_longer():
    data = IMAGES.copy()
    watch = weakref.ref(data)
    part = hr.datasets.Subset(hr.datasets.Arrays(data[::-1], LABELS), [9])
    data[0] = 7
    del data
    gc.collect()
    assert (part[0][0] == 7).all()
    del part
    assert watch() is None


def test_channels_last_arrays_leave_channels_first(pets):
    nhwc = IMAGES.transpose(0, 2, 3, 1).copy()
    assert_same_samples(hr.datasets.Arrays(nhwc, LABELS, channels_last=True), pets)
    with pytest.raises(ValueError, match=r"needs data of shape \[N,H,W,C\], not \[4,5,3\]"):
        hr.datasets.Arrays(nhwc[0], LABELS[:4], channels_last=True)


def test_arrays_that_disagree_are_refused():
    with pytest.raises(ValueError, match="first axis"):
        hr.datasets.Arrays(IMAGES, LABELS[1:])
    with pytest.raises(ValueError, match="sample 1 has label 1"):
        hr.datasets.Arrays(IMAGES, LABELS, classes=["cat"])


def test_default_dtype_is_read_once_and_survives_a_pickle(pets):
    hr.set_default_dtype("float64")
    assert hr.datasets.Arrays(IMAGES, LABELS)[0][0].dtype == np.float64
    assert pets[0][0].dtype == pickle.loads(pickle.dumps(pets))[0][0].dtype == np.float32


def test_views_and_their_copies(pets):
    view = hr.datasets.Concat([hr.datasets.Subset(pets, (7, 7, 2)), pets])
    expected = [pets[7], pets[7], pets[2], *pets]
    for dataset in (view, pickle.loads(pickle.dumps(view)), copy.deepcopy(view)):
        assert_same_samples(dataset, expected)
        assert dataset.classes == pets.classes


def test_subset_refuses_what_is_not_an_index(pets):
    with pytest.raises(IndexError):
        hr.datasets.Subset(pets, [10])
    for wrong in ([0.5], [[0]], LABELS == 1):
        with pytest.raises(TypeError, match="expected a list of integers"):
            hr.datasets.Subset(pets, wrong)


def test_random_split(pets):
    train, validation = hr.datasets.random_split(pets, 0.4, seed=1, stratify=True)
    assert sorted([*train.indices, *validation.indices]) == list(range(10))
    assert sorted(validation.labels) == [0, 0, 1, 1]
    held_out = {tuple(hr.datasets.random_split(pets, 0.4, seed)[1].indices) for seed in [0, 1, 0]}
    assert len(held_out) == 2
    with pytest.raises(ValueError, match="random_split: validation_fraction must be in"):
        hr.datasets.random_split(pets, 2)
