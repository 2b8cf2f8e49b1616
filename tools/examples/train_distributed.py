"""Trains on Fashion-MNIST with DistributedDataParallel, and survives being killed.

torchrun --nproc-per-node 2 train_distributed.py /usr/share/datasets/fashion-mnist run.pt

Run it again after a crash: it resumes in mid-epoch, and ends with the weights of an unbroken run.
"""

import argparse
import os
from pathlib import Path
from typing import Any

import headrace as hr
import torch
import torch.distributed as dist
from torch import nn

AUGMENT = "random_crop(size=28, padding=2) | random_horizontal_flip() | to_tensor()"
CHECKPOINT_STEPS = 50


def save(parts: dict[str, Any], path: Path) -> None:
    """Every rank has the same state, the loader's included, so one writes it."""
    if dist.get_rank() == 0:
        partial = path.with_name(path.name + ".partial")
        with partial.open("wb") as file:
            torch.save({name: part.state_dict() for name, part in parts.items()}, file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)


def report(text: str) -> None:
    if dist.get_rank() == 0:
        print(text, flush=True)


def evaluate(model: Any, loader: hr.Loader[torch.Tensor]) -> str:
    counts = torch.zeros(2, dtype=torch.int64)
    with torch.no_grad():
        for batch in loader:
            right = model(batch.data).argmax(1) == batch.labels
            counts += torch.stack([right[batch.valid].sum(), batch.valid.sum()])
    dist.all_reduce(counts)
    return f"{counts[0]} of {counts[1]} right"


def main(folder: Path, checkpoint: Path, epochs: int, batch_size: int) -> None:
    dist.init_process_group("gloo")
    train, validation = hr.datasets.random_split(hr.datasets.FashionMNIST(folder), stratify=True)
    loader = hr.Loader(
        train,
        AUGMENT,
        batch_size=batch_size,
        shuffle=True,
        from_environment=True,
        framework="torch",
    )
    held_out = hr.Loader(
        validation, "to_tensor()", batch_size=256, from_environment=True, framework="torch"
    )

    torch.manual_seed(0)
    model = nn.Sequential(nn.Flatten(), nn.Linear(28 * 28, 64), nn.ReLU(), nn.Linear(64, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.02, momentum=0.9)
    parts = {"model": model, "optimizer": optimizer, "loader": loader}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    parallel = nn.parallel.DistributedDataParallel(model)

    steps = 0
    while (epoch := loader.epoch) < epochs:
        for batch in loader:
            losses = nn.functional.cross_entropy(
                parallel(batch.data), batch.labels, reduction="none"
            )
            # Padding rows, which only even out the ranks, add nothing to the loss.
            loss = (losses * batch.valid).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            steps += 1
            if steps % CHECKPOINT_STEPS == 0:
                save(parts, checkpoint)
                report(f"epoch {epoch}: loss {loss.item():.3f}, saved")
        save(parts, checkpoint)
        report(f"epoch {epoch}: {evaluate(model, held_out)}")
    dist.destroy_process_group()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=64, help="on each rank")
    main(**vars(parser.parse_args()))
