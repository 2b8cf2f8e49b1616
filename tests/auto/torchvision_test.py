"""torchvision's and timm's pipelines give the same tensors under `headrace.auto`."""

import inspect
import pickle
import random

import numpy as np
import pytest
import timm.data
import torch
from PIL import Image
from torchvision import transforms as T
from torchvision.transforms import v2
from torchvision.transforms.functional import to_tensor

from headrace import auto  # isort: skip
from headrace._auto import tally  # isort: skip

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def colours(t):
    return [t.ColorJitter(0.4, 0.4, 0.4, 0.2), t.RandomGrayscale(0.4), t.RandomHorizontalFlip()]


PIPELINES = {
    "classic": T.Compose(
        [T.RandomResizedCrop(64), *colours(T), T.ToTensor(), T.Normalize(MEAN, STD)]
    ),
    "reference": T.Compose(
        [T.Resize(50), T.PILToTensor(), T.ConvertImageDtype(torch.float32), T.Normalize(MEAN, STD)]
    ),
    "policy": T.Compose([T.Resize(70), T.RandomCrop(80, 9), T.RandAugment(4), T.PILToTensor()]),
    "grey": T.Compose(
        [T.Grayscale(), T.RandomPerspective(), T.ToTensor(), T.Normalize([0.5], [2])]
    ),
    "v2": v2.Compose(
        [
            v2.RandomResizedCrop(64),
            *colours(v2),
            v2.TrivialAugmentWide(interpolation=v2.InterpolationMode.BILINEAR),
            v2.ToImage(),
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize(MEAN, STD),
        ]
    ),
    "timm": timm.data.create_transform(64, True, auto_augment="rand-m9-n3-inc1", re_prob=0.5),
}


@pytest.fixture(scope="module")
def photos(data_path):
    return sorted(data_path("photos").glob("*/*.jpg"))[::8]


def both(work):
    results = []
    for is_paused in (True, False):
        random.seed(0), np.random.seed(0), torch.manual_seed(0)
        tally.join(None)
        if is_paused:
            with auto.paused():
                results.append(work())
        else:
            results.append(work())
    for theirs, ours in zip(*results, strict=True):
        assert (type(ours), ours.dtype, ours.stride()) == (
            type(theirs),
            theirs.dtype,
            theirs.stride(),
        )
        assert torch.equal(ours, theirs)
    return tally.report()


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_has_the_same_bits_and_leaves_nothing_to_pillow(name, photos):
    report = both(lambda: [PIPELINES[name](Image.open(path).convert("RGB")) for path in photos])
    assert report.endswith("Not natively: nothing"), report
    assert ("normalize" in report) == (name not in ("policy", "grey"))
    assert ("adjust_hue" in report) == (name in ("classic", "v2"))


def test_a_function_that_was_imported_earlier_is_hooked_and_is_still_itself(photos):
    assert "to_tensor 1" in both(lambda: [to_tensor(Image.open(photos[0]))])
    assert pickle.loads(pickle.dumps(to_tensor)) is to_tensor
    assert list(inspect.signature(to_tensor).parameters) == ["pic"]
    assert to_tensor(pic=Image.open(photos[0])).resize_(10**6).is_contiguous()


@pytest.mark.parametrize("normalize", [T.functional.normalize, v2.functional.normalize])
def test_unusual_tensors_and_numbers_are_normalised_as_ever(normalize):
    image = torch.rand(3, 8, 9)
    tensors = [image.double(), image[:, ::2], image[None], image[:, :1]]
    both(lambda: [normalize(tensor, MEAN, STD) for tensor in tensors])
    both(lambda: [normalize(image, MEAN, std) for std in (0.5, (1e-30, 3.0, -2.0), [1e-44] * 3)])
    assert normalize(image.clone().requires_grad_(), MEAN, STD).grad_fn is not None
    assert normalize(own := image.clone(), MEAN, STD, inplace=True) is own
    with pytest.raises(ValueError, match="division by zero"):
        normalize(image, MEAN, [0.0, 1.0, 1.0])


def test_the_default_dtype_is_obeyed(photos):
    torch.set_default_dtype(torch.float64)
    try:
        both(lambda: [to_tensor(Image.open(photos[0]))])
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.filterwarnings("ignore")
def test_tracers_and_compilers_see_torchvisions_own_code():
    first, other, step = torch.rand(3, 8, 9), torch.rand(3, 8, 9), T.Normalize(MEAN, STD)
    compiled = torch.compile(v2.Normalize(MEAN, STD), backend="eager", fullgraph=True)
    assert torch.equal(compiled(other), step(other))
    mapped = torch.vmap(lambda image: v2.functional.normalize(image, MEAN, STD))(other[None])
    assert torch.equal(mapped[0], step(other))
    if hasattr(torch.jit, "script"):  # Newer PyTorch has no TorchScript.
        scripted = torch.jit.script(step), torch.jit.script(v2.functional.normalize_image)
        for made in (scripted[0], torch.jit.trace(step, first)):
            assert torch.equal(made(other), step(other))
        assert torch.equal(scripted[1](other, MEAN, STD), step(other))
