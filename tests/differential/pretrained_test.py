"""`from_pretrained`, on configs that the tests write. tests/models has real ones."""

import io
import json
import pickle
import warnings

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


BACKENDS = pytest.mark.parametrize(
    ("backend", "arithmetic"), [("torchvision", None), ("pil", "pillow12")]
)
LOGO = Image.open(io.BytesIO(FILES[3])).crop((0, 0, 61, 47))


def ours_and_theirs(folder, backend="torchvision", arithmetic=None):
    """Ours has been through its text, which must say all that it does."""
    processor = transformers.AutoImageProcessor.from_pretrained(folder, backend=backend)
    ours = pickle.loads(pickle.dumps(hr.Transform.from_pretrained(folder, arithmetic)))
    return ours, lambda image: processor(image, return_tensors="pt")["pixel_values"][0]


def exif_with(orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    return exif


def saved(path, image, **options):
    path.parent.mkdir(exist_ok=True)
    image.save(path, **options)
    return path


@BACKENDS
@pytest.mark.parametrize("name", ["CLIP", "ViT", "Detr"])
def test_a_file_is_read_as_the_library_reads_its_path(name, backend, arithmetic, tmp_path):
    processor_in(tmp_path, name, size=24, crop_size=20)
    ours, theirs = ours_and_theirs(tmp_path, backend, arithmetic)
    photo = LOGO.convert("RGB")
    paths = [
        saved(tmp_path / f"{code}.{ending}", photo, exif=exif_with(code))
        for code in range(1, 9)
        for ending in ("jpg", "png", "webp")
    ]
    paths += [saved(tmp_path / f"{m}.png", LOGO.convert(m)) for m in ("1", "L", "LA", "P", "RGBA")]
    paths.append(saved(tmp_path / "cmyk.jpg", LOGO.convert("CMYK")))
    paths.append(saved(tmp_path / "xmp.jpg", photo, xmp=b'<a tiff:Orientation="6"/>'))
    for path in paths:
        wanted = theirs(str(path))
        assert_same_bits(ours(path), wanted, path)
        assert_same_bits(ours.batch([path.read_bytes()])[0], wanted, path)
    phone = tmp_path / "6.jpg"
    assert_same_bits(ours(phone, exif_orientation=True), theirs(str(phone)))
    assert_same_bits(ours(Image.open(phone)), theirs(Image.open(phone)))


def test_a_loader_turns_a_photo_once_and_never_away_from_its_mask(tmp_path):
    processor_in(tmp_path, "ViT", do_resize=False, do_center_crop=True, crop_size=20)
    ours, theirs = ours_and_theirs(tmp_path)
    paths = [
        saved(tmp_path / f"photos/{code}.jpg", LOGO.convert("RGB"), exif=exif_with(code))
        for code in range(1, 9)
    ]
    wanted = np.stack([theirs(str(path)) for path in paths])
    cached = {"cache_bytes": 1 << 20, "cache_folder": tmp_path}
    for options in ({}, {"exif_orientation": True}, cached, cached):
        photos = hr.datasets.ImageFiles(paths, range(8), **options)
        assert_same_bits(next(iter(hr.Loader(photos, ours, batch_size=8))).data, wanted)
        [views] = hr.Loader(photos, {"a": ours, "b": ours}, batch_size=8, threads=1)
        assert_same_bits(views["b"], wanted)
    saved(tmp_path / "masks/6.png", LOGO.convert("L"))
    saved(tmp_path / "masked/6.jpg", LOGO.convert("RGB"), exif=exif_with(6))
    masked = hr.datasets.Segmentation(tmp_path / "masked", tmp_path / "masks")
    assert_same_bits(masked.sample(0, "exif_transpose()")["image"], masked[0]["image"])


def test_timm_and_stored_text_leave_a_photo_as_it_is_stored(tmp_path):
    phone = saved(tmp_path / "phone.jpg", LOGO.convert("RGB"), exif=exif_with(6))
    folder_with(tmp_path, config={"pretrained_cfg": {"input_size": [3, 9, 9]}})
    for transform in (hr.Transform.from_pretrained(tmp_path), hr.Transform("to_rgb()")):
        assert_same_bits(transform(phone), transform(Image.open(phone)))
        assert_same_bits(transform(LOGO), transform(LOGO.convert("RGB")))


@BACKENDS
def test_an_image_is_converted_as_the_processor_converts_it(backend, arithmetic, tmp_path):
    processor_in(tmp_path, "CLIP", do_resize=False, do_center_crop=False)
    ours, theirs = ours_and_theirs(tmp_path, backend, arithmetic)
    modes = "1", "L", "LA", "P", "PA", "RGBA", "CMYK", "YCbCr", "HSV", "I", "I;16", "F"
    images = [LOGO.convert(mode) for mode in modes]
    for mode, clear in {"P": 0, "L": 9, "RGB": LOGO.getpixel((0, 0))[:3]}.items():
        path = saved(
            tmp_path / f"{mode}.png", LOGO.convert("RGB").convert(mode), transparency=clear
        )
        images.append(Image.open(path))
    value, alpha = np.indices((256, 256), np.uint8)
    every_pair = np.dstack([value, value, value, alpha])
    for image in [*images, Image.fromarray(every_pair), every_pair, value[..., None]]:
        assert_same_bits(ours(image), theirs(image), image)
    assert_same_bits(ours.batch([LOGO])[0], theirs(LOGO))


def test_alpha_is_dropped_if_the_installed_transformers_drops_it(tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda _: "5.20.2")
    ours = hr.Transform.from_pretrained(processor_in(tmp_path, "CLIP"))
    assert_same_bits(ours(LOGO), ours(LOGO.convert("RGB")))


@pytest.mark.parametrize("keys", [{}, {"do_normalize": False}, {"image_mean": 0, "image_std": 2}])
@pytest.mark.parametrize("name", CLASSES)
def test_a_grey_image(name, keys, tmp_path):
    ours, theirs = ours_and_theirs(processor_in(tmp_path, name, size=40, crop_size=30, **keys))
    for image in (LOGO.convert("L"), LOGO.convert("P")):
        assert_same_bits(ours(image), theirs(image), image)
    # transformers refuses an array of two axes.
    assert_same_bits(ours(np.array(LOGO.convert("L"))), theirs(LOGO.convert("L")))


@pytest.mark.parametrize("mode", ["LA", "RGBA", "CMYK"])
def test_other_channels_are_refused_if_the_processor_refuses_them(mode, tmp_path):
    ours, theirs = ours_and_theirs(processor_in(tmp_path, "ViT"))
    image = LOGO.convert(mode)
    with pytest.raises(RuntimeError):
        theirs(image)
    with pytest.raises(ValueError, match=r"convert\('RGB'\).*to_rgb\(over_white=True\)"):
        ours(image)
    assert_same_bits(ours(image.convert("RGB")), theirs(image.convert("RGB")))
    _, converting = ours_and_theirs(processor_in(tmp_path, "ViT", do_convert_rgb=True))
    assert_same_bits(hr.Transform(f"to_rgb(over_white=True) | {ours}")(image), converting(image))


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
    "keys",
    [{"test_input_size": [3, 40, 56], "test_crop_pct": 1.0}, {"test_crop_pct": 0.7, "std": None}],
)
@pytest.mark.parametrize("use_test_size", [False, True])
def test_timms_test_size(keys, use_test_size, tmp_path):
    config = {"input_size": [3, 32, 32], "crop_pct": 0.9} | keys
    resolved = timm.data.resolve_data_config(pretrained_cfg=config, use_test_size=use_test_size)
    folder_with(tmp_path, config={"pretrained_cfg": config})
    ours = hr.Transform.from_pretrained(tmp_path, use_test_size=use_test_size)
    assert_same(ours, timm.data.create_transform(**resolved), FILES)
    arguments = "recipe", tmp_path, f"--use-test-size={use_test_size}"
    printed = run_python("from headrace.__main__ import main; exit(main())", *arguments)
    assert printed == f"{ours}\n".replace("pillow13", "pillow12")  # The CLI knows of no Pillow.


@pytest.mark.parametrize(
    ("file", "config"),
    [
        (
            "preprocessor_config",
            {
                "image_processor_type": "CLIPImageProcessor",
                "size": 64,
                "resample": 2,
                "crop_size": {"height": 50, "width": 60},
            },
        ),
        ("config", {"pretrained_cfg": {"input_size": [3, 64, 48]}, "author": "Zoë"}),
    ],
)
def test_a_config_as_other_programs_save_it(file, config, tmp_path):
    clean = hr.Transform.from_pretrained(folder_with(tmp_path, **{file: config}))
    floats = json.loads(json.dumps(config), parse_int=float)
    text = json.dumps(floats, indent="\t", ensure_ascii=False)
    for encoding in ("utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"):
        mark = "\ufeff" * encoding.startswith("utf-16")
        (tmp_path / f"{file}.json").write_text(mark + text, encoding, newline="\r\n")
        assert hr.Transform.from_pretrained(tmp_path) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\r\n "size": 224,\r\n}', "line 3, column 1: .*unexpected '}'"),
        (b"{\n  'size': 224}", "line 2, column 3"),
        (b'{"do_resize": True}', "line 1, column 15"),
        (b'{\n\n"size": 224 // Was 256.\n}', "line 3, column 13"),
        (b"", "line 1, column 1: .*empty input"),
        (b'{\n"author": "Zo\xeb"}', "line 2.*UTF-8"),
        (b'{"size": 1e999}', "overflow.*1e999"),
    ],
)
def test_a_syntax_error_has_its_place(content, message, tmp_path):
    (tmp_path / "preprocessor_config.json").write_bytes(content)
    with pytest.raises(hr.DataError, match=f"preprocessor_config.json: .*{message}"):
        hr.Transform.from_pretrained(tmp_path)


def test_a_key_that_the_library_passes_over_is_passed_over(tmp_path):
    with warnings.catch_warnings(action="error", category=hr.HeadraceWarning):
        assert_same_as_transformers(processor_in(tmp_path, "ViT", author="someone"), FILES[:1])


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("Donut", {}, "the class 'DonutImageProcessor' is not one of"),
        ("ViT", {"do_flip_channel_order": True}, "'do_flip_channel_order' may change the pixels"),
        ("ViT", {"size_divisor": 32}, "'size_divisor' may change"),
        ("ViT", {"data_format": "channels_last"}, "'data_format' may change"),
        ("ViT", {"size": {"height": 8}}, "size: width is missing"),
        ("ViT", {"size": {"shortest_edge": 8, "depth": 2}}, "size: 'depth' is not implemented"),
        ("ViT", {"size": "large"}, "size: expected an integer"),
        ("ViT", {"size": 224.5}, "size: expected an integer"),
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
    for text in ("[]", "[" * 100000 + "]" * 100000):
        with pytest.raises(hr.DataError, match="json: it is not a JSON object"):
            hr.Transform.from_pretrained(folder_with(tmp_path, preprocessor_config=text))
    with pytest.raises(ValueError, match="model_type 'llama'"):
        hr.Transform.from_pretrained(
            folder_with(tmp_path, preprocessor_config={}, config={"model_type": "llama"})
        )


def test_the_command_prints_the_same_line(tmp_path):
    arguments = "recipe", processor_in(tmp_path, "Bit"), "--arithmetic=pillow13"
    printed = run_python("from headrace.__main__ import main; exit(main())", *arguments)
    assert printed == f"{hr.Transform.from_pretrained(tmp_path, 'pillow13')}\n"
