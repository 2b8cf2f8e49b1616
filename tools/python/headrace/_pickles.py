"""What a pickle holds: a version, and contents under public names. docs/python.md lists them."""

import importlib
from types import ModuleType
from typing import Any

from headrace._errors import DataError

State = dict[str, Any]

VERSION = 1


def stamped(**contents: Any) -> State:
    return {"version": VERSION, **contents}


def checked(state: State) -> State:
    if state["version"] != VERSION:
        raise DataError(
            f"the pickle's format version is {state['version']!r}, and this release reads "
            f"version {VERSION}; upgrade headrace"
        )
    return state


def attributes_of(instance: object, private: tuple[str, ...]) -> State:
    """The attributes that are public, or that a user's subclass has added."""
    return {name: value for name, value in vars(instance).items() if name not in private}


def migration() -> ModuleType:
    """The module for pickles without a version. It imports the classes that call this."""
    return importlib.import_module("headrace._migration")
