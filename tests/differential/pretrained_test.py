"""`from_pretrained`, on configs that the tests write. tests/models has real ones."""

import io
import json

import headrace as hr
import numpy as np
import pytest
import timm.data
import transformers
from PIL import Image

from tests.differential.processors import assert_same, assert_same_as_transformers, awkward_files
from tests.support.python import assert_same_bits, run_python

FILES = list(awkward_files())
CLASSES = ["ViT", "DeiT", "Beit", "ConvNext", "Bit", "CLIP", "Siglip", "Segformer", "Detr"]


def folder_with(folder, **files):
    for name, content in files.items():
        (folder / f"{name}.json").write_text(
            content if isinstance(content, str) else json.dumps(content)
        )
    return folder


def processor_in(folder, name, **keys):
    return folder_with(
        folder, preprocessor_config={"image_processor_type": f"{name}ImageProcessor"} | keys
    )


@pytest.mark.parametrize("name", CLASSES)
def test_the_defaults_of_each_class(name, tmp_path):
    assert_same_as_transformers(processor_in(tmp_path, name), FILES)
    bare = hr.Transform.from_pretrained(tmp_path)
    getattr(transformers, f"{name}ImageProcessor")().save_pretrained(tmp_path)
    assert hr.Transform.from_pretrained(tmp_path) == bare


@pytest.mark.parametrize("name", CLASSES)
def test_old_files_give_a_bare_size_and_an_old_name(name, tmp_path):
    config = {"feature_extractor_type": f"{name}FeatureExtractor", "size": 61, "crop_size": 52}
    assert_same_as_transformers(folder_with(tmp_path, preprocessor_config=config), FILES)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("ViT", {"do_normalize": False}),
        ("ViT", {"do_rescale": False, "resample": 1, "size": [30, 47]}),
        ("ViT", {"rescale_factor": 1 / 127.5, "image_mean": 1, "image_std": 0.3, "resample": 0}),
        ("ViT", {"rescale_factor": 0.0123, "do_normalize": None}),
        ("ViT", {"do_resize": False, "do_center_crop": True, "crop_size": [246, 20]}),
        ("ViT", {"size": {"max_height": 300, "max_width": 150}}),
        ("Beit", {"do_center_crop": True, "size": 101, "crop_size": 104, "do_reduce_labels": True}),
        ("ConvNext", {"size": 224, "crop_pct": 0.95}),
        ("CLIP", {"use_square_size": True, "size": 99}),
        ("Segformer", {"size": 64, "do_center_crop": True, "crop_size": 9}),
        ("Detr", {"size": 230, "max_size": 241}),
        ("Detr", {"size": {"shortest_edge": 251, "longest_edge": 400}}),
    ],
    ids=str,
)
def test_other_settings(name, keys, tmp_path):
    assert_same_as_transformers(processor_in(tmp_path, name, **keys), FILES)


def test_the_class_follows_from_the_models_type_and_a_processors_file_comes_first(tmp_path):
    folder_with(tmp_path, config={"model_type": "dinov2"}, preprocessor_config={"size": 50})
    assert_same_as_transformers(tmp_path, FILES)
    nested = {"image_processor": {"image_processor_type": "SiglipImageProcessorFast", "size": 33}}
    assert_same_as_transformers(folder_with(tmp_path, processor_config=nested), FILES[:2])


@pytest.mark.parametrize("mode", ["L", "LA", "RGBA", "P", "CMYK"])
def test_an_image_is_converted_if_the_processor_would(mode, tmp_path):
    image = Image.open(io.BytesIO(FILES[3])).convert(mode)
    theirs = transformers.CLIPImageProcessor()(image, return_tensors="pt")["pixel_values"][0]
    ours = hr.Transform.from_pretrained(processor_in(tmp_path, "CLIP"))
    assert_same_bits(ours(image), theirs)
    if mode in ("L", "LA", "RGBA"):
        assert_same_bits(ours(np.asarray(image)), theirs)


def test_a_padded_batch_is_detrs(tmp_path):
    processor_in(tmp_path, "Detr", size=100)
    images = [Image.open(io.BytesIO(file)).convert("RGB") for file in FILES]
    theirs = transformers.AutoImageProcessor.from_pretrained(tmp_path)(images, return_tensors="pt")
    sizes = np.zeros((len(FILES), 2), int)
    assert_same_bits(
        hr.Transform.from_pretrained(tmp_path).batch(FILES, pad=True, sizes=sizes),
        theirs["pixel_values"],
    )
    assert sizes.prod(1).tolist() == theirs["pixel_mask"].sum((1, 2)).tolist()


@pytest.mark.parametrize("size", [[3, 64, 64], [3, 48, 75]])
@pytest.mark.parametrize("mode", ["center", "squash", "border"])
def test_timms_crop_modes(mode, size, tmp_path):
    config = {"input_size": size, "crop_mode": mode, "crop_pct": 0.93, "mean": [0.3, 0.5, 0.9]}
    theirs = timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=config))
    for content in ({"pretrained_cfg": config}, config | {"architecture": "resnet18"}):
        ours = hr.Transform.from_pretrained(folder_with(tmp_path, config=content))
        assert_same(
            ours, theirs, FILES[:-1] if mode == "border" else FILES
        )  # It would have no width.


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("MobileViT", {}, "the class 'MobileViTImageProcessor' is not one of"),
        ("ViT", {"do_flip_channel_order": True}, "'do_flip_channel_order' may change the pixels"),
        ("ViT", {"size_divisor": 32}, "'size_divisor' may change"),
        ("Detr", {"pad_size": {"height": 9, "width": 9}}, "'pad_size' may change"),
        ("ViT", {"data_format": "channels_last"}, "'data_format' may change"),
        ("ViT", {"size": {"height": 8}}, "size: width is missing"),
        ("ViT", {"size": {"shortest_edge": 8, "depth": 2}}, "size: 'depth' is not implemented"),
        ("ViT", {"size": "large"}, "size: height: expected"),
        ("ViT", {"image_std": [0, 1, 1]}, "std"),
        ("ViT", {"do_resize": "yes"}, "do_resize: expected"),
        ("ViT", {"resample": 4}, "has no box filter"),
        ("ConvNext", {"size": 8, "crop_pct": 0}, "crop_pct"),
    ],
)
def test_what_is_not_implemented_is_named(name, keys, message, tmp_path):
    with pytest.raises(ValueError, match=f"preprocessor_config.json: .*{message}"):
        hr.Transform.from_pretrained(processor_in(tmp_path, name, **keys))


def test_missing_and_damaged_files(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no preprocessor_config\.json"):
        hr.Transform.from_pretrained(tmp_path)
    for text in ("{", "[]", "[" * 100000 + "]" * 100000):
        with pytest.raises(hr.DataError, match="json: it is not a JSON object"):
            hr.Transform.from_pretrained(folder_with(tmp_path, preprocessor_config=text))
    with pytest.raises(ValueError, match="model_type 'llama'"):
        hr.Transform.from_pretrained(
            folder_with(tmp_path, preprocessor_config={}, config={"model_type": "llama"})
        )
    with pytest.warns(hr.HeadraceWarning, match="'author' is not known"):
        hr.Transform.from_pretrained(processor_in(tmp_path, "ViT", author="someone"))


def test_the_command_prints_the_same_line(tmp_path):
    arguments = "recipe", processor_in(tmp_path, "Bit"), "--arithmetic=pillow13"
    printed = run_python("from headrace.__main__ import main; exit(main())", *arguments)
    assert printed == f"{hr.Transform.from_pretrained(tmp_path, 'pillow13')}\n"
