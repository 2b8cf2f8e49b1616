"""headrace.torch.DataLoader against PyTorch's own."""

import copy
import inspect
import itertools
import operator
import pickle

import headrace as hr
import numpy as np
import pytest
import timm.data
import torch
from headrace.torch import DataLoader
from PIL import Image, ImageOps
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


def compare(dataset, reason=None, **options):
    """Two epochs. With the same seed, even the order is PyTorch's, and so are the later draws."""
    options = options if "batch_sampler" in options else {"batch_size": 4} | options
    loaders, epochs = [kind(dataset, **options) for kind in (DataLoader, data.DataLoader)], []
    for loader in loaders:
        torch.manual_seed(1)
        epochs.append([(batch, torch.rand(1)) for _ in range(2) for batch in loader])
    assert_same(*epochs)
    stats = loaders[0].stats()
    assert loaders[0].dataset is dataset and loaders[0].collate_fn is loaders[1].collate_fn
    assert stats["way"] == ("pytorch" if reason else "native") and (reason or "") in stats["reason"]
    assert stats["batches"] == 0 if reason else stats["batches"] >= len(epochs[0])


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


class Drawing:
    def __iter__(self):
        return (int(torch.randint(22, ())) for _ in range(20))


class Backwards:
    def __iter__(self):
        return iter(range(21, 0, -2))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shuffle": True, "drop_last": True},
        {"batch_size": 11, "drop_last": True, "num_workers": 2},
        {"batch_size": 30, "drop_last": True},
        {"sampler": data.RandomSampler(range(22), replacement=True, num_samples=50)},
        {"sampler": data.WeightedRandomSampler(range(22), 9)},
        {"sampler": data.SubsetRandomSampler([3, 4, 20, 9, 8])},
        {"sampler": data.DistributedSampler(range(22), 3, 1)},
        {"shuffle": True, "num_workers": 1, "persistent_workers": True},
        {"sampler": Backwards()},
        {"sampler": Drawing()},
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


class Stateful:
    """Keeps a value on itself, draws, and seeds."""

    def __call__(self, image):
        self.angle = float(torch.rand(1)) * 90
        torch.manual_seed(int(self.angle))
        return image.rotate(self.angle)


def test_all_else_is_pytorchs_own_loader(root):
    def folder(*steps, **options):
        return datasets.ImageFolder(root, T.Compose([*steps, STEPS]), **options)

    on_tensors = [T.PILToTensor(), T.ColorJitter(0.4, 0.4), T.ToPILImage()]
    for dataset, reason in (
        (Doubled(root, STEPS), "Doubled has a __getitem__ of its own"),
        (data.Subset(Doubled(root, STEPS), [1, 2]), "Doubled has a __getitem__ of its own"),
        (Counting(), "Counting is an IterableDataset"),
        (list(range(9)), "list has a __getitem__ of its own"),
        (folder(loader=lambda path: Image.open(path).convert("L")), "has a loader of its own"),
        (folder(target_transform=lambda y: [y, 0.5]), "has a target_transform"),
        (folder(T.RandomCrop(15), T.Lambda(ImageOps.exif_transpose)), "Lambda: "),
        (folder(Stateful()), "Stateful: "),
        (folder(*on_tensors), "ColorJitter: headrace has other bits"),
        (cifar(T.Compose([T.PILToTensor(), T.RandomResizedCrop(9)])), "RandomResizedCrop: "),
        (cifar(T.Compose([STEPS, lambda x: x.bfloat16()])), "<lambda>"),
        (in_memory(datasets.CIFAR10, PIXELS, [(1, 2)] * 22), "labels are not plain"),
        (in_memory(datasets.CIFAR10, PIXELS, np.arange(22, dtype="i4")), "labels are not plain"),
        (in_memory(datasets.CIFAR10, PIXELS, [torch.ones(1)] * 22), "labels are not plain"),
    ):
        compare(dataset, reason, shuffle=not isinstance(dataset, Counting))
    compare(folder(Stateful()), "Stateful", shuffle=True, num_workers=2, persistent_workers=True)
    compare(cifar(), "batch_size is None", batch_size=None)
    compare(folder(), "collate_fn", collate_fn=lambda rows: tuple(zip(*rows, strict=True)))
    compare(
        folder(T.RandomCrop(9)), "worker_init_fn", num_workers=1, worker_init_fn=torch.manual_seed
    )


@pytest.mark.parametrize(
    ("owner", "name", "patch"),
    [
        (datasets.folder, "pil_loader", lambda path: Image.open(path).rotate(9)),
        (datasets.DatasetFolder, "__getitem__", lambda self, index: (torch.ones(1), index)),
        (T.RandomCrop, "get_params", staticmethod(lambda image, size: (1, 2, *size))),
        (T.functional, "crop", lambda image, t, x, h, w: image.crop((0, 0, w, h))),
    ],
)
def test_a_patch_is_obeyed(owner, name, patch, root, monkeypatch):
    monkeypatch.setattr(owner, name, patch)
    compare(datasets.ImageFolder(root, T.Compose([T.RandomCrop(15), STEPS])), name)


@pytest.mark.parametrize("options", [{}, {"num_workers": 1, "multiprocessing_context": "spawn"}])
def test_headrace_auto_is_at_work_in_the_fetching_alone(options, root):
    dataset = datasets.ImageFolder(root, operator.attrgetter("_im.__class__.__name__"))
    assert {kinds[0] for kinds, _ in DataLoader(dataset, 11, **options)} == {"Pending"}
    assert dataset[0][0] == next(iter(data.DataLoader(dataset)))[0][0] == "ImagingCore"


def test_the_dataset_is_the_users_own():
    loader = DataLoader(dataset := cifar())
    copy.copy(loader.dataset).transform = None
    assert dataset.transform is STEPS and not hasattr(loader.dataset, "set_epoch")
    assert loader.stats().keys() > hr.LoaderStats.__annotations__.keys()


@pytest.mark.parametrize("later", [T.CenterCrop(7), T.Lambda(ImageOps.mirror)])
@pytest.mark.parametrize("by_sampler", [False, True])
def test_a_change_between_batches_shows_in_the_next(later, by_sampler):
    def epoch(kind):
        dataset = cifar(T.Compose([T.CenterCrop(9), T.ToTensor()]))

        def change(number):
            if number == 2:
                dataset.transform.transforms[0] = later
            return [number, number + 1]

        if by_sampler:
            return list(kind(dataset, batch_sampler=map(change, range(5))))
        return [(batch, change(number)) for number, batch in enumerate(kind(dataset, 4))]

    assert_same(epoch(DataLoader), epoch(data.DataLoader))


def test_loaders_side_by_side_and_a_pass_that_is_left_keep_pytorchs_order():
    def orders(kind):
        torch.manual_seed(0)
        first, second = (kind(cifar(), 4, shuffle=True) for _ in range(2))
        own = kind(cifar(), 4, shuffle=True, generator=torch.Generator().manual_seed(3))
        return [*zip(first, second, strict=True), next(iter(own)), *own, *own]

    assert_same(orders(DataLoader), orders(data.DataLoader))


def test_an_endless_sampler_and_a_tensor_that_changes():
    def batches(kind):
        torch.manual_seed(0)
        values = torch.arange(9)
        sampler = data.RandomSampler(values, replacement=True, num_samples=10**12)
        loaders = (kind(data.TensorDataset(values), 2, sampler=s) for s in (sampler, None))
        return [(b, values.add_(1)[0].item()) for x in loaders for b in itertools.islice(x, 4)]

    assert_same(batches(DataLoader), batches(data.DataLoader))


def test_files_that_pillow_reads_otherwise_and_bad_files_are_pillows(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/0.png").write_text("no image")
    for index, pixels in enumerate(PIXELS[:9], 1):
        deep = pixels[..., 0].astype(np.uint16) * 2
        Image.fromarray(deep if index == 6 else pixels).save(tmp_path / f"a/{index}.png")
    folder = datasets.ImageFolder(tmp_path, STEPS)
    ours, theirs = (
        kind(data.Subset(folder, range(1, 10)), 2) for kind in (DataLoader, data.DataLoader)
    )
    assert_same(list(ours), list(theirs))
    assert ours.stats()["way"] == "native"
    drawing = datasets.ImageFolder(tmp_path, T.Compose([T.RandomHorizontalFlip(0), STEPS]))
    later = []
    for kind in (DataLoader, data.DataLoader):
        torch.manual_seed(0)
        later.append([*kind(drawing, 2, sampler=range(1, 10), num_workers=1), torch.rand(1)])
    assert_same(*later)
    batches = iter(DataLoader(folder, 2))
    with pytest.raises(Image.UnidentifiedImageError):
        next(batches)
    assert len(list(batches)) == 4
    with pytest.raises(IndexError):
        list(DataLoader(folder, sampler=[3, 10]))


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


def test_a_timeout(root):
    folder = datasets.ImageFolder(root, T.Compose([T.Resize(3000), T.GaussianBlur(99), STEPS]))
    with pytest.raises(RuntimeError, match="timed out"):
        list(DataLoader(folder, 22, timeout=0.001, num_workers=1))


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
    later = [images for images, _ in batches[3:]]  # The first has shown the size of a row by then.
    assert all(images._base is not None for images in later)
    assert [images.data_ptr() for images in later] == [tensor.data_ptr() for tensor in given]
    assert_same(batches, list(data.DataLoader(cifar(), 4)))


def test_a_transform_with_no_key_draws_afresh_in_forked_workers():
    same = in_memory(
        datasets.CIFAR10, PIXELS[[0] * 4], [0] * 4, hr.Transform("random_crop(size=2)")
    )
    loader = data.DataLoader(same, num_workers=2, multiprocessing_context="fork")
    torch.manual_seed(0)
    assert len({image.numpy().tobytes() for _ in range(2) for image, _ in loader}) == 8
