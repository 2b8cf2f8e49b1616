"""Workers reuse the memory of a batch only once nothing shows it any more."""

import gc
import os
import pickle
import signal
from multiprocessing.reduction import ForkingPickler
from pathlib import Path

import headrace.auto  # noqa: F401
import pytest
import torch
from headrace._auto import shared_memory
from torch.utils.data import DataLoader

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


class Numbered:
    def __len__(self):
        return 160

    def __getitem__(self, index):
        return torch.full((20_000,), float(index))


def ragged(rows):
    return torch.stack(rows)[:, : 10_000 + 50 * int(rows[0][0])].clone()


def segments():
    return [
        line
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "memfd:headrace" in line
    ]


def is_whole(batch, number):
    return bool(torch.as_tensor(batch).T.eq(torch.tensor([2 * number, 2 * number + 1])).all())


@pytest.mark.parametrize("collate", [None, ragged])
def test_memory_is_reused_and_then_given_back(collate):
    addresses = set()
    for number, batch in enumerate(DataLoader(Numbered(), 2, num_workers=2, collate_fn=collate)):
        assert is_whole(batch, number) and batch.is_shared()
        addresses.add(batch.data_ptr())
    assert len(addresses) <= 12 and segments()
    del batch
    assert not segments()


def moved_away(batch):
    array = batch.numpy()
    pickle.loads(ForkingPickler.dumps(batch))
    return array


@pytest.mark.parametrize(
    "keep", [lambda b: b, lambda b: b[:, 5:9], torch.Tensor.numpy, torch.Tensor.detach, moved_away]
)
def test_a_kept_batch_or_view_stays_valid(keep):
    descriptors = len(os.listdir("/proc/self/fd"))
    loader = DataLoader(Numbered(), 2, num_workers=1, persistent_workers=True)
    kept = [(n, keep(batch)) for _ in range(2) for n, batch in enumerate(loader) if n % 9]
    del loader
    gc.collect()
    assert all(is_whole(batch, number) for number, batch in kept)
    assert keep is moved_away or len(os.listdir("/proc/self/fd")) < descriptors + len(kept)


def test_a_batch_that_a_forked_child_holds_stays_valid():
    batches = iter(DataLoader(Numbered(), 2, num_workers=1))
    batch, (reader, writer) = next(batches), os.pipe()
    if (child := os.fork()) == 0:
        os.read(reader, 1)
        os._exit(int(batch.numpy()[:, 0].tolist() != [0, 1]))
    for batch in batches:  # noqa: B007
        pass
    os.write(writer, b".")
    assert os.waitpid(child, 0)[1] == 0


class Constant:
    def __init__(self):
        self.table = torch.arange(50_000)

    def __len__(self):
        return 20

    def __getitem__(self, index):
        return self.table, self.table[index:]


def test_a_tensor_that_is_sent_again_and_views_of_it_arrive_whole():
    for index, (whole, rest) in enumerate(list(DataLoader(Constant(), None, num_workers=1))):
        assert torch.equal(whole, torch.arange(50_000))
        assert rest.data_ptr() == whole.data_ptr() + 8 * index


def test_a_killed_worker_leaves_nothing():
    batches = iter(DataLoader(Numbered(), 2, num_workers=1))
    next(batches)
    with pytest.raises((RuntimeError, OSError, EOFError)):
        os.kill(batches._workers[0].pid, signal.SIGKILL)
        batches._workers[0].join()
        list(batches)
    batches._shutdown_workers()
    assert not segments() and not list(Path("/dev/shm").glob(f"torch_{batches._workers[0].pid}_*"))


def shared_and_changed(rows):
    return torch.utils.data.default_collate(rows).share_memory_().add_(2)


def test_a_batch_that_has_moved_is_sent_from_where_it_is():
    batches = DataLoader(Numbered(), 2, num_workers=1, collate_fn=shared_and_changed)
    assert all(is_whole(batch, number + 1) for number, batch in enumerate(batches))


@pytest.mark.parametrize("strategy", ["file_descriptor", "file_system"])
def test_a_list_of_many_tensors_takes_few_segments(strategy, monkeypatch):
    monkeypatch.setattr(torch.multiprocessing, "_sharing_strategy", strategy)
    (rows,) = DataLoader(Numbered(), 160, num_workers=1, collate_fn=list)
    assert [int(row[-1]) for row in rows] == list(range(160))
    assert len(segments()) == (64 if strategy == "file_descriptor" else 0)


def test_a_large_batch_of_the_programs_own_arrives_whole(monkeypatch):
    monkeypatch.setattr(shared_memory, "_MOST_BYTES_COPIED", 1 << 16)
    batches = list(DataLoader(Numbered(), 2, num_workers=1, collate_fn=torch.stack))
    assert all(map(is_whole, batches, range(80))) and len(segments()) == 80
