"""Turns a pickle without a version into one of version 1.

Those of headrace 0.1 and 0.2 hold private attributes. They also leave out what was then a default,
so this supplies the options that say it now, and no later error refuses them.
"""

import contextlib
import glob
import json
import os
import re
from typing import Any

from headrace import _core, _pickles, datasets, fields
from headrace._errors import DataError
from headrace._pickles import State
from headrace._transform import Transform
from headrace.datasets import _parquet
from headrace.datasets._parquet_copies import opened
from headrace.datasets._reader import Reader, path_name

_EXTENSIONS = ".jpg .jpeg .png .webp .bmp .ppm .pgm .pbm .pnm .tif .tiff".split()  # noqa: SIM905
_MISSING = [
    spelling
    for word in ("NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "?")
    for spelling in dict.fromkeys((word, word.lower(), word.upper(), word.title()))
]

# Each is given to a class that takes it, unless the pickle has a value.
_DEFAULTS = {
    "allow_lossy": True,
    "allow_missing_end": True,
    "color": "rgb",
    "extensions": _EXTENSIONS,
    "missing_values": _MISSING,
    "strict_roles": False,
}

# What was guessed of a table depended on its content. Each refusal tells which guess it replaces.
_GUESSES: list[tuple[str, str, Any]] = [
    ("encoding='utf-16le'", "encoding", "utf-16le"),
    ("encoding='utf-16be'", "encoding", "utf-16be"),
    ("is not UTF-8", "encoding", "windows-1252"),
    ("may be a row of data or a header", "header", False),
    ("may name a column or an image", "header", True),
]


def _with_defaults(arguments: State, names: set[str]) -> State:
    arguments = arguments | {
        name: value
        for name, value in _DEFAULTS.items()
        if name in names and arguments.get(name) is None
    }
    if arguments.get("color") == "unchanged":
        arguments["pages"] = "first"
    return arguments


def _names_of(declaration: Any) -> set[str]:
    return {param.name for param in declaration.params}


def _of_reader(kind: Reader, old: State) -> State:
    declaration, options = kind._declaration, dict(old.pop("_options"))
    options.pop("save_statistics", None)
    names = _names_of(declaration)
    if declaration.name == "folder" and options.get("classes") is None:
        options["classes"] = []
    if "keep_empty_rows" in names and options.get("keep_empty_rows") is None:
        options["keep_empty_rows"] = False
    if re.sub("[-_]", "", str(options.get("encoding")).lower()) in ("latin1", "iso88591"):
        options["encoding"] = "windows-1252"
    return {path_name(declaration.name): old.pop("_path"), **_with_defaults(options, names)}


def _of_arrow(old: State) -> State:
    source, options = old.pop("_source"), old.pop("_options")
    names = getattr(source, "column_names", None)
    if names is None and hasattr(source, "iloc"):
        names = _parquet.import_pyarrow().table(source).column_names
    if hasattr(source, "features") and not source.format["output_all_columns"]:
        names = source.format["columns"]
    options = options | {"columns": options["columns"] or names}
    return {"source": source, **_with_defaults(options, _names_of(_core.describe_arrow()))}


def _listed(pattern: str) -> list[str]:
    """A folder stood for its files with a known ending, also those in `_temporary`."""
    if not os.path.isdir(pattern):
        return [pattern]
    names = glob.glob(f"{glob.escape(pattern)}/**", recursive=True)
    return sorted(name for name in names if re.search(r"/[^/_][^/]*\.(parquet|parq|pq)$", name))


def _of_parquet(old: State) -> State:
    patterns = [name for pattern in old.pop("_patterns") for name in _listed(pattern)]
    options = _with_defaults(old.pop("_options"), _names_of(_core.describe_arrow()))
    first = _parquet.files_of(patterns[:1], "all", dict(options))[0]
    with opened(first, _parquet.import_pyarrow()) as source:
        schema = source.schema_arrow
    options["columns"] = options["columns"] or schema.names
    classes = _parquet.class_names(schema)
    chosen = [name for name in ("label", "labels", *classes) if name in classes]
    chosen = [name for name in chosen if name.partition(".")[0] in options["columns"]]
    options["classes"] = classes[chosen[0]] if chosen else None
    return {"pattern": patterns, "split": "all", **options}


def _of_python(old: State) -> State:
    described = old.pop("_fields")
    del old["_is_pair"]
    named = dict(
        zip(("fill", "box_format", "classes", "dtype"), old.pop("_arguments"), strict=True)
    )
    return named | {
        "source": old["source"],
        "roles": {field.name: field.role for field in described},
        "channels_first": described[0].channels_first,
        "color": "rgb",
        "pages": None,
        "threshold": None,
        "allow_lossy": True,
    }


def _arguments_of(dataset: datasets.Dataset, old: State) -> State:
    """It takes the private attributes out of `old`."""
    if isinstance(dataset, Reader):
        return _of_reader(dataset, old)
    if isinstance(dataset, datasets.Arrow):
        return _of_arrow(old)
    if isinstance(dataset, datasets.Parquet):
        return _of_parquet(old)
    if isinstance(dataset, datasets.FromPython):
        return _of_python(old)
    if isinstance(dataset, datasets.ImageFiles):
        options = _with_defaults(old.pop("_options"), {"color"})
        return {"paths": old.pop("_paths"), "labels": old.pop("_labels"), **options}
    if isinstance(dataset, datasets.Subset):
        return {"dataset": old["dataset"], "indices": old["indices"]}
    if isinstance(dataset, datasets.Concat):
        return {"datasets": old["datasets"]}
    if isinstance(dataset, datasets.Fields):
        named = zip(("classes", "dtype", "names"), old.pop("_arguments"), strict=True)
        return {"sources": old.pop("_sources"), **dict(named)}
    names = ("data", "labels", "classes", "dtype", "channels_last")
    return dict(zip(names, old.pop("_arguments"), strict=True))


def restore_dataset(dataset: datasets.Dataset, old: State) -> None:
    attributes = dict(old["attributes"])
    arguments = _arguments_of(dataset, attributes)
    size, fingerprint = old["content"]
    state = _pickles.stamped(
        arguments=arguments,
        default_dtype=_core.get_default_dtype(),
        size=size,
        fingerprint=fingerprint,
        attributes=attributes,
    )
    while True:
        try:
            return datasets.Dataset.__setstate__(dataset, state)
        except ValueError as error:
            cure = _cure(str(error)) if isinstance(dataset, Reader) else {}
            if all(arguments.get(name) == value for name, value in cure.items()):
                raise
            arguments |= cure


def _cure(message: str) -> State:
    if counted := re.search(r"position from the end.* set (\w+)=(\[.*\])", message):
        return {counted[1]: json.loads(counted[2])}
    return next(({name: value} for sign, name, value in _GUESSES if sign in message), {})


def of_field(field: fields.Field, old: State) -> State:
    old = dict(old)
    if isinstance(field, fields.Text):
        texts, offsets = old.pop("_texts"), old.pop("_offsets")
        ends = zip(offsets or [], (offsets or [])[1:], strict=False)
        arguments = {"samples": texts if offsets is None else [texts[a:b] for a, b in ends]}
    elif isinstance(field, fields.Image):
        options = _with_defaults(old.pop("_options"), {"color"} if old.pop("_are_files") else set())
        arguments = {"samples": old.pop("_samples"), "channels_first": old.pop("_channels_first")}
        arguments |= options
    elif isinstance(field, fields.Mask):
        del old["_are_files"]
        arguments = {"samples": old.pop("_samples"), **old.pop("_options"), "allow_lossy": True}
        arguments["dtype"] = arguments.pop("mask_dtype")
    else:
        samples, _, box_format, flip_pairs = old.pop("_arguments")
        arguments = {"samples": samples, "format": box_format, "flip_pairs": flip_pairs}
    return _pickles.stamped(arguments=arguments, attributes=old)


def _with_alpha(dataset: datasets.Dataset, text: str) -> str:
    """A resize or a warp took the last of 2 or 4 channels for alpha, unless it was told."""
    if dataset.sample_shape[:1] not in ((2,), (4,)) or len(dataset) == 0:
        return text
    steps = str(Transform(text)).split(" | ")
    for count in range(1, len(steps) + 1):
        with contextlib.suppress(DataError, OSError):
            try:
                dataset.sample(0, " | ".join(steps[:count]))
            except ValueError as error:
                if "set alpha=True" in str(error):
                    step = steps[count - 1]
                    steps[count - 1] = re.sub(r"(\binterpolation=)", r"alpha=True, \1", step)
    return " | ".join(steps)


def of_loader(old: State) -> State:
    old = dict(old)
    dataset, options = old.pop("_dataset"), dict(old.pop("_options"))
    if not options.get("from_environment"):
        options = {"rank": 0, "world_size": 1} | options
    if options.get("views"):
        options["views"] = {k: _with_alpha(dataset, text) for k, text in options["views"].items()}
    elif options.get("transform"):
        options["transform"] = _with_alpha(dataset, options["transform"])
    arguments = {"dataset": dataset, "framework": old.pop("_framework"), **options}
    state = json.loads(old.pop("_handle"))
    attributes = {name: value for name, value in old.items() if name not in ("_pass", "_passes")}
    return _pickles.stamped(arguments=arguments, state=state, attributes=attributes)
