"""What the paths of Parquet files say of their rows: the split, and Hive's partitions."""

import os
import re
import urllib.parse
from typing import Any

from headrace.datasets._parquet_files import ParquetFile

# Hugging Face's words for the splits.
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}


def _split_of(path: str) -> str | None:
    """The outermost part that names a split tells, by its last such word. A shard may have any."""
    for part in path.split("/"):
        key, is_partition, value = part.partition("=")
        if is_partition:
            if key.lower() in ("set", "split", "subset"):
                return _SPLITS.get(value.lower(), value)
        elif shard := re.match(r"(\w+)-\d{5}-of-\d{5}", part):
            return _SPLITS.get(shard[1].lower(), shard[1])
        else:
            for word in reversed(re.findall("[a-z]+", part.lower())):
                if word in _SPLITS:
                    return _SPLITS[word]
    return None


def choose_split(files: list[ParquetFile], split: str | None, name: str) -> list[ParquetFile]:
    """Of the files that were found under `name`. A file that is named itself is always taken."""
    if split == "all" or not files[0].below:
        return files
    # A folder that holds all the files, such as train_test_split, cannot tell them apart.
    shared = os.path.commonprefix([file.below for file in files]).rfind("/") + 1
    splits = [_split_of(file.below[shared:]) for file in files]
    if len(set(splits)) == 1:
        splits = [_split_of(file.below) for file in files]
    known = sorted({each for each in splits if each is not None})
    if split is None:
        words = {word for each in known for word in each.split("_")}
        if len(known) > 1 and words & _SPLITS.keys():
            first = "train" if "train" in known else known[0]
            raise ValueError(
                f"{name}: it has the splits {', '.join(known)}. Choose one, as with "
                f"split={first!r}, or give split='all' to join them"
            )
        if None in splits and known and known[0] in ("test", "validation"):
            raise ValueError(
                f"{name}: it has files of the split {known[0]}, and others such as "
                f"{files[splits.index(None)].below}. Name the files that you want, or give "
                "split='all' to join them"
            )
        return files
    wanted = _SPLITS.get(split, split)
    if wanted not in known:
        others = f"only {', '.join(known)}" if known else "nor of any other"
        raise ValueError(f"split: {name} has no files of the split {split!r}, {others}")
    return [file for file, each in zip(files, splits, strict=True) if each == wanted]


def _keys_in(path: str) -> dict[str, str | None]:
    pairs = (part.partition("=") for part in path.split("/")[:-1] if "=" in part[1:])
    return {
        urllib.parse.unquote(key): (
            None if value == "__HIVE_DEFAULT_PARTITION__" else urllib.parse.unquote(value)
        )
        for key, _, value in pairs
    }


def partitions(files: list[ParquetFile], pyarrow: Any) -> dict[str, Any]:
    """For each key of a folder such as `label=3`, an array with every file's value.

    A key above the folder that was given counts only if it differs between the files.
    """
    values = [_keys_in(file.name.partition("?")[0]) for file in files]
    below = {key for file in files for key in _keys_in(file.below)}
    columns = {}
    for key in dict.fromkeys(key for each in values for key in each):
        texts = [each.get(key) for each in values]
        if key in below or len(set(texts)) > 1:
            columns[key] = pyarrow.array(texts, pyarrow.string())
            try:
                columns[key] = columns[key].cast(pyarrow.int32())
            except pyarrow.ArrowInvalid:
                continue  # As in pyarrow, a key is text unless all its values are integers.
    return columns
