from collections.abc import Callable
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class computed(Generic[_T]):
    """A property that an instance may override, as a user's subclass may already do."""

    def __init__(self, method: Callable[[Any], _T]) -> None:
        self._method = method
        self.__doc__ = method.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _T:
        return self if instance is None else self._method(instance)  # type: ignore[return-value]
