"""The example's two loaders, over three seeds."""

import re
import statistics
import subprocess
import sys


def test_both_loaders_reach_like_accuracy(data_path):
    def accuracy(loader, seed):
        command = [sys.executable, "tools/examples/fine_tune.py", data_path("photos")]
        output = subprocess.check_output(
            [*command, f"--loader={loader}", f"--seed={seed}"], text=True
        )
        print(loader, seed, output, end="")
        return float(re.search(r"accuracy (.*)%", output)[1])

    ours, theirs = (
        statistics.mean(accuracy(loader, seed) for seed in range(3))
        for loader in ("headrace", "torch")
    )
    # A hundred photos are held out, so a mean of three runs varies by about 2.
    assert ours > 70 and abs(ours - theirs) < 7
