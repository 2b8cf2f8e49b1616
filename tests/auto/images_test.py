"""What `headrace.auto` promises of Pillow's images."""

import gc
import io
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
from headrace import _core, auto
from headrace._auto import budget, checks, operations, recording
from PIL import (
    Image,
    ImageDraw,
    ImageEnhance,
    ImageFile,
    ImageFilter,
    ImageOps,
    JpegImagePlugin,
    PngImagePlugin,
)

PIXELS = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)


@pytest.fixture
def path(tmp_path):
    Image.fromarray(PIXELS).save(path := tmp_path / "photo.jpg", quality=95)
    Image.open(path).convert("RGB").crop((0, 0, 9, 9)).tobytes()  # The checks are then done.
    return path


@pytest.fixture
def replays(monkeypatch):
    """For each run of the engine from now on: whether it had a file, and its steps."""
    seen = []
    monkeypatch.setattr(recording, "_uses_of_last_file", 0)
    for name, engine in {"replay": _core.replay, "replay_to_bytes": _core.replay_to_bytes}.items():

        def spy(source, steps, *rest, real=engine):
            if isinstance(source, tuple) and len(source[0]) > 9999:
                seen.append(("file", [name for name, _ in steps]))
            elif not isinstance(source, tuple) and source.shape[1:] != checks.SIZE[::-1]:
                seen.append(("pixels", [name for name, _ in steps]))
            return real(source, steps, *rest)

        monkeypatch.setattr(_core, name, spy)
    return seen


def is_pending(image):
    return getattr(image._im, "node", None) is not None


def both(work):
    with auto.paused():
        expected = work()
    assert work() == expected
    return expected


def test_an_image_has_pillows_class_and_closes_its_file_at_the_same_line(path):
    image = Image.open(path)
    file, rgb = image.fp, image.convert("RGB")
    assert type(image) is JpegImagePlugin.JpegImageFile and type(rgb) is Image.Image
    assert file.closed and is_pending(image) and is_pending(rgb)
    with auto.paused():
        expected = Image.open(path).convert("RGB")
        assert not is_pending(expected)
    path.write_bytes(b"gone")
    image.close()
    assert rgb == expected == pickle.loads(pickle.dumps(rgb))


def test_a_crop_passes_through_pointwise_steps_but_not_through_contrast(path, replays):
    def work(enhancer):
        image = ImageOps.mirror(enhancer(ImageOps.invert(Image.open(path))).enhance(1.4))
        return image.crop((20, 30, 90, 70)).tobytes()

    both(lambda: work(ImageEnhance.Color))
    assert replays == [("file", ["horizontal_flip", "crop", "lookup", "adjust_saturation"])]
    replays.clear()
    both(lambda: work(ImageEnhance.Contrast))
    assert replays[0] == ("file", ["lookup"]) and [r[0] for r in replays[1:]] == ["pixels"] * 2


def test_views_share_one_decode_and_a_lone_view_decodes_its_part(path, replays):
    def decodes(views):
        replays.clear()
        image = Image.open(path)
        for view in range(views):
            image.crop((view, 0, 50, 50)).tobytes()
        return [steps for source, steps in replays if source == "file"]

    assert [decodes(views) for views in (4, 4, 1, 1)] == [[["crop"], []], [[]], [[]], [["crop"]]]


def test_drawing_changes_no_image_that_was_made_earlier(path):
    def work():
        image = Image.open(path).convert("RGB")
        small, same = image.resize((30, 20)), image.copy()
        canvas = Image.new("RGB", (400, 400), "red")
        blank = canvas.copy()
        canvas.paste(image, (5, 5))
        ImageDraw.Draw(image).rectangle((0, 0, 99, 99), "blue")
        return [each.tobytes() for each in (image, small, same, canvas, blank)]

    both(work)


def test_threads_get_the_same_pixels(path):
    def work():
        images = [Image.open(path).convert("RGB").resize((90, 60)) for _ in range(20)]
        calls = (Image.Image.tobytes, Image.Image.getextrema, lambda i: i.rotate(5).tobytes()) * 3
        with ThreadPoolExecutor(4) as pool:
            return [f.result() for f in [pool.submit(call, i) for i in images for call in calls]]

    both(work)


def test_threads_paste_side_by_side(path):
    def work():
        sheets = [Image.new("RGB", (120, 30)) for _ in range(40)]

        def paste(sheet, place):
            sheet.paste(Image.open(path).crop((place, 0, place + 30, 30)), (place, 0))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(paste, [s for s in sheets for _ in range(4)], [0, 30, 60, 90] * 40))
        return [sheet.tobytes() for sheet in sheets]

    both(work)


def test_kept_images_let_go_of_their_files(path):
    def held(images):
        return sum(i._im.node.bytes_held() for i in images)

    small = [Image.open(path).resize((16, 16)) for _ in range(200)]
    assert held(small) < 2.5e6 < 200 * path.stat().st_size / 4
    whole = [Image.open(path).convert("RGB") for _ in range(3)]
    if os.fork() == 0:
        os._exit(0)
    os.wait()
    assert held(small) == 200 * 16 * 16 * 3 and all(i._im.node.is_settled() for i in whole)


def test_pending_files_are_bounded_by_bytes(path, monkeypatch):
    monkeypatch.setattr(budget, "_MOST_BYTES", 1 << 20)
    whole = [Image.open(path).convert("RGB") for _ in range(150)]
    files = [i._im.node.bytes_held() for i in whole if not i._im.node.is_settled()]
    assert 0 < sum(files) < 3.5e6


def test_a_long_chain_is_cut(path):
    def work():
        image = Image.open(path).resize((20, 20))
        for _ in range(3001):
            image = ImageOps.invert(image)
        gc.collect()
        return image.tobytes()

    both(work)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_damage_raises_at_pillows_line(kind, monkeypatch):
    Image.fromarray(PIXELS).save(file := io.BytesIO(), kind)
    assert is_pending(Image.open(file).convert("RGB"))
    cut = file.getvalue()[:-900]
    image = Image.open(io.BytesIO(cut))
    with pytest.raises(OSError, match="truncated"):
        image.convert("RGB")
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    both(lambda: Image.open(io.BytesIO(cut)).resize((9, 9)).tobytes())


def test_a_png_within_another_file_is_pillows():
    file, icon = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (16, 16), "red").save(file, "png")
    second = file.tell()
    Image.new("RGB", (16, 16), "blue").save(file, "png")
    file.seek(second)
    assert PngImagePlugin.PngImageFile(file).convert("RGB").getpixel((0, 0)) == (0, 0, 255)
    Image.new("RGB", (16, 16), "blue").save(icon, "ico")
    assert Image.open(icon).getpixel((0, 0)) == (0, 0, 255)


def test_limits_and_draft_are_obeyed(path, monkeypatch):
    def drafted():
        image = Image.open(path)
        image.draft("RGB", (70, 40))
        return image.size, image.tobytes()

    assert both(drafted)[0] == (75, 50)
    image = Image.open(path).convert("RGB")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    for call in (lambda: Image.open(path), lambda: image.crop((0, 0, 99, 99))):
        with pytest.raises(Image.DecompressionBombError):
            call()


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (Image.Image, "resize"),
        (Image.Image, "load"),
        (Image.Image, "tobytes"),
        (ImageFile.ImageFile, "load"),
        (JpegImagePlugin.JpegImageFile, "load_read"),
        (Image, "_getdecoder"),
    ],
)
def test_a_programs_patch_gets_the_calls_that_it_would(owner, name, path):
    def work():
        with mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name)) as spy:
            return np.array(Image.open(path).resize((40, 30))).tobytes(), spy.call_count

    assert both(work)[1] > 0


def test_a_programs_own_code_gets_real_pixels(path):
    class Half(ImageFilter.MultibandFilter):
        def filter(self, image):
            return image.chop_add(image, 4)

    both(lambda: Image.open(path).convert("RGB").filter(Half()).tobytes())
    image = Image.open(path).convert("RGB")
    assert type(image.im).__name__ == "ImagingCore"
    assert type(Image.open(path).convert("L").load()).__name__ == "PixelAccess"


def test_an_operation_that_differs_is_left_to_pillow(path, monkeypatch, capsys):
    monkeypatch.setattr(checks, "_verdicts", {})
    monkeypatch.setattr(operations, "_FILTERS", ("bilinear",) * 6)
    monkeypatch.setattr(checks, "of_file", lambda mode, size, _: checks.sample(mode)[0])
    assert not is_pending(Image.open(path).copy())
    monkeypatch.setattr(checks, "_verdicts", {})
    monkeypatch.setattr(checks, "of_file", recording.of_file)
    both(lambda: Image.open(path).resize((40, 30)).tobytes())
    assert is_pending(Image.open(path).crop((0, 0, 9, 9)))
    assert "resize differs" in auto.report() and "resize differs" in capsys.readouterr().err
