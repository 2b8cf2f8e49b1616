"""All that needs PyTorch, in one program, because importing it is slow."""

import sys

import headrace as hr
import numpy as np
import pytest
import torch

from tests.support.python import assert_same_bits

IMAGES = np.random.default_rng(0).integers(0, 256, (12, 3, 4, 4), np.uint8)
DTYPES = "bool uint8 int8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64"


@pytest.mark.parametrize("name", [*DTYPES.split(), "complex64", "complex128"])
def test_tensors_of_any_dtype_and_strides_come_in(name):
    dtype = getattr(torch, name)
    x = torch.arange(24).reshape(2, 3, 4).to(dtype)[1:, :, 1::2]
    out = torch.empty(2, 3, 1, dtype=dtype)
    assert hr.transpose(x, out=out) is out
    assert out.tolist() == x.permute(2, 1, 0).tolist()
    assert hr.cast([1], dtype).dtype.name == name


def test_a_reshaped_tensor_is_shared_and_kept_alive():
    x = torch.zeros(6)
    view = hr.reshape(x, (2, 3))
    x[4] = 5
    del x
    assert view[1, 1] == 5


@pytest.mark.parametrize(
    ("x", "error"),
    [
        (torch.ones(2, requires_grad=True), BufferError),
        (torch.tensor([1j]).conj(), BufferError),
        (torch.tensor([1j]).conj().imag, TypeError),
        (torch.ones(2, dtype=torch.float8_e5m2), TypeError),
        (torch.ones(2, device="meta"), (BufferError, ValueError)),
    ],
)
def test_tensors_whose_memory_would_mislead_are_refused(x, error):
    with pytest.raises(error):
        hr.transpose(x)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.uint8])
def test_batches_leave_as_tensors(dtype, monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    images = torch.from_numpy(IMAGES)
    dataset = hr.datasets.Arrays(images, torch.arange(12), dtype=dtype)
    (batch,) = hr.Loader(dataset, batch_size=12, shuffle=True, framework="torch")
    assert [part.dtype for part in (*batch, batch.valid)] == [dtype, torch.int64, torch.bool]
    assert torch.equal(batch.data, images[batch.indices].to(dtype))


def test_state_survives_a_checkpoint(tmp_path):
    dataset = hr.datasets.Arrays(IMAGES, np.arange(12))
    first, second = (hr.Loader(dataset, batch_size=5, seed=2**64 - 1) for _ in range(2))
    next(iter(first))
    torch.save(first.state_dict(), tmp_path / "state.pt")
    second.load_state_dict(torch.load(tmp_path / "state.pt", weights_only=True))
    assert next(iter(second)).indices[0] == 5


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_datasets_work_in_pytorchs_own_loader(start, data_path):
    digits = hr.datasets.MNIST(data_path("mnist"), mode="test", dtype="float64")
    dataset = hr.datasets.Subset(digits, range(20))
    (expected,) = hr.Loader(dataset, batch_size=20, threads=2)
    ((images, labels),) = torch.utils.data.DataLoader(
        dataset, batch_size=20, num_workers=1, multiprocessing_context=start
    )
    assert_same_bits(images, expected.data)
    assert_same_bits(labels, expected.labels)


def test_a_batch_of_named_fields_survives_what_trainers_do_to_it():
    from accelerate.utils import send_to_device
    from lightning_utilities.core.apply_func import apply_to_collection

    dataset = hr.datasets.Fields(
        image=hr.fields.Image(np.zeros((2, 4, 4, 3), np.uint8)),
        boxes=hr.fields.Boxes([[[0, 0, 1, 1]], []]),
        caption=hr.fields.Text(["a", "b"]),
    )
    [batch] = hr.Loader(dataset, batch_size=2, framework="torch")
    for moved in (batch.to("meta", torch.half), send_to_device(batch, "meta")):
        assert moved["boxes"][0].is_meta and moved.sizes.is_meta and moved["caption"] == ["a", "b"]
        assert moved["boxes"][0].dtype == torch.float32
    rebuilt = apply_to_collection(batch, torch.Tensor, lambda tensor: tensor)
    assert rebuilt["caption"] == ["a", "b"] and rebuilt.indices.tolist() == [0, 1]
    [alone] = hr.Loader(hr.datasets.Fields(x=[5, 6]), batch_size=2, framework="torch")
    assert apply_to_collection(alone, torch.Tensor, torch.neg)["x"].tolist() == [-5, -6]
