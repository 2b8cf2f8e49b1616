"""transformers' image processors run natively on recorded images, with the same results."""

import pytest
import torch
import transformers
from headrace import auto
from headrace._auto import tally
from PIL import Image


@pytest.fixture(scope="module")
def photos(data_path):
    return sorted(data_path("photos").glob("*/*.jpg"))[:3]


def report_of(work):
    with auto.paused():
        theirs = work()
    tally.join(None)
    ours = work()
    assert type(ours) is type(theirs) and ours.keys() == theirs.keys()
    for key, value in theirs.items():
        assert torch.equal(ours[key], value) if torch.is_tensor(value) else ours[key] == value
    return tally.report()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("CLIP", {}),
        ("Detr", {"size": {"shortest_edge": 99, "longest_edge": 150}}),
        ("Qwen2VL", {}),
        ("SmolVLM", {"return_row_col_info": True}),
        ("LlavaOnevision", {}),
    ],
)
def test_a_stock_processor_runs_natively(name, options, photos):
    processor = getattr(transformers, f"{name}ImageProcessor")()

    def work():
        first, *rest = map(Image.open, photos)
        images = [[first.convert("L")], [image.convert("RGB") for image in rest]]
        return processor(images if name != "Detr" else images[1], return_tensors="pt", **options)

    assert f"{name}ImageProcessor 1" in report_of(work)


def test_a_subclass_a_patch_and_a_changed_attribute_are_obeyed(photos, monkeypatch):
    class Darker(transformers.ViTImageProcessor):
        def resize(self, *args, **kwargs):
            return super().resize(*args, **kwargs) // 2

    def report(processor):
        return report_of(lambda: processor(Image.open(photos[0]), return_tensors="pt"))

    assert "subclass" in report(Darker())
    stock = transformers.ViTImageProcessor()
    assert "ViTImageProcessor 1" in report(stock)
    stock.do_normalize = False
    assert "ViTImageProcessor 1" in report(stock)
    monkeypatch.setattr(type(stock), "rescale", lambda self, image, scale: image + 1, raising=False)
    assert "patched" in report(stock)


def test_an_error_is_the_librarys(photos):
    thin = Image.open(photos[0]).resize((900, 2))
    with pytest.raises(ValueError, match="absolute aspect ratio"):
        transformers.Qwen2VLImageProcessor()(thin, return_tensors="pt")
