"""Steps that hold steps, and Python inside the loader."""

import gc
import io
import pickle
import time
import traceback
import weakref

import headrace as hr
import numpy as np
import pytest
from PIL import Image

from tests.support.python import assert_same_bits

PIXELS = np.random.default_rng(0).integers(0, 256, (24, 9, 11, 3), np.uint8)
IMAGES = hr.datasets.Arrays(PIXELS, np.arange(24), channels_last=True, dtype="uint8")


def epoch(dataset, text="", **options):
    batches = hr.Loader(dataset, text, batch_size=5, **options)
    return [np.concatenate(field) for field in zip(*batches, strict=True)]


def resolved(text, count=40):
    return [hr.Transform(text).resolve((9, 11, 3), index=index) for index in range(count)]


def test_resolve_lists_each_plain_step_once():
    text = "compose(transforms=[autocontrast()])"
    text = f"compose(transforms=[invert(), random_apply(transforms=[equalize(), {text}])])"
    assert set(resolved(text)) == {"invert()", "invert() | equalize() | autocontrast()"}
    assert hr.Transform(str(hr.Transform(text))) == hr.Transform(text)


def test_a_nested_step_changes_no_other_draws():
    around = "random_crop(size=8) | compose(transforms=[{}random_rotation(degrees=9)])"
    around += " | random_crop(size=4)"
    more = resolved(around.format("random_invert(), "))
    assert [text.replace("invert() | ", "") for text in more] == resolved(around.format(""))
    assert 0 < sum("invert" in text for text in more) < len(more)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("random_apply(transforms=[posterize(bits=9)], p=0)", "random_apply: .*posterize: .*bits"),
        ("random_choice(transforms=[invert(), blur()])", "unknown step 'blur'"),
        ("random_choice(transforms=[])", "transforms is empty"),
        ("random_choice(transforms=[invert()], p=[1,2])", "p must have 1 weights"),
        ("compose(transforms=[3])", "a step, such as"),
        ("random_choice(transforms=[invert(), mixup()])", "whole batches"),
        ("compose(transforms=[" * 100 + "])" * 100, "nest"),
        ("timm_rand_augment(config='rand-q3')", "'q3': expected m, mstd"),
        ("rotate(angle=3, interpolation=lanczos)", "nearest, bilinear or bicubic"),
    ],
    ids=lambda value: value[:50],
)
def test_every_branch_is_checked_when_it_is_parsed(text, message):
    with pytest.raises(ValueError, match=message):
        hr.Transform(text)


@hr.step
def speckle(image, rng, amount=9):
    image += rng.integers(0, amount, image.shape, np.uint8)
    return image[:, 1:]


def test_a_function_is_a_step_whose_draws_repeat():
    text = "random_horizontal_flip() | speckle(amount=50) | center_crop(size=[8,10])"
    data, _ = epoch(IMAGES, text, threads=1)
    assert data.shape == (24, 3, 8, 10)
    assert_same_bits(epoch(IMAGES, text, threads=4)[0], data)
    assert (epoch(IMAGES, text, seed=1)[0] != data).mean() > 0.5
    plain = IMAGES.resolve(7, text)
    assert "speckle(amount=50, rng=" in plain
    assert_same_bits(hr.Transform(plain)(PIXELS[7]), data[7])
    assert str(hr.Transform("speckle()")) == "speckle(amount=9)"
    with pytest.raises(hr.ArgumentError, match=r"speckle: .*'size'"):
        hr.Transform("speckle(size=2)")


def test_a_step_can_be_defined_again_and_shadows_a_built_in():
    made = []
    for offset in (1, 2):
        hr.step(lambda image, offset=offset: image * 0 + offset, name="solarize_add")
        made.append(hr.Transform("solarize_add()"))
    assert [int(transform(PIXELS[0], 0).max()) for transform in made] == [1, 2]


def test_a_step_must_say_that_it_moves_no_pixels_to_serve_masks():
    masked = hr.datasets.Fields(image=hr.fields.Image(PIXELS), mask=hr.fields.Mask(PIXELS[..., 0]))
    with pytest.raises(ValueError, match="speckle"):
        hr.Loader(masked, "speckle()")
    hr.step(lambda image: image // 2, name="halve", moves_pixels=False)
    image, mask = epoch(masked, "halve() | horizontal_flip()")
    assert (image == PIXELS[:, :, ::-1].transpose(0, 3, 1, 2) // 2).all()
    assert (mask == PIXELS[:, :, ::-1, 0]).all()


class Odd(Exception):
    pass


class Samples:
    def __init__(self, make, size=24):
        self.make, self.size = make, size

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        return self.make(index)


def refuse_the_seventh(image, error=Odd):
    if (np.asarray(image).ravel()[0], np.sum(image)) == (PIXELS[7, 0, 0, 0], PIXELS[7].sum()):
        raise error("not this one")
    return image


hr.step(refuse_the_seventh)
REFUSING = [
    (IMAGES, "refuse_the_seventh()"),
    (hr.datasets.FromPython(Samples(lambda i: (refuse_the_seventh(PIXELS[i]), i))), ""),
]


@pytest.mark.parametrize(("dataset", "text"), REFUSING)
def test_an_exception_keeps_its_type_and_traceback_and_obeys_on_error(dataset, text):
    with pytest.raises(Odd, match="not this one") as caught:
        epoch(dataset, text)
    shown = "".join(traceback.format_exception(caught.value))
    assert 'raise error("not this one")' in shown and "sample 7" in shown

    loader = hr.Loader(dataset, text, batch_size=5, on_error="skip")
    assert [label for batch in loader for label in batch.labels] == [*range(7), *range(8, 24)]
    [(index, message)] = loader.stats()["bad_samples"]
    assert index == 7 and "Odd: not this one" in message


def test_an_exception_that_the_interpreter_raises_is_carried_too():
    dataset = hr.datasets.FromPython(Samples(lambda i: (PIXELS[i], 1 // (i - 7))))
    with pytest.raises(ZeroDivisionError) as caught:
        epoch(dataset, "")
    assert "1 // (i - 7)" in "".join(traceback.format_exception(caught.value))


def test_stop_iteration_does_not_end_an_epoch_in_silence():
    dataset = hr.datasets.FromPython(
        Samples(lambda i: refuse_the_seventh(PIXELS[i], StopIteration))
    )
    with pytest.raises(RuntimeError, match="StopIteration"):
        epoch(dataset)


def test_stats_say_when_python_limits_the_run():
    hr.step(lambda image: time.sleep(0.002) or image, name="dawdle")
    for text, is_python in (("dawdle()", True), ("invert()", False)):
        loader = hr.Loader(IMAGES, text, batch_size=5)
        list(loader)
        stats = loader.stats()
        assert (stats["limited_by"] == "python", stats["python_seconds"] > 0) == (is_python,) * 2


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "png")
    return file.getvalue()


@pytest.mark.parametrize("kind", ["array", "pil", "bytes", "path", "str"])
def test_every_kind_of_image_gives_the_same_batches(kind, tmp_path):
    for index, pixels in enumerate(PIXELS):
        (tmp_path / f"{index}.png").write_bytes(png(pixels))
    make = {
        "array": lambda i: PIXELS[i],
        "pil": lambda i: Image.fromarray(PIXELS[i]),
        "bytes": lambda i: png(PIXELS[i]),
        "path": lambda i: tmp_path / f"{i}.png",
        "str": lambda i: f"{tmp_path}/{i}.png",
    }[kind]
    dataset = hr.datasets.FromPython([(make(i), i) for i in range(24)], dtype="uint8")
    text = "random_resized_crop(size=6) | rand_augment()"
    for each in (dataset, pickle.loads(pickle.dumps(dataset))):
        for ours, theirs in zip(
            epoch(each, text, shuffle=True), epoch(IMAGES, text, shuffle=True), strict=True
        ):
            assert_same_bits(ours, theirs)
    assert dataset.labels.tolist() == list(range(24))


def test_a_dict_gives_named_fields():
    def make(i):
        boxes = [[0, 0, 2, 3]] * ((i + 1) % 3)
        rest = {"labels": [i] * len(boxes), "caption": f"n° {i}", "weight": i / 2}
        return {"image": png(PIXELS[i]), "parts": png(PIXELS[i, ..., 0]), "boxes": boxes} | rest

    dataset = hr.datasets.FromPython(Samples(make), roles={"parts": "mask"}, fill=255)
    assert " ".join(dataset.fields.values()) == "image mask boxes per_object text array"
    batch = next(iter(hr.Loader(dataset, "horizontal_flip() | pad(padding=1)", batch_size=3)))
    mask = np.pad(PIXELS[:3, :, ::-1, 0], [(0, 0), (1, 1), (1, 1)], constant_values=255)
    assert_same_bits(batch["parts"], mask)
    assert [boxes.tolist() for boxes in batch["boxes"]] == [[[10, 1, 12, 4]] * n for n in (1, 2, 0)]
    assert [labels.tolist() for labels in batch["labels"]] == [[0], [1, 1], []]
    assert (batch["caption"][2], batch["weight"][1]) == ("n° 2", 0.5)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ((PIXELS[0], [1, 2]), "its label is int64 .2."),
        ((PIXELS[0], 0.5), "cannot hold it"),
        ((PIXELS[0], "cat"), "expected numbers"),
        ((PIXELS[0], 1, 2), "expected a pair"),
        ((PIXELS[0].astype(np.float32), 1), "float32"),
        ((b"no image", 1), "sample 1"),
        (("/no/such/file.png", 1), "file.png"),
    ],
)
def test_a_sample_unlike_the_first_is_an_error(second, message):
    with pytest.raises(FileNotFoundError if message == "file.png" else ValueError, match=message):
        epoch(hr.datasets.FromPython([(PIXELS[0], 0), second]))


def test_a_source_is_freed_with_its_loader():
    source = Samples(lambda i: (PIXELS[i], i))
    alive, loader = weakref.ref(source), hr.Loader(hr.datasets.FromPython(source), batch_size=5)
    list(loader)
    del source, loader
    gc.collect()
    assert alive() is None
