"""Formats that only Pillow reads, and files whose bands, pages or bits need care."""

import io
import itertools
import os
import struct
import tarfile
from pathlib import Path

import headrace as hr
import numpy as np
import pillow_heif
import pytest
import tifffile
from headrace.datasets import ImageFiles, ImageFolder, Segmentation, TarShards
from PIL import Image

from tests.support.python import assert_same_bits, run_python

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 48, 4), "u1")
PHOTO = Image.fromarray(PIXELS[..., :3])


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


def heic(image):
    pillow_heif.from_pillow(image).save(file := io.BytesIO())
    return file.getvalue()


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return [root / name for name in files]


def pillows(file):
    if file[4:12] == b"ftypheic":
        return np.asarray(pillow_heif.open_heif(file).to_pillow().convert("RGB"))
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))


OTHERS = {
    "gif": saved(PHOTO, "GIF"),
    "heic": heic(PHOTO),
    "jfif": saved(PHOTO, "JPEG"),
    "jp2": saved(PHOTO, "JPEG2000"),
    "tga": saved(PHOTO, "TGA"),
    "tif": saved(PHOTO.convert("LAB"), "TIFF"),
}


def test_every_image_of_a_folder_or_a_shard_is_a_sample(tmp_path):
    paths = write(tmp_path, {f"p/a/{ending}.{ending}": file for ending, file in OTHERS.items()})
    with tarfile.open(tmp_path / "s.tar", "w") as tar:
        for path in paths:
            tar.add(path, path.name)
    wanted = np.stack([pillows(file) for file in OTHERS.values()])
    for dataset in (
        ImageFolder(tmp_path / "p", dtype="uint8"),
        TarShards(tmp_path / "s.tar", label_field=None, dtype="uint8"),
    ):
        [batch] = hr.Loader(
            dataset, "crop(top=3, left=5, height=20, width=30)", batch_size=9, channels_last=True
        )
        assert_same_bits(batch.data, wanted[:, 3:23, 5:35])


def test_avif_through_the_pillow_that_pip_installs():
    (site,) = Path(os.environ["HEADRACE_PILLOW13_PREFIX"]).glob("lib/python3.12/site-packages")
    program = """
        import io, sys; sys.path.insert(0, sys.argv[1])
        import headrace as hr, numpy as np, PIL.Image
        PIL.Image.effect_noise((30, 20), 50).convert("RGB").save(file := io.BytesIO(), "AVIF")
        print(np.array_equal(hr.decode_image(file.getvalue()), PIL.Image.open(file)))
    """
    assert run_python(program, site) == "True\n"


def test_the_pixel_limit_holds_and_damage_is_a_bad_sample():
    with pytest.raises(hr.DataError, match="max_pixels=1000"):
        hr.decode_image(OTHERS["heic"], max_pixels=1000)
    with pytest.raises(hr.DataError, match="Pillow cannot read it"):
        hr.decode_image(OTHERS["jp2"][:-500])


def test_without_pillow_the_listing_stays_and_the_error_says_what_to_install(tmp_path):
    write(tmp_path, {"a/0.jfif": OTHERS["jfif"], "a/1.heic": OTHERS["heic"]})
    program = """
        import sys; sys.modules["PIL"] = None
        import headrace as hr
        loader = hr.Loader(hr.datasets.ImageFolder(sys.argv[1]), on_error="skip")
        print(len(loader), len(list(loader)), loader.stats()["bad_samples"])
    """
    printed = run_python(program, tmp_path)
    assert printed.startswith("2 1 [(1, ") and "pip install pillow" in printed


def test_a_state_of_the_shorter_listing_loads_with_the_line_that_its_refusal_gives(tmp_path):
    write(tmp_path, {"a/0.jpg": OTHERS["jfif"], "a/2.jpg": OTHERS["jfif"]})
    next(iter(loader := hr.Loader(ImageFolder(tmp_path))))
    write(tmp_path, {"a/1.jfif": OTHERS["jfif"]})
    with pytest.raises(ValueError, match=r"1\.jfif.*extensions=") as error:
        hr.Loader(ImageFolder(tmp_path)).load_state_dict(loader.state_dict())
    endings = eval(str(error.value).rpartition("extensions=")[2])
    resumed = hr.Loader(ImageFolder(tmp_path, extensions=endings))
    resumed.load_state_dict(loader.state_dict())
    assert [batch.indices.tolist() for batch in resumed] == [[1]]


@pytest.mark.parametrize(
    "step", ["resize(size=[9,11]{})", "rotate(angle=20, interpolation=bilinear{})"]
)
def test_the_source_says_whether_there_is_alpha(step, tmp_path):
    def run(image, alpha="", **options):
        return hr.Transform(step.format(alpha))(image, **options)

    with pytest.raises(ValueError, match=r"alpha=True.*alpha=False"):
        run(PIXELS)
    weighted, apart = run(PIXELS, ", alpha=True"), run(PIXELS, ", alpha=False")
    assert_same_bits(apart[:3], run(PIXELS[..., :3]))
    assert weighted.tobytes() != apart.tobytes()
    files = {
        "data.tif": (tiff(PIXELS, photometric="rgb", extrasamples=["unspecified"]), apart),
        "alpha.tif": (tiff(PIXELS, photometric="rgb", extrasamples=["unassalpha"]), weighted),
        "alpha.png": (saved(Image.fromarray(PIXELS), "PNG"), weighted),
    }
    for name, (file, wanted) in files.items():
        assert_same_bits(run(file, color="unchanged"), wanted, name)
        dataset = ImageFiles(write(tmp_path, {name: file}), color="unchanged", dtype="uint8")
        assert_same_bits(dataset.sample(0, step.format(""))["image"], wanted, name)
    assert_same_bits(run(Image.fromarray(PIXELS)), weighted)
    assert_same_bits(run(Image.frombytes("CMYK", PHOTO.size, PIXELS.tobytes())), apart)


def test_a_bare_array_needs_alpha_only_where_it_matters():
    with pytest.raises(ValueError, match="alpha=True"):
        hr.resize(PIXELS[..., :2], (9, 11))
    image = Image.fromarray(PIXELS)
    assert_same_bits(hr.resize(image, (9, 11), "bilinear"), image.resize((11, 9), Image.BILINEAR))
    assert_same_bits(hr.resize(PIXELS, (9, 11), "nearest"), image.resize((11, 9), Image.NEAREST))
    assert hr.resize(PIXELS.astype("f4"), (9, 11)).shape == (9, 11, 4)


def test_masks_in_a_lossy_format_need_a_threshold(tmp_path):
    ids = np.hypot(*np.ogrid[-20:20, -24:24]) < 15
    mask = Image.fromarray(ids.astype("u1") * 255)
    write(tmp_path, {"i/0.jpg": OTHERS["jfif"], "png/0.png": saved(mask, "PNG")})
    assert_same_bits(Segmentation(tmp_path / "i", tmp_path / "png")[0]["mask"], mask)
    for kind, mode in itertools.product(("JPEG", "WEBP"), ("L", "RGB")):
        write(tmp_path, {"m/0.png": saved(mask.convert(mode), kind)})
        with pytest.raises(hr.DataError, match=r"0\.png: .*threshold=128"):
            Segmentation(tmp_path / "i", tmp_path / "m")
        dataset = Segmentation(tmp_path / "i", tmp_path / "m", threshold=128)
        assert_same_bits(dataset[0]["mask"], ids.astype("u1"))


@pytest.mark.parametrize("top", [4095, 65535])
def test_a_dataset_of_deep_grey_needs_a_color(top, tmp_path):
    scan = np.linspace(0, top, 48 * 40).astype("u2").reshape(40, 48)
    files = {"a/0.png": saved(Image.fromarray(scan), "PNG"), "a/1.jpg": OTHERS["jfif"]}
    deep, usual = write(tmp_path, files)
    for attempt in (
        lambda: ImageFolder(tmp_path),
        lambda: hr.fields.Image([deep.read_bytes()])._source(),
        lambda: hr.datasets.FromPython([deep]),
    ):
        with pytest.raises(ValueError, match=r"16-bit grey.*color='unchanged'.*color='gray'"):
            attempt()
    assert_same_bits(ImageFiles([deep], color="unchanged", dtype="uint16")[0]["image"][0], scan)
    top_bits = (scan >> 8).astype("u1")
    assert_same_bits(ImageFiles([deep], color="gray", dtype="uint8")[0]["image"][0], top_bits)
    assert_same_bits(ImageFiles([usual, deep], dtype="uint8")[1]["image"][0], top_bits)
    assert_same_bits(hr.decode_image(deep)[..., 0], top_bits)


def test_pages_are_channels_on_request_and_thumbnails_are_no_pages():
    pages = tiff(PIXELS.transpose(2, 0, 1), photometric="minisblack")
    with pytest.raises(hr.DataError, match=r"4 pages.*pages='channels'"):
        hr.decode_image(pages, color="unchanged")
    assert_same_bits(hr.decode_image(pages, color="unchanged", pages="channels"), PIXELS)
    assert_same_bits(hr.decode_image(pages, color="unchanged", pages="first"), PIXELS[..., :1])
    assert_same_bits(hr.decode_image(pages), pillows(pages))
    for kind in (0, 1):
        with tifffile.TiffWriter(pyramid := io.BytesIO()) as writer:
            writer.write(PIXELS[..., 0])
            writer.write(PIXELS[::2, ::2, 0], subfiletype=kind)
        assert_same_bits(hr.decode_image(pyramid.getvalue(), color="unchanged"), PIXELS[..., :1])


def test_a_flipped_bit_in_a_tile_past_the_last_row_never_gives_wrong_pixels():
    file = tiff(PIXELS[:20, :32, 0], tile=(32, 32), compression="zlib")
    page = tifffile.TiffFile(io.BytesIO(file)).pages[0]
    for at in range(page.dataoffsets[0] + 100, page.dataoffsets[0] + 600, 25):
        damaged = bytearray(file)
        damaged[at] ^= 4
        with pytest.raises(hr.DataError, match="TIFF"):
            hr.decode_image(damaged)
    assert_same_bits(hr.decode_image(file)[..., 0], PIXELS[:20, :32, 0])


def test_a_tiny_gif_that_claims_a_huge_size_is_refused_at_its_header():
    size = struct.pack("<HH", 13000, 13000)
    file = b"GIF89a" + size + b"\x80\0\0" + bytes(6) + b",\0\0\0\0" + size + b"\0\2\2D\1\0;"
    with pytest.raises(hr.DataError, match="its 35 bytes cannot hold"):
        hr.decode_image(file)
    assert hr.decode_image(saved(Image.new("P", (4200, 4200)), "GIF")).shape == (4200, 4200, 3)
