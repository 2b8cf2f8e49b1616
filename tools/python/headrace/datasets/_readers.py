"""A class for each reader that the C++ library registers."""

from headrace import _core
from headrace.datasets._reader import reader_class

_classes = {cls.__name__: cls for cls in map(reader_class, _core.describe_readers())}
globals().update(_classes)
__all__ = list(_classes)
