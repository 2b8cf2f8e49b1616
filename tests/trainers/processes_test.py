"""Each trainer on one process and on two, killed in mid-epoch and at an epoch's end."""

import os
import socket
import subprocess
import sys

import pytest

from tests.trainers import runs


def launch(trainer, folder, processes, stop_at):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    command = [sys.executable]
    # Lightning starts its own processes.
    if processes > 1 and trainer != "lightning":
        command += ["-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
        command += ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "MASTER_PORT": port}
    command += [runs.__file__, trainer, folder, str(processes), str(stop_at)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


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
