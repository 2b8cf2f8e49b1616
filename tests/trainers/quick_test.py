"""Each trainer in this process, stopped by an exception and resumed."""

import pickle

import headrace as hr
import jax
import numpy as np
import pytest
import torch
from accelerate import PartialState, skip_first_batches
from accelerate.utils import send_to_device
from pytorch_lightning.plugins import HalfPrecision
from pytorch_lightning.utilities import move_data_to_device
from torch.distributed.utils import _recursive_to

from tests.trainers.runs import EPOCHS, TRAINERS, Log, entry_of, make_loader

STEPS = len(make_loader())


class Stopped(Exception):
    pass


def stop():
    raise Stopped


@pytest.mark.parametrize(
    ("trainer", "stops", "options"),
    [
        *((name, [3, STEPS + 2, 2 * STEPS], {}) for name in TRAINERS),
        ("lightning", [], {"reload_dataloaders_every_n_epochs": 1}),
        ("lightning", [STEPS + 2, 2 * STEPS], {"reload_dataloaders_every_n_epochs": 1}),
        ("lightning", [STEPS, 2 * STEPS], {"every_step": False}),
        ("lightning", [STEPS, 2 * STEPS], {"every_step": False, "validate": True}),
        ("lightning", [3, STEPS], {"validate": True, "precision": "64-true"}),
    ],
    ids=str,
)
def test_a_stopped_run_resumes_to_the_same_batches(trainer, stops, options, tmp_path):
    for stop_at in stops:
        with pytest.raises(Stopped):
            TRAINERS[trainer](Log(tmp_path, stop_at, stop), 1, **options)
    TRAINERS[trainer](log := Log(tmp_path, -1, stop), 1, **options)
    plain = make_loader()
    assert log.of_rank(0) == [entry_of(batch) for _ in range(EPOCHS) for batch in plain]


@pytest.mark.parametrize("count", [0, 3, STEPS])
def test_skip_first_batches_gives_the_rest_of_the_epoch(count):
    PartialState(cpu=True)
    loader, plain = make_loader(), make_loader()
    for each in (loader, plain):
        each.set_epoch(4)
    rest = skip_first_batches(loader, count)
    assert len(rest) == STEPS - count
    assert [entry_of(batch) for batch in rest] == [entry_of(batch) for batch in plain][count:]
    assert loader.stats()["batches"] == STEPS - count
    assert entry_of(next(iter(loader))) == entry_of(next(iter(plain)))


@pytest.mark.parametrize(
    "move",
    [
        lambda batch, device: batch.to(device),
        move_data_to_device,
        send_to_device,
        # What DistributedDataParallel does next, on a GPU.
        lambda batch, device: _recursive_to(batch.to(device), device, False)[0],
    ],
)
def test_a_moved_batch_keeps_its_rows(move):
    moved = move(next(iter(make_loader())), torch.device("meta"))
    assert type(moved) is hr.Batch and len(moved) == 2
    assert {tensor.device.type for tensor in (*moved, moved.indices, moved.valid)} == {"meta"}


def test_to_casts_the_data_alone_and_a_pickle_is_whole():
    batch = next(iter(make_loader()))
    half = pickle.loads(pickle.dumps(batch.to(torch.float16)))
    assert (half.data.dtype, half.labels.dtype) == (torch.float16, torch.int64)
    assert torch.equal(half.indices, batch.indices) and half.valid.dtype == torch.bool


def test_to_moves_every_tensor_and_casts_only_images():
    pixels = np.zeros((2, 4, 4, 3), np.uint8)
    dataset = hr.datasets.Fields(
        caption=hr.fields.Text(["a", "b"]),
        label=np.arange(2),
        weight=np.ones(2),
        left=hr.fields.Image(pixels),
        right=hr.fields.Image(pixels),
        boxes=hr.fields.Boxes([[[0, 0, 1, 1]], []]),
    )
    [batch] = hr.Loader(dataset, batch_size=2, framework="torch")
    moved = batch.to("meta", torch.half)
    tensors = [*moved[1:5], *moved["boxes"], moved.valid]
    assert {tensor.device.type for tensor in tensors} == {"meta"} and moved.data is moved["left"]
    dtypes = "int64 float64 float16 float16 float32 float32 bool"
    assert [str(tensor.dtype) for tensor in tensors] == [f"torch.{d}" for d in dtypes.split()]
    assert moved.to(torch.float32)["label"].is_meta and moved["caption"] == ["a", "b"]


@pytest.mark.parametrize("labels", [[0, 1, 2], [0.5, 1.5, 2.5]])
@pytest.mark.parametrize("collate", ["stack", "pad"])
def test_valid_survives_lightnings_cast_and_jax(labels, collate):
    dataset = hr.datasets.Arrays(np.zeros((3, 1, 2, 2)), labels)
    options = {"batch_size": 2, "rank": 1, "world_size": 2, "collate": collate}
    [batch] = hr.Loader(dataset, framework="torch", **options)
    cast = HalfPrecision("bf16-true").convert_input(batch)
    for each in (cast, move_data_to_device(cast, "cpu"), pickle.loads(pickle.dumps(cast))):
        assert each.data.dtype == torch.bfloat16 and each.valid.tolist() == [True, False]
    [batch] = hr.Loader(dataset, **options)
    assert jax.jit(lambda on: on.valid.sum())(jax.device_put(batch)) == 1
