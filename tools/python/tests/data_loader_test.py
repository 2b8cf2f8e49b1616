"""headrace.torch.DataLoader against PyTorch's own."""

import inspect
import pickle
import time
import warnings

import headrace as hr
import numpy as np
import pytest
import timm.data
import torch
from headrace.torch import DataLoader
from PIL import Image
from torch.utils import data
from torchvision import datasets
from torchvision import transforms as T

PIXELS = np.random.default_rng(0).integers(0, 256, (22, 32, 32, 3), np.uint8)
STEPS = T.Compose([T.Resize(12), T.CenterCrop(10), T.ToTensor(), T.Normalize([0.5], [0.2])])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("photos")
    for index, pixels in enumerate(PIXELS):
        (root / f"class{index % 3}").mkdir(exist_ok=True)
        Image.fromarray(pixels[: 20 + index // 2]).save(root / f"class{index % 3}/{index}.jpg")
    return root


def in_memory(kind, images, labels, transform=STEPS):
    """Their constructors check the files' checksums."""
    dataset = kind.__new__(kind)
    vars(dataset).update(data=images, targets=labels, transform=transform, target_transform=None)
    return dataset


def cifar(transform=STEPS):
    return in_memory(datasets.CIFAR100, PIXELS, list(range(22)), transform)


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if torch.is_tensor(theirs):
        assert ours.dtype == theirs.dtype and torch.equal(ours, theirs)
    elif isinstance(theirs, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours == theirs


def compare(dataset, warning=None, natively=True, **options):
    """Two epochs. With the same seed, even the order is PyTorch's."""
    options = options if "batch_sampler" in options else {"batch_size": 4} | options
    loaders, epochs = [kind(dataset, **options) for kind in (DataLoader, data.DataLoader)], []
    with warnings.catch_warnings(record=True, action="always") as caught:
        for loader in loaders:
            torch.manual_seed(1)
            epochs.append([batch for _ in range(2) for batch in loader])
    assert_same(*epochs)
    said = [str(each.message) for each in caught if each.category is hr.HeadraceWarning]
    assert len(said) == bool(warning) and all(warning in message for message in said), said
    # Every batch that came without a warning was made natively.
    made = loaders[0].stats()["batches"]
    assert made >= len(epochs[0]) if natively and not warning else (made > 0) == natively


def test_the_signature_is_pytorchs():
    assert inspect.signature(DataLoader) == inspect.signature(data.DataLoader)


def test_each_kind_of_dataset_runs_natively(root):
    folder = datasets.ImageFolder(root, STEPS)
    grey, labels = torch.from_numpy(PIXELS[..., 0]), torch.arange(22)
    qmnist = in_memory(datasets.QMNIST, grey, labels[:, None].repeat(1, 8))
    qmnist.compat = True
    other = datasets.ImageFolder(root, T.Compose([T.CenterCrop(10), T.ToTensor()]))
    for dataset in (
        folder,
        timm.data.ImageDataset(str(root), transform=STEPS),
        cifar(),
        cifar(T.PILToTensor()),
        in_memory(datasets.FashionMNIST, grey, labels),
        qmnist,
        data.TensorDataset(grey, labels.int(), torch.rand(22, 2, dtype=torch.bfloat16), labels > 3),
        data.TensorDataset(labels),
        data.Subset(data.Subset(folder, range(3, 20)), [5, -1, 0, 5, 2]),
        data.ConcatDataset([data.Subset(folder, [9, 1]), cifar(), folder]),
        data.ConcatDataset([folder, other, cifar()]),
    ):
        compare(dataset, shuffle=True)
    compare(data.random_split(DataLoader(folder).dataset, [0.5, 0.5])[1])


class Backwards:
    def __iter__(self):
        return iter(range(21, 0, -2))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shuffle": True, "drop_last": True},
        {"batch_size": 11, "drop_last": True, "num_workers": 2},
        {"batch_size": 30, "drop_last": True, "natively": False},
        {"sampler": data.RandomSampler(range(22), replacement=True, num_samples=50)},
        {"sampler": data.WeightedRandomSampler(range(22), 9)},
        {"sampler": data.SubsetRandomSampler([3, 4, 20, 9, 8])},
        {"sampler": data.DistributedSampler(range(22), 3, 1)},
        {"sampler": Backwards()},
        {"batch_sampler": [[3], [0, -1, 7], np.array([2, 2])]},
    ],
)
def test_samplers_are_obeyed(options):
    compare(cifar(), **options)


class Doubled(datasets.ImageFolder):
    def __getitem__(self, index):
        image, label = super().__getitem__(index)
        return image * 2, label


class Counting(data.IterableDataset):
    def __iter__(self):
        return iter(range(9))


def test_what_cannot_be_translated_runs_as_python_with_one_warning(root):
    swap, square = T.Lambda(lambda image: image.rotate(90)), T.Lambda(torch.square)
    compare(cifar(T.Compose([T.Resize(20), swap, STEPS, square, T.Resize(7)])), "Also, Resize: ")
    compare(cifar(T.Compose([swap, T.ToTensor(), lambda x: x.half().flatten()])), "<lambda>")
    compare(datasets.ImageFolder(root, STEPS, lambda y: [y, 0.5]), "target_transform runs")
    whole = datasets.ImageFolder(root, T.ToTensor())
    compare(whole, "collate_fn runs", collate_fn=lambda rows: tuple(zip(*rows, strict=True)))


def test_the_rest_goes_to_pytorch_with_one_warning(root):
    own_loader = datasets.ImageFolder(
        root, STEPS, loader=lambda path: Image.open(path).convert("L")
    )
    for dataset, warning in (
        (Doubled(root, STEPS), "Doubled has a __getitem__ of its own"),
        (data.Subset(Doubled(root, STEPS), [1, 2]), "Doubled has a __getitem__ of its own"),
        (Counting(), "Counting is an IterableDataset"),
        (own_loader, "has a loader of its own"),
        (cifar(lambda image: [STEPS(image)] * 2), "gives list"),
        (list(range(9)), "list has a __getitem__ of its own"),
    ):
        hr._core.forget_warnings()
        compare(dataset, warning, natively=False)
    compare(cifar(), "batch_size is None", natively=False, batch_size=None)


def test_a_file_that_only_pillow_reads_is_native_too(tmp_path):
    (tmp_path / "a").mkdir()
    for index, pixels in enumerate(PIXELS):
        Image.fromarray(pixels).save(tmp_path / f"a/{index}.png", "tga" if index == 7 else "png")
    compare(datasets.ImageFolder(tmp_path, STEPS))


def test_draws_follow_the_seed_and_not_the_threads():
    dataset = cifar(T.Compose([T.RandomCrop(9), T.RandAugment(), T.ToTensor()]))

    def epochs(seed, **options):
        torch.manual_seed(seed)
        loader = DataLoader(dataset, 5, sampler=[0] * 10, **options)
        return torch.cat([images for _ in range(2) for images, _ in loader])

    first = epochs(0)
    assert len(first.unique(dim=0)) > 17
    assert torch.equal(first, epochs(0, num_workers=1)) and not torch.equal(first, epochs(1))
    own = [epochs(seed, generator=torch.Generator().manual_seed(5)) for seed in (0, 1)]
    assert torch.equal(*own)


def test_each_pass_sees_the_dataset_as_it_is_then():
    dataset = cifar()
    loader = DataLoader(dataset, 22)
    assert isinstance(loader.dataset, datasets.CIFAR10) and len(loader.dataset.targets) == 22
    next(iter(loader))
    loader.dataset.transform, dataset.targets[0] = T.ToTensor(), 9
    for each in (loader, pickle.loads(pickle.dumps(loader))):
        images, labels = next(iter(each))
        assert (images.shape[-1], labels[0]) == (32, 9)
    assert loader.stats()["samples"] == 44


@pytest.mark.filterwarnings("ignore::headrace.HeadraceWarning")
def test_errors_and_timeouts():
    def step(image):
        if image.getpixel((0, 0)) == tuple(PIXELS[5, 0, 0]):
            time.sleep(pause)
            raise KeyError("the sixth")
        return image

    pause, dataset = 0, cifar(T.Compose([step, STEPS]))
    batches = iter(DataLoader(dataset, 4))
    next(batches)
    with pytest.raises(KeyError, match="the sixth"):
        next(batches)
    assert next(batches)[1].tolist() == [8, 9, 10, 11]
    pause = 1
    with pytest.raises(RuntimeError, match="timed out"):
        list(DataLoader(dataset, 4, timeout=0.01))


def test_batches_are_written_straight_into_pinned_buffers(monkeypatch):
    """With a stand-in for the allocator, unless there is a GPU."""
    given, empty = [], torch.empty

    def allocate(*shape, pin_memory=False, **options):
        tensor = empty(*shape, pin_memory=pin_memory and has_gpu, **options)
        given.extend([tensor] * pin_memory)
        return tensor

    has_gpu = torch.cuda.is_available()
    monkeypatch.setattr(torch, "empty", allocate)
    if not has_gpu:
        monkeypatch.setattr(torch.xpu, "is_available", lambda: True)
        monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor)
    batches = list(DataLoader(cifar(), 4, pin_memory=True))
    assert all(images._base is not None for images, _ in batches)
    assert [images.data_ptr() for images, _ in batches] == [tensor.data_ptr() for tensor in given]
    assert_same(batches, list(data.DataLoader(cifar(), 4)))


def test_a_step_whose_bits_would_differ_on_tensors_runs_as_python():
    compare(cifar(T.Compose([T.PILToTensor(), T.Resize(12), T.Grayscale()])), "Resize: ")


def test_a_transform_with_no_key_draws_afresh_in_forked_workers():
    same = in_memory(
        datasets.CIFAR10, PIXELS[[0] * 4], [0] * 4, hr.Transform("random_crop(size=2)")
    )
    loader = data.DataLoader(same, num_workers=2, multiprocessing_context="fork")
    torch.manual_seed(0)
    assert len({image.numpy().tobytes() for _ in range(2) for image, _ in loader}) == 8
