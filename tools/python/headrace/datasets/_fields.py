import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from headrace import _core, fields
from headrace._types import DTypeLike
from headrace.datasets._dataset import Dataset


class Fields(Dataset):
    """A dataset of named fields, each from one of `headrace.fields` or from a bare array:

        Fields(image=fields.Image(paths), mask=fields.Mask(masks, fill=255), weight=array)

    Parameters
    ----------
    sources : dict | None
        Fields whose names cannot be keywords. They come first.
    classes : list[str]
        The name of each label or id.
    dtype : dtype | None
        What images are cast to, after any transform. None means the default dtype.
    names : list[str] | None
        Each sample's name. None means the path of its first file.
    """

    __module__ = "headrace.datasets"

    def __init__(
        self,
        sources: Mapping[str, Any] | None = None,
        /,
        *,
        classes: Sequence[str] = (),
        dtype: "DTypeLike | None" = None,
        names: Iterable[str] | None = None,
        **named: Any,
    ) -> None:
        self._sources = {}
        for name, source in dict(sources or {}, **named).items():
            with _naming(name):
                is_field = isinstance(source, fields.Field)
                self._sources[name] = source if is_field else fields.Array(source)
        chosen = _core.get_default_dtype() if dtype is None else dtype
        self._arguments = (list(classes), chosen, None if names is None else list(map(str, names)))
        super().__init__()

    def _open(self) -> _core.Dataset:
        sources = {}
        for name, source in self._sources.items():
            with _naming(name):
                sources[name] = source._source()
        return _core.field_dataset(sources, *self._arguments)


@contextlib.contextmanager
def _naming(field: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        error.args = (f"{field}: {error}",)
        raise
