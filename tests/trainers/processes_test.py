"""Each trainer on one process and on two, killed in mid-epoch and at an epoch's end."""

import json
import os
import socket
import subprocess
import sys

import pytest

from tests.trainers import data_loader_test, runs


def start(program, processes, starts_itself=False):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    command = [sys.executable]
    if processes > 1 and not starts_itself:
        command += ["-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
        command += ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "MASTER_PORT": port}
    command += program
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def launch(trainer, folder, processes, stop_at):
    program = [runs.__file__, trainer, folder, str(processes), str(stop_at)]
    return start(program, processes, starts_itself=trainer == "lightning")


@pytest.mark.parametrize("trainer", data_loader_test.TRAINERS)
def test_the_one_import_shares_samples_out(trainer, tmp_path):
    result = start([data_loader_test.__file__, trainer, tmp_path], 2)
    assert result.returncode == 0 and "HeadraceWarning" not in result.stderr, result.stderr
    seen = [json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2)]
    samples = data_loader_test.SAMPLES
    for epoch in (slice(samples // 2), slice(samples // 2, None)):
        assert sorted(seen[0][epoch] + seen[1][epoch]) == list(range(samples))


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_a_killed_run_resumes_to_the_same_batches(trainer, processes, tmp_path):
    plain = [runs.make_loader(rank=rank, world_size=processes) for rank in range(processes)]
    steps, log = len(plain[0]), runs.Log(tmp_path, -1, print)
    for stop_at in (steps + 2, 2 * steps):
        result = launch(trainer, tmp_path, processes, stop_at)
        assert result.returncode != 0 and len(log.of_rank(0)) == stop_at, result.stderr
    result = launch(trainer, tmp_path, processes, -1)
    assert result.returncode == 0 and "HeadraceWarning" not in result.stderr, result.stderr

    logs = [log.of_rank(rank) for rank in range(processes)]
    for logged, loader in zip(logs, plain, strict=True):
        assert logged == [runs.entry_of(batch) for _ in range(runs.EPOCHS) for batch in loader]
    orders = [
        tuple(
            index
            for logged in logs
            for indices, valid, _ in logged[epoch * steps : (epoch + 1) * steps]
            for index, counts in zip(indices, valid, strict=True)
            if counts
        )
        for epoch in range(runs.EPOCHS)
    ]
    assert all(sorted(order) == list(range(runs.SAMPLES)) for order in orders)
    assert len(set(orders)) == runs.EPOCHS
