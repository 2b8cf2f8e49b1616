"""A Transform on files, alone and in batches."""

import concurrent.futures
import io

import headrace as hr
import numpy as np
import pytest
from PIL import Image

from tests.support.python import assert_same_bits

STEPS = hr.Transform("resize(size=20, arithmetic=torch) | center_crop(size=16) | to_tensor()")


def jpeg(index, **options):
    pixels = np.random.default_rng(index).integers(0, 256, (30 + index, 60 - index, 3), np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "jpeg", **options)
    return file.getvalue()


FILES = [jpeg(index) for index in range(12)]
WANTED = np.stack([STEPS(hr.decode_image(file)) for file in FILES])


def test_a_path_and_bytes_give_the_bits_of_the_decoded_image(tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(FILES[3])
    inputs = [path, str(path), FILES[3], bytearray(FILES[3]), np.frombuffer(FILES[3], np.uint8)]
    for each in inputs:
        assert_same_bits(STEPS(each), WANTED[3])
    assert_same_bits(STEPS.batch([*inputs, hr.decode_image(path)]), WANTED[[3] * 6])


def test_decoding_takes_its_options():
    exif = Image.Exif()
    exif[0x112] = 6
    assert hr.Transform()(jpeg(0, exif=exif), exif_orientation=True).shape == (3, 60, 30)
    with pytest.raises(hr.DataError, match="max_pixels"):
        STEPS.batch(FILES, max_pixels=99)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_batch_is_its_images_with_their_positions_as_indices(threads):
    hr.set_num_threads(threads)
    steps = hr.Transform("random_resized_crop(size=8)")
    alone = [steps(file, 5, 2, index) for index, file in enumerate(FILES)]
    assert_same_bits(steps.batch(iter(FILES), 5, 2), alone)


def test_a_batch_is_written_into_the_callers_buffer():
    out = np.zeros(WANTED.shape, np.float16)
    assert STEPS.batch(FILES, out=out) is out
    assert_same_bits(out, WANTED.astype(np.float16))
    larger = np.ones((12, 3, 17, 19), np.float32)
    STEPS.batch(FILES, out=larger, pad=True)
    assert_same_bits(larger, np.pad(WANTED, [(0, 0), (0, 0), (0, 1), (0, 3)]))
    for wrong in (out[1:], out[:, ::-1], larger, out.astype(np.uint8)):
        with pytest.raises(ValueError):
            STEPS.batch(FILES, out=wrong)


def test_each_input_that_failed_is_named(tmp_path):
    inputs = [FILES[0][:700], FILES[1], tmp_path / "none.jpg", b"text", FILES[4]]
    with pytest.raises(hr.DataError, match=r"^input 0: .*\ninput 2: .*none\.jpg.*\ninput 3: .*$"):
        STEPS.batch(inputs)
    data = STEPS.batch(inputs, failures=(failures := {}))
    assert list(failures) == [0, 2, 3] and not data[[0, 2, 3]].any()
    assert_same_bits(data[[1, 4]], WANTED[[1, 4]])


def test_an_input_that_is_no_image_fails_alone():
    cut_off = Image.open(io.BytesIO(FILES[0][:700]))
    inputs = [None, FILES[1], float("nan"), {"path": "a.jpg"}, cut_off, "a\0.jpg"]
    data = STEPS.batch(inputs, failures=(failures := {}))
    assert list(failures) == [0, 2, 3, 4, 5] and not data[list(failures)].any()
    assert "found None" in failures[0] and "truncated" in failures[4]
    assert_same_bits(data[1], WANTED[1])
    with pytest.raises(hr.ArgumentError, match=r"found None"):
        STEPS.batch(inputs[:2])
    with pytest.raises(ValueError, match=r"^input 0: .*\ninput 2: "):
        STEPS.batch(inputs)


@pytest.mark.parametrize(
    ("steps", "options", "zeros"),
    [
        (STEPS, {}, np.zeros((2, 3, 16, 16), np.float32)),
        (STEPS, {"dtype": "float16", "color": "gray"}, np.zeros((2, 1, 16, 16), np.float16)),
        (STEPS, {"out": np.ones((2, 3, 16, 16))}, np.zeros((2, 3, 16, 16))),
        ("resize(size=20)", {"pad": True}, np.zeros((2, 3, 0, 0), np.uint8)),
    ],
)
def test_every_input_may_fail(steps, options, zeros):
    failures, sizes = {}, np.ones((2, 2), int)
    data = hr.Transform(steps).batch([b"text", None], failures=failures, sizes=sizes, **options)
    assert_same_bits(data, zeros)
    assert list(failures) == [0, 1] and not sizes.any()


def test_out_must_not_overlap_an_input():
    flip = hr.Transform("horizontal_flip()")
    memory = np.random.default_rng(0).integers(0, 256, (4, 3, 8, 8), np.uint8)
    before, options = memory.copy(), {"channels_first": True, "failures": {}}
    for inputs in (memory[:2], memory[1:3], memory[::-3], [before[0], memory[1, :, ::-1]]):
        with pytest.raises(ValueError, match=r"input \d: out overlaps.*other memory"):
            flip.batch(inputs, out=memory[:2], **options)
    assert_same_bits(memory, before)
    assert_same_bits(flip.batch(memory[2:], out=memory[:2], **options), before[2:, ..., ::-1])


def test_results_of_unequal_size_need_pad():
    with pytest.raises(ValueError, match=r"input 1: its result is uint8 \[3,31,59\].*set pad"):
        hr.Transform().batch(FILES)
    assert hr.Transform().batch(FILES, pad=True).shape == (12, 3, 41, 60)
    for wrong in ([], FILES[0], "photo.jpg"):
        with pytest.raises(ValueError):
            STEPS.batch(wrong)


def test_one_transform_serves_many_threads():
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        singles, batches = pool.map(STEPS, FILES * 20), pool.map(STEPS.batch, [FILES] * 20)
        assert_same_bits(list(singles), np.concatenate([WANTED] * 20))
        assert_same_bits(list(batches), [WANTED] * 20)
