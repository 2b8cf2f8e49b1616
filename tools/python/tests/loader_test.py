import gc
import inspect
import json
import os
import pickle
import threading
import weakref

import headrace as hr
import ml_dtypes
import numpy as np
import pytest
from headrace import _core

from tests.support.python import assert_same_bits, run_python

IMAGES = np.random.default_rng(0).integers(0, 256, (50, 3, 8, 8), np.uint8)
DATASET = hr.datasets.Arrays(IMAGES, np.arange(50) % 5)
AUGMENT = "random_crop(size=8, padding=2) | random_horizontal_flip() | to_tensor()"


def augmenting(**options):
    return hr.Loader(DATASET, AUGMENT, **{"batch_size": 8, "shuffle": True, "seed": 3} | options)


def joined(batches):
    return np.concatenate([batch.data for batch in batches])


def test_an_epoch_of_batches():
    loader = hr.Loader(DATASET, batch_size=16)
    batches = list(loader)
    assert [len(batch.indices) for batch in batches] == [16, 16, 16, 2] and len(loader) == 4
    for batch in batches:
        data, labels = batch
        assert data is batch.data and labels is batch.labels and data.flags.writeable
        assert_same_bits(data, IMAGES[batch.indices].astype(np.float32))
        assert_same_bits(labels, batch.indices % 5)
        assert_same_bits(batch.valid, np.ones(len(data), bool))
    copy = pickle.loads(pickle.dumps(batches[1]))
    assert_same_bits(copy.indices, np.arange(16, 32))


def test_loader_dataset_and_serving_path_give_the_same_bits():
    transform = hr.Transform(AUGMENT)
    loader = hr.Loader(DATASET, transform, batch_size=8, shuffle=True, seed=3)
    loader.set_epoch(2)
    batch = next(iter(loader))
    for row, index in zip(batch.data, batch.indices, strict=True):
        hwc = IMAGES[index].transpose(1, 2, 0)
        key = {"seed": 3, "epoch": 2, "index": index}
        assert_same_bits(DATASET.sample(index - 50, AUGMENT, seed=3, epoch=2)[0], row)
        assert_same_bits(transform(hwc, **key), row)
        assert_same_bits(hr.Transform(transform.resolve(hwc.shape, **key))(hwc), row)


def test_transform_is_a_value():
    transform = hr.Transform(AUGMENT)
    copies = {hr.Transform(str(transform)), pickle.loads(pickle.dumps(transform)), transform}
    assert len(copies) == 1 and transform != hr.Transform()
    assert eval(repr(transform), vars(hr)) == transform
    assert transform(IMAGES[0, 0], dtype=np.float16).dtype == np.float16
    with pytest.raises(ValueError, match="unknown step 'sharpen'"):
        hr.Transform("sharpen()")


def test_a_kept_batch_never_changes():
    dataset = hr.datasets.Arrays(np.arange(64.0).repeat(2**15).reshape(64, -1), np.arange(64))
    loader = hr.Loader(dataset, batch_size=8, shuffle=True)
    batch = next(iter(loader))
    view, expected = batch.data[::2], batch.data[::2].copy()
    del batch
    for _ in range(3):
        for data, _ in loader:
            data[...] = -1
    del loader, dataset
    gc.collect()
    assert_same_bits(view, expected)


def test_a_loader_holds_its_arrays_and_then_lets_go():
    data = IMAGES.copy()
    watch = weakref.ref(data)
    batches = iter(hr.Loader(hr.datasets.Arrays(data, np.arange(50), dtype="uint8")))
    del data
    assert_same_bits(joined(batches), IMAGES)
    # A worker may drop the last reference, which a later call then releases.
    while watch() is not None:
        hr.transpose(0)


def test_each_pass_is_the_next_epoch_even_after_a_break():
    loader, other = augmenting(), augmenting(threads=1)
    next(iter(loader))
    other.set_epoch(1)
    assert other.epoch == 1
    assert_same_bits(joined(loader), joined(other))
    assert joined(loader).tobytes() != joined(augmenting()).tobytes()


def test_an_older_pass_cannot_take_a_newer_ones_batches():
    loader = augmenting()
    finished = iter(loader)
    list(finished)
    older, newer = iter(loader), iter(loader)
    with pytest.raises(RuntimeError, match="a newer pass has begun"):
        next(older)
    assert list(finished) == [] and len(list(newer)) == len(loader)


def test_state_resumes_under_another_batch_size_and_in_a_pickle():
    loader = augmenting()
    batches = iter(loader)
    next(batches)
    resumed = augmenting(batch_size=5, threads=1)
    resumed.load_state_dict(json.loads(json.dumps(loader.state_dict())))
    copy = pickle.loads(pickle.dumps(loader))
    rest = joined(batches)
    assert_same_bits(joined(resumed), rest)
    assert_same_bits(joined(copy), rest)
    with pytest.raises(ValueError, match="seed"):
        augmenting(seed=4).load_state_dict(loader.state_dict())


def test_ranks_come_from_the_launcher_on_request(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "3")
    seen = []
    for rank in range(3):
        monkeypatch.setenv("RANK", str(rank))
        loader = augmenting(from_environment=True)
        assert (loader.options["rank"], len(loader)) == (rank, 3)
        seen += [index for batch in loader for index in batch.indices[batch.valid]]
    assert sorted(seen) == list(range(50))


def test_weights_may_be_an_array():
    loader = hr.Loader(DATASET, batch_size=20, weights=np.eye(50)[7], num_samples=20)
    assert_same_bits(next(iter(loader)).indices, np.full(20, 7))


def test_bfloat16_batches():
    dataset = hr.datasets.Arrays(IMAGES, np.arange(50), dtype=ml_dtypes.bfloat16)
    assert_same_bits(joined(hr.Loader(dataset, batch_size=32)), IMAGES.astype(ml_dtypes.bfloat16))


def test_stats_count_what_was_handed_out():
    loader = augmenting(threads=1)
    list(loader)
    stats = loader.stats()
    assert stats.keys() == hr.LoaderStats.__annotations__.keys()
    assert (stats["batches"], stats["samples"], stats["bad_samples"]) == (7, 50, [])


def test_threads_may_share_a_pass():
    loader = augmenting(batch_size=1)
    batches, seen = iter(loader), []

    def take():
        for batch in batches:
            seen.extend(batch.indices)
            loader.state_dict()

    threads = [threading.Thread(target=take) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(seen) == list(range(50))


def test_signature_and_help_name_every_option():
    names = [param.name for param in _core.describe_loader().params]
    assert list(inspect.signature(hr.Loader).parameters) == ["dataset", *names, "framework"]
    assert all(f"\n{name} : " in hr.Loader.__doc__ for name in names)


class Doubled(hr.datasets.Arrays):
    def __getitem__(self, index):
        return 2 * super().__getitem__(index)[0], 0


@pytest.mark.parametrize(
    ("dataset", "options", "error", "message"),
    [
        (DATASET, {"batch_size": 0}, ValueError, "batch_size must be in"),
        (DATASET, {"num_workers": 2}, TypeError, "unknown parameter 'num_workers'"),
        (DATASET, {"framework": "jax"}, ValueError, "not one of numpy, torch"),
        (DATASET, {"transform": 3}, TypeError, "expected one line of text, such as"),
        (DATASET, {"transform": abs}, TypeError, "abs: it runs Python code"),
        ([(1, 2)], {}, TypeError, "expected one of headrace.datasets, found list"),
        (Doubled([1], [1]), {}, TypeError, "Doubled.__getitem__ would be ignored"),
    ],
)
def test_wrong_calls(dataset, options, error, message):
    with pytest.raises(error, match=message):
        hr.Loader(dataset, **options)


def numbers(count=12):
    return hr.datasets.Arrays(np.zeros((count, 1)), np.arange(count))


def test_set_epoch_in_a_loop_changes_only_the_next_pass():
    loader, plain = (hr.Loader(numbers(), shuffle=True) for _ in range(2))
    seen = []
    for batch in loader:
        seen.append(batch.labels.item())
        loader.set_epoch(7)
        assert loader.epoch == 0 and len(seen) <= 12
        last = loader.state_dict()
    assert seen == [y.item() for _, y in plain] and loader.epoch == last["epoch"] == 7
    next(iter(loader))
    loader.set_epoch(3)
    assert (loader.epoch, loader.state_dict()["position"]) == (3, 0)


@pytest.mark.filterwarnings("error::headrace.HeadraceWarning")
def test_a_loader_among_several_processes_needs_a_rank(monkeypatch):
    early, alone = hr.Loader(numbers(), from_environment=True), hr.Loader(numbers())
    next(iter(early))
    for name, value in {"LOCAL_RANK": "1", "NODE_RANK": "0", "WORLD_SIZE": "2"}.items():
        monkeypatch.setenv(name, value)
    assert len(early) == 6 and early.epoch == 1
    assert [y.item() for _, y in early] == [1, 3, 5, 7, 9, 11]
    assert len(list(hr.Loader(numbers(), rank=0, world_size=1))) == 12
    for attempt in (lambda: hr.Loader(numbers()), lambda: iter(alone)):
        with pytest.raises(
            ValueError, match=r"one of 2 .*from_environment=True.*rank=0, world_size=1"
        ):
            attempt()


def test_the_default_threads_are_shared_with_the_hosts_other_ranks():
    program = "import headrace as hr; print(hr.get_num_threads())"
    assert run_python(program, env=os.environ | {"LOCAL_WORLD_SIZE": "4096"}) == "1\n"


def test_many_weights_draw_alike_as_a_list_and_as_an_array():
    weights = np.random.default_rng(0).random(70_000)
    loaders = [
        hr.Loader(numbers(len(weights)), batch_size=99, weights=given)
        for given in (weights, weights.tolist(), list(weights))
    ]
    assert len({next(iter(loader)).indices.tobytes() for loader in loaders}) == 1
    assert np.array_equal(loaders[0].options["weights"], weights)
    assert loaders[1].options["weights"] == weights.tolist()
    assert hr.Loader(numbers(2), weights=[1, 2]).options["weights"] == [1, 2]
    with pytest.raises(ValueError, match="weights must be at least 0, not -1"):
        hr.Loader(numbers(len(weights)), weights=[*weights[1:], -1])


@pytest.mark.parametrize("is_told_again", [False, True])
def test_a_state_holds_the_epoch_that_was_chosen_for_the_next_pass(is_told_again):
    loader, resumed = (hr.Loader(numbers(), batch_size=4, shuffle=True) for _ in range(2))
    next(batches := iter(loader))
    loader.set_epoch(7)
    resumed.load_state_dict(loader.state_dict())
    if is_told_again:
        resumed.set_epoch(0)
    assert resumed.state_dict() == loader.state_dict()
    for rest in (batches, loader):
        assert [y.tolist() for _, y in resumed] == [y.tolist() for _, y in rest]
    assert resumed.epoch == loader.epoch == 8
