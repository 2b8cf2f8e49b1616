"""The PyTorch examples, run as their users run them."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch


@pytest.fixture(scope="module")
def digits(data_path, tmp_path_factory):
    """MNIST's test images as both splits, under the names that Fashion-MNIST shares."""
    folder = tmp_path_factory.mktemp("digits")
    for file in data_path("mnist").glob("t10k-*"):
        for split in ("train", "t10k"):
            (folder / file.name.replace("t10k", split)).symlink_to(file.absolute())
    return folder


def torchrun(digits, checkpoint):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    command += ["tools/examples/train_distributed.py", digits, checkpoint]
    command += ["--epochs=2", "--batch-size=16"]
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env)


def finish(job):
    output, _ = job.communicate()
    assert job.returncode == 0, output
    return output


def kill(job):
    lists = Path(f"/proc/{job.pid}/task").glob("*/children")
    ranks = [int(pid) for children in lists for pid in children.read_text().split()]
    assert len(ranks) == 2
    for pid in (*ranks, job.pid):
        os.kill(pid, signal.SIGKILL)
    job.communicate()


def test_a_killed_run_resumes_to_the_same_weights(digits, tmp_path):
    unbroken = finish(torchrun(digits, tmp_path / "unbroken.pt"))
    right, total = map(int, re.search(r"epoch 1: (\d+) of (\d+) right", unbroken).groups())
    assert total == 1000 and right > 500

    job = torchrun(digits, tmp_path / "killed.pt")
    assert job.stdout.readline().endswith("saved\n")
    kill(job)
    killed = torch.load(tmp_path / "killed.pt")
    assert 0 < killed["loader"]["position"] < 9000

    resumed = finish(torchrun(digits, tmp_path / "killed.pt"))
    assert resumed.splitlines()[-1] == unbroken.splitlines()[-1]
    ours, expected = (torch.load(tmp_path / name)["model"] for name in ("killed.pt", "unbroken.pt"))
    for name, weights in expected.items():
        assert ours[name].numpy().tobytes() == weights.numpy().tobytes()
        assert not torch.equal(killed["model"][name], weights)


def test_the_cnn_learns(digits):
    command = [sys.executable, "tools/examples/train_cnn.py", digits, "--epochs=1"]
    output = subprocess.check_output(command, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert float(re.search(r"accuracy (.*)%", output)[1]) > 90


@pytest.mark.parametrize(("task", "epochs"), [("segmentation", 5), ("detection", 3)])
def test_the_loss_falls_on_coco(task, epochs, data_path):
    files = data_path("coco/train2017"), data_path("coco/annotations/instances_train2017.json")
    command = [sys.executable, f"tools/examples/train_{task}.py", *files, f"--epochs={epochs}"]
    output = subprocess.check_output(command, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    losses = [float(loss) for loss in re.findall(r"loss (.*)", output)]
    assert len(losses) == epochs and losses[-1] < 0.95 * losses[0], output
