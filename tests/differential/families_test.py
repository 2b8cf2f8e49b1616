"""Every image processor of the installed transformers is refused, or equal in every output."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import headrace as hr
import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

IS_FULL = os.environ.get("HEADRACE_DIFFERENTIAL") == "full"
REQUIRED = """Qwen2VL Glm4v PaddleOCRVL Gemma3 Gemma4 Siglip2 Idefics3 SmolVLM LlavaNext
    LlavaOnevision GotOcr2 Mllama Pixtral DINOv3ViT RTDetr RfDetr Sam Sam2
""".split()  # noqa: SIM905
TYPES = {
    kind: classes["torchvision"].removesuffix("ImageProcessor")
    for kind, classes in IMAGE_PROCESSOR_MAPPING_NAMES.items()
    if (classes.get("torchvision") or "").endswith("ImageProcessor")
}
FAMILIES = sorted(
    {
        name
        for file in Path(transformers.__file__).parent.glob("models/*/image_processing_*.py")
        for name in re.findall(r"^class (\w+)ImageProcessor\(\w", file.read_text(), re.MULTILINE)
    }
)
LISTING = [sys.executable, "-m", "headrace", "recipe", "--list"]
KNOWN = subprocess.run(LISTING, capture_output=True, text=True, check=True).stdout.split()

SQUARE, EDGES = {"height": 96, "width": 96}, {"shortest_edge": 70, "longest_edge": 120}
SMALL_BUDGET = {"shortest_edge": 5000, "longest_edge": 40_000}
PAN = {"min_crop_size": 60, "max_num_crops": 4, "min_ratio_to_activate": 1.2}

# Any family is tried with the first of these, and some with options of their own.
COMMON = [
    {"resample": 2, "image_mean": [0.1, 0.2, 0.3], "image_std": [0.3, 0.5, 0.9]},
    {"do_rescale": False, "do_pad": True, "do_convert_rgb": True},
    {"do_normalize": False, "do_center_crop": True, "crop_size": {"height": 50, "width": 61}},
    {"size": {"height": 64, "width": 90}, "resample": 3},
    {"do_resize": False, "do_pad": False},
]
OWN = {
    "ConditionalDetr Detr MaskFormer RTDetr RfDetr Yolos": [
        {"size": EDGES, "do_pad": True, "pad_size": {"height": 130, "width": 140}},
        {"size": {"max_height": 60, "max_width": 99}, "do_pad": True},
    ],
    "Qwen2VL HunYuanVL PaddleOCRVL VideoLlama3": [
        {"min_pixels": 20_000, "max_pixels": 30_000},
        {"size": SMALL_BUDGET, "patch_size": 16, "merge_size": 3, "temporal_patch_size": 3},
    ],
    "Glm4v Ovis2_5": [{"size": SMALL_BUDGET, "temporal_patch_size": 2}],
    "Glmga": [{"size": SMALL_BUDGET, "patch_expand_factor": 2}],
    "GlmImage": [{"size": {"shortest_edge": 512**2, "longest_edge": 600**2}}],
    "Kimi_K25": [{"max_patches": 50}, {"size": {"max_height": 9, "max_width": 9}}],
    "Gemma3": [{"do_pan_and_scan": True, **{f"pan_and_scan_{k}": v for k, v in PAN.items()}}],
    "Gemma4": [{"max_soft_tokens": 70, "pooling_kernel_size": 2, "patch_size": 14}],
    "Siglip2": [{"max_num_patches": 1000, "patch_size": 14}],
    "Idefics3": [
        {"do_image_splitting": False, "return_row_col_info": True},
        {"size": {"longest_edge": 300}, "max_image_size": {"longest_edge": 64}},
        {"size": SQUARE, "return_row_col_info": True, "max_image_size": {"longest_edge": 40}},
    ],
    "LlavaNext LlavaOnevision": [
        {"size": SQUARE, "crop_size": SQUARE, "image_grid_pinpoints": [[96, 192], [288, 288]]}
    ],
    "GotOcr2 Cohere2Vision": [
        {"crop_to_patches": True, "size": SQUARE, "min_patches": 2, "max_patches": 20},
        {"crop_to_patches": False},
    ],
    "Mllama": [{"size": SQUARE, "max_image_tiles": 9}],
    "Pixtral": [{"size": {"longest_edge": 200}, "patch_size": {"height": 14, "width": 28}}],
    "DPT CHMv2 PromptDepthAnything": [
        {"do_resize": True, "keep_aspect_ratio": True, "ensure_multiple_of": 14},
        {"size": {"height": 70, "width": 98}, "ensure_multiple_of": 28, "do_resize": True},
        {"do_pad": True, "size_divisor": 50},
    ],
    "EfficientNet": [{"rescale_offset": True}, {"include_top": False}],
    "LayoutLMv2 LayoutLMv3": [{"apply_ocr": False}],
    "ConvNext Levit PoolFormer": [{"size": {"shortest_edge": 99}}],
    "PPLCNet": [{"resize_short": 300, "size_divisor": 7}],
    "DINOv3ViT": [{"size": {"shortest_edge": 99}, "resample": 3}],
}


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Ordinary, tall and grey, tiny, thin, transparent, turned, and large: as paths and objects."""
    folder, rng = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    large = (3000, 4000, 3) if IS_FULL else (1100, 1500, 3)
    shapes = [
        (224, 336, 3),
        (333, 251),
        (5, 7, 3),
        (17, 900, 3),
        (130, 130, 4),
        (90, 201, 3),
        large,
    ]
    images = [Image.fromarray(rng.integers(0, 256, shape, np.uint8)) for shape in shapes]
    paths = [str(folder / f"{i}.{'png' if i == 4 else 'jpg'}") for i in range(len(images))]
    (exif := Image.Exif())[0x112] = 6
    for number, (path, image) in enumerate(zip(paths, images, strict=True)):
        image.save(path, **{"exif": exif} if number == 5 else {})
    return paths, images


def assert_same(transform, processor, images):
    """Returns whether the library took them."""
    try:
        theirs = processor(images, return_tensors="pt")
    except Exception:
        # We take some colour modes that the library does not, but no shape that it refuses.
        if not any(getattr(image, "mode", "RGB") != "RGB" for image in images):
            with pytest.raises(ValueError):
                transform.process(images)
        return False
    ours = transform.process(images, framework="torch")
    assert ours.keys() == theirs.keys()
    for key, value in theirs.items():
        context = key, images, str(transform)
        if torch.is_tensor(value):
            assert (ours[key].dtype, ours[key].shape) == (value.dtype, value.shape), context
            assert torch.equal(ours[key], value), context
        else:
            assert ours[key] == value, context
    return True


def pair(name, folder, **options):
    processor = getattr(transformers, f"{name}ImageProcessor")(**options)
    processor.save_pretrained(folder)
    unsaved = {key: options[key] for key in options.keys() & {"return_row_col_info"}}
    return hr.Transform.from_pretrained(folder, **unsaved), processor


def library_refuses(name, options, image):
    try:
        getattr(transformers, f"{name}ImageProcessor")(**options)(image, return_tensors="pt")
    except Exception:
        return True
    return False


def test_enough_families_are_known_and_the_manual_lists_them():
    assert set(REQUIRED) <= set(KNOWN) <= set(FAMILIES) and len(KNOWN) >= 80
    listed = Path("docs/serving.md").read_text().partition("<!-- families -->")[2]
    assert re.findall(r"`(\w+)`", listed.partition("<!-- end -->")[0]) == sorted(KNOWN)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_is_refused_or_equal(name, photos, tmp_path):
    (tmp_path / "preprocessor_config.json").write_text(
        json.dumps({"image_processor_type": f"{name}ImageProcessor"})
    )
    if name not in KNOWN or name.startswith("LayoutLM"):
        with pytest.raises(ValueError, match=name if name not in KNOWN else "apply_ocr"):
            hr.Transform.from_pretrained(tmp_path)
        return
    from_defaults = hr.Transform.from_pretrained(tmp_path)
    transform, processor = pair(name, tmp_path)
    assert transform == from_defaults == hr.Transform(str(transform))
    paths, images = photos
    chosen = paths if IS_FULL or name in REQUIRED else paths[:-1]
    taken = [assert_same(transform, processor, [image]) for image in [*chosen, *images[1:5:3]]]
    assert taken[0] and taken[5]
    for batch in (paths[:2], [paths[5], paths[0], paths[5]], [[paths[0], paths[5]], [paths[4]]]):
        assert_same(transform, processor, batch)
    made = transform.process(paths[0])
    assert transform.shapes(224, 336) == {key: np.shape(value) for key, value in made.items()}


@pytest.mark.parametrize("name", KNOWN)
def test_other_options(name, photos, tmp_path):
    own = [options for names, each in OWN.items() if name in names.split() for options in each]
    start = KNOWN.index(name)
    common = COMMON if IS_FULL or name in REQUIRED else [COMMON[start % len(COMMON)]]
    paths = photos[0]
    if name == "Siglip2":  # The next test has the library's result without a resize.
        common = [options for options in common if options.get("do_resize", True)]
    for options in own + common:
        options = options | {"apply_ocr": False} if name.startswith("LayoutLM") else options
        try:
            transform, processor = pair(name, tmp_path, **options)
        except ValueError as error:
            assert options not in own
            assert "not implemented" in str(error) or library_refuses(name, options, paths[0])
            continue
        batches = [paths[:1], paths[1:2], paths[3:4], [paths[5], paths[0]]]
        taken = [assert_same(transform, processor, batch) for batch in batches]
        assert taken[0] or options not in own
        if options in own:
            pair(name, tmp_path, **{"apply_ocr": False} if name.startswith("LayoutLM") else {})
            assert hr.Transform.from_pretrained(tmp_path, **options) == transform


def test_more_patches_than_their_mask_covers_are_refused(photos, tmp_path):
    transform, processor = pair("Siglip2", tmp_path, do_resize=False)
    assert assert_same(transform, processor, [Image.new("RGB", (64, 48), "red")])
    theirs = processor(photos[0][0], return_tensors="pt")
    assert theirs["pixel_values"].shape[1] > theirs["pixel_attention_mask"].shape[1]
    with pytest.raises(ValueError, match="294 patches, which is over the length of 256"):
        transform.process(photos[0][0])


@pytest.mark.parametrize("name", REQUIRED)
def test_shapes_are_the_librarys_for_any_size(name, tmp_path):
    transform, processor = pair(name, tmp_path)
    rng = np.random.default_rng(1)
    for height, width in (
        np.exp(rng.uniform(0, 7.5, (60 if IS_FULL else 6, 2))).astype(int).tolist()
    ):
        try:
            theirs = processor([Image.new("RGB", (width, height))], return_tensors="pt")
        except Exception:
            with pytest.raises(ValueError):
                transform.shapes(height, width)
        else:
            assert transform.shapes(height, width) == {
                k: tuple(np.shape(v)) for k, v in theirs.items()
            }


def test_a_models_type_gives_the_librarys_class(tmp_path):
    def text(**config):
        (tmp_path / "preprocessor_config.json").write_text(
            json.dumps(config | {"apply_ocr": False})
        )
        return hr.Transform.from_pretrained(tmp_path)

    for kind, name in TYPES.items():
        (tmp_path / "config.json").write_text(json.dumps({"model_type": kind}))
        if name in KNOWN:
            assert text() == text(image_processor_type=f"{name}ImageProcessor"), kind
        else:
            with pytest.raises(ValueError, match="model_type"):
                text()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", ["RfDetr", "DINOv3ViT", "PPDocLayoutV2"])
def test_pytorchs_other_resizes_on_every_target(name, threads, simd_target, photos, tmp_path):
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        for height, width in ((40, 51), (150, 77), (224, 400)):
            transform, processor = pair(name, tmp_path, size={"height": height, "width": width})
            assert all(assert_same(transform, processor, [x]) for x in (photos[0][0], photos[1][1]))
    finally:
        torch.set_num_threads(before)


def jpeg(height, width):
    pixels = np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


FILES = [jpeg(60, 90), jpeg(130, 70), jpeg(64, 64)]
SOME = ["Qwen2VL", "Siglip2", "SmolVLM", "Mllama", "LlavaNext", "Pixtral", "Detr", "CLIP"]


def assert_equal(ours, theirs):
    assert list(ours) == list(theirs)
    for key, value in theirs.items():
        assert np.array_equal(ours[key], value), key


@pytest.mark.parametrize("name", SOME)
def test_a_cast_a_loader_and_failures(name, tmp_path):
    transform, _ = pair(name, tmp_path)
    whole = transform.process(FILES, framework="torch")
    half = transform.process(FILES, dtype="bfloat16", framework="torch")
    assert torch.equal(half["pixel_values"], whole["pixel_values"].bfloat16())

    dataset = hr.datasets.Fields(image=hr.fields.Image(FILES), label=np.arange(3))
    (batch,) = hr.Loader(dataset, transform, batch_size=3)
    apart = transform.process([[file] for file in FILES])
    assert_equal({key: batch[key] for key in apart}, apart)
    assert batch.labels.tolist() == [0, 1, 2] and batch.data is batch["pixel_values"]

    mixed = [b"no image", FILES[0], FILES[1][:-900], *FILES[1:], None]
    assert_equal(transform.process(mixed, failures=(failures := {})), whole)
    assert sorted(failures) == [0, 2, 5] and "cut off" in failures[2]
    with pytest.raises(ValueError, match="input 0"):
        transform.process(mixed)
    assert transform.process(mixed[:1], failures={}) == {}


def test_columns(tmp_path):
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    transform, _ = pair("Qwen2VL", tmp_path)
    for column in (
        pa.array(FILES),
        pa.chunked_array([FILES[:1], FILES[1:]], pa.large_binary()),
        pa.array([{"bytes": file, "path": None} for file in FILES]),
        pl.Series(FILES),
        pd.Series(FILES),
        pd.Series(FILES, dtype=pd.ArrowDtype(pa.binary())),
        np.array(FILES, object),
    ):
        assert_equal(transform.process(column), transform.process(FILES))
    transform.process(pa.array([FILES[0], None]), failures=(failures := {}))
    assert list(failures) == [1]
    square = hr.Transform("resize(size=[9, 9])")
    assert square.batch(pa.array(FILES), color="gray").shape == (3, 1, 9, 9)
    with pytest.raises(ValueError, match="max_pixels=10"):
        transform.process(pa.array(FILES), max_pixels=10)
    assert np.array_equal(square.batch(pl.Series(FILES)), square.process(FILES)["pixel_values"])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Qwen2VL", {"max_pixel": 9}, "'max_pixel' is no option of Qwen2VL"),
        ("Glm4v", {"max_pixels": 9}, "'max_pixels' is no option of Glm4v"),
        ("Gemma4", {"resample": 0}, "nearest is not implemented"),
        ("Qwen2VL", {"patch_size": 0}, "patch_size"),
        ("Qwen2VL", {"arithmetic": "pillow12"}, "only the default backend"),
        ("Qwen2VL", {"revision": "main"}, "revision needs a name on the Hub"),
        ("Qwen2VL", {"min_pixels": 10**11, "max_pixels": 10**12}, "may have only 1 to"),
        ("GotOcr2", {"crop_to_patches": True, "max_patches": 10**6}, "max_tiles"),
        ("SmolVLM", {"max_image_size": {"longest_edge": 2}}, "tiles, and may have 1024"),
    ],
)
def test_what_is_unknown_or_absurd_is_refused(name, options, message, tmp_path):
    pair(name, tmp_path)
    with pytest.raises(ValueError, match=message):
        hr.Transform.from_pretrained(tmp_path, **options).process(FILES)


def test_a_transform_that_cuts_gives_no_single_image(tmp_path):
    with pytest.raises(ValueError, match="process"):
        pair("Qwen2VL", tmp_path)[0](FILES[0])
    transform, _ = pair("Sam", tmp_path)
    assert np.array_equal(transform.batch(FILES), transform.process(FILES)["pixel_values"])


def test_the_command(photos, tmp_path):
    transform, _ = pair("Siglip2", tmp_path)
    command = [*LISTING[:3], "process", tmp_path, *photos[0][:2], "--out", tmp_path / "out"]
    subprocess.run(command, check=True, capture_output=True)
    wanted = transform.process(photos[0][:2])
    assert_equal({key: np.load(tmp_path / f"out/{key}.npy") for key in wanted}, wanted)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patches(size=2, flatten=False, channels_last=True, keys={'m': 'pixel_mask'})", "needs"),
        ("tiles(size=8, thumbnail='first', thumbnail_size=32768)", "may have only"),
        ("resize(size=[1, 30000]) | pad_to_square() | resize(size=[9, 9])", "may have 16384"),
    ],
)
def test_text_that_would_overrun_or_take_gigabytes_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        hr.Transform(text).process(FILES[0])
